//! The past operators.

use agentc_rules::{Domain, ExprId, Ttl};
use agentc_semantics::typed::{Expr, ExprKind, PastOperator};

use crate::build::stand_in::{self, Traits};
use crate::build::{checks, optional, variables, words};
use crate::context::BIT_LIMIT;
use crate::expr::{self, types};
use crate::time::memory::{Latches, Sight, Worded};
use crate::time::moments::{NOW, at, shifted};
use crate::time::{Here, settle, unfold};
use crate::{Binding, Context, Fallible, Mistake, OutOfPlace, Reader, Scope, Target};

/// `times` over a time variable's formula becomes this many nested quantifiers at most.
const MOST_TIMES_IN_TTL: u32 = 32;

impl<'p> Here<'_, 'p> {
    pub fn past(
        &mut self,
        operator: PastOperator,
        p: &'p Expr,
        count: Option<&'p Expr>,
    ) -> Fallible<ExprId> {
        let value = self.across_ticks(|here| {
            let mut p = operand(here.cx, p, here.scope)?;
            if operator == PastOperator::Historically {
                p = Worded::new(here.cx.model.exprs.not(p.expr), words::negated(&p.text));
            }
            let value = match count {
                Some(count) => {
                    here.for_count(count, |here, it| here.memory(operator, &p, Some(it)))?
                }
                None => here.memory(operator, &p, None)?,
            };
            let exprs = &mut here.cx.model.exprs;
            Ok(if operator == PastOperator::Historically { exprs.not(value) } else { value })
        })?;
        Ok(words::phrase(self.cx, value, self.span, self.scope))
    }

    /// For `historically` it gives `once`.
    fn memory(
        &mut self,
        operator: PastOperator,
        p: &Worded,
        count: Option<u32>,
    ) -> Fallible<ExprId> {
        let bits = count.filter(|_| operator == PastOperator::Previously).map_or(1, u64::from);
        let value = if self.cx.traits(p.expr).any(Traits::TIMED) {
            self.in_ttl(operator, p.expr, count)?
        } else {
            if bits > BIT_LIMIT {
                self.cx.reserve_bits(u64::MAX, self.span)?;
            }
            match (operator, count) {
                (PastOperator::Previously, _) => self.latches().previously(p, count.unwrap_or(1)),
                (PastOperator::Times, _) => self.latches().times(p, count.unwrap_or(1)),
                (_, Some(ticks)) => self.latches().within(p, ticks),
                (_, None) => self.latches().once(p),
            }
        };
        self.cx.spend(bits, self.span)?;
        self.cx.reserve_bits(0, self.span)?;
        Ok(value)
    }

    fn in_ttl(&mut self, operator: PastOperator, p: ExprId, n: Option<u32>) -> Fallible<ExprId> {
        let p = unfold::ttl(self.cx, p, self.span)?;
        let ago = |ticks: u32| shifted(NOW, -i64::from(ticks));
        let statement = match (operator, n) {
            (PastOperator::Previously, _) => at(&p, ago(n.unwrap_or(1))),
            (PastOperator::Times, Some(cap @ ..=MOST_TIMES_IN_TTL)) => {
                let (mut at_least, mut counts) = (Ttl::Const(true), Vec::new());
                for count in 0..cap {
                    let earlier = if count == 0 { at_least } else { at(&at_least, ago(1)) };
                    let once_more = |_: &mut _, t| Ttl::And(vec![at(&p, t), at(&earlier, t)]);
                    at_least = self.cx.formulas.time_variables.sometime(None, Some(NOW), once_more);
                    counts.push(self.timed(at_least.clone())?);
                }
                return Ok(self.cx.model.exprs.sum(counts));
            }
            (PastOperator::Times, _) => {
                return Mistake::CapTooLarge { most: MOST_TIMES_IN_TTL }.at(self.span);
            }
            _ => self.cx.formulas.time_variables.sometime(n.map(ago), Some(NOW), |_, t| at(&p, t)),
        };
        self.timed(statement)
    }

    pub fn since(&mut self, [p, q]: &'p [Expr; 2]) -> Fallible<ExprId> {
        let value = self.across_ticks(|here| {
            let (cx, span) = (&mut *here.cx, here.span);
            let (p, q) = (operand(cx, p, here.scope)?, operand(cx, q, here.scope)?);
            if !(cx.traits(p.expr) | cx.traits(q.expr)).any(Traits::TIMED) {
                return Ok(here.latches().since(&p, &q));
            }
            let (p, q) = (unfold::ttl(cx, p.expr, span)?, unfold::ttl(cx, q.expr, span)?);
            let statement = cx.formulas.time_variables.sometime(None, Some(NOW), |times, start| {
                Ttl::And(vec![at(&q, start), times.throughout(shifted(start, 1), Some(NOW), &p)])
            });
            here.timed(statement)
        })?;
        Ok(words::phrase(self.cx, value, self.span, self.scope))
    }

    pub fn last(&mut self, [e, p]: &'p [Expr; 2]) -> Fallible<ExprId> {
        self.across_ticks(|here| {
            let holds = remembered(here.cx, p, here.scope)?;
            let from = here.cx.checks.mark();
            let holds = settle::plain(here.cx, holds, from, p.span, Reader::Tick)?;
            let ((number, domain), text) = (here.kept(e, holds)?, here.words());
            let number = here.latches().last(number, holds, &domain, text);
            Ok(optional::decode(here.cx, &domain, number))
        })
    }

    /// `before(e)` in a question.
    pub fn before(&mut self, e: &'p Expr) -> Fallible<ExprId> {
        self.across_ticks(|here| {
            let ((number, domain), text) = (here.kept(e, ExprId::TRUE)?, here.words());
            let number = here.latches().before(number, &domain, text);
            Ok(optional::decode(here.cx, &domain, number))
        })
    }

    /// A value that a latch keeps from the ticks at which a condition holds, as a number in an optional domain.
    fn kept(&mut self, e: &'p Expr, when: ExprId) -> Fallible<(ExprId, Domain)> {
        let (from, cx, span) = (self.cx.checks.mark(), &mut *self.cx, self.span);
        let value = expr::or_none(cx, e, self.scope)?;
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

    fn latches(&mut self) -> Latches<'_> {
        let origin = self.origin();
        self.cx.latches(origin)
    }

    /// Lowers a formula that reads other ticks, where its reader may have one.
    pub(super) fn across_ticks(
        &mut self,
        lower: impl FnOnce(&mut Here<'_, 'p>) -> Fallible<ExprId>,
    ) -> Fallible<ExprId> {
        let (cx, scope, span) = (&mut *self.cx, &self.scope.remembered(), self.span);
        match scope.reader {
            _ if scope.observer.is_some() => OutOfPlace::PastInObserved.at(span),
            Reader::Constant => Mistake::NotConstant.at(span),
            Reader::Case => OutOfPlace::PastInCase.at(span),
            Reader::Guard => OutOfPlace::PastInGuard.at(span),
            Reader::Act => variables::as_ended(cx, Reader::Act, |cx| {
                let (from, scope) = (cx.checks.mark(), &scope.by(Reader::Tick).remembered());
                let value = lower(&mut Here { cx, scope, span })?;
                settle::plain(cx, value, from, span, Reader::Tick)
            }),
            Reader::Tick | Reader::Near => lower(&mut Here { cx, scope, span }),
            Reader::Agent(agent) | Reader::Ascription(agent) | Reader::Behaviour(agent) => {
                if cx.model[agent].awake.is_some() {
                    return OutOfPlace::PastAsleep.at(span);
                }
                let value = lower(&mut Here { cx, scope, span })?;
                if !self.scope.remembering {
                    settle::refuse_present_variables(cx, value, scope.reader, span)?;
                }
                Ok(value)
            }
        }
    }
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
