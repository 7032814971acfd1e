//! Random runs through the interpreter, which show most of what can happen without a search.

use agentc_base::Budget;
use agentc_rules::{Decision, Happening, Machine, Model, Options, Phase};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// About how many expressions all the runs may evaluate, and how many ticks they may take.
const MOST_WORK: usize = 4_000_000;
const MOST_TICKS: usize = 1_000;

/// Runs get longer as they go, so that a tick that is shown is an early one.
const RUNS_OF_EACH_LENGTH: usize = 4;

/// Shows each choice to `at_choice`, and each finished tick to `at_tick` until that gives false.
pub(super) fn explore<'m>(
    model: &'m Model,
    budget: &Budget,
    mut at_choice: impl FnMut(&Decision<'_, '_>),
    mut at_tick: impl FnMut(&[i64], &[Happening<'m>], usize) -> bool,
) {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut ticks_left = (MOST_WORK / size(model)).min(MOST_TICKS);
    for run in 0.. {
        let case = Vec::from_iter(model.params().map(|it| random.gen_range(model[it].values())));
        let mut machine = Machine::new(model, &case);
        for tick in 0..4_usize << (run / RUNS_OF_EACH_LENGTH).min(16) {
            if ticks_left == 0 || budget.check().is_err() {
                return;
            }
            ticks_left -= 1;
            machine.happenings = Some(Vec::new());
            let phases = if tick == 0 { Phase::FIRST_TICK } else { Phase::LATER_TICK };
            let mut choose = |decision: &Decision<'_, '_>| {
                at_choice(decision);
                Some(choose(&mut random, decision))
            };
            if machine.run_phases(&phases, &mut choose).is_err() {
                break;
            }
            if !at_tick(&machine.state, &machine.happenings.take().unwrap_or_default(), tick) {
                return;
            }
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
