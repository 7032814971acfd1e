//! Expressions. The checks of an expression are left pending for its statement.

pub mod argument;
pub mod arithmetic;
pub mod belief;
pub mod call;
mod compare;
mod connective;
pub mod constant;
pub mod data;
pub mod names;
pub mod perception;
pub mod predicate;
pub mod quantifier;
mod spelling;
pub mod types;

use agentc_base::Span;
use agentc_rules::{ExprId, Sort, Unary};
use agentc_semantics::typed::{Expr, ExprKind, Ty};

use crate::build::{optional, variables, words};
use crate::time::{Here, reward, settle};
use crate::world;
use crate::{Context, Fallible, Hazard, Mistake, OutOfPlace, Reader, Scope};

/// One of the ways below to lower an expression.
pub type Lower<'p> = fn(&mut Context<'p>, &'p Expr, &Scope<'p>) -> Fallible<ExprId>;

/// An expression that has a value in one state.
pub fn value<'p>(cx: &mut Context<'p>, expr: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    let from = cx.checks.mark();
    let value = lower(cx, expr, scope)?;
    settle::plain(cx, value, from, expr.span, scope.reader)
}

/// The same, where `none` is no fault.
pub fn value_or_none<'p>(
    cx: &mut Context<'p>,
    expr: &'p Expr,
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    let from = cx.checks.mark();
    let value = or_none(cx, expr, scope)?;
    settle::plain(cx, value, from, expr.span, scope.reader)
}

/// A [`value`] that is true or false.
pub fn condition<'p>(cx: &mut Context<'p>, expr: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    let value = value(cx, expr, scope)?;
    expect_truth(cx, value, expr.span)
}

/// A condition that may be left out.
pub fn when<'p>(
    cx: &mut Context<'p>,
    expr: &'p Option<Expr>,
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    expr.as_ref().map_or(Ok(ExprId::TRUE), |expr| condition(cx, expr, scope))
}

/// Like [`lower`], for a truth value.
pub fn formula<'p>(cx: &mut Context<'p>, expr: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    let value = lower(cx, expr, scope)?;
    expect_truth(cx, value, expr.span)
}

/// The type of a variable of `self` is known only here.
fn expect_truth(cx: &Context, value: ExprId, span: Span) -> Fallible<ExprId> {
    if cx.model.exprs.sort(value) == Sort::Bool {
        Ok(value)
    } else {
        Mistake::NotATruthValue.at(span)
    }
}

pub fn each<'p>(cx: &mut Context<'p>, all: &'p [Expr], scope: &Scope<'p>) -> Fallible<Vec<ExprId>> {
    all.iter().map(|expr| lower(cx, expr, scope)).collect()
}

/// The arguments of a call, each with its place. Their parameters decide whether they may be `none`.
pub fn arguments<'p>(
    cx: &mut Context<'p>,
    all: &'p [Expr],
    scope: &Scope<'p>,
    lower: Lower<'p>,
) -> Fallible<Vec<(ExprId, Span)>> {
    all.iter().map(|expr| Ok((lower(cx, expr, scope)?, expr.span))).collect()
}

/// Any expression. Formulas of other logics are left in it as stand-ins, and `none` is a fault.
pub fn lower<'p>(cx: &mut Context<'p>, expr: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    let value = or_none(cx, expr, scope)?;
    Ok(plain(cx, value, expr, scope))
}

fn plain(cx: &mut Context, value: ExprId, expr: &Expr, scope: &Scope) -> ExprId {
    let hazard = |cx: &Context| Hazard::ReadsNone(words::of(cx, expr.span, scope));
    let stand_in =
        |cx: &mut Context| if expr.ty == Ty::Bool { ExprId::FALSE } else { cx.model.exprs.int(0) };
    optional::plain(cx, value, expr.span, hazard).unwrap_or_else(|| stand_in(cx))
}

