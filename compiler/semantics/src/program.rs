//! The typed model: trees, with what each name stands for and each expression's type.
//!
//! It does not depend on the value of any const, so ranges are evaluated by the lowering.

use std::sync::Arc;

use agentc_base::{FileId, Sources, Span};
use agentc_syntax::ast::{Declaration, ExprId, Loc};
use rustc_hash::FxHashMap;

/// A specification without errors, with everything that it imports.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// In order of declaration. A file's items stand where it is first imported.
    pub items: Vec<CheckedItem>,
    /// Formulas given from outside, each as a nameless `query` in the scope of the root file.
    pub extras: Vec<ItemId>,
    pub sources: Sources,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId(pub u32);

#[derive(Clone, Debug)]
pub struct CheckedItem {
    pub file: FileId,
    pub declaration: Declaration,
    /// For each use of a name, by the name's own `loc`. The words of fields and log columns, such
    /// as `positive`, `run` and `nothing`, have no entry.
    pub targets: FxHashMap<Loc, Target>,
    /// Indexed by [`ExprId`].
    pub types: Arc<[Ty]>,
}

impl CheckedItem {
    pub fn span(&self, loc: Loc) -> Span {
        Span { file: self.file, range: self.declaration.range(loc) }
    }

    pub fn ty(&self, expr: ExprId) -> Ty {
        self.types.get(expr.0 as usize).copied().unwrap_or(Ty::Other)
    }
}

/// A declaration, by the `loc` of its name; an enum, by the `loc` of its braces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol {
    pub item: ItemId,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A const, type, param, variable, def, procedure, agent, event or action, or a goal's first plan.
    Declared(Symbol),
    /// A parameter, `self`, an index, a `let` or a bound name of the same item, by the `loc` of its name.
    Bound(Loc),
    Value {
        of: Symbol,
        index: u32,
    },
    Builtin(Builtin),
    /// A variable, action or goal of the agent that `self` stands for, found by name at each use of the def.
    OfSelf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// Also a temporal formula.
    Bool,
    Int,
    Real,
    Enum(Symbol),
    Time,
    /// An agent, an array, an action, a callee or a word, or a type known only at each use of a def.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Bool,
    Int,
    Real,
    Time,
    Now,
    Abs,
    Min,
    Max,
    Floor,
    Ceil,
    Round,
    Pow,
    Enabled,
    Before,
    Previously,
    Once,
    Historically,
    Times,
    Awake,
    Sensed,
    Observed,
    Performs,
    Prepared,
    Believes,
    Intends,
    Requested,
    Desires,
    Pursues,
    Succeeded,
    Failed,
    Knows,
    Common,
    Distributed,
    Au,
    Eu,
    Always,
    Eventually,
    Next,
    Pmin,
    Pmax,
    Original,
}
