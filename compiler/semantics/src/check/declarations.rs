//! Items, and the members of worlds and agents.

use agentc_syntax::ast::{
    self, BehaviourForm, Delay, ExprId, ItemKind, Loc, MemberKind, Name, Parameter, QuestionKind,
    Seen, SeenArgument,
};
use rustc_hash::FxHashMap;

use super::statements::Setting;
use super::{Checker, Meaning};
use crate::access::{Role, UseKind};
use crate::mistakes::{Mistake, Sought};
use crate::outline::{Entity, Enum, Kind, Namespace, is_interval, survey};
use crate::problem::Place;
use crate::typed::{Aggregate, Inbox, Order};
use crate::types::Type;

/// Which types may stand somewhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sizes {
    Finite,
    /// Also `real`.
    Variable,
    /// Also a range with decimal ends.
    Param,
    /// Also `int`.
    Any,
}

impl<'db> Checker<'db, '_> {
    pub(super) fn item(&mut self) {
        let whole = self.tree.loc;
        self.begin(Role::Free);
        match &self.tree.kind {
            ItemKind::ImportLibrary(_) | ItemKind::ImportFile(_) | ItemKind::Error => {}
            ItemKind::Const { name, indices, value } => {
                self.defining = self.entity(name);
                self.constant(indices, *value);
            }
            ItemKind::Record { name, fields } => {
                self.defining = self.entity(name);
                self.distinct(fields.iter().map(|field| &field.name));
                fields.iter().for_each(|field| _ = self.written_type(&field.ty, Sizes::Finite));
            }
            ItemKind::Message { parameters, .. } => {
                self.parameters(parameters, whole, Sizes::Finite)
            }
            ItemKind::Type { name, ty } => {
                self.defining = self.entity(name);
                self.written_type(ty, Sizes::Any);
            }
            ItemKind::Param { ty, .. } => _ = self.written_type(ty, Sizes::Param),
            ItemKind::Def(def) => _ = self.def(def, whole),
            ItemKind::Procedure(procedure) => self.procedure(procedure, whole),
            ItemKind::World(members) => self.members(members),
            ItemKind::Agent(agent) => {
                self.parameters(&agent.indices, whole, Sizes::Finite);
                self.members(&agent.members);
                self.distinct_members();
            }
            ItemKind::Fairness { holds, when } => {
                self.expect(*holds, Type::Bool);
                self.condition(*when);
            }
            ItemKind::Question { kind, name, indices, formula } => {
                self.parameters(indices, whole, Sizes::Finite);
                self.question(*kind, name, *formula);
            }
            ItemKind::Inquiry { kind, name, fields } => self.fields(*kind, name, fields),
            ItemKind::Measure(measure) => self.measure(measure),
            ItemKind::Log { columns, .. } => columns.iter().for_each(|it| self.log_column(it)),
        }
    }

    fn question(&mut self, kind: QuestionKind, name: &Name, formula: ExprId) {
        match kind {
            // An expression from outside the files.
            QuestionKind::Query if name.text.is_empty() => _ = self.expr(formula, Type::Open),
            QuestionKind::Query => {
                let ty = self.expr(formula, Type::Bool);
                if !ty.serves_as(Type::Real) {
                    self.demand(formula, ty, Type::Bool);
                }
            }
            _ => self.expect(formula, Type::Bool),
        }
    }

    fn measure(&mut self, ast::Measure { aggregate, value, when, by, .. }: &'db ast::Measure) {
        self.word_among(aggregate, "a measure", &Aggregate::NAMED.map(|(word, _)| word));
        let ty = self.expr(*value, Type::Open);
        if !ty.serves_as(Type::Bool) {
            let expected = if aggregate.text == "count" { Type::Bool } else { Type::Real };
            self.demand(*value, ty, expected);
        }
        self.condition(*when);
        by.iter().for_each(|&split| _ = self.expr(split, Type::Open));
    }

    fn members(&mut self, members: &'db [ast::Member]) {
        let (mut inbox, mut schedule) = (None, None);
        for (position, member) in members.iter().enumerate() {
            if !self.is_misplaced(member) {
                match &member.kind {
                    MemberKind::Inbox { .. } => self.only_one("inbox", &mut inbox, member.loc),
                    MemberKind::Schedule(_) => self.only_one("schedule", &mut schedule, member.loc),
                    MemberKind::Plan { rule, is_fallback: true } => {
                        self.fallback(&rule.name, members[..position].last());
                    }
                    _ => {}
                }
                self.defining = None;
                self.begin(Role::Free);
                self.scoped(|this| this.member(member));
            }
        }
    }

    fn only_one(&mut self, word: &'db str, first: &mut Option<Loc>, loc: Loc) {
        let first = *first.get_or_insert(loc);
        if first != loc {
            self.report(loc, Mistake::Twice { name: word, first: self.at(first) });
        }
    }

    fn fallback(&mut self, name: &'db Name, earlier: Option<&'db ast::Member>) {
        let earlier = match earlier.map(|member| &member.kind) {
            Some(MemberKind::Plan { rule, .. }) if rule.name.text == name.text => return,
            Some(MemberKind::Error) => return,
            Some(MemberKind::Plan { rule, .. }) => Some(rule.name.text.as_str()),
            _ => None,
        };
        self.report(name.loc, Mistake::StrayFallback { goal: &name.text, earlier });
    }

    /// A word that is no name, such as the one after `schedule`.
    pub(super) fn word_among(&mut self, word: &'db Name, noun: &'db str, words: &[&'db str]) {
        if !words.contains(&word.text.as_str()) {
            let words = words.to_vec();
            self.report(word.loc, Mistake::UnknownWord { word: &word.text, noun, words });
        }
    }

    fn is_misplaced(&mut self, member: &ast::Member) -> bool {
        let mistake = match &member.kind {
            MemberKind::Var(_) | MemberKind::Error => return false,
            MemberKind::Init(_) => Mistake::OfTheWorld { word: "init" },
            MemberKind::Event { .. } => Mistake::OfTheWorld { word: "event" },
            MemberKind::EveryTick(_) => Mistake::OfTheWorld { word: "every tick" },
            MemberKind::Sees { .. } => Mistake::OfAnAgent { word: "sees" },
            MemberKind::Action(_) => Mistake::OfAnAgent { word: "action" },
            MemberKind::Believes(_) => Mistake::OfAnAgent { word: "believes" },
            MemberKind::Intends(_) => Mistake::OfAnAgent { word: "intends" },
            MemberKind::Behaviour(_) => Mistake::OfAnAgent { word: "behaviour" },
            MemberKind::Program(_) => Mistake::OfAnAgent { word: "program" },
            MemberKind::Request { .. } => Mistake::OfAnAgent { word: "request" },
            MemberKind::Suspend { .. } => Mistake::OfAnAgent { word: "suspend" },
            MemberKind::Cancel { .. } => Mistake::OfAnAgent { word: "cancel" },
            MemberKind::Plan { .. } => Mistake::OfAnAgent { word: "plan" },
            MemberKind::Schedule(_) => Mistake::OfAnAgent { word: "schedule" },
            MemberKind::Inbox { .. } => Mistake::OfAnAgent { word: "inbox" },
            MemberKind::Handler(_) => Mistake::OfAnAgent { word: "on" },
            MemberKind::Def(_) => Mistake::Definition { word: "def" },
            MemberKind::Procedure(_) => Mistake::Definition { word: "procedure" },
        };
        let misplaced = matches!(mistake, Mistake::OfTheWorld { .. }) == self.agent.is_some();
        if misplaced {
            self.report(member.loc, mistake);
        }
        misplaced
    }

    fn member(&mut self, member: &'db ast::Member) {
        let whole = member.loc;
        match &member.kind {
            MemberKind::Var(var) => {
                self.parameters(&var.indices, whole, Sizes::Finite);
                let ty = self.written_type(&var.ty, Sizes::Variable);
                for cell in var.initial.map_or(Vec::new(), |it| self.cells(it, var.indices.len())) {
                    self.expect(cell, ty);
                }
            }
            MemberKind::Init(condition) => {
                self.begin(Role::Guard);
                self.expect(*condition, Type::Bool);
            }
            MemberKind::Event { rule, .. } => {
                self.parameters(&rule.parameters, whole, Sizes::Finite);
                self.define(&rule.name, Role::Free);
                self.condition(rule.when);
                self.defining = None;
                self.effect(&rule.body);
            }
            MemberKind::EveryTick(body) => self.effect(body),
            MemberKind::Sees { targets, reliability, when } => self.in_the_world(|this| {
                this.begin(Role::Guard);
                let outer = this.out.bindings.len();
                targets.iter().for_each(|seen| this.seen(seen, whole, outer));
                reliability.chance().into_iter().for_each(|chance| this.expect(chance, Type::Real));
                this.condition(*when);
            }),
            MemberKind::Action(action) => self.in_the_world(|this| {
                this.parameters(&action.parameters, whole, Sizes::Finite);
                this.begin(Role::Guard);
                this.condition(action.when);
                this.effect(&action.body);
            }),
            MemberKind::Believes(ascription) | MemberKind::Intends(ascription) => {
                self.parameters(&ascription.parameters, whole, Sizes::Finite);
                self.in_the_world(|this| this.expect(ascription.statement, Type::Bool));
                self.begin(Role::Mind);
                self.condition(ascription.when);
            }
            MemberKind::Behaviour(behaviour) => self.behaviour(behaviour, whole),
            MemberKind::Program(body) => {
                self.begin(Role::Mind);
                self.block(body, Setting::Program);
            }
            MemberKind::Def(def) => _ = self.def(def, whole),
            MemberKind::Procedure(procedure) => self.procedure(procedure, whole),
            MemberKind::Request(it) | MemberKind::Suspend(it) | MemberKind::Cancel(it) => {
                self.parameters(&it.parameters, whole, Sizes::Finite);
                self.begin(Role::Mind);
                self.own_invocation(Kind::Plan, &it.goal);
                self.condition(it.when);
            }
            MemberKind::Schedule(word) => {
                self.word_among(word, "a schedule", &Order::NAMED.map(|(word, _)| word));
            }
            MemberKind::Inbox { size, manners } => {
                self.expect(*size, Type::Int);
                self.distinct(manners.iter());
                manners
                    .iter()
                    .for_each(|it| self.word_among(it, "a kind of inbox", &Inbox::MANNERS));
            }
            MemberKind::Handler(handler) => self.handler(handler, whole),
            MemberKind::Plan { rule: plan, .. } => {
                self.parameters(&plan.parameters, whole, Sizes::Finite);
                self.begin(Role::Mind);
                self.condition(plan.when);
                self.block(&plan.body, Setting::Plan);
            }
            MemberKind::Error => {}
        }
    }

    pub(super) fn condition(&mut self, condition: Option<ExprId>) {
        condition.into_iter().for_each(|condition| self.expect(condition, Type::Bool));
    }

    fn effect(&mut self, body: &'db ast::Block) {
        self.begin(Role::Effect);
        self.block(body, Setting::Program);
    }

    fn behaviour(&mut self, behaviour: &'db ast::Behaviour, whole: Loc) {
        self.parameters(&behaviour.parameters, whole, Sizes::Finite);
        self.begin(Role::Mind);
        match &behaviour.form {
            BehaviourForm::Long(formula) => self.expect(*formula, Type::Bool),
            BehaviourForm::Short { when, responses } => {
                self.expect(*when, Type::Bool);
                for response in responses {
                    self.own_invocation(Kind::Action, &response.action);
                    match response.delay {
                        Delay::Exactly(ticks) | Delay::AtLeast(ticks) => {
                            self.expect(ticks, Type::Int);
                        }
                        Delay::Window(first, last) => {
                            self.expect(first, Type::Int);
                            self.expect(last, Type::Int);
                        }
                    }
                }
            }
        }
    }

    /// Starts the body of a def, a procedure or an event's guard.
    fn define(&mut self, name: &Name, role: Role) {
        self.defining = self.entity(name);
        self.out.definitions.extend(self.defining.map(|it| (it.index, self.out.bodies.len())));
        self.begin(role);
    }

    pub(super) fn def(&mut self, def: &'db ast::Def, whole: Loc) -> Type<'db> {
        self.define(&def.name, Role::Definition);
        if let Some(receiver) = &def.receiver {
            self.bind(receiver, Type::Open, whole);
            self.receiver = Some(receiver.loc);
        }
        self.parameters(&def.parameters, whole, Sizes::Any);
        let bindings = self.out.bindings.iter_mut().rev();
        for (binding, position) in bindings.zip((0..def.parameters.len()).rev()) {
            binding.position = Some(position);
        }
        let ty = self.expr(def.body, Type::Open);
        self.receiver = None;
        ty
    }

    fn procedure(&mut self, procedure: &'db ast::Procedure, whole: Loc) {
        self.define(&procedure.name, Role::Definition);
        self.parameters(&procedure.parameters, whole, Sizes::Any);
        self.block(&procedure.body, Setting::Program);
    }

    pub(super) fn parameters(&mut self, parameters: &'db [Parameter], within: Loc, sizes: Sizes) {
        self.distinct(parameters.iter().map(|parameter| &parameter.name));
        let types: Vec<_> = parameters.iter().map(|it| self.written_type(&it.ty, sizes)).collect();
        for (parameter, ty) in parameters.iter().zip(types) {
            self.bind(&parameter.name, ty, within);
        }
    }

    pub(super) fn distinct(&mut self, names: impl Iterator<Item = &'db Name>) {
        let mut seen = FxHashMap::default();
        for name in names {
            let first = *seen.entry(&name.text).or_insert(name.loc);
            if first != name.loc {
                self.report(name.loc, Mistake::Twice { name: &name.text, first: self.at(first) });
            }
        }
    }

    fn written_type(&mut self, ty: &'db ast::Type, sizes: Sizes) -> Type<'db> {
        match ty {
            ast::Type::Named(name) => match self.type_name(name, sizes) {
                Type::Time => self.report(name.loc, Mistake::TimeAsType),
                ty => ty,
            },
            ast::Type::Optional(plain) => self.written_type(plain, sizes).optional(),
            &ast::Type::Range(low, high) if is_interval(self.tree, [low, high]) => {
                self.expect(low, Type::Real);
                self.expect(high, Type::Real);
                if let Sizes::Finite | Sizes::Variable = sizes {
                    let place = Place::Across(self.item, self.tree[low].loc, self.tree[high].loc);
                    return self.report_at(place, Mistake::DecimalRange);
                }
                Type::Real
            }
            ast::Type::Range(low, high) => {
                self.expect(*low, Type::Int);
                self.expect(*high, Type::Int);
                Type::Int
            }
            ast::Type::Enum { values, loc } => {
                self.distinct(values.iter());
                let index = survey(self.db, self.item).indices.get(loc);
                index.map_or(Type::Error, |&index| Type::Enum(Enum { item: self.item, index }))
            }
        }
    }

    /// Several plans may share a name, if they agree on their parameters. Nothing else may.
    fn distinct_members(&mut self) {
        let (db, Some(agent)) = (self.db, self.agent) else { return };
        for member in agent.members(db) {
            let declared = member.declared(db);
            let first = agent.member(db, declared.kind.namespace(), &declared.name);
            let Some(first) = first.filter(|&first| first != member) else { continue };
            let (here, there) = (Place::Name(member), Place::Name(first));
            if declared.kind != Kind::Plan {
                self.report_at(here, Mistake::Twice { name: &declared.name, first: there });
                continue;
            }
            let (own, others) = (self.parameter_types(member), self.parameter_types(first));
            if own != others && !own.iter().chain(&others).any(|ty| ty.is_unknown()) {
                let (plan, first) = (declared, first.declared(db));
                self.report_at(here, Mistake::PlansDiffer { plan, first, declared: there });
            }
        }
    }

    /// One target of a `sees`. The bindings from `outer` on are those of its earlier targets.
    fn seen(&mut self, seen: &'db Seen, whole: Loc, outer: usize) {
        let entity = self.percept(seen);
        let mut expected = entity.map(|entity| self.parameter_types(entity)).unwrap_or_default();
        if let Some(entity) = entity
            && (seen.called || !seen.arguments.is_empty())
            && !self.has_arity(entity, seen.arguments.len(), seen.loc)
        {
            expected.clear();
        }
        for (position, argument) in seen.arguments.iter().enumerate() {
            let expected = expected.get(position).copied().unwrap_or(Type::Error);
            match argument {
                SeenArgument::One(index) => self.expect(*index, expected),
                SeenArgument::Every(Parameter { name, ty }) => {
                    let ty = self.written_type(ty, Sizes::Finite);
                    self.demand_at(name.loc, ty, expected);
                    match self.visible.get(&*name.text).filter(|&&index| index >= outer) {
                        Some(&index) => {
                            let first = &self.out.bindings[index];
                            let (loc, first) = (first.name.loc, first.ty);
                            self.mean(name, Meaning::Bound(loc));
                            self.demand_at(name.loc, ty, first);
                        }
                        None => self.bind(name, ty, whole),
                    }
                }
            }
        }
    }

    fn percept(&mut self, seen: &'db Seen) -> Option<Entity<'db>> {
        let (db, name) = (self.db, &seen.name);
        let visible = |entity: Entity<'db>| match entity.kind(db) {
            Kind::Variable => entity.owner(db).is_none() && !seen.called,
            kind => kind == Kind::Def,
        };
        let Some(entity) = self.lookup(&name.text).find(|&entity| visible(entity)) else {
            let mistake = match self.value_named(&name.text) {
                Some(other) if other.owner(db).is_some() && other.kind(db) == Kind::Variable => {
                    Mistake::SeesItsOwn { name: &name.text }
                }
                Some(other) if seen.called => self.wrong_kind(other, Sought::Function),
                Some(other) => self.wrong_kind(other, Sought::Percept),
                None => self.unknown(
                    Sought::Percept,
                    name,
                    self.names(name, Namespace::General, visible),
                ),
            };
            self.report(name.loc, mistake);
            return None;
        };
        self.mean(name, Meaning::Declared(entity));
        if entity.kind(db) == Kind::Def {
            self.note(name.loc, UseKind::Call(entity));
            if entity.declared(db).takes_self {
                self.note(name.loc, UseKind::Agent(None));
            }
        }
        Some(entity)
    }
}
