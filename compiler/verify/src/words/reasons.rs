//! Why a case has no verdict, no run or no policy, and the other remarks on an answer.

use agentc_base::search::Error;
use agentc_report::Verdict;
use agentc_rules::{Model, VarId};

use super::{for_case, show_values};
use crate::experiment::MOST_VALUES;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Why<'a> {
    #[error("a fault is reachable")]
    Fault,
    #[error("a fault is reachable{}", for_case(.0, .1))]
    FaultIn(&'a Model, &'a [i64]),
    #[error("the question has a fault at a reachable tick")]
    SomeOwnFault,
    /// With its words and its place.
    #[error("a fault in the question: {0} ({1})")]
    OwnFault(&'a str, String),
    #[error("this TTL sentence can be judged only on recorded runs: use `agentc monitor FILE LOG`")]
    OnlyOnLogs,
    #[error(
        "it is answered case by case, and there are more than 65,536: narrow them with `--set`"
    )]
    TooManyCases,
    #[error("{}it holds from some initial states only", if *.in_every_case { "" } else { "in some of these cases " })]
    HoldsInPart { in_every_case: bool },
    #[error("only the first 256 groups have a run; pick a case with `--set`")]
    TooManyTraces,
    #[error("no run is shown: {0}")]
    NoRun(Error),
    #[error("no run is shown: {lost}: {0}", lost = Error::Lost)]
    NotReplayed(String),
    #[error("no certificate: {0}")]
    NoCertificate(Error),

    #[error("the bounds do not settle {0}, and the exact fractions are too long")]
    Unsettled(&'static str),
    #[error("it computes with an infinite value, and has no defined result")]
    Infinite,
    #[error("no trace is near")]
    NoNearTrace,
    #[error("the trace has {}", show_values(.0, [*.1]))]
    TraceHas(&'a Model, (VarId, i64)),
    #[error("its consts leave no such case")]
    NoSuchCase,
    #[error("expected {0}, but the finding is {1}")]
    OtherIntention(&'a str, &'a str),
    #[error("`sampling: high_agency` decides the finding: over all draws it is {0}")]
    FilterDecides(&'a str),

    #[error("the expected finding is {0}")]
    OtherFinding(&'a str),
    #[error("the actor's alternatives lead to a fault")]
    FaultyAlternatives,
    #[error("the input has an error")]
    InvalidInput,
    #[error("its own runs cannot be judged: {0}")]
    OwnRuns(&'a str),

    #[error("`{0}` has only one value")]
    OneValue(&'a str),
    #[error("`{0}` has more than {MOST_VALUES} values")]
    TooManyValues(&'a str),
    #[error("every pair is expected to be {0}")]
    OtherPairs(&'a str),
}

impl Why<'_> {
    pub fn unknown(self) -> Verdict {
        Verdict::Unknown(self.to_string())
    }

    pub fn skipped(self) -> Verdict {
        Verdict::Skipped(self.to_string())
    }
}
