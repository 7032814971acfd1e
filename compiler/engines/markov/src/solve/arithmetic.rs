//! Three kinds of number for the same algorithms: formulas, doubles and fractions.

use agentc_base::Budget;
use agentc_rules::Real;

use crate::mdp::circuit::{Circuit, Gate, Weight};

pub trait Arithmetic {
    type Number: Clone;
    fn add(&mut self, a: &Self::Number, b: &Self::Number) -> Self::Number;
    fn multiply(&mut self, a: &Self::Number, b: &Self::Number) -> Self::Number;
    fn divide(&mut self, a: &Self::Number, b: &Self::Number) -> Self::Number;
    /// `None` once it has done all the work that it may.
    fn go_on(&self) -> Option<()>;
}

/// An allowance, counted so that results do not depend on the clock. A unit is roughly a nanosecond.
pub struct Work<'a> {
    pub left: u64,
    pub budget: &'a Budget,
}

impl Work<'_> {
    /// The most that one exact solution may take.
    pub const EXACT: u64 = 1 << 33;

    pub fn spend(&mut self, units: u64) {
        self.left = self.left.saturating_sub(units);
    }

    fn go_on(&self) -> Option<()> {
        self.budget.check().ok().filter(|()| self.left > 0)
    }
}

pub struct Formulas<'a>(pub &'a mut Circuit, pub &'a Budget);

impl Arithmetic for Formulas<'_> {
    type Number = Weight;

    fn add(&mut self, a: &Weight, b: &Weight) -> Weight {
        self.0.gate(Gate::Sum(*a.min(b), *a.max(b)))
    }

    fn multiply(&mut self, a: &Weight, b: &Weight) -> Weight {
        self.0.gate(Gate::Product(*a, *b))
    }

    fn divide(&mut self, a: &Weight, b: &Weight) -> Weight {
        self.0.gate(Gate::Ratio(*a, *b))
    }

    fn go_on(&self) -> Option<()> {
        self.1.check().ok()
    }
}

pub struct Doubles<'a>(pub Work<'a>);

impl Arithmetic for Doubles<'_> {
    type Number = f64;

    fn add(&mut self, a: &f64, b: &f64) -> f64 {
        a + b
    }

    fn multiply(&mut self, a: &f64, b: &f64) -> f64 {
        self.0.spend(8);
        a * b
    }

    fn divide(&mut self, a: &f64, b: &f64) -> f64 {
        self.0.spend(40);
        a / b
    }

    fn go_on(&self) -> Option<()> {
        self.0.go_on()
    }
}

pub struct Fractions<'a>(pub Work<'a>);

impl Fractions<'_> {
    /// Reducing a fraction takes time quadratic in its length.
    fn charged(&mut self, value: Real) -> Real {
        let bits = value.denom().bits().max(value.numer().bits());
        self.0.spend(bits.saturating_mul(20 + bits / 64).saturating_add(300));
        value
    }
}

impl Arithmetic for Fractions<'_> {
    type Number = Real;

    fn add(&mut self, a: &Real, b: &Real) -> Real {
        self.charged(a + b)
    }

    fn multiply(&mut self, a: &Real, b: &Real) -> Real {
        self.charged(a * b)
    }

    fn divide(&mut self, a: &Real, b: &Real) -> Real {
        self.charged(a / b)
    }

    fn go_on(&self) -> Option<()> {
        self.0.go_on()
    }
}
