//! Expressions as boolean functions of the bits of the variables, whether those are BDDs or wires.
//!
//! A code outside its variable's domain gives meaningless results. No step from a state within the
//! domains leads to one.

mod digits;
mod encoder;
mod fields;
mod fraction;
mod word;

use agentc_rules::VarId;
use biodivine_lib_bdd::Bdd;
pub use encoder::Encoder;

use crate::Result;

pub trait Bit: Clone {
    fn negated(&self) -> Self;
    fn as_bool(&self) -> Option<bool>;

    fn is_false(&self) -> bool {
        self.as_bool() == Some(false)
    }
}

/// Past a limit an operator may end at once with a meaningless result, so [check](Gates::check) before
/// believing one.
pub trait Gates: Copy {
    type Bit: Bit;

    fn check(self) -> Result<()>;
    fn constant(self, value: bool) -> Self::Bit;
    /// Its [code](agentc_rules::Coding), the least significant bit first.
    fn variable(self, var: VarId) -> Vec<Self::Bit>;
    fn and(self, a: &Self::Bit, b: &Self::Bit) -> Self::Bit;
    fn xor(self, a: &Self::Bit, b: &Self::Bit) -> Self::Bit;
    fn if_else(self, condition: &Self::Bit, a: &Self::Bit, b: &Self::Bit) -> Self::Bit;

    fn or(self, a: &Self::Bit, b: &Self::Bit) -> Self::Bit {
        self.and(&a.negated(), &b.negated()).negated()
    }

    fn iff(self, a: &Self::Bit, b: &Self::Bit) -> Self::Bit {
        self.xor(a, b).negated()
    }

    fn and_not(self, a: &Self::Bit, b: &Self::Bit) -> Self::Bit {
        self.and(a, &b.negated())
    }

    fn all(self, parts: Vec<Self::Bit>) -> Self::Bit {
        parts.iter().fold(self.constant(true), |all, part| self.and(&all, part))
    }

    fn any(self, parts: Vec<Self::Bit>) -> Self::Bit {
        parts.iter().fold(self.constant(false), |any, part| self.or(&any, part))
    }

    fn has_code(self, var: VarId, code: u64) -> Self::Bit {
        let bits = self.variable(var).into_iter().enumerate();
        self.all(
            bits.map(|(at, bit)| if code >> at & 1 == 1 { bit } else { bit.negated() }).collect(),
        )
    }
}

impl Bit for Bdd {
    fn negated(&self) -> Bdd {
        self.not()
    }

    fn as_bool(&self) -> Option<bool> {
        self.as_bool()
    }
}
