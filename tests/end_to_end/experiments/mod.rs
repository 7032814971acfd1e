//! Real numbers, measures, `fit`, `recover` and `experiment`.

mod fits;
mod measures;
mod protocols;
mod reals;

use serde_json::Value;

use crate::cli::{document, items};
use crate::support::{Folder, Outcome};

const COIN: &str = "
param bias: 0.0..1.0;
agent rat {
  var left: bool = false;
  program { random { bias => { left := true; } else => { left := false; } } }
}";

fn on_log(command: &str, source: &str, log: &str, options: &[&str]) -> Outcome {
    let folder = Folder::with(&[("main.agent", source), ("run.csv", log)]);
    folder.run(&[&[command, "main.agent", "run.csv", "--format", "json"], options].concat())
}

fn codes(outcome: &Outcome) -> Vec<String> {
    let report = document(outcome);
    items(&report["diagnostics"]).iter().map(|it| it["code"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!(
        found.as_f64().is_some_and(|it| (it - expected).abs() <= tolerance),
        "{found} is not {expected}"
    );
}
