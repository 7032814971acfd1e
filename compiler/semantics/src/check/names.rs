//! What a name means where it stands.

use agentc_syntax::ast::{ExprId, ExprKind, Loc, Name};

use super::calls::Applied;
use super::declarations::Sizes;
use super::{Checker, Meaning};
use crate::access::UseKind;
use crate::builtins::{BUILTINS, Builtin, Description, Usage};
use crate::directory::{Directory, directory};
use crate::mistakes::{Lead, MOST_LISTED, Mistake, Reach, Sought};
use crate::outline::{Entity, Enum, Kind, Namespace, Written, enums};
use crate::problem::Place;
use crate::scope::{Layer, enum_values, module_declaring};
use crate::types::Type;

/// Past this many mistakes in one item, no spellings are sought.
const MOST_SUGGESTIONS: usize = 100;

/// How far the meaning of an expression depends on the type that is expected of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Vagueness {
    None,
    /// A const or a def, which gives way to a value of the expected enum.
    Yielding,
    /// It can only be an enum value.
    Value,
}

impl<'db> Checker<'db, '_> {
    /// Everything that the name could mean, the nearest first.
    pub(super) fn lookup(&self, name: &str) -> impl Iterator<Item = Entity<'db>> + use<'db> {
        let member = self.agent.and_then(|agent| agent.member(self.db, Namespace::General, name));
        let mut globals = self.scope.find(self.layer, Namespace::General, name);
        let mut found = [member, globals.next(), globals.next()];
        if self.world_first && member.is_some_and(|it| it.kind(self.db) == Kind::Variable) {
            found.swap(0, 1);
        }
        found.into_iter().flatten()
    }

    pub(super) fn value_named(&self, name: &str) -> Option<Entity<'db>> {
        self.lookup(name).next()
    }

    /// Something of that name in any namespace, to explain a mistake by.
    pub(super) fn anything_named(&self, name: &str) -> Option<Entity<'db>> {
        let member = |namespace| self.agent?.member(self.db, namespace, name);
        (self.value_named(name))
            .or_else(|| member(Namespace::Actions))
            .or_else(|| member(Namespace::Plans))
            .or_else(|| self.scope.find(self.layer, Namespace::Events, name).next())
            .or_else(|| self.scope.find(self.layer, Namespace::Messages, name).next())
            .or_else(|| self.scope.find(self.layer, Namespace::Questions, name).next())
    }

    pub(super) fn directory(&self) -> &'db Directory<'db> {
        directory(self.db, self.specification)
    }

    fn seeks_spellings(&self) -> bool {
        !self.inferring && self.out.problems.len() <= MOST_SUGGESTIONS
    }

    /// The names that might have been meant, among those that pass a test.
    pub(super) fn near(&self, name: &Name, fits: impl Fn(&str) -> bool) -> Vec<&'db str> {
        if !self.seeks_spellings() {
            return Vec::new();
        }
        self.directory().near(&name.text).filter(|other| fits(other)).collect()
    }

    /// The names in scope that might have been meant, the agent's own first.
    pub(super) fn names(
        &self,
        name: &Name,
        namespace: Namespace,
        fits: impl Fn(Entity<'db>) -> bool,
    ) -> Vec<&'db str> {
        let own = self.agent.map(|agent| self.member_names(name, agent, namespace, &fits));
        let is_global = |other: &str| self.scope.find(self.layer, namespace, other).any(&fits);
        [own.unwrap_or_default(), self.near(name, is_global)].concat()
    }

    /// The names of an agent's members that might have been meant.
    pub(super) fn member_names(
        &self,
        name: &Name,
        agent: Entity<'db>,
        namespace: Namespace,
        fits: impl Fn(Entity<'db>) -> bool,
    ) -> Vec<&'db str> {
        self.near(name, |other| agent.member(self.db, namespace, other).is_some_and(&fits))
    }

    /// The values of an enum that might have been meant.
    pub(super) fn value_names(&self, name: &Name, of: Enum<'db>) -> Vec<&'db str> {
        let values = of.values(self.db);
        if values.names.len() <= MOST_LISTED {
            return values.names.iter().map(String::as_str).collect();
        }
        self.near(name, |other| values.positions.contains_key(other))
    }

    pub(super) fn unknown(
        &self,
        sought: Sought,
        name: &'db Name,
        near: Vec<&'db str>,
    ) -> Mistake<'db> {
        Mistake::Unknown { sought, name: &name.text, lead: self.lead(&name.text, near) }
    }

    pub(super) fn lead(&self, name: &str, near: Vec<&'db str>) -> Lead<'db> {
        let is_imported =
            self.scope.find(Layer::Library, Namespace::General, name).next().is_some();
        match module_declaring(name).filter(|_| !is_imported) {
            Some(module) => Lead::Module(module, Place::Top(self.item)),
            None => Lead::Spellings(near),
        }
    }

    pub(super) fn wrong_kind(&self, is: Entity<'db>, sought: Sought) -> Mistake<'db> {
        Mistake::WrongKind { is: is.declared(self.db), declared: Place::Name(is), sought }
    }

    pub(super) fn named_type(
        &mut self,
        from: Layer,
        name: &str,
    ) -> Option<(Meaning<'db>, Type<'db>)> {
        if let Some(entity) = self.declared_type(from, name) {
            return Some((Meaning::Declared(entity), self.type_of(entity)));
        }
        let (builtin, ty) = match name {
            "bool" => (Builtin::Bool, Type::Bool),
            "int" => (Builtin::Int, Type::Int),
            "real" => (Builtin::Real, Type::Real),
            "time" => (Builtin::Time, Type::Time),
            _ => return None,
        };
        Some((Meaning::Builtin(builtin), ty))
    }

    pub(super) fn declared_type(&self, from: Layer, name: &str) -> Option<Entity<'db>> {
        self.scope.find(from, Namespace::General, name).find(|it| it.kind(self.db) == Kind::Type)
    }

    pub(super) fn type_name(&mut self, name: &'db Name, sizes: Sizes) -> Type<'db> {
        let db = self.db;
        let Some((meaning, ty)) = self.named_type(self.layer, &name.text) else {
            let mut types = self.names(name, Namespace::General, |it| it.kind(db) == Kind::Type);
            types.extend(["bool", "int", "real", "time"]);
            let mistake = match self.value_named(&name.text) {
                Some(other) => self.wrong_kind(other, Sought::Declared(Kind::Type)),
                None => self.unknown(Sought::Declared(Kind::Type), name, types),
            };
            return self.report(name.loc, mistake);
        };
        self.mean(name, meaning);
        let fits = match sizes {
            Sizes::Finite => false,
            Sizes::Variable | Sizes::Param => ty.plain() == Type::Real,
            Sizes::Any => true,
        };
        if !fits && self.is_endless(meaning, ty) {
            self.report(name.loc, Mistake::Endless { name: &name.text });
        }
        ty
    }

    /// Whether a type's name is `int` or `real`, or an alias of one.
    fn is_endless(&self, mut meaning: Meaning<'db>, ty: Type<'db>) -> bool {
        // An alias on a cycle has no type, so this ends.
        while let (Meaning::Declared(alias), Type::Int) = (meaning, ty) {
            let Some(Written::Named(name)) = &alias.declared(self.db).ty else { return false };
            let next = self.declared_type(Layer::of(self.db, alias.item), name);
            meaning = next.map_or(Meaning::Builtin(Builtin::Int), Meaning::Declared);
        }
        matches!(ty, Type::Int | Type::Real)
    }

    pub(super) fn split_index(&self, id: ExprId) -> (ExprId, &'db [ExprId]) {
        match &self.tree[id].kind {
            ExprKind::Index { array, indices } => (*array, indices),
            _ => (id, &[]),
        }
    }

    /// A name or a member, with its indices if it has any.
    pub(super) fn reference(&mut self, id: ExprId, hint: Type<'db>) -> Type<'db> {
        let (head, arguments) = self.split_index(id);
        let loc = self.tree[id].loc;
        match &self.tree[head].kind {
            ExprKind::Name(name) => self.name(Applied { name, arguments, loc }, hint),
            ExprKind::Member { owner, name } => {
                self.member_value(*owner, Applied { name, arguments, loc })
            }
            ExprKind::Index { .. } => self.report(loc, Mistake::IndexedTwice),
            _ => {
                let ty = self.expr(head, Type::Error);
                self.unindexed(ty, arguments, loc)
            }
        }
    }

    pub(super) fn unindexed(&mut self, ty: Type<'db>, indices: &[ExprId], loc: Loc) -> Type<'db> {
        self.skim(indices);
        if indices.is_empty() || ty == Type::Error {
            return ty;
        }
        self.report(loc, Mistake::NotAnArray)
    }

    fn name(&mut self, used: Applied<'db>, hint: Type<'db>) -> Type<'db> {
        let (db, Applied { name, arguments: indices, loc }) = (self.db, used);
        if let Some(binding) = self.binding(&name.text) {
            let (bound, ty, position) = (binding.name.loc, binding.ty, binding.position);
            self.mean(name, Meaning::Bound(bound));
            if self.receiver == Some(bound) {
                return self.report(name.loc, Mistake::SelfAsValue);
            }
            position.into_iter().for_each(|it| self.note(name.loc, UseKind::Parameter(it)));
            return self.unindexed(ty, indices, loc);
        }
        let entity = self.value_named(&name.text);
        let kind = entity.map(|entity| entity.kind(db));
        if let Type::Enum(of) = hint.plain()
            && indices.is_empty()
            && !matches!(kind, Some(Kind::Variable | Kind::Param))
            && let Some(index) = of.position(db, &name.text)
        {
            self.mean(name, Meaning::Value(of, index));
            return hint.plain();
        }
        if let (Type::Optional(_), None) = (hint, entity)
            && let Some(ty) = self.none(name)
        {
            return self.unindexed(ty, indices, loc);
        }
        match entity.zip(kind) {
            Some((variable, Kind::Variable)) => {
                let read =
                    variable.owner(db).map_or(UseKind::Read(variable), |_| UseKind::Agent(None));
                self.note(name.loc, read);
                self.apply(variable, used);
                self.type_of(variable)
            }
            Some((table, Kind::Const)) if !table.declared(db).parameters.is_empty() => {
                self.apply(table, used);
                self.type_of(table)
            }
            Some((entity, Kind::Const | Kind::Param)) => {
                self.mean(name, Meaning::Declared(entity));
                let ty = self.type_of(entity);
                self.unindexed(ty, indices, loc)
            }
            Some((def, Kind::Def)) if !indices.is_empty() => {
                self.mean(name, Meaning::Declared(def));
                self.skim(indices);
                self.report(loc, Mistake::IndexedDef { def: def.declared(db) })
            }
            Some((def, Kind::Def))
                if def.declared(db).parameters.is_empty()
                    || self.enums_with(&name.text).is_empty() =>
            {
                self.bare_def_call(def, used)
            }
            None if name.text == "now" => {
                self.mean(name, Meaning::Builtin(Builtin::Now));
                self.unindexed(Type::Time, indices, loc)
            }
            _ => {
                let ty = self.lone_value(name, hint.plain());
                self.unindexed(ty, indices, loc)
            }
        }
    }

    /// The enums with a value of this name. An agent's own hide the others.
    fn enums_with(&self, name: &str) -> Vec<Enum<'db>> {
        let own = self.agent.into_iter().flat_map(|agent| enums(self.db, agent.item));
        let own: Vec<_> = own.filter(|of| of.position(self.db, name).is_some()).collect();
        if !own.is_empty() {
            return own;
        }
        enum_values(self.db, self.specification).find(self.layer, name).to_vec()
    }

    /// A name that is no declared value, nor a value of the expected enum.
    fn lone_value(&mut self, name: &'db Name, hint: Type<'db>) -> Type<'db> {
        let (db, text) = (self.db, name.text.as_str());
        let candidates = self.enums_with(text);
        if let Some(ty) = candidates.is_empty().then(|| self.none(name)).flatten() {
            return ty;
        }
        let mistake = match (candidates.as_slice(), hint) {
            (&[of], _) => {
                self.mean(name, Meaning::Value(of, of.position(db, text).unwrap_or_default()));
                return Type::Enum(of);
            }
            ([], Type::Enum(_)) => self.not_a_value(name, hint),
            ([], _) => match self.bare_awake(name) {
                Some(ty) => return ty,
                None => self.not_a_value(name, hint),
            },
            (_, Type::Error) => return Type::Error,
            (_, Type::Open) => self.ambiguous(name, &candidates),
            (&[of, ..], _) => return Type::Enum(of),
        };
        self.report(name.loc, mistake)
    }

    fn ambiguous(&self, name: &'db Name, candidates: &[Enum<'db>]) -> Mistake<'db> {
        let candidates = || candidates.iter().take(MOST_LISTED + 1);
        let enums = candidates().map(|&of| Type::Enum(of).show(self.db)).collect();
        let named = candidates().filter_map(|of| of.values(self.db).name.as_deref());
        Mistake::Ambiguous { name: &name.text, enums, named: named.take(4).collect() }
    }

    fn not_a_value(&self, name: &'db Name, hint: Type<'db>) -> Mistake<'db> {
        let (db, text) = (self.db, name.text.as_str());
        if let Some(other) = self.anything_named(text) {
            return self.wrong_kind(other, Sought::Value);
        }
        if let Some(builtin) = Description::named(text).filter(|it| it.is_callable()) {
            return Mistake::Uncalled { builtin };
        }
        let expected = if let Type::Enum(of) = hint { &of.values(db).names[..] } else { &[] };
        let mut candidates =
            if let Type::Enum(of) = hint { self.value_names(name, of) } else { Vec::new() };
        if self.seeks_spellings() {
            if let Some(mistake) = self.in_another_agent(name) {
                return mistake;
            }
            candidates.extend(self.hidden.iter().rev().map(|(name, _)| *name));
            candidates.extend(self.names(name, Namespace::General, |it| {
                matches!(it.kind(db), Kind::Const | Kind::Param | Kind::Variable | Kind::Def)
            }));
            let values = enum_values(db, self.specification);
            candidates.extend(self.near(name, |other| !values.find(self.layer, other).is_empty()));
            candidates
                .extend(BUILTINS.iter().filter(|it| it.usage == Usage::Value).map(|it| it.name));
            candidates.extend(["true", "false"]);
        }
        match expected {
            [] => self.unknown(Sought::Value, name, candidates),
            _ => Mistake::UnknownValue { name: text, lead: self.lead(text, candidates), expected },
        }
    }

    /// Explains a bare name that is a variable or a def inside an agent.
    pub(super) fn in_another_agent(&self, name: &'db Name) -> Option<Mistake<'db>> {
        let (db, text) = (self.db, &name.text);
        let member = self.directory().member_named(text).filter(|_| self.layer == Layer::User)?;
        let agent = member.owner(db)?;
        let owner = agent.name(db);
        let reach = match self.receiver {
            _ if member.kind(db) != Kind::Variable => Reach::Never,
            _ if self.agent.is_some() => Reach::NotFromAnAgent,
            Some(_) => Reach::Through("self"),
            None if agent.declared(db).parameters.is_empty() => Reach::Through(owner),
            None => Reach::WithIndices,
        };
        Some(Mistake::InsideAgent { name: text, owner, declared: Place::Name(member), reach })
    }

    pub(super) fn vagueness(&self, id: ExprId) -> Vagueness {
        match &self.tree[id].kind {
            ExprKind::Brackets(inner) => self.vagueness(*inner),
            ExprKind::If { arms, otherwise } => {
                let arms = arms.iter().map(|&(_, value)| self.vagueness(value));
                arms.fold(self.vagueness(*otherwise), Ord::min)
            }
            ExprKind::Name(name) if self.binding(&name.text).is_none() => {
                match self.value_named(&name.text).map(|entity| entity.kind(self.db)) {
                    Some(Kind::Variable | Kind::Param) => Vagueness::None,
                    Some(Kind::Const | Kind::Def) => Vagueness::Yielding,
                    None if name.text == "now" => Vagueness::Yielding,
                    _ => Vagueness::Value,
                }
            }
            _ => Vagueness::None,
        }
    }

    /// The one enum that has all these values, where none of them has a type of its own.
    pub(super) fn common_enum(&self, leader: ExprId, ids: &[ExprId]) -> Option<Enum<'db>> {
        if self.vagueness(leader) != Vagueness::Value {
            return None;
        }
        let names = || {
            ids.iter().filter_map(|&id| match &self.tree[id].kind {
                ExprKind::Name(name) => Some(name.text.as_str()),
                _ => None,
            })
        };
        let mut candidates = self.enums_with(names().next()?);
        candidates.retain(|of| names().all(|name| of.position(self.db, name).is_some()));
        candidates.pop().filter(|_| candidates.is_empty())
    }

    pub(super) fn variable_hiding_value(&self, id: ExprId, of: Type<'db>) -> Option<Entity<'db>> {
        let (ExprKind::Name(name), Type::Enum(of)) = (&self.tree[id].kind, of.plain()) else {
            return None;
        };
        of.position(self.db, &name.text)?;
        self.value_named(&name.text).filter(|_| self.binding(&name.text).is_none())
    }
}
