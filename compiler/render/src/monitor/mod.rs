//! What `monitor` found, as text, JSON and JUnit.

mod json;
mod junit;
mod table;
mod text;
mod words;

use agentc_base::{Diagnostic, Sources};
use agentc_report::Status;
use agentc_report::monitor::{LogReport, Pool, RunReport};
use agentc_rules::Model;

pub use json::json;
pub use junit::junit;
pub(crate) use table::comparison;
pub(crate) use text::notes;
pub use text::text;
pub(crate) use words::{finding_rows, fit_rows, run_title};

/// Text shows no more groups of cases than this in one place. The JSON has them all.
const MOST_GROUPS: usize = 40;

/// One call of `monitor`.
pub struct Monitoring<'a> {
    /// Of the specification.
    pub path: String,
    pub sources: &'a Sources,
    pub diagnostics: &'a [Diagnostic],
    /// `None` if the specification has an error.
    pub model: Option<&'a Model>,
    /// The questions that no single run can refute.
    pub unjudged: Vec<String>,
    pub logs: Vec<LogReport>,
    /// Whether unknown cells were left free, so that `--infer` could settle more.
    pub may_infer: bool,
}

impl Monitoring<'_> {
    pub fn runs(&self) -> impl Iterator<Item = (&LogReport, &RunReport)> {
        self.logs.iter().flat_map(|log| log.runs.iter().map(move |run| (log, run)))
    }

    /// `None` unless there are several runs.
    fn pool(&self) -> Option<Pool> {
        let runs: Vec<&RunReport> = self.runs().map(|(_, run)| run).collect();
        self.model.filter(|_| runs.len() > 1).map(|model| Pool::new(model, &runs))
    }

    pub fn status(&self) -> Status {
        let of_logs = self.logs.iter().flat_map(|log| &log.diagnostics);
        if self.diagnostics.iter().chain(of_logs).any(Diagnostic::is_error) {
            Status::Invalid
        } else if self.runs().any(|(_, run)| run.fails()) {
            Status::Failed
        } else if self.logs.iter().any(|log| log.stopped.is_some())
            || self.runs().any(|(_, run)| !run.is_complete())
        {
            Status::Unknown
        } else {
            Status::Success
        }
    }
}
