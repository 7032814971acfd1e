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

use agentc_rules::{Expr, ExprId, Exprs, Sort};
use rustc_hash::FxHashMap;

use super::steps::{Branch, Kind, Process, Requirement, Slot, Step};

pub fn separate_weights(process: &mut Process) {
    let mut inliner = Inliner { exprs: &mut process.exprs, sorts: &process.sorts };
    inliner.block(&mut process.tick, &mut Known::default());
    // The locals that were inlined must go before the branches that held them can merge.
    if process.sorts.contains(&Sort::Real) {
        super::slice::slice(process);
    }
    merge(&mut process.exprs, &mut process.tick);
}

/// The fraction in each slot, with the slots that it was computed from, none of which has changed since.
type Known = FxHashMap<Slot, (ExprId, Vec<Slot>)>;

struct Inliner<'a> {
    exprs: &'a mut Exprs,
    sorts: &'a [Sort],
}

impl Inliner<'_> {
    fn block(&mut self, steps: &mut [Step], known: &mut Known) {
        for step in steps {
            match step {
                Step::Set(slot, value) => {
                    self.expr(value, known);
                    forget(known, *slot);
                    if self.sorts[slot.index()] == Sort::Real {
                        let reads = self.exprs.variables([*value]);
                        if !reads.contains(slot) {
                            known.insert(*slot, (*value, reads));
                        }
                    }
                }
                Step::Any(slot, _) => forget(known, *slot),
                Step::Require(check) => self.check(check, known),
                Step::Exit(when, _) => self.expr(when, known),
                Step::Branch(branch) => {
                    branch.arms.iter_mut().for_each(|(guard, _)| self.expr(guard, known));
                    let before = known.clone();
                    for body in branch.bodies() {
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
            *id = self.exprs.substitute(*id, |exprs, leaf| match exprs[leaf] {
                Expr::Var(slot) => known.get(&slot).map_or(leaf, |(value, _)| *value),
                _ => leaf,
            });
        }
    }
}

fn forget(known: &mut Known, written: Slot) {
    known.retain(|slot, (_, reads)| *slot != written && !reads.contains(&written));
}

fn merge(exprs: &mut Exprs, steps: &mut Vec<Step>) {
    for mut step in std::mem::take(steps) {
        if let Step::Branch(branch) = &mut step {
            branch.bodies().for_each(|body| merge(exprs, body));
            if let Some(random) = merged(exprs, branch) {
                *branch = random;
            }
            if let Kind::Random(checks) = &mut branch.kind {
                while let Some(Step::Require(check)) =
                    steps.pop_if(|last| matches!(last, Step::Require(_)))
                {
                    checks.insert(0, check);
                }
            }
        }
        steps.push(step);
    }
}

/// Each different value of what weights read costs an exact evaluation, so a guard joins the
/// weights only while they have about this many.
const MOST_CONTEXTS: u64 = 4096;

/// An `if` as one `random`, if each of its branches is a `random` with the same bodies.
fn merged(exprs: &mut Exprs, branch: &Branch) -> Option<Branch> {
    fn random(body: &[Step]) -> Option<(&Branch, &[Requirement])> {
        match body {
            [Step::Branch(random @ Branch { kind: Kind::Random(checks), .. })] => {
                Some((random, checks))
            }
            _ => None,
        }
    }
    let (last, checks) = random(&branch.otherwise).filter(|_| branch.kind == Kind::If)?;
    let (mut arms, mut checks) = (last.arms.clone(), checks.to_vec());
    for (guard, body) in branch.arms.iter().rev() {
        let (other, own_checks) = random(body)?;
        if !other.arms.iter().map(|arm| &arm.1).eq(arms.iter().map(|arm| &arm.1)) {
            return None;
        }
        for (arm, (weight, _)) in arms.iter_mut().zip(&other.arms) {
            arm.0 = exprs.if_else(*guard, *weight, arm.0);
        }
        checks.iter_mut().for_each(|check| check.holds = exprs.or([*guard, check.holds]));
        for check in own_checks {
            checks.push(Requirement { holds: exprs.implies(*guard, check.holds), ..check.clone() });
        }
    }
    let random = Branch { kind: Kind::Random(checks), arms, otherwise: Vec::new() };
    let contexts = (exprs.closure(random.exprs()).into_iter())
        .filter(|&id| matches!(exprs[id], Expr::Var(_)))
        .map(|id| exprs.sort(id).bounds().map_or(u64::MAX, |(min, max)| max.abs_diff(min) + 1))
        .fold(1, u64::saturating_mul);
    (contexts <= MOST_CONTEXTS).then_some(random)
}
