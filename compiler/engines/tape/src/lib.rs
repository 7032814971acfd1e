//! Arithmetic on doubles of which some are not known yet.
//!
//! What is known is worked out at once, and the rest is recorded on a [`Tape`]. So the rules follow a
//! log only once, and leave a [`Function`] of the continuous params, which is quick to evaluate and
//! to differentiate.

mod function;
mod operator;

pub use function::{Function, Scratch};
pub use operator::{Operator, are_close};
use rustc_hash::FxHashMap;

/// A double, a place on a tape, or [`Term::UNKNOWN`]. The last two are hidden among the bits that
/// are not a number, so that a real variable can hold any term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term(pub i64);

type Entry = (Operator, Term, Term);

#[derive(Default)]
pub struct Tape {
    entries: Vec<Entry>,
    /// So that what is worked out twice is the same term.
    recent: FxHashMap<Entry, Term>,
}

const PLACES: i64 = 0x7ffc << 48;
const MOST_RECENT: usize = 1 << 12;

impl Term {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1_f64.to_bits().cast_signed());
    /// It depends on a value that nobody has.
    pub const UNKNOWN: Self = Self(PLACES | u32::MAX as i64);

    pub fn known(value: f64) -> Self {
        Self(if value.is_nan() { f64::NAN } else { value + 0.0 }.to_bits().cast_signed())
    }

    pub fn value(self) -> Option<f64> {
        self.place().is_none().then(|| f64::from_bits(self.0.cast_unsigned()))
    }

    fn place(self) -> Option<usize> {
        (self.0 >> 32 == PLACES >> 32).then_some(self.0 as u32 as usize)
    }
}

impl Tape {
    /// The argument at this position of the function.
    pub fn input(&mut self, position: usize) -> Term {
        self.record((Operator::Input, Term::known(position as f64), Term::ZERO))
    }

    pub fn unary(&mut self, operator: Operator, a: Term) -> Term {
        self.binary(operator, a, Term::ZERO)
    }

    pub fn binary(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        use Operator::{Add, Divide, Mask, Multiply, Subtract};
        match (operator, a, b) {
            _ if let (Some(a), Some(b)) = (a.value(), b.value()) => Term::known(operator.of(a, b)),
            (Multiply | Divide | Mask, Term::ZERO, _) | (Multiply | Mask, _, Term::ZERO) => {
                Term::ZERO
            }
            (Add, Term::ZERO, other) | (Multiply | Mask, Term::ONE, other) => other,
            (Add | Subtract, other, Term::ZERO) | (Multiply | Divide, other, Term::ONE) => other,
            (_, Term::UNKNOWN, _) | (.., Term::UNKNOWN) => Term::UNKNOWN,
            _ => self.record((operator, a, b)),
        }
    }

    /// Of a truth value, which is 0 or 1.
    pub fn not(&mut self, condition: Term) -> Term {
        self.binary(Operator::Subtract, Term::ONE, condition)
    }

    pub fn select(&mut self, condition: Term, yes: Term, no: Term) -> Term {
        if yes == no {
            return yes;
        }
        let otherwise = self.not(condition);
        let [yes, no] =
            [(condition, yes), (otherwise, no)].map(|(a, b)| self.binary(Operator::Mask, a, b));
        self.binary(Operator::Add, yes, no)
    }

    /// Called between ticks, it keeps the table of recent terms within the processor's cache.
    pub fn tidy(&mut self) {
        if self.recent.len() > MOST_RECENT {
            self.recent.clear();
        }
    }

    fn record(&mut self, entry: Entry) -> Term {
        *self.recent.entry(entry).or_insert_with(|| {
            self.entries.push(entry);
            Term(PLACES | (self.entries.len() as i64 - 1))
        })
    }
}
