//! `monitor`: recorded runs against a specification.

mod columns;
mod dialects;
mod evidence;
mod properties;
mod rows;
mod tmaze;
mod underflow;
mod verdicts;
mod workbooks;

use serde_json::Value;

use crate::cli::{document, items};
use crate::support::{Folder, Outcome};

/// A rat that may press at any tick, but should rest between presses.
const RESTS: &str = "
world { var light: bool = any; every tick { light := any; } }
agent rat { action press {} program { maybe { do press; } } }
check rests: AG not (rat.performs(press) and previously(rat.performs(press)));
";

fn monitor(source: &str, log: impl AsRef<[u8]>, options: &[&str]) -> Outcome {
    let folder = Folder::with(&[("main.agent", source)]);
    folder.write("run.csv", log);
    folder.run(&[&["monitor", "main.agent", "run.csv", "--format", "json"], options].concat())
}

fn runs(outcome: &Outcome) -> Vec<Value> {
    assert_ne!(outcome.status, 2, "{}", outcome.stderr);
    items(&document(outcome)["files"][0]["runs"]).to_vec()
}

/// Each run's name, its ticks and its verdict on `rests`: `A 3 satisfied`.
fn summary(outcome: &Outcome) -> Vec<String> {
    let line = |run: &Value| {
        let verdict = &groups(run, "rests")[0]["verdict"];
        format!("{} {} {verdict}", run["name"], run["ticks"]).replace('"', "")
    };
    runs(outcome).iter().map(line).collect()
}

/// The codes of the log's diagnostics.
fn codes(outcome: &Outcome) -> Vec<Value> {
    let report = document(outcome);
    items(&report["files"][0]["diagnostics"]).iter().map(|it| it["code"].clone()).collect()
}

/// The groups of cases of one behaviour or question.
fn groups<'r>(run: &'r Value, name: &str) -> &'r [Value] {
    items(&items(&run["results"]).iter().find(|result| result["name"] == name).unwrap()["cases"])
}

/// The group that has this case.
fn group<'r>(groups: &'r [Value], case: &Value) -> &'r Value {
    let covers = |group: &&Value| {
        group["params"].as_object().unwrap().iter().all(|(name, value)| case[name] == *value)
    };
    groups.iter().find(covers).unwrap()
}
