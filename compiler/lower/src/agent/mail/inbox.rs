//! Inboxes: arriving, being taken and being handled.

use std::sync::Arc;

use agentc_base::Span;
use agentc_rules::{AgentId, Block, Check, Expr as Node, ExprId, NoteKind, Role, Statement, VarId};
use agentc_semantics::typed::{Handler, MessageId, Pattern};
use indexmap::IndexMap;

use super::{Alphabet, NONE, number_of};
use crate::build::variables;
use crate::build::{blocks, record};
use crate::expr::constant;
use crate::{Binding, Context, Fallible, Hazard, Mistake, Scope, statement};

#[derive(Clone)]
pub(super) struct Inbox {
    pub alphabet: Alphabet,
    /// The oldest message first, or in an unordered inbox the greatest.
    slots: Vec<VarId>,
    received: VarId,
    is_lossy: bool,
    is_unordered: bool,
    span: Span,
}

pub(super) fn of(cx: &Context, agent: AgentId) -> Option<Inbox> {
    cx.minds[agent.index()].mail.inbox.clone()
}

pub fn declare(cx: &mut Context, agent: AgentId) -> Fallible<()> {
    let (family, scope) = (cx.minds[agent.index()].family, cx.minds[agent.index()].scope.clone());
    let Some(written) = &family.inbox else { return Ok(()) };
    let (size, span) = (constant::count(cx, &written.size, &scope)?, written.span);
    if size == 0 {
        return Mistake::EmptyInbox.at(written.size.span);
    }
    let sent = cx.program.sendings.iter().filter(|(_, to, _)| *to == family.symbol);
    let Some(alphabet) = Alphabet::new(cx, sent.map(|it| it.0).collect(), span)? else {
        return Ok(());
    };
    cx.reserve_bits(u64::from(size) * u64::from(alphabet.domain.bits()), span)?;
    cx.spend(u64::from(size).pow(1 + u32::from(written.is_unordered)), span)?;
    let mut variable = |name: &str, role| {
        variables::single(cx, Some(agent), name, alphabet.domain.clone(), role, span)
    };
    let received = variable("received", Role::Received)?;
    let slot = |number| variable(&format!("message {number} of its inbox"), Role::Inbox);
    let slots = (1..=size).map(slot).collect::<Fallible<_>>()?;
    let (is_lossy, is_unordered) = (written.is_lossy, written.is_unordered);
    cx.minds[agent.index()].mail.inbox =
        Some(Inbox { alphabet, slots, received, is_lossy, is_unordered, span });
    let percept = cx.read(received);
    let entry = &mut cx.model.agents[agent.index()];
    entry.mail.received = Some(received);
    entry.view.push(percept);
    Ok(())
}

/// The agent's part of `obs`.
pub fn take(cx: &mut Context, agent: AgentId) {
    let Some(Inbox { slots, received, is_unordered, span, .. }) = of(cx, agent) else { return };
    let (awake, held) =
        (variables::awake(cx, agent), Vec::from_iter(slots.iter().map(|&slot| cx.read(slot))));
    let mut arms = Vec::new();
    for at in 0..if is_unordered { slots.len() } else { 1 } {
        let exprs = &mut cx.model.exprs;
        let is_repeated =
            held[..at].last().map_or(ExprId::FALSE, |&earlier| exprs.equal(earlier, held[at]));
        let obstacles = [exprs.equals(held[at], NONE), is_repeated].map(|it| exprs.not(it));
        let guard = exprs.and([awake].into_iter().chain(obstacles));
        let targets = [received].into_iter().chain(slots[at..].iter().copied());
        let values = held[at..].iter().copied().chain([exprs.int(NONE)]);
        let assign = |(var, value)| Statement::Assign { var, value, span };
        let body = targets.zip(values).map(assign).collect();
        let text = format!("{} takes waiting message {}", cx.model[agent].name, at + 1);
        arms.push(blocks::arm(guard, body, text, span));
    }
    let nothing = vec![blocks::clear(cx, received, span)];
    cx.model.obs.extend(blocks::choice(arms, nothing, span));
}

