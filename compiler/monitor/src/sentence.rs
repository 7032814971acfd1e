//! Judges a TTL sentence of any shape, by evaluating it on the whole run.
//!
//! A sentence is read in its favour and against it twice over: for the ticks after the log, which
//! tells `pending` from the other verdicts, and for the unknown cells. Where those leave a doubt,
//! one cell after another is filled, until two fillings disagree or all agree.

use agentc_base::{Budget, Stop};
use agentc_report::monitor::{Mark, Outcome, Verdict};
use agentc_rules::{ExprId, Model, Question, Role, Statement, Ttl, VarId};

use super::cases::{Cases, MOST_GROUPS};
use super::quantify::{Blocked, Truths, verdict};
use super::scene::{Filling, Memory, Scene};
use super::tick::Cells;
use super::watch::{Bracket, Doubt, note};

/// The steps of evaluation that may go into trying fillings.
const MOST_STEPS: u64 = 20_000_000;

pub(super) struct Sentence<'m> {
    ttl: Ttl,
    conditions: Vec<ExprId>,
    memory: Memory,
    /// The cells and the params that can matter.
    inputs: Vec<VarId>,
    params: Vec<VarId>,
    budget: &'m Budget,
}

/// The known cells of each tick.
pub(super) type Rows = Vec<(Mark, Filling)>;

struct Search<'a, 'm> {
    sentence: &'a Sentence<'m>,
    scene: &'a mut Scene<'m>,
    rows: Rows,
    steps: u64,
    found: Vec<Verdict>,
    witness: Option<usize>,
    doubt: Option<Doubt>,
}

impl<'m> Sentence<'m> {
    pub fn new(model: &Model, question: &Question, ttl: &Ttl, budget: &'m Budget) -> Self {
        let ttl = super::quantify::guarded(ttl, question.checks.iter().map(|check| check.holds));
        let conditions = ttl.conditions();
        let memory = Memory::of(model, conditions.clone());
        let mut read = model.read_by(conditions.clone());
        if read.iter().any(|&var| matches!(model[var].role, Role::Percept | Role::Awake)) {
            read.extend(model.exprs.variables(Statement::evaluated(&model.obs)));
            read.sort_unstable();
            read.dedup();
        }
        read.retain(|&var| model[var].next.is_none());
        let (params, inputs) = read.into_iter().partition(|&var| model.is_param(var));
        Self { ttl, conditions, memory, inputs, params, budget }
    }

    pub fn record(&self, rows: &mut Rows, cells: &Cells, mark: Mark) {
        let known = self.inputs.iter().filter_map(|&var| Some((var, cells[var.index()]?)));
        rows.push((mark, known.collect()));
    }

    pub fn conclude(
        &self,
        rows: &[(Mark, Filling)],
        whole: &Cases,
        scene: &mut Scene<'m>,
    ) -> Result<Vec<(Cases, Bracket)>, Stop> {
        let model = scene.model;
        let mut groups = vec![whole.clone()];
        for &param in self.params.iter().filter(|param| whole.0[param.index()].is_none()) {
            if model[param].domain.size().saturating_mul(groups.len() as u64) <= MOST_GROUPS as u64
            {
                let parts = |group: &Cases| -> Vec<Cases> {
                    model[param].values().map(|value| group.with(param, value)).collect()
                };
                groups = groups.iter().flat_map(parts).collect();
            }
        }
        let judged = groups.into_iter().map(|cases| {
            scene.state.enter(model, &cases);
            Ok((cases, self.judge(rows, scene)?))
        });
        judged.collect()
    }

    fn judge(&self, rows: &[(Mark, Filling)], scene: &mut Scene<'m>) -> Result<Bracket, Stop> {
        let (mut bracket, mut witness) = self.search(rows, scene)?;
        if bracket.outcome.verdict == Verdict::Violated {
            // What a log violates, so does every longer one.
            let (mut sound, mut violating) = (0, rows.len());
            while violating - sound > 1 {
                let middle = sound.midpoint(violating);
                match self.search(&rows[..middle], scene)? {
                    (found, at) if found.most == Verdict::Violated => {
                        (violating, witness) = (middle, at)
                    }
                    _ => sound = middle,
                }
            }
            bracket.outcome.at = rows[..violating].last().map(|(mark, _)| *mark);
        }
        if bracket.most < Verdict::Satisfied && bracket.least == bracket.most {
            bracket.outcome.since = witness.and_then(|tick| rows.get(tick)).map(|(mark, _)| *mark);
        }
        Ok(bracket)
    }

