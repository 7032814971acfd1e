//! Expressions: the entry points, connectives and quantifiers.

use agentc_base::Code;
use agentc_rules::{Domain, Expr, ExprId, Sort};
use agentc_semantics::{Target, Ty};
use agentc_syntax::ast::{self, Binder, Comparison, ExprKind, Quantifier};

use super::guard::Guard;
use super::scope::{Binding, Context, Reader, Scope};
use super::traits::Traits;
use super::{Fallible, Lowerer, error, misplaced};

/// A value of a quantifier's or a loop's domain.
pub(super) struct Element {
    /// Whether it belongs to the domain, whose ends may vary.
    pub present: ExprId,
    pub value: ExprId,
    pub domain: Option<Domain>,
}

impl<'p> Lowerer<'p> {
    /// An expression that has a value in one state. Its checks are left pending.
    pub(super) fn value(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        reader: Reader,
    ) -> Fallible<ExprId> {
        let from = self.pending.len();
        let value = self.expr(expr, scope, reader.into())?;
        self.plain(value, from, scope.span_of(expr), reader)
    }

    pub(super) fn condition(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        reader: Reader,
    ) -> Fallible<ExprId> {
        let value = self.value(expr, scope, reader)?;
        self.expect_truth(value, expr, scope)
    }

    /// A `when` that may be left out.
    pub(super) fn when(
        &mut self,
        expr: Option<ast::ExprId>,
        scope: &Scope<'p>,
        reader: Reader,
    ) -> Fallible<ExprId> {
        expr.map_or(Ok(ExprId::TRUE), |expr| self.condition(expr, scope, reader))
    }

    /// Compiles the past statements in a value and in its checks, and refuses every other logic.
    pub(super) fn plain(
        &mut self,
        value: ExprId,
        from: usize,
        span: agentc_base::Span,
        reader: Reader,
    ) -> Fallible<ExprId> {
        if self.traits(value).any(Traits::LOGIC | Traits::PROBABILITY) {
            let help = "only conditions on the present and the past can stand here";
            return error(
                Code::MixedLogics,
                "a formula about the future or about knowledge cannot stand here",
                span,
                "",
                help,
            );
        }
        self.map_checks(from, |lowerer, expr| lowerer.settle(expr, reader))?;
        let value = self.settle(value, reader)?;
        if let Reader::Agent(_) = reader {
            self.refuse_present_actions(value, span)?;
        }
        Ok(value)
    }

    pub(super) fn refuse_present_actions(
        &mut self,
        value: ExprId,
        span: agentc_base::Span,
    ) -> Fallible<()> {
        if !self.traits(value).any(Traits::PERFORMS) {
            return Ok(());
        }
        let message = "this depends on the actions of the tick that is being decided";
        let help =
            "use `previously(..)` to speak of earlier ticks, as in `previously(once(performs(a)))`";
        error(Code::DecisionCycle, message, span, "this reads `performs` in the present tick", help)
    }

    /// Like [`Self::expr`], for a truth value.
    pub(super) fn formula(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let value = self.expr(expr, scope, context)?;
        self.expect_truth(value, expr, scope)
    }

    /// The type of a variable of `self` is known only here.
    fn expect_truth(
        &self,
        value: ExprId,
        expr: ast::ExprId,
        scope: &Scope<'p>,
    ) -> Fallible<ExprId> {
        match self.model.exprs.sort(value) {
            Sort::Bool => Ok(value),
            _ => error(
                Code::UnfitExpression,
                "a truth value is needed here",
                scope.span_of(expr),
                "",
                "compare it with something",
            ),
        }
    }

