//! Fault checks, and the guards that protect them.
//!
//! Expressions of the rules are total, so lowering `d != 0 and n / d > 1` leaves the check `d != 0`
//! pending. The `and` weakens it to `d != 0 -> d != 0`, which vanishes. What is left when the whole
//! expression is done goes in front of its statement.

use std::sync::Arc;

use agentc_base::Span;
use agentc_rules::{
    Block, Check, Domain, ExprId, Fault, FaultKind, Offender, Sort, Statement, Unary,
};

use super::Lowerer;
use super::traits::Traits;

pub(super) struct Pending {
    pub check: Check,
    /// It comes from a formula about other ticks, which only a condition on the params can protect.
    pub other_ticks: bool,
}

/// The conditions under which the next operand of a chain is evaluated.
pub(super) struct Guard {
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
}

impl Lowerer<'_> {
    pub(super) fn require(&mut self, holds: ExprId, span: Span, message: &str) {
        if holds != ExprId::TRUE {
            let (message, kind) = (message.to_owned(), FaultKind::EndsTheRun);
            self.pend(holds, Fault { message, offender: None, kind, span });
        }
    }

    /// `words` are the parts of the sentence before and after the value.
    pub(super) fn require_of(
        &mut self,
        holds: ExprId,
        value: ExprId,
        span: Span,
        words: [&str; 2],
    ) {
        if holds != ExprId::TRUE {
            let [message, rest] = words.map(str::to_owned);
            let offender = Some(Offender { value, rest });
            self.pend(holds, Fault { message, offender, kind: FaultKind::EndsTheRun, span });
        }
    }

    pub(super) fn pend(&mut self, holds: ExprId, fault: Fault) {
        let check = Check { holds, fault: Arc::new(fault) };
        self.pending.push(Pending { check, other_ticks: false });
    }

    /// Makes the checks from this position on apply only under the guard.
    pub(super) fn protect(&mut self, from: usize, guard: &mut Guard) {
        if self.pending.len() == from {
            return;
        }
        let (mut all, mut on_params) = (vec![guard.all], vec![guard.on_params]);
        for condition in guard.fresh.drain(..) {
            self.usable_guards(condition, &mut all, &mut on_params);
        }
        guard.all = self.model.exprs.and(all);
        guard.on_params = self.model.exprs.and(on_params);
        for mut pending in self.pending.split_off(from) {
            let condition = if pending.other_ticks { guard.on_params } else { guard.all };
            pending.check.holds = self.model.exprs.implies(condition, pending.check.holds);
            if pending.check.holds != ExprId::TRUE {
                self.pending.push(pending);
            }
        }
    }

    /// A formula of another logic has no value in a single tick, so it protects nothing.
    fn usable_guards(
        &mut self,
        condition: ExprId,
        all: &mut Vec<ExprId>,
        on_params: &mut Vec<ExprId>,
    ) {
        let traits = self.traits(condition);
        if traits.only(Traits::PARAM) {
            all.push(condition);
            on_params.push(condition);
        } else if let agentc_rules::Expr::And(parts) = self.model.exprs[condition].clone() {
            parts.iter().for_each(|&part| self.usable_guards(part, all, on_params));
        } else if !traits.any(Traits::LOGIC | Traits::PROBABILITY) && self.is_past(condition) {
            all.push(condition);
        }
    }

    /// Checks that a value lies in a domain, and gives it that domain's bounds.
    /// `subject` gives the words before and after the value.
    pub(super) fn narrow(
        &mut self,
        value: ExprId,
        domain: &Domain,
        span: Span,
        subject: impl Fn() -> [String; 2],
    ) -> ExprId {
        let (min, max) = domain.bounds();
        if self
            .model
            .exprs
            .sort(value)
            .bounds()
            .is_some_and(|(low, high)| min <= low && high <= max)
        {
            return value;
        }
        let value = self.whole(value, span);
        let inside = self.model.exprs.within(value, min, max);
        let [start, rest] = subject();
        self.require_of(inside, value, span, [&start, &format!("{rest} is outside {min}..{max}")]);
        self.model.exprs.unary(Unary::Clamp { min, max }, value)
    }

    /// Checks that a value of type `int` is whole, which a power with a negative exponent is not.
    pub(super) fn whole(&mut self, value: ExprId, span: Span) -> ExprId {
        if self.model.exprs.sort(value) != Sort::Real {
            return value;
        }
        let floor = self.model.exprs.unary(Unary::Floor, value);
        let exact = self.model.exprs.equal(floor, value);
        self.require_of(exact, value, span, ["", " is not a whole number"]);
        floor
    }

    /// The pending checks. Those of past operators' operands stay in `tick_checks`.
    pub(super) fn take_checks(&mut self) -> Vec<Check> {
        let mut seen = rustc_hash::FxHashSet::default();
        // The first fault ends a run, but every argument has its own warning.
        let own_place =
            |fault: &Fault| (fault.kind == FaultKind::DefArgument).then_some(fault.span);
        self.pending
            .drain(..)
            .map(|pending| pending.check)
            .filter(|check| seen.insert((check.holds, own_place(&check.fault))))
            .collect()
    }

    /// Puts the pending checks at the end of a block, and hands those of past operators' operands to the model.
    pub(super) fn flush(&mut self, block: &mut Block) {
        block.extend(self.take_checks().into_iter().map(Statement::Require));
        self.model.tick_checks.extend(self.tick_checks.drain(..).map(Statement::Require));
    }

    /// Makes the pending checks apply at the end of every tick.
    pub(super) fn flush_to_tick(&mut self) {
        let checks = self.take_checks();
        self.tick_checks.extend(checks);
        self.flush(&mut Vec::new());
    }

    /// Rewrites the checks from this position on, as their expression is being rewritten.
    pub(super) fn map_checks(
        &mut self,
        from: usize,
        mut map: impl FnMut(&mut Self, ExprId) -> super::Fallible<ExprId>,
    ) -> super::Fallible<()> {
        for mut pending in self.pending.split_off(from) {
            let check = &mut pending.check;
            check.holds = map(self, check.holds)?;
            if let Some(offender) = &mut Arc::make_mut(&mut check.fault).offender {
                offender.value = map(self, offender.value)?;
            }
            self.pending.push(pending);
        }
        Ok(())
    }
}
