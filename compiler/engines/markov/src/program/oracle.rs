//! Exact arithmetic, kept out of the code.
//!
//! Weights, faults and anything else that involves a fraction are worked out by an oracle, once for
//! each value of the few slots that it reads.

use std::sync::Arc;

use agentc_rules::{
    Expr, ExprId, Exprs, Fault, Real, Sort, apply_binary, apply_unary, show_number,
};
use num_traits::{ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use super::steps::{Requirement, Slot};

pub struct Oracle {
    /// Ascending.
    pub(super) inputs: Vec<Slot>,
    pub(super) checks: Vec<Requirement>,
    pub(super) values: Vec<ExprId>,
    /// Whether the value goes to a slot that holds fractions.
    pub is_fraction: bool,
}

pub enum Answer {
    Values(Vec<Real>),
    Fault(Arc<Fault>, String),
}

/// Numbers the fractions that locals hold, so that a register can hold them too.
#[derive(Clone, Default)]
pub struct Reals {
    all: Vec<Real>,
    numbers: FxHashMap<Real, i64>,
}

impl Reals {
    pub fn number(&mut self, value: &Real) -> i64 {
        *self.numbers.entry(value.clone()).or_insert_with(|| {
            self.all.push(value.clone());
            self.all.len() as i64 - 1
        })
    }
}

impl Oracle {
    pub fn answer(&self, exprs: &Exprs, inputs: &[i64], reals: &Reals) -> Answer {
        let mut exact = Exact { exprs, oracle: self, inputs, reals, known: FxHashMap::default() };
        let Some(failed) = self.checks.iter().find(|check| !exact.holds(check.holds)) else {
            return Answer::Values(self.values.iter().map(|&id| exact.value(id)).collect());
        };
        let message =
            failed.fault.describe(|own| show_number(&exact.value(failed.offender.unwrap_or(own))));
        Answer::Fault(failed.fault.clone(), message)
    }
}

struct Exact<'a> {
    exprs: &'a Exprs,
    oracle: &'a Oracle,
    inputs: &'a [i64],
    reals: &'a Reals,
    known: FxHashMap<ExprId, Real>,
}

impl Exact<'_> {
    fn input(&self, slot: Slot) -> i64 {
        self.oracle.inputs.binary_search(&slot).map_or(0, |at| self.inputs[at])
    }

    fn holds(&mut self, id: ExprId) -> bool {
        !self.value(id).is_zero()
    }

    fn value(&mut self, id: ExprId) -> Real {
        if let Some(value) = self.exprs.as_number(id).or_else(|| self.known.get(&id).cloned()) {
            return value;
        }
        let whole = |value: i64| Real::from_integer(value.into());
        let value = match &self.exprs[id] {
            Expr::Var(slot) if self.exprs.sort(id) == Sort::Real => {
                self.reals.all.get(self.input(*slot) as usize).cloned().unwrap_or_else(Real::zero)
            }
            Expr::Var(slot) => whole(self.input(*slot)),
            Expr::Not(a) => whole((!self.holds(*a)).into()),
            Expr::And(all) => whole(all.iter().all(|&a| self.holds(a)).into()),
            Expr::Or(all) => whole(all.iter().any(|&a| self.holds(a)).into()),
            Expr::Equal(a, b) => whole((self.value(*a) == self.value(*b)).into()),
            Expr::Less(a, b) => whole((self.value(*a) < self.value(*b)).into()),
            Expr::If(condition, a, b) => {
                let chosen = if self.holds(*condition) { a } else { b };
                self.value(*chosen)
            }
            Expr::Select(position, entries) => {
                let at = self.value(*position).to_integer().to_usize();
                self.value(*at.and_then(|at| entries.get(at)).unwrap_or(&entries[0]))
            }
            Expr::Sum(all) => all.iter().map(|&a| self.value(a)).sum(),
            node @ (Expr::Multiply(a, b)
            | Expr::Divide(a, b)
            | Expr::Div(a, b)
            | Expr::Mod(a, b)
            | Expr::Min(a, b)
            | Expr::Max(a, b)
            | Expr::Pow(a, b)) => apply_binary(node, &self.value(*a), &self.value(*b)),
            Expr::Unary(operator, a) => apply_unary(*operator, &self.value(*a)),
            // Constants were handled above, and the other leaves have become slots.
            Expr::Bool(_) | Expr::Int(_) | Expr::Real(_) | Expr::Before(_) | Expr::Local(_) => {
                Real::zero()
            }
        };
        self.known.insert(id, value.clone());
        value
    }
}
