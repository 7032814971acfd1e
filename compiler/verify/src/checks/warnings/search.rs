//! Symbolic searches under a budget.

use agentc_bdd::logic::{Query, Solution, Solver, Witness};
use agentc_bdd::{Result, Space};
use agentc_rules::Model;

use crate::checks::{Cases, Session, engine};

/// The operations for one search, and for all those of one kind of warning.
const EFFORT_FOR_EACH: u64 = 1 << 21;
const EFFORT_FOR_ALL: u64 = 1 << 24;

pub(super) struct Searcher<'a, 's> {
    pub space: &'s Space<'s>,
    solver: &'a Solver<'s>,
    spent: u64,
}

impl<'a, 's> Searcher<'a, 's> {
    /// Searches the model as it is, in the cases without a fault.
    pub fn of(session: &'a Session<'_, 's>) -> Self {
        Self { space: session.space, solver: &session.solver, spent: 0 }
    }

    /// Searches a variant of the model, in all its cases.
    pub fn over<T>(
        model: &Model,
        session: &Session<'_, '_>,
        spares: usize,
        work: impl for<'v> FnOnce(Searcher<'_, 'v>, &'v Model) -> Result<T>,
    ) -> Result<T> {
        let space = &Space::new(model, engine(session.context), spares, session.context.budget)?;
        let solver = &Solver::new(space, Cases::new(space)?.all());
        work(Searcher { space, solver, spent: 0 }, model)
    }

    /// `None` if the budget ran out.
    pub fn solve(&mut self, query: Query<'s>) -> Result<Option<Solution<'s>>> {
        if self.spent >= EFFORT_FOR_ALL {
            return Ok(None);
        }
        let solution = self.solver.solve_within(query, EFFORT_FOR_EACH)?;
        self.spent += solution.as_ref().map_or(4 * EFFORT_FOR_EACH, |solution| solution.effort);
        Ok(solution)
    }

    /// Whether some case meets the query's one goal, if the budget suffices to tell.
    pub fn is_met(&mut self, query: Query<'s>) -> Result<Option<bool>> {
        Ok(self.solve(query)?.map(|found| !found.met[0].is_empty()))
    }
}

/// A run that meets the one goal, in the first case that does.
pub(super) fn first_run(found: &Solution<'_>) -> Option<Witness> {
    let run = found.examine(|checker| {
        let cases = Cases::new(checker.system.space)?;
        let Some(first) = cases.first(&cases.of(&found.met[0])?) else { return Ok(None) };
        let (goal, case) = (found.query.goals()[0], cases.members(&first));
        let witness = || checker.witness(goal, true, &case, EFFORT_FOR_EACH);
        checker.system.attempt(EFFORT_FOR_EACH, witness)
    });
    run.ok().flatten()
}
