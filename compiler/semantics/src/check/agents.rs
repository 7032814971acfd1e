//! Expressions that speak of an agent: its variables, predicates, actions and goals.

use agentc_syntax::ast::{ExprId, ExprKind, Invocation, ItemKind, Loc, Name};
use rustc_hash::FxHashSet;

use super::calls::Applied;
use super::{Checked, Checker, Meaning, Receiver};
use crate::Analysis;
use crate::access::UseKind;
use crate::builtins::{BUILTINS, Builtin, Description, Usage};
use crate::database::{Db, Item, Specification};
use crate::imports::layout;
use crate::mistakes::{Mistake, Namesake, Sought};
use crate::outline::{Entity, Kind, Namespace};
use crate::problem::{Place, Problem};
use crate::types::{Type, global_types};

/// How many `self` defs deep the type of an agent's variable is followed.
const MOST_RECEIVERS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject<'db> {
    Agent(Entity<'db>),
    /// Whichever agent the def is called on.
    Receiver,
    /// None, or one whose mistake has been reported.
    Unknown,
}

impl<'db> Analysis<'db> {
    /// The mistakes in `self` defs that show only with the agents that this item calls them on.
    pub(crate) fn misfits(self, item: Item<'db>) -> Vec<Problem<'db>> {
        let mut problems = Vec::new();
        let mut seen = FxHashSet::default();
        for &Receiver { def: called, agent, loc } in &self.checked(item).receivers {
            let mut waiting = vec![(called, agent)];
            while let Some((def, agent)) = waiting.pop() {
                if !seen.insert((def, agent)) || !self.checked(def.item).problems.is_empty() {
                    continue;
                }
                let checked = check_for(self.db, self.specification, def.item, agent.item);
                waiting.extend(checked.receivers.iter().map(|it| (it.def, it.agent)));
                let used = |it: &Problem<'db>| {
                    it.clone().with_self(Place::At(item, loc), agent.name(self.db))
                };
                problems.extend(checked.problems.iter().map(used));
            }
        }
        problems
    }

    /// What the names after `self.` in a def stand for, with each agent that it is used on.
    pub(crate) fn meanings_of_self(self, def: Item<'db>) -> Vec<(Loc, Meaning<'db>)> {
        let meanings = self.checked(def).meanings.iter();
        let names: Vec<Loc> = meanings
            .filter(|(_, it)| matches!(it, Meaning::OfSelf | Meaning::FieldOfSelf))
            .map(|(loc, _)| loc)
            .collect();
        if names.is_empty() {
            return Vec::new();
        }
        let items = layout(self.db, self.specification).items.iter();
        let mut waiting: Vec<_> = items.flat_map(|&item| &self.checked(item).receivers).collect();
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(call) = waiting.pop() {
            if seen.insert((call.def, call.agent)) {
                let checked =
                    check_for(self.db, self.specification, call.def.item, call.agent.item);
                waiting.extend(&checked.receivers);
                let names = names.iter().filter(|_| call.def.item == def);
                found.extend(names.filter_map(|&loc| Some((loc, *checked.meanings.get(&loc)?))));
            }
        }
        found
    }
}

#[salsa::tracked]
fn check_for<'db>(
    db: &'db dyn Db,
    specification: Specification,
    def: Item<'db>,
    agent: Item<'db>,
) -> Checked<'db> {
    let mut checker = Checker::new(db, specification, def, global_types(db, specification), None);
    checker.receiver_is = Some(Entity { item: agent, index: 0 });
    checker.item();
    checker.out
}

