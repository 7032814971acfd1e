//! `monitor`: recorded runs against a specification.

mod dialects;
mod properties;
mod tmaze;
mod verdicts;

use serde_json::Value;

use crate::cli::{document, items};
use crate::support::{Folder, Outcome};

fn monitor(source: &str, log: impl AsRef<[u8]>, options: &[&str]) -> Outcome {
    let folder = Folder::with(&[("main.agent", source)]);
    folder.write("run.csv", log);
    folder.run(&[&["monitor", "main.agent", "run.csv", "--format", "json"], options].concat())
}

fn runs(outcome: &Outcome) -> Vec<Value> {
    assert_ne!(outcome.status, 2, "{}", outcome.stderr);
    items(&document(outcome)["files"][0]["runs"]).to_vec()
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
