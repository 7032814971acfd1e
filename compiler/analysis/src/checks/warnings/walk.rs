//! Random runs through the interpreter, which clear most suspects without a search.

use agentc_rules::{Decision, Machine, Model, Options, Phase};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::order::Rivals;
use super::suspects::Suspects;
use crate::Context;

/// About how many expressions all the runs may evaluate, and how many ticks they may take.
const MOST_WORK: usize = 4_000_000;
const MOST_TICKS: usize = 1_000;

/// Runs get longer as they go, so that a tick that is shown is an early one.
const RUNS_OF_EACH_LENGTH: usize = 4;

pub(super) fn explore(context: &Context<'_>, suspects: &mut Suspects<'_>, rivals: &mut Rivals<'_>) {
    let model = context.model;
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut ticks_left = (MOST_WORK / size(model)).min(MOST_TICKS);
    for run in 0.. {
        let mut machine = Machine::new(model);
        for param in model.params() {
            machine.state[param.index()] = random.gen_range(model[param].values());
        }
        for tick in 0..4_usize << (run / RUNS_OF_EACH_LENGTH).min(16) {
            let is_done = suspects.is_empty() && rivals.is_empty();
            if is_done || ticks_left == 0 || context.budget.check().is_err() {
                return;
            }
            ticks_left -= 1;
            machine.happenings = Some(Vec::new());
            let phases = if tick == 0 { Phase::FIRST_TICK } else { Phase::LATER_TICK };
            let mut choose = |decision: &Decision<'_, '_>| Some(choose(&mut random, decision));
            if machine.run_phases(&phases, &mut choose).is_err() {
                break;
            }
            suspects.observe(&machine.state, &machine.happenings.take().unwrap_or_default());
            rivals.examine(&machine.state, tick);
        }
    }
}

/// Half the events are the last that is enabled. That follows one part of a large model through its
/// stages, where a uniform choice would only begin each part.
fn choose(random: &mut ChaCha8Rng, decision: &Decision<'_, '_>) -> u64 {
    if matches!(decision.options, Options::Event(_)) && random.gen_bool(0.5) {
        decision.count - 1
    } else {
        random.gen_range(0..decision.count)
    }
}

fn size(model: &Model) -> usize {
    model.exprs.count() + model.variables.len()
}
