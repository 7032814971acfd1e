//! Types, and the inference of those that are not written: of consts, defs and aliases.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check;
use crate::database::{Db, Specification};
use crate::outline::{Entity, Enum, Kind};
use crate::scope::{Layer, scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) enum Type<'db> {
    Bool,
    /// Also every range, since its ends depend on the values of consts.
    Int,
    Real,
    Time,
    Enum(Enum<'db>),
    /// By the `type` that has its fields.
    Record(Entity<'db>),
    Optional(Plain<'db>),
    /// Of `none` itself.
    None,
    /// Not known here: nothing is expected, or it depends on what `self` is.
    Open,
    /// Of something whose mistake has been reported.
    Error,
}

/// What an optional can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) enum Plain<'db> {
    Bool,
    Int,
    Real,
    Enum(Enum<'db>),
    Record(Entity<'db>),
}

impl<'db> Type<'db> {
    pub fn is_unknown(self) -> bool {
        matches!(self, Self::Open | Self::Error)
    }

    pub fn may_be_none(self) -> bool {
        matches!(self, Self::Optional(_) | Self::None) || self.is_unknown()
    }

    /// Without `none`.
    pub fn plain(self) -> Self {
        match self {
            Self::Optional(Plain::Bool) => Self::Bool,
            Self::Optional(Plain::Int) => Self::Int,
            Self::Optional(Plain::Real) => Self::Real,
            Self::Optional(Plain::Enum(of)) => Self::Enum(of),
            Self::Optional(Plain::Record(of)) => Self::Record(of),
            _ => self,
        }
    }

    /// With `none`.
    pub fn optional(self) -> Self {
        Self::Optional(match self {
            Self::Bool => Plain::Bool,
            Self::Int => Plain::Int,
            Self::Real => Plain::Real,
            Self::Enum(of) => Plain::Enum(of),
            Self::Record(of) => Plain::Record(of),
            Self::Time | Self::Optional(_) | Self::None | Self::Open | Self::Error => return self,
        })
    }

    /// An optional serves as a plain value, at the risk of a fault.
    pub fn serves_as(self, expected: Self) -> bool {
        self.plain() == expected.plain()
            || self.is_unknown()
            || expected.is_unknown()
            || self == Self::None && expected.may_be_none()
            || self.plain() == Self::Int && matches!(expected.plain(), Self::Real | Self::Time)
    }

    /// The narrowest type that both serve as.
    pub fn join(self, other: Self) -> Option<Self> {
        let joined = match (self.plain(), other.plain()) {
            (Self::Error, _) | (_, Self::Error) => Self::Error,
            (Self::None, Self::Time) | (Self::Time, Self::None) => return None,
            (Self::None, known) | (known, Self::None) => known,
            (Self::Open, Self::Int) | (Self::Int, Self::Open) => Self::Open,
            (Self::Open, known) | (known, Self::Open) => known,
            (one, other) if one.serves_as(other) => other,
            (one, other) => other.serves_as(one).then_some(one)?,
        };
        let is_optional = |ty: Self| ty.may_be_none() && !ty.is_unknown();
        Some(if is_optional(self) || is_optional(other) { joined.optional() } else { joined })
    }

    /// As it would be written.
    pub fn show(self, db: &'db dyn Db) -> String {
        const MOST: usize = 8;
        match self {
            Self::Bool => "bool".to_owned(),
            Self::Int => "int".to_owned(),
            Self::Real => "real".to_owned(),
            Self::Time => "time".to_owned(),
            Self::Enum(of) => {
                let values = of.values(db);
                values.name.clone().unwrap_or_else(|| match values.names.get(..=MOST) {
                    Some(first) => format!("{{{}, ..}}", first[..MOST].join(", ")),
                    None => format!("{{{}}}", values.names.join(", ")),
                })
            }
            Self::Record(of) => of.name(db).to_owned(),
            Self::Optional(_) => self.plain().show(db) + "?",
            Self::None => "none".to_owned(),
            Self::Open | Self::Error => "?".to_owned(),
        }
    }
}

pub(crate) type Inferred<'db> = FxHashMap<Entity<'db>, Type<'db>>;

/// The types of the consts, aliases and defs that stand outside agents.
#[salsa::tracked]
pub(crate) fn global_types<'db>(db: &'db dyn Db, specification: Specification) -> Inferred<'db> {
    let globals = scope(db, specification).all(Layer::User);
    solve(db, globals, |entity, known| check::infer(db, specification, entity, known, None))
}

pub(crate) fn needs_inference<'db>(db: &'db dyn Db, entity: Entity<'db>) -> bool {
    let declared = entity.declared(db);
    declared.kind == Kind::Type
        || matches!(declared.kind, Kind::Const | Kind::Def) && declared.ty.is_none()
}

/// Infers each entity's type after those that it needs, without recursion, since a chain of them
/// may be as long as the file. `infer` gives a type, and the entities whose types it lacked.
/// Those on a cycle get [`Type::Error`]; the cycle itself is reported elsewhere.
pub(crate) fn solve<'db>(
    db: &'db dyn Db,
    entities: impl Iterator<Item = Entity<'db>>,
    infer: impl Fn(Entity<'db>, &Inferred<'db>) -> (Type<'db>, Vec<Entity<'db>>),
) -> Inferred<'db> {
    let mut known = Inferred::default();
    let mut started = FxHashSet::default();
    let mut stack: Vec<_> = entities.filter(|&entity| needs_inference(db, entity)).collect();
    stack.reverse();
    while let Some(entity) = stack.pop() {
        if known.contains_key(&entity) {
            continue;
        }
        started.insert(entity);
        let (ty, mut lacking) = infer(entity, &known);
        lacking.retain(|other| !started.contains(other));
        if lacking.is_empty() {
            known.insert(entity, ty);
        } else {
            stack.push(entity);
            stack.extend(lacking);
        }
    }
    known
}
