//! Names and types within one item.
//!
//! They are found together, because an enum value is known by the type that is expected of it. The
//! same pass notes what each body reads and writes, for [`crate::access`] to judge.

mod agents;
mod calls;
mod data;
mod declarations;
mod expressions;
mod fields;
mod logs;
mod messages;
mod names;
mod statements;

use agentc_syntax::ast::{self, ItemKind, Loc, MemberKind, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Analysis;
use crate::access::{Body, Frame, Role, Use, UseKind};
use crate::builtins::Builtin;
use crate::database::{Db, Item, Specification};
use crate::mistakes::Mistake;
use crate::outline::{Entity, Enum, Kind, Written, outline, survey};
use crate::problem::{Place, Problem};
use crate::scope::{Layer, Scope, scope};
use crate::types::{Inferred, Type, global_types, needs_inference, solve};

pub(crate) use fields::{Form, Rule, rules};

#[derive(Debug, Default, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Checked<'db> {
    pub meanings: Meanings<'db>,
    /// Indexed by [`ast::ExprId`].
    pub types: Vec<Type<'db>>,
    pub bindings: Vec<Binding<'db>>,
    pub problems: Vec<Problem<'db>>,
    pub bodies: Vec<Body<'db>>,
    /// The body of each def, procedure and event's guard, by the entity's index.
    pub definitions: FxHashMap<usize, usize>,
    /// Pairs of a definition and another that it uses.
    pub references: Vec<(Entity<'db>, Entity<'db>)>,
    pub receivers: Vec<Receiver<'db>>,
    /// The names that range over time.
    pub times: FxHashSet<Loc>,
    /// The statements that did not parse.
    pub unparsed: Vec<Loc>,
}

/// What each use of a name stands for, by the name's own `loc`.
#[derive(Debug, Default, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Meanings<'db>(FxHashMap<u32, Meaning<'db>>);

impl<'db> Meanings<'db> {
    pub fn get(&self, loc: &Loc) -> Option<&Meaning<'db>> {
        self.0.get(&loc.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Loc, Meaning<'db>)> {
        self.0.iter().map(|(&loc, &meaning)| (Loc(loc), meaning))
    }

    fn insert(&mut self, loc: Loc, meaning: Meaning<'db>) {
        self.0.insert(loc.0, meaning);
    }
}

/// A call of a `self` def on an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Receiver<'db> {
    def: Entity<'db>,
    agent: Entity<'db>,
    loc: Loc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) enum Meaning<'db> {
    Declared(Entity<'db>),
    Bound(Loc),
    Value(Enum<'db>, usize),
    /// Of a record, by its position.
    Field(Entity<'db>, usize),
    Builtin(Builtin),
    OfSelf,
    /// A field of one of `self`'s variables.
    FieldOfSelf,
}

/// A parameter, an index, a `let` or a quantifier's name.
#[derive(Clone, Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Binding<'db> {
    pub name: Name,
    pub ty: Type<'db>,
    /// The node to whose end it is in scope.
    pub within: Loc,
    /// Its position among a def's parameters, whose arguments are not evaluated at the call.
    position: Option<usize>,
}

#[salsa::tracked]
pub(crate) fn check<'db>(
    db: &'db dyn Db,
    specification: Specification,
    item: Item<'db>,
) -> Checked<'db> {
    let globals = global_types(db, specification);
    let locals = outline(db, item).is_agent().then(|| member_types(db, specification, item));
    let mut checker = Checker::new(db, specification, item, globals, locals);
    checker.out.types = vec![Type::Open; checker.tree.exprs.len()];
    checker.item();
    checker.out
}

impl<'db> Analysis<'db> {
    pub(crate) fn checked(self, item: Item<'db>) -> &'db Checked<'db> {
        check(self.db, self.specification, item)
    }

