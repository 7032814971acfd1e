//! Follows each message from its `send` to its loss or its taking.

use agentc_base::Span;
use agentc_report::trace::{Letter, Passage};
use agentc_rules::{Address, AgentId, Happening, Model, NoteKind};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Post {
    /// By the sender, its slot and the recipient.
    on_the_way: FxHashMap<(AgentId, usize, AgentId), Letter>,
    /// For each agent, the oldest first.
    waiting: FxHashMap<AgentId, Vec<Letter>>,
    count: usize,
    /// Of the tick that is being recorded.
    pub passages: Vec<(Passage, Letter)>,
}

/// The message in a slot of an agent's outbox, and where it goes.
pub(super) fn in_slot<'m>(
    model: &'m Model,
    state: &[i64],
    agent: AgentId,
    slot: usize,
) -> (String, &'m Address) {
    let (mail, slot) = (&model[agent].mail, model[agent].mail.outbox[slot]);
    let address = slot.address.map_or(0, |var| state[var.index()] as usize);
    (model[slot.message].domain.show(state[slot.message.index()]), &mail.addresses[address])
}

impl Post {
    /// `state` is that after the happenings.
    pub fn follow(&mut self, model: &Model, state: &[i64], happenings: &[Happening<'_>]) {
        for happening in happenings {
            let Happening::Noted(note) = happening else { continue };
            let note = &model[*note];
            match note.kind {
                NoteKind::Sends(slot) => self.send(model, state, note.agent, slot, note.span),
                NoteKind::Arrives { sender, slot, is_lost } => {
                    match self.on_the_way.remove(&(sender, slot, note.agent)) {
                        Some(letter) if is_lost => self.passages.push((Passage::Lost, letter)),
                        letter => self.waiting.entry(note.agent).or_default().extend(letter),
                    }
                }
                _ => {}
            }
        }
    }

    fn send(&mut self, model: &Model, state: &[i64], sender: AgentId, slot: usize, span: Span) {
        let (text, address) = in_slot(model, state, sender, slot);
        for &to in &address.agents {
            let letter = Letter {
                number: self.count,
                text: text.clone(),
                from: sender.index(),
                to: to.index(),
                span,
            };
            self.count += 1;
            self.on_the_way.insert((sender, slot, to), letter.clone());
            self.passages.push((Passage::Sent, letter));
        }
    }

    /// After `obs`. Equal messages cannot be told apart, so the oldest counts as taken.
    pub fn take(&mut self, model: &Model, state: &[i64]) {
        for (id, agent) in (0..).map(AgentId).zip(&model.agents) {
            let (Some(var), Some(waiting)) = (agent.mail.received, self.waiting.get_mut(&id))
            else {
                continue;
            };
            let text = model[var].domain.show(state[var.index()]);
            let taken = waiting.iter().position(|letter| {
                letter.text == text && Some(state[var.index()]) != model[var].domain.none()
            });
            self.passages.extend(taken.map(|at| (Passage::Taken, waiting.remove(at))));
        }
    }
}
