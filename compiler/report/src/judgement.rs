//! What a judgement finds.

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use crate::Case;
use crate::trace::Trace;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JudgementReport {
    /// What the evidence leaves.
    pub standing: Standing,
    pub all_cases: BigUint,
    /// How many of the consistent cases satisfy `blame`.
    pub blamed_cases: BigUint,
    pub norm: String,
    pub blame: String,
    pub evidence: Vec<String>,
    /// Those with the fewest overrides come first.
    pub explanations: Vec<Explanation>,
    /// Whether there are more than those.
    pub has_more_explanations: bool,
    /// Best first.
    pub questions: Vec<Ask>,
}

/// The consistent cases, given some evidence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    pub finding: Finding,
    pub cases: BigUint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    Unexplained,
    Excused,
    Culpable,
    Open,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Explanation {
    /// Every param, unless there are too many explanations to list: then one left out has any value.
    pub params: Case,
    /// The assumptions that it falsifies.
    pub overrides: Vec<String>,
    pub is_blamed: bool,
    pub story: Option<Trace>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ask {
    pub text: String,
    pub if_yes: Standing,
    pub if_no: Standing,
}

impl Finding {
    pub fn name(self) -> &'static str {
        match self {
            Finding::Unexplained => "unexplained",
            Finding::Excused => "excused",
            Finding::Culpable => "culpable",
            Finding::Open => "open",
        }
    }

    pub fn settles(self) -> bool {
        matches!(self, Finding::Excused | Finding::Culpable)
    }
}
