//! biodivine's boolean operators, made to heed the budget.

use std::cell::Cell;

use agentc_base::Budget;
use biodivine_lib_bdd::{Bdd, BddVariable, op_function};

use agentc_engine::bits::{self, Gates as _};
use agentc_kernel::{Layout, Level, reduce};
use agentc_rules::VarId;

use crate::{Error, Result};

thread_local! {
    /// The most steps for one operator, or `None` once one has needed more. Encodings are shared
    /// between queries, so a limit on their sum would depend on which query came first.
    static MOST_STEPS: Cell<Option<u64>> = const { Cell::new(Some(u64::MAX)) };
}

/// Gives `None` if an operator needs more steps than this.
pub(crate) fn limited<T>(
    steps: u64,
    work: impl FnOnce() -> Result<Option<T>>,
) -> Result<Option<T>> {
    let outer = MOST_STEPS.replace(Some(steps));
    let result = work();
    MOST_STEPS.set(outer);
    agentc_engine::unless_spent(result).map(Option::flatten)
}

#[derive(Clone, Copy)]
pub(crate) struct Gates<'a> {
    pub layout: &'a Layout,
    pub budget: &'a Budget,
}

impl bits::Gates for Gates<'_> {
    type Bit = Bdd;

    fn check(self) -> Result<()> {
        self.budget.check()?;
        MOST_STEPS.get().map(drop).ok_or(Error::OutOfEffort)
    }

    fn constant(self, value: bool) -> Bdd {
        self.layout.constant(value)
    }

    fn and(self, a: &Bdd, b: &Bdd) -> Bdd {
        self.apply(a, b, op_function::and)
    }

    fn or(self, a: &Bdd, b: &Bdd) -> Bdd {
        self.apply(a, b, op_function::or)
    }

    fn xor(self, a: &Bdd, b: &Bdd) -> Bdd {
        self.apply(a, b, op_function::xor)
    }

    fn iff(self, a: &Bdd, b: &Bdd) -> Bdd {
        self.apply(a, b, op_function::iff)
    }

    fn and_not(self, a: &Bdd, b: &Bdd) -> Bdd {
        self.apply(a, b, op_function::and_not)
    }

    fn if_else(self, condition: &Bdd, a: &Bdd, b: &Bdd) -> Bdd {
        let steps = Cell::new(0);
        match (condition.as_bool(), a.as_bool(), b.as_bool()) {
            (Some(value), ..) => if value { a } else { b }.clone(),
            (_, Some(true), _) => self.or(condition, b),
            (_, Some(false), _) => self.and_not(b, condition),
            (_, _, Some(false)) => self.and(condition, a),
            _ if a == b => a.clone(),
            _ => Bdd::ternary_op(condition, a, b, |condition, a, b| match condition {
                _ if !self.step(&steps) => Some(false),
                Some(value) => {
                    if value {
                        a
                    } else {
                        b
                    }
                }
                None => a.filter(|_| a == b),
            }),
        }
    }

    fn all(self, parts: Vec<Bdd>) -> Bdd {
        reduce(by_level(parts), |a, b| self.and(&a, &b)).unwrap_or_else(|| self.constant(true))
    }

    fn any(self, parts: Vec<Bdd>) -> Bdd {
        reduce(by_level(parts), |a, b| self.or(&a, &b)).unwrap_or_else(|| self.constant(false))
    }

    fn variable(self, var: VarId) -> Vec<Bdd> {
        self.bits(var, 0)
    }

    fn has_code(self, var: VarId, code: u64) -> Bdd {
        let bits = self.layout.bits(var).iter().enumerate();
        self.layout.cube(bits.map(|(at, &level)| (level, code >> at & 1 == 1)).collect())
    }
}

impl Gates<'_> {
    /// `shift` is 0 for the present value and 1 for the next.
    pub fn bits(self, var: VarId, shift: Level) -> Vec<Bdd> {
        self.layout
            .bits(var)
            .iter()
            .map(|level| self.layout.cube(vec![(level + shift, true)]))
            .collect()
    }

    /// Counts a step of one operator, and tells whether it may go on.
    #[inline]
    fn step(self, steps: &Cell<u64>) -> bool {
        steps.set(steps.get() + 1);
        if MOST_STEPS.get() < Some(steps.get()) {
            MOST_STEPS.set(None);
            return false;
        }
        self.budget.check().is_ok()
    }

    /// `a and b`, for some values of the quantified variables.
    pub fn and_exists(self, a: &Bdd, b: &Bdd, quantified: impl Fn(BddVariable) -> bool) -> Bdd {
        let steps = &Cell::new(0);
        let heeding = |operator: fn(Option<bool>, Option<bool>) -> Option<bool>| {
            move |a, b| if self.step(steps) { operator(a, b) } else { Some(false) }
        };
        Bdd::binary_op_nested(a, b, quantified, heeding(op_function::and), heeding(op_function::or))
    }

    fn apply(
        self,
        a: &Bdd,
        b: &Bdd,
        operator: impl Fn(Option<bool>, Option<bool>) -> Option<bool>,
    ) -> Bdd {
        let with_constant = |other: &Bdd, results: [Option<bool>; 2]| match results {
            [Some(false), Some(true)] => other.clone(),
            [Some(true), Some(false)] => other.not(),
            [result, _] => self.constant(result == Some(true)),
        };
        let steps = &Cell::new(0);
        let both = [Some(false), Some(true)];
        match (a.as_bool(), b.as_bool()) {
            (known @ Some(_), _) => with_constant(b, both.map(|b| operator(known, b))),
            (_, known @ Some(_)) => with_constant(a, both.map(|a| operator(a, known))),
            (None, None) => {
                Bdd::binary_op(
                    a,
                    b,
                    |a, b| {
                        if self.step(steps) { operator(a, b) } else { Some(false) }
                    },
                )
            }
        }
    }
}

/// Puts parts about nearby variables together, which keeps the partial results small.
fn by_level(mut parts: Vec<Bdd>) -> Vec<Bdd> {
    parts.sort_by_key(|part| part.var_of(part.root_pointer()));
    parts
}
