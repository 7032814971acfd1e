//! Groups of cases as a report names them.

use agentc_engine::Group;
use agentc_report::{Case, Value};
use agentc_rules::Model;

pub(crate) fn params(model: &Model, group: &Group) -> Case {
    let named = group.named(model).map(|(param, value)| (&model[param], value));
    named.map(|(param, value)| (param.name.clone(), Value::of(&param.domain, value))).collect()
}

/// `, for mind = motivated, swap = true`, or nothing if there are no params. A state begins with its case.
pub(crate) fn for_case(model: &Model, case: &[i64]) -> String {
    let params = params(model, &Group::of_case(model, case));
    let named: Vec<_> = params.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    if named.is_empty() { String::new() } else { format!(", for {}", named.join(", ")) }
}
