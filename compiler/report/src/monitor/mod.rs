//! What `monitor` finds in a log.

mod pool;

use agentc_base::{Diagnostic, Sources, Span, Stop};
use agentc_rules::QuestionKind;

use crate::measure::MeasureReport;
use crate::{Case, Outline, Status};

pub use pool::{Pool, Support};

/// One call of `monitor`.
pub struct Monitoring {
    /// Of the specification.
    pub path: String,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if the specification has an error.
    pub outline: Option<Outline>,
    /// The questions that no single run can refute.
    pub unjudged: Vec<String>,
    pub logs: Vec<LogReport>,
    /// `None` unless there are several runs.
    pub pool: Option<Pool>,
    /// Whether unknown cells were left free, so that `--infer` could settle more.
    pub may_infer: bool,
    pub measures: Vec<MeasureReport>,
}

#[derive(Clone, Debug, Default)]
pub struct LogReport {
    pub path: String,
    /// The name of the `log` declaration through which it was read.
    pub mapping: Option<String>,
    /// Empty if a diagnostic is an error.
    pub runs: Vec<RunReport>,
    pub diagnostics: Vec<Diagnostic>,
    /// Why the file was not read to its end, if a limit is the cause.
    pub stopped: Option<Stop>,
}

#[derive(Clone, Debug)]
pub struct RunReport {
    pub name: String,
    pub ticks: u64,
    /// The params whose values its own columns give.
    pub given: Case,
    /// The behaviours, then the questions, as written.
    pub findings: Vec<Finding>,
    /// Disjoint groups of cases. A param that is left out has any value.
    pub fits: Vec<(Case, Fit)>,
    /// Whether each case has a behaviour that the run violates.
    pub defies_every_case: bool,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub subject: Subject,
    /// Disjoint groups that cover the cases which the log's own param columns allow.
    pub cases: Vec<(Case, Outcome)>,
    /// Whether it fails the run.
    pub fails: bool,
}

/// A question, or all the instances of one agent's behaviour.
#[derive(Clone, Debug)]
pub struct Subject {
    pub name: String,
    /// For a behaviour.
    pub agent: Option<String>,
    /// `None` for a behaviour.
    pub kind: Option<QuestionKind>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Where it is violated, or where the first unknown cell that matters lies.
    pub at: Option<Mark>,
    /// Where the obligation arose that is violated or still open.
    pub since: Option<Mark>,
    /// A clause, or nothing.
    pub reason: String,
    /// For a question of the form `always(p)`.
    pub violations: Option<Violations>,
}

/// The ticks of which `p` is false.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Violations {
    pub count: u64,
    /// At most twenty, in order.
    pub first: Vec<Mark>,
}

impl Violations {
    pub fn add(&mut self, other: Self) {
        const MOST_LISTED: usize = 20;
        self.count += other.count;
        self.first.extend(other.first);
        self.first.sort_by_key(|mark| mark.tick);
        self.first.truncate(MOST_LISTED);
    }
}

/// The first three are in order of merit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Violated,
    Pending,
    Satisfied,
    Undetermined,
    /// A limit stopped the work.
    Unknown,
}

/// A tick of a run, with the row of the file that holds it, if there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Mark {
    pub tick: u64,
    pub row: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fit {
    /// The whole log is a run of these cases, and this is the natural logarithm of its probability.
    Likely(f64),
    /// The whole log is a run of these cases, but has no probability, for this reason.
    Possible(String),
    RuledOut {
        at: Mark,
        reason: String,
    },
    /// No run agrees with the log, but a fault of the specification ended one that might have.
    Faulty {
        at: Mark,
        reason: String,
    },
    /// A limit stopped the work.
    Unknown(String),
}

impl Monitoring {
    pub fn runs(&self) -> impl Iterator<Item = (&LogReport, &RunReport)> {
        self.logs.iter().flat_map(|log| log.runs.iter().map(move |run| (log, run)))
    }

    /// Those of the specification, then those of each log.
    pub fn all_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().chain(self.logs.iter().flat_map(|log| &log.diagnostics))
    }

    pub fn status(&self) -> Status {
        if self.all_diagnostics().any(Diagnostic::is_error) {
            Status::Invalid
        } else {
            let is_cut = self.logs.iter().any(|log| log.stopped.is_some());
            let least = if is_cut { Status::Unknown } else { Status::Success };
            self.runs().map(|(_, run)| run.status()).fold(least, Status::max)
        }
    }
}

impl Outcome {
    pub fn plain(verdict: Verdict) -> Self {
        Self { verdict, at: None, since: None, reason: String::new(), violations: None }
    }
}

impl RunReport {
    pub fn fails(&self) -> bool {
        self.findings.iter().any(|finding| finding.fails)
    }

    pub fn status(&self) -> Status {
        match (self.fails(), self.is_complete()) {
            (true, _) => Status::Failed,
            (false, false) => Status::Unknown,
            (false, true) => Status::Success,
        }
    }

    pub fn is_complete(&self) -> bool {
        let outcomes = self.findings.iter().flat_map(|finding| &finding.cases);
        outcomes.into_iter().all(|(_, outcome)| outcome.verdict != Verdict::Unknown)
            && self.fits.iter().all(|(_, fit)| !matches!(fit, Fit::Unknown(_)))
    }

    /// The greatest log-likelihood, if every case that is not ruled out has one.
    pub fn best_likelihood(&self) -> Option<f64> {
        let mut best = None;
        for (_, fit) in &self.fits {
            match fit {
                Fit::Likely(value) => best = Some(value.max(best.unwrap_or(*value))),
                Fit::RuledOut { .. } => {}
                Fit::Possible(_) | Fit::Faulty { .. } | Fit::Unknown(_) => return None,
            }
        }
        best
    }
}
