//! A random case, and initial values that `init` allows.

use agentc_base::{Budget, Diagnostic};
use agentc_portfolio::random_start;
use agentc_rules::{Chooser, Decision, Halt, Machine, Model, Phase, VarId};

use super::Dice;
use crate::words::Mistake;

/// After this many starts that `init` rules out, the symbolic engine finds one.
pub(crate) const MOST_DRAWS: usize = 200;

/// Every param's value, and the answers for `Init`. The first params have the `given` values.
pub(super) fn draw(
    model: &Model,
    given: &[i64],
    dice: &mut Dice,
    budget: &Budget,
) -> Result<(Vec<i64>, Vec<u64>), Diagnostic> {
    for _ in 0..MOST_DRAWS {
        let drawn = model.params().skip(given.len()).map(|param| value(model, param, dice));
        let case: Vec<i64> = given.iter().copied().chain(drawn).collect();
        let mut machine = Machine::new(model, &case);
        let mut answers = Vec::new();
        let outcome = machine.run_phase(Phase::Init, &mut |decision: &Decision<'_, '_>| {
            dice.choose(decision).inspect(|&answer| answers.push(answer))
        });
        if outcome != Err(Halt::Excluded) {
            return Ok((case, answers));
        }
    }
    if let Some(real) = model.reals().next() {
        return Err(Mistake::NoStartDrawn { model, real }.worded());
    }
    random_start(model, given, &mut |var| value(model, var, dice), budget)
        .map_err(|cause| Mistake::NoStartFound { model, cause }.worded())?
        .ok_or_else(|| Mistake::NoStart { model }.worded())
}

fn value(model: &Model, var: VarId, dice: &mut Dice) -> i64 {
    let (least, most) = model[var].values().into_inner();
    least + dice.below(least.abs_diff(most) + 1) as i64
}
