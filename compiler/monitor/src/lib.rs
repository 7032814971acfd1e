//! Judges recorded runs against a specification, one row at a time.
//!
//! Two things are asked, and kept apart. The behaviours and questions are read as formulas on the
//! rows themselves, whatever the model could do: `watch` streams them, and `sentence` takes the TTL
//! that no automaton can. `fit` asks which cases of the model could have produced the rows.
//!
//! `theory` goes the same way with the continuous params left open, for `agentc fit`.

mod cases;
mod courses;
pub mod data;
mod execute;
mod fit;
mod inexact;
mod infer;
mod measures;
mod mistakes;
mod partial;
mod property;
mod quantify;
mod residual;
mod scene;
mod sentence;
mod sets;
mod slice;
mod subject;
mod tally;
mod terms;
mod theory;
mod tick;
mod violations;
mod watch;

use std::cell::OnceCell;
use std::path::Path;

use agentc_base::{Budget, Diagnostic, Files, Span, Stop};
use agentc_logs::{Column, Log, Row};
use agentc_report::measure::MeasureReport;
use agentc_report::monitor::{Finding, LogReport, Mark, Outcome, RunReport, Verdict};
use agentc_rules::{Model, QuestionKind, Role, Statement, VarId};
use indexmap::IndexMap;

use cases::{Cases, joined};
use data::{Source, column_of, spread};
use execute::Way;
use fit::{Evidence, Fitter, Fitting};
use infer::Inferrer;
pub use measures::{Measures, Measuring};
use mistakes::Mistake;
use scene::Scene;
use sets::Sets;
use subject::{Judge, Record, Verdicts, combine, is_judged, judged_conditions};
pub use theory::{Likelihood, Refusal, Theories, Theory};
use tick::Mishap;

pub use agentc_tape::Scratch;

/// What may stand in an unknown cell when behaviours and questions are judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknowns {
    Free,
    /// Any value, unless the rules of the world leave only one.
    Inferred,
}

struct Monitor<'m> {
    model: &'m Model,
    budget: &'m Budget,
    judges: Vec<Judge<'m>>,
    fitter: Fitter<'m>,
    inferrers: Vec<Inferrer<'m>>,
    scene: Scene<'m>,
    measures: Measures<'m>,
    /// The file of each run so far, its name there, and whether a column gave that.
    names: Vec<(&'m Path, String, bool)>,
    cells: Vec<Option<i64>>,
    /// Where the present log first meets each fault.
    mishaps: IndexMap<Span, (Mark, String)>,
}

struct Run {
    ticks: u64,
    /// The cases that its param columns allow.
    logged: Cases,
    records: Vec<Record>,
    /// The verdicts after its last row, if a shifted column reaches further.
    at_last_row: Option<Vec<Verdicts>>,
    fitting: Fitting,
    /// For each inferrer.
    inferred: Vec<Vec<Way>>,
    /// With the ways from which the measures infer.
    measuring: (Measuring, Vec<Way>),
}

/// The names of the questions that no single run can refute.
pub fn unjudged(model: &Model) -> Vec<String> {
    let questions = model.questions.iter().filter(|it| !is_judged(it));
    questions.map(|question| question.name.clone()).collect()
}

/// The error if a continuous param is open, though what is asked depends on it. Unless `--only` has
/// picked the questions, that includes the likelihood.
pub fn open_param(model: &Model, is_picked: bool) -> Option<Diagnostic> {
    let mut read = judged_conditions(model);
    read.extend(model.measures.iter().flat_map(|it| it.conditions()));
    if !is_picked {
        read.extend(model.statements().flat_map(Statement::exprs));
        read.extend(model.events.iter().map(|event| event.guard));
    }
    let read = model.read_by(read).into_iter().map(|var| &model[var]);
    let open = Vec::from_iter(read.filter(|it| it.role == Role::Continuous));
    let all = open.iter().map(|it| it.name.as_str()).collect();
    Some(Mistake::OpenParams { first: open.first()?, all }.worded())
}

