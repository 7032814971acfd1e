//! `--stats`: the count of states, and where time and nodes went.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use agentc_base::lock;
use agentc_engine::Result;
use agentc_portfolio::Solution;
use agentc_report::{Engine, Stage, Statistics, Update};

use super::Session;

/// The finished stages, each with its rank in the report.
#[derive(Default)]
pub(super) struct Stages(Mutex<Vec<(usize, Stage)>>);

pub(super) struct Timer<'a> {
    stages: &'a Stages,
    rank: usize,
    name: String,
    start: Instant,
    earlier: Duration,
}

impl Stages {
    /// Stages of one rank must follow one another, so that their order does not depend on the threads.
    pub fn begin(&self, rank: usize, name: impl Into<String>) -> Timer<'_> {
        Timer {
            stages: self,
            rank,
            name: name.into(),
            start: Instant::now(),
            earlier: Duration::ZERO,
        }
    }

    fn in_order(&self) -> Vec<Stage> {
        let mut all = lock(&self.0).clone();
        all.sort_by_key(|(rank, _)| *rank);
        all.into_iter().map(|(_, stage)| stage).collect()
    }
}

impl Timer<'_> {
    /// For a stage that has already had this much time.
    pub fn after(self, earlier: Duration) -> Self {
        Self { earlier, ..self }
    }

    pub fn end(self) {
        self.record(0, None);
    }

    pub fn end_with(self, solution: Option<&Solution<'_>>) {
        self.record(solution.map_or(0, |it| it.verdict.nodes), solution.map(|it| it.engine));
    }

    pub fn record(self, nodes: usize, engine: Option<Engine>) {
        let seconds = (self.earlier + self.start.elapsed()).as_secs_f64();
        let stage = Stage { name: self.name, seconds, nodes: nodes as u64, engine };
        lock(&self.stages.0).push((self.rank, stage));
    }
}

impl Session<'_, '_> {
    /// Reports the stages at once, and again with the counts if those can be had.
    pub(super) fn report_statistics(&self) {
        let variables = self.context.model.variables.iter();
        let state_bits = variables.map(|variable| variable.domain.bits()).sum();
        let plain =
            Statistics { state_bits, stages: self.stages.in_order(), ..Statistics::default() };
        (self.send)(Update::Statistics(plain));
        if self.model.is_partial {
            return;
        }
        self.progress("counting the states");
        if let Ok(counted) = self.count_states() {
            (self.send)(Update::Statistics(Statistics { state_bits, ..counted }));
        }
    }

    fn count_states(&self) -> Result<Statistics> {
        let timer = self.stages.begin(usize::MAX, "counting states");
        let (counts, engine) = self.solver.count_states()?;
        timer.record(counts.nodes, Some(engine));
        Ok(Statistics {
            states: Some(counts.declared.to_string()),
            states_with_memory: Some(counts.with_memory.to_string()),
            state_bits: 0,
            stages: self.stages.in_order(),
        })
    }
}
