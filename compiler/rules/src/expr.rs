//! Expressions of the rules: pure, total and shared.
//!
//! Nothing here can fail. Division by zero gives 0 and a selection outside its list gives the first
//! entry, but the lowering guards each such use with a [`Check`](crate::Check), so those values
//! are never relied on. Equal expressions have equal ids, and an operand's id is smaller than its user's.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{Elementary, LocalId, VarId};

pub type Real = num_rational::BigRational;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExprId(pub u32);

/// A truth value is 0 or 1 wherever a number is wanted, and an enum value is its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    /// Every value lies within these bounds, and they lie within ±[`Sort::LARGEST`].
    Int {
        min: i64,
        max: i64,
    },
    /// An exact number of any size: a fraction, a double, or an integer too large for `Int`. An `Int` or
    /// `Bool` expression has such an operand only if it is a comparison, a `Unary` or a `Mod`.
    Real,
}

impl Sort {
    pub const LARGEST: i64 = 1 << 61;

    pub fn bounds(self) -> Option<(i64, i64)> {
        match self {
            Sort::Bool => Some((0, 1)),
            Sort::Int { min, max } => Some((min, max)),
            Sort::Real => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    Bool(bool),
    Int(i64),
    Real(Box<Real>),
    Var(VarId),
    /// The variable in the tick just ended. Only in the `act` phase.
    Before(VarId),
    Local(LocalId),
    Not(ExprId),
    And(Box<[ExprId]>),
    Or(Box<[ExprId]>),
    /// Of two truth values or two numbers.
    Equal(ExprId, ExprId),
    Less(ExprId, ExprId),
    If(ExprId, ExprId, ExprId),
    /// The entry at a position from 0.
    Select(ExprId, Box<[ExprId]>),
    Sum(Box<[ExprId]>),
    Multiply(ExprId, ExprId),
    Divide(ExprId, ExprId),
    /// Euclidean, as is `Mod`.
    Div(ExprId, ExprId),
    Mod(ExprId, ExprId),
    Min(ExprId, ExprId),
    Max(ExprId, ExprId),
    /// Exact for a whole exponent, and otherwise rounded to a double; 0 where it is undefined.
    Pow(ExprId, ExprId),
    Unary(Unary, ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Abs,
    Floor,
    Ceil,
    /// Halves go away from zero.
    Round,
    Elementary(Elementary),
    /// The nearest of the bounds if the whole number lies outside them. It gives a value the sort
    /// that a check has just proved.
    Clamp {
        min: i64,
        max: i64,
    },
}

/// The hash of a [`Real`] is that of its continued fraction, which takes quadratic time and memory.
/// A constant is in lowest terms, so its two halves serve.
impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        self.for_each_operand(|operand| operand.hash(state));
        match self {
            Expr::Bool(value) => value.hash(state),
            Expr::Int(value) => value.hash(state),
            Expr::Real(value) => (value.numer(), value.denom()).hash(state),
            Expr::Var(var) | Expr::Before(var) => var.hash(state),
            Expr::Local(local) => local.hash(state),
            Expr::Unary(operator, _) => operator.hash(state),
            _ => {}
        }
    }
}

impl Expr {
    pub fn for_each_operand(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            Expr::Bool(_) | Expr::Int(_) | Expr::Real(_) => {}
            Expr::Var(_) | Expr::Before(_) | Expr::Local(_) => {}
            Expr::Not(a) | Expr::Unary(_, a) => visit(*a),
            Expr::And(all) | Expr::Or(all) | Expr::Sum(all) => all.iter().copied().for_each(visit),
            Expr::Equal(a, b)
            | Expr::Less(a, b)
            | Expr::Multiply(a, b)
            | Expr::Divide(a, b)
            | Expr::Div(a, b)
            | Expr::Mod(a, b)
            | Expr::Min(a, b)
            | Expr::Max(a, b)
            | Expr::Pow(a, b) => [*a, *b].into_iter().for_each(visit),
            Expr::If(a, b, c) => [*a, *b, *c].into_iter().for_each(visit),
            Expr::Select(index, all) => std::iter::once(index).chain(all).copied().for_each(visit),
        }
    }
}

/// The arena. Its constructors, in `simplify`, fold constants and work out sorts.
#[derive(Clone, Debug)]
pub struct Exprs {
    /// The first expressions, which clones have in common.
    shared: Arc<Layer>,
    own: Layer,
}

