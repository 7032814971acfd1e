//! Messages.
//!
//! A message is a number in an *alphabet*: the values of the messages that can come to one inbox, or
//! leave one agent. Inboxes and outboxes are slots that fill from the first, with `none` in the rest,
//! and an unordered inbox is kept sorted. So equal contents are equal states.

mod inbox;
mod outbox;

use agentc_base::Span;
use agentc_rules::{Domain, ExprId, Record};
use agentc_semantics::typed::{MessageId, Pattern};
use rustc_hash::FxHashSet;

pub use self::inbox::{declare, handlers, received, take};
pub use self::outbox::{send, sends};
use crate::build::record;
use crate::expr::{self, types};
use crate::{Context, Fallible, Mistake, Scope};

#[derive(Default)]
pub struct Mailbox {
    /// An inbox to which nothing is ever sent has no variables.
    inbox: Option<inbox::Inbox>,
    outbox: outbox::Outbox,
}

impl Mailbox {
    pub fn is_used(&self) -> bool {
        self.inbox.is_some() || self.outbox.is_used()
    }
}

#[derive(Clone)]
struct Alphabet {
    /// Each message, with its first number.
    messages: Vec<(MessageId, i64, Record)>,
    /// With `none`, which is -1.
    domain: Domain,
}

const NONE: i64 = -1;

impl Alphabet {
    /// `None` without a message.
    fn new(cx: &mut Context, mut ids: Vec<MessageId>, span: Span) -> Fallible<Option<Self>> {
        ids.sort_unstable();
        ids.dedup();
        let (mut messages, mut next) = (Vec::new(), 0);
        for id in ids {
            let record = arguments_of(cx, id)?;
            let first = next;
            next += record.size();
            if next as u64 > Record::MOST_VALUES {
                return Mistake::RecordTooLarge.at(span);
            }
            messages.push((id, first, record));
        }
        let domain = Domain::Records(messages.iter().map(|it| it.2.clone()).collect()).optional();
        Ok((!messages.is_empty()).then_some(Self { messages, domain }))
    }

    fn find(&self, id: MessageId) -> Option<(i64, &Record)> {
        let at = self.messages.binary_search_by_key(&id, |it| it.0).ok()?;
        Some((self.messages[at].1, &self.messages[at].2))
    }

    /// Whether a number is that of this message, with the arguments that have the given number, or any.
    fn matches(
        &self,
        cx: &mut Context,
        number: ExprId,
        id: MessageId,
        arguments: Option<ExprId>,
    ) -> ExprId {
        match (self.find(id), arguments) {
            (None, _) => ExprId::FALSE,
            (Some((first, record)), None) => record::among(cx, number, first, record.size()).0,
            (Some((first, _)), Some(arguments)) => {
                let wanted = cx.model.exprs.plus(arguments, first);
                cx.model.exprs.equal(number, wanted)
            }
        }
    }
}

fn arguments_of(cx: &mut Context, id: MessageId) -> Fallible<Record> {
    if !cx.declared.messages.contains_key(&id) {
        let record = types::record(cx, &cx.program[id])?;
        cx.declared.messages.insert(id, record);
    }
    Ok(cx.declared.messages[&id].clone())
}

/// The number of a message's arguments among all that it can have, if any are given.
fn number_of<'p>(
    cx: &mut Context<'p>,
    message: &'p Pattern<MessageId>,
    scope: &Scope<'p>,
) -> Fallible<Option<ExprId>> {
    let (record, values) = (
        arguments_of(cx, message.of)?,
        expr::arguments(cx, &message.arguments, scope, expr::or_none)?,
    );
    Ok((!values.is_empty()).then(|| record::make(cx, &record, &values)))
}

/// Once all is lowered, gives each sender its outbox and writes the deliveries.
pub fn connect(cx: &mut Context) -> Fallible<()> {
    cx.program.definitions.messages.iter().try_for_each(|it| types::record(cx, it).map(drop))?;
    warn_of_the_unheard(cx);
    super::ids(cx).try_for_each(|agent| outbox::connect(cx, agent))
}

fn warn_of_the_unheard(cx: &mut Context) {
    let program = cx.program;
    let sent: FxHashSet<_> =
        program.sendings.iter().map(|&(message, to, _)| (message, to)).collect();
    let mut heard: FxHashSet<_> = program.receptions.iter().copied().collect();
    for family in &program.families {
        for handler in &family.handlers {
            heard.insert((handler.message, Some(family.symbol)));
            if !sent.contains(&(handler.message, family.symbol)) {
                let (message, agent) =
                    (program[handler.message].name.text.clone(), family.name.text.clone());
                cx.report(Mistake::Unsent { message, agent }.diagnostic(handler.span));
            }
        }
    }
    for &(message, to, span) in &program.sendings {
        if heard.insert((message, Some(to))) && !heard.contains(&(message, None)) {
            let family = program.families.iter().find(|it| it.symbol == to);
            let agent = family.map(|it| it.name.text.clone()).unwrap_or_default();
            let message = program[message].name.text.clone();
            cx.report(Mistake::Unread { message, agent }.diagnostic(span));
        }
    }
}
