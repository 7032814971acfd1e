//! A condition on the bits of a state, in a form that any engine can give.

use agentc_kernel::{Layout, Set};
use agentc_rules::VarId;
use indexmap::IndexSet;

/// A gate is named by its position. The first two are false and true.
pub struct Invariant {
    pub gates: IndexSet<Gate>,
    pub root: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gate {
    Constant(bool),
    /// Of the variable's [code](agentc_rules::Coding).
    Bit(VarId, u32),
    If {
        condition: usize,
        low: usize,
        high: usize,
    },
}

impl Default for Invariant {
    fn default() -> Self {
        Self { gates: [false, true].map(Gate::Constant).into(), root: 0 }
    }
}

impl Invariant {
    pub fn of_diagram(layout: &Layout, set: &Set) -> Self {
        let mut it = Self::default();
        it.root = layout.fold(&set.0, [0, 1], |var, bit, sides| it.choose_by(var, bit, sides));
        it
    }

    pub fn add(&mut self, gate: Gate) -> usize {
        match gate {
            Gate::If { low, high, .. } if low == high => low,
            _ => self.gates.insert_full(gate).0,
        }
    }

    pub fn choose_by(&mut self, var: VarId, bit: u32, [low, high]: [usize; 2]) -> usize {
        let condition = self.add(Gate::Bit(var, bit));
        self.add(Gate::If { condition, low, high })
    }
}
