//! Reachable states from which no fair run goes on. Questions speak only of fair runs, so they overlook these.

use agentc_engine::Query;
use agentc_engine::Result;
use agentc_rules::Body;

use super::search::Searcher;
use crate::checks::{Session, show};
use crate::words::Mistake;

pub(super) fn warn(session: &Session<'_, '_>) -> Result<()> {
    let model = session.model;
    let reads_fairness =
        |body: &Body| matches!(body, Body::Branching(_) | Body::Linear(_) | Body::Judgement(_));
    if session.solver.is_fair_everywhere
        || !model.questions.iter().any(|question| reads_fairness(&question.body))
    {
        return Ok(());
    }
    let mut searcher = Searcher::of(session);
    let found = searcher.solve(Query::for_a_tick(model, Query::trapped))?;
    if let Some(found) = found.filter(|found| !found.met().is_empty()) {
        let run = searcher.first_run(&found);
        let state = run.as_ref().map(|run| run.last_state.clone());
        let way = run.and_then(|run| show(model, Ok(run)).ok());
        session.warn(Mistake::Trap { model, state: state.as_deref(), way }.worded());
    }
    Ok(())
}
