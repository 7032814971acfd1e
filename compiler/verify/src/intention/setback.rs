//! Why a scenario has no score.

use agentc_base::{Diagnostic, Stop};
use agentc_report::intention::Discard;

pub type Attempt<T> = Result<T, Setback>;

#[derive(Clone, Debug)]
pub enum Setback {
    Stopped(Stop),
    /// What neither bounds nor fractions could settle.
    Unsettled(&'static str),
    /// The trace gives a param another value; the reason, in words.
    OtherCase(String),
    /// An error, unless the scenario is a counterfactual that may be discarded for this reason.
    Invalid(Box<Diagnostic>, Option<Discard>),
    NoNearTrace,
    /// A draw that an earlier process discarded without a word.
    Discarded(Discard),
}

impl Setback {
    pub fn error(diagnostic: Diagnostic) -> Self {
        Setback::Invalid(Box::new(diagnostic), None)
    }

    pub fn discard(reason: Discard, diagnostic: Diagnostic) -> Self {
        Setback::Invalid(Box::new(diagnostic), Some(reason))
    }
}

impl From<Stop> for Setback {
    fn from(stop: Stop) -> Self {
        Setback::Stopped(stop)
    }
}
