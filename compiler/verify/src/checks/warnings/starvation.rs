//! Loops in which an event stays enabled and never happens, or an interleaved agent never wakes.

use std::sync::Mutex;

use agentc_base::{Span, lock};
use agentc_engine::Witness;
use agentc_engine::{Group, Problem, Query, Result};
use agentc_rules::{
    Decision, Evaluator, EventId, Fairness, FairnessOrigin, Machine, Model, Options, Phase,
    QuestionKind, Sort, Statement, VarId,
};
use indexmap::IndexMap;

use super::search::Searcher;
use crate::checks::Session;
use crate::words::{Part, Starved, Warning};

/// The most declarations that are named for one loop.
const MOST_STARVED: usize = 3;

/// The counterexamples to checks that starve something.
#[derive(Default)]
pub(crate) struct Starvation(Mutex<Vec<Loop>>);

struct Loop {
    question: usize,
    case: Vec<i64>,
    starved: Vec<Starved>,
}

impl Starvation {
    pub fn suspects(&self, position: usize) -> bool {
        lock(&self.0).iter().any(|it| it.question == position)
    }

    /// Notes on a run that meets the goal of the question at this position what its loop starves.
    pub fn annotate(&self, problem: &Problem<'_>, position: usize, mut run: Witness) -> Witness {
        let question = &problem.model.questions[position];
        // Fairness does not bind the opponent of a strategy.
        let formula = question.formula().filter(|it| !it.has_strategies());
        let Some((formula, loop_to)) = formula.zip(run.loop_to) else { return run };
        let cone = problem.cone(problem.model.exprs.variables(formula.conditions()));
        let starved = starved_in(problem.model, &run, loop_to, &cone);
        run.notes.extend(starved.iter().map(Starved::note));
        if question.kind == QuestionKind::Check && !starved.is_empty() {
            let found = Loop { question: position, case: run.case.clone(), starved };
            lock(&self.0).push(found);
        }
        run
    }
}

/// Warns of each check's first such loop, unless the check fails there however fair everything is.
pub(super) fn warn(session: &Session<'_, '_>) -> Result<()> {
    let mut loops = std::mem::take(&mut *lock(&session.starvation.0));
    loops.sort_by_key(|each| each.question);
    loops.dedup_by_key(|each| each.question);
    if loops.is_empty() {
        return Ok(());
    }
    let fair = all_fair(session.model);
    Searcher::over(&fair, session, |mut searcher, fair| {
        let cases = searcher.solver.cases();
        for Loop { question, case, starved } in &loops {
            let question = &fair.questions[*question];
            let Some(query) = Query::for_question(fair, question) else { continue };
            let case = cases.members(&Group::of_case(fair, case));
            if !searcher.solve(query)?.is_some_and(|found| found.met().intersects(&case)) {
                let warning = |starved| Warning::Starvation { question: &question.name, starved };
                starved.iter().for_each(|each| session.warn(warning(each).at(each.span)));
            }
        }
        Ok(())
    })
}

fn all_fair(model: &Model) -> Model {
    let mut fair = model.clone();
    fair.events.iter_mut().for_each(|event| event.fair = true);
    for (awake, span) in model.agents.iter().filter_map(|agent| Some((agent.awake?, agent.span))) {
        let holds = fair.exprs.var(awake, Sort::Bool);
        fair.fairness.push(Fairness { when: None, holds, origin: FairnessOrigin::Awake, span });
    }
    fair
}

/// Only what can affect a variable of the cone counts.
fn starved_in(model: &Model, run: &Witness, loop_to: usize, cone: &[VarId]) -> Vec<Starved> {
    let matters = |var: &VarId| cone.binary_search(var).is_ok();
    let mut events: Vec<EventId> = (0..model.events.len() as u32).map(EventId).collect();
    events.retain(|&event| Statement::written(&model[event].body).any(|var| matters(&var)));
    let mut agents: Vec<_> = model.agents.iter().collect();
    agents.retain(|agent| agent.awake.as_ref().is_some_and(matters));

    let mut machine = Machine::new(model, &run.case);
    for (step, (phase, script)) in run.phases.iter().enumerate() {
        let (in_loop, before) = (step / 3 >= loop_to, machine.state.clone());
        let (mut script, mut passed_over) = (script.iter().copied(), Vec::new());
        let mut choose = |decision: &Decision<'_, '_>| {
            let position = script.next()?;
            if let (true, Options::Event(enabled)) = (in_loop, &decision.options) {
                let others = (0..).zip(enabled).filter(|(at, _)| *at != position);
                passed_over.extend(
                    others
                        .filter_map(|(_, &event)| event)
                        .filter(|&event| !changes_nothing(model, event, decision.state, &before)),
                );
            }
            Some(position)
        };
        if machine.run_phase(*phase, &mut choose).is_err() {
            return Vec::new();
        }
        if in_loop && *phase == Phase::Act {
            events.retain(|event| passed_over.binary_search(event).is_ok());
        } else if in_loop && *phase == Phase::Obs {
            agents.retain(|agent| agent.awake.is_some_and(|var| machine.state[var.index()] == 0));
        }
    }

    let events = events.iter().map(|&event| &model[event]);
    let events = events.map(|it| (Part::Event, &it.name, it.declaration, it.span));
    let agents = agents.iter().map(|it| (Part::Agent, &it.name, it.declaration, it.span));
    let mut starved: IndexMap<Span, Starved> = IndexMap::new();
    for (part, name, declaration, span) in events.chain(agents) {
        let new = || Starved { part, names: Vec::new(), declaration, span };
        starved.entry(span).or_insert_with(new).names.push(name.clone());
    }
    starved.into_values().take(MOST_STARVED).collect()
}

/// Whether the event plainly leaves this state as it is, so that the same loop could serve it.
fn changes_nothing(model: &Model, event: EventId, state: &[i64], before: &[i64]) -> bool {
    let mut evaluator = Evaluator::after(&model.exprs, state, before);
    model[event].body.iter().all(|statement| {
        matches!(statement, Statement::Assign { var, value, .. } if evaluator.int(*value) == state[var.index()])
    })
}