    /// Any expression. Formulas of other logics are left in it as stand-ins.
    pub(super) fn expr(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let span = scope.span_of(expr);
        self.spend(1, span)?;
        let value = match &scope.tree()[expr].kind {
            ExprKind::Bool(value) => self.model.exprs.truth(*value),
            ExprKind::Integer(digits) | ExprKind::Decimal(digits) => self.literal(digits, span)?,
            ExprKind::Brackets(inner) => self.expr(*inner, scope, context)?,
            ExprKind::Name(_)
            | ExprKind::Member { .. }
            | ExprKind::Index { .. }
            | ExprKind::Call { .. } => self.reference(expr, scope, context)?,
            ExprKind::Negate(inner) => {
                let inner = self.expr(*inner, scope, context)?;
                self.model.exprs.unary(agentc_rules::Unary::Negate, inner)
            }
            ExprKind::Arithmetic { first, rest } => {
                self.arithmetic(*first, rest, scope, context)?
            }
            ExprKind::Compare(a, _, b) if scope.ty(*a) == Ty::Time || scope.ty(*b) == Ty::Time => {
                self.compare_times(expr, scope, context)?
            }
            ExprKind::In(a, _) if scope.ty(*a) == Ty::Time => {
                self.compare_times(expr, scope, context)?
            }
            ExprKind::Compare(a, comparison, b) => {
                self.compare(*a, *comparison, *b, scope, context)?
            }
            ExprKind::In(member, domain) => self.membership(*member, domain, scope, context)?,
            ExprKind::Not(inner) => {
                let inner = self.formula(*inner, scope, context)?;
                self.model.exprs.not(inner)
            }
            ExprKind::And(all) => self.chain(all, |_| Chained::Conjunct, scope, context)?,
            ExprKind::Or(all) => self.chain(all, |_| Chained::Disjunct, scope, context)?,
            ExprKind::Implies(all) => {
                let role =
                    |at| if at + 1 < all.len() { Chained::Antecedent } else { Chained::Disjunct };
                self.chain(all, role, scope, context)?
            }
            ExprKind::Iff(all) => {
                all.iter().try_fold(ExprId::TRUE, |so_far, &next| -> Fallible<_> {
                    let next = self.formula(next, scope, context)?;
                    Ok(self.model.exprs.equal(so_far, next))
                })?
            }
            ExprKind::If { arms, otherwise } => {
                self.conditional(arms, *otherwise, scope, context)?
            }
            ExprKind::Quantified { quantifier, name, binder, body } => match binder {
                Binder::In(domain) if !super::timed::is_time(domain, scope) => {
                    let elements = self.elements(domain, scope, context, span)?;
                    self.quantified(*quantifier, name, elements, *body, scope, context)?
                }
                Binder::In(_) | Binder::Compared(..) => self.over_time(expr, scope, context)?,
            },
            ExprKind::At { formula, time } => self.at(expr, *formula, *time, scope, context)?,
            ExprKind::Since(p, q) => self.since(expr, *p, *q, scope, context)?,
            ExprKind::Ctl(..)
            | ExprKind::Until(..)
            | ExprKind::Necessarily(..)
            | ExprKind::Possibly(..) => self.logic_operator(expr, scope, context)?,
            ExprKind::Text(_) | ExprKind::Error => return misplaced(span, "this", "write a value"),
        };
        if self.model.exprs.sort(value) == Sort::Bool && !self.model.exprs.is_constant(value) {
            self.wording.note(value, expr, scope);
        }
        Ok(value)
    }

    /// What a false constant guards is not lowered, so it may name what does not exist for these
    /// indices. `observed` counts every mention, so there nothing is skipped.
    fn skips(condition: ExprId, context: Context) -> bool {
        condition == ExprId::FALSE && context.observer.is_none()
    }

    fn chain(
        &mut self,
        all: &[ast::ExprId],
        role: impl Fn(usize) -> Chained,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let (mut guard, mut operands) = (Guard::of(ExprId::TRUE), Vec::with_capacity(all.len()));
        for (position, &expr) in all.iter().enumerate() {
            let from = self.pending.len();
            let value = self.formula(expr, scope, context)?;
            self.protect(from, &mut guard);
            let (operand, go_on) = match role(position) {
                Chained::Conjunct => (value, value),
                Chained::Disjunct => (value, self.model.exprs.not(value)),
                Chained::Antecedent => {
                    self.note_antecedent(value, scope.span_of(expr), context);
                    (self.model.exprs.not(value), value)
                }
            };
            operands.push(operand);
            guard.add(go_on);
            if Self::skips(go_on, context) {
                break;
            }
        }
        Ok(if role(0) == Chained::Conjunct {
            self.model.exprs.and(operands)
        } else {
            self.model.exprs.or(operands)
        })
    }

