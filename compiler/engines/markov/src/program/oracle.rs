//! Exact arithmetic, kept out of the code.
//!
//! Weights, faults and anything else that involves a fraction are worked out by an oracle, once for
//! each value of the few slots that it reads.

use std::sync::Arc;

use agentc_flat::{Ending, Requirement};
use agentc_rules::{Evaluator, ExprId, Exprs, Fault, Number, Real, Sort, show_number};
use rustc_hash::FxHashMap;

use super::steps::Slot;

pub struct Oracle {
    /// Ascending.
    pub(super) inputs: Vec<(Slot, Sort)>,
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
#[derive(Clone)]
pub struct Reals {
    pub all: Vec<Real>,
    numbers: FxHashMap<Real, i64>,
}

/// Zero has the number 0.
impl Default for Reals {
    fn default() -> Self {
        Self { all: vec![Real::default()], numbers: FxHashMap::from_iter([(Real::default(), 0)]) }
    }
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
        let read = |slot: Slot| {
            let at = self.inputs.partition_point(|(other, _)| *other < slot);
            match self.inputs[at].1 {
                Sort::Real => {
                    let value = reals.all.get(inputs[at] as usize).cloned().unwrap_or_default();
                    Number::Real(Box::new(value))
                }
                Sort::Bool | Sort::Int { .. } => Number::Int(inputs[at]),
            }
        };
        let mut evaluator = Evaluator::sparse(exprs, &read);
        for check in &self.checks {
            if let Ending::Fault(fault) = &check.ending
                && !evaluator.holds(check.holds)
            {
                let show = |own| show_number(&evaluator.real(check.offender.unwrap_or(own)));
                return Answer::Fault(fault.clone(), fault.describe(show));
            }
        }
        Answer::Values(self.values.iter().map(|&id| evaluator.real(id)).collect())
    }
}
