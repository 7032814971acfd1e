//! Expressions that must be known before any run.

use agentc_rules::{AgentId, Evaluator, ExprId, Real};
use agentc_semantics::typed::{ConstId, Expr, Mention};

use crate::expr::{self, names};
use crate::{Context, Fallible, Mistake, Reader, Scope};

pub fn of_const(cx: &mut Context, id: ConstId) -> Fallible<ExprId> {
    if let Some(&value) = cx.declared.consts.get(&id) {
        return Ok(value);
    }
    let program = cx.program;
    let value = lower(cx, &program[id].value, &Scope::default())?;
    cx.declared.consts.insert(id, value);
    Ok(value)
}

fn lower<'p>(cx: &mut Context<'p>, written: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    let from = cx.checks.mark();
    let value = expr::lower(cx, written, &scope.by(Reader::Constant))?;
    if !cx.model.exprs.is_constant(value) {
        return Mistake::NotConstant.at(written.span);
    }
    refuse_faults(cx, from).map(|()| value)
}

/// A fault among constants is an error.
fn refuse_faults(cx: &mut Context, from: usize) -> Fallible<()> {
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
