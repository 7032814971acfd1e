//! Fault checks, and the guards that protect them.
//!
//! Expressions of the rules are total, so lowering `d != 0 and n / d > 1` leaves the check `d != 0`
//! pending. The `and` weakens it to `d != 0 -> d != 0`, which vanishes. What is left when the whole
//! expression is done goes in front of its statement.

use std::sync::Arc;

use agentc_base::Span;
use agentc_rules::{
    Block, Check, Domain, Expr as Node, ExprId, Fault, FaultKind, Sort, Statement, Unary,
};
use rustc_hash::FxHashSet;

use crate::build::optional::{self, Parts};
use crate::build::stand_in::{self, Traits};
use crate::{Context, Fallible, Hazard, Target};

#[derive(Default)]
pub struct Checks {
    /// Of the expressions lowered since the last flush.
    pub pending: Vec<Pending>,
    /// Of past operators' operands, which apply at every tick.
    pub every_tick: Vec<Check>,
    /// What the `observed` being lowered needs to have been perceived.
    pub perceived: Vec<ExprId>,
}

pub struct Pending {
    pub check: Check,
    /// It comes from a formula about other ticks, which only a condition on the params can protect.
    pub other_ticks: bool,
}

impl Checks {
    /// The position of the next pending check.
    pub fn mark(&self) -> usize {
        self.pending.len()
    }

    pub fn require(&mut self, holds: ExprId, against: Hazard, span: Span) {
        if holds != ExprId::TRUE {
            self.add(holds, against.at(span));
        }
    }

    pub fn add(&mut self, holds: ExprId, fault: Fault) {
        let check = Check { holds, fault: Arc::new(fault) };
        self.pending.push(Pending { check, other_ticks: false });
    }

    /// The pending checks, without repeats.
    pub fn take(&mut self) -> Vec<Check> {
        let mut seen = FxHashSet::default();
        // The first fault ends a run, but every argument has its own warning.
        let own_place =
            |fault: &Fault| (fault.kind == FaultKind::DefArgument).then_some(fault.span);
        let checks = self.pending.drain(..).map(|pending| pending.check);
        checks.filter(|check| seen.insert((check.holds, own_place(&check.fault)))).collect()
    }
}

/// The conditions under which the next operand of a chain is evaluated.
pub struct Guard {
    /// Not joined until a check needs them, since most chains have none.
    fresh: Vec<ExprId>,
    all: ExprId,
    on_params: ExprId,
}

impl Guard {
    pub fn of(condition: ExprId) -> Self {
        Self { fresh: vec![condition], all: ExprId::TRUE, on_params: ExprId::TRUE }
    }

    pub fn add(&mut self, condition: ExprId) {
        self.fresh.push(condition);
    }

    /// Makes the checks from this position on apply only under the guard.
    pub fn protect(&mut self, cx: &mut Context, from: usize) {
        if cx.checks.mark() == from {
            return;
        }
        let (mut all, mut on_params) = (vec![self.all], vec![self.on_params]);
        for condition in self.fresh.drain(..) {
            usable_guards(cx, condition, &mut all, &mut on_params);
        }
        self.all = cx.model.exprs.and(all);
        self.on_params = cx.model.exprs.and(on_params);
        for mut pending in cx.checks.pending.split_off(from) {
            let condition = if pending.other_ticks { self.on_params } else { self.all };
            pending.check.holds = cx.model.exprs.implies(condition, pending.check.holds);
            if pending.check.holds != ExprId::TRUE {
                cx.checks.pending.push(pending);
            }
        }
    }
}

/// Makes the checks from this position on apply only where the condition holds.
pub fn only_under(cx: &mut Context, from: usize, condition: ExprId) {
    Guard::of(condition).protect(cx, from);
}

/// A formula of another logic has no value in a single tick, so it protects nothing.
fn usable_guards(
    cx: &mut Context,
    condition: ExprId,
    all: &mut Vec<ExprId>,
    on_params: &mut Vec<ExprId>,
) {
    let traits = cx.traits(condition);
    if traits.only(Traits::PARAM) {
        all.push(condition);
        on_params.push(condition);
    } else if let Node::And(parts) = cx.model.exprs[condition].clone() {
        parts.iter().for_each(|&part| usable_guards(cx, part, all, on_params));
    } else if !traits.any(Traits::LOGIC | Traits::PROBABILITY) && stand_in::is_past(cx, condition) {
        all.push(condition);
    }
}

/// Checks that a value lies in a domain, and gives its number there, with that domain's bounds.
pub fn narrow(cx: &mut Context, value: ExprId, domain: &Domain, span: Span, of: Target) -> ExprId {
    let least = cx.model.exprs.value(domain.bounds().0, domain.sort());
    if domain.none().is_none() {
        let plain = optional::plain(cx, value, span, |_| Hazard::GivesNone(of));
        return plain.map_or(least, |plain| narrow_plain(cx, plain, domain, span, of));
    }
    let (Parts { is_none, plain }, from) = (optional::split(cx, value), cx.checks.mark());
    let plain = plain.map_or(least, |plain| narrow_plain(cx, plain, domain.plain(), span, of));
    let has_value = cx.model.exprs.not(is_none);
    only_under(cx, from, has_value);
    let plain = cx.model.exprs.sum([plain]);
    cx.model.exprs.if_else(is_none, least, plain)
}

fn narrow_plain(
    cx: &mut Context,
    value: ExprId,
    domain: &Domain,
    span: Span,
    of: Target,
) -> ExprId {
    let (min, max) = domain.bounds();
    if domain.is_real()
        || cx.model.exprs.sort(value).bounds().is_some_and(|(low, high)| min <= low && high <= max)
    {
        return value;
    }
    let value = whole(cx, value, span);
    let inside = cx.model.exprs.within(value, min, max);
    cx.checks.require(inside, Hazard::Outside(value, of, (min, max)), span);
    cx.model.exprs.unary(Unary::Clamp { min, max }, value)
}

/// Checks that a value of type `int` is whole, which a power with a negative exponent is not.
pub fn whole(cx: &mut Context, value: ExprId, span: Span) -> ExprId {
    if cx.model.exprs.sort(value) != Sort::Real {
        return value;
    }
    let floor = cx.model.exprs.unary(Unary::Floor, value);
    let exact = cx.model.exprs.equal(floor, value);
    cx.checks.require(exact, Hazard::NotWhole(value), span);
    floor
}

/// Puts the pending checks at the end of a block, and hands those of past operators' operands to the model.
pub fn flush(cx: &mut Context, block: &mut Block) {
    block.extend(cx.checks.take().into_iter().map(Statement::Require));
    cx.model.tick_checks.extend(cx.checks.every_tick.drain(..).map(Statement::Require));
}

/// Makes the pending checks apply at the end of every tick.
pub fn flush_to_tick(cx: &mut Context) {
    let checks = cx.checks.take();
    cx.checks.every_tick.extend(checks);
    flush(cx, &mut Vec::new());
}

/// Rewrites the checks from this position on, as their expression is being rewritten.
pub fn rewrite<'p>(
    cx: &mut Context<'p>,
    from: usize,
    mut map: impl FnMut(&mut Context<'p>, ExprId) -> Fallible<ExprId>,
) -> Fallible<()> {
    for mut pending in cx.checks.pending.split_off(from) {
        let check = &mut pending.check;
        check.holds = map(cx, check.holds)?;
        if let Some(offender) = &mut Arc::make_mut(&mut check.fault).offender {
            offender.value = map(cx, offender.value)?;
        }
        cx.checks.pending.push(pending);
    }
    Ok(())
}
