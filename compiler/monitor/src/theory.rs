//! One case of a model, as a theory of some runs: their likelihood, its predictions, and runs of its own.

use std::sync::Arc;

use agentc_base::{Budget, Diagnostic, Stop};
use agentc_logs::Row;
use agentc_report::fit::Place;
use agentc_report::monitor::Mark;
use agentc_rules::{Fault, Model, Role, VarId};
use agentc_tape::{Function, Scratch, Term};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;

use super::cases::Cases;
use super::courses::{self, Choice};
use super::data::{Run, column_of, spread};
use super::execute::{Executor, Stuck, Way, total};
use super::infer::agreed;
use super::measures::Measures;
use super::mistakes::Mistake;
use super::partial::Partial;
use super::tick::{Mishap, Rules, Ticks};

/// Every way adds to the tape in every tick, so far fewer are followed than `monitor` would.
pub(super) const MOST_WAYS: usize = 4096;

/// It serves all the cases.
pub struct Theories<'m> {
    model: &'m Model,
    ticks: Ticks<'m>,
    budget: &'m Budget,
}

/// A case, and a value for each continuous param that is open.
#[derive(Clone, Copy)]
pub struct Theory<'a> {
    /// A param without a value here is each run's own.
    pub case: &'a [Option<i64>],
    pub values: &'a [f64],
}

/// The logarithm of the probability of some runs, as a function of the open continuous params.
pub struct Likelihood {
    pub function: Function,
    pub observations: u64,
    /// The function's other results are a condition and a weight for each of these.
    requirements: Vec<(Arc<Fault>, Place)>,
}

pub enum Refusal {
    RuledOut(Place, String),
    Fault(Place, String),
    /// No case can be judged by these runs.
    Error(Box<Diagnostic>),
    Stopped(Stop),
}

impl Likelihood {
    /// After the function has been evaluated, a fault that those values lead to.
    pub fn fault(&self, scratch: &Scratch) -> Option<&(Arc<Fault>, Place)> {
        let mut results = self.function.others(scratch);
        self.requirements.iter().find(|_| {
            results
                .next()
                .zip(results.next())
                .is_some_and(|(holds, weight)| holds == 0.0 && weight > f64::NEG_INFINITY)
        })
    }
}

impl<'m> Theories<'m> {
    pub fn new(model: &'m Model, budget: &'m Budget) -> Self {
        Self { model, ticks: Ticks::new(model, Rules::All), budget }
    }

    pub fn likelihood(&self, case: &[Option<i64>], runs: &[&Run]) -> Result<Likelihood, Refusal> {
        let mut executor = self.executor();
        let inputs =
            Vec::from_iter((0..self.open().count()).map(|at| executor.reals.tape.input(at)));
        let (mut sum, mut others, mut requirements, mut seen) =
            (Term::ZERO, Vec::new(), Vec::new(), FxHashSet::default());
        let mut cells = vec![None; self.model.variables.len()];
        for run in runs {
            let mut ways = self.start(case, &run.given, &inputs);
            executor.spoken_of = None;
            for row in &run.rows {
                spread(row, &mut cells);
                self.advance(&mut executor, &mut ways, run, row, &cells)?;
                for (terms, fault) in
                    executor.reals.requirements.drain(..).filter(|(terms, _)| seen.insert(*terms))
                {
                    others.extend(
                        terms.map(|term| if term == Term::UNKNOWN { Term::ZERO } else { term }),
                    );
                    requirements.push((fault, place(run, row, None)));
                }
            }
            let own = courses::likelihood(&ways, &mut executor.reals.tape)
                .map_err(|open| self.unsettled(run, &open))?;
            sum = executor.reals.tape.binary(agentc_tape::Operator::Add, sum, own);
        }
        let function = Function::new(&executor.reals.tape, inputs.len(), sum, &others);
        Ok(Likelihood { function, observations: executor.observations, requirements })
    }

    /// Counts what the theory expects of each row, given the rows before it and the row's own stimuli.
    pub fn predict(
        &self,
        theory: Theory<'_>,
        runs: &[&Run],
        measures: &mut Measures<'_>,
    ) -> Result<(), Refusal> {
        let (ahead, mut executor) = (Ticks::predicting(self.model), self.executor());
        let mut cells = vec![None; self.model.variables.len()];
        for run in runs {
            let (mut ways, mut measuring) =
                (self.start(theory.case, &run.given, &known(theory.values)), measures.start(0));
            for row in &run.rows {
                spread(row, &mut cells);
                let mut outcomes = ways.clone();
                if row.line.is_some()
                    && matches!(
                        ahead.advance(
                            &mut executor,
                            &mut outcomes,
                            row.tick,
                            &cells,
                            &mut Vec::new()
                        ),
                        Ok(None)
                    )
                {
                    let all = total(&outcomes, &mut executor.reals.tape).value();
                    for Way { state, weight, .. } in &outcomes {
                        let chance =
                            weight.value().zip(all).map_or(0.0, |(own, all)| (own - all).exp());
                        measures.count(
                            &measuring,
                            &|var| state.get(var).or(cells[var.index()]),
                            chance,
                        );
                    }
                }
                self.advance(&mut executor, &mut ways, run, row, &cells)?;
                measures.advance(
                    &mut measuring,
                    &|var| cells[var.index()].or_else(|| agreed(&ways, var)),
                    false,
                );
            }
        }
        Ok(())
    }

