//! `send`, and the way from an outbox to the inboxes.
//!
//! How many slots an agent needs is known only when all its decisions are lowered. So a `send` leaves
//! a note in its place, for which [`connect`] puts the writes.

use agentc_base::Span;
use agentc_rules::{
    Address, AgentId, Arm, Block, Domain, ExprId, NoteId, NoteKind, Role, Slot, Statement, VarId,
};
use agentc_semantics::typed::{Mention, MessageId, Pattern};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::{Alphabet, NONE, arguments_of, inbox, number_of};
use crate::build::select::{self, Array};
use crate::build::variables::{self, Naming};
use crate::build::{blocks, checks, record, words};
use crate::expr::{self, names};
use crate::time::settle;
use crate::{Context, Fallible, Scope};

#[derive(Default)]
pub(super) struct Outbox {
    sites: FxHashMap<NoteId, Site>,
    /// Each with the messages that may go to it.
    addresses: IndexMap<Address, IndexSet<MessageId>>,
    /// For `sends`: a message with the arguments of this number, or with any.
    flags: IndexMap<(MessageId, Option<u32>), VarId>,
}

struct Site {
    message: MessageId,
    arguments: ExprId,
    /// A position among the addresses.
    address: ExprId,
}

impl Outbox {
    pub fn is_used(&self) -> bool {
        !self.sites.is_empty()
    }
}

fn of<'a>(cx: &'a mut Context, agent: AgentId) -> &'a mut Outbox {
    &mut cx.minds[agent.index()].mail.outbox
}

pub fn send<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    message: &'p Pattern<MessageId>,
    to: &'p Mention,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<Block> {
    let arguments = number_of(cx, message, scope)?.unwrap_or_else(|| cx.model.exprs.int(0));
    let arguments = settle::plain(cx, arguments, 0, message.span, scope.reader)?;
    let family = variables::array(cx, None, to)?;
    let position = |cx: &mut Context, name, agents| {
        let entry = of(cx, agent).addresses.entry(Address { name, agents });
        let position = entry.index() as i64;
        entry.or_default().insert(message.of);
        cx.model.exprs.int(position)
    };
    let address = if to.arguments.len() < family.domains.len() {
        cx.spend(family.entries().len() as u64, span)?;
        let others = family.entries().map(AgentId).filter(|&other| other != agent);
        position(cx, format!("every {}", family.name), others.collect())
    } else {
        let members = names::evaluated_entries(cx, &family, to, scope)?;
        select::value(cx, &members, |cx, member| {
            Ok(position(cx, cx.model[AgentId(member)].name.clone(), vec![AgentId(member)]))
        })?
    };
    let mut block = Vec::new();
    checks::flush(cx, &mut block);
    let text = format!("sends {}", words::of(cx, message.span, scope));
    let note = blocks::step(cx, agent, text, span);
    of(cx, agent).sites.insert(note, Site { message: message.of, arguments, address });
    block.push(Statement::Note(note));
    Ok(block)
}

/// `sends(m)`, as a flag that the end of the agent's decision writes.
pub fn sends<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    message: &'p Pattern<MessageId>,
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    let record = arguments_of(cx, message.of)?;
    let domains = Vec::from_iter(record.fields.iter().map(|(_, domain)| domain.clone()));
    let flag = |cx: &mut Context, number: Option<u32>| {
        if let Some(&known) = of(cx, agent).flags.get(&(message.of, number)) {
            return Ok(cx.read(known));
        }
        let indices = number.map_or(Vec::new(), |at| select::combination(&domains, at.into()));
        let named = |indices| format!("sends({})", select::call_name(&record.name, indices));
        let (naming, span) =
            (Naming { name: &named(&indices), array: &named(&[]), indices: &[] }, message.span);
        let var = variables::declare(cx, Some(agent), naming, Domain::Bool, Role::Outbox, span)?;
        of(cx, agent).flags.insert((message.of, number), var);
        Ok(cx.read(var))
    };
    if message.arguments.is_empty() {
        return flag(cx, None);
    }
    cx.spend(record.size() as u64 >> 8, message.span)?;
    let arguments = expr::arguments(cx, &message.arguments, scope, expr::or_none)?;
    let meant = select::entries(cx, &Array::called(&record.name, 0, domains.clone()), &arguments)?;
    select::value(cx, &meant, |cx, number| flag(cx, Some(number)))
}

pub(super) fn connect(cx: &mut Context, agent: AgentId) -> Fallible<()> {
    let (outbox, span) = (std::mem::take(of(cx, agent)), cx.model[agent].span);
    let messages = outbox.addresses.values().flatten().copied().collect();
    let Some(alphabet) = Alphabet::new(cx, messages, span)? else { return Ok(()) };
    let mut writer =
        Writer { cx, agent, outbox: &outbox, alphabet: &alphabet, slots: Vec::new(), span };
    let mut decide = std::mem::take(&mut writer.cx.model.agents[agent.index()].decide);
    writer.fill(&mut decide, 0)?;
    decide.extend(writer.flags());
    (0..writer.slots.len()).try_for_each(|slot| writer.deliver(slot))?;

    let slots = writer.slots;
    let all = Vec::from_iter(
        slots.iter().flat_map(|slot| [slot.message].into_iter().chain(slot.address)),
    );
    let resets = cx.model[agent].actions.len();
    decide.splice(resets..resets, all.iter().map(|&var| blocks::clear(cx, var, span)));
    let view = Vec::from_iter(all.iter().map(|&var| cx.read(var)));
    let entry = &mut cx.model.agents[agent.index()];
    (entry.decide, entry.mail.outbox) = (decide, slots);
    entry.mail.addresses = outbox.addresses.into_keys().collect();
    entry.view.extend(view);
    Ok(())
}

