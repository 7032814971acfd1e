//! Expressions.

use agentc_base::{Path, Span};

use super::{
    AliasId, Comparison, ConstId, CtlOperator, DefId, EnumId, EventId, MessageId, Name, Operator,
    Quantifier, Symbol, Type,
};
use crate::Kind;

pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    /// Whether it is an optional of that type, or `none`.
    pub may_be_none: bool,
    pub span: Span,
}

impl Expr {
    /// What it is inside any brackets.
    pub fn bare(&self) -> &ExprKind {
        match &self.kind {
            ExprKind::Brackets(inner) => inner.bare(),
            kind => kind,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    /// Also a temporal formula.
    Bool,
    Int,
    Real,
    Enum(EnumId),
    Record(AliasId),
    Time,
    /// It depends on the agent that `self` stands for, or it is that of `none`.
    Open,
}

pub enum ExprKind {
    Bool(bool),
    /// Its digits, and perhaps a point.
    Number(String),
    Value(EnumId, usize),
    None,
    Now,
    /// Kept for the words and the span that messages show.
    Brackets(Box<Expr>),
    /// A parameter, an index, a `let` or a quantifier's name, by the span of the name that binds it.
    Bound(Span),
    Const(ConstId),
    /// A table's cell.
    Lookup(ConstId, Mention),
    Record(AliasId, Vec<Expr>),
    Field(Box<Expr>, String),
    Param(Mention),
    WorldVariable(Mention),
    Def(Box<Call>),
    OfAgent(Box<Owner>, Box<Predicate>),
    Enabled(Pattern<EventId>),
    Happens(Pattern<EventId>),
    Before(Box<Expr>),
    Original(Box<Expr>),
    Negate(Box<Expr>),
    /// One level of precedence, applied from the left.
    Arithmetic(Box<Expr>, Vec<(Operator, Expr)>),
    Function(Function, Vec<Expr>),
    Compare(Comparison, Box<[Expr; 2]>),
    In(Box<Expr>, Values),
    Not(Box<Expr>),
    Chain(Connective, Vec<Expr>),
    If(Vec<(Expr, Expr)>, Box<Expr>),
    Quantified(Quantifier, Box<Binders>, Box<Expr>),
    /// With its number of ticks, or its cap.
    Past(PastOperator, Box<Expr>, Option<Box<Expr>>),
    Since(Box<[Expr; 2]>),
    /// A value and a condition.
    Last(Box<[Expr; 2]>),
    /// A formula and a time.
    At(Box<[Expr; 2]>),
    CompareTimes(Comparison, Box<[Expr; 2]>),
    TimeIn(Box<Expr>, Values),
    OverTime(Box<OverTime>),
    /// Only the three forms of `until` have two operands.
    Logic(LogicOperator, Vec<Expr>),
    /// `eventually(p, n)`
    Within(Box<[Expr; 2]>),
    Group(GroupOperator, Box<Expr>, Vec<Owner>),
    Probability(Extreme, Box<Expr>),
    /// The reward, and the condition or the tick at which the sum ends.
    Expectation(Extreme, Box<[Expr; 2]>),
}

/// A param, a variable, a family, an action or a goal, with its indices or arguments.
pub struct Mention {
    pub kind: Kind,
    /// `None` for a member of `self`, which [`Family::resolve`](super::Family::resolve) finds.
    pub symbol: Option<Symbol>,
    pub name: String,
    pub arguments: Vec<Expr>,
    pub span: Span,
}

/// An agent or a family. `None` is the agent at hand, which is also what `self` is.
pub type Owner = Option<Mention>;

pub struct Call {
    pub def: DefId,
    pub owner: Owner,
    pub arguments: Vec<Expr>,
}

/// What can be asked of an agent.
pub enum Predicate {
    Variable(Mention),
    /// For `self.awake`, with the variable that hides the predicate if the agent has it.
    Awake(Option<Mention>),
    Sensed(Expr),
    /// It is bare if it is written without an agent or `self`.
    Observed {
        p: Expr,
        is_bare: bool,
    },
    Attitude(Attitude, Expr),
    Performs(Mention),
    Prepared(Mention),
    Goal(GoalStatus, Mention),
    Knows(Expr),
    Received(Pattern<MessageId>),
    Sends(Pattern<MessageId>),
}

/// An event or a message. In `happens`, `received` and `sends`, no arguments stand for any.
pub struct Pattern<T> {
    pub of: T,
    pub arguments: Vec<Expr>,
    pub span: Span,
}

impl Predicate {
    /// The operand of a bare `observed`.
    pub fn sight(&self) -> Option<&Expr> {
        if let Self::Observed { p, is_bare: true } = self { Some(p) } else { None }
    }
}

/// A later name's values may depend on an earlier name.
pub struct Binders {
    pub each: Vec<(Name, Values)>,
    pub filter: Option<Expr>,
}

/// A quantifier with one time variable.
pub struct OverTime {
    pub quantifier: Quantifier,
    pub name: Name,
    pub over: Times,
    pub body: Expr,
}

/// What follows `in`.
pub enum Values {
    Type(Type),
    Range(Box<[Expr; 2]>),
    Set(Vec<Expr>),
}

/// What a time variable ranges over.
pub enum Times {
    In(Values),
    Compared(Comparison, Expr),
}

macro_rules! operators {
    ($($name:ident { $($variant:ident),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }
    )*};
}

operators! {
    Function { Abs, Min, Max, Floor, Ceil, Round, Pow, Exp, Ln, Sqrt, Logistic }
    Connective { And, Or, Implies, Iff }
    PastOperator { Previously, Once, Historically, Times }
    LinearOperator { Next, Always, Eventually, Until }
    Attitude { Believes, Intends }
    GoalStatus { Requested, Desires, Pursues, Succeeded, Failed }
    GroupOperator { Common, Distributed, Can, KnowsHow }
    Extreme { Min, Max }
}

#[derive(PartialEq, Eq, Hash)]
pub enum LogicOperator {
    Ctl(CtlOperator),
    Au,
    Eu,
    Necessarily(Path),
    Possibly(Path),
    Linear(LinearOperator),
}
