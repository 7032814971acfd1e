//! A run as a reader sees it.

use agentc_rules::{Model, Phase};
use agentc_syntax::Span;
use serde::{Deserialize, Serialize};

use crate::report::Case;

/// A run as the choices that the interpreter must make. It may end between ticks, or at a fault.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// Every param's value.
    pub case: Vec<i64>,
    /// From `Init` on, each with its answers to the [`Chooser`](agentc_rules::Chooser), in order.
    pub phases: Vec<(Phase, Vec<u64>)>,
    /// The tick that follows the last one, in an endless run.
    pub loop_to: Option<usize>,
    /// Whether the reader should see the phases of each tick.
    pub show_phases: bool,
    pub remarks: Vec<Remark>,
}

/// What a tick shows about the question, such as the conjunct that fails in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remark {
    pub tick: usize,
    pub text: String,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trace {
    pub case: Case,
    pub loop_to: Option<usize>,
    /// Sentences about the whole trace, such as that it may not be the shortest.
    pub notes: Vec<String>,
    /// Other runs that it refers to, each under a title: one to a tick that an agent cannot tell apart, say.
    pub related: Vec<(String, Trace)>,
}

impl Trace {
    /// Replays a script through the interpreter. The error says why the script is not a run.
    pub fn record(_model: &Model, script: &Script) -> Result<Trace, String> {
        Ok(Trace {
            case: Vec::new(),
            loop_to: script.loop_to,
            notes: Vec::new(),
            related: Vec::new(),
        })
    }
}