impl<'db> Checker<'db, '_> {
    /// The type of a `self` def whose result depends on the agent.
    pub(super) fn result_for(&mut self, def: Entity<'db>, agent: Entity<'db>) -> Type<'db> {
        if self.depth == MOST_RECEIVERS {
            return Type::Open;
        }
        let mut inner = Checker::new(self.db, self.specification, def.item, self.globals, None);
        inner.receiver_is = Some(agent);
        inner.depth = self.depth + 1;
        let ty = inner.result(def);
        self.lacking.extend(inner.lacking);
        ty
    }

    fn own_subject(&self) -> Option<Subject<'db>> {
        let known = self.agent.or(self.receiver_is).map(Subject::Agent);
        known.or(self.receiver.map(|_| Subject::Receiver))
    }

    /// The agent of a predicate that is written without one.
    pub(super) fn implied_subject(&mut self, name: &'db Name) -> Subject<'db> {
        if let Some(subject) = self.own_subject() {
            self.note(name.loc, UseKind::Agent(None));
            return subject;
        }
        let agents = self.directory().first(None, Kind::Agent).iter().take(4);
        let agents = Vec::from_iter(agents.map(|it| it.declared(self.db)));
        let single =
            agents.iter().filter(|it| it.parameters.is_empty()).map(|it| &*it.name).collect();
        let (example, in_def) =
            (agents.first().copied(), matches!(self.tree.kind, ItemKind::Def(_)));
        self.report(name.loc, Mistake::NoAgent { name: &name.text, example, single, in_def });
        Subject::Unknown
    }

    /// Whether the name is that of the predicate `awake`, and nothing of the agent's hides it.
    fn is_awake(&self, subject: Subject<'db>, name: &Name) -> bool {
        let hides = |agent: Entity<'db>| agent.member(self.db, Namespace::General, &name.text);
        Description::named(&name.text).is_some_and(|it| it.builtin == Builtin::Awake)
            && !matches!(subject, Subject::Agent(agent) if hides(agent).is_some())
    }

    /// Takes a name without an agent for the predicate `awake`, unless the user may mean their own.
    pub(super) fn bare_awake(&mut self, name: &'db Name) -> Option<Type<'db>> {
        let subject = self.own_subject();
        if !self.is_awake(subject.unwrap_or(Subject::Unknown), name)
            || self.value_named(&name.text).is_some()
            || subject.is_none() && self.in_another_agent(name).is_some()
        {
            return None;
        }
        self.implied_subject(name);
        self.mean(name, Meaning::Builtin(Builtin::Awake));
        Some(Type::Bool)
    }

    /// One agent.
    pub(super) fn subject(&mut self, id: ExprId) -> Subject<'db> {
        let subject = self.subjects(id);
        if let (Subject::Agent(agent), ExprKind::Name(name)) = (subject, &self.tree[id].kind)
            && self.binding(&name.text).is_none_or(|it| Some(it.name.loc) != self.receiver)
        {
            self.has_arity(agent, 0, name.loc);
        }
        subject
    }

    /// One agent, or a whole family.
    pub(super) fn subjects(&mut self, id: ExprId) -> Subject<'db> {
        let (loc, (head, indices)) = (self.tree[id].loc, self.split_index(id));
        if let ExprKind::Name(name) = &self.tree[head].kind
            && let Some(receiver) = self.receiver
            && self.binding(&name.text).is_some_and(|binding| binding.name.loc == receiver)
        {
            self.mean(name, Meaning::Bound(receiver));
            self.unindexed(Type::Open, indices, loc);
            return self.implied_subject(name);
        }
        let Some(agent) = self.agent_named_by(head) else { return Subject::Unknown };
        if !indices.is_empty() {
            self.arguments(agent, indices, loc);
        }
        let is_own = self.agent == Some(agent) && self.are_own_indices(indices);
        self.note(loc, UseKind::Agent((!is_own).then_some(agent)));
        Subject::Agent(agent)
    }

    /// The agent or family that a bare name stands for.
    pub(super) fn agent_named_by(&mut self, id: ExprId) -> Option<Entity<'db>> {
        let db = self.db;
        let name = match &self.tree[id].kind {
            ExprKind::Name(name) => name,
            ExprKind::Error => return None,
            _ => {
                self.report(self.tree[id].loc, Mistake::NotAnAgent);
                return None;
            }
        };
        let is_agent = |entity: Entity<'db>| entity.kind(db) == Kind::Agent;
        let Some(agent) = self.lookup(&name.text).find(|&entity| is_agent(entity)) else {
            let sought = Sought::Declared(Kind::Agent);
            let mistake = match self.value_named(&name.text) {
                Some(other) => self.wrong_kind(other, sought),
                None if name.text == "self" => Mistake::NoSelf,
                None if self.binding(&name.text).is_some() => {
                    Mistake::ValueAsAgent { name: &name.text }
                }
                None => {
                    let owners = |it: Entity<'db>| matches!(it.kind(db), Kind::Agent | Kind::Type);
                    self.unknown(sought, name, self.names(name, Namespace::General, owners))
                }
            };
            self.report(name.loc, mistake);
            return None;
        };
        self.mean(name, Meaning::Declared(agent));
        Some(agent)
    }

    fn are_own_indices(&self, indices: &[ExprId]) -> bool {
        let ItemKind::Agent(agent) = &self.tree.kind else { return false };
        let meant = indices.iter().map(|&index| match &self.tree[index].kind {
            ExprKind::Name(name) => self.binding(&name.text).map(|binding| binding.name.loc),
            _ => None,
        });
        meant.eq(agent.indices.iter().map(|own| Some(own.name.loc)))
    }

    /// `Place.p1`, `cell.x`, `robot.aim`, or an agent's def without arguments.
    pub(super) fn member_value(&mut self, owner: ExprId, used: Applied<'db>) -> Type<'db> {
        let (db, Applied { name, arguments: indices, loc }) = (self.db, used);
        if self.is_value(owner) {
            let ty = self.expr(owner, Type::Open);
            let ty = self.record_field(owner, ty, name);
            return self.unindexed(ty, indices, loc);
        }
        if let ExprKind::Name(owner) = &self.tree[owner].kind
            && self.value_named(&owner.text).is_none_or(|it| it.kind(db) != Kind::Agent)
            && let Some(ty) = self.declared_type(self.layer, &owner.text)
        {
            let ty = self.qualified_value(owner, ty, name);
            return self.unindexed(ty, indices, loc);
        }
        let subject = self.subject(owner);
        let variable = match subject {
            Subject::Agent(agent) => agent.member(db, Namespace::General, &name.text),
            Subject::Receiver | Subject::Unknown => None,
        };
        if let Some(variable) = variable.filter(|it| it.kind(db) == Kind::Variable) {
            self.apply(variable, used);
            return self.type_of(variable);
        }
        let def = self.self_def(subject, &name.text).or_else(|| self.own_def(subject, name));
        if let Some(def) = def.filter(|_| indices.is_empty()) {
            return self.def_call(def, subject, used);
        }
        match subject {
            Subject::Receiver => {
                self.mean(name, Meaning::OfSelf);
                indices.iter().for_each(|&index| self.expect(index, Type::Open));
                Type::Open
            }
            Subject::Agent(_) if self.is_awake(subject, name) => {
                self.mean(name, Meaning::Builtin(Builtin::Awake));
                self.unindexed(Type::Bool, indices, loc)
            }
            Subject::Agent(_) => self.report(name.loc, self.no_member(subject, name)),
            Subject::Unknown => Type::Error,
        }
    }

    fn qualified_value(
        &mut self,
        owner: &'db Name,
        entity: Entity<'db>,
        name: &'db Name,
    ) -> Type<'db> {
        self.mean(owner, Meaning::Declared(entity));
        let of = match self.type_of(entity) {
            Type::Enum(of) => of,
            Type::Error => return Type::Error,
            _ => return self.report(owner.loc, self.wrong_kind(entity, Sought::Owner)),
        };
        if let Some(index) = of.position(self.db, &name.text) {
            self.mean(name, Meaning::Value(of, index));
            return Type::Enum(of);
        }
        let (values, near) = (&of.values(self.db).names, self.value_names(name, of));
        let mistake = Mistake::NoSuchValue { of: &owner.text, name: &name.text, near, values };
        self.report(name.loc, mistake)
    }

    pub(super) fn member_call(&mut self, owner: ExprId, call: Applied<'db>) -> Type<'db> {
        let name = call.name;
        let predicate = Description::named(&name.text).filter(|it| it.usage == Usage::Predicate);
        let of_family = predicate.is_some_and(|it| it.builtin == Builtin::Knows);
        let subject = if of_family { self.subjects(owner) } else { self.subject(owner) };
        if let Some(def) = self.self_def(subject, &name.text) {
            return self.def_call(def, subject, call);
        }
        if let Some(predicate) =
            predicate.filter(|it| it.is_callable() || self.is_awake(subject, name))
        {
            return self.builtin_call(predicate, subject, call, Type::Open);
        }
        if let Some(def) = self.own_def(subject, name) {
            return self.def_call(def, subject, call);
        }
        self.skim_unread(call.arguments);
        match subject {
            Subject::Unknown => Type::Error,
            _ => self.report(name.loc, self.no_member(subject, name)),
        }
    }

    fn self_def(&self, subject: Subject<'db>, name: &str) -> Option<Entity<'db>> {
        self.lookup(name).find(|def| {
            def.declared(self.db).takes_self
                && def.owner(self.db).is_none_or(|owner| subject == Subject::Agent(owner))
        })
    }

    /// One that is declared inside the agent.
    fn own_def(&self, subject: Subject<'db>, name: &Name) -> Option<Entity<'db>> {
        let Subject::Agent(agent) = subject else { return None };
        agent
            .member(self.db, Namespace::General, &name.text)
            .filter(|it| it.kind(self.db) == Kind::Def)
    }

    fn no_member(&self, subject: Subject<'db>, name: &'db Name) -> Mistake<'db> {
        let (db, text) = (self.db, name.text.as_str());
        let agent = if let Subject::Agent(agent) = subject { Some(agent) } else { None };
        let owner = agent.map_or("self", |agent| agent.name(db));
        let member = |namespace| agent?.member(db, namespace, text);
        let predicates = BUILTINS.iter().filter(|it| it.usage == Usage::Predicate);
        let global = self.value_named(text).map(|it| it.kind(db));
        let is = if let Some(it) = predicates.clone().find(|it| it.name == text && it.is_callable())
        {
            Namesake::Predicate(it)
        } else if let Some(member) = member(Namespace::General) {
            if member.kind(db) == Kind::Variable {
                return self.wrong_kind(member, Sought::Function);
            }
            Namesake::Routine
        } else if member(Namespace::Actions).is_some() {
            Namesake::Action
        } else if member(Namespace::Plans).is_some() {
            Namesake::Goal
        } else if global == Some(Kind::Def) {
            Namesake::Def
        } else if global == Some(Kind::Variable) {
            Namesake::WorldVariable
        } else {
            let is_variable = |it: Entity<'db>| it.kind(db) == Kind::Variable;
            let variables = |agent| self.member_names(name, agent, Namespace::General, is_variable);
            let mut candidates = agent.map(variables).unwrap_or_default();
            candidates
                .extend(self.names(name, Namespace::General, |it| it.declared(db).takes_self));
            candidates.extend(predicates.map(|it| it.name));
            return Mistake::UnknownMember { owner, name: text, lead: self.lead(text, candidates) };
        };
        Mistake::NotAMember { owner, name: text, is }
    }

    /// An event, an action, a goal or a message that is written as an expression.
    pub(super) fn mention(&mut self, kind: Kind, subject: Subject<'db>, id: ExprId) -> Type<'db> {
        let loc = self.tree[id].loc;
        let (head, arguments) = match &self.tree[id].kind {
            ExprKind::Call { callee, arguments } => (*callee, arguments.as_slice()),
            _ => (id, [].as_slice()),
        };
        match &self.tree[head].kind {
            ExprKind::Name(name) => self.invoke(kind, subject, Applied { name, arguments, loc }),
            ExprKind::Error => {}
            _ => _ = self.report(loc, Mistake::NotAMention { kind }),
        }
        Type::Bool
    }

    /// The same, where a bare name stands for any arguments.
    pub(super) fn pattern(&mut self, kind: Kind, id: ExprId) -> Type<'db> {
        match &self.tree[id].kind {
            ExprKind::Name(name) => _ = self.invoked(kind, Subject::Unknown, name, false),
            _ => _ = self.mention(kind, Subject::Unknown, id),
        }
        Type::Bool
    }

    /// An action or a goal of the agent at hand, or a message.
    pub(super) fn own_invocation(&mut self, kind: Kind, call: &'db Invocation) {
        let Invocation { name, arguments, loc } = call;
        let subject = self.own_subject().unwrap_or(Subject::Unknown);
        self.invoke(kind, subject, Applied { name, arguments, loc: *loc });
    }

    fn invoke(&mut self, kind: Kind, subject: Subject<'db>, call: Applied<'db>) {
        let Applied { name, arguments, loc } = call;
        if subject == Subject::Receiver && matches!(kind, Kind::Action | Kind::Plan) {
            self.mean(name, Meaning::OfSelf);
            return arguments.iter().for_each(|&argument| self.expect(argument, Type::Open));
        }
        match self.invoked(kind, subject, name, !arguments.is_empty()) {
            Some(entity) => self.arguments(entity, arguments, loc),
            None => self.skim(arguments),
        }
    }

    pub(super) fn invoked(
        &mut self,
        kind: Kind,
        subject: Subject<'db>,
        name: &'db Name,
        has_arguments: bool,
    ) -> Option<Entity<'db>> {
        let (db, text, namespace) = (self.db, name.text.as_str(), kind.namespace());
        let (agent, found) = match (kind, subject) {
            (Kind::Event | Kind::Message, _) => {
                (None, self.scope.find(self.layer, namespace, text).next())
            }
            (_, Subject::Agent(agent)) => (Some(agent), agent.member(db, namespace, text)),
            (_, Subject::Receiver | Subject::Unknown) => return None,
        };
        if let Some(entity) = found {
            self.mean(name, Meaning::Declared(entity));
            return found;
        }
        let known: Vec<_> =
            self.directory().first(agent, kind).iter().map(|it| it.name(db)).collect();
        let mut candidates = match agent {
            Some(agent) => self.member_names(name, agent, namespace, |_| true),
            None => self.names(name, namespace, |_| true),
        };
        candidates.extend(&known);
        let mistake = match self.anything_named(text).filter(|it| it.kind(db) != kind) {
            Some(other) => self.wrong_kind(other, Sought::Declared(kind)),
            None => self.unknown(Sought::Declared(kind), name, candidates),
        };
        let problem = mistake.at(self.at(name.loc)).declaring(kind, text, has_arguments);
        self.out.problems.push(problem.offering(kind, agent.map(|it| it.name(db)), &known));
        None
    }
}
