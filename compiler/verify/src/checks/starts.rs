//! The errors that would make every question true: no initial state, and no fair run.

use agentc_base::Diagnostic;
use agentc_engine::{CaseSet, Query, Result};
use agentc_rules::Statement;

use super::Session;
use crate::words::Mistake;

pub(super) fn find_error(session: &mut Session<'_, '_>) -> Result<Option<Diagnostic>> {
    let (model, cases) = (session.model, session.cases);
    let counts = |affected: &CaseSet| [cases.count(affected), cases.count(&cases.all())];
    if Statement::all(&model.init).any(|it| matches!(it, Statement::Assume(_))) {
        let started = session.solver.solve(Query::with_goal(model, |it| it.and(Vec::new())))?;
        let empty = session.solver.searched.minus(started.met());
        if let Some(case) = &cases.first(&empty) {
            return Ok(Some(
                Mistake::NoInitialState { model, case, counts: counts(&empty) }.worded(),
            ));
        }
    }
    if !model.declares_fairness() {
        return Ok(None);
    }
    session.progress("searching for fair runs");
    let timer = session.stages.begin(0, "fair runs");
    let unfair = session.solver.solve(Query::with_goal(model, Query::trapped))?;
    timer.end_with(Some(&unfair));
    session.solver.is_fair_everywhere = unfair.verdict.is_fair_everywhere;
    let Some(case) = cases.first(unfair.met()) else { return Ok(None) };
    let state = &unfair.examine(|paths| paths.witness(unfair.goal(), true, &case))?.last_state;
    Ok(Some(Mistake::NoFairRun { model, state, counts: counts(unfair.met()) }.worded()))
}