    /// The type of a const, an alias, a param, a variable's cells or a def's result.
    pub(crate) fn type_of(self, entity: Entity<'db>) -> Type<'db> {
        let Self { db, specification } = self;
        let locals =
            needs_inference(db, entity).then(|| member_types(db, specification, entity.item));
        Checker { locals, ..self.checker(entity.item) }.type_of(entity)
    }

    pub(crate) fn parameter_types(self, entity: Entity<'db>) -> Vec<Type<'db>> {
        self.checker(entity.item).parameter_types(entity)
    }

    fn checker(self, item: Item<'db>) -> Checker<'db, 'db> {
        Checker::new(
            self.db,
            self.specification,
            item,
            global_types(self.db, self.specification),
            None,
        )
    }
}

/// The types of the defs inside an agent.
#[salsa::tracked]
fn member_types<'db>(
    db: &'db dyn Db,
    specification: Specification,
    item: Item<'db>,
) -> Inferred<'db> {
    if !outline(db, item).is_agent() {
        return Inferred::default();
    }
    let globals = global_types(db, specification);
    let members = Entity { item, index: 0 }.members(db);
    solve(db, members, |entity, known| infer(db, specification, entity, globals, Some(known)))
}

/// The type of a const, an alias or a def, and the entities whose types that needed but lacked.
pub(crate) fn infer<'db>(
    db: &'db dyn Db,
    specification: Specification,
    entity: Entity<'db>,
    globals: &Inferred<'db>,
    locals: Option<&Inferred<'db>>,
) -> (Type<'db>, Vec<Entity<'db>>) {
    let mut checker = Checker::new(db, specification, entity.item, globals, locals);
    let ty = checker.result(entity);
    checker.lacking.retain(|other| locals.is_none() || other.owner(db).is_some());
    (ty, checker.lacking)
}

struct Checker<'db, 'a> {
    db: &'db dyn Db,
    specification: Specification,
    item: Item<'db>,
    tree: &'db ast::Item,
    layer: Layer,
    scope: &'db Scope<'db>,
    globals: &'a Inferred<'db>,
    locals: Option<&'a Inferred<'db>>,
    /// The agent whose members are in scope.
    agent: Option<Entity<'db>>,
    /// The `self` of the def at hand.
    receiver: Option<Loc>,
    /// The agent that `self` stands for, when a def is checked for one use.
    receiver_is: Option<Entity<'db>>,
    /// How many such uses lead here.
    depth: usize,
    /// Whether the world's variables hide the agent's.
    world_first: bool,
    /// Whether only the type of the result is wanted, so that conditions and arguments are skipped.
    inferring: bool,
    lacking: Vec<Entity<'db>>,
    /// The definition at hand.
    defining: Option<Entity<'db>>,
    /// The bindings in scope, as indices into `out.bindings`.
    visible: FxHashMap<&'db str, usize>,
    /// What each binding in scope hid.
    hidden: Vec<(&'db str, Option<usize>)>,
    /// The frame of the expression at hand, in the last of `out.bodies`.
    frame: usize,
    out: Checked<'db>,
}

impl<'db, 'a> Checker<'db, 'a> {
    fn new(
        db: &'db dyn Db,
        specification: Specification,
        item: Item<'db>,
        globals: &'a Inferred<'db>,
        locals: Option<&'a Inferred<'db>>,
    ) -> Self {
        let tree = item.tree(db);
        Self {
            db,
            specification,
            item,
            tree,
            layer: Layer::of(db, item),
            scope: scope(db, specification),
            globals,
            locals,
            agent: matches!(tree.kind, ItemKind::Agent(_)).then_some(Entity { item, index: 0 }),
            receiver: None,
            receiver_is: None,
            depth: 0,
            world_first: false,
            inferring: false,
            lacking: Vec::new(),
            defining: None,
            visible: FxHashMap::default(),
            hidden: Vec::new(),
            frame: 0,
            out: Checked::default(),
        }
    }

