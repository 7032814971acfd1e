//! Questions and `log` declarations, with their fields decoded.

pub use agentc_base::Aggregate;
use agentc_base::{Path, Span};

use super::{ConstId, Expr, Mention, Name, Parameter, QuestionKind, Values};

pub struct Question {
    pub name: Name,
    pub indices: Vec<Parameter>,
    pub body: Asked,
    /// Of the phase modalities that are written in it.
    pub paths: Vec<Path>,
}

pub enum Asked {
    Formula(QuestionKind, Expr),
    Intention(Box<Intention>),
    Judgement(Box<Judgement>),
    Experiment(Experiment),
    Measure(Box<Measure>),
}

pub struct Experiment {
    pub between: Mention,
    pub observed: Vec<Expr>,
    pub expect: Option<String>,
}

pub struct Measure {
    pub aggregate: Aggregate,
    pub value: Expr,
    pub when: Option<Expr>,
    pub by: Vec<Expr>,
}

pub struct Intention {
    pub actor: Mention,
    pub outcome: Expr,
    pub trace: Name,
    pub score: Option<Expr>,
    pub allowed: Option<Expr>,
    pub policy: Option<Name>,
    /// With the span of the field.
    pub thresholds: Option<(Vec<Expr>, Span)>,
    pub positive_agency: bool,
    pub counterfactuals: Counterfactuals,
    pub expect: Option<String>,
}

pub struct Counterfactuals {
    pub what_if: Vec<WhatIf>,
    pub vary: Vec<Variation>,
    pub near: Option<Expr>,
    pub high_agency: bool,
    pub batch: Option<Expr>,
    pub limit: Option<Expr>,
}

#[derive(Default)]
pub struct WhatIf {
    pub consts: Vec<(ConstId, Expr)>,
    pub trace: Option<Name>,
    /// Of each of the field's values.
    pub entries: Vec<Span>,
    pub span: Span,
}

pub struct Variation {
    pub varied: ConstId,
    pub values: Values,
    pub span: Span,
}

pub struct Judgement {
    pub norm: Expr,
    pub assumptions: Vec<Expr>,
    pub blame: Expr,
    pub ends: Option<Expr>,
    pub evidence: Vec<Expr>,
    pub asks: Vec<Expr>,
    /// The log of the judge's own conduct.
    pub own_runs: Option<Name>,
    /// With the actor.
    pub higher: Option<(Expr, Mention)>,
    pub expect: Option<String>,
}

pub struct Log {
    pub name: Name,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub content: Content,
    pub headers: Vec<String>,
    /// How its times are written.
    pub format: Option<Name>,
    pub from: Option<Expr>,
    pub after: Option<Expr>,
    pub codes: Vec<(String, Coded)>,
    pub span: Span,
}

/// What a column holds.
pub enum Content {
    Run,
    Tick,
    Ignored,
    /// Only the rows with one of these cells are kept, or only the others.
    Keep {
        cells: Vec<String>,
        is_negated: bool,
    },
    /// Or a param.
    Variable {
        owner: Option<Mention>,
        variable: Mention,
    },
    Agent(Mention),
}

/// What a code in a column stands for.
pub enum Coded {
    Nothing,
    Unknown,
    Action(Mention),
    Value(Expr),
}
