//! Probabilities of 0 that come only of letting events wait for ever.

use agentc_base::{Code, Diagnostic, listed};
use agentc_markov::Program;
use agentc_rules::{
    Arm, Body, Event, Expr, ExprId, Model, Probability, Question, QuestionKind, Statement, VarId,
};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{task, value};
use crate::Context;

const MOST_EVENTS: usize = 3;

/// For a term whose goal can be avoided for certain in this case: a warning if that is no longer so
/// once an enabled event has to happen.
pub(super) fn warning(
    context: &Context<'_>,
    question: &Question,
    term: &Probability,
    case: &[i64],
) -> Option<Diagnostic> {
    let model = context.model;
    if model.events.iter().all(|event| event.urgent) || term.reward.is_some() {
        return None;
    }
    let live: FxHashSet<VarId> = Program::new(&task(model, case, term)).state_variables().collect();
    let matters =
        |event: &&Event| Statement::written(&event.body).iter().any(|var| live.contains(var));
    let events: Vec<&Event> = model.events.iter().filter(matters).collect();
    let urgent = with_urgent(model, &events)?;
    let least = value(&urgent, case, term, context.budget)?;
    (least.ends().1 > 0.0).then(|| words(question, term, &events))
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
    let arms = possible.map(|event| Arm {
        guard: event.guard,
        body: event.body.clone(),
        text: event.name.as_str().into(),
        span: event.span,
    });
    let mut urgent = Model { events: Vec::new(), may_idle: None, ..model.clone() };
    let choice = Statement::Choose { arms: arms.collect(), otherwise: Vec::new(), span };
    urgent.every_tick.splice(0..0, model.event_checks.iter().cloned().chain([choice]));
    Some(urgent)
}

fn words(question: &Question, term: &Probability, events: &[&Event]) -> Diagnostic {
    let mut declarations = IndexMap::new();
    for event in events {
        declarations.entry(event.span).or_insert_with(|| format!("`{}`", event.name));
    }
    let names: Vec<String> = declarations.values().cloned().collect();
    let message = format!(
        "a probability in `{}` is {} because {} need never happen",
        question.name,
        u8::from(term.negated),
        listed(&names, "and", MOST_EVENTS)
    );
    let warning = Diagnostic::new(Code::IdleEvent, message)
        .label(term.span, "this includes the runs in which no event is chosen");
    let spans = declarations.keys().take(MOST_EVENTS);
    spans
        .fold(warning, |warning, &span| warning.label(span, "this may stay idle for ever"))
        .help("to make something happen whenever it can, write `urgent event`")
}
