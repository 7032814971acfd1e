//! What an `experiment` finds.

use serde::{Deserialize, Serialize};

use crate::Value;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExperimentReport {
    pub between: String,
    pub pairs: Vec<Pair>,
    /// The behaviours that have an obligation without a deadline.
    pub open_ended: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pair {
    pub values: [Value; 2],
    pub finding: Finding,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Finding {
    /// By these steps, one for each tick.
    Separable(Vec<Step>),
    Inseparable,
    Unknown(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    /// What the experimenter sets or does.
    pub deeds: Vec<String>,
    /// What can be observed under each of the two values.
    pub predictions: [Vec<String>; 2],
}

impl Finding {
    pub fn name(&self) -> &'static str {
        match self {
            Finding::Separable(_) => "separable",
            Finding::Inseparable => "inseparable",
            Finding::Unknown(_) => "unknown",
        }
    }
}
