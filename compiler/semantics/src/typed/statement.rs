//! Statements, and the steps of plans.

use agentc_base::Span;

use super::{Expr, Mention, Name, ProcedureId, Values};

pub struct Block<T = Statement> {
    pub statements: Vec<T>,
    pub span: Span,
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

/// A value of `None` is `any`.
pub enum StatementKind {
    Assign(Mention, Option<Expr>),
    Let(Name, Expr),
    Call(ProcedureId, Vec<Expr>),
    If(Arms),
    For(Loop),
    Maybe(Block),
    Choose(Arms),
    ChooseValue { each: Loop, filter: Option<Expr>, otherwise: Option<Block> },
    Random(Arms),
    Do(Mention),
}

/// Blocks, each after its condition or its weight.
pub struct Arms {
    pub arms: Vec<(Expr, Block)>,
    pub otherwise: Option<Block>,
}

pub struct Loop {
    pub name: Name,
    pub values: Values,
    pub body: Block,
}

pub struct Step {
    pub kind: StepKind,
    pub span: Span,
}

pub enum StepKind {
    Assign(Mention, Option<Expr>),
    Do(Mention),
    Achieve { goal: Mention, until: Option<Expr>, unless: Option<Expr> },
    Test(Expr),
    Await(Expr),
    Parallel(Vec<Block<Step>>),
}
