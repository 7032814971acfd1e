//! Warnings about questions that say less than they seem to, parts that never run, and the order of actions.
//!
//! Nearly everything in a model does happen, and a few random runs show that at no cost. Only what
//! they miss is searched for symbolically, under a budget, and only a proof gives a warning.

mod order;
mod suspects;
mod text;
mod walk;

use agentc_rules::Model;
use agentc_symbolic::logic::{Query, Solution, Solver};
use agentc_symbolic::{Result, Space};

use super::Cases;
use crate::Context;
use crate::report::Update;
use order::Rivals;
use suspects::Suspects;

pub(super) use text::from_the_text;

/// The operations for one search, and for all of them.
const EFFORT_FOR_EACH: u64 = 1 << 21;
const EFFORT_FOR_ALL: u64 = 1 << 24;

/// A limit ends this quietly, as warnings are given only as far as the time allows.
pub(super) fn from_the_runs(context: &Context<'_>, send: &(dyn Fn(Update) + Sync)) {
    let (mut suspects, mut rivals) = (Suspects::of(context.model), Rivals::of(context.model));
    walk::explore(context, &mut suspects, &mut rivals);
    rivals.take_warnings().map(Update::Diagnostic).for_each(send);
    if !(suspects.is_empty() && rivals.is_empty()) {
        let _stopped = search(context, suspects, rivals, send);
    }
}

fn search(
    context: &Context<'_>,
    suspects: Suspects<'_>,
    mut rivals: Rivals<'_>,
    send: &(dyn Fn(Update) + Sync),
) -> Result<()> {
    let mut model: Model = context.model.clone();
    let clashes = rivals.conditions(&mut model);
    let sightings = suspects.instrument(&mut model);
    let space = &Space::new(&model, super::engine(context), 0, context.budget)?;
    let mut searcher = Searcher { solver: Solver::new(space, Cases::new(space)?.all()), spent: 0 };
    for sighting in sightings {
        if searcher.solve(sighting.query(&model))?.is_some_and(|found| found.met[0].is_empty()) {
            send(Update::Diagnostic(sighting.warning));
        }
    }
    for clash in clashes {
        let mut query = Query::new(&model);
        let tick = query.condition(clash);
        let goal = query.reaches_unfairly(tick);
        query.ask(goal);
        let Some(found) = searcher.solve(query)?.filter(|found| !found.met[0].is_empty()) else {
            continue;
        };
        let run = found.examine(|checker| {
            let cases = Cases::new(space)?;
            let case = cases.members(&cases.first(&cases.of(&found.met[0])?).unwrap_or_default());
            checker
                .system
                .attempt(EFFORT_FOR_EACH, || checker.witness(goal, true, &case, EFFORT_FOR_EACH))
        });
        if let Ok(Some(run)) = run {
            rivals.examine(
                &run.last_state[..context.model.variables.len()],
                run.phases.len() / 3 - 1,
            );
        }
    }
    rivals.take_warnings().map(Update::Diagnostic).for_each(send);
    Ok(())
}

struct Searcher<'s> {
    solver: Solver<'s>,
    spent: u64,
}

impl<'s> Searcher<'s> {
    fn solve(&mut self, query: Query<'s>) -> Result<Option<Solution<'s>>> {
        if self.spent >= EFFORT_FOR_ALL {
            return Ok(None);
        }
        let solution = self.solver.solve_within(query, EFFORT_FOR_EACH)?;
        self.spent += solution.as_ref().map_or(4 * EFFORT_FOR_EACH, |solution| solution.effort);
        Ok(solution)
    }
}