#[derive(Clone, Debug, Default)]
struct Layer {
    nodes: IndexSet<Expr, FxBuildHasher>,
    sorts: Vec<Sort>,
}

impl Default for Exprs {
    fn default() -> Self {
        let mut exprs = Self { shared: Arc::default(), own: Layer::default() };
        exprs.intern(Expr::Bool(false), Sort::Bool);
        exprs.intern(Expr::Bool(true), Sort::Bool);
        exprs
    }
}

impl ExprId {
    pub const FALSE: ExprId = ExprId(0);
    pub const TRUE: ExprId = ExprId(1);
}

impl std::ops::Index<ExprId> for Exprs {
    type Output = Expr;
    #[inline]
    fn index(&self, id: ExprId) -> &Expr {
        let (layer, index) = self.locate(id);
        &layer.nodes[index]
    }
}

impl Exprs {
    pub(crate) fn intern(&mut self, expr: Expr, sort: Sort) -> ExprId {
        if let Some(index) = self.shared.nodes.get_index_of(&expr) {
            return ExprId(index as u32);
        }
        let (index, new) = self.own.nodes.insert_full(expr);
        if new {
            self.own.sorts.push(sort);
        }
        ExprId((self.shared.sorts.len() + index) as u32)
    }

    pub fn count(&self) -> usize {
        self.shared.sorts.len() + self.own.sorts.len()
    }

    /// Operands first.
    pub fn ids(&self) -> impl Iterator<Item = ExprId> + use<> {
        (0..self.count() as u32).map(ExprId)
    }

    #[inline]
    pub fn sort(&self, id: ExprId) -> Sort {
        let (layer, index) = self.locate(id);
        layer.sorts[index]
    }

    #[inline]
    fn locate(&self, id: ExprId) -> (&Layer, usize) {
        match (id.0 as usize).checked_sub(self.shared.sorts.len()) {
            Some(index) => (&self.own, index),
            None => (&self.shared, id.0 as usize),
        }
    }

    /// After this, a clone copies only the expressions that were added since. Ids stay as they are.
    pub fn share(&mut self) {
        let (shared, own) = (Arc::make_mut(&mut self.shared), std::mem::take(&mut self.own));
        shared.nodes.extend(own.nodes);
        shared.sorts.extend(own.sorts);
    }

    /// The roots and all that they are made of, operands first.
    pub fn closure(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<ExprId> {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<ExprId> = roots.into_iter().collect();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                self[id].for_each_operand(|operand| pending.push(operand));
            }
        }
        let mut all: Vec<ExprId> = seen.into_iter().collect();
        all.sort_unstable();
        all
    }

    /// Whether the root or one of its parts passes the test.
    pub fn contains(&self, root: ExprId, test: impl Fn(&Expr) -> bool) -> bool {
        self.closure([root]).into_iter().any(|id| test(&self[id]))
    }

    /// The same for every expression, by its id. The test is also given the answers so far.
    pub fn containing(&self, test: impl Fn(&Expr, &[bool]) -> bool) -> Vec<bool> {
        let mut all = Vec::with_capacity(self.count());
        for node in self.ids().map(|id| &self[id]) {
            let mut found = test(node, &all);
            node.for_each_operand(|operand| found |= all[operand.0 as usize]);
            all.push(found);
        }
        all
    }

    /// Whether it or one of its operands has the sort [`Sort::Real`].
    pub fn involves_fractions(&self, id: ExprId) -> bool {
        let mut found = self.sort(id) == Sort::Real;
        self[id].for_each_operand(|operand| found |= self.sort(operand) == Sort::Real);
        found
    }

    /// The variables that the roots read `before`.
    pub fn read_before(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<VarId> {
        let before = |id| if let Expr::Before(var) = self[id] { Some(var) } else { None };
        self.closure(roots).into_iter().filter_map(before).collect()
    }

    /// The variables that the roots read, now or `before`, in ascending order.
    pub fn variables(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<VarId> {
        let read =
            |id| if let Expr::Var(var) | Expr::Before(var) = self[id] { Some(var) } else { None };
        let mut all: Vec<VarId> = self.closure(roots).into_iter().filter_map(read).collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}
