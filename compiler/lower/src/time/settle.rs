//! The stand-ins for statements about the past, compiled to latches.

use agentc_base::Span;
use agentc_rules::ExprId;
use rustc_hash::FxHashMap;

use crate::build::checks::{self, Checks};
use crate::build::stand_in::{self, Formulas, Traits};
use crate::time::memory::{Latches, Origin};
use crate::time::{moments, ttl};
use crate::{Context, Fallible, Mistake, OutOfPlace, Reader};

#[derive(Default)]
pub struct Compiled {
    /// Words for the conditions that statements read.
    pub words: FxHashMap<ExprId, String>,
    /// The condition that each stand-in became.
    settled: FxHashMap<ExprId, ExprId>,
}

pub fn compiler<'a>(cx: &'a mut Context, origin: &Origin) -> ttl::Compiler<'a> {
    let Formulas { memory, compiled, .. } = &mut cx.formulas;
    let latches = Latches { model: &mut cx.model, memory, origin: origin.clone() };
    ttl::Compiler::new(latches, &compiled.words)
}

/// Compiles the past statements in a value and in its checks, and refuses every other logic.
pub fn plain(
    cx: &mut Context,
    value: ExprId,
    from: usize,
    span: Span,
    reader: Reader,
) -> Fallible<ExprId> {
    if cx.traits(value).any(Traits::LOGIC | Traits::PROBABILITY) {
        return OutOfPlace::LogicInValue.at(span);
    }
    checks::rewrite(cx, from, |cx, expr| statements(cx, expr, reader))?;
    let value = statements(cx, value, reader)?;
    if let Reader::Agent(_) = reader {
        refuse_present_actions(cx, value, span)?;
    }
    Ok(value)
}

/// Compiles each past statement in an expression.
pub fn statements(cx: &mut Context, expr: ExprId, reader: Reader) -> Fallible<ExprId> {
    let statements = stand_in::statements(cx, expr);
    for (part, statement, origin) in &statements {
        if !moments::is_closed(statement) {
            return OutOfPlace::TimeInIndex.at(origin.span);
        }
        let known = cx.formulas.compiled.settled.get(part).copied();
        let condition = known.map_or_else(|| compiler(cx, origin).past(statement), Ok)?;
        cx.reserve_bits(0, origin.span)?;
        refuse_present_variables(cx, condition, reader, origin.span)?;
        cx.formulas.compiled.settled.insert(*part, condition);
    }
    if statements.is_empty() {
        return Ok(expr);
    }
    let settled = &cx.formulas.compiled.settled;
    Ok(cx.model.exprs.substitute(expr, |_, leaf| settled.get(&leaf).copied().unwrap_or(leaf)))
}

/// Whether all its statements have been compiled already.
pub fn is_settled(cx: &mut Context, expr: ExprId) -> bool {
    stand_in::statements(cx, expr).iter().all(|it| cx.formulas.compiled.settled.contains_key(&it.0))
}

/// Makes the checks from this position on apply at every tick.
pub fn defer_checks(cx: &mut Context, from: usize, span: Span) -> Fallible<()> {
    checks::rewrite(cx, from, |cx, expr| {
        refuse_fleeting(cx, expr, span)?;
        plain(cx, expr, cx.checks.mark(), span, Reader::Tick)
    })?;
    let Checks { pending, every_tick, .. } = &mut cx.checks;
    every_tick.extend(pending.drain(from..).map(|pending| pending.check));
    Ok(())
}

pub fn refuse_present_actions(cx: &mut Context, value: ExprId, span: Span) -> Fallible<()> {
    if cx.traits(value).any(Traits::PERFORMS) { Mistake::PresentActions.at(span) } else { Ok(()) }
}

/// Memory holds a tick's final values, which the variables of a deciding agent do not have yet.
pub fn refuse_present_variables(
    cx: &mut Context,
    value: ExprId,
    reader: Reader,
    span: Span,
) -> Fallible<()> {
    let is_undecided = reader.agent().is_some() && cx.traits(value).any(Traits::MIND);
    if is_undecided { Mistake::PresentVariables.at(span) } else { Ok(()) }
}

pub fn refuse_fleeting(cx: &mut Context, value: ExprId, span: Span) -> Fallible<()> {
    let is_fleeting = cx.traits(value).any(Traits::LET | Traits::BEFORE);
    if is_fleeting { OutOfPlace::FleetingInPast.at(span) } else { Ok(()) }
}
