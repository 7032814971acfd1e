//! The past operators.

use agentc_base::Span;
use agentc_rules::{Domain, ExprId, Ttl};
use agentc_semantics::typed::{Expr, ExprKind, PastOperator};

use crate::build::stand_in::{self, Traits};
use crate::build::{checks, optional, variables, words};
use crate::context::BIT_LIMIT;
use crate::expr::{self, constant, types};
use crate::time::memory::{Origin, Sight, Worded};
use crate::time::moments::{NOW, at, shifted};
use crate::time::{settle, unfold};
use crate::{Binding, Context, Fallible, Mistake, OutOfPlace, Reader, Scope, Target};

/// `times` over a time variable's formula becomes this many nested quantifiers at most.
const MOST_TIMES_IN_TTL: u32 = 32;

/// Lowers a formula that reads other ticks, where its reader may have one.
pub fn across_ticks<'p>(
    cx: &mut Context<'p>,
    scope: &Scope<'p>,
    span: Span,
    lower: impl FnOnce(&mut Context<'p>, &Scope<'p>) -> Fallible<ExprId>,
) -> Fallible<ExprId> {
    match scope.reader {
        _ if scope.observer.is_some() => OutOfPlace::PastInObserved.at(span),
        Reader::Constant => Mistake::NotConstant.at(span),
        Reader::Case => OutOfPlace::PastInCase.at(span),
        Reader::Guard => OutOfPlace::PastInGuard.at(span),
        Reader::Act => variables::as_ended(cx, Reader::Act, |cx| {
            let from = cx.checks.mark();
            let value = lower(cx, &scope.by(Reader::Tick).remembered())?;
            settle::plain(cx, value, from, span, Reader::Tick)
        }),
        Reader::Tick | Reader::Near => lower(cx, &scope.remembered()),
        Reader::Agent(agent) | Reader::Ascription(agent) | Reader::Behaviour(agent) => {
            if cx.model[agent].awake.is_some() {
                return OutOfPlace::PastAsleep.at(span);
            }
            let value = lower(cx, &scope.remembered())?;
            if !scope.remembering {
                settle::refuse_present_variables(cx, value, scope.reader, span)?;
            }
            Ok(value)
        }
    }
}

pub fn origin(cx: &Context, scope: &Scope, span: Span) -> Origin {
    Origin { agent: scope.reader.agent(), indices: scope.indices(&cx.model.exprs), span }
}

/// A formula that is read at other ticks, so that its checks apply at every one.
pub fn remembered<'p>(cx: &mut Context<'p>, p: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    let from = cx.checks.mark();
    let value = expr::formula(cx, p, scope)?;
    settle::refuse_fleeting(cx, value, p.span)?;
    settle::defer_checks(cx, from, p.span)?;
    Ok(value)
}

/// The operand of a past operator, compiled to a condition unless it needs a time variable from outside.
fn operand<'p>(cx: &mut Context<'p>, p: &'p Expr, scope: &Scope<'p>) -> Fallible<Worded> {
    let mut value = remembered(cx, p, scope)?;
    if cx.traits(value).any(Traits::LOGIC | Traits::PROBABILITY) || stand_in::is_past(cx, value) {
        value = settle::plain(cx, value, cx.checks.mark(), p.span, Reader::Tick)?;
    }
    Ok(Worded { expr: value, text: words::of(cx, p.span, scope), sight: sight(cx, p, scope) })
}

fn sight(cx: &Context, p: &Expr, scope: &Scope) -> Option<Sight> {
    let words = |(p, scope): Written| words::of(cx, p.span, scope);
    let kept = || negated(observed(negated((p, scope))?)?).map(words).map(Sight::Uncontradicted);
    observed((p, scope)).map(words).map(Sight::Observed).or_else(kept)
}

type Written<'a> = (&'a Expr, &'a Scope<'a>);

/// The argument as the caller wrote it, if the expression is a def's parameter.
fn as_written((p, scope): Written) -> Written {
    match p.kind {
        ExprKind::Bound(binder)
            if let Some(Binding::Argument(argument, caller)) = scope.binding(binder) =>
        {
            as_written((argument, caller))
        }
        _ => (p, scope),
    }
}

fn negated(written: Written) -> Option<Written> {
    let (Expr { kind: ExprKind::Not(p), .. }, scope) = as_written(written) else { return None };
    Some((p, scope))
}

fn observed(written: Written) -> Option<Written> {
    let (p, scope) = as_written(written);
    let ExprKind::OfAgent(_, predicate) = &p.kind else { return None };
    Some((predicate.sight()?, scope))
}

pub fn operator<'p>(
    cx: &mut Context<'p>,
    operator: PastOperator,
    p: &'p Expr,
    count: Option<&'p Expr>,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    let value = across_ticks(cx, scope, span, |cx, scope| {
        let mut p = operand(cx, p, scope)?;
        if operator == PastOperator::Historically {
            p = Worded::new(cx.model.exprs.not(p.expr), words::negated(&p.text));
        }
        let origin = origin(cx, scope, span);
        let lower = |cx: &mut Context<'p>, count| memory(cx, operator, &p, count, &origin);
        let value = match count {
            Some(count) => {
                constant::for_count(cx, count, scope, |cx, count| lower(cx, Some(count)))?
            }
            None => lower(cx, None)?,
        };
        Ok(if operator == PastOperator::Historically { cx.model.exprs.not(value) } else { value })
    })?;
    Ok(words::phrase(cx, value, span, scope))
}