    fn conditional(
        &mut self,
        arms: &[(ast::ExprId, ast::ExprId)],
        otherwise: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let (mut guard, mut lowered, mut last) = (Guard::of(ExprId::TRUE), Vec::new(), None);
        for &(condition, value) in arms {
            let from = self.pending.len();
            let condition = self.formula(condition, scope, context)?;
            if !Self::skips(condition, context) {
                let inner = self.pending.len();
                lowered.push((condition, self.expr(value, scope, context)?));
                self.protect(inner, &mut Guard::of(condition));
            }
            self.protect(from, &mut guard);
            let go_on = self.model.exprs.not(condition);
            guard.add(go_on);
            if Self::skips(go_on, context) {
                last = lowered.pop().map(|(_, value)| value);
                break;
            }
        }
        let from = self.pending.len();
        let last = last.map_or_else(|| self.expr(otherwise, scope, context), Ok)?;
        self.protect(from, &mut guard);
        Ok(lowered.into_iter().rfold(last, |rest, (condition, value)| {
            self.model.exprs.if_else(condition, value, rest)
        }))
    }

    fn compare(
        &mut self,
        a: ast::ExprId,
        comparison: Comparison,
        b: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let (x, y) = (self.expr(a, scope, context)?, self.expr(b, scope, context)?);
        let (x, y) = (self.beside(x, a, y, b, scope)?, self.beside(y, b, x, a, scope)?);
        let exprs = &mut self.model.exprs;
        Ok(match comparison {
            Comparison::Equal => exprs.equal(x, y),
            Comparison::NotEqual => {
                let equal = exprs.equal(x, y);
                exprs.not(equal)
            }
            Comparison::Less => exprs.less(x, y),
            Comparison::LessOrEqual => exprs.at_most(x, y),
            Comparison::Greater => exprs.less(y, x),
            Comparison::GreaterOrEqual => exprs.at_most(y, x),
        })
    }

    /// Checks a value against the variable of `self` that it is compared with, and reads an enum
    /// value's name in that variable's enum.
    fn beside(
        &mut self,
        value: ExprId,
        expr: ast::ExprId,
        other: ExprId,
        other_expr: ast::ExprId,
        scope: &Scope<'p>,
    ) -> Fallible<ExprId> {
        let mut cell = other;
        while let Expr::Select(_, entries) = &self.model.exprs[cell] {
            cell = entries[0];
        }
        let (Ty::Other, Expr::Var(var)) = (scope.ty(other_expr), &self.model.exprs[cell]) else {
            return Ok(value);
        };
        let variable = &self.model[*var];
        if let (ExprKind::Name(name), Domain::Enum(values)) = (scope.kind(expr), &variable.domain)
            && let Some(Target::Value { .. }) = scope.target(name)
            && let Some(position) = values.iter().position(|value| *value == name.text)
        {
            return Ok(self.model.exprs.int(position as i64));
        }
        let fits = match (scope.ty(expr), &variable.domain) {
            (Ty::Other, _) | (Ty::Int | Ty::Real, Domain::Range { .. }) => true,
            (ty, domain) => self.domain_of(ty).as_ref() == Some(domain),
        };
        if fits {
            return Ok(value);
        }
        let message = format!("this cannot be compared with `{}`", variable.name);
        error(
            Code::UnfitExpression,
            message,
            scope.span_of(expr),
            "this has another type",
            "compare values of one type",
        )
    }

