//! The report for scripts, read by outside libraries.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{BROKEN, EVERY_KIND, FAULTY, WARNED, assert_status, document, folder_of, items};
use crate::support::{Folder, check, run, text_of};

fn schema(name: &str) -> Value {
    serde_json::from_str(&text_of(&format!("docs/{name}.schema.json"))).unwrap()
}

/// The published schema lets later versions add fields. This one shows that it describes today's.
fn close(schema: &mut Value) {
    match schema {
        Value::Object(fields) => {
            fields.values_mut().for_each(close);
            if fields.get("type") == Some(&json!("object")) && fields.contains_key("properties") {
                fields.entry("additionalProperties").or_insert(json!(false));
            }
        }
        Value::Array(items) => items.iter_mut().for_each(close),
        _ => {}
    }
}

fn reports() -> Vec<Value> {
    let folder = Folder::with(&[("a.agent", BROKEN), ("b.agent", FAULTY), ("c.agent", WARNED)]);
    let examples = ["examples/mouse.agent", "examples/vase.agent", EVERY_KIND];
    let outcomes = [
        run(&[&["check", "--format", "json", "--stats"], &examples[..]].concat()),
        folder.run(&["check", ".", "missing.agent", "--format", "json"]),
        folder.run(&["check", ".", "--format", "json", "--timeout", "0.000001"]),
        folder.run(&["compile", "a.agent", "--format", "json"]),
    ];
    outcomes.iter().map(document).collect()
}

#[test]
fn every_kind_of_report_fits_the_published_schema() {
    let mut closed = schema("report");
    assert!(jsonschema::meta::is_valid(&closed));
    close(&mut closed);
    let validator = jsonschema::validator_for(&closed).unwrap();
    for report in reports() {
        let mistakes: Vec<_> = (validator.iter_errors(&report))
            .map(|mistake| format!("{}: {mistake}", mistake.instance_path))
            .collect();
        assert!(mistakes.is_empty(), "{mistakes:#?}");
    }
}

#[test]
fn the_schema_refuses_a_damaged_report() {
    let validator = jsonschema::validator_for(&schema("report")).unwrap();
    let report = document(&check(FAULTY, &["--stats"]));
    let damages = [
        ("/files/0/states", json!(1)),
        ("/files/0/results/0/kind", json!("theorem")),
        ("/files/0/results/1/cases/0/verdict", json!("unknown")),
        ("/files/0/results/0/cases/1/trace", json!({"vars": [], "states": []})),
    ];
    assert!(validator.is_valid(&report));
    for (place, value) in damages {
        let mut damaged = report.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        assert!(!validator.is_valid(&damaged), "{place}");
    }
}

#[test]
fn the_cases_of_the_mouse_split_in_order_of_declaration() {
    let options = ["--format", "json", "--stats", "--no-traces"];
    let outcome = run(&[&["check", "examples/mouse.agent"], &options[..]].concat());
    assert_eq!(document(&outcome)["version"], 1);
    assert_eq!(outcome.file()["states"], "19");
    let result = outcome.result("well_being");
    let place = [&result["kind"], &result["path"]];
    assert_eq!(place, ["query", "examples/mouse.agent"]);
    let cases = items(&result["cases"]).iter().map(|case| json!([case["params"], case["verdict"]]));
    let expected = json!([
        [{"mind": "delayed_response", "swap": false}, "holds"],
        [{"mind": "delayed_response", "swap": true}, "fails"],
        [{"mind": "motivated"}, "holds"],
    ]);
    assert_eq!(cases.collect::<Value>(), expected);
}

#[test]
fn a_faulty_case_is_skipped_and_adds_no_states() {
    let outcome = check(FAULTY, &["--stats"]);
    assert_eq!(outcome.file()["results"][0]["kind"], "fault");
    assert_eq!(outcome.verdicts("low"), ["holds", "skipped"]);
    assert_eq!(outcome.file()["states"], "1");
}

fn traces(value: &Value) -> Vec<Value> {
    match value {
        Value::Object(fields) if fields.contains_key("#meta") => vec![value.clone()],
        Value::Object(fields) => fields.values().flat_map(traces).collect(),
        Value::Array(items) => items.iter().flat_map(traces).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn the_itf_crate_reads_every_trace() {
    let traces = traces(&reports().into());
    assert!(traces.len() >= 8, "{}", traces.len());
    for trace in traces {
        let trace: itf::Trace<itf::Value> = serde_json::from_value(trace).unwrap();
        assert!(trace.loop_index.is_none_or(|tick| tick < trace.states.len() as u64));
        let mut names = [trace.params, trace.vars].concat();
        names.sort();
        for state in trace.states {
            let itf::Value::Record(fields) = state.value else { panic!("a state is a record") };
            assert!(fields.iter().map(|(name, _)| name).eq(&names));
        }
    }
}

#[test]
fn in_the_counterexample_the_mouse_stays_at_the_empty_place() {
    let result = run(&["check", "examples/mouse.agent", "--format", "json"]).result("well_being");
    let trace = &result["cases"][1]["trace"];
    let start = trace["loop"].as_u64().unwrap() as usize;
    for state in &items(&trace["states"])[start..] {
        let cells = |name: &str| itf::from_value::<BTreeMap<String, bool>>(state[name].clone());
        assert!(cells("at").unwrap()["p1"] && !cells("food").unwrap()["p1"]);
        assert_eq!(state["satisfied"], false);
    }
}

#[test]
fn traces_are_written_as_logs_that_monitor_reads() {
    let folder = folder_of(super::FAILING);
    assert_status(&folder.run(&["check", "main.agent", "--traces", "out/runs"]), 1);
    let log = "out/runs/main.stays_lit.csv";
    assert_eq!(super::files_below(&folder.path().join("out")), [folder.path().join(log)]);
    let outcome = folder.run(&["monitor", "main.agent", log]);
    assert_status(&outcome, 1);
    super::assert_contains(&outcome.stdout, "violated");
}

#[test]
fn the_json_of_monitor_has_its_schema() {
    let mut schema = schema("monitor");
    close(&mut schema);
    let logs = ["examples/tmaze.csv", "examples/tmaze_as_exported.csv", "missing.csv"];
    let report =
        document(&run(
            &[&["monitor", "examples/tmaze_lab.agent", "--format", "json"], &logs[..]].concat()
        ));
    assert_eq!(items(&report["files"][1]["runs"]).len(), 3);
    jsonschema::validate(&schema, &report).unwrap();
}
