//! Algebra that takes a record's number apart into its fields without dividing.
//!
//! `(900 * a + 30 * b + c) div 30 mod 30` is `b`. Each operator here has its usual meaning, and is
//! just the plain one where it finds no such sum.

use agentc_rules::{Expr, ExprId, Exprs, Sort, Unary};
use rustc_hash::FxHashMap;

/// Numbers with fewer values are compared whole.
const SMALL: i64 = 256;

/// An operator with all its operands but one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    /// By a positive number.
    Div(i64),
    Mod(i64),
    Clamp(i64, i64),
    Below(i64),
    Equal(ExprId),
}

#[derive(Default)]
pub(super) struct Digits {
    known: FxHashMap<(ExprId, Operation), ExprId>,
}

/// A constant, and terms with their factors. Each term counts from its own least value.
struct Linear {
    constant: i128,
    terms: Vec<(ExprId, i64)>,
}

impl Digits {
    /// The operand is a whole number.
    pub fn apply(&mut self, exprs: &mut Exprs, id: ExprId, operation: Operation) -> ExprId {
        if let Some(&known) = self.known.get(&(id, operation)) {
            return known;
        }
        let plain = operation.plain(exprs, id);
        // To compare two selections branch by branch squares their size.
        let is_small = |id| exprs.sort(id).bounds().is_some_and(|(min, max)| max - min < SMALL);
        let is_cheap =
            matches!(operation, Operation::Equal(other) if is_small(id) && is_small(other));
        let result = if exprs.is_constant(plain) || plain == id || is_cheap {
            plain
        } else {
            let apart = self.in_branches(exprs, id, operation);
            apart.or_else(|| self.in_sum(exprs, id, operation)).unwrap_or(plain)
        };
        *self.known.entry((id, operation)).or_insert(result)
    }

    /// For a selection, perhaps with a constant added.
    fn in_branches(
        &mut self,
        exprs: &mut Exprs,
        id: ExprId,
        operation: Operation,
    ) -> Option<ExprId> {
        let (selection, added) = match exprs[id] {
            Expr::Sum(ref all) if let [first, last] = all[..] => (first, exprs.as_int(last)?),
            _ => (id, 0),
        };
        let selection = exprs[selection].clone();
        let mut each = |entry: ExprId| {
            let entry = exprs.plus(entry, added);
            self.apply(exprs, entry, operation)
        };
        match selection {
            Expr::If(condition, a, b) => {
                let (a, b) = (each(a), each(b));
                Some(exprs.if_else(condition, a, b))
            }
            Expr::Select(position, entries) => {
                let entries = entries.iter().map(|&entry| each(entry)).collect();
                Some(exprs.select(position, entries))
            }
            _ => None,
        }
    }

    fn in_sum(&mut self, exprs: &mut Exprs, id: ExprId, operation: Operation) -> Option<ExprId> {
        let own = Linear::of(exprs, id)?;
        match operation {
            Operation::Div(size) => own.split(exprs, size).map(|[above, _]| above),
            Operation::Mod(size) => own.split(exprs, size).map(|[_, below]| below),
            Operation::Equal(other) if is_selection(exprs, other) => {
                self.in_branches(exprs, other, Operation::Equal(id))
            }
            Operation::Equal(other) => {
                let other = Linear::of(exprs, other)?;
                let factors = own.terms.iter().chain(&other.terms).map(|(_, factor)| *factor);
                let size = factors.max().filter(|&size| size > 1)?;
                let (own, other) = (own.split(exprs, size)?, other.split(exprs, size)?);
                let both = [0, 1].map(|at| self.apply(exprs, own[at], Operation::Equal(other[at])));
                Some(exprs.and(both))
            }
            Operation::Clamp(..) | Operation::Below(_) => None,
        }
    }
}

fn is_selection(exprs: &Exprs, id: ExprId) -> bool {
    matches!(exprs[id], Expr::If(..) | Expr::Select(..))
}

