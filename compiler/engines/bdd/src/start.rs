//! Random initial values, where `init` allows too few for drawing to find them.

use agentc_base::Budget;
use agentc_rules::{Machine, Model, Phase, VarId};

use crate::{Operators, Result, Slice, Space, Step, System};

const DRAWS_A_VARIABLE: usize = 16;

/// Every param's value, and the answers for `Init`. The first params have the `given` values. Every
/// allowed start can be found, though not all equally often.
pub fn random_start(
    model: &Model,
    given: &[i64],
    draw: &mut dyn FnMut(VarId) -> i64,
    budget: &Budget,
) -> Result<Option<(Vec<i64>, Vec<u64>)>> {
    let space = Space::new(model, Operators::Tuned, 0, budget)?;
    let system = System::new(&space, &Slice::Whole(Vec::new()))?;
    let step = Step::Phase(Phase::Init);
    let mut starts = system.image(step, &system.origin())?;
    for (param, &value) in model.params().zip(given) {
        starts = starts.and(&system.value(param, value));
    }
    for &var in system.variables().iter().filter(|&&var| model[var].is_declared()) {
        let mut tries = (0..DRAWS_A_VARIABLE).map(|_| starts.and(&system.value(var, draw(var))));
        if let Some(narrower) = tries.find(|narrower| !narrower.is_empty()) {
            starts = narrower;
        }
    }
    let Some(state) = system.pick(&starts) else { return Ok(None) };
    let case = state[..model.params().count()].to_vec();
    let origin = Machine::new(model, &case).state;
    Ok(system.choices(step, &origin, &starts)?.map(|answers| (case, answers)))
}
