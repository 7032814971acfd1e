//! `log` declarations.

use agentc_base::Span;

use crate::{ActionId, AgentId, VarId};

/// A `log` declaration: how the columns of a file as a lab saves it map to the model.
#[derive(Clone, Debug)]
pub struct LogMapping {
    pub name: String,
    pub columns: Vec<MappedColumn>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct MappedColumn {
    pub header: String,
    pub target: ColumnTarget,
    /// How many ticks after its row the model has the value.
    pub shift: i64,
    pub codes: Vec<(String, CellMeaning)>,
    /// How its times are written.
    pub format: Option<String>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnTarget {
    Run,
    Tick {
        first: i64,
    },
    Variable(VarId),
    Agent(AgentId),
    Ignored,
    /// A row is kept if its cell is among the codes, or if it is not.
    Keep {
        is_negated: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellMeaning {
    Value(i64),
    Action(ActionId),
    Nothing,
    Unknown,
}