struct Writer<'a, 'p> {
    cx: &'a mut Context<'p>,
    agent: AgentId,
    outbox: &'a Outbox,
    alphabet: &'a Alphabet,
    slots: Vec<Slot>,
    span: Span,
}

impl Writer<'_, '_> {
    /// Puts the writes in place of each `send`. At most `used` slots are full before the block, and
    /// at most the result after it.
    fn fill(&mut self, block: &mut Block, mut used: usize) -> Fallible<usize> {
        for mut statement in std::mem::take(block) {
            if let Statement::Note(note) = statement
                && let Some(site) = self.outbox.sites.get(&note)
            {
                used += 1;
                block.extend(self.write(site, note, used)?);
                continue;
            }
            let before = used;
            for inner in statement.blocks_mut() {
                used = used.max(self.fill(inner, before)?);
            }
            block.push(statement);
        }
        Ok(used)
    }

    /// Into the first of so many slots that is empty.
    fn write(&mut self, site: &Site, note: NoteId, count: usize) -> Fallible<Block> {
        let (text, span) = (self.cx.model[note].text.clone(), self.cx.model[note].span);
        self.cx.spend(count as u64 * 4, span)?;
        if self.slots.len() < count {
            self.add_slot()?;
        }
        let first = self.alphabet.find(site.message).map_or(0, |(first, _)| first);
        let (value, mut arms) = (self.cx.model.exprs.plus(site.arguments, first), Vec::new());
        for (at, slot) in self.slots[..count].iter().enumerate() {
            let mut body = vec![Statement::Assign { var: slot.message, value, span }];
            body.extend(slot.address.map(|var| blocks::write(var, Some(site.address), span)));
            body.push(blocks::tell(self.cx, self.agent, NoteKind::Sends(at), text.clone(), span));
            let held = self.cx.read(slot.message);
            let is_free =
                if at + 1 == count { ExprId::TRUE } else { self.cx.model.exprs.equals(held, NONE) };
            arms.push(Arm::plain(is_free, body, span));
        }
        Ok(blocks::branch(arms, Vec::new()))
    }

    fn add_slot(&mut self) -> Fallible<()> {
        let (number, max) = (self.slots.len() + 1, self.outbox.addresses.len() as i64 - 1);
        let mut variable = |what, domain| {
            let name = format!("{what} {number} of its outbox");
            variables::single(self.cx, Some(self.agent), &name, domain, Role::Outbox, self.span)
        };
        let address =
            (max > 0).then(|| variable("address", Domain::Range { min: 0, max })).transpose()?;
        self.slots
            .push(Slot { message: variable("message", self.alphabet.domain.clone())?, address });
        Ok(())
    }

    fn flags(&mut self) -> Block {
        let mut block = Vec::new();
        for (&(message, arguments), &var) in &self.outbox.flags {
            let arguments = arguments.map(|number| self.cx.model.exprs.int(number.into()));
            let has_it = |slot: &Slot| {
                let held = self.cx.read(slot.message);
                self.alphabet.matches(self.cx, held, message, arguments)
            };
            let slots = Vec::from_iter(self.slots.iter().map(has_it));
            let value = self.cx.model.exprs.or(slots);
            block.push(Statement::Assign { var, value, span: self.span });
        }
        block
    }

    fn deliver(&mut self, at: usize) -> Fallible<()> {
        let (cx, slot) = (&mut *self.cx, self.slots[at]);
        let (held, address) = (cx.read(slot.message), slot.address.map(|var| cx.read(var)));
        let mut recipients = IndexMap::<AgentId, (Vec<ExprId>, IndexSet<MessageId>)>::new();
        for (position, (Address { agents, .. }, messages)) in (0..).zip(&self.outbox.addresses) {
            let is_meant =
                address.map_or(ExprId::TRUE, |address| cx.model.exprs.equals(address, position));
            for &agent in agents {
                let entry = recipients.entry(agent).or_default();
                entry.0.push(is_meant);
                entry.1.extend(messages);
            }
        }
        recipients.sort_keys();
        for (recipient, (meant, messages)) in recipients {
            let Some(inbox) = inbox::of(cx, recipient) else { continue };
            cx.spend(inbox.cost() + messages.len() as u64 * 4, self.span)?;
            let mut number = None;
            for id in messages {
                let (Some((first, record)), Some((new, _))) =
                    (self.alphabet.find(id), inbox.alphabet.find(id))
                else {
                    continue;
                };
                let (is_this, arguments) = record::among(cx, held, first, record.size());
                let this = cx.model.exprs.plus(arguments, new);
                number =
                    Some(number.map_or(this, |other| cx.model.exprs.if_else(is_this, this, other)));
            }
            let arrival = inbox.arrival(cx, recipient, number.unwrap_or(held), (self.agent, at));
            let exprs = &mut cx.model.exprs;
            let is_empty = exprs.equals(held, NONE);
            let conditions = [exprs.not(is_empty), exprs.or(meant)];
            let delivery = blocks::only_if(exprs.and(conditions), arrival, "", self.span);
            cx.model.delivery.extend(delivery);
        }
        Ok(())
    }
}
