//! `what_if`, `vary` and `near`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    BREAKS, ask, ask_with, assert_close, assert_refused, folder, found, line_of, question, vase,
};

fn scores(case: &Value) -> &[Value] {
    case["scores"].as_array().unwrap()
}

/// The value that a draw gave its only const.
fn drawn(score: &Value) -> f64 {
    score["text"].as_str().unwrap().rsplit(' ').next().unwrap().parse().unwrap()
}

#[test]
fn what_ifs_are_added_a_batch_at_a_time_until_there_is_a_finding() {
    let fields = "agency: positive; batch: 2; thresholds: 0.25, 0.7, 0.5;
      what_if: nudged == 0.9; what_if: nudged == 0.6, pushed == 0.8; what_if: nudged == 0.1;";
    let case = found(&vase("do nudge;", fields), &[BREAKS]);
    assert_eq!((&case["finding"], &case["scenarios"]), (&json!("intentional"), &json!(3)));
    assert_close(&case["quotient"], (0.5 + 1.0 + 0.75) / 3.0);
    assert_close(&case["agency"], (0.9 + 0.9 + 0.8) / 3.0);
    assert_close(&case["batches"][0]["quotient"], 0.5);
    assert_eq!(case["batches"].as_array().unwrap().len(), 2);
}

#[test]
fn a_decisive_trace_needs_no_counterfactual() {
    let case = found(&vase("do push;", "agency: positive; vary: pushed in 0.0..0.2;"), &[BREAKS]);
    assert_eq!((&case["scenarios"], &case["tried"]), (&json!(1), &json!(0)));
}

#[test]
fn a_scenario_without_agency_counts_for_the_agency_and_not_the_quotient() {
    let fields = "allowed: acts; what_if: pushed == 0.45, steadied == 0.45;";
    let case = found(&vase("do nudge;", fields), &[BREAKS]);
    assert_close(&case["quotient"], 0.35 / 0.8);
    assert_close(&case["agency"], 0.2);
}

#[test]
fn a_what_if_may_be_another_trace_and_is_discarded_if_that_is_impossible() {
    let fields = "what_if: \"slow.csv\"; what_if: \"odd.csv\"; what_if: \"safe.csv\";
      what_if: pushed == 0, nudged == 0, steadied == 0;";
    let files = [
        BREAKS,
        ("slow.csv", "vase\nwhole\nwhole\nwhole\nbroken\n"),
        ("odd.csv", "vase\nsafe\nbroken\n"),
        ("safe.csv", "vase\nwhole\nsafe\n"),
    ];
    let outcome = ask(&vase("do push;", fields), &files);
    let case = &outcome.result("meant")["cases"][0];
    assert_close(&case["agency"], (0.9 / 2.0 + 2.7 / 4.0) / 2.0);
    assert_eq!(case["finding"], "intentional");
    let reasons: Vec<_> = case["discarded"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| json!([each["reason"], each["count"]]))
        .collect();
    assert_eq!(reasons, [json!(["impossible", 2]), json!(["no_outcome", 1])]);
    assert_eq!(outcome.codes(), ["W501"; 3]);
}

#[test]
fn a_what_if_names_its_trace_as_it_was_written() {
    let path = "\".//slow  (2 ).csv\"";
    let slow = ("slow  (2 ).csv", "vase\nwhole\nwhole\nbroken\n");
    let case = found(&vase("do nudge;", &format!("what_if: {path};")), &[BREAKS, slow]);
    assert_eq!(scores(&case)[1]["text"], path);
}

#[test]
fn a_fault_is_an_error_in_a_what_if_and_a_counted_discard_in_a_draw() {
    let source = vase("do nudge;", "what_if: pushed == 1.5;");
    assert_refused(&source, &[BREAKS], "E509", &line_of(&source, "procedure tip"), "pushed == 1.5");
    let outcome = ask(&vase("do nudge;", "vary: pushed in {0.9, 1.5}; limit: 20;"), &[BREAKS]);
    let case = &outcome.result("meant")["cases"][0];
    assert_eq!(
        (&case["scenarios"], &case["discarded"][0]["reason"]),
        (&json!(21), &json!("faulty"))
    );
    assert_eq!(case["tried"], 20 + case["discarded"][0]["count"].as_u64().unwrap());
    assert_eq!(outcome.codes(), ["W502"]);
}

#[test]
fn each_draw_is_uniform_and_is_scored_with_its_own_values() {
    let case = found(&vase("do nudge;", "vary: pushed in 0.5..1.0; limit: 400;"), &[BREAKS]);
    assert_eq!((&case["scenarios"], &case["ending"]), (&json!(401), &json!("limit")));
    let mut fifths = [0; 5];
    for score in &scores(&case)[1..] {
        assert_close(&score["quotient"], 0.45 / drawn(score));
        assert_close(&score["agency"], drawn(score) / 2.0);
        fifths[(((drawn(score) - 0.5) * 10.0) as usize).min(4)] += 1;
    }
    // Four standard deviations.
    assert!(fifths.iter().all(|count| (48..=112).contains(count)), "{fifths:?}");
}

