//! `send` and `on`.

use agentc_syntax::ast::{ExprId, Handler, Invocation, Loc};

use super::Checker;
use super::agents::Subject;
use super::statements::Setting;
use crate::access::{Role, UseKind};
use crate::mistakes::Mistake;
use crate::outline::{Entity, Kind, outline};
use crate::problem::Place;
use crate::types::Type;

impl<'db> Checker<'db, '_> {
    pub(super) fn send(&mut self, message: &'db Invocation, to: ExprId, whole: Loc) {
        self.note(whole, UseKind::Send);
        self.own_invocation(Kind::Message, message);
        let (head, indices) = self.split_index(to);
        if let Some(agent) = self.agent_named_by(head) {
            if !indices.is_empty() {
                self.arguments(agent, indices, self.tree[to].loc);
            }
            self.needs_inbox(agent, self.tree[to].loc);
        }
    }

    pub(super) fn handler(&mut self, Handler { message, names, body }: &'db Handler, whole: Loc) {
        self.begin(Role::Mind);
        self.agent.into_iter().for_each(|agent| self.needs_inbox(agent, message.loc));
        let declared = self.invoked(Kind::Message, Subject::Unknown, message, !names.is_empty());
        let fitting =
            declared.filter(|&it| names.is_empty() || self.has_arity(it, names.len(), message.loc));
        let types = fitting.map_or(Vec::new(), |it| self.parameter_types(it));
        self.distinct(names.iter().filter(|name| name.text != "_"));
        for (position, name) in names.iter().enumerate() {
            let ty = types.get(position).copied().unwrap_or(Type::Error);
            if matches!(ty.plain(), Type::Enum(of) if of.position(self.db, &name.text).is_some()) {
                self.report(name.loc, Mistake::ValueInHandler { name: &name.text });
            }
            self.bind(name, ty, whole);
        }
        self.block(body, Setting::Program);
    }

    pub(super) fn needs_inbox(&mut self, agent: Entity<'db>, loc: Loc) {
        if !outline(self.db, agent.item).has_inbox {
            let (declared, members) = (Place::Name(agent), Place::FirstMember(agent.item));
            self.report(loc, Mistake::NoInbox { agent: agent.name(self.db), declared, members });
        }
    }
}
