//! Moral judgement: Kennedy's vase, many hypotheses, and brute force.

mod brute_force;
mod dilemmas;

use serde_json::{Value, json};

use crate::support::{Folder, Outcome, check, run};

fn example(name: &str, options: &[&str]) -> Outcome {
    run(&[&["check", &format!("examples/{name}.agent"), "--format", "json"], options].concat())
}

fn the_case(outcome: &Outcome, name: &str) -> Value {
    let cases = outcome.result(name)["cases"].as_array().unwrap().clone();
    assert_eq!(cases.len(), 1);
    cases[0].clone()
}

fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn question(text: &str, yes: (&str, &str), no: (&str, &str)) -> Value {
    let after = |(finding, cases)| json!({"finding": finding, "cases": cases});
    json!({"text": text, "if_yes": after(yes), "if_no": after(no)})
}

#[test]
fn the_bare_report_of_the_vase_is_open_with_four_explanations() {
    let outcome = example("vase", &["--stats"]);
    assert_eq!((outcome.status, &outcome.file()["states"]), (0, &json!("94")));
    let case = the_case(&outcome, "bare_report");
    assert_eq!((&case["finding"], &case["consistent_cases"]), (&json!("open"), &json!("15")));
    let overrides = json!([["attentive"], ["knows_fragile"], ["not distracted"], ["cares"]]);
    assert_eq!(each(&case["explanations"], "overrides"), overrides);
    // Of the 15 cases, 7 care; 6 can see the vase and still break it, and 12 can miss it; 8 have a
    // phone that can ring, and 14 can break it without one.
    let ranked = json!([
        question("apologised", ("excused", "7"), ("culpable", "8")),
        question("saw_the_vase", ("open", "6"), ("open", "12")),
        question("once(on_phone)", ("open", "8"), ("open", "14")),
    ]);
    assert_eq!(case["questions"], ranked);
}

#[test]
fn questioning_leaves_that_the_visitor_did_not_know_it_was_fragile() {
    let case = the_case(&example("vase", &[]), "after_questioning");
    assert_eq!(case["finding"], "excused");
    let mind =
        json!([{"attentive": true, "knows_fragile": false, "distracted": false, "cares": true}]);
    assert_eq!(each(&case["explanations"], "params"), mind);
    // The hall, the lounge, outside, and the tick after.
    assert_eq!(case["explanations"][0]["trace"]["states"].as_array().unwrap().len(), 4);
}

#[test]
fn evidence_on_the_command_line_is_added_to_every_judgement() {
    let outcome = example("vase", &["--evidence", "not apologised"]);
    let findings = ["bare_report", "after_questioning"]
        .map(|name| the_case(&outcome, name)["finding"].clone());
    assert_eq!(findings, ["culpable", "unexplained"]);
    assert_eq!((outcome.status, outcome.verdicts("bare_report")), (1, vec!["fails".to_owned()]));
    let both = example("vase", &["--evidence", "apologised", "--evidence", "once(on_phone)"]);
    assert_eq!(
        each(&the_case(&both, "bare_report")["explanations"], "overrides"),
        json!([["not distracted"]])
    );
    assert_eq!(example("vase", &["--evidence", "apologized"]).status, 2);
}

#[test]
fn a_vase_broken_on_purpose_is_excused_by_the_reason() {
    let outcome = example("counterfeit_vase", &[]);
    assert_eq!((outcome.status, outcome.codes()), (0, vec![]));
    let seen = the_case(&outcome, "seen_to_smash_it");
    assert_eq!(
        each(&seen["explanations"], "overrides"),
        json!([["cares"], ["not fake", "not for_sale"]])
    );
    let ranked = json!([
        question("reported_a_fraud", ("excused", "1"), ("culpable", "4")),
        question("apologised", ("unexplained", "0"), ("open", "5")),
    ]);
    assert_eq!(seen["questions"], ranked);
    let heard = the_case(&outcome, "after_hearing_the_reason");
    assert_eq!(each(&heard["explanations"], "overrides"), json!([["not fake", "not for_sale"]]));
}

#[test]
fn a_faulty_case_skips_the_whole_judgement() {
    let source =
        "param rash: bool; world { var n: 0..1 = 0; event up when n == 0 or rash { n := n + 1; } }
        judgement j { norm: n == 0; assume: not rash; blame: rash; }";
    assert_eq!(check(source, &[]).verdicts("j"), ["skipped"]);
}

/// Twenty safeguards, and a dam that bursts once `needed` of them are missing.
fn dam(needed: usize, assumed: usize) -> String {
    let names: Vec<String> = (0..20).map(|n| format!("guard{n}")).collect();
    let params: String = names.iter().map(|name| format!("param {name}: bool;\n")).collect();
    let missing: Vec<_> =
        names.iter().map(|name| format!("(if {name} {{ 0 }} else {{ 1 }})")).collect();
    format!(
        "{params}world {{ var burst: bool = false; event flood when {} >= {needed} {{ burst := true; }} }}
        judgement dam {{ norm: not burst; assume: {}; blame: not guard0; ask: guard1, guard0; }}",
        missing.join(" + "),
        names[..assumed].join(", ")
    )
}

#[test]
fn twenty_hypotheses_go_through_one_run() {
    let case = the_case(&check(&dam(2, 20), &[]), "dam");
    // All but the case with no safeguard missing and the 20 with one; and every pair explains it.
    assert_eq!(case["consistent_cases"], ((1 << 20) - 21).to_string());
    assert_eq!(
        (case["explanations"].as_array().unwrap().len(), &case["more_explanations"]),
        (190, &json!(false))
    );
    assert_eq!(
        case["questions"][0],
        question("guard0", ("excused", "524268"), ("culpable", "524287"))
    );
}

#[test]
fn twenty_hypotheses_do_not_mean_a_million_lines() {
    // 184,756 sets of ten, and then a million cases that differ only in what is not assumed.
    for source in [dam(10, 20), dam(1, 1), dam(0, 2)] {
        let outcome = Folder::with(&[("main.agent", &source)]).run(&["check", "main.agent"]);
        assert!(outcome.status == 0 && outcome.stdout.lines().count() < 100, "{}", outcome.stdout);
    }
    assert_eq!(the_case(&check(&dam(10, 20), &["--no-traces"]), "dam")["more_explanations"], true);
    let grouped = the_case(&check(&dam(0, 2), &[]), "dam");
    assert_eq!(each(&grouped["explanations"], "params"), json!([{"guard0": true, "guard1": true}]));
}
