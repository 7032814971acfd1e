//! Turns a program into a choice of small moves, which is what saturation needs.
//!
//! Fixing one choice, such as which event happens or who is awake, and propagating it leaves only the
//! statements that this option concerns.

use agentc_base::Budget;
use agentc_flat::{Branch, Op, Takes, Terms, VarSet, confine, propagate};
use agentc_rules::ExprId;

use crate::Result;

/// The most operations that are visited in splitting on one choice.
const MOST_VISITS: usize = 100_000_000;
/// How many times larger than the program its moves may be together.
const MOST_GROWTH: usize = 4;
/// How many choices are tried, widest first.
const MOST_TRIES: usize = 2;

/// Programs whose union is this one as far as the wanted variables go, if some choice gives small ones.
pub(crate) fn split_into_moves(
    terms: &mut Terms,
    ops: &[Op],
    wanted: &VarSet,
    slots: usize,
    budget: &Budget,
) -> Result<Option<Vec<Vec<Op>>>> {
    let size: usize = ops.iter().map(Op::size).sum();
    let mut choices: Vec<(usize, &Branch)> = Vec::new();
    for (at, op) in ops.iter().enumerate() {
        if let Op::Branch(branch) = op
            && branch.takes == Takes::Any
            && branch.arms.iter().any(|(guard, _)| *guard == ExprId::TRUE)
            && branch.arms.len().saturating_mul(size - op.size()) <= MOST_VISITS
        {
            choices.push((at, branch));
        }
    }
    choices.sort_by_key(|(_, branch)| std::cmp::Reverse(branch.arms.len()));
    'choices: for (at, branch) in choices.into_iter().take(MOST_TRIES) {
        let (mut moves, mut total) = (Vec::new(), 0);
        for (guard, body) in &branch.arms {
            budget.check()?;
            let guard = Op::Assume(*guard);
            let whole: Vec<&Op> =
                ops[..at].iter().chain([&guard]).chain(body).chain(&ops[at + 1..]).collect();
            let folded = propagate(terms, &whole, vec![None; slots]);
            let pruned = confine(terms, &folded.iter().collect::<Vec<_>>(), wanted, wanted);
            total += pruned.iter().map(Op::size).sum::<usize>();
            if total > MOST_GROWTH * size {
                continue 'choices;
            }
            moves.push(pruned);
        }
        return Ok(Some(moves));
    }
    Ok(None)
}
