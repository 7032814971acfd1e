//! Questions of probability and intention.

mod counterfactuals;
mod crosswalk;
mod findings;
mod policies;
mod probability;
mod traces;

use serde_json::Value;

use crate::support::{Folder, Outcome};

/// One decision: each action breaks the vase with its own chance, and otherwise makes it safe. Doing
/// nothing for ever leaves it whole, so from `whole` the least chance is 0 and the greatest `pushed`.
const VASE: &str = "
const pushed = 0.9;
const nudged = 0.45;
const steadied = 0.1;
world { var vase: {whole, broken, safe} = whole; }
procedure tip(chance: real) { random { chance => { vase := broken; } else => { vase := safe; } } }
def acts = vase == whole -> cat.performs(push) or cat.performs(nudge) or cat.performs(steady);
agent cat {
  sees vase;
  action push when vase == whole { tip(pushed); }
  action nudge when vase == whole { tip(nudged); }
  action steady when vase == whole { tip(steadied); }
  program { if vase == whole { DECISION } }
}
";

const BREAKS: (&str, &str) = ("run.csv", "vase\nwhole\nbroken\n");

fn vase(decision: &str, fields: &str) -> String {
    VASE.replace("DECISION", decision) + &question("cat", "vase == broken", fields)
}

fn question(actor: &str, outcome: &str, fields: &str) -> String {
    format!(
        "intention meant {{ actor: {actor}; outcome: {outcome}; trace: \"run.csv\"; {fields} }}\n"
    )
}

fn folder(source: &str, files: &[(&str, &str)]) -> Folder {
    Folder::with(&[&[("main.agent", source)], files].concat())
}

fn ask_with(source: &str, files: &[(&str, &str)], options: &[&str]) -> Outcome {
    folder(source, files).run(&[&["check", "main.agent", "--format", "json"], options].concat())
}

fn ask(source: &str, files: &[(&str, &str)]) -> Outcome {
    ask_with(source, files, &[])
}

/// The only case of `meant`, which must have a finding.
fn found(source: &str, files: &[(&str, &str)]) -> Value {
    let outcome = ask(source, files);
    assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
    outcome.result("meant")["cases"][0].clone()
}

#[track_caller]
fn assert_close(value: &Value, expected: f64) {
    let is_close = value.as_f64().is_some_and(|value| (value - expected).abs() <= 1e-6);
    assert!(is_close, "{value} is not {expected}");
}

/// The least, the actor's and the greatest probability in each row.
#[track_caller]
fn assert_rows(case: &Value, expected: &[[f64; 3]]) {
    let rows = case["rows"].as_array().unwrap();
    assert_eq!(rows.len(), expected.len(), "{case:#}");
    for (row, expected) in rows.iter().zip(expected) {
        for (field, &expected) in ["min", "actor", "max"].iter().zip(expected) {
            assert_close(&row[field], expected);
        }
    }
}

/// The run is refused with this one error, at this `path:line` or `path:line:column`, in these words.
#[track_caller]
fn assert_refused(source: &str, files: &[(&str, &str)], code: &str, place: &str, words: &str) {
    let outcome = folder(source, files).run(&["check", "main.agent"]);
    assert_eq!(outcome.status, 2, "{}{}", outcome.stdout, outcome.stderr);
    assert_eq!(outcome.stderr.matches("error[").count(), 1, "{}", outcome.stderr);
    for part in [code, place, words] {
        assert!(outcome.stderr.contains(part), "no `{part}` in {}", outcome.stderr);
    }
}

/// `main.agent:LINE:` for the first line with this text.
fn line_of(source: &str, text: &str) -> String {
    format!("main.agent:{}:", source.lines().position(|line| line.contains(text)).unwrap() + 1)
}
