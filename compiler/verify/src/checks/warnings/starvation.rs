//! Loops in which an event stays enabled and never happens, or an interleaved agent never wakes.

use std::sync::Mutex;

use agentc_base::{Code, Diagnostic, Span, TextRange, listed, lock};
use agentc_engine::Witness;
use agentc_engine::{Group, Problem, Query, Result};
use agentc_rules::{
    Body, Decision, Evaluator, EventId, Fairness, FairnessOrigin, Formula, Machine, Model, Options,
    Phase, QuestionKind, Sort, Statement, VarId,
};
use indexmap::IndexMap;

use super::search::Searcher;
use crate::checks::Session;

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

/// A declaration, with the instances of it that a loop starves.
struct Starved {
    kind: Kind,
    names: Vec<String>,
    declaration: Span,
    span: Span,
}

#[derive(Clone, Copy)]
enum Kind {
    Event,
    Agent,
}

impl Starvation {
    pub fn suspects(&self, position: usize) -> bool {
        lock(&self.0).iter().any(|it| it.question == position)
    }

    /// Notes on a run that meets the goal of the question at this position what its loop starves.
    pub fn annotate(&self, problem: &Problem<'_>, position: usize, mut run: Witness) -> Witness {
        let question = &problem.model.questions[position];
        let (Body::Branching(formula) | Body::Linear(formula)) = &question.body else { return run };
        // Fairness does not bind the opponent of a strategy.
        let is_game = formula.contains(&|it| matches!(it, Formula::Can(..)));
        let Some(loop_to) = run.loop_to.filter(|_| !is_game) else { return run };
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
                starved.iter().for_each(|each| session.warn(each.warning(&question.name)));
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
    events.retain(|&event| Statement::written(&model[event].body).iter().any(matters));
    let mut agents: Vec<_> = model.agents.iter().collect();
    agents.retain(|agent| agent.awake.as_ref().is_some_and(matters));

    let mut machine = Machine::new(model);
    machine.state[..run.case.len()].copy_from_slice(&run.case);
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
    let events = events.map(|it| (Kind::Event, &it.name, it.declaration, it.span));
    let agents = agents.iter().map(|it| (Kind::Agent, &it.name, it.declaration, it.span));
    let mut starved: IndexMap<Span, Starved> = IndexMap::new();
    for (kind, name, declaration, span) in events.chain(agents) {
        let new = || Starved { kind, names: Vec::new(), declaration, span };
        starved.entry(span).or_insert_with(new).names.push(format!("`{name}`"));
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

impl Starved {
    fn note(&self) -> String {
        let (names, is_one) = (listed(&self.names, "and", 3), self.names.len() == 1);
        let fact = match (self.kind, is_one) {
            (Kind::Event, true) => "stays enabled in the loop and never happens",
            (Kind::Event, false) => "stay enabled in the loop and never happen",
            (Kind::Agent, true) => "never wakes in the loop",
            (Kind::Agent, false) => "never wake in the loop",
        };
        format!("{names} {fact}; `fair {}` would rule the loop out", self.keywords())
    }

    fn keywords(&self) -> &'static str {
        match self.kind {
            Kind::Event => "event",
            Kind::Agent => "interleaved agent",
        }
    }

    fn warning(&self, question: &str) -> Diagnostic {
        let names = listed(&self.names, "and", 3);
        let start = self.declaration.range.start;
        let before_keywords = Span { range: TextRange { start, end: start }, ..self.declaration };
        Diagnostic::new(
            Code::Starvation,
            format!("the counterexample to `{question}` starves {names}"),
        )
        .label(self.span, "nothing makes this take its turn")
        .help(format!("if it cannot be put off for ever, write `fair {}`", self.keywords()))
        .fix("Make it `fair`", before_keywords, "fair ")
    }
}