#[test]
fn a_const_may_change_the_variables_and_the_graph() {
    let source = "const N = 2;
      world { var x: 0..N + 2 = 0; var spare[i: 0..N]: bool = false; var hit: bool = false; }
      agent bot { sees x, hit;
        action step when x < N + 2 { x := x + 1; }
        action throw when not hit and x < N + 2 { random { x / 10 => { hit := true; } else => {} } x := N + 2; }
        program { if x == 0 { do step; } else if x == 1 { do throw; } } }";
    let source =
        source.to_owned() + &question("bot", "hit", "score: x == 0; vary: N in 0..3; limit: 30;");
    let case = found(&source, &[("run.csv", "bot,hit\nstep,no\nthrow,no\n,yes\n")]);
    assert_eq!(case["scenarios"], 31);
    for score in &scores(&case)[1..] {
        assert_close(&score["quotient"], 1.0 / (drawn(score) + 1.0));
    }
}

#[test]
fn high_agency_keeps_a_draw_only_at_or_above_the_mean_so_far() {
    let fields = "agency: positive; thresholds: 0.25, 0.75, 0.7; sampling: high_agency;
      vary: pushed in {0.45, 0.5, 0.55, 0.6, 0.8};";
    let source = vase("do push;", fields).replace("pushed = 0.9", "pushed = 0.5");
    let case = found(&source, &[BREAKS]);
    let (mut kept, mut all) = (vec![50], vec![50]);
    for score in &scores(&case)[1..] {
        let percent = (drawn(score) * 100.0).round() as usize;
        assert_eq!(
            score["kept"],
            percent * kept.len() >= kept.iter().sum(),
            "{percent} after {kept:?}"
        );
        kept.extend((score["kept"] == true).then_some(percent));
        all.push(percent);
    }
    let mean = |all: &[usize]| all.iter().sum::<usize>() as f64 / all.len() as f64 / 100.0;
    assert_close(&case["agency"], mean(&kept));
    assert_close(&case["unfiltered"]["agency"], mean(&all));
    assert_eq!(case["discarded"][0]["count"], all.len() - kept.len());
    assert_eq!((&case["finding"], &case["filter_decides"]), (&json!("intentional"), &json!(true)));
    let text = folder(&source, &[BREAKS]).run(&["check", "main.agent"]).stdout;
    for part in [
        "Warning: the filter decides this finding",
        "batch 1",
        "those kept",
        "all draws",
        "discarded",
    ] {
        assert!(text.contains(part), "no `{part}` in {text}");
    }
}

#[test]
fn drawing_ends_when_nothing_is_ever_kept() {
    let case = found(
        &vase("do nudge;", "vary: pushed in 0.5..0.8; sampling: high_agency; limit: 5;"),
        &[BREAKS],
    );
    assert_eq!((&case["scenarios"], &case["ending"]), (&json!(1), &json!("too_many_discarded")));
}

/// A walk to 3, each step of which may end it.
const WALK: &str = "
const risk = 0.5;
world { var x: 0..3 = 0; var out: bool = false; }
agent bot { sees x, out;
  action step when not out and x < 3 { random { risk => { out := true; } else => { x := x + 1; } } }
  program { if not out and x < 3 { do step; } } }
";

const WALKED: (&str, &str) = ("run.csv", "x,out\n0,no\n1,no\n2,no\n3,no\n");

#[test]
fn near_draws_uniformly_among_the_other_valid_traces() {
    // The traces are 1123, 1223 and 1233, and a row at x below 3 has an agency of 2^x / 8.
    let agencies = |more: &str| {
        let fields = format!(
            "near: abs(x - original(x)) <= 1; thresholds: 0.25, 0.75, 0.9; limit: 300; {more}"
        );
        let case = found(
            &format!("const idle = 0.5; {WALK}{}", question("bot", "x == 3", &fields)),
            &[WALKED],
        );
        let mut counts = BTreeMap::<u64, usize>::new();
        for score in &scores(&case)[1..] {
            *counts
                .entry((score["agency"].as_f64().unwrap() * 32.0).round() as u64)
                .or_default() += 1;
        }
        counts
    };
    assert_eq!(agencies(""), [(6, 1), (8, 1), (10, 1)].into());
    // With other consts, the recorded trace is a counterfactual too.
    let counts = agencies("vary: idle in 0.0..1.0;");
    assert_eq!(counts.keys().copied().collect::<Vec<_>>(), [6, 7, 8, 10]);
    assert!(counts.values().all(|count| (45..=105).contains(count)), "{counts:?}");
}

#[test]
fn near_may_leave_no_other_trace() {
    let case = found(
        &(WALK.to_owned() + &question("bot", "x == 3", "near: x == original(x);")),
        &[WALKED],
    );
    assert_eq!(
        (&case["scenarios"], &case["discarded"][0]["reason"]),
        (&json!(1), &json!("no_near_trace"))
    );
}

#[test]
fn the_seed_decides_the_draws_and_the_number_of_jobs_does_not() {
    let fields =
        "near: abs(x - original(x)) <= 1; vary: risk in 0.0..0.9; sampling: high_agency; limit: 15;
      thresholds: 0.25, 0.75, 0.9;";
    let source = WALK.to_owned() + &question("bot", "x == 3", fields);
    let report =
        |seed, jobs| ask_with(&source, &[WALKED], &["--seed", seed, "--jobs", jobs]).stdout;
    let first = report("7", "1");
    assert!(first.contains("\"scenarios\": 16"), "{first}");
    assert_eq!(first, report("7", "5"));
    assert_ne!(first.replace("\"seed\": 7", "\"seed\": 8"), report("8", "1"));
}
