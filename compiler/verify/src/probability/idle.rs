//! Probabilities of 0, and infinite sums, that come only of letting events wait for ever.

use agentc_base::Diagnostic;
use agentc_markov::{Interval, Program};
use agentc_rules::{
    Arm, Body, Event, Expr, ExprId, Extreme, Model, Probability, Question, QuestionKind, Statement,
    VarId,
};
use rustc_hash::FxHashSet;

use super::{seeks_goal, task, value};
use crate::Context;
use crate::words::Warning;

/// For a term whose choices avoid the goal in this case: a warning if that is no longer so
/// once an enabled event has to happen.
pub(super) fn warning(
    context: &Context<'_>,
    question: &Question,
    term: &Probability,
    case: &[i64],
) -> Option<Diagnostic> {
    let model = context.model;
    if model.events.iter().all(|event| event.urgent) {
        return None;
    }
    let live: FxHashSet<VarId> = Program::new(&task(model, case, term)).state_variables().collect();
    let matters = |event: &&Event| Statement::written(&event.body).any(|var| live.contains(&var));
    let mut events: Vec<&Event> = model.events.iter().filter(matters).collect();
    let urgent = with_urgent(model, &events)?;
    let value = value(&urgent, case, term, context.budget)?;
    let mut declarations = FxHashSet::default();
    events.retain(|event| declarations.insert(event.span));
    let warning = Warning::IdleEvents { question: &question.name, term, events: &events };
    (!avoids_goal(term, &value)).then(|| warning.at(term.span))
}

/// Whether the term's value, before any negation, shows that its choices keep a run from the goal.
pub(super) fn avoids_goal(term: &Probability, value: &Interval) -> bool {
    match term.reward {
        Some(_) => term.extreme == Extreme::Max && value.is_infinite(),
        None => !seeks_goal(term) && value.ends().1 == 0.0,
    }
}

/// Whether the question is a `check` that asks for this very value, so that its writer expects it.
pub(super) fn is_expected(model: &Model, question: &Question) -> bool {
    question.kind == QuestionKind::Check
        && matches!(question.body, Body::Probability { value, .. } if matches!(model.exprs[value], Expr::Equal(..)))
}

/// The model with only these events, one of which happens whenever it can.
fn with_urgent(model: &Model, events: &[&Event]) -> Option<Model> {
    let span = events.first()?.span;
    let possible = events.iter().filter(|event| event.guard != ExprId::FALSE);
    let arms = possible.map(|event| Arm::plain(event.guard, event.body.clone(), event.span));
    let mut urgent = Model { events: Vec::new(), may_idle: None, ..model.clone() };
    let choice = Statement::Choose { arms: arms.collect(), otherwise: Vec::new(), span };
    urgent.every_tick.splice(0..0, model.event_checks.iter().cloned().chain([choice]));
    Some(urgent)
}
