//! Comparisons, and `in`.

use agentc_rules::{Domain, Expr as Node, ExprId, Exprs};
use agentc_semantics::typed::{Comparison, Expr, ExprKind, Ty, Values};

use crate::build::optional;
use crate::expr::{self, types};
use crate::{Context, Fallible, Mistake, Scope};

pub fn sides<'p>(
    cx: &mut Context<'p>,
    comparison: Comparison,
    [a, b]: &'p [Expr; 2],
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
    let lower = if is_equality { expr::or_none } else { expr::lower };
    let (x, y) = (lower(cx, a, scope)?, lower(cx, b, scope)?);
    let (x, y) = (beside(cx, (x, a), (y, b))?, beside(cx, (y, b), (x, a))?);
    let equal = if is_equality { optional::equal(cx, x, y) } else { ExprId::FALSE };
    let exprs = &mut cx.model.exprs;
    Ok(match comparison {
        Comparison::Equal => equal,
        Comparison::NotEqual => exprs.not(equal),
        Comparison::Less => exprs.less(x, y),
        Comparison::LessOrEqual => exprs.at_most(x, y),
        Comparison::Greater => exprs.less(y, x),
        Comparison::GreaterOrEqual => exprs.at_most(y, x),
    })
}

/// Checks a value against the variable of `self` that it is compared with, and reads an enum
/// value's name in that variable's enum.
fn beside(
    cx: &mut Context,
    (value, written): (ExprId, &Expr),
    (mut cell, other): (ExprId, &Expr),
) -> Fallible<ExprId> {
    while let Node::Select(_, entries) = &cx.model.exprs[cell] {
        cell = entries[0];
    }
    let (Ty::Open, &Node::Var(var)) = (other.ty, &cx.model.exprs[cell]) else { return Ok(value) };
    let variable = &cx.model[var];
    if let (&ExprKind::Value(of, index), Domain::Enum(values)) = (written.bare(), &variable.domain)
        && let Some(position) = values.iter().position(|value| *value == cx.program[of][index])
    {
        return Ok(cx.model.exprs.int(position as i64));
    }
    match (written.ty, &variable.domain) {
        (Ty::Open, _) | (Ty::Int | Ty::Real, Domain::Range { .. } | Domain::Real) => Ok(value),
        (ty, domain) if types::of(cx, ty).as_ref() == Some(domain) => Ok(value),
        _ => Mistake::Incomparable { variable: variable.name.clone() }.at(written.span),
    }
}

pub fn membership<'p>(
    cx: &mut Context<'p>,
    member: &'p Expr,
    values: &'p Values,
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    match values {
        Values::Type(ty) => {
            let domain = types::domain(cx, ty, scope)?;
            let lower = if domain.none().is_some() { expr::or_none } else { expr::lower };
            let (value, (min, max)) = (lower(cx, member, scope)?, domain.plain().bounds());
            let parts = optional::split(cx, value);
            let inside = parts.plain.map(|plain| cx.model.exprs.within(plain, min, max));
            Ok(cx.model.exprs.or([parts.is_none].into_iter().chain(inside)))
        }
        Values::Range(ends) => {
            let value = expr::lower(cx, member, scope)?;
            let ends = [expr::lower(cx, &ends[0], scope)?, expr::lower(cx, &ends[1], scope)?];
            Ok(between(&mut cx.model.exprs, ends, value))
        }
        Values::Set(all) => {
            let (value, mut tests) = (expr::or_none(cx, member, scope)?, Vec::new());
            for each in all {
                let other = expr::or_none(cx, each, scope)?;
                let other = beside(cx, (other, each), (value, member))?;
                tests.push(optional::equal(cx, value, other));
            }
            Ok(cx.model.exprs.or(tests))
        }
    }
}

pub fn between(exprs: &mut Exprs, [from, to]: [ExprId; 2], value: ExprId) -> ExprId {
    let sides = [exprs.at_most(from, value), exprs.at_most(value, to)];
    exprs.and(sides)
}
