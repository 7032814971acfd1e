//! Statements, and the steps of plans.

use agentc_base::Span;

use super::{Binders, Expr, Mention, MessageId, Name, Pattern, ProcedureId};

pub struct Block<T = Statement> {
    pub statements: Vec<T>,
    pub span: Span,
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Assign(Assignment),
    Let(Name, Expr),
    Call(ProcedureId, Vec<Expr>),
    For(Loop),
    Branch(Branching),
    Do(Mention),
    /// A family without its indices is all its members but the sender.
    Send {
        message: Pattern<MessageId>,
        to: Mention,
    },
    Request(Mention),
}

pub struct Assignment {
    pub variable: Mention,
    /// The positions that lead from its record to the field that is assigned.
    pub fields: Vec<usize>,
    /// `None` is `any`.
    pub value: Option<Expr>,
}

/// A statement or a step that runs at most one of its blocks.
pub enum Branching<T = Statement> {
    If(Arms<T>),
    Maybe(Block<T>),
    Choose(Arms<T>),
    ChooseValue(Loop<T>, Option<Block<T>>),
    Random(Arms<T>),
    /// With its weight.
    RandomValue(Loop<T>, Option<Expr>),
}

impl<T> Branching<T> {
    pub fn blocks(&self) -> Vec<&Block<T>> {
        match self {
            Self::If(all) | Self::Choose(all) | Self::Random(all) => {
                all.arms.iter().map(|(_, block)| block).chain(&all.otherwise).collect()
            }
            Self::Maybe(body) | Self::RandomValue(Loop { body, .. }, _) => vec![body],
            Self::ChooseValue(each, otherwise) => {
                [&each.body].into_iter().chain(otherwise).collect()
            }
        }
    }
}

/// Blocks, each after its condition or its weight.
pub struct Arms<T = Statement> {
    pub arms: Vec<(Expr, Block<T>)>,
    pub otherwise: Option<Block<T>>,
}

pub struct Loop<T = Statement> {
    pub binders: Binders,
    pub body: Block<T>,
}

pub struct Step {
    pub kind: StepKind,
    pub span: Span,
}

pub enum StepKind {
    Assign(Assignment),
    Do(Mention),
    Achieve {
        goal: Mention,
        until: Option<Expr>,
        unless: Option<Expr>,
    },
    Test(Expr),
    Await(Expr),
    Parallel(Vec<Block<Step>>),
    Let(Name, Expr),
    Branch(Branching<Step>),
    While(Expr, Block<Step>),
    For(Loop<Step>),
    Atomic(Block),
    /// A `send` or a `request`.
    Statement(Statement),
}
