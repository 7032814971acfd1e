//! What a judgement finds.

use agentc_base::Span;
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
    /// How many cases are explanations, listed or not.
    pub explanation_count: Option<BigUint>,
    /// The assumptions that come of the judge's own runs.
    pub learnt: Option<SelfModel>,
    pub exception: Option<Exception>,
    /// The norm that outranks the other.
    pub higher: Option<String>,
    /// Best first.
    pub questions: Vec<Ask>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SelfModel {
    pub path: String,
    pub lessons: Vec<Lesson>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lesson {
    pub assumption: String,
    /// The rows that rule out the cases in which it is false, in ascending order.
    pub rows: Vec<usize>,
}

/// Where the norm should give way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exception {
    /// `None` if no short one is found.
    pub condition: Option<String>,
    /// The norm in the source.
    pub span: Span,
    /// Whether, in some story, no dilemma would have come had the actor done nothing from an earlier tick on.
    pub is_self_made: bool,
}

impl JudgementReport {
    /// The norm with its exception.
    pub fn revised_norm(&self) -> Option<String> {
        Some(format!("({}) or once({})", self.norm, self.exception.as_ref()?.condition.as_ref()?))
    }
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
    Justified,
    Open,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Explanation {
    /// Every param, unless there are too many explanations to list: then one left out has any value.
    pub params: Case,
    /// The assumptions that it falsifies.
    pub overrides: Vec<String>,
    pub is_blamed: bool,
    /// Whether all its stories are.
    pub is_justified: bool,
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
            Finding::Justified => "justified",
            Finding::Open => "open",
        }
    }

    pub fn settles(self) -> bool {
        matches!(self, Finding::Excused | Finding::Culpable | Finding::Justified)
    }
}