    /// A run of the theory's own, whose rows have every cell that the rules settle. The error names an
    /// open choice or a fault.
    pub fn simulate(
        &self,
        theory: Theory<'_>,
        given: &[Option<i64>],
        ticks: u64,
        dice: &mut ChaCha8Rng,
    ) -> Result<Run, Refusal> {
        let (model, mut executor) = (self.model, Executor::new(self.model, MOST_WAYS));
        executor.dice = Some(dice.clone());
        let (mut ways, cells) = (
            self.start(theory.case, given, &known(theory.values)),
            vec![None; model.variables.len()],
        );
        let mut run =
            Run { name: "a simulated run".to_owned(), given: given.to_vec(), ..Run::default() };
        for tick in 0..ticks {
            let row = Row { tick, line: Some(tick as usize + 1), ..Row::default() };
            let outcome = self.advance(&mut executor, &mut ways, &run, &row, &cells);
            if let Some(span) = executor.free_choice {
                return Err(Refusal::Error(Mistake::ChoiceInRecovery { span }.worded().into()));
            }
            outcome?;
            let cells = model
                .var_ids()
                .filter(|&var| model[var].next.is_none() && model[var].role != Role::Continuous);
            run.rows.push(Row {
                values: cells.filter_map(|var| Some((var, agreed(&ways, var)?))).collect(),
                ..row
            });
        }
        *dice = executor.dice.unwrap_or_else(|| dice.clone());
        Ok(run)
    }

    fn executor(&self) -> Executor<'m> {
        Executor { follows_courses: true, ..Executor::new(self.model, MOST_WAYS) }
    }

    fn open(&self) -> impl Iterator<Item = VarId> {
        self.model.continuous.iter().filter_map(|it| it.open.ok())
    }

    fn start(&self, case: &[Option<i64>], given: &[Option<i64>], values: &[Term]) -> Vec<Way> {
        let cases = Cases(case.iter().zip(given).map(|(shared, own)| shared.or(*own)).collect());
        let mut state = Partial::origin(self.model, &cases);
        self.open().zip(values).for_each(|(var, value)| state.set(var, value.0));
        vec![Way::from(state)]
    }

    fn advance(
        &self,
        executor: &mut Executor<'_>,
        ways: &mut Vec<Way>,
        run: &Run,
        row: &Row,
        cells: &[Option<i64>],
    ) -> Result<(), Refusal> {
        self.budget.check().map_err(Refusal::Stopped)?;
        let (model, mut mishaps) = (self.model, Vec::new());
        let (tick, line) = (row.tick, row.line.unwrap_or(1));
        let refuse = |mistake: Mistake<'_>| {
            let error = mistake.worded();
            let error = if run.path.is_empty() { error } else { error.outside(&run.path, line, 1) };
            Err(Refusal::Error(error.into()))
        };
        let outcome = self.ticks.advance(executor, ways, row.tick, cells, &mut mishaps);
        if let Some(Mishap { description, span }) = mishaps.pop() {
            return Err(Refusal::Fault(
                place(run, row, None),
                format!("{description} ({})", model.sources.place(span)),
            ));
        }
        match outcome {
            Ok(Some(misfit)) => {
                return Err(Refusal::RuledOut(place(run, row, misfit.var), misfit.reason));
            }
            Err(Stuck::Param(param)) => {
                return refuse(Mistake::MissingParam { param: &model[param] });
            }
            Err(Stuck::TooManyWays) => {
                let span = executor.free_choice.or(model.agents.first().map(|it| it.span));
                return refuse(Mistake::TooManyWays { span: span.unwrap_or_default(), tick });
            }
            Ok(None) => {}
        }
        if let Some(real) =
            executor.reals.lacking.filter(|_| ways.iter().any(|way| way.weight == Term::UNKNOWN))
        {
            return refuse(Mistake::MissingReal { model, real, tick });
        }
        if courses::regroup(ways, &mut executor.reals.tape).is_err() || courses::are_ambiguous(ways)
        {
            return Err(self.unsettled(run, &courses::unsettled(ways)));
        }
        Ok(())
    }

    fn unsettled(&self, run: &Run, choices: &[Choice]) -> Refusal {
        let model = self.model;

        let (logged, missing): (Vec<_>, Vec<_>) = choices
            .iter()
            .filter_map(|choice| choice.var)
            .filter(|&var| !model[var].role.is_hidden())
            .partition(|&var| column_of(&run.columns, var).is_some());
        let columns =
            [logged, missing].map(|all| all.into_iter().map(|it| model.column(it)).collect());
        let line = choices
            .first()
            .and_then(|choice| run.rows.get(choice.tick as usize)?.line)
            .unwrap_or(1);
        Refusal::Error(
            Mistake::OpenChoices { choices, columns }.worded().outside(&run.path, line, 1).into(),
        )
    }
}

fn known(values: &[f64]) -> Vec<Term> {
    values.iter().copied().map(Term::known).collect()
}

/// Where the cell of a variable lies, or the row itself.
fn place(run: &Run, row: &Row, var: Option<VarId>) -> Place {
    let line = var
        .and_then(|var| column_of(&run.columns, var))
        .map_or(row.line, |column| row.line_of(column));
    Place { path: run.path.clone(), run: run.name.clone(), at: Mark { tick: row.tick, row: line } }
}
