//! What a `measure` comes to.

use agentc_base::Aggregate;

use crate::Value;

#[derive(Clone, Debug)]
pub struct MeasureReport {
    pub name: String,
    pub aggregate: Aggregate,
    /// What is measured, as written.
    pub value: String,
    /// Whether it is the mean of a truth value.
    pub is_share: bool,
    pub by: Vec<String>,
    /// In ascending order of their values.
    pub groups: Vec<Group>,
}

/// The ticks that have the same values after `by`.
#[derive(Clone, Debug)]
pub struct Group {
    pub by: Vec<Value>,
    pub pooled: Summary,
    pub runs: Vec<(String, Summary)>,
    /// If there are several runs.
    pub mean_of_runs: Option<Summary>,
}

#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// `None` for the mean or the median of no value.
    pub value: Option<f64>,
    pub n: u64,
    /// Of 95%.
    pub interval: Option<[f64; 2]>,
}
