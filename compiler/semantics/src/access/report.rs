//! The wording of offences.

use agentc_base::Code;

use super::{Judge, Offence, Role, Use, UseKind};
use crate::outline::{Entity, Kind};
use crate::problem::{Edit, Place, Problem};

impl<'db> Judge<'db> {
    /// `used` is where the item's own text commits the offence, or calls what does.
    pub(super) fn describe(
        &self,
        role: Role,
        used: &Use<'db>,
        offence: &Offence<'db>,
    ) -> Problem<'db> {
        let (db, agent) = (self.db, self.agent_name());
        let (problem, label) = match offence.kind {
            UseKind::Read(entity) | UseKind::Call(entity) => {
                (self.unseen(entity, used), "read here")
            }
            UseKind::Write(variable) if role == Role::Mind => {
                let name = variable.name(db);
                let message = format!("`{agent}` cannot write the world's variable `{name}`");
                let help = "an agent changes the world only by its actions: \
                            move this into an `action`, and `do` that";
                (Problem::new(Code::NotWritable, message).help(help), "assigned here")
            }
            UseKind::Write(variable) => {
                let name = variable.name(db);
                let message = format!("an action cannot write the agent's variable `{name}`");
                let help = "an action's body is its effect on the world; \
                            assign the agent's variables in its `program` or a plan";
                (Problem::new(Code::NotWritable, message).help(help), "assigned here")
            }
            UseKind::Do => {
                let help = "`do` belongs in the agent's `program`, a plan or a behaviour; \
                            to share an effect between actions, use a procedure";
                (
                    Problem::new(Code::WrongBlock, "an action cannot `do` another").help(help),
                    "done here",
                )
            }
            UseKind::Send => {
                let message = "only an agent's program, handlers and plans can `send` or `request`";
                let help =
                    "change a world variable here, and let an agent that sees it do the rest";
                (Problem::new(Code::WrongBlock, message).help(help), "an effect on the world")
            }
            UseKind::Agent(Some(other)) if role == Role::Mind => {
                let message = match other.name(db) {
                    other if other == agent => format!("one `{agent}` cannot look into another"),
                    other => format!("`{agent}` cannot look into `{other}`"),
                };
                let help = "agents share only the world and their messages: `send` one, or have an \
                            action write a world variable and add a `sees` for it";
                (Problem::new(Code::UnseenRead, message).help(help), "another agent")
            }
            UseKind::Agent(_) => {
                let message = "`sees`, `init` and an action's guard read only the world";
                let help = "test the agent's own state where it decides, or keep it in the world";
                (
                    Problem::new(Code::WorldReadsAgent, message).help(help),
                    "this belongs to an agent",
                )
            }
            UseKind::Enabled(event) => {
                let name = event.name(db);
                let message = format!("`{agent}` does not see whether `{name}` is enabled");
                let help = "name the condition with a `def`, and add a `sees` for that";
                (Problem::new(Code::UnseenRead, message).help(help), "read here")
            }
            UseKind::Original | UseKind::Parameter(_) => {
                let message = "`original` can stand only in an intention's `near`";
                let help = "for the value in the last tick, use `before` or `previously`";
                (Problem::new(Code::WrongBlock, message).help(help), "used here")
            }
        };
        let mut labels = vec![(Place::At(offence.item, offence.loc), label.to_owned())];
        if let UseKind::Call(called) | UseKind::Enabled(called) = used.kind
            && used.kind != offence.kind
        {
            labels.insert(
                0,
                (Place::At(self.item, used.loc), format!("through `{}`", called.name(db))),
            );
        }
        let mut problem = problem;
        problem.labels.splice(..0, labels);
        problem
    }

    fn unseen(&self, entity: Entity<'db>, used: &Use<'db>) -> Problem<'db> {
        let (db, agent, name) = (self.db, self.agent_name(), entity.name(self.db));
        if let Some(&(_, sees)) = self.sights.get(&entity) {
            let message = format!("`{agent}` does not always and truly see `{name}`");
            return Problem::new(Code::UnseenRead, message)
                .label(Place::At(self.item, sees), "it may be hidden or mistaken")
                .help("put the condition inside `observed(..)`")
                .help(format!("or add a plain `sees {name};`"))
                .missing(name);
        }
        let add = |problem: Problem<'db>, name: &str| {
            let edit = Edit::Replace(format!("\n  sees {name};"));
            problem.fix(format!("Add `sees {name};`"), Place::FirstMember(self.item), edit)
        };
        let problem = Problem::new(Code::UnseenRead, format!("`{agent}` does not see `{name}`"))
            .help(format!("add `sees {name};` to the agent"))
            .missing(name);
        let problem = add(problem, name);
        match used.kind {
            UseKind::Call(def) if self.could_be_seen(def) => {
                let def = def.name(db);
                add(problem.help(format!("or `sees {def};`, which reveals only its result")), def)
            }
            _ => problem,
        }
    }

    fn could_be_seen(&self, def: Entity<'db>) -> bool {
        let declared = def.declared(self.db);
        declared.kind == Kind::Def
            && !declared.takes_self
            && declared.parameters.is_empty()
            && def.owner(self.db).is_none()
    }
}
