//! The past operators.

use agentc_base::{Code, Span};
use agentc_rules::{ExprId, Term, Ttl};
use agentc_semantics::Builtin;
use agentc_syntax::ast;

use super::call::Reference;
use super::memory::{Worded, bracketed};
use super::scope::{Context, Reader, Scope};
use super::timed::{NOW, at, not, shifted};
use super::traits::Traits;
use super::{Fallible, Lowerer, error, misplaced};

/// `times` over a time variable's formula becomes this many nested quantifiers at most.
const MOST_TIMES_IN_TTL: u32 = 32;

impl<'p> Lowerer<'p> {
    /// Lowers a formula that reads other ticks, where its reader may have one.
    pub(super) fn across_ticks(
        &mut self,
        context: Context,
        span: Span,
        lower: impl FnOnce(&mut Self, Context) -> Fallible<ExprId>,
    ) -> Fallible<ExprId> {
        const WHAT: &str = "a formula about the past";
        let inner = Context { remembering: true, ..context };
        match context.reader {
            _ if context.observer.is_some() => {
                misplaced(span, WHAT, "put `observed` inside it, as in `once(observed(..))`")
            }
            Reader::Constant => self.not_constant(span),
            Reader::Case => {
                misplaced(span, WHAT, "only consts, params and indices can be read here")
            }
            Reader::Guard => misplaced(
                span,
                WHAT,
                "this condition reads only the present world; keep the fact in a world variable",
            ),
            Reader::Act => self.as_ended(context, |lowerer| {
                let from = lowerer.pending.len();
                let value = lower(lowerer, Context { reader: Reader::Tick, ..inner })?;
                lowerer.plain(value, from, span, Reader::Tick)
            }),
            Reader::Tick | Reader::Near => lower(self, inner),
            Reader::Agent(agent) | Reader::Ascription(agent) | Reader::Behaviour(agent) => {
                if self.model[agent].awake.is_some() {
                    return misplaced(
                        span,
                        WHAT,
                        "an interleaved agent sleeps through ticks; keep the fact in a `var`",
                    );
                }
                let value = lower(self, inner)?;
                if !context.remembering {
                    self.refuse_present_variables(value, context.reader, span)?;
                }
                Ok(value)
            }
        }
    }

    /// Memory holds a tick's final values, which the variables of a deciding agent do not have yet.
    pub(super) fn refuse_present_variables(
        &mut self,
        value: ExprId,
        reader: Reader,
        span: Span,
    ) -> Fallible<()> {
        if reader.agent().is_none() || !self.traits(value).any(Traits::MIND) {
            return Ok(());
        }
        let message = "a past operator here cannot read the agent's variables in the present tick";
        let help =
            "use `previously(..)` to speak of earlier ticks, as in `previously(once(aim == rest))`";
        error(Code::DecisionCycle, message, span, "these are still being decided", help)
    }

    /// A formula that is read at other ticks, so that its checks apply at every one.
    pub(super) fn remembered(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let (from, span) = (self.pending.len(), scope.span_of(expr));
        let value = self.formula(expr, scope, context)?;
        self.refuse_fleeting(value, span)?;
        self.defer_checks(from, span)?;
        Ok(value)
    }

    pub(super) fn defer_checks(&mut self, from: usize, span: Span) -> Fallible<()> {
        self.map_checks(from, |lowerer, expr| {
            lowerer.refuse_fleeting(expr, span)?;
            lowerer.plain(expr, lowerer.pending.len(), span, Reader::Tick)
        })?;
        self.tick_checks.extend(self.pending.drain(from..).map(|pending| pending.check));
        Ok(())
    }

    pub(super) fn refuse_fleeting(&mut self, value: ExprId, span: Span) -> Fallible<()> {
        if !self.traits(value).any(Traits::LET | Traits::BEFORE) {
            return Ok(());
        }
        let help = "a `let`, a procedure's argument and `original` have no value in other ticks; \
                    use a `def`, or choose among constants with `for` or `exists`";
        error(
            Code::Misplaced,
            "a formula about the past cannot use a value of this tick alone",
            span,
            "this uses one",
            help,
        )
    }

