//! The report for scripts. `docs/report.schema.json` describes it.

use agentc_analysis::report::{Answer, CaseAnswer, Detail, Value as ParamValue};
use agentc_syntax::Sources;
use serde_json::{Map, Value, json};

use super::FileReport;
use super::words::{kind_name, reason, verdict_name};
use crate::{diagnostics, intention, judgement, trace};

pub fn json(reports: &[FileReport]) -> String {
    format!("{:#}\n", json!({"version": 1, "files": reports.iter().map(file).collect::<Value>()}))
}

fn file(report: &FileReport) -> Value {
    let FileReport { path, sources, .. } = report;
    let diagnostics = report.diagnostics.iter().map(|each| diagnostics::json(each, sources, path));
    let mut file = json!({"path": path, "diagnostics": diagnostics.collect::<Value>()});
    if let Some(reason) = &report.stopped {
        file["stopped"] = json!(reason);
    }
    if let Some(statistics) = &report.statistics {
        let counts = [
            ("states", &statistics.states),
            ("states_with_memory", &statistics.states_with_memory),
        ];
        for (key, count) in counts.into_iter().filter(|(_, count)| count.is_some()) {
            file[key] = json!(count);
        }
        file["state_bits"] = json!(statistics.state_bits);
        let stages = statistics.stages.iter();
        file["stages"] = stages
            .map(
                |stage| json!({"name": stage.name, "seconds": stage.seconds, "nodes": stage.nodes}),
            )
            .collect();
    }
    file["results"] = report.results().map(|answer| result(answer, sources)).collect();
    file
}

fn result(answer: &Answer, sources: &Sources) -> Value {
    let mut result = json!({
        "name": answer.name,
        "kind": kind_name(answer.kind),
        "path": sources.path(answer.span),
        "line": sources.line(answer.span),
    });
    result["cases"] = answer.cases.iter().map(|each| case(each, sources)).collect();
    result
}

fn case(case: &CaseAnswer, sources: &Sources) -> Map<String, Value> {
    let mut object = Map::new();
    let mut set = |key: &str, value: Value| object.insert(key.to_owned(), value);
    set("params", params(&case.params));
    set("verdict", json!(verdict_name(&case.verdict)));
    if let Some(reason) = reason(&case.verdict) {
        set("reason", json!(reason));
    }
    if !case.remarks.is_empty() {
        set("remarks", json!(case.remarks));
    }
    if let Some(run) = &case.trace {
        set("trace", trace::itf(run, sources));
    }
    match &case.detail {
        Some(Detail::Probability { value, lower, upper }) => {
            set("value", json!(value));
            set("lower", json!(lower));
            set("upper", json!(upper));
        }
        Some(Detail::Intention(report)) => object.extend(intention::json(report, sources)),
        Some(Detail::Judgement(report)) => object.extend(judgement::json(report, sources)),
        None => {}
    }
    object
}

/// `{"mind": "motivated", "swap": true}`
pub fn params(case: &[(String, ParamValue)]) -> Value {
    let value = |value: &ParamValue| match value {
        ParamValue::Bool(value) => json!(value),
        ParamValue::Int(value) => json!(value),
        ParamValue::Name(name) => json!(name),
    };
    Value::Object(case.iter().map(|(name, each)| (name.clone(), value(each))).collect())
}
