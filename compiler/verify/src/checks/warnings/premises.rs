//! Left sides of implications that speak of runs, of knowledge or of tick 0, and are never true.

use agentc_base::{Code, Diagnostic, Span};
use agentc_engine::Query;
use agentc_engine::Result;
use agentc_rules::{Formula, Premise};

use super::has_every_case;
use super::search::Searcher;
use crate::checks::Session;

pub(super) fn warn(session: &Session<'_, '_>) -> Result<()> {
    let (model, mut searcher) = (session.model, Searcher::of(session));
    if !has_every_case(model) || !session.faulty.is_empty() {
        return Ok(());
    }
    for question in &model.questions {
        for premise in &question.premises {
            if searcher.is_met(Query::for_premise(model, premise))? != Some(false) {
                continue;
            }
            // A plain condition that is false at all the other ticks too has its warning already.
            if !(premise.at_start && session.has_warned(Code::VacuousPremise, premise.span)) {
                session.warn(never_true(&question.name, premise.span, label(premise)).advisory());
            }
        }
    }
    Ok(())
}

pub(super) fn never_true(question: &str, span: Span, label: &str) -> Diagnostic {
    let message = format!("the left side of an implication in `{question}` is never true");
    Diagnostic::new(Code::VacuousPremise, message).label(span, label).help(
        "so the implication holds whatever its right side is: correct this side, or the model",
    )
}

fn label(premise: &Premise) -> &'static str {
    let is_linear = |part: &Formula| matches!(part, Formula::Linear(_) | Formula::Within(..));
    match (premise.formula.contains(&is_linear), premise.at_start) {
        (true, true) => "no fair run satisfies this",
        (true, false) => "no fair run satisfies this from any of its ticks",
        (false, true) => "this is read at tick 0 only, and is false in every initial state",
        (false, false) => "false at every tick of every fair run",
    }
}
