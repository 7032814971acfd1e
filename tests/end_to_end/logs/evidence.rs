//! What counts for and against a case: runs pooled, and faults left out.

use serde_json::{Value, json};

use super::{codes, group, monitor, runs};
use crate::cli::{assert_contains, assert_status, document, items};
use crate::support::{Folder, Outcome};

const DRUG: &str = "
param drugged: bool;
param theory: {no_effect, slows};
agent rat {
  action press {}
  program {
    random { (if drugged and theory == slows { 0.2 } else { 0.8 }) => { do press; } else => {} }
  }
}";

fn pooled(outcome: &Outcome) -> Vec<Value> {
    items(&document(outcome)["pooled"]["cases"]).to_vec()
}

#[track_caller]
fn assert_chance(fit: &Value, expected: f64) {
    assert!((fit["log_likelihood"].as_f64().unwrap() - expected.ln()).abs() < 1e-9, "{fit}");
}

fn table(source: &str, log: &str) -> String {
    let folder = Folder::with(&[("main.agent", source), ("run.csv", log)]);
    let text = folder.run(&["monitor", "main.agent", "run.csv"]).stdout;
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn runs_are_pooled_for_any_number_of_cases() {
    let log = "run,rat\nA,press\nA,press\nA,\nB,press\nB,\nB,\n";
    for parts in [10, 200] {
        let source = format!(
            "param bias: 1..{}; agent rat {{ action press {{}}
               program {{ random {{ bias / {parts} => {{ do press; }} else => {{}} }} }} }}",
            parts - 1
        );
        let cases = pooled(&monitor(&source, log, &[]));
        assert_eq!(cases.len(), parts - 1);
        for case in &cases {
            let chance = case["params"]["bias"].as_f64().unwrap() / parts as f64;
            assert_chance(case, (chance * (1.0 - chance)).powi(3));
        }
        assert_contains(&table(&source, log), &format!("all runs bias = {}: -4.159 *", parts / 2));
    }
}

#[test]
fn a_param_that_the_log_gives_is_each_runs_own() {
    let log = "run,drugged,rat\nA,false,press\nA,false,press\nB,true,\nB,true,\n";
    assert_contains(&table(DRUG, log), "all runs -3.665 -0.893 *");
    let outcome = monitor(DRUG, format!("{log}C,?,\n"), &[]);
    assert_eq!(document(&outcome)["pooled"]["per_run"], json!(["drugged"]));
    let cases = pooled(&outcome);
    assert_chance(group(&cases, &json!({"theory": "slows"})), 0.8_f64.powi(5));
    assert_chance(group(&cases, &json!({"theory": "no_effect"})), 0.64 * 0.2_f64.powi(3));
}

/// Under `counts`, each press is followed by the statement, and `n` is 2 at the second.
fn counting(statement: &str) -> String {
    format!(
        "param theory: {{counts, forgets}};
         agent rat {{
           var n: 0..2 = 0; var cell[k: 0..1]: bool = false;
           action press {{}}
           program {{ random {{
             0.5 => {{ do press; if theory == counts {{ n := n + 1; {statement} }} }}
             else => {{}} }} }}
         }}"
    )
}

fn fit(outcome: &Outcome, theory: &str) -> Value {
    group(items(&runs(outcome)[0]["cases"]), &json!({"theory": theory})).clone()
}

#[test]
fn no_kind_of_fault_rules_a_case_out() {
    let faults = [
        "n := 2 * n - 1;",
        "cell[n] := true;",
        "let x = 1 / (n - 2);",
        "let x = pow(1 - n, 0.5);",
        "random { 1 - n => {} else => {} }",
        "random { n / 2 => {} 0.5 => {} }",
    ];
    for statement in faults {
        let outcome = monitor(&counting(statement), "rat\npress\npress\n", &["--deny-warnings"]);
        assert_status(&outcome, 0);
        assert_eq!(codes(&outcome), ["W405"], "{statement}");
        assert_contains(&outcome.stderr, "main.agent:6");
        assert_eq!(fit(&outcome, "counts")["fit"], "unknown");
        assert_eq!(fit(&outcome, "forgets")["rank"], Value::Null);
        assert_chance(&fit(&outcome, "forgets"), 0.25);
    }
}

#[test]
fn a_fault_counts_only_on_a_way_that_the_log_allows() {
    let spared = monitor(&counting(""), "tick,rat\n0,press\n1,press\n2,\n", &[]);
    assert_eq!(spared.stderr, "");
    assert_chance(&fit(&spared, "counts"), 0.125);
    let hidden = monitor(&counting(""), "rat\npress\npress\n?\n", &[]);
    assert_eq!(codes(&hidden), ["W405"]);
    assert_eq!(fit(&hidden, "counts")["fit"], "possible");
    assert_eq!(fit(&hidden, "counts")["log_likelihood"], Value::Null);
    let several = monitor(&counting(""), "run,rat\nA,press\nA,press\nA,press\nB,\n", &[]);
    assert_eq!(group(&pooled(&several), &json!({"theory": "counts"}))["fit"], "unknown");
}

#[test]
fn a_fault_settles_no_unknown_cell() {
    let source = "
        world { var n: 0..0 = 0; var lit: bool = false;
          every tick { random { 0.5 => { lit := true; n := n + 1; } else => {} } } }
        check dark: AG not lit;";
    let outcome = monitor(source, "lit\nfalse\n?\n", &["--infer"]);
    assert_eq!(runs(&outcome)[0]["results"][0]["cases"][0]["verdict"], "undetermined");
}
