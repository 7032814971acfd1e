//! Searches under a budget.

use agentc_engine::{Query, Result, Witness};
use agentc_portfolio::{Prepared, Solution, Solver};
use agentc_rules::Model;

use crate::checks::Session;

/// The operations for one search, and for all those of one kind of warning.
const EFFORT_FOR_EACH: u64 = 1 << 21;
const EFFORT_FOR_ALL: u64 = 1 << 24;

pub(super) struct Searcher<'a, 's> {
    pub solver: &'a Solver<'s>,
    spent: u64,
}

impl<'a, 's> Searcher<'a, 's> {
    /// Searches the model as it is, in the cases without a fault.
    pub fn of(session: &'a Session<'_, 's>) -> Self {
        Self { solver: &session.solver, spent: 0 }
    }

    /// Searches a variant of the model, in all its cases.
    pub fn over<T>(
        model: &Model,
        session: &Session<'_, '_>,
        work: impl for<'v> FnOnce(Searcher<'_, 'v>, &'v Model) -> Result<T>,
    ) -> Result<T> {
        let prepared = Prepared::new(model, session.context.options, session.context.budget)?;
        work(Searcher { solver: &Solver::new(&prepared), spent: 0 }, model)
    }

    /// `None` if the budget ran out.
    pub fn solve(&mut self, query: Query<'s>) -> Result<Option<Solution<'s>>> {
        if self.spent >= EFFORT_FOR_ALL {
            return Ok(None);
        }
        let solution = self.solver.solve_within(query, EFFORT_FOR_EACH)?;
        self.spent +=
            solution.as_ref().map_or(4 * EFFORT_FOR_EACH, |solution| solution.verdict.effort);
        Ok(solution)
    }

    /// Whether some case meets the query's one goal, if the budget suffices to tell.
    pub fn is_met(&mut self, query: Query<'s>) -> Result<Option<bool>> {
        Ok(self.solve(query)?.map(|found| !found.met().is_empty()))
    }

    /// A run that meets the one goal, in the first case that does.
    pub fn first_run(&self, found: &Solution<'_>) -> Option<Witness> {
        let case = self.solver.cases().first(found.met())?;
        found
            .examine_within(EFFORT_FOR_EACH, |paths| paths.cheap_witness(found.goal(), &case))
            .ok()?
    }
}
