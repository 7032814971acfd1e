//! Left sides of implications that speak of runs, of knowledge or of tick 0, and are never true.

use agentc_base::Code;
use agentc_engine::Query;
use agentc_engine::Result;

use super::has_every_case;
use super::search::Searcher;
use crate::checks::Session;
use crate::words::Warning;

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
                let warning =
                    Warning::NeverTrue { question: &question.name, premise: Some(premise) };
                session.warn(warning.at(premise.span).advisory());
            }
        }
    }
    Ok(())
}
