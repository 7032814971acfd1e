//! Times, and formulas with time variables.

use agentc_base::Span;
use agentc_rules::{ExprId, Term, Ttl};
use agentc_semantics::typed::{
    Comparison, Expr, ExprKind, Operator, OverTime, Quantifier, Times, Ty, Values,
};

use crate::build::stand_in;
use crate::expr::{self, call, constant};
use crate::time::moments::{self, NOW, START, not, shifted};
use crate::time::{past, settle, unfold};
use crate::{Binding, Context, Fallible, OutOfPlace, Scope};

pub fn term<'p>(cx: &mut Context<'p>, time: &'p Expr, scope: &Scope<'p>) -> Fallible<Term> {
    let (program, not_a_time) = (cx.program, || OutOfPlace::NotATime.at(time.span));
    match time.bare() {
        _ if time.ty == Ty::Int => Ok(shifted(START, constant::int(cx, time, scope)?)),
        ExprKind::Now => Ok(NOW),
        ExprKind::Arithmetic(first, rest) => {
            let (mut base, mut offset) = (None, 0_i64);
            let rest = rest.iter().map(|(operator, operand)| (*operator, operand));
            for (operator, operand) in std::iter::once((Operator::Add, &**first)).chain(rest) {
                match operator {
                    Operator::Add if operand.ty == Ty::Time && base.is_none() => {
                        base = Some(term(cx, operand, scope)?)
                    }
                    Operator::Add => {
                        offset = offset.saturating_add(constant::int(cx, operand, scope)?)
                    }
                    Operator::Subtract => {
                        offset = offset.saturating_sub(constant::int(cx, operand, scope)?)
                    }
                    _ => return not_a_time(),
                }
            }
            base.map_or_else(not_a_time, |base| Ok(shifted(base, offset)))
        }
        ExprKind::Bound(binder) => match scope.binding(*binder) {
            Some(Binding::Time(term)) => Ok(*term),
            Some(Binding::Argument(argument, caller)) => term(cx, argument, caller),
            _ => not_a_time(),
        },
        ExprKind::Def(it) => {
            let inner = call::def_scope(cx, it, scope.owner, scope);
            cx.nested(time.span, |cx| term(cx, &program[it.def].body, &inner))
        }
        _ => not_a_time(),
    }
}

/// The first and the last of the times.
pub fn bounds<'p>(
    cx: &mut Context<'p>,
    times: &'p Times,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<(Option<Term>, Option<Term>)> {
    Ok(match times {
        Times::In(Values::Type(_)) => (None, None),
        Times::In(Values::Range(ends)) => {
            (Some(term(cx, &ends[0], scope)?), Some(term(cx, &ends[1], scope)?))
        }
        Times::In(Values::Set(_)) | Times::Compared(Comparison::NotEqual, _) => {
            return OutOfPlace::TimeBinder.at(span);
        }
        Times::Compared(comparison, bound) => {
            let bound = term(cx, bound, scope)?;
            match comparison {
                Comparison::Less => (None, Some(shifted(bound, -1))),
                Comparison::LessOrEqual => (None, Some(bound)),
                Comparison::Greater => (Some(shifted(bound, 1)), None),
                Comparison::GreaterOrEqual => (Some(bound), None),
                Comparison::Equal | Comparison::NotEqual => (Some(bound), Some(bound)),
            }
        }
    })
}

/// The stand-in for a statement.
fn statement<'p>(
    cx: &mut Context<'p>,
    scope: &Scope<'p>,
    span: Span,
    make: impl FnOnce(&mut Context<'p>, &Scope<'p>) -> Fallible<Ttl>,
) -> Fallible<ExprId> {
    past::across_ticks(cx, scope, span, |cx, scope| {
        let statement = make(cx, scope)?;
        stand_in::add_timed(cx, statement, past::origin(cx, scope, span))
    })
}

fn between(low: Term, time: Term, high: Term) -> Ttl {
    Ttl::And(vec![Ttl::AtMost(low, time), Ttl::AtMost(time, high)])
}

pub fn compare<'p>(
    cx: &mut Context<'p>,
    comparison: Comparison,
    [a, b]: &'p [Expr; 2],
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    statement(cx, scope, span, |cx, scope| {
        let (a, b) = (term(cx, a, scope)?, term(cx, b, scope)?);
        Ok(match comparison {
            Comparison::Equal => between(b, a, b),
            Comparison::NotEqual => not(between(b, a, b)),
            Comparison::Less => Ttl::AtMost(shifted(a, 1), b),
            Comparison::LessOrEqual => Ttl::AtMost(a, b),
            Comparison::Greater => Ttl::AtMost(shifted(b, 1), a),
            Comparison::GreaterOrEqual => Ttl::AtMost(b, a),
        })
    })
}

pub fn membership<'p>(
    cx: &mut Context<'p>,
    time: &'p Expr,
    values: &'p Values,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    statement(cx, scope, span, |cx, scope| {
        let time = term(cx, time, scope)?;
        Ok(match values {
            Values::Type(_) => Ttl::AtMost(START, time),
            Values::Range(ends) => {
                between(term(cx, &ends[0], scope)?, time, term(cx, &ends[1], scope)?)
            }
            Values::Set(all) => {
                let equal = |each| term(cx, each, scope).map(|each| between(each, time, each));
                Ttl::Or(all.iter().map(equal).collect::<Fallible<_>>()?)
            }
        })
    })
}

pub fn at<'p>(
    cx: &mut Context<'p>,
    [p, time]: &'p [Expr; 2],
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    statement(cx, scope, span, |cx, scope| {
        let (value, time) = (past::remembered(cx, p, scope)?, term(cx, time, scope)?);
        Ok(moments::at(&unfold::ttl(cx, value, span)?, time))
    })
}

/// A `forall` with no last time, as in a behaviour's long form, makes its variable the `now` of its body.
pub fn quantified<'p>(
    cx: &mut Context<'p>,
    OverTime { quantifier, name, over, body }: &'p OverTime,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    let universal = match quantifier {
        Quantifier::Forall => true,
        Quantifier::Exists => false,
        Quantifier::Count | Quantifier::Sum | Quantifier::Min | Quantifier::Max => {
            return OutOfPlace::CountOverTime.at(span);
        }
    };
    statement(cx, scope, span, |cx, scope| {
        let (from, to) = bounds(cx, over, scope, span)?;
        let (time, term) = cx.formulas.time_variables.fresh();
        let moves_now = universal && to.is_none();
        let lower = if moves_now { past::remembered } else { expr::formula };
        let value = lower(cx, body, &scope.bind(name, Binding::Time(term)))?;
        settle::refuse_fleeting(cx, value, span)?;
        let body = unfold::ttl(cx, value, span)?;
        let body = if moves_now { moments::at(&body, term) } else { body };
        let exists = |body| Ttl::Exists { time, from, to, body: Box::new(body) };
        Ok(if universal { not(exists(not(body))) } else { exists(body) })
    })
}