impl Inbox {
    /// The nodes of one arrival.
    pub fn cost(&self) -> u64 {
        self.slots.len() as u64 * 4
    }

    /// What happens when the message with this number comes from a slot of the sender's outbox.
    pub fn arrival(
        &self,
        cx: &mut Context,
        agent: AgentId,
        number: ExprId,
        (sender, slot): (AgentId, usize),
    ) -> Block {
        let (span, held) =
            (self.span, Vec::from_iter(self.slots.iter().map(|&slot| cx.read(slot))));
        let exprs = &mut cx.model.exprs;
        let is_free = Vec::from_iter(held.iter().map(|&it| exprs.equals(it, NONE)));
        let mut insert = Vec::new();
        // From the last slot on, as each reads the one before it.
        for (at, &var) in self.slots.iter().enumerate().rev() {
            let value = if self.is_unordered {
                let pushed = held[..at]
                    .last()
                    .map_or(number, |&earlier| exprs.binary(Node::Min, earlier, number));
                exprs.binary(Node::Max, held[at], pushed)
            } else {
                let is_next =
                    [is_free[at], is_free[..at].last().map_or(ExprId::TRUE, |&it| exprs.not(it))];
                let is_next = exprs.and(is_next);
                exprs.if_else(is_next, number, held[at])
            };
            insert.push(Statement::Assign { var, value, span });
        }
        let (from, to) = (cx.model[sender].name.clone(), cx.model[agent].name.clone());
        let mut note = |is_lost, text| {
            blocks::tell(cx, agent, NoteKind::Arrives { sender, slot, is_lost }, text, span)
        };
        insert.push(note(false, format!("gets a message from {from}")));
        let has_room = is_free[is_free.len() - 1];
        if self.is_lossy {
            let lose = vec![note(true, format!("loses a message from {from}"))];
            let arms = [(has_room, insert, "arrives"), (ExprId::TRUE, lose, "is lost")];
            let arms = arms.map(|(guard, body, fate)| {
                blocks::arm(guard, body, format!("the message from {from} to {to} {fate}"), span)
            });
            return blocks::choice(arms.into(), Vec::new(), span);
        }
        let fault = Arc::new(Hazard::InboxFull { from: &from, to: &to }.at(span));
        insert.insert(0, Statement::Require(Check { holds: has_room, fault }));
        insert
    }
}

/// `received(m)`
pub fn received<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    message: &'p Pattern<MessageId>,
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    let arguments = number_of(cx, message, scope)?;
    let Some(inbox) = of(cx, agent) else { return Ok(ExprId::FALSE) };
    let taken = cx.read(inbox.received);
    Ok(inbox.alphabet.matches(cx, taken, message.of, arguments))
}

pub fn handlers(cx: &mut Context, agent: AgentId) -> Fallible<Block> {
    let (family, scope) = (cx.minds[agent.index()].family, cx.minds[agent.index()].scope.clone());
    let Some(inbox) = of(cx, agent) else { return Ok(Vec::new()) };
    let (taken, mut arms) = (cx.read(inbox.received), IndexMap::new());
    for Handler { message, names, body, span } in &family.handlers {
        let Some((first, record)) = inbox.alphabet.find(*message) else { continue };
        let (applies, arguments) = record::among(cx, taken, first, record.size());
        let text = format!("received({})", record.name);
        let arm = || blocks::arm(applies, Vec::new(), text, *span);
        let block = &mut arms.entry(message).or_insert_with(arm).body;
        let mut scope = scope.clone();
        for (at, name) in names.iter().enumerate() {
            let value = record::field(cx, record, arguments, at);
            let value = blocks::hold(cx, value, &name.text, block);
            scope = scope.bind(name, Binding::Value(value, Some(record.fields[at].1.clone())));
        }
        block.extend(statement::block(cx, body, &scope)?);
    }
    Ok(blocks::branch(arms.into_values().collect(), Vec::new()))
}