/// Like [`lower`], but an optional stays one.
pub fn or_none<'p>(cx: &mut Context<'p>, expr: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    let span = expr.span;
    cx.spend(1, span)?;
    let mut here = Here { cx, scope, span };
    let value = match &expr.kind {
        ExprKind::Bool(value) => Ok(cx.model.exprs.truth(*value)),
        ExprKind::Number(digits) => arithmetic::literal(cx, digits, span),
        ExprKind::Value(_, index) => Ok(cx.model.exprs.int(*index as i64)),
        ExprKind::Now => OutOfPlace::Now.at(span),
        ExprKind::None => Ok(optional::none(cx)),
        ExprKind::Brackets(inner) => or_none(cx, inner, scope),
        ExprKind::Bound(binder) => names::bound(cx, *binder, scope, span),
        ExprKind::Const(id) => constant::of_const(cx, *id),
        ExprKind::Lookup(id, cell) => data::lookup(cx, *id, cell, scope),
        ExprKind::Record(id, values) => data::record(cx, *id, values, scope),
        ExprKind::Field(owner, name) => data::field(cx, owner, name, scope).map(|(value, _)| value),
        ExprKind::Param(param) => names::param(cx, param, scope),
        ExprKind::WorldVariable(variable) => names::world_variable(cx, variable, scope),
        ExprKind::Def(it) => call::def(cx, it, scope, span),
        ExprKind::OfAgent(owner, it) => predicate::lower(cx, owner, it, scope, span),
        ExprKind::Enabled(event) => call::enabled(cx, event, scope),
        ExprKind::Happens(event) => world::happens(cx, event, scope, span),
        ExprKind::Before(inner) if scope.reader == Reader::Act => {
            variables::as_ended(cx, Reader::Act, |cx| or_none(cx, inner, scope))
        }
        ExprKind::Before(inner) if scope.earning && !scope.remembering => {
            reward::before(cx, inner, scope)
        }
        ExprKind::Before(inner) if scope.is_question() => here.before(inner),
        ExprKind::Before(_) => OutOfPlace::Before.at(span),
        ExprKind::Original(inner) if scope.reader == Reader::Near => {
            value_or_none(cx, inner, &scope.by(Reader::Tick))
                .map(|it| variables::read_before(cx, it, |_| true))
        }
        ExprKind::Original(_) => OutOfPlace::Original.at(span),
        ExprKind::Negate(inner) => {
            lower(cx, inner, scope).map(|it| cx.model.exprs.unary(Unary::Negate, it))
        }
        ExprKind::Arithmetic(first, rest) => arithmetic::chain(cx, first, rest, scope),
        ExprKind::Function(function, arguments) => each(cx, arguments, scope)
            .map(|all| arithmetic::function(cx, *function, all, scope, span)),
        ExprKind::Compare(comparison, sides) => compare::sides(cx, *comparison, sides, scope),
        ExprKind::In(member, values) => compare::membership(cx, member, values, scope),
        ExprKind::Not(inner) => formula(cx, inner, scope).map(|it| cx.model.exprs.not(it)),
        ExprKind::Chain(it, all) => connective::chain(cx, *it, all, scope),
        ExprKind::If(arms, otherwise) => connective::conditional(cx, arms, otherwise, scope),
        ExprKind::Quantified(it, binders, body) => {
            quantifier::lower(cx, *it, binders, body, scope, span)
        }
        ExprKind::Past(operator, p, count) => here.past(*operator, p, count.as_deref()),
        ExprKind::Since(sides) => here.since(sides),
        ExprKind::Last(parts) => here.last(parts),
        ExprKind::At(parts) => here.at(parts),
        ExprKind::CompareTimes(comparison, sides) => here.compare(*comparison, sides),
        ExprKind::TimeIn(time, values) => here.membership(time, values),
        ExprKind::OverTime(it) => here.quantified(it),
        ExprKind::Logic(operator, operands) => here.logic(operator, operands),
        ExprKind::Within(parts) => here.within(parts),
        ExprKind::Group(operator, p, agents) => here.group(*operator, p, agents),
        ExprKind::Expectation(extreme, parts) => here.expectation(*extreme, parts),
        ExprKind::Probability(extreme, path) => here.probability(*extreme, path),
    }?;
    // A def's parameter may be plain where its argument is not.
    let value = if expr.may_be_none { value } else { plain(cx, value, expr, scope) };
    if cx.model.exprs.sort(value) == Sort::Bool && !cx.model.exprs.is_constant(value) {
        cx.wording.note(value, span, scope);
    }
    Ok(value)
}
