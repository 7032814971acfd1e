//! What an analysis finds wrong or cannot tell, as facts, and the words for each.

mod checks;
mod intention;
mod policy;
mod reasons;

use agentc_base::listed;
use agentc_rules::{Model, VarId};

pub(crate) use checks::{Mistake, Part, Starved, Warning};
pub(crate) use intention::{IntentionMistake, Tick, TraceMistake, either, show_values};
pub(crate) use policy::PolicyMistake;
pub(crate) use reasons::Why;

/// `, for mind = motivated, swap = true`, or nothing if there are no params. A state begins with its case.
fn for_case(model: &Model, case: &[i64]) -> String {
    let all = Vec::from_iter(model.params().map(|it| model[it].with_value(case[it.index()])));
    if all.is_empty() { String::new() } else { format!(", for {}", all.join(", ")) }
}

/// `x = 3 and lit = true`
fn values(model: &Model, state: &[i64], vars: impl Iterator<Item = VarId>, most: usize) -> String {
    listed(vars.map(|var| model[var].with_value(state[var.index()])), "and", most)
}
