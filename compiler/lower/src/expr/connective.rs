//! Connectives and `if`, whose earlier operands guard the later ones.

use agentc_rules::ExprId;
use agentc_semantics::typed::{Connective, Expr};

use crate::build::checks::{self, Guard};
use crate::{Context, Fallible, Scope, expr};

/// What a false constant guards is not lowered, so it may name what does not exist for these
/// indices. `observed` counts every mention, so there nothing is skipped.
pub fn skips(condition: ExprId, scope: &Scope) -> bool {
    condition == ExprId::FALSE && scope.observer.is_none()
}

pub fn chain<'p>(
    cx: &mut Context<'p>,
    connective: Connective,
    all: &'p [Expr],
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    if connective == Connective::Iff {
        return all.iter().try_fold(ExprId::TRUE, |so_far, next| {
            expr::formula(cx, next, scope).map(|next| cx.model.exprs.equal(so_far, next))
        });
    }
    let (mut guard, mut operands) = (Guard::of(ExprId::TRUE), Vec::with_capacity(all.len()));
    for (position, written) in all.iter().enumerate() {
        let from = cx.checks.mark();
        let value = expr::formula(cx, written, scope)?;
        guard.protect(cx, from);
        let (operand, go_on) = match connective {
            Connective::And => (value, value),
            Connective::Implies if position + 1 < all.len() => {
                if let Some(antecedents) = &mut cx.formulas.antecedents {
                    let judged = if scope.is_question() { value } else { ExprId::TRUE };
                    antecedents.entry(written.span).or_default().push(judged);
                }
                (cx.model.exprs.not(value), value)
            }
            _ => (value, cx.model.exprs.not(value)),
        };
        operands.push(operand);
        guard.add(go_on);
        if skips(go_on, scope) {
            break;
        }
    }
    let exprs = &mut cx.model.exprs;
    Ok(if connective == Connective::And { exprs.and(operands) } else { exprs.or(operands) })
}

pub fn conditional<'p>(
    cx: &mut Context<'p>,
    arms: &'p [(Expr, Expr)],
    otherwise: &'p Expr,
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    let (mut guard, mut lowered, mut last) = (Guard::of(ExprId::TRUE), Vec::new(), None);
    for (condition, value) in arms {
        let from = cx.checks.mark();
        let condition = expr::formula(cx, condition, scope)?;
        if !skips(condition, scope) {
            let inner = cx.checks.mark();
            lowered.push((condition, expr::or_none(cx, value, scope)?));
            checks::only_under(cx, inner, condition);
        }
        guard.protect(cx, from);
        let go_on = cx.model.exprs.not(condition);
        guard.add(go_on);
        if skips(go_on, scope) {
            last = lowered.pop().map(|(_, value)| value);
            break;
        }
    }
    let from = cx.checks.mark();
    let last = last.map_or_else(|| expr::or_none(cx, otherwise, scope), Ok)?;
    guard.protect(cx, from);
    let exprs = &mut cx.model.exprs;
    Ok(lowered.into_iter().rfold(last, |rest, (test, value)| exprs.if_else(test, value, rest)))
}
