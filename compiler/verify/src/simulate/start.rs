//! A random case, and initial values that `init` allows.

use agentc_base::{Budget, Code, Diagnostic};
use agentc_portfolio::random_start;
use agentc_rules::{Chooser, Decision, Halt, Machine, Model, Phase, VarId};

use super::Dice;

/// After this many starts that `init` rules out, the symbolic engine finds one.
const MOST_DRAWS: usize = 200;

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
        let mut machine = Machine::new(model);
        machine.state[..case.len()].copy_from_slice(&case);
        let mut answers = Vec::new();
        let outcome = machine.run_phase(Phase::Init, &mut |decision: &Decision<'_, '_>| {
            dice.choose(decision).inspect(|&answer| answers.push(answer))
        });
        if outcome != Err(Halt::Excluded) {
            return Ok((case, answers));
        }
    }
    let error = |message: String| {
        let error = Diagnostic::new(Code::NoStart, message);
        model
            .init_spans
            .iter()
            .fold(error, |error, &span| error.label(span, "this narrows the start"))
    };
    if let Some(real) = model.reals().next() {
        return Err(error(format!(
            "none of {MOST_DRAWS} draws satisfies `init`, and no search covers {}",
            model.real_in_words(real)
        )));
    }
    match random_start(model, given, &mut |var| value(model, var, dice), budget) {
        Ok(Some(start)) => Ok(start),
        Ok(None) => Err(error("no initial values satisfy `init`".to_owned())
            .help("loosen it, or give a variable more initial values with `= any`")),
        Err(cause) => Err(error(format!("no initial values were found: {cause}"))),
    }
}

fn value(model: &Model, var: VarId, dice: &mut Dice) -> i64 {
    let (least, most) = model[var].values().into_inner();
    least + dice.below(least.abs_diff(most) + 1) as i64
}