/// One report for each file, and the measures over them all.
pub fn monitor(
    model: &Model,
    files: &dyn Files,
    paths: &[&Path],
    unknowns: Unknowns,
    budget: &Budget,
) -> (Vec<LogReport>, Vec<MeasureReport>) {
    let space = OnceCell::new();
    let world = (unknowns == Unknowns::Inferred).then(|| Inferrer::of_world(model));
    let mut monitor = Monitor {
        model,
        budget,
        judges: Judge::all(model, budget),
        fitter: Fitter::new(model, Sets::new(model, budget, &space), budget),
        inferrers: world.into_iter().chain(Inferrer::of_plans(model)).collect(),
        scene: Scene::new(model),
        measures: Measures::new(model),
        names: Vec::new(),
        cells: vec![None; model.variables.len()],
        mishaps: IndexMap::new(),
    };
    let read = |&path| {
        let path: &Path = path;
        let mut report = LogReport { path: path.display().to_string(), ..LogReport::default() };
        let outcome = Log::open(model, files, path, &[]).and_then(|mut log| {
            let runs = monitor.read(&mut log, &report.path);
            monitor.names.extend(log.runs().into_iter().map(|name| (path, name, log.has_runs())));
            report.mapping = log.mapping().map(str::to_owned);
            report.diagnostics = log.warnings();
            let warning = |(span, (Mark { tick, row }, fault))| {
                Mistake::Fault { span, tick, fault }.worded().outside(
                    &report.path,
                    row.unwrap_or(1),
                    1,
                )
            };
            report.diagnostics.extend(monitor.mishaps.drain(..).map(warning));
            runs
        });
        match outcome {
            Ok(runs) => report.runs = runs,
            Err(error) => report.diagnostics.push(error),
        }
        report.stopped = budget.check().err();
        report
    };
    let logs: Vec<LogReport> = paths.iter().map(read).collect();
    let is_whole = logs.iter().all(|log| log.stopped.is_none() && !log.runs.is_empty());
    let measures = is_whole.then(|| monitor.measures.finish(&data::distinct_names(&monitor.names)));
    (logs, measures.unwrap_or_default())
}