    /// With the tick that an outer `forall` blames.
    fn search(
        &self,
        rows: &[(Mark, Filling)],
        scene: &mut Scene<'m>,
    ) -> Result<(Bracket, Option<usize>), Stop> {
        let (rows, found) = (rows.to_vec(), Vec::new());
        let mut search =
            Search { sentence: self, scene, rows, steps: 0, found, witness: None, doubt: None };
        search.explore()?;
        let least = search.found.iter().copied().min().unwrap_or(Verdict::Violated);
        let most = search.found.iter().copied().max().unwrap_or(Verdict::Satisfied);
        let outcome = match search.doubt.filter(|_| least != most) {
            Some(doubt) => doubt.outcome(search.scene),
            None => Outcome::plain(least),
        };
        Ok((Bracket { least, most, outcome }, search.witness))
    }
}

impl Search<'_, '_> {
    fn explore(&mut self) -> Result<(), Stop> {
        let Sentence { ttl, budget, conditions, .. } = self.sentence;
        let table = self.table();
        self.steps += (self.rows.len() * (conditions.len() + 8)) as u64;
        let worst = verdict(ttl, &table, false, budget, &mut self.steps)?;
        let best = match worst.blocked {
            Some(_) => verdict(ttl, &table, true, budget, &mut self.steps)?,
            None => worst,
        };
        let blocked = best.blocked.or(worst.blocked).filter(|_| worst.verdict != best.verdict);
        let Some((tick, var)) = blocked else {
            self.witness = self.witness.or(best.witness);
            self.found.push(best.verdict);
            return Ok(());
        };
        self.show(tick);
        let affordable = self.steps < MOST_STEPS && !self.scene.model.is_param(var);
        let fillings = affordable.then(|| self.scene.fillings(var).ok()).flatten();
        let since = self.rows[tick].0;
        let doubt = self.doubt.get_or_insert(Doubt { since, ..Doubt::default() });
        note(&mut doubt.cells, var);
        let Some(fillings) = fillings else {
            doubt.bracketed = true;
            self.found.extend([worst.verdict, best.verdict]);
            return Ok(());
        };
        let known = self.rows[tick].1.len();
        for filling in fillings {
            if self.found.iter().any(|verdict| *verdict != self.found[0]) {
                break;
            }
            self.rows[tick].1.extend(filling);
            self.explore()?;
            self.rows[tick].1.truncate(known);
        }
        Ok(())
    }

    fn show(&mut self, tick: usize) {
        self.scene.blank();
        self.rows[tick].1.iter().for_each(|&(var, value)| self.scene.state.set(var, value));
    }

    /// The value of each condition in each tick, or an unknown cell on which it depends.
    fn table(&mut self) -> Truths {
        let Sentence { conditions, memory, .. } = self.sentence;
        let model = self.scene.model;
        let mut latches: Vec<Result<i64, Blocked>> =
            memory.initial(model).into_iter().map(|value| Ok(value.unwrap_or(0))).collect();
        let mut table = Truths::new(conditions);
        for tick in 0..self.rows.len() {
            self.show(tick);
            memory.load(&latches.iter().map(|it| it.ok()).collect::<Vec<_>>(), self.scene);
            let cell =
                |var: VarId| match memory.latches.binary_search_by_key(&var, |(latch, _)| *latch) {
                    Ok(at) => latches[at].err().unwrap_or((tick, var)),
                    Err(_) => (tick, var),
                };
            table
                .push(conditions.iter().map(|&id| self.scene.state.holds(model, id).map_err(cell)));
            latches = memory.next(self.scene).map(|next| next.map_err(cell)).collect();
        }
        table
    }
}
