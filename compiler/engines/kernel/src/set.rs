//! Sets of states.

use std::sync::Arc;

use biodivine_lib_bdd::{Bdd, op_function};

/// Cloning is free, and `==` is equality of sets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Set(pub Arc<Bdd>);

impl From<Bdd> for Set {
    fn from(bdd: Bdd) -> Self {
        Set(Arc::new(bdd))
    }
}

impl Set {
    pub fn is_empty(&self) -> bool {
        self.0.is_false()
    }

    pub fn and(&self, other: &Set) -> Set {
        if self.is_empty() || other.0.is_true() || self == other {
            self.clone()
        } else if other.is_empty() || self.0.is_true() {
            other.clone()
        } else {
            self.0.and(&other.0).into()
        }
    }

    pub fn or(&self, other: &Set) -> Set {
        if other.is_empty() || self.0.is_true() || self == other {
            self.clone()
        } else if self.is_empty() || other.0.is_true() {
            other.clone()
        } else {
            self.0.or(&other.0).into()
        }
    }

    pub fn minus(&self, other: &Set) -> Set {
        if self.is_empty() || other.is_empty() {
            self.clone()
        } else {
            self.0.and_not(&other.0).into()
        }
    }

    pub fn intersects(&self, other: &Set) -> bool {
        self.yields_something(other, op_function::and)
    }

    pub fn is_subset(&self, other: &Set) -> bool {
        self == other || !self.yields_something(other, op_function::and_not)
    }

    /// The size of its BDD.
    pub fn nodes(&self) -> usize {
        self.0.size()
    }

    /// Gives up at the first node of the result, which only a set with a member has.
    fn yields_something(
        &self,
        other: &Set,
        operator: fn(Option<bool>, Option<bool>) -> Option<bool>,
    ) -> bool {
        Bdd::binary_op_with_limit(2, &self.0, &other.0, operator).is_none_or(|all| !all.is_false())
    }
}

/// Combines neighbours, then neighbouring results, and so on. Going from left to right would rebuild
/// the growing result for each part.
pub fn reduce<T>(mut parts: Vec<T>, mut combine: impl FnMut(T, T) -> T) -> Option<T> {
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
