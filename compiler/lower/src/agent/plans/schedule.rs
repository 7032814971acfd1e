//! `schedule`: which of the goals that can step does so.

use agentc_base::Span;
use agentc_rules::{Arm, Block, Domain, ExprId, Fairness, FairnessOrigin, Role, Statement, VarId};
use agentc_semantics::typed::{Order, Schedule};

use super::Writer;
use super::control::Position;
use crate::Fallible;
use crate::build::variables;

impl Writer<'_, '_> {
    /// The moves that the schedule leaves open. What must run just before them is added to `block`,
    /// and what must run even while the agent sleeps to `resets`.
    pub(super) fn schedule(&mut self, block: &mut Block, resets: &mut Block) -> Fallible<Vec<Arm>> {
        let (mut moves, count) = (std::mem::take(&mut self.moves), self.control.intentions.len());
        if let Some((order, span)) = self.goals().schedule.filter(|_| count > 1) {
            let mut guards = vec![Vec::new(); count];
            moves.iter().for_each(|(intention, arm)| guards[*intention].push(arm.guard));
            let can_step =
                Vec::from_iter(guards.into_iter().map(|all| self.cx.model.exprs.or(all)));
            let terms = match order {
                Order::Fair => self.fairly(&can_step, block, resets, span)?,
                Order::InTurn | Order::ByPriority => self.in_order(&can_step, order, span)?,
            };
            for (intention, arm) in &mut moves {
                let (may_step, afterwards) = &terms[*intention];
                arm.guard = self.all([arm.guard, *may_step]);
                arm.body.extend(afterwards.clone());
            }
        }
        Ok(moves.into_iter().map(|(_, arm)| arm).collect())
    }

    pub(super) fn variable(&mut self, name: &str, domain: Domain, span: Span) -> Fallible<VarId> {
        variables::single(self.cx, Some(self.agent), name, domain, Role::Control, span)
    }

    /// For each intention, when it may step and what then follows. No goal is passed over in all
    /// the later ticks in which the agent is awake.
    fn fairly(
        &mut self,
        can_step: &[ExprId],
        block: &mut Block,
        resets: &mut Block,
        span: Span,
    ) -> Fallible<Vec<(ExprId, Option<Statement>)>> {
        let (awake, mut terms) = (variables::awake(self.cx, self.agent), Vec::new());
        let may_sleep_on =
            self.cx.minds[self.agent.index()].family.schedule == Schedule::Interleaved;
        for (at, &value) in can_step.iter().enumerate() {
            let var =
                self.variable(&format!("passes over {}", self.name(at)), Domain::Bool, span)?;
            resets.push(self.clear(var, span));
            block.push(Statement::Assign { var, value, span });
            terms.push((ExprId::TRUE, Some(self.clear(var, span))));
            let holds = self.at_and(Position { var, value: 0 }, awake);
            let when = may_sleep_on.then_some(awake);
            let origin = FairnessOrigin::Schedule;
            self.cx.model.fairness.push(Fairness { when, holds, origin, span });
        }
        Ok(terms)
    }

    /// The same where the first goal that can step does so. In turn, the count starts after the last that did.
    fn in_order(
        &mut self,
        can_step: &[ExprId],
        order: Order,
        span: Span,
    ) -> Fallible<Vec<(ExprId, Option<Statement>)>> {
        let (ranking, count) = (self.ranking(), can_step.len() as i64);
        let domain = Domain::Range { min: 0, max: count - 1 };
        let turn = (order == Order::InTurn)
            .then(|| self.variable("next in turn", domain, span))
            .transpose()?;
        let start = match turn {
            Some(var) => self.cx.read(var),
            None => self.cx.model.exprs.int(0),
        };
        // Goals from the start on come before the others, so each is tried in one of two rounds.
        let (mut may_step, mut is_open) = (vec![Vec::new(); can_step.len()], ExprId::TRUE);
        for is_first_round in [true, false] {
            for (rank, &at) in (0..).zip(&ranking) {
                let exprs = &mut self.cx.model.exprs;
                let is_ahead = exprs.within(start, 0, rank);
                let is_tried = if is_first_round { is_ahead } else { exprs.not(is_ahead) };
                may_step[at].push(exprs.and([is_open, is_tried]));
                let steps = exprs.and([is_tried, can_step[at]]);
                let passes = exprs.not(steps);
                is_open = exprs.and([is_open, passes]);
            }
        }
        let mut terms =
            Vec::from_iter(may_step.into_iter().map(|ways| (self.cx.model.exprs.or(ways), None)));
        for (next, at) in (1..).zip(ranking) {
            terms[at].1 = turn.map(|var| self.go(Position { var, value: next % count }, span));
        }
        Ok(terms)
    }

    /// The intentions by their goal's first `request` in the text, and then by their arguments.
    fn ranking(&self) -> Vec<usize> {
        let (control, goals) = (self.control, self.goals());
        let mut firsts = vec![u32::MAX; control.library.goals.len()];
        for goal in goals.requests.iter().map(|it| &it.goal).chain(&goals.asked) {
            let first = &mut firsts[control.library.goal_of(goal)];
            *first = goal.span.range.start.min(*first);
        }
        let mut ranking = Vec::from_iter(0..control.intentions.len());
        ranking.sort_by_key(|&at| {
            (firsts[control.intentions[at].goal], &control.intentions[at].arguments)
        });
        ranking
    }
}