impl Monitor<'_> {
    fn read(&mut self, log: &mut Log<'_>, path: &str) -> Result<Vec<RunReport>, Diagnostic> {
        let model = self.model;
        let source = Source::new(model, log, path);
        let inferrer = Inferrer::of_measures(model, &source.columns);
        let mut runs: Vec<Run> = Vec::new();
        while self.budget.check().is_ok()
            && let Some(row) = source.next_row(log)?
        {
            while runs.len() <= row.run {
                runs.push(self.start(self.names.len() + runs.len(), inferrer.as_ref()));
            }
            let run = &mut runs[row.run];
            for (param, value) in source.learn_params(&row, &mut run.logged.0)? {
                let at = Mark { tick: row.tick, row: row.line };
                self.fitter.restrict(&mut run.fitting, param, value, at);
                run.records.iter_mut().for_each(|record| record.restrict(&run.logged));
            }
            self.advance(run, &row, &source.columns);
            if !model.measures.is_empty() {
                let Run { logged, measuring: (measuring, ways), .. } = run;
                spread(&row, &mut self.cells);
                inferrer
                    .iter()
                    .for_each(|inferrer| inferrer.fill(ways, row.tick, logged, &mut self.cells));
                self.measures.advance(
                    measuring,
                    &|var| logged.value(var).or(self.cells[var.index()]),
                    row.line.is_some(),
                );
            }
        }
        let stop = self.budget.check().err();
        Ok(runs
            .into_iter()
            .zip(log.runs())
            .map(|(run, name)| self.finish(run, name, stop))
            .collect())
    }

    fn start(&self, number: usize, for_measures: Option<&Inferrer<'_>>) -> Run {
        Run {
            measuring: (
                self.measures.start(number),
                for_measures.map(Inferrer::start).unwrap_or_default(),
            ),
            ticks: 0,
            logged: Cases::all(self.model),
            records: self.judges.iter().map(|judge| judge.start(self.model)).collect(),
            at_last_row: None,
            fitting: self.fitter.start(),
            inferred: self.inferrers.iter().map(Inferrer::start).collect(),
        }
    }

    fn advance(&mut self, run: &mut Run, row: &Row, columns: &[Column]) {
        if !row.overhang {
            run.ticks += 1;
        } else if run.at_last_row.is_none() {
            run.at_last_row = Some(self.conclude(run, None));
        }
        spread(row, &mut self.cells);
        let source = row.line.or_else(|| row.shifted.first().map(|(_, line)| *line));
        let now = Mark { tick: row.tick, row: source };
        let mark = |var: Option<VarId>| {
            let column = var.and_then(|var| column_of(columns, var));
            Mark { row: column.map_or(now.row, |column| row.line_of(column)), ..now }
        };
        let evidence = Evidence { tick: row.tick, cells: &self.cells, mark: &mark };
        self.fitter.advance(&mut run.fitting, &evidence);
        for (at, Mishap { description, span }) in run.fitting.mishaps.drain(..) {
            self.mishaps.entry(span).or_insert((at, description));
        }
        for (inferrer, ways) in self.inferrers.iter().zip(&mut run.inferred) {
            inferrer.fill(ways, row.tick, &run.logged, &mut self.cells);
        }
        self.scene.show(&self.cells);
        for (judge, record) in self.judges.iter().zip(&mut run.records) {
            judge.advance(record, &mut self.scene, &self.cells, now);
        }
    }

    fn conclude(&mut self, run: &Run, stop: Option<Stop>) -> Vec<Verdicts> {
        let each = self.judges.iter().zip(&run.records);
        each.map(|(judge, it)| judge.conclude(it, &run.logged, &mut self.scene, stop)).collect()
    }

    fn finish(&mut self, run: Run, name: String, stop: Option<Stop>) -> RunReport {
        let model = self.model;
        let mut verdicts = self.conclude(&run, stop);
        // The ticks after the last row are mostly unknown, so they count only where they settle something.
        for (all, earlier) in verdicts.iter_mut().zip(run.at_last_row.iter().flatten()) {
            *all = combine(&run.logged, all, earlier, |later, earlier| {
                let is_final =
                    matches!(later.outcome.verdict, Verdict::Violated | Verdict::Satisfied);
                if is_final { later.clone() } else { earlier.clone() }
            });
        }
        let outcomes = |all: Verdicts| {
            joined(&run.logged, all.into_iter().map(|(cases, it)| (cases, it.outcome)).collect())
        };
        let outcomes: Vec<Vec<(Cases, Outcome)>> = verdicts.into_iter().map(outcomes).collect();
        let fits = self.fitter.finish(run.fitting);
        let violating = |at: usize| {
            let violated = outcomes[at].iter().filter(|(_, it)| it.verdict == Verdict::Violated);
            violated.map(|(cases, _)| cases)
        };
        let behaviours = (0..outcomes.len()).filter(|&at| self.judges[at].subject.kind.is_none());
        let defied: Vec<&Cases> = behaviours.flat_map(violating).collect();
        let defies_every_case = run.logged.lies_within(model, &defied);
        let findings = self.judges.iter().enumerate().map(|(at, judge)| {
            let counts =
                judge.subject.kind.map_or(defies_every_case, |kind| kind == QuestionKind::Check);
            let fails = counts && violating(at).next().is_some();
            let named = |(cases, outcome): &(Cases, Outcome)| {
                (cases.beyond(&run.logged).named(model), outcome.clone())
            };
            let cases = outcomes[at].iter().map(named).collect();
            Finding { subject: judge.subject.clone(), cases, fails }
        });
        let findings = findings.collect();
        let fits = fits.into_iter().map(|(cases, fit)| (cases.named(model), fit)).collect();
        let given = run.logged.beyond(&Cases::all(model)).named(model);
        RunReport { name, ticks: run.ticks, given, findings, fits, defies_every_case }
    }
}
