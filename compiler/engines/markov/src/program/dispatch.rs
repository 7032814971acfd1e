//! Finds which of many conditions hold without testing each.
//!
//! Guards mostly say that some variable has some value. One jump on that variable passes over all the
//! guards that want another.

use std::collections::BTreeMap;

use agentc_rules::{Expr, ExprId, Exprs, Sort};

use super::Op;
use super::compile::Compiler;
use super::steps::Slot;

/// A jump must serve at least this many conditions.
const LEAST_SERVED: usize = 3;
const MOST_DEPTH: u32 = 16;

/// A condition's position, and the conjuncts that are still to be tested.
type Case = (u32, Vec<ExprId>);

impl Compiler<'_> {
    /// Runs `hit` with the position of each condition that holds, in any order.
    pub fn dispatch(&mut self, conditions: &[ExprId], hit: &dyn Fn(u32) -> Op) {
        let conjuncts = |&id: &ExprId| {
            if let Expr::And(all) = &self.exprs[id] { all.to_vec() } else { vec![id] }
        };
        let possible = (0..).zip(conditions).filter(|(_, id)| **id != ExprId::FALSE);
        self.sift(possible.map(|(at, id)| (at, conjuncts(id))).collect(), hit, MOST_DEPTH);
    }

    fn sift(&mut self, mut cases: Vec<Case>, hit: &dyn Fn(u32) -> Op, depth: u32) {
        let exprs = self.exprs;
        while let Some((slot, least, most)) = commonest(exprs, &cases).filter(|_| depth > 0) {
            let mut groups = BTreeMap::<i64, Vec<Case>>::new();
            cases.retain_mut(|(position, conjuncts)| {
                let wanted =
                    |(at, &id)| wish(exprs, id).filter(|it| it.0 == slot).map(|it| (at, it.1));
                let Some((at, value)) = conjuncts.iter().enumerate().find_map(wanted) else {
                    return true;
                };
                conjuncts.remove(at);
                groups.entry(value).or_default().push((*position, std::mem::take(conjuncts)));
                false
            });
            // The first target is also that of any value beyond the table.
            let (after, first, mut index) =
                (self.label(), if least == 1 { 0 } else { least - 1 }, self.slot(slot));
            if first != 0 {
                let offset = self.constant(first);
                index = self.apply(Op::Subtract, index, offset);
            }
            let table = self.code.switches.len();
            self.code.switches.push(vec![after; (most - first + 1) as usize]);
            self.emit(Op::Switch(index, table as u32));
            for (value, group) in groups {
                let start = self.label();
                self.code.switches[table][(value - first) as usize] = start;
                self.place(start);
                self.sift(group, hit, depth - 1);
                self.emit(Op::Jump(after));
            }
            self.place(after);
        }
        for (position, conjuncts) in cases {
            let next = self.label();
            conjuncts
                .into_iter()
                .filter(|&id| id != ExprId::TRUE)
                .for_each(|id| self.jump(id, false, next));
            self.emit(hit(position));
            self.place(next);
        }
    }
}

/// The slot and its value, if that is all that the condition asks.
fn wish(exprs: &Exprs, id: ExprId) -> Option<(Slot, i64)> {
    let slot = |id: ExprId| {
        if let Expr::Var(slot) = exprs[id] {
            Some(slot).filter(|_| exprs.sort(id) != Sort::Real)
        } else {
            None
        }
    };
    match exprs[id] {
        Expr::Equal(a, b) => slot(a).zip(exprs.as_int(b)).or_else(|| slot(b).zip(exprs.as_int(a))),
        Expr::Not(a) => slot(a).zip(Some(0)),
        _ => slot(id).zip(Some(1)),
    }
}

/// The slot of which most cases want a value, with the least and greatest of those, if they lie close enough for a table.
fn commonest(exprs: &Exprs, cases: &[Case]) -> Option<(Slot, i64, i64)> {
    let mut wishes = BTreeMap::new();
    for (slot, value) in
        cases.iter().flat_map(|(_, conjuncts)| conjuncts).filter_map(|&id| wish(exprs, id))
    {
        let (count, least, most) = wishes.entry(slot).or_insert((0, value, value));
        (*count, *least, *most) = (*count + 1, value.min(*least), value.max(*most));
    }
    let fit = wishes.into_iter().filter(|(_, (count, least, most))| {
        *count >= LEAST_SERVED && most.abs_diff(*least) < 64 + 4 * *count as u64
    });
    fit.max_by_key(|(_, (count, ..))| *count).map(|(slot, (_, least, most))| (slot, least, most))
}
