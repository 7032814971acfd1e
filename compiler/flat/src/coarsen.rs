//! Replaces each wide product by any value of its range.
//!
//! The BDD of a product of two wide numbers is huge in every order, and many claims hold whatever its
//! value: that a fee is taken from one account and added to another, say. The coarse program has
//! every run of the exact one, so what no run of it does is impossible.

use agentc_rules::{Domain, Expr, ExprId, Exprs, Sort, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Op, Program, Slot, Terms};

/// A product is wide if each operand has the first number of bits, and together they have the second.
const WIDE: (u32, u32) = (5, 16);

impl Program {
    /// It has the same slots, and then one for each product. `None` if there is no wide one.
    pub fn coarsened(&self) -> Option<Program> {
        let mut wide = FxHashSet::default();
        for id in self.exprs.ids() {
            if is_wide(&self.exprs, id, &wide) {
                wide.insert(id);
            }
        }
        if wide.is_empty() {
            return None;
        }
        let Program { exprs, slots, init, before_turn, turn, after_turn, obs, inf } = self.clone();
        let (terms, stand_ins) = (Terms::new(exprs), FxHashMap::default());
        let mut it = Coarsener { terms, slots, wide, stand_ins };
        let [mut before_turn, mut turn, after_turn, obs, inf] =
            [before_turn, turn, after_turn, obs, inf].map(|ops| it.block(ops, &mut Vec::new()));
        before_turn.extend(turn.drain(..turn.len().saturating_sub(1)));
        let Coarsener { terms: Terms { exprs, .. }, slots, stand_ins, .. } = it;
        let coarse = Program { exprs, slots, init, before_turn, turn, after_turn, obs, inf };
        (!stand_ins.is_empty()).then_some(coarse)
    }
}

/// A wide product that is divided by a constant is replaced with its division.
fn is_wide(exprs: &Exprs, id: ExprId, wide: &FxHashSet<ExprId>) -> bool {
    let bits =
        |id| exprs.sort(id).bounds().map_or(0, |(min, max)| Domain::Range { min, max }.bits());
    match exprs[id] {
        _ if exprs.sort(id) == Sort::Real => false,
        Expr::Div(a, b) | Expr::Mod(a, b) if exprs.is_constant(b) => wide.contains(&a),
        Expr::Multiply(a, b) | Expr::Div(a, b) | Expr::Mod(a, b) => {
            bits(a).min(bits(b)) >= WIDE.0 && bits(a) + bits(b) >= WIDE.1
        }
        _ => false,
    }
}

struct Coarsener {
    terms: Terms,
    slots: Vec<Slot>,
    wide: FxHashSet<ExprId>,
    stand_ins: FxHashMap<ExprId, VarId>,
}

impl Coarsener {
    /// The stand-ins of the `current` products have been chosen since their operands last changed, so
    /// all their uses see one value.
    fn block(&mut self, ops: Vec<Op>, current: &mut Vec<ExprId>) -> Vec<Op> {
        let mut out = Vec::new();
        for mut op in ops {
            let mut written = FxHashSet::default();
            op.for_each_written(|var| _ = written.insert(var));
            let mut replace = |id: &mut ExprId| *id = self.replace(*id, current, &mut out);
            match &mut op {
                Op::Assign(_, id) | Op::Assume(id) => replace(id),
                Op::Require(requirement) => replace(&mut requirement.holds),
                Op::Any(..) | Op::Forget(_) => {}
                Op::Branch(branch) => {
                    branch.arms.iter_mut().for_each(|(guard, _)| replace(guard));
                    for body in branch.bodies_mut() {
                        *body = self.block(std::mem::take(body), &mut current.clone());
                    }
                }
            }
            current.retain(|&id| self.terms.reads(id).iter().all(|var| !written.contains(var)));
            out.push(op);
        }
        out
    }

    fn replace(&mut self, root: ExprId, current: &mut Vec<ExprId>, out: &mut Vec<Op>) -> ExprId {
        let (mut pending, mut seen, mut found) = (vec![root], FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            match seen.insert(id) {
                true if self.wide.contains(&id) => found.push(id),
                true => self.terms.exprs[id].for_each_operand(|operand| pending.push(operand)),
                false => {}
            }
        }
        self.terms.exprs.rewrite(root, |exprs, id| {
            let (min, max) = exprs.sort(id).bounds().filter(|_| found.contains(&id))?;
            let var = *self.stand_ins.entry(id).or_insert_with(|| {
                self.slots.push(Slot { domain: Domain::Range { min, max }, copy_of: None });
                VarId(self.slots.len() as u32 - 1)
            });
            if !current.contains(&id) {
                current.push(id);
                out.push(Op::Any(var, crate::Site::default()));
            }
            Some(exprs.var(var, Sort::Int { min, max }))
        })
    }
}
