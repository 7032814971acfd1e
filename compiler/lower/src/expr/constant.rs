//! Expressions that must be known before any run.

use agentc_base::Span;
use agentc_rules::{AgentId, Evaluator, ExprId, Real};
use agentc_semantics::typed::{ConstId, Expr, Mention};

use crate::expr::{self, data, names};
use crate::{Context, Fallible, Mistake, Reader, Scope};

pub fn of_const(cx: &mut Context, id: ConstId) -> Fallible<ExprId> {
    if let Some(&value) = cx.declared.consts.get(&id) {
        return Ok(value);
    }
    let value = or_none(cx, data::written_for(&cx.program[id].value, &[])?, &Scope::default())?;
    cx.declared.consts.insert(id, value);
    Ok(value)
}

pub fn or_none<'p>(cx: &mut Context<'p>, written: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    evaluate(cx, written.span, |cx| expr::or_none(cx, written, &scope.by(Reader::Constant)))
}

fn lower<'p>(cx: &mut Context<'p>, written: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    evaluate(cx, written.span, |cx| expr::lower(cx, written, &scope.by(Reader::Constant)))
}

fn evaluate<'p>(
    cx: &mut Context<'p>,
    span: Span,
    lower: impl FnOnce(&mut Context<'p>) -> Fallible<ExprId>,
) -> Fallible<ExprId> {
    let from = cx.checks.mark();
    let value = lower(cx)?;
    if !is_constant(cx, value) {
        return Mistake::NotConstant.at(span);
    }
    refuse_faults(cx, from).map(|()| value)
}

pub fn is_constant(cx: &Context, value: ExprId) -> bool {
    cx.model.exprs.is_constant(value) || cx.formulas.none == Some(value)
}

/// A fault among constants is an error.
pub fn refuse_faults(cx: &mut Context, from: usize) -> Fallible<()> {
    let checks = cx.checks.pending.split_off(from);
    let Some(failed) = checks.iter().find(|it| it.check.holds == ExprId::FALSE) else {
        return Ok(());
    };
    let fault = Evaluator::new(&cx.model.exprs, &[]).describe(&failed.check.fault);
    Mistake::FaultInConstant { fault }.at(failed.check.fault.span)
}

pub fn number<'p>(cx: &mut Context<'p>, written: &'p Expr, scope: &Scope<'p>) -> Fallible<Real> {
    lower(cx, written, scope).map(|value| cx.model.exprs.as_number(value).unwrap_or_default())
}

pub fn int<'p>(cx: &mut Context<'p>, written: &'p Expr, scope: &Scope<'p>) -> Fallible<i64> {
    let value = lower(cx, written, scope)?;
    cx.model.exprs.as_int(value).map_or_else(|| Mistake::NotAnInteger.at(written.span), Ok)
}

/// A number of ticks or of repetitions.
pub fn count<'p>(cx: &mut Context<'p>, written: &'p Expr, scope: &Scope<'p>) -> Fallible<u32> {
    let value = int(cx, written, scope)?;
    u32::try_from(value).or_else(|_| Mistake::NotACount { value }.at(written.span))
}

/// The one cell, agent or action that a field or a column names.
pub fn entry<'p>(
    cx: &mut Context<'p>,
    owner: Option<AgentId>,
    mention: &'p Mention,
) -> Fallible<u32> {
    let from = cx.checks.mark();
    let selection = names::entries(cx, owner, mention, &Scope::default())?;
    refuse_faults(cx, from).map(|()| selection.entries[0])
}