    /// The operand of a past operator, compiled to a condition unless it needs a time variable from outside.
    fn operand(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<Worded> {
        let mut value = self.remembered(expr, scope, context)?;
        if self.traits(value).any(Traits::LOGIC | Traits::PROBABILITY) || self.is_past(value) {
            value = self.plain(value, self.pending.len(), scope.span_of(expr), Reader::Tick)?;
        }
        Ok(self.worded(value, expr, scope))
    }

    pub(super) fn past_operator(
        &mut self,
        operator: Builtin,
        reference: Reference<'p>,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let span = reference.span;
        self.across_ticks(context, span, |lowerer, context| {
            let Some((&operand, rest)) = reference.arguments.split_first() else {
                return misplaced(span, "this call", "give it a formula");
            };
            let mut p = lowerer.operand(operand, scope, context)?;
            let count =
                rest.first().map(|&count| lowerer.constant_count(count, scope)).transpose()?;
            if operator == Builtin::Historically {
                p = Worded {
                    expr: lowerer.model.exprs.not(p.expr),
                    text: format!("not {}", bracketed(&p.text)),
                    sight: None,
                };
            }
            let origin = lowerer.origin(reference.expr, scope, context);
            let value = if lowerer.traits(p.expr).any(Traits::TIMED) {
                lowerer.timed_operator(operator, p.expr, count, &origin)?
            } else {
                if operator == Builtin::Previously
                    && count.is_some_and(|ticks| u64::from(ticks) > super::BIT_LIMIT)
                {
                    lowerer.reserve_bits(u64::MAX, span)?;
                }
                let (memory, model) = (&mut lowerer.memory, &mut lowerer.model);
                match (operator, count) {
                    (Builtin::Previously, _) => {
                        memory.previously(model, &p, count.unwrap_or(1), &origin)
                    }
                    (Builtin::Times, _) => memory.times(model, &p, count.unwrap_or(1), &origin),
                    (_, Some(ticks)) => memory.within(model, &p, ticks, &origin),
                    (_, None) => memory.once(model, &p, &origin),
                }
            };
            lowerer.spend(
                count.filter(|_| operator == Builtin::Previously).map_or(1, u64::from),
                span,
            )?;
            lowerer.reserve_bits(0, span)?;
            Ok(if operator == Builtin::Historically {
                lowerer.model.exprs.not(value)
            } else {
                value
            })
        })
    }

    fn timed_operator(
        &mut self,
        operator: Builtin,
        p: ExprId,
        count: Option<u32>,
        origin: &super::memory::Origin,
    ) -> Fallible<ExprId> {
        let p = self.ttl_of(p, origin.span)?;
        let ago = |ticks: u32| shifted(NOW, -i64::from(ticks));
        let statement = match (operator, count) {
            (Builtin::Previously, _) => at(&p, ago(count.unwrap_or(1))),
            (Builtin::Times, Some(cap @ ..=MOST_TIMES_IN_TTL)) => {
                let (mut at_least, mut counts) = (Ttl::Const(true), Vec::new());
                for count in 0..cap {
                    let earlier = if count == 0 { at_least } else { at(&at_least, ago(1)) };
                    at_least = self.sometime(None, Some(NOW), |_, time| {
                        Ttl::And(vec![at(&p, time), at(&earlier, time)])
                    });
                    counts.push(self.timed(at_least.clone(), origin.clone())?);
                }
                return Ok(self.model.exprs.sum(counts));
            }
            (Builtin::Times, _) => {
                let help = format!(
                    "over a formula with a time variable, `times` counts up to {MOST_TIMES_IN_TTL}"
                );
                return error(Code::NotAConstant, "this cap is too large", origin.span, "", help);
            }
            _ => self.sometime(count.map(ago), Some(NOW), |_, time| at(&p, time)),
        };
        self.timed(statement, origin.clone())
    }

    pub(super) fn since(
        &mut self,
        expr: ast::ExprId,
        p: ast::ExprId,
        q: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let span = scope.span_of(expr);
        let value = self.across_ticks(context, span, |lowerer, context| {
            let (p, q) = (lowerer.operand(p, scope, context)?, lowerer.operand(q, scope, context)?);
            let origin = lowerer.origin(expr, scope, context);
            if !(lowerer.traits(p.expr) | lowerer.traits(q.expr)).any(Traits::TIMED) {
                return Ok(lowerer.memory.since(&mut lowerer.model, &p, &q, &origin));
            }
            let (p, q) = (lowerer.ttl_of(p.expr, span)?, lowerer.ttl_of(q.expr, span)?);
            let statement = lowerer.sometime(None, Some(NOW), |lowerer, start: Term| {
                let broken = lowerer
                    .sometime(Some(shifted(start, 1)), Some(NOW), |_, time| not(at(&p, time)));
                Ttl::And(vec![at(&q, start), not(broken)])
            });
            lowerer.timed(statement, origin)
        })?;
        self.phrase(value, expr, scope, context);
        Ok(value)
    }
}
