//! biodivine's boolean operators, made to heed the budget.

use agentc_base::Budget;
use biodivine_lib_bdd::{Bdd, BddVariable, op_function};

use agentc_kernel::Layout;

/// Once the budget is spent each operator ends at once with a meaningless result, so check the budget
/// before believing one.
#[derive(Clone, Copy)]
pub(crate) struct Gates<'a> {
    pub layout: &'a Layout,
    pub budget: &'a Budget,
}

impl Gates<'_> {
    pub fn constant(self, value: bool) -> Bdd {
        self.layout.constant(value)
    }

    pub fn and(self, a: &Bdd, b: &Bdd) -> Bdd {
        self.apply(a, b, op_function::and)
    }

    pub fn or(self, a: &Bdd, b: &Bdd) -> Bdd {
        self.apply(a, b, op_function::or)
    }

    pub fn xor(self, a: &Bdd, b: &Bdd) -> Bdd {
        self.apply(a, b, op_function::xor)
    }

    pub fn iff(self, a: &Bdd, b: &Bdd) -> Bdd {
        self.apply(a, b, op_function::iff)
    }

    pub fn and_not(self, a: &Bdd, b: &Bdd) -> Bdd {
        self.apply(a, b, op_function::and_not)
    }

    pub fn if_else(self, condition: &Bdd, a: &Bdd, b: &Bdd) -> Bdd {
        match (condition.as_bool(), a.as_bool(), b.as_bool()) {
            (Some(value), ..) => if value { a } else { b }.clone(),
            (_, Some(true), _) => self.or(condition, b),
            (_, Some(false), _) => self.and_not(b, condition),
            (_, _, Some(false)) => self.and(condition, a),
            _ if a == b => a.clone(),
            _ => Bdd::ternary_op(condition, a, b, |condition, a, b| match condition {
                _ if self.budget.check().is_err() => Some(false),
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

    pub fn all(self, parts: Vec<Bdd>) -> Bdd {
        reduce(by_level(parts), |a, b| self.and(&a, &b)).unwrap_or_else(|| self.constant(true))
    }

    pub fn any(self, parts: Vec<Bdd>) -> Bdd {
        reduce(by_level(parts), |a, b| self.or(&a, &b)).unwrap_or_else(|| self.constant(false))
    }

    /// `a and b`, for some values of the quantified variables.
    pub fn and_exists(self, a: &Bdd, b: &Bdd, quantified: impl Fn(BddVariable) -> bool) -> Bdd {
        let heeding = |operator: fn(Option<bool>, Option<bool>) -> Option<bool>| {
            move |a, b| if self.budget.check().is_ok() { operator(a, b) } else { Some(false) }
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
        let both = [Some(false), Some(true)];
        match (a.as_bool(), b.as_bool()) {
            (known @ Some(_), _) => with_constant(b, both.map(|b| operator(known, b))),
            (_, known @ Some(_)) => with_constant(a, both.map(|a| operator(a, known))),
            (None, None) => Bdd::binary_op(a, b, |a, b| {
                if self.budget.check().is_ok() { operator(a, b) } else { Some(false) }
            }),
        }
    }
}

/// Puts parts about nearby variables together, which keeps the partial results small.
fn by_level(mut parts: Vec<Bdd>) -> Vec<Bdd> {
    parts.sort_by_key(|part| part.var_of(part.root_pointer()));
    parts
}

/// Combines neighbours, then neighbouring results, and so on. Going from left to right would rebuild
/// the growing result for each part.
pub(crate) fn reduce<T>(mut parts: Vec<T>, mut combine: impl FnMut(T, T) -> T) -> Option<T> {
    while parts.len() > 1 {
        let mut rest = std::mem::take(&mut parts).into_iter();
        while let Some(first) = rest.next() {
            parts.push(match rest.next() {
                Some(second) => combine(first, second),
                None => first,
            });
        }
    }
    parts.pop()
}
