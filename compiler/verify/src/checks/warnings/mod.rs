//! Warnings about questions that say less than they seem to, parts that never run, and the order of actions.
//!
//! They come after the verdicts, and each has a budget of its own. Where that runs out there is no warning.

mod arguments;
mod flags;
mod order;
mod peeking;
mod premises;
mod restated;
mod search;
mod sleep;
mod starvation;
mod suspects;
mod text;
mod trap;
mod walk;

use agentc_engine::Query;
use agentc_engine::Result;
use agentc_rules::{Model, Role};

use super::Session;
use order::Rivals;
use search::Searcher;
use suspects::Suspects;

pub(super) use starvation::Starvation;
pub use text::tick_0_only;
pub(super) use text::{from_the_text, unsearched_faults};

/// A limit ends each kind quietly, as warnings are given only as far as the time allows.
pub(super) fn from_the_runs(session: &Session<'_, '_>) {
    let kinds: [fn(&Session<'_, '_>) -> Result<()>; 8] = [
        suspects_and_rivals,
        trap::warn,
        premises::warn,
        restated::warn,
        starvation::warn,
        sleep::warn,
        peeking::warn,
        arguments::warn,
    ];
    // Only a question's own shard has seen its runs. The first shard gives the other warnings.
    for warn in if session.context.options.share.has(0) {
        &kinds[..]
    } else {
        &[starvation::warn as fn(&Session<'_, '_>) -> _]
    } {
        let _stopped = warn(session);
    }
}

/// What never happens in the cases that `--set` leaves may happen in the others.
fn has_every_case(model: &Model) -> bool {
    model.params().all(|param| model[param].role == Role::Param { fixed: None })
}

/// Nearly everything in a model does happen, and a few random runs show that at no cost. Only what
/// they miss is searched for symbolically, and only a proof gives a warning.
fn suspects_and_rivals(session: &Session<'_, '_>) -> Result<()> {
    let original = session.model;
    let (mut suspects, mut rivals) = (Suspects::of(original), Rivals::of(original));
    if !(suspects.is_empty() && rivals.is_empty()) {
        walk::explore(
            original,
            session.context.budget,
            |_| {},
            |state, happenings, tick| {
                suspects.observe(state, happenings);
                rivals.examine(state, tick);
                !(suspects.is_empty() && rivals.is_empty())
            },
        );
    }
    rivals.take_warnings().for_each(|warning| session.warn(warning));
    if suspects.is_empty() && rivals.is_empty() {
        return Ok(());
    }
    let mut model = original.clone();
    let clashes = rivals.conditions(&mut model);
    let sightings = suspects.instrument(&mut model);
    Searcher::over(&model, session, |mut searcher, model| {
        for sighting in sightings {
            if searcher.is_met(sighting.query(model))? == Some(false) {
                session.warn(sighting.warning);
            }
        }
        for clash in clashes {
            let found = searcher.solve(Query::for_a_condition(model, clash))?;
            if let Some(run) = found.and_then(|found| searcher.first_run(&found)) {
                let state = &run.last_state[..original.variables.len()];
                rivals.examine(state, run.phases.len() / 3 - 1);
            }
        }
        rivals.take_warnings().for_each(|warning| session.warn(warning));
        Ok(())
    })
}