    /// Infers the type of one of this item's entities.
    fn result(&mut self, entity: Entity<'db>) -> Type<'db> {
        self.inferring = true;
        match (&self.tree.kind, entity.as_member(self.db).map(|member| &member.kind)) {
            (ItemKind::Const { indices, value, .. }, _) => self.constant(indices, *value),
            (ItemKind::Type { .. } | ItemKind::Record { .. }, _) => {
                let written = entity.declared(self.db).ty.as_ref();
                written.map_or(Type::Error, |written| self.resolve(self.item, written))
            }
            (ItemKind::Def(def), _) => self.def(def, self.tree.loc),
            (ItemKind::Agent(agent), Some(MemberKind::Def(def))) => {
                self.parameters(&agent.indices, self.tree.loc, declarations::Sizes::Finite);
                self.def(def, self.tree.loc)
            }
            _ => Type::Error,
        }
    }

    /// The type of a const, an alias, a param, a variable's cells or a def's result.
    fn type_of(&mut self, entity: Entity<'db>) -> Type<'db> {
        let declared = entity.declared(self.db);
        if let Some(written) = declared.ty.as_ref().filter(|_| declared.kind != Kind::Type) {
            return self.resolve(entity.item, written);
        }
        let known = self.globals.get(&entity).or_else(|| self.locals?.get(&entity));
        // An inference must not wait for another agent's, which may be waiting for it.
        let is_foreign =
            !self.inferring && entity.item != self.item && entity.owner(self.db).is_some();
        let foreign = || member_types(self.db, self.specification, entity.item).get(&entity);
        known.or_else(|| is_foreign.then(foreign)?).copied().unwrap_or_else(|| {
            self.lacking.push(entity);
            Type::Error
        })
    }

    /// The meaning of a type written in the signatures of `item`.
    fn resolve(&mut self, item: Item<'db>, written: &Written) -> Type<'db> {
        match written {
            Written::Range => Type::Int,
            Written::Interval => Type::Real,
            Written::Formula => Type::Bool,
            &Written::Enum(index) => Type::Enum(Enum { item, index }),
            Written::Record => Type::Record(Entity { item, index: 0 }),
            Written::Optional(plain) => self.resolve(item, plain).optional(),
            Written::Named(name) => {
                self.named_type(Layer::of(self.db, item), name).map_or(Type::Error, |(_, ty)| ty)
            }
        }
    }

    /// The entity that a name in this item declares.
    fn entity(&self, name: &Name) -> Option<Entity<'db>> {
        let &index = survey(self.db, self.item).indices.get(&name.loc)?;
        Some(Entity { item: self.item, index })
    }

    fn at(&self, loc: Loc) -> Place<'db> {
        Place::At(self.item, loc)
    }

    fn report(&mut self, loc: Loc, mistake: Mistake<'db>) -> Type<'db> {
        self.report_at(self.at(loc), mistake)
    }

    fn report_at(&mut self, place: Place<'db>, mistake: Mistake<'db>) -> Type<'db> {
        self.out.problems.push(mistake.at(place));
        Type::Error
    }

    fn mean(&mut self, name: &Name, meaning: Meaning<'db>) {
        self.out.meanings.insert(name.loc, meaning);
        if let (Some(from), Meaning::Declared(to)) = (self.defining, meaning)
            && matches!(
                to.kind(self.db),
                Kind::Const | Kind::Type | Kind::Def | Kind::Procedure | Kind::Event
            )
        {
            self.out.references.push((from, to));
        }
    }

    fn bind(&mut self, name: &'db Name, ty: Type<'db>, within: Loc) {
        let hidden = self.visible.insert(&name.text, self.out.bindings.len());
        self.hidden.push((&name.text, hidden));
        self.out.bindings.push(Binding { name: name.clone(), ty, within, position: None });
    }

    fn binding(&self, name: &str) -> Option<&Binding<'db>> {
        self.out.bindings.get(*self.visible.get(name)?)
    }

    /// Runs `inside`, and then forgets the names that it bound.
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.hidden.len();
        let result = inside(self);
        for (name, hidden) in self.hidden.drain(outer..).rev() {
            match hidden {
                Some(binding) => self.visible.insert(name, binding),
                None => self.visible.remove(name),
            };
        }
        result
    }

    /// Starts a body, to which the following reads and writes belong.
    fn begin(&mut self, role: Role) {
        self.out.bodies.push(Body { role, uses: Vec::new(), frames: vec![Frame::Top] });
        self.frame = 0;
    }

    fn note(&mut self, loc: Loc, kind: UseKind<'db>) {
        if let Some(body) = self.out.bodies.last_mut() {
            body.uses.push(Use { loc, frame: self.frame, kind });
        }
    }

    fn framed<T>(&mut self, frame: Frame<'db>, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame;
        if let Some(body) = self.out.bodies.last_mut() {
            self.frame = body.frames.len();
            body.frames.push(frame);
        }
        let result = inside(self);
        self.frame = outer;
        result
    }

    /// Runs `inside` with the world's variables hiding the agent's.
    fn in_the_world<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.world_first, true);
        let result = inside(self);
        self.world_first = outer;
        result
    }
}