impl Operation {
    /// The operand and the operation that a node is, if it is one.
    pub fn of(exprs: &Exprs, id: ExprId) -> Option<(ExprId, Self)> {
        let size = |id| exprs.as_int(id).filter(|&size| size > 0);
        let (operand, operation) = match exprs[id] {
            Expr::Div(a, b) => (a, Self::Div(size(b)?)),
            Expr::Mod(a, b) => (a, Self::Mod(size(b)?)),
            Expr::Unary(Unary::Clamp { min, max }, a) => (a, Self::Clamp(min, max)),
            Expr::Less(a, b) => (a, Self::Below(exprs.as_int(b)?)),
            Expr::Equal(a, b) if exprs.sort(b) != Sort::Real => (a, Self::Equal(b)),
            _ => return None,
        };
        (exprs.sort(operand) != Sort::Real).then_some((operand, operation))
    }

    fn plain(self, exprs: &mut Exprs, id: ExprId) -> ExprId {
        match self {
            Self::Div(1) => id,
            Self::Div(size) | Self::Mod(size) => {
                let size = exprs.int(size);
                exprs.binary(
                    if matches!(self, Self::Div(_)) { Expr::Div } else { Expr::Mod },
                    id,
                    size,
                )
            }
            Self::Clamp(min, max) => exprs.unary(Unary::Clamp { min, max }, id),
            Self::Below(limit) => {
                let limit = exprs.int(limit);
                exprs.less(id, limit)
            }
            Self::Equal(other) => exprs.equal(id, other),
        }
    }
}

impl Linear {
    /// A sum that shares its parts can have far more terms than nodes.
    const MOST_PARTS: usize = 2048;

    fn of(exprs: &Exprs, id: ExprId) -> Option<Self> {
        let (mut linear, mut pending) = (Self { constant: 0, terms: Vec::new() }, vec![(id, 1i64)]);
        for _ in 0..Self::MOST_PARTS {
            let Some((id, factor)) = pending.pop() else { return Some(linear) };
            let (min, max) = exprs.sort(id).bounds()?;
            match exprs[id] {
                Expr::Sum(ref all) => pending.extend(all.iter().map(|&part| (part, factor))),
                Expr::Multiply(a, b) if let Some(by @ 1..) = exprs.as_int(b) => {
                    pending.push((a, factor.checked_mul(by)?));
                }
                _ => {
                    linear.constant =
                        linear.constant.checked_add(i128::from(min) * i128::from(factor))?;
                    linear.terms.extend((min < max).then_some((id, factor)));
                }
            }
        }
        None
    }

    /// The quotient and the remainder, if the terms that are no multiples of the size cannot add up to it.
    fn split(&self, exprs: &mut Exprs, size: i64) -> Option<[ExprId; 2]> {
        let (above, below): (Vec<_>, Vec<_>) = self.terms.iter().partition(|it| it.1 % size == 0);
        let above = above.into_iter().map(|(id, factor)| (id, factor / size)).collect();
        let above = Self { constant: self.constant.div_euclid(size.into()), terms: above };
        let below = Self { constant: self.constant.rem_euclid(size.into()), terms: below };
        let (above, below) = (above.expr(exprs)?, below.expr(exprs)?);
        let fits = exprs.sort(below).bounds()?.1 < size && exprs.sort(above) != Sort::Real;
        fits.then_some([above, below])
    }

    fn expr(&self, exprs: &mut Exprs) -> Option<ExprId> {
        let (mut constant, mut parts) = (self.constant, Vec::new());
        for &(id, factor) in &self.terms {
            constant -= i128::from(exprs.sort(id).bounds()?.0) * i128::from(factor);
            let factor = exprs.int(factor);
            parts.push(exprs.binary(Expr::Multiply, id, factor));
        }
        parts.push(exprs.int(constant.try_into().ok()?));
        Some(exprs.sum(parts))
    }
}
