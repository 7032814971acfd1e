//! What a declaration shows to the others: names and signatures, without bodies or positions.

use agentc_syntax::ast::{self, ExprKind, ItemKind, Loc, MemberKind, Name, Parameter};
use rustc_hash::FxHashMap;

use crate::database::{Db, Item};

/// Something named: an item, or a member of a world or an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub(crate) struct Entity<'db> {
    pub item: Item<'db>,
    /// Into [`Outline::declared`].
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub(crate) struct Enum<'db> {
    pub item: Item<'db>,
    /// Into [`Outline::enums`].
    pub index: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Outline {
    /// An agent comes before its members.
    pub declared: Vec<Declared>,
    pub enums: Vec<Values>,
    pub has_inbox: bool,
    /// An agent's members; the first, of those that share a name.
    members: [FxHashMap<String, usize>; Namespace::COUNT],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Declared {
    pub name: String,
    pub kind: Kind,
    /// Also the indices of an array, a table or a family, and the fields of a record.
    pub parameters: Vec<(String, Written)>,
    /// `None` if it has no type, or the type must be inferred.
    pub ty: Option<Written>,
    pub takes_self: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Written {
    Named(String),
    Range,
    /// A range with a decimal end.
    Interval,
    Enum(usize),
    Optional(Box<Written>),
    /// The item is the record's declaration.
    Record,
    /// The result of a def whose outermost operator is logical.
    Formula,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Values {
    /// The type's name, if it has one.
    pub name: Option<String>,
    pub names: Vec<String>,
    pub positions: FxHashMap<String, usize>,
}

/// What a declaration declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub enum Kind {
    Const,
    Type,
    Param,
    Variable,
    Def,
    Procedure,
    Agent,
    Event,
    Action,
    Plan,
    Behaviour,
    Message,
    Question,
    Log,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Namespace {
    General,
    Events,
    Actions,
    Plans,
    Behaviours,
    Messages,
    Questions,
    Logs,
}

impl Namespace {
    pub const COUNT: usize = Self::Logs as usize + 1;
}

impl Kind {
    pub(crate) fn namespace(self) -> Namespace {
        match self {
            Self::Const
            | Self::Type
            | Self::Param
            | Self::Variable
            | Self::Def
            | Self::Procedure
            | Self::Agent => Namespace::General,
            Self::Event => Namespace::Events,
            Self::Action => Namespace::Actions,
            Self::Plan => Namespace::Plans,
            Self::Behaviour => Namespace::Behaviours,
            Self::Message => Namespace::Messages,
            Self::Question => Namespace::Questions,
            Self::Log => Namespace::Logs,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Const => "const",
            Self::Type => "type",
            Self::Param => "param",
            Self::Variable => "variable",
            Self::Def => "def",
            Self::Procedure => "procedure",
            Self::Agent => "agent",
            Self::Event => "event",
            Self::Action => "action",
            Self::Plan => "goal",
            Self::Behaviour => "behaviour",
            Self::Message => "message",
            Self::Question => "question",
            Self::Log => "log",
        }
    }

    /// With its article.
    pub(crate) fn noun(self) -> String {
        let article =
            if matches!(self, Self::Agent | Self::Event | Self::Action) { "an" } else { "a" };
        format!("{article} {}", self.word())
    }
}

impl Declared {
    /// Its name with its parameters.
    pub fn signature(&self) -> String {
        let parameter = |(name, written): &(String, Written)| match written {
            Written::Named(ty) => format!("{name}: {ty}"),
            _ => name.clone(),
        };
        let (name, list) =
            (&self.name, Vec::from_iter(self.parameters.iter().map(parameter)).join(", "));
        match self.kind {
            _ if list.is_empty() && self.kind != Kind::Procedure => name.clone(),
            Kind::Variable | Kind::Agent | Kind::Const => format!("{name}[{list}]"),
            _ => format!("{name}({list})"),
        }
    }
}

impl Outline {
    pub fn is_agent(&self) -> bool {
        self.declared.first().is_some_and(|first| first.kind == Kind::Agent)
    }
}

impl<'db> Entity<'db> {
    pub fn declared(self, db: &'db dyn Db) -> &'db Declared {
        &outline(db, self.item).declared[self.index]
    }

    pub fn name(self, db: &'db dyn Db) -> &'db str {
        &self.declared(db).name
    }

    pub fn kind(self, db: &'db dyn Db) -> Kind {
        self.declared(db).kind
    }

    /// The `loc` of its name.
    pub fn loc(self, db: &'db dyn Db) -> Loc {
        survey(db, self.item).sites[self.index].name
    }

    /// The declarations of a record's fields.
    pub fn fields(self, db: &'db dyn Db) -> &'db [Parameter] {
        if let ItemKind::Record { fields, .. } = &self.item.tree(db).kind { fields } else { &[] }
    }

    /// Its tree, unless it is an item.
    pub fn as_member(self, db: &'db dyn Db) -> Option<&'db ast::Member> {
        members_of(self.item.tree(db)).get(survey(db, self.item).sites[self.index].member?)
    }

    /// The agent of which it is a member.
    pub fn owner(self, db: &'db dyn Db) -> Option<Self> {
        (self.index > 0 && outline(db, self.item).is_agent()).then_some(Self { index: 0, ..self })
    }

    pub fn member(self, db: &'db dyn Db, namespace: Namespace, name: &str) -> Option<Self> {
        let &index = outline(db, self.item).members[namespace as usize].get(name)?;
        Some(Self { index, ..self })
    }

    pub fn members(self, db: &'db dyn Db) -> impl Iterator<Item = Self> {
        entities(db, self.item).skip(1)
    }
}

impl<'db> Enum<'db> {
    pub fn values(self, db: &'db dyn Db) -> &'db Values {
        &outline(db, self.item).enums[self.index]
    }

    pub fn position(self, db: &'db dyn Db, name: &str) -> Option<usize> {
        self.values(db).positions.get(name).copied()
    }
}

pub(crate) fn entities<'db>(db: &'db dyn Db, item: Item<'db>) -> impl Iterator<Item = Entity<'db>> {
    (0..outline(db, item).declared.len()).map(move |index| Entity { item, index })
}

pub(crate) fn enums<'db>(db: &'db dyn Db, item: Item<'db>) -> impl Iterator<Item = Enum<'db>> {
    (0..outline(db, item).enums.len()).map(move |index| Enum { item, index })
}

#[salsa::tracked]
pub(crate) fn outline<'db>(db: &'db dyn Db, item: Item<'db>) -> Outline {
    survey(db, item).outline.clone()
}

/// An outline, with where in the tree each part of it stands.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Survey {
    outline: Outline,
    pub sites: Vec<Site>,
    /// The names of the values of each enum.
    pub enums: Vec<Vec<Loc>>,
    /// The index of each entity by its name, and of each enum by its braces.
    pub indices: FxHashMap<Loc, usize>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Site {
    pub name: Loc,
    member: Option<usize>,
}

#[salsa::tracked]
pub(crate) fn survey<'db>(db: &'db dyn Db, item: Item<'db>) -> Survey {
    let tree = item.tree(db);
    let mut surveyor = Surveyor { tree, member: None, survey: Survey::default() };
    surveyor.item();
    for (index, member) in members_of(tree).iter().enumerate() {
        surveyor.member = Some(index);
        surveyor.member(&member.kind);
    }
    surveyor.survey
}

pub(crate) fn members_of(tree: &ast::Item) -> &[ast::Member] {
    match &tree.kind {
        ItemKind::World(members) | ItemKind::Agent(ast::Agent { members, .. }) => members,
        _ => &[],
    }
}

pub(crate) fn name_of(tree: &ast::Item) -> Option<&Name> {
    match &tree.kind {
        ItemKind::Const { name, .. }
        | ItemKind::Type { name, .. }
        | ItemKind::Record { name, .. }
        | ItemKind::Message { name, .. }
        | ItemKind::Param { name, .. }
        | ItemKind::Def(ast::Def { name, .. })
        | ItemKind::Procedure(ast::Procedure { name, .. })
        | ItemKind::Agent(ast::Agent { name, .. })
        | ItemKind::Question { name, .. }
        | ItemKind::Inquiry { name, .. }
        | ItemKind::Measure(ast::Measure { name, .. })
        | ItemKind::Log { name, .. } => Some(name),
        ItemKind::ImportLibrary(_)
        | ItemKind::ImportFile(_)
        | ItemKind::World(_)
        | ItemKind::Fairness { .. }
        | ItemKind::Error => None,
    }
}

struct Surveyor<'a> {
    tree: &'a ast::Item,
    member: Option<usize>,
    survey: Survey,
}

impl Surveyor<'_> {
    fn item(&mut self) {
        match &self.tree.kind {
            ItemKind::Const { name, indices, .. } => self.declare(name, Kind::Const, indices, None),
            ItemKind::Record { name, fields } => {
                self.declare(name, Kind::Type, fields, None);
                self.survey.outline.declared[0].ty = Some(Written::Record);
            }
            ItemKind::Message { name, parameters } => {
                self.declare(name, Kind::Message, parameters, None);
            }
            ItemKind::Type { name, ty } => {
                self.declare(name, Kind::Type, &[], Some(ty));
                if let Some(values) = self.survey.outline.enums.first_mut() {
                    values.name = Some(name.text.clone());
                }
            }
            ItemKind::Param { name, ty } => self.declare(name, Kind::Param, &[], Some(ty)),
            ItemKind::Def(def) => self.def(def),
            ItemKind::Procedure(it) => {
                self.declare(&it.name, Kind::Procedure, &it.parameters, None);
            }
            ItemKind::Agent(agent) => self.declare(&agent.name, Kind::Agent, &agent.indices, None),
            ItemKind::Question { name, indices, .. } => {
                self.declare(name, Kind::Question, indices, None);
            }
            ItemKind::Inquiry { name, .. } | ItemKind::Measure(ast::Measure { name, .. }) => {
                self.declare(name, Kind::Question, &[], None)
            }
            ItemKind::Log { name, .. } => self.declare(name, Kind::Log, &[], None),
            ItemKind::ImportLibrary(_)
            | ItemKind::ImportFile(_)
            | ItemKind::World(_)
            | ItemKind::Fairness { .. }
            | ItemKind::Error => {}
        }
    }

    fn member(&mut self, member: &MemberKind) {
        match member {
            MemberKind::Var(var) => {
                self.declare(&var.name, Kind::Variable, &var.indices, Some(&var.ty));
            }
            MemberKind::Event { rule, .. } => {
                self.declare(&rule.name, Kind::Event, &rule.parameters, None);
            }
            MemberKind::Action(it) => self.declare(&it.name, Kind::Action, &it.parameters, None),
            MemberKind::Plan { rule, .. } => {
                self.declare(&rule.name, Kind::Plan, &rule.parameters, None)
            }
            MemberKind::Behaviour(it) => {
                self.declare(&it.name, Kind::Behaviour, &it.parameters, None);
            }
            MemberKind::Def(def) => self.def(def),
            MemberKind::Procedure(it) => {
                self.declare(&it.name, Kind::Procedure, &it.parameters, None);
            }
            MemberKind::Believes(ast::Ascription { parameters, .. })
            | MemberKind::Intends(ast::Ascription { parameters, .. })
            | MemberKind::Request(ast::Directive { parameters, .. })
            | MemberKind::Suspend(ast::Directive { parameters, .. })
            | MemberKind::Cancel(ast::Directive { parameters, .. }) => {
                parameters.iter().for_each(|parameter| _ = self.written(&parameter.ty));
            }
            MemberKind::Inbox { .. } => self.survey.outline.has_inbox = true,
            MemberKind::Sees { targets, .. } => {
                for argument in targets.iter().flat_map(|seen| &seen.arguments) {
                    if let ast::SeenArgument::Every(parameter) = argument {
                        self.written(&parameter.ty);
                    }
                }
            }
            MemberKind::Init(_)
            | MemberKind::EveryTick(_)
            | MemberKind::Program(_)
            | MemberKind::Schedule(_)
            | MemberKind::Handler(_)
            | MemberKind::Error => {}
        }
    }

    fn def(&mut self, def: &ast::Def) {
        self.declare(&def.name, Kind::Def, &def.parameters, None);
        if let Some(declared) = self.survey.outline.declared.last_mut() {
            declared.takes_self = def.receiver.is_some();
            declared.ty = is_logical(&self.tree[def.body].kind).then_some(Written::Formula);
        }
    }

    fn declare(&mut self, name: &Name, kind: Kind, inputs: &[Parameter], ty: Option<&ast::Type>) {
        let parameters =
            inputs.iter().map(|it| (it.name.text.clone(), self.written(&it.ty))).collect();
        let ty = ty.map(|ty| self.written(ty));
        let Survey { outline, sites, indices, .. } = &mut self.survey;
        let index = outline.declared.len();
        if outline.is_agent() {
            outline.members[kind.namespace() as usize].entry(name.text.clone()).or_insert(index);
        }
        let text = name.text.clone();
        outline.declared.push(Declared { name: text, kind, parameters, ty, takes_self: false });
        sites.push(Site { name: name.loc, member: self.member });
        indices.insert(name.loc, index);
    }

    fn written(&mut self, ty: &ast::Type) -> Written {
        match ty {
            ast::Type::Named(name) => Written::Named(name.text.clone()),
            &ast::Type::Range(low, high) if is_interval(self.tree, [low, high]) => {
                Written::Interval
            }
            ast::Type::Range(..) => Written::Range,
            ast::Type::Optional(plain) => Written::Optional(Box::new(self.written(plain))),
            ast::Type::Enum { values, loc } => {
                let Survey { outline, enums, indices, .. } = &mut self.survey;
                let index = enums.len();
                let names: Vec<String> = values.iter().map(|value| value.text.clone()).collect();
                let positions = names.iter().cloned().zip(0..names.len()).rev().collect();
                outline.enums.push(Values { name: None, names, positions });
                let values = values.iter().map(|value| value.loc).collect();
                enums.push(values);
                indices.insert(*loc, index);
                Written::Enum(index)
            }
        }
    }
}

/// Whether an end of a range is written with a decimal, which makes the range continuous.
pub(crate) fn is_interval(tree: &ast::Item, ends: [ast::ExprId; 2]) -> bool {
    ends.into_iter().any(|mut end| {
        while let ExprKind::Negate(inner) | ExprKind::Brackets(inner) = tree[end].kind {
            end = inner;
        }
        matches!(tree[end].kind, ExprKind::Decimal(_))
    })
}

/// Whether an expression is true or false whatever its parts are.
pub(crate) fn is_logical(kind: &ExprKind) -> bool {
    match kind {
        ExprKind::Bool(_)
        | ExprKind::At { .. }
        | ExprKind::Compare(..)
        | ExprKind::In(..)
        | ExprKind::Not(_)
        | ExprKind::Ctl(..)
        | ExprKind::Necessarily(..)
        | ExprKind::Possibly(..)
        | ExprKind::Since(..)
        | ExprKind::Until(..)
        | ExprKind::And(_)
        | ExprKind::Or(_)
        | ExprKind::Implies(_)
        | ExprKind::Iff(_) => true,
        ExprKind::Quantified { quantifier, .. } => {
            matches!(quantifier, ast::Quantifier::Forall | ast::Quantifier::Exists)
        }
        ExprKind::Integer(_)
        | ExprKind::Decimal(_)
        | ExprKind::Text(_)
        | ExprKind::Name(_)
        | ExprKind::Brackets(_)
        | ExprKind::List(_)
        | ExprKind::Member { .. }
        | ExprKind::Index { .. }
        | ExprKind::Call { .. }
        | ExprKind::Negate(_)
        | ExprKind::Arithmetic { .. }
        | ExprKind::If { .. }
        | ExprKind::Error => false,
    }
}
