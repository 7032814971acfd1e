//! The typed tree: a specification without errors, with every name resolved and every type known.
//!
//! It does not depend on the value of any const, so ranges are evaluated by the lowering. Chains of
//! operators are flat, so its depth is bounded by the parser's limit on nesting.

mod agent;
mod expr;
mod question;
mod statement;

use std::sync::Arc;

use agentc_base::{Path, Sources, Span};

pub use agent::*;
pub use agentc_syntax::ast::{
    Comparison, CtlOperator, Operator, Quantifier, QuestionKind, Reliability, Schedule,
};
pub use expr::*;
pub use question::*;
pub use statement::*;

/// Every list is in order of declaration. A file's declarations stand where it is first imported.
#[derive(Default)]
pub struct Program {
    pub definitions: Definitions,
    pub inputs: Vec<Input>,
    pub world: Vec<WorldPart>,
    pub families: Vec<Family>,
    pub questions: Vec<Question>,
    pub logs: Vec<Log>,
    /// Expressions given from outside, in the scope of the root file.
    pub extras: Vec<Expr>,
    /// Of the phase modalities that are written outside questions.
    pub paths: Vec<Path>,
    /// Each `send`, with the family that it names.
    pub sendings: Vec<(MessageId, Symbol, Span)>,
    /// Each `received`, with the family of which it is asked, unless that is `self`'s.
    pub receptions: Vec<(MessageId, Option<Symbol>)>,
    /// Each use of a bound name, with the name that binds it, in the order of the text.
    pub(crate) bound_uses: Vec<(Span, Span)>,
    pub sources: Sources,
}

impl Program {
    pub fn name_of<'a>(&'a self, input: &'a Input) -> &'a str {
        match input {
            Input::Const(id) => &self[*id].name.text,
            Input::Param(param) => &param.name.text,
        }
    }

    pub fn params(&self) -> impl Iterator<Item = &Param> {
        self.inputs.iter().filter_map(|it| if let Input::Param(it) = it { Some(it) } else { None })
    }

    pub fn is_optional(&self, ty: &Type) -> bool {
        matches!(self.unaliased(ty).kind, TypeKind::Optional(_))
    }

    pub fn unaliased<'a>(&'a self, mut ty: &'a Type) -> &'a Type {
        while let TypeKind::Alias(id) = ty.kind {
            ty = &self[id];
        }
        ty
    }

    /// The uses of bound names inside a span, each with the name that binds it.
    pub fn bound_uses(&self, span: Span) -> impl Iterator<Item = (Span, Span)> {
        let start = |span: Span| (span.file, span.range.start);
        let first = self.bound_uses.partition_point(|&(used, _)| start(used) < start(span));
        let later = self.bound_uses[first..].iter().copied();
        later
            .take_while(move |(used, _)| used.file == span.file && used.range.end <= span.range.end)
    }
}

macro_rules! definitions {
    ($($id:ident: $field:ident of $item:ty),*) => {
        /// What is expanded where it is used.
        #[derive(Default)]
        pub struct Definitions { $(pub $field: Vec<$item>),* }
        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
            pub struct $id(pub(crate) usize);

            impl std::ops::Index<$id> for Program {
                type Output = $item;
                fn index(&self, id: $id) -> &$item {
                    &self.definitions.$field[id.0]
                }
            }
        )*
    };
}

definitions!(
    ConstId: consts of Const,
    AliasId: aliases of Type,
    EnumId: enums of Arc<[String]>,
    DefId: defs of Def,
    ProcedureId: procedures of Procedure,
    EventId: events of Event,
    MessageId: messages of Record
);

/// Identifies a param, a variable, a family, an action or a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub(crate) usize);

/// The span of a bound name identifies it.
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// What `--set` can give a value.
pub enum Input {
    Const(ConstId),
    Param(Param),
}

pub struct Const {
    pub name: Name,
    /// With these it is a table.
    pub indices: Vec<Parameter>,
    pub value: Cells,
    /// Of its value, or of each cell's.
    pub ty: Ty,
}

/// The values of a table's or an array's cells.
pub enum Cells {
    /// It gives every cell that is left, and may read the indices.
    Each(Expr),
    /// One for each value of the next index.
    List(Vec<Cells>, Span),
}

/// The fields of a record type, or the arguments of a message.
pub struct Record {
    pub name: Name,
    pub fields: Vec<Parameter>,
}

pub struct Param {
    pub symbol: Symbol,
    pub name: Name,
    pub ty: Type,
}

/// A type as it is declared, with the ends of its range. [`Ty`] is that of an expression.
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

pub enum TypeKind {
    Bool,
    Int,
    Real,
    Time,
    Alias(AliasId),
    Range(Box<[Expr; 2]>),
    /// A range with a decimal end.
    Interval(Box<[Expr; 2]>),
    Enum(EnumId),
    Record(Record),
    Optional(Box<Type>),
}

pub struct Parameter {
    pub name: Name,
    pub ty: Type,
}

pub struct Def {
    pub name: Name,
    /// A first parameter `self`, which is not among `parameters`.
    pub receiver: Option<Name>,
    pub parameters: Vec<Parameter>,
    pub body: Expr,
    pub home: Home,
}

impl Def {
    /// Whether it is expanded for one agent at a time.
    pub fn has_agent(&self) -> bool {
        self.receiver.is_some() || self.home == Home::Agent
    }
}

pub struct Procedure {
    pub parameters: Vec<Parameter>,
    pub body: Block,
    pub home: Home,
}

/// Where a def or a procedure is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Library,
    File,
    Agent,
}

pub enum WorldPart {
    Variable(Variable),
    Init(Expr, Span),
    Event(EventId),
    EveryTick(Block),
    Fairness { holds: Expr, when: Option<Expr>, span: Span },
}

pub struct Variable {
    pub symbol: Symbol,
    pub name: Name,
    pub indices: Vec<Parameter>,
    pub ty: Type,
    /// `None` is `any`.
    pub initial: Option<Cells>,
}

pub struct Event {
    pub fair: bool,
    pub urgent: bool,
    pub rule: Guarded,
}

/// An event, an action or a plan.
pub struct Guarded<T = Statement> {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub when: Option<Expr>,
    pub body: Block<T>,
    /// From its first keyword on.
    pub span: Span,
}
