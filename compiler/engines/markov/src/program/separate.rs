//! Moves whatever only decides weights into the weights.
//!
//! A graph can be weighed again only by a program with the same code. In
//!
//! ```text
//! if x > limit { random { 0.1 => { A } else => { B } } } else { random { 0.4 => { A } else => { B } } }
//! ```
//!
//! the const `limit` is part of the code, though all it does is select weights. As one `random`
//! whose first weight is `if x > limit { 0.1 } else { 0.4 }`, the code is the same for any limit.
//! Fractions held in locals and the checks before a `random` move into it for the same reason.

use agentc_flat::{Branch, Op, Requirement, Takes};
use agentc_rules::{Expr, ExprId, Exprs, Sort};
use rustc_hash::FxHashMap;

use super::steps::{Process, Slot, checked_draw};

pub fn separate_weights(process: &mut Process) {
    let mut inliner = Inliner { exprs: &mut process.terms.exprs, sorts: &process.sorts };
    inliner.block(&mut process.tick, &mut Known::default());
    // The locals that were inlined must go before the branches that held them can merge.
    if process.sorts.contains(&Sort::Real) {
        process.slice();
    }
    merge(&mut process.terms.exprs, &mut process.tick);
}

/// The fraction in each slot, with the slots that it was computed from, none of which has changed since.
type Known = FxHashMap<Slot, (ExprId, Vec<Slot>)>;

struct Inliner<'a> {
    exprs: &'a mut Exprs,
    sorts: &'a [Sort],
}

impl Inliner<'_> {
    fn block(&mut self, ops: &mut [Op], known: &mut Known) {
        for op in ops {
            match op {
                Op::Assign(slot, value) => {
                    self.expr(value, known);
                    forget(known, *slot);
                    if self.sorts[slot.index()] == Sort::Real {
                        let reads = self.exprs.variables([*value]);
                        if !reads.contains(slot) {
                            known.insert(*slot, (*value, reads));
                        }
                    }
                }
                Op::Any(slot, _) => forget(known, *slot),
                Op::Require(check) => self.check(check, known),
                Op::Assume(holds) => self.expr(holds, known),
                Op::Forget(_) => {}
                Op::Branch(branch) => {
                    branch.arms.iter_mut().for_each(|(guard, _)| self.expr(guard, known));
                    let before = known.clone();
                    for body in branch.bodies_mut() {
                        let mut after = before.clone();
                        self.block(body, &mut after);
                        known.retain(|slot, value| after.get(slot) == Some(value));
                    }
                }
            }
        }
    }

    fn check(&mut self, check: &mut Requirement, known: &Known) {
        self.expr(&mut check.holds, known);
        check.offender.iter_mut().for_each(|offender| self.expr(offender, known));
    }

    fn expr(&mut self, id: &mut ExprId, known: &Known) {
        if !known.is_empty() {
            *id = self.exprs.replace_variables(*id, |_, slot| Some(known.get(&slot)?.0));
        }
    }
}

fn forget(known: &mut Known, written: Slot) {
    known.retain(|slot, (_, reads)| *slot != written && !reads.contains(&written));
}

fn merge(exprs: &mut Exprs, ops: &mut Vec<Op>) {
    for mut op in std::mem::take(ops) {
        if let Op::Branch(branch) = &mut op {
            branch.bodies_mut().for_each(|body| merge(exprs, body));
            if let Some((checks, random)) = merged(exprs, branch) {
                ops.extend(checks.into_iter().map(Op::Require));
                *branch = random;
            }
        }
        ops.push(op);
    }
}

/// Each different value of what weights read costs an exact evaluation, so a guard joins the
/// weights only while they have about this many.
pub const MOST_CONTEXTS: u64 = 4096;

/// An `if` as one `random`, if each of its branches is a `random` with the same bodies.
fn merged(exprs: &mut Exprs, branch: &Branch) -> Option<(Vec<Requirement>, Branch)> {
    fn random(body: &[Op]) -> Option<(Vec<Requirement>, &Branch)> {
        checked_draw(body).filter(|(checks, _)| checks.len() + 1 == body.len())
    }
    let (mut checks, last) = random(&branch.otherwise).filter(|_| branch.takes == Takes::First)?;
    let mut arms = last.arms.clone();
    for (guard, body) in branch.arms.iter().rev() {
        let (own_checks, other) = random(body)?;
        if !other.arms.iter().map(|arm| &arm.1).eq(arms.iter().map(|arm| &arm.1)) {
            return None;
        }
        for (arm, (weight, _)) in arms.iter_mut().zip(&other.arms) {
            arm.0 = exprs.if_else(*guard, *weight, arm.0);
        }
        checks.iter_mut().for_each(|check| check.holds = exprs.or([*guard, check.holds]));
        for check in own_checks {
            checks.push(Requirement { holds: exprs.implies(*guard, check.holds), ..check });
        }
    }
    let read = arms.iter().map(|arm| arm.0).chain(checks.iter().flat_map(Requirement::exprs));
    let is_cheap = contexts(exprs, read) <= MOST_CONTEXTS;
    is_cheap.then_some((checks, Branch::new(Takes::Weighted, arms)))
}

/// How many different values the slots that they read can have together.
pub fn contexts(exprs: &Exprs, roots: impl Iterator<Item = ExprId>) -> u64 {
    (exprs.closure(roots).into_iter())
        .filter(|&id| matches!(exprs[id], Expr::Var(_)))
        .map(|id| {
            exprs
                .sort(id)
                .bounds()
                .map_or(u64::MAX, |(min, max)| max.abs_diff(min).saturating_add(1))
        })
        .fold(1, u64::saturating_mul)
}