    fn membership(
        &mut self,
        member: ast::ExprId,
        domain: &'p ast::Domain,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let value = self.expr(member, scope, context)?;
        match domain {
            ast::Domain::Named(name) => {
                let (min, max) = self.named_domain(name, scope)?.bounds();
                Ok(self.model.exprs.within(value, min, max))
            }
            ast::Domain::Range(from, to) => {
                let (from, to) =
                    (self.expr(*from, scope, context)?, self.expr(*to, scope, context)?);
                let sides =
                    [self.model.exprs.at_most(from, value), self.model.exprs.at_most(value, to)];
                Ok(self.model.exprs.and(sides))
            }
            ast::Domain::Set(all) => {
                let mut tests = Vec::new();
                for &each in all {
                    let other = self.expr(each, scope, context)?;
                    let other = self.beside(other, each, value, member, scope)?;
                    tests.push(self.model.exprs.equal(value, other));
                }
                Ok(self.model.exprs.or(tests))
            }
        }
    }

    pub(super) fn elements(
        &mut self,
        domain: &'p ast::Domain,
        scope: &Scope<'p>,
        context: Context,
        span: agentc_base::Span,
    ) -> Fallible<Vec<Element>> {
        let (domain, ends) = match domain {
            ast::Domain::Named(name) => (self.named_domain(name, scope)?, None),
            ast::Domain::Range(from, to) => {
                let (from, to) =
                    (self.expr(*from, scope, context)?, self.expr(*to, scope, context)?);
                let bounds = |end| {
                    self.model.exprs.sort(end).bounds().unwrap_or((-Sort::LARGEST, Sort::LARGEST))
                };
                match (bounds(from).0, bounds(to).1) {
                    (min, max) if min > max => return Ok(Vec::new()),
                    (min, max) => (Domain::Range { min, max }, Some((from, to))),
                }
            }
            ast::Domain::Set(all) => return self.set_elements(all, scope, context),
        };
        self.spend(domain.size(), span)?;
        let exprs = &mut self.model.exprs;
        let element = |value| {
            let value = exprs.value(value, domain.sort());
            let sides =
                ends.map(|(from, to)| [exprs.at_most(from, value), exprs.at_most(value, to)]);
            let present = sides.map_or(ExprId::TRUE, |sides| exprs.and(sides));
            Element { present, value, domain: Some(domain.clone()) }
        };
        Ok(domain.values().map(element).collect())
    }

    /// A value that is listed twice counts once.
    fn set_elements(
        &mut self,
        all: &[ast::ExprId],
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<Vec<Element>> {
        let mut elements: Vec<Element> = Vec::new();
        for &each in all {
            let value = self.expr(each, scope, context)?;
            self.spend(elements.len() as u64, scope.span_of(each))?;
            let repeats: Vec<ExprId> =
                elements.iter().map(|other| self.model.exprs.equal(other.value, value)).collect();
            let repeated = self.model.exprs.or(repeats);
            elements.push(Element {
                present: self.model.exprs.not(repeated),
                value,
                domain: self.domain_of(scope.ty(each)),
            });
        }
        Ok(elements)
    }

    /// Every element is evaluated, so none protects another from a fault.
    fn quantified(
        &mut self,
        quantifier: Quantifier,
        name: &'p ast::Name,
        elements: Vec<Element>,
        body: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let mut operands = Vec::with_capacity(elements.len());
        let absent = match quantifier {
            Quantifier::Forall => ExprId::TRUE,
            Quantifier::Exists | Quantifier::Count => ExprId::FALSE,
            Quantifier::Sum => self.model.exprs.int(0),
        };
        for Element { present, value, domain } in elements {
            let (inner, from) =
                (scope.bind(name, Binding::Value(value, domain)), self.pending.len());
            let value = match quantifier {
                Quantifier::Sum => self.expr(body, &inner, context)?,
                Quantifier::Forall | Quantifier::Exists | Quantifier::Count => {
                    self.formula(body, &inner, context)?
                }
            };
            if present != ExprId::TRUE {
                self.protect(from, &mut Guard::of(present));
            }
            operands.push(self.model.exprs.if_else(present, value, absent));
        }
        Ok(match quantifier {
            Quantifier::Forall => self.model.exprs.and(operands),
            Quantifier::Exists => self.model.exprs.or(operands),
            Quantifier::Count | Quantifier::Sum => self.model.exprs.sum(operands),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Chained {
    Conjunct,
    Disjunct,
    Antecedent,
}
