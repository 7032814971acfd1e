//! What `simulate` found.

use agentc_base::{Diagnostic, Sources, Stop};

use crate::Outline;
use crate::trace::Trace;

#[derive(Clone, Debug, Default)]
pub struct SimulationReport {
    pub path: String,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if the specification has an error.
    pub outline: Option<Outline>,
    pub seed: u64,
    /// `None` if no run could start.
    pub trace: Option<Trace>,
    /// Whether the causes of its actions were asked for.
    pub has_reasons: bool,
    /// Why it has fewer ticks than were asked for, if a limit is the cause.
    pub stopped: Option<Stop>,
    pub measures: Vec<crate::measure::MeasureReport>,
}
