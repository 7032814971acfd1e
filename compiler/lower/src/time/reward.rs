//! `Emin` and `Emax`.

use agentc_base::Span;
use agentc_rules::{Expr as Node, ExprId, Exprs, Probability, Reward, Role};
use agentc_semantics::typed::{Expr, Extreme, Ty};
use num_traits::Signed;
use rustc_hash::FxHashSet;

use crate::build::stand_in::Traits;
use crate::build::{checks, variables};
use crate::expr;
use crate::time::{Here, settle};
use crate::{Context, Fallible, Hazard, OutOfPlace, Reader, Scope};

impl<'p> Here<'_, 'p> {
    pub fn expectation(&mut self, extreme: Extreme, parts: &'p [Expr; 2]) -> Fallible<ExprId> {
        self.admit()?;
        let (reward, end) = (Some(lower(self.cx, &parts[0], self.scope)?), &parts[1]);
        if end.ty == Ty::Int {
            return self.for_count(end, |here, ticks| {
                let (within, reward) = (Some(ticks), reward.clone());
                Ok(here.term(extreme, |term| Probability { within, reward, ..term }))
            });
        }
        let goal = self.operand(end)?;
        let goal = plain(self.cx, goal, end.span)?;
        Ok(self.term(extreme, |term| Probability { goal, reward, ..term }))
    }
}

/// Its checks are its own, since they are made only at the ticks that count.
fn lower<'p>(cx: &mut Context<'p>, written: &'p Expr, scope: &Scope<'p>) -> Fallible<Reward> {
    let (from, mut inner) = (cx.checks.mark(), scope.clone());
    inner.earning = true;
    let value = expr::value(cx, written, &inner)?;
    let (value, zero) = (plain(cx, value, written.span)?, cx.model.exprs.int(0));
    if !is_never_negative(&cx.model.exprs, value) {
        let holds = cx.model.exprs.at_most(zero, value);
        cx.checks.require(holds, Hazard::NegativeReward(value), written.span);
    }
    checks::rewrite(cx, from, |cx, expr| plain(cx, expr, written.span))?;
    Ok(Reward { value, checks: cx.checks.pending.drain(from..).map(|it| it.check).collect() })
}

/// A fraction has no bounds, so its form must show this.
fn is_never_negative(exprs: &Exprs, value: ExprId) -> bool {
    let mut sure = FxHashSet::default();
    for id in exprs.closure([value]) {
        let is_sure = match &exprs[id] {
            Node::Real(number) => !number.is_negative(),
            Node::If(_, a, b) | Node::Multiply(a, b) | Node::Divide(a, b) | Node::Min(a, b) => {
                sure.contains(a) && sure.contains(b)
            }
            Node::Sum(all) => all.iter().all(|it| sure.contains(it)),
            _ => false,
        };
        sure.extend(
            (is_sure || exprs.sort(id).bounds().is_some_and(|(min, _)| min >= 0)).then_some(id),
        );
    }
    sure.contains(&value)
}

fn plain(cx: &mut Context, expr: ExprId, span: Span) -> Fallible<ExprId> {
    if cx.traits(expr).any(Traits::LOGIC | Traits::PROBABILITY)
        || !crate::build::stand_in::is_past(cx, expr)
    {
        return OutOfPlace::NoExpectation.at(span);
    }
    settle::statements(cx, expr, Reader::Tick)
}

/// No reward is read at tick 0, so this has a value, and needs no latch.
pub fn before<'p>(cx: &mut Context<'p>, inner: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    let earlier = |cx: &mut Context, expr| {
        let expr = plain(cx, expr, inner.span)?;
        Ok(variables::read_before(cx, expr, |it| !matches!(it.role, Role::Param { .. })))
    };
    let from = cx.checks.mark();
    let value = expr::value_or_none(cx, inner, &scope.by(Reader::Tick))?;
    checks::rewrite(cx, from, earlier)?;
    earlier(cx, value)
}
