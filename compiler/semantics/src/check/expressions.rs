//! The types of operators and quantifiers.

use agentc_syntax::ast::{
    Binder, Binders, Comparison, Domain, ExprId, ExprKind, Loc, Operator, Quantifier,
};

use super::Checker;
use super::declarations::Sizes;
use crate::mistakes::Mistake;
use crate::outline::is_logical;
use crate::problem::Place;
use crate::types::Type;

/// Whether a name may range over time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Times {
    Allowed,
    Refused,
}

impl<'db> Checker<'db, '_> {
    pub(super) fn expect(&mut self, id: ExprId, expected: Type<'db>) {
        if !self.inferring {
            let found = self.expr(id, expected);
            self.demand(id, found, expected);
        }
    }

    /// Resolves the names in expressions whose surroundings are already wrong.
    pub(super) fn skim(&mut self, ids: &[ExprId]) {
        ids.iter().for_each(|&id| self.expect(id, Type::Error));
    }

    pub(super) fn demand(&mut self, id: ExprId, found: Type<'db>, expected: Type<'db>) -> bool {
        let (fits, loc) = (found.serves_as(expected), self.tree[id].loc);
        if !fits && let Some(variable) = self.variable_hiding_value(id, expected) {
            let (is, wanted) = (found.show(self.db), expected.show(self.db));
            let (name, variable) = (variable.name(self.db), Place::Name(variable));
            self.report(loc, Mistake::HiddenValue { is, wanted, name, variable });
        } else if !fits {
            self.demand_at(loc, found, expected);
        }
        fits
    }

    pub(super) fn demand_at(&mut self, loc: Loc, found: Type<'db>, expected: Type<'db>) {
        if !found.serves_as(expected) {
            let (is, wanted) = (found.show(self.db), expected.show(self.db));
            self.report(loc, Mistake::Mismatch { found, expected, is, wanted });
        }
    }

    pub(super) fn record(&mut self, id: ExprId, ty: Type<'db>) {
        if let Some(slot) = self.out.types.get_mut(id.0 as usize) {
            *slot = ty;
        }
    }

    /// The type of an expression. `hint` only settles which enum a value belongs to.
    pub(super) fn expr(&mut self, id: ExprId, hint: Type<'db>) -> Type<'db> {
        let kind = &self.tree[id].kind;
        if self.inferring && is_logical(kind) {
            return Type::Bool;
        }
        let ty = match kind {
            ExprKind::Bool(_) => Type::Bool,
            ExprKind::Integer(_) => Type::Int,
            ExprKind::Decimal(_) => Type::Real,
            ExprKind::Error | ExprKind::List(_) => Type::Error,
            ExprKind::Text(_) => self.report(self.tree[id].loc, Mistake::TextAsValue),
            ExprKind::Brackets(inner) => self.expr(*inner, hint),
            ExprKind::Name(_) | ExprKind::Member { .. } | ExprKind::Index { .. } => {
                self.reference(id, hint)
            }
            ExprKind::Call { callee, arguments } => self.call(id, *callee, arguments, hint),
            ExprKind::Negate(operand) => self.number(*operand),
            ExprKind::Arithmetic { first, rest } => self.arithmetic(*first, rest),
            ExprKind::If { arms, otherwise } => {
                arms.iter().for_each(|&(condition, _)| self.expect(condition, Type::Bool));
                let values: Vec<_> = arms.iter().map(|arm| arm.1).chain([*otherwise]).collect();
                self.alike(&values, hint)
            }
            ExprKind::Quantified { quantifier, binders, body } => {
                self.scoped(|this| this.quantified(id, *quantifier, binders, *body))
            }
            ExprKind::At { formula, time } => {
                self.expect(*formula, Type::Bool);
                self.expect(*time, Type::Time);
                Type::Bool
            }
            ExprKind::Compare(left, comparison, right) => self.compare(*left, *comparison, *right),
            ExprKind::In(element, domain) => self.membership(*element, domain),
            ExprKind::Not(operand)
            | ExprKind::Ctl(_, operand)
            | ExprKind::Necessarily(_, operand)
            | ExprKind::Possibly(_, operand) => self.formulas(&[*operand]),
            ExprKind::Since(left, right) | ExprKind::Until(left, right) => {
                self.formulas(&[*left, *right])
            }
            ExprKind::And(operands)
            | ExprKind::Or(operands)
            | ExprKind::Implies(operands)
            | ExprKind::Iff(operands) => self.formulas(operands),
        };
        self.record(id, ty);
        ty
    }

    pub(super) fn formulas(&mut self, operands: &[ExprId]) -> Type<'db> {
        operands.iter().for_each(|&operand| self.expect(operand, Type::Bool));
        Type::Bool
    }

    /// The type of something that must be an integer or a real.
    pub(super) fn number(&mut self, id: ExprId) -> Type<'db> {
        let ty = self.expr(id, Type::Real);
        if self.demand(id, ty, Type::Real) { ty.plain() } else { Type::Error }
    }

    /// The type of something that must be a number or a time.
    fn quantity(&mut self, id: ExprId) -> Type<'db> {
        let ty = self.expr(id, Type::Real);
        if ty == Type::Time || self.demand(id, ty, Type::Real) { ty.plain() } else { Type::Error }
    }

    fn arithmetic(&mut self, first: ExprId, rest: &[(Operator, ExprId)]) -> Type<'db> {
        let mut left = self.quantity(first);
        let mut last = first;
        for &(operator, operand) in rest {
            let right = self.quantity(operand);
            let (start, end) = (self.tree[first].loc, self.tree[operand].loc);
            left = match (left, operator, right) {
                (Type::Error, ..) | (.., Type::Error) => Type::Error,
                (Type::Time, Operator::Add | Operator::Subtract, Type::Int | Type::Open)
                | (Type::Int | Type::Open, Operator::Add, Type::Time) => Type::Time,
                (Type::Time, ..) | (.., Type::Time) => {
                    self.report_at(Place::Across(self.item, start, end), Mistake::TimeArithmetic)
                }
                (_, Operator::Divide, _) => Type::Real,
                (_, Operator::Div | Operator::Mod, _) => {
                    let _ = self.demand(operand, right, Type::Int)
                        && self.demand(last, left, Type::Int);
                    Type::Int
                }
                (_, Operator::Add | Operator::Subtract | Operator::Multiply, _) => {
                    left.join(right).unwrap_or(Type::Error)
                }
            };
            last = operand;
        }
        left
    }

    fn compare(&mut self, left: ExprId, comparison: Comparison, right: ExprId) -> Type<'db> {
        let is_ordered = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        if let ExprKind::At { formula, time } = self.tree[right].kind {
            self.expect(time, Type::Time);
            self.record(right, Type::Bool);
            let ty = self.alike(&[left, formula], Type::Open);
            if !ty.serves_as(Type::Bool) {
                let comparison =
                    Place::Across(self.item, self.tree[left].loc, self.tree[formula].loc);
                self.report(self.tree[right].loc, Mistake::AtInComparison { comparison });
            } else if is_ordered {
                self.demand(left, ty, Type::Real);
            }
            return Type::Bool;
        }
        let ty = self.alike(&[left, right], Type::Open);
        if is_ordered && ty != Type::Time {
            self.demand(left, ty, Type::Real);
        }
        for (none, other) in [(left, right), (right, left)] {
            let [is, beside] = [none, other].map(|id| self.out.types.get(id.0 as usize).copied());
            if let (Some(Type::None), Some(beside)) = (is, beside) {
                self.demand(none, Type::None, if is_ordered { Type::Real } else { beside });
            }
        }
        Type::Bool
    }

    fn membership(&mut self, element: ExprId, domain: &'db Domain) -> Type<'db> {
        match domain {
            Domain::Named(name) => {
                let ty = self.type_name(name, Sizes::Finite);
                self.expect(element, ty);
            }
            Domain::Range(low, high) => {
                let ty = self.alike(&[element, *low, *high], Type::Open);
                if ty != Type::Time {
                    self.demand(element, ty, Type::Real);
                }
            }
            Domain::Set(values) => {
                self.alike(&[&[element], values.as_slice()].concat(), Type::Open);
            }
        }
        Type::Bool
    }

    /// The common type of expressions. The one that depends least on its surroundings goes first,
    /// and tells the others which enum is meant.
    pub(super) fn alike(&mut self, ids: &[ExprId], hint: Type<'db>) -> Type<'db> {
        let Some(&leader) = ids.iter().min_by_key(|&&id| self.vagueness(id)) else { return hint };
        let hint = match hint {
            Type::Enum(_) | Type::Optional(_) => hint,
            _ => self.common_enum(leader, ids).map_or(hint, Type::Enum),
        };
        let mut common = self.expr(leader, hint);
        for &id in ids.iter().filter(|&&id| id != leader) {
            let ty = self
                .expr(id, if matches!(common, Type::Open | Type::None) { hint } else { common });
            common = common.join(ty).unwrap_or_else(|| {
                self.demand(id, ty, common);
                Type::Error
            });
        }
        common
    }

    fn quantified(
        &mut self,
        id: ExprId,
        quantifier: Quantifier,
        binders: &'db Binders,
        body: ExprId,
    ) -> Type<'db> {
        self.binders(binders, self.tree[id].loc, Times::Allowed);
        match quantifier {
            Quantifier::Forall | Quantifier::Exists => self.formulas(&[body]),
            Quantifier::Count => {
                self.expect(body, Type::Bool);
                Type::Int
            }
            Quantifier::Sum | Quantifier::Min | Quantifier::Max => self.number(body),
        }
    }

    /// Binds the names, to the end of a node, and checks the filter.
    pub(super) fn binders(&mut self, binders: &'db Binders, within: Loc, times: Times) {
        self.distinct(binders.each.iter().map(|(name, _)| name));
        for (name, binder) in &binders.each {
            let mut ty = match binder {
                Binder::In(domain) => self.domain(domain),
                Binder::Compared(_, bound) => {
                    self.expect(*bound, Type::Time);
                    Type::Time
                }
            };
            if (ty, times) == (Type::Time, Times::Refused) {
                ty = self.report(name.loc, Mistake::LoopOverTime);
            }
            self.out.times.extend((ty == Type::Time).then_some(name.loc));
            self.bind(name, ty, within);
        }
        self.condition(binders.filter);
    }

    /// The type of a name that ranges over a domain.
    fn domain(&mut self, domain: &'db Domain) -> Type<'db> {
        match domain {
            Domain::Named(name) => self.type_name(name, Sizes::Finite),
            Domain::Range(low, high) => {
                let ends = [*low, *high].map(|end| match self.expr(end, Type::Int) {
                    Type::Time => Type::Time,
                    Type::Error => Type::Error,
                    ty if self.demand(end, ty, Type::Int) => Type::Int,
                    _ => Type::Error,
                });
                ends[0].join(ends[1]).unwrap_or(Type::Error)
            }
            Domain::Set(values) => self.alike(values, Type::Open),
        }
    }
}
