//! Expressions that must be known before any run.

use agentc_base::Span;
use agentc_rules::{AgentId, Evaluator, Expr as Node, ExprId, Real};
use agentc_semantics::typed::{ConstId, Expr, Mention};
use indexmap::IndexMap;

use crate::build::select;
use crate::build::stand_in::Traits;
use crate::expr::{self, data, names};
use crate::{Context, Fallible, Mistake, Reader, Scope};

/// A count that reads params is lowered once for each of its values.
const MOST_CASES: u64 = 1024;

pub fn of_const(cx: &mut Context, id: ConstId) -> Fallible<ExprId> {
    if let Some(&value) = cx.declared.consts.get(&id) {
        return Ok(value);
    }
    let value = or_none(cx, data::written_for(&cx.program[id].value, &[])?, &Scope::default())?;
    cx.declared.consts.insert(id, value);
    Ok(value)
}

pub fn or_none<'p>(cx: &mut Context<'p>, written: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    evaluate(cx, written, scope, expr::or_none)
}

fn evaluate<'p>(
    cx: &mut Context<'p>,
    written: &'p Expr,
    scope: &Scope<'p>,
    lower: expr::Lower<'p>,
) -> Fallible<ExprId> {
    let from = cx.checks.mark();
    let value = lower(cx, written, &scope.by(Reader::Constant))?;
    if !is_constant(cx, value) {
        return Mistake::NotConstant.at(written.span);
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
    evaluate(cx, written, scope, expr::lower)
        .map(|value| cx.model.exprs.as_number(value).unwrap_or_default())
}

pub fn int<'p>(cx: &mut Context<'p>, written: &'p Expr, scope: &Scope<'p>) -> Fallible<i64> {
    let value = evaluate(cx, written, scope, expr::lower)?;
    cx.model.exprs.as_int(value).map_or_else(|| Mistake::NotAnInteger.at(written.span), Ok)
}

/// A number of ticks or of repetitions.
pub fn count<'p>(cx: &mut Context<'p>, written: &'p Expr, scope: &Scope<'p>) -> Fallible<u32> {
    as_count(int(cx, written, scope)?, written.span)
}

pub fn as_count(value: i64, span: Span) -> Fallible<u32> {
    u32::try_from(value).or_else(|_| Mistake::NotACount { value }.at(span))
}

/// The values that some whole numbers have together, each with the cases in which they do. They
/// read only consts and finite params.
pub fn by_case<'p>(
    cx: &mut Context<'p>,
    all: &[&'p Expr],
    scope: &Scope<'p>,
) -> Fallible<IndexMap<Vec<i64>, ExprId>> {
    let (from, mut values, mut found) = (cx.checks.mark(), Vec::new(), IndexMap::new());
    for written in all {
        let value = expr::lower(cx, written, &scope.by(Reader::Case)).ok();
        let value = value.filter(|&it| cx.traits(it).only(Traits::PARAM));
        values.push(value.map_or_else(|| evaluate(cx, written, scope, expr::lower), Ok)?);
    }
    let checks = Vec::from_iter(cx.checks.pending.drain(from..).map(|pending| pending.check));
    let params =
        cx.model.exprs.variables(values.iter().copied().chain(checks.iter().map(|it| it.holds)));
    let domains = Vec::from_iter(params.iter().map(|&param| cx.model[param].domain.clone()));
    if select::combination_count(&domains) > MOST_CASES {
        return Mistake::TooManyCounts { most: MOST_CASES }.at(all[0].span);
    }
    for position in 0..select::combination_count(&domains) {
        let (case, exprs) = (select::combination(&domains, position), &mut cx.model.exprs);
        let mut in_case = |id| {
            exprs.substitute(id, |exprs, leaf| match exprs[leaf] {
                Node::Var(var) if let Ok(at) = params.binary_search(&var) => {
                    exprs.value(case[at].value, exprs.sort(leaf))
                }
                _ => leaf,
            })
        };
        let constants = Vec::from_iter(values.iter().map(|&value| in_case(value)));
        if let Some(failed) = checks.iter().find(|check| in_case(check.holds) == ExprId::FALSE) {
            let offender =
                failed.fault.offender.as_ref().map_or(ExprId::FALSE, |it| in_case(it.value));
            let fault = failed.fault.describe(|_| {
                agentc_rules::show_number(&exprs.as_number(offender).unwrap_or_default())
            });
            return Mistake::FaultInConstant { fault }.at(failed.fault.span);
        }
        let whole = |(&id, written): (_, &&Expr)| {
            exprs.as_int(id).map_or_else(|| Mistake::NotAnInteger.at(written.span), Ok)
        };
        let numbers = constants.iter().zip(all).map(whole).collect::<Fallible<Vec<_>>>()?;
        let tests = Vec::from_iter(params.iter().zip(&case).map(|(&param, index)| {
            let read = exprs.var(param, index.domain.sort());
            exprs.equals(read, index.value)
        }));
        let (here, earlier) = (exprs.and(tests), found.entry(numbers).or_insert(ExprId::FALSE));
        *earlier = exprs.or([*earlier, here]);
    }
    Ok(found)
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
