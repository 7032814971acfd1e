//! Which trespass an offence is.

use super::{Judge, Offence, Role, Use, UseKind};
use crate::mistakes::Trespass;
use crate::outline::{Entity, Kind};
use crate::problem::{Place, Problem};

impl<'db> Judge<'db> {
    /// `used` is where the item's own text commits the offence, or calls what does.
    pub(super) fn describe(
        &self,
        role: Role,
        used: &Use<'db>,
        offence: &Offence<'db>,
    ) -> Problem<'db> {
        let (db, agent) = (self.db, self.agent_name());
        let trespass = match offence.kind {
            UseKind::Read(entity) | UseKind::Call(entity) => self.unseen(entity, used),
            UseKind::Write(variable) if role == Role::Mind => {
                Trespass::WritesWorld { agent, name: variable.name(db) }
            }
            UseKind::Write(variable) => Trespass::WritesMind { name: variable.name(db) },
            UseKind::Do => Trespass::Do,
            UseKind::Send => Trespass::Send,
            UseKind::Agent(Some(other)) if role == Role::Mind => match other.name(db) {
                family if family == agent => Trespass::Sibling { family },
                other => Trespass::OtherAgent { agent, other },
            },
            UseKind::Agent(_) => Trespass::AgentInGuard,
            UseKind::Enabled(event) => Trespass::Enabled { agent, event: event.name(db) },
            UseKind::Original | UseKind::Parameter(_) => Trespass::Original,
        };
        let problem = trespass.at(Place::At(offence.item, offence.loc));
        match used.kind {
            UseKind::Call(called) | UseKind::Enabled(called) if used.kind != offence.kind => {
                problem.through(Place::At(self.item, used.loc), called.name(db))
            }
            _ => problem,
        }
    }

    fn unseen(&self, entity: Entity<'db>, used: &Use<'db>) -> Trespass<'db> {
        let (agent, name) = (self.agent_name(), entity.name(self.db));
        if let Some(&(_, sees)) = self.sights.get(&entity) {
            return Trespass::NotAlwaysSeen { agent, name, sees: Place::At(self.item, sees) };
        }
        let def = match used.kind {
            UseKind::Call(def) if self.could_be_seen(def) => Some(def.name(self.db)),
            _ => None,
        };
        Trespass::Unseen { agent, name, def, members: Place::FirstMember(self.item) }
    }

    fn could_be_seen(&self, def: Entity<'db>) -> bool {
        let declared = def.declared(self.db);
        declared.kind == Kind::Def
            && !declared.takes_self
            && declared.parameters.is_empty()
            && def.owner(self.db).is_none()
    }
}
