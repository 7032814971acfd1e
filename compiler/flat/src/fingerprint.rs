//! A key for some operations, whatever the numbers of their slots and expressions, and wherever they were written.

use std::hash::Hash;
use std::mem::discriminant;

use agentc_base::{Key, KeyMaker};
use agentc_rules::{Expr, ExprId, Exprs, VarId};
use rustc_hash::FxHashMap;

use crate::Op;

/// Slots and expressions are numbered as they are met.
pub struct Fingerprint<'a, D> {
    exprs: &'a Exprs,
    /// All that matters of a slot, such as its range.
    describe: &'a dyn Fn(VarId) -> D,
    slots: FxHashMap<VarId, usize>,
    met: FxHashMap<ExprId, usize>,
    maker: KeyMaker,
}

impl<'a, D: Hash> Fingerprint<'a, D> {
    pub fn new(exprs: &'a Exprs, describe: &'a dyn Fn(VarId) -> D) -> Self {
        Self {
            exprs,
            describe,
            slots: FxHashMap::default(),
            met: FxHashMap::default(),
            maker: KeyMaker::default(),
        }
    }

    pub fn add(&mut self, value: impl Hash) {
        value.hash(&mut self.maker);
    }

    pub fn slot(&mut self, slot: VarId) {
        let fresh = self.slots.len();
        let number = *self.slots.entry(slot).or_insert(fresh);
        self.add((number, (self.describe)(slot)));
    }

    pub fn expr(&mut self, root: ExprId) {
        let (exprs, mut pending) = (self.exprs, vec![root]);
        while let Some(id) = pending.pop() {
            let fresh = self.met.len();
            let number = *self.met.entry(id).or_insert(fresh);
            self.add(number);
            if number < fresh {
                continue;
            }
            let (node, earlier) = (&exprs[id], pending.len());
            node.for_each_operand(|operand| pending.push(operand));
            self.add((discriminant(node), pending.len() - earlier));
            match node {
                Expr::Var(slot) | Expr::Before(slot) => self.slot(*slot),
                Expr::Unary(operator, _) => self.add(operator),
                leaf if pending.len() == earlier => self.add(leaf),
                _ => {}
            }
        }
    }

    pub fn block(&mut self, ops: &[Op]) {
        let ops = Vec::from_iter(ops.iter().filter(|op| !matches!(op, Op::Forget(_))));
        self.add(ops.len());
        for op in ops {
            self.add(discriminant(op));
            match op {
                Op::Assign(slot, _) | Op::Any(slot, _) => self.slot(*slot),
                Op::Require(check) => {
                    self.add((discriminant(&check.ending), check.offender.is_some()))
                }
                Op::Branch(branch) => {
                    self.add((discriminant(&branch.takes), branch.arms.len()));
                    branch.bodies().for_each(|body| self.block(body));
                }
                Op::Assume(_) | Op::Forget(_) => {}
            }
            op.for_each_expr(|id| self.expr(id));
        }
    }

    pub fn key(self) -> Key {
        self.maker.key()
    }
}
