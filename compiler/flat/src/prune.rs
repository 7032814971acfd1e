//! Removes what cannot affect the variables that are wanted, and forgets the rest early.

use agentc_rules::{ExprId, VarId};

use crate::{Branch, Op, Takes, Terms, VarSet};

pub struct Pruned {
    pub ops: Vec<Op>,
    /// The variables whose values at the start matter.
    pub live: VarSet,
    /// From [`slice()`]: those that matter at each `Any` and each branch but a `First`, last one first.
    pub at_choices: Vec<VarSet>,
}

/// Drops every `Require`. A variable that is not wanted is forgotten after its last use.
pub fn prune(terms: &mut Terms, ops: &[&Op], wanted: &VarSet) -> Pruned {
    Pruner { terms, wanted, keeps_shape: false, at_choices: Vec::new() }.run(ops.iter().copied())
}

/// Keeps every `Require`, and every option of a choice that matters. It forgets nothing.
pub fn slice(terms: &mut Terms, ops: &[Op], wanted: &VarSet) -> Pruned {
    Pruner { terms, wanted, keeps_shape: true, at_choices: Vec::new() }.run(ops.iter())
}

/// The program for sets that speak of the `given` variables before it and the `wanted` ones after it.
pub fn confine(terms: &mut Terms, ops: &[&Op], given: &VarSet, wanted: &VarSet) -> Vec<Op> {
    let Pruned { mut ops, live, .. } = prune(terms, ops, wanted);
    let idle: Vec<VarId> = given.minus(&live).iter().chain(live.minus(given).iter()).collect();
    if !idle.is_empty() {
        ops.insert(0, Op::Forget(idle));
    }
    ops
}

struct Pruner<'a> {
    terms: &'a mut Terms,
    wanted: &'a VarSet,
    keeps_shape: bool,
    at_choices: Vec<VarSet>,
}

impl Pruner<'_> {
    fn run<'o>(mut self, ops: impl DoubleEndedIterator<Item = &'o Op>) -> Pruned {
        let mut live = self.wanted.clone();
        let ops = self.block(ops, &mut live);
        Pruned { ops, live, at_choices: self.at_choices }
    }

    /// Takes `live` from the end of the block to its start.
    fn block<'o>(
        &mut self,
        ops: impl DoubleEndedIterator<Item = &'o Op>,
        live: &mut VarSet,
    ) -> Vec<Op> {
        let mut kept = Vec::new();
        for op in ops.rev() {
            let mut dying = Vec::new();
            let op = match op {
                Op::Assign(var, value) if live.contains(*var) => {
                    live.remove(*var);
                    self.read(*value, live, &mut dying);
                    dying.retain(|dead| dead != var);
                    op.clone()
                }
                Op::Any(var, _) if live.contains(*var) => {
                    live.remove(*var);
                    op.clone()
                }
                Op::Assume(condition) if *condition != ExprId::TRUE => {
                    self.read(*condition, live, &mut dying);
                    op.clone()
                }
                Op::Require(check) if self.keeps_shape => {
                    check.exprs().for_each(|id| self.read(id, live, &mut dying));
                    op.clone()
                }
                Op::Branch(branch) if self.keeps_shape => {
                    let Some(branch) = self.branch(branch, live) else { continue };
                    Op::Branch(branch)
                }
                Op::Branch(branch) => {
                    let after = live.clone();
                    let Some(branch) = self.branch(branch, live) else { continue };
                    dying.extend(live.minus(&after).iter());
                    Op::Branch(branch)
                }
                Op::Assign(..) | Op::Any(..) | Op::Assume(_) | Op::Require(_) | Op::Forget(_) => {
                    continue;
                }
            };
            if !self.keeps_shape {
                dying.retain(|&var| !self.wanted.contains(var));
                kept.extend((!dying.is_empty()).then_some(Op::Forget(dying)));
            } else if op.is_choice() {
                self.at_choices.push(live.clone());
            }
            kept.push(op);
        }
        kept.reverse();
        kept
    }

    fn read(&mut self, id: ExprId, live: &mut VarSet, added: &mut Vec<VarId>) {
        added.extend(self.terms.reads(id).iter().filter(|&&var| live.insert(var)));
    }

    fn branch(&mut self, branch: &Branch, live: &mut VarSet) -> Option<Branch> {
        let mut before = live.minus(live);
        let mut body = |ops: &[Op]| {
            let mut inside = live.clone();
            let ops = self.block(ops.iter(), &mut inside);
            before.add_all(&inside);
            ops
        };
        let always_open = branch.takes == Takes::Weighted
            || branch.arms.iter().any(|(guard, _)| *guard == ExprId::TRUE);
        let otherwise = if always_open { Vec::new() } else { body(&branch.otherwise) };
        let arms = branch.arms.iter().rev().map(|(guard, ops)| (*guard, body(ops))).collect();
        let mut kept = Branch { arms, otherwise, ..*branch };
        kept.arms.reverse();
        let may_fail = matches!(kept.takes, Takes::Only(_)) && kept.arms.len() > 1;
        if !may_fail && kept.bodies().all(Vec::is_empty) {
            return None;
        }
        if !self.keeps_shape && kept.may_skip() {
            kept.arms.retain(|(_, ops)| !ops.is_empty());
            kept.arms.push((ExprId::TRUE, Vec::new()));
        } else if !self.keeps_shape && kept.takes == Takes::First && kept.otherwise.is_empty() {
            while kept.arms.pop_if(|(_, ops)| ops.is_empty()).is_some() {}
        }
        for (guard, _) in &kept.arms {
            before.extend(self.terms.reads(*guard).iter().copied());
        }
        *live = before;
        Some(kept)
    }
}
