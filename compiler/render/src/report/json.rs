//! The report for scripts. `docs/report.schema.json` describes it.

use agentc_base::Sources;
use agentc_report::{Answer, CaseAnswer, Detail, Engine, FileReport, Stage, Value as ParamValue};
use serde_json::{Map, Value, json};

use super::stream::Stream;
use super::words::{kind_name, verdict_name};
use crate::{diagnostics, experiment, intention, judgement, trace};

/// Hands over the text piece by piece.
pub fn json(reports: &[FileReport], write: &mut dyn FnMut(&str)) {
    let files = Stream::array(reports.iter().map(file));
    Stream::Object(json!({"version": 1}), "files", files).write(write);
}

fn file(report: &FileReport) -> Stream<'_> {
    let FileReport { path, sources, .. } = report;
    let diagnostics = diagnostics::json(&report.diagnostics, sources, path);
    let mut file = json!({"path": path, "diagnostics": diagnostics});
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
        let stage = |Stage { name, seconds, nodes, engine }: &Stage| {
            let engine = engine.map(Engine::name);
            json!({"name": name, "seconds": seconds, "nodes": nodes, "engine": engine})
        };
        file["stages"] = statistics.stages.iter().map(stage).collect();
    }
    let results = Stream::array(report.results().map(|answer| result(answer, sources)));
    Stream::Object(file, "results", results)
}

fn result<'a>(answer: &'a Answer, sources: &'a Sources) -> Stream<'a> {
    let mut result = json!({
        "name": answer.name,
        "kind": kind_name(answer.kind),
        "path": sources.path(answer.span),
        "line": sources.line(answer.span),
    });
    if let Some(engine) = answer.engine {
        result["engine"] = json!(engine.name());
    }
    if let Some(Detail::Experiment(report)) =
        answer.cases.first().and_then(|case| case.detail.as_ref())
    {
        result["pairs"] = experiment::json(report);
    }
    for (verdict, _) in &answer.unlisted {
        let count = answer.count_unlisted(verdict);
        result["unlisted"][verdict_name(verdict)] = json!(count.to_string());
    }
    let cases = Stream::array(answer.cases.iter().map(|each| case(each, sources)));
    Stream::Object(result, "cases", cases)
}

fn case<'a>(case: &'a CaseAnswer, sources: &'a Sources) -> Stream<'a> {
    let mut object = Map::new();
    let mut set = |key: &str, value: Value| object.insert(key.to_owned(), value);
    set("params", params(&case.params));
    set("verdict", json!(verdict_name(&case.verdict)));
    if let Some(reason) = case.verdict.reason() {
        set("reason", json!(reason));
    }
    if !case.remarks.is_empty() {
        set("remarks", json!(case.remarks));
    }
    match &case.detail {
        Some(Detail::Probability { value, lower, upper }) => {
            set("value", json!(value));
            set("lower", json!(lower));
            set("upper", json!(upper));
        }
        Some(Detail::Infinite) => {
            ["value", "lower", "upper"].into_iter().for_each(|key| _ = set(key, json!("inf")))
        }
        Some(Detail::Intention(report)) => object.extend(intention::json(report)),
        Some(Detail::Judgement(report)) => object.extend(judgement::json(report, sources)),
        Some(Detail::Experiment(_)) | None => {}
    }
    let Some(run) = &case.trace else { return Stream::Whole(object.into()) };
    let states = Stream::array(trace::itf_states(run, sources).map(Stream::Line));
    let itf = Stream::Object(trace::itf_heading(run), "states", states);
    Stream::Object(object.into(), "trace", Box::new(itf))
}

/// `{"mind": "motivated", "swap": true}`
pub fn params(case: &[(String, ParamValue)]) -> Value {
    Value::Object(case.iter().map(|(name, each)| (name.clone(), value(each))).collect())
}

pub fn value(value: &ParamValue) -> Value {
    match value {
        ParamValue::Bool(value) => json!(value),
        ParamValue::Int(value) => json!(value),
        ParamValue::Real(bits) => json!(f64::from_bits(*bits)),
        ParamValue::Name(name) => json!(name),
        ParamValue::None => Value::Null,
        ParamValue::Record(_, fields) => params(fields),
    }
}
