//! Obligations as preparation latches, and the decisions that meet them.
//!
//! An obligation passes along a shift register until its window opens. One performance meets all
//! the open ones, so only the oldest of them needs following: by a count of the ticks that it has
//! waited, or by one bit and a fairness condition if its window never closes.

use agentc_base::Span;
use agentc_rules::{
    ActionId, BehaviourId, Block, Domain, Expr, ExprId, Fairness, FairnessOrigin, NoteKind, Role,
    Statement, VarId,
};
use indexmap::IndexMap;

use super::statement::{arm, branch};
use super::{Fallible, Lowerer};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Window {
    pub earliest: u32,
    pub latest: Option<u32>,
}

/// One response of one instance of a behaviour.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub behaviour: BehaviourId,
    pub response: usize,
    pub span: Span,
}

/// All the calls of one declaration for one action in one window.
pub(super) struct Duty {
    action: ActionId,
    first: Call,
    /// An unmet obligation's window is open.
    open: ExprId,
    /// Such a window closes with this tick.
    due: ExprId,
}

impl Lowerer<'_> {
    pub(super) fn oblige(&mut self, calls: &[Call], duties: &mut Vec<Duty>) -> Fallible<()> {
        let mut alike: IndexMap<(ActionId, Window), Vec<Call>> = IndexMap::new();
        for &call in calls {
            let response = &self.model[call.behaviour].responses[call.response];
            if response.arises != ExprId::FALSE {
                let window = Window { earliest: response.earliest, latest: response.latest };
                alike.entry((response.action, window)).or_default().push(call);
            }
        }
        for ((action, window), calls) in alike {
            let arises: Vec<ExprId> = calls
                .iter()
                .map(|call| self.model[call.behaviour].responses[call.response].arises)
                .collect();
            let arises = self.model.exprs.or(arises);
            let (duty, prepared) = self.duty(action, window, arises, calls[0])?;
            for call in calls {
                self.model.behaviours[call.behaviour.index()].responses[call.response].prepared =
                    prepared;
            }
            self.minds[self.model[action].agent.index()]
                .prepared
                .entry(action)
                .or_default()
                .push(prepared);
            duties.push(duty);
        }
        Ok(())
    }

    /// With whether a finished tick leaves one of its obligations unmet.
    fn duty(
        &mut self,
        action: ActionId,
        window: Window,
        arises: ExprId,
        first: Call,
    ) -> Fallible<(Duty, ExprId)> {
        self.reserve_bits(window.earliest.into(), first.span)?;
        let (mut opens, mut unmet) = (arises, Vec::new());
        for age in 1..=window.earliest {
            let when = if age == 1 { "1 tick ago".to_owned() } else { format!("{age} ticks ago") };
            let var = self.preparation(action, first, &when, Domain::Bool)?;
            self.model.variables[var.index()].next = Some(opens);
            unmet.push(opens);
            opens = self.read(var);
        }
        let slack = window.latest.map(|latest| i64::from(latest - window.earliest));
        if slack == Some(0) {
            return Ok((
                Duty { action, first, open: opens, due: opens },
                self.model.exprs.or(unmet),
            ));
        }
        let var = match slack {
            Some(max) => {
                self.preparation(action, first, "ticks waited", Domain::Range { min: 0, max })?
            }
            None => self.preparation(action, first, "still open", Domain::Bool)?,
        };
        let (waited, performs) = (self.read(var), self.read(self.model[action].performs));
        let exprs = &mut self.model.exprs;
        let (zero, idle) = (exprs.int(0), exprs.not(performs));
        let waiting = if slack.is_some() { exprs.less(zero, waited) } else { waited };
        let open = exprs.or([opens, waiting]);
        let stays = exprs.and([open, idle]);
        let (next, due) = match slack {
            Some(slack) => {
                let (longer, most) = (exprs.plus(waited, 1), exprs.int(slack));
                let longer = exprs.binary(Expr::Min, longer, most);
                (exprs.if_else(stays, longer, zero), exprs.equal(waited, most))
            }
            None => {
                let (holds, origin) = (exprs.not(stays), FairnessOrigin::Obligation);
                self.model.fairness.push(Fairness { when: None, holds, origin, span: first.span });
                (stays, ExprId::FALSE)
            }
        };
        self.model.variables[var.index()].next = Some(next);
        unmet.push(stays);
        Ok((Duty { action, first, open, due }, self.model.exprs.or(unmet)))
    }

    fn preparation(
        &mut self,
        action: ActionId,
        call: Call,
        stage: &str,
        domain: Domain,
    ) -> Fallible<VarId> {
        let (agentc_rules::Action { agent, performs, name, .. }, behaviour) =
            (&self.model[action], &self.model[call.behaviour]);
        let own = self.model[*performs].indices[self.minds[agent.index()].indices.len()..].to_vec();
        let by = &behaviour.declared_name;
        let array =
            format!("prepared({}) by {by}, {stage}", name.split('(').next().unwrap_or(name));
        let (name, span) = (format!("prepared({name}) by {by}, {stage}"), behaviour.span);
        self.declare(Some(*agent), &name, &array, &own, domain, Role::Preparation, span)
    }

    /// Performs each action that is due, and may perform each whose window is open.
    pub(super) fn respond(&mut self, duties: Vec<Duty>) -> Block {
        let mut by_action: IndexMap<ActionId, Vec<Duty>> = IndexMap::new();
        duties.into_iter().for_each(|duty| by_action.entry(duty.action).or_default().push(duty));
        let mut block = Vec::new();
        for (action, duties) in by_action {
            let (name, mut forced, mut free) =
                (self.model[action].name.clone(), Vec::new(), Vec::new());
            for Duty { first, open, due, .. } in duties {
                let span = self.model[first.behaviour].span;
                let perform =
                    self.perform(action, NoteKind::Responds(first.behaviour, first.response), span);
                forced.push(arm(due, perform.clone(), format!("{name} is due"), span));
                if open != due {
                    let arms = vec![
                        arm(ExprId::TRUE, perform, format!("do {name}"), span),
                        arm(ExprId::TRUE, Vec::new(), "wait", span),
                    ];
                    let choice =
                        vec![Statement::Choose { arms, otherwise: Vec::new(), span: first.span }];
                    free.push(arm(open, choice, format!("{name} is prepared"), span));
                }
            }
            forced.append(&mut free);
            block.extend(branch(forced, Vec::new()));
        }
        block
    }
}