/// For `historically` it gives `once`.
fn memory(
    cx: &mut Context,
    operator: PastOperator,
    p: &Worded,
    count: Option<u32>,
    origin: &Origin,
) -> Fallible<ExprId> {
    let latches = count.filter(|_| operator == PastOperator::Previously).map_or(1, u64::from);
    let value = if cx.traits(p.expr).any(Traits::TIMED) {
        timed_operator(cx, operator, p.expr, count, origin.clone())?
    } else {
        if latches > BIT_LIMIT {
            cx.reserve_bits(u64::MAX, origin.span)?;
        }
        let (memory, model) = (&mut cx.formulas.memory, &mut cx.model);
        match (operator, count) {
            (PastOperator::Previously, _) => {
                memory.previously(model, p, count.unwrap_or(1), origin)
            }
            (PastOperator::Times, _) => memory.times(model, p, count.unwrap_or(1), origin),
            (_, Some(ticks)) => memory.within(model, p, ticks, origin),
            (_, None) => memory.once(model, p, origin),
        }
    };
    cx.spend(latches, origin.span)?;
    cx.reserve_bits(0, origin.span)?;
    Ok(value)
}

fn timed_operator(
    cx: &mut Context,
    operator: PastOperator,
    p: ExprId,
    count: Option<u32>,
    origin: Origin,
) -> Fallible<ExprId> {
    let p = unfold::ttl(cx, p, origin.span)?;
    let ago = |ticks: u32| shifted(NOW, -i64::from(ticks));
    let statement = match (operator, count) {
        (PastOperator::Previously, _) => at(&p, ago(count.unwrap_or(1))),
        (PastOperator::Times, Some(cap @ ..=MOST_TIMES_IN_TTL)) => {
            let (mut at_least, mut counts) = (Ttl::Const(true), Vec::new());
            for count in 0..cap {
                let earlier = if count == 0 { at_least } else { at(&at_least, ago(1)) };
                let once_more = |_: &mut _, time| Ttl::And(vec![at(&p, time), at(&earlier, time)]);
                at_least = cx.formulas.time_variables.sometime(None, Some(NOW), once_more);
                counts.push(stand_in::add_timed(cx, at_least.clone(), origin.clone())?);
            }
            return Ok(cx.model.exprs.sum(counts));
        }
        (PastOperator::Times, _) => {
            return Mistake::CapTooLarge { most: MOST_TIMES_IN_TTL }.at(origin.span);
        }
        _ => cx.formulas.time_variables.sometime(count.map(ago), Some(NOW), |_, time| at(&p, time)),
    };
    stand_in::add_timed(cx, statement, origin)
}

pub fn since<'p>(
    cx: &mut Context<'p>,
    [p, q]: &'p [Expr; 2],
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    let value = across_ticks(cx, scope, span, |cx, scope| {
        let (p, q) = (operand(cx, p, scope)?, operand(cx, q, scope)?);
        let origin = origin(cx, scope, span);
        if !(cx.traits(p.expr) | cx.traits(q.expr)).any(Traits::TIMED) {
            return Ok(cx.formulas.memory.since(&mut cx.model, &p, &q, &origin));
        }
        let (p, q) = (unfold::ttl(cx, p.expr, span)?, unfold::ttl(cx, q.expr, span)?);
        let statement = cx.formulas.time_variables.sometime(None, Some(NOW), |times, start| {
            Ttl::And(vec![at(&q, start), times.throughout(shifted(start, 1), Some(NOW), &p)])
        });
        stand_in::add_timed(cx, statement, origin)
    })?;
    Ok(words::phrase(cx, value, span, scope))
}

/// `last(e, p)`
pub fn last<'p>(
    cx: &mut Context<'p>,
    [e, p]: &'p [Expr; 2],
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    across_ticks(cx, scope, span, |cx, scope| {
        let holds = remembered(cx, p, scope)?;
        let from = cx.checks.mark();
        let holds = settle::plain(cx, holds, from, p.span, Reader::Tick)?;
        let (number, domain) = kept(cx, e, holds, scope, span)?;
        let (text, origin) = (words::of(cx, span, scope), origin(cx, scope, span));
        let number =
            cx.formulas.memory.last(&mut cx.model, [number, holds], &domain, text, &origin);
        Ok(optional::decode(cx, &domain, number))
    })
}

/// `before(e)` in a question.
pub fn before<'p>(
    cx: &mut Context<'p>,
    e: &'p Expr,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    across_ticks(cx, scope, span, |cx, scope| {
        let (number, domain) = kept(cx, e, ExprId::TRUE, scope, span)?;
        let (text, origin) = (words::of(cx, span, scope), origin(cx, scope, span));
        let number = cx.formulas.memory.before(&mut cx.model, number, &domain, text, &origin);
        Ok(optional::decode(cx, &domain, number))
    })
}

/// A value that a latch keeps from the ticks at which a condition holds, as a number in an optional domain.
fn kept<'p>(
    cx: &mut Context<'p>,
    e: &'p Expr,
    when: ExprId,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<(ExprId, Domain)> {
    let from = cx.checks.mark();
    let value = expr::or_none(cx, e, scope)?;
    let value = settle::plain(cx, value, from, e.span, Reader::Tick)?;
    settle::refuse_fleeting(cx, value, e.span)?;
    let domain =
        types::with_none(types::to_store(cx, types::of(cx, e.ty), &[value], e.span)?, span)?;
    let number = checks::narrow(cx, value, &domain, span, Target::Room);
    checks::only_under(cx, from, when);
    settle::defer_checks(cx, from, span)?;
    cx.reserve_bits(domain.bits().into(), span)?;
    Ok((number, domain))
}
