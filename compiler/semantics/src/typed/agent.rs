//! Agents and their members.

use agentc_base::Span;
use rustc_hash::FxHashMap;

use super::{
    Attitude, Block, DefId, Expr, Guarded, Mention, MessageId, Name, Parameter, Reliability,
    Schedule, Step, Symbol, Variable,
};
use crate::Kind;

/// An `agent` declaration. Without indices it has one member.
pub struct Family {
    pub symbol: Symbol,
    pub name: Name,
    pub schedule: Schedule,
    pub indices: Vec<Parameter>,
    pub members: Vec<Member>,
    pub sees: Vec<Sees>,
    pub behaviours: Vec<Behaviour>,
    pub goals: Goals,
    pub inbox: Option<Inbox>,
    pub handlers: Vec<Handler>,
    pub(crate) symbols: FxHashMap<(Kind, String), Symbol>,
    /// From its first keyword on.
    pub span: Span,
}

impl Family {
    /// What a variable, an action or a goal is for this family, which may lack one of `self`.
    pub fn resolve(&self, mention: &Mention) -> Option<Symbol> {
        mention.symbol.or_else(|| self.symbols.get(&(mention.kind, mention.name.clone())).copied())
    }
}

pub enum Member {
    Variable(Variable),
    Action(Symbol, Guarded),
    Ascription(Ascription),
    Program(Block),
}

pub struct Sees {
    /// The names that its targets bind. One that is repeated is one name.
    pub parameters: Vec<Parameter>,
    pub targets: Vec<Seen>,
    pub reliability: Reliability,
    /// After `unreliably`.
    pub chance: Option<Expr>,
    pub when: Option<Expr>,
    pub span: Span,
}

/// Without arguments, it stands for every cell or call.
pub enum Seen {
    Variable(Mention),
    Def(DefId, Vec<Expr>, Span),
}

/// A `believes` or an `intends`.
pub struct Ascription {
    pub attitude: Attitude,
    pub parameters: Vec<Parameter>,
    pub statement: Expr,
    pub when: Option<Expr>,
    pub span: Span,
}

pub struct Behaviour {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub form: BehaviourForm,
}

pub enum BehaviourForm {
    Short { when: Expr, responses: Vec<Response> },
    Long(Expr),
}

pub struct Response {
    pub action: Mention,
    pub earliest: Expr,
    /// `None` if the window never closes.
    pub latest: Option<Expr>,
}

pub struct Inbox {
    pub size: Expr,
    pub is_lossy: bool,
    pub is_unordered: bool,
    pub span: Span,
}

impl Inbox {
    pub(crate) const MANNERS: [&str; 2] = ["lossy", "unordered"];
}

pub struct Handler {
    pub message: MessageId,
    /// One for each argument, or none.
    pub names: Vec<Name>,
    pub body: Block,
    /// Of the message's name.
    pub span: Span,
}

#[derive(Default)]
pub struct Goals {
    pub plans: Vec<Plan>,
    pub requests: Vec<Directive>,
    pub suspensions: Vec<Directive>,
    pub cancellations: Vec<Directive>,
    /// What the `request` statements name.
    pub asked: Vec<Mention>,
    pub schedule: Option<(Order, Span)>,
}

pub struct Plan {
    pub goal: Symbol,
    pub rule: Guarded<Step>,
    /// It is an `else plan`.
    pub is_fallback: bool,
}

/// How an agent picks among the goals that can step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Fair,
    InTurn,
    ByPriority,
}

impl Order {
    pub(crate) const NAMED: [(&str, Self); 3] =
        [("fair", Self::Fair), ("in_turn", Self::InTurn), ("by_priority", Self::ByPriority)];
}

/// A `request`, a `suspend` or a `cancel`.
pub struct Directive {
    pub parameters: Vec<Parameter>,
    pub goal: Mention,
    pub when: Option<Expr>,
    pub span: Span,
}
