//! Cases, faults, fairness and traces, on models whose answers can be worked out by hand.

use serde_json::{Value, json};

use crate::support::{Folder, Outcome, check};

const LAMP: &str = "world { var lit: bool = false; event light { lit := true; } }\n";

/// Each group's params and verdict.
fn groups(outcome: &Outcome, name: &str) -> Value {
    let result = outcome.result(name);
    result["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|group| json!([group["params"], group["verdict"]]))
        .collect()
}

fn ticks(group: &Value) -> usize {
    group["trace"]["states"].as_array().unwrap_or_else(|| panic!("{group:#}")).len()
}

fn text(source: &str, options: &[&str]) -> String {
    let folder = Folder::with(&[("main.agent", source)]);
    folder.run(&[&["check", "main.agent"], options].concat()).stdout
}

#[test]
fn groups_split_in_order_of_declaration_and_only_where_it_matters() {
    let source = "param a: bool; param idle: 0..9; param b: {x, y, z};\nquery q: a or b == y;";
    let expected = json!([
        [{"a": false, "b": "x"}, "fails"],
        [{"a": false, "b": "y"}, "holds"],
        [{"a": false, "b": "z"}, "fails"],
        [{"a": true}, "holds"],
    ]);
    let outcome = check(source, &["--stats"]);
    assert_eq!((groups(&outcome, "q"), &outcome.file()["states"]), (expected, &json!("60")));
    let picked = check(source, &["--set", "b=y", "--stats"]);
    assert_eq!(
        (groups(&picked, "q"), &picked.file()["states"]),
        (json!([[{"b": "y"}, "holds"]]), &json!("20"))
    );
}

#[test]
fn verdicts_that_alternate_too_often_are_counted_and_not_listed() {
    let params: String = (0..40).map(|n| format!("param p{n}: bool;\n")).collect();
    let parity = (1..40).fold("p0".to_owned(), |all, n| format!("({all} != p{n})"));
    let outcome = check(&format!("{params}check odd: {parity};"), &[]);
    // Half of the 2^40 cases have each verdict, and so do half of the 1,000 that are listed.
    let rest = ((1u64 << 39) - 500).to_string();
    assert_eq!(outcome.status, 1);
    assert_eq!(outcome.result("odd")["unlisted"], json!({"holds": rest, "fails": rest}));
}

#[test]
fn a_faulty_case_is_skipped_and_adds_no_states() {
    let source = "param limit: 2..4;
        world { var n: 0..3 = 0; event up when n < limit { n := n + 1; } }
        check small: AG n <= 2;";
    let outcome = check(source, &["--stats"]);
    assert_eq!((outcome.status, &outcome.file()["states"]), (1, &json!("7")));
    assert_eq!(outcome.verdicts("fault"), ["holds", "holds", "fails"]);
    assert_eq!(outcome.verdicts("small"), ["holds", "fails", "skipped"]);
    assert_eq!(ticks(&outcome.result("fault")["cases"][2]), 5);
    assert!(text(source, &["--no-traces"]).contains("main.agent:2"));
}

#[test]
fn an_unreachable_fault_is_harmless_and_an_unfair_one_is_not() {
    let world = "world { var n: 0..2 = 0; var stuck: bool = false;
        event jam when JAMS { stuck := true; }
        every tick { if stuck { n := n + 1; } } }
        fairness not stuck; check zero: AG n == 0;";
    assert_eq!(check(&world.replace("JAMS", "n == 1"), &[]).status, 0);
    assert_eq!(check(&world.replace("JAMS", "n == 0"), &[]).verdicts("zero"), ["skipped"]);
}

#[test]
fn a_fault_in_a_question_fails_even_a_query() {
    let source = "world { var n: 0..2 = 2; event down when n > 0 { n := n - 1; } }
        query risky: EF 4 div n == 2;
        query guarded: AG (n > 0 -> 4 div n >= 2);";
    let outcome = check(source, &[]);
    let risky = &outcome.result("risky")["cases"][0];
    assert_eq!((outcome.status, &risky["verdict"], ticks(risky)), (1, &json!("fails"), 3));
    assert!(risky["reason"].as_str().unwrap().contains("zero"), "{risky}");
    assert_eq!(outcome.verdicts("guarded"), ["holds"]);
}

#[test]
fn a_case_without_an_initial_state_is_an_error_that_names_it() {
    let source =
        "param floor: 0..3; world { var n: 0..2 = any; init n >= floor; } check c: AG n >= 0;";
    let outcome = check(source, &[]);
    assert_eq!((outcome.status, outcome.codes()), (2, vec!["E600".to_owned()]));
    assert_eq!(
        outcome.file()["diagnostics"][0]["message"],
        "there is no initial state, for floor = 3"
    );
    assert_eq!(check(source, &["--set", "floor=2"]).status, 0);
}

#[test]
fn an_initial_state_without_a_fair_run_is_an_error() {
    let outcome = check("world { var dry: bool = any; } fairness dry; check c: AG dry;", &[]);
    assert_eq!((outcome.status, outcome.codes()), (2, vec!["E601".to_owned()]));
    assert_eq!(outcome.verdicts("c"), ["skipped"]);
}

#[test]
fn reach_needs_a_fair_continuation_and_a_modality_does_not() {
    let source = "world { var dead: bool = false; event die { dead := true; } }
        fairness not dead;
        reach dies: dead; check lives: AG not dead; check can_die: <any*> dead;";
    let outcome = check(source, &[]);
    let verdicts = ["dies", "lives", "can_die"].map(|name| outcome.verdicts(name).concat());
    assert_eq!(verdicts, ["fails", "holds", "holds"]);
}

#[test]
fn only_strong_fairness_serves_an_event_that_is_enabled_now_and_then() {
    let world = "world { var open: bool = false; var through: bool = false;
        fair event pass when open { through := true; }
        every tick { open := not open; } }
        query ctl: AF through; query ltl: eventually(through);";
    for (fairness, verdict) in [("", "fails"), ("fairness through when open;", "holds")] {
        let outcome = check(&format!("{world}{fairness}"), &[]);
        assert_eq!([outcome.verdicts("ctl"), outcome.verdicts("ltl")], [[verdict], [verdict]]);
    }
}

#[test]
fn a_fair_event_sees_the_tick_just_ended() {
    let source = "world {
          var lit: bool = false;
          var missed: bool = false;
          fair event flip { lit := not lit; }
          every tick { missed := before(lit) == lit; }
        }
        query often: AG AF not missed;
        query never: EG not missed;";
    for engine in ["auto", "plain"] {
        let outcome = check(source, &["--engine", engine]);
        assert_eq!([outcome.verdicts("often"), outcome.verdicts("never")], [["holds"]; 2]);
    }
}

#[test]
fn a_sentence_is_marked_where_it_fails_and_an_undone_effect_is_told() {
    let source = "world { var dirty: bool = true; event spill when not dirty { dirty := true; } }
        agent robot { action wipe { dirty := false; } program { do wipe; } }
        check c: forall t in time { robot.performs(wipe) @ t -> (not dirty) @ (t + 1) };";
    let text = crate::support::Folder::with(&[("main.agent", source)])
        .run(&["check", "main.agent"])
        .stdout;
    let (_, last) = text.split_once("tick 1").unwrap();
    assert!(last.contains("sets dirty = false, which is then undone"), "{text}");
    assert!(last.contains("false here: what the sentence asks of this tick"), "{text}");
}

#[test]
fn ltl_speaks_of_whole_runs_where_ctl_does_not() {
    // Every run ends up calm for ever, but one never comes to a tick from which all do.
    let source = "world { var at: 0..2 = 0; event flinch when at == 0 { at := 1; }
        every tick { if before(at) == 1 { at := 2; } } }
        query ltl: eventually(always(at != 1)); query ctl: AF AG at != 1;
        query soon: always(at == 1 -> eventually(at == 2, 1)); query now: always(at == 1 -> eventually(at == 2, 0));";
    let outcome = check(source, &[]);
    let verdicts = ["ltl", "ctl", "soon", "now"].map(|name| outcome.verdicts(name).concat());
    assert_eq!(verdicts, ["holds", "fails", "holds", "fails"]);
    assert!(outcome.result("ctl")["cases"][0]["trace"]["loop"].is_number());
}

#[test]
fn the_report_says_when_a_check_holds_from_some_initial_states_only() {
    let source = "world { var n: 0..3 = any; } check some: AG n > 0; check none: AG n > 3;";
    let outcome = check(source, &["--no-traces"]);
    assert_eq!(
        outcome.result("some")["cases"][0]["remarks"],
        json!(["it holds from some initial states only"])
    );
    assert_eq!(outcome.result("none")["cases"][0], json!({"params": {}, "verdict": "fails"}));
}

#[test]
fn a_counterexample_names_the_element_that_fails() {
    let source = "world { var on[i: 0..3]: bool = true; event cut { on[2] := false; } }
        check all_on: AG forall i in 0..3 { on[i] };";
    let text = text(source, &[]);
    let remark =
        text.lines().find(|line| line.contains("false here")).unwrap_or_else(|| panic!("{text}"));
    assert!(remark.contains("on[2]") || remark.contains("i = 2"), "{text}");
}

#[test]
fn a_shallow_counterexample_is_found_in_a_model_too_deep_for_any_fixpoint() {
    let source =
        "world { var n: 0..999999999999 = 0; every tick { n := (n + 1) mod 1000000000000; } }
        check never_five: AG n != 5;";
    let outcome = check(source, &[]);
    assert_eq!(ticks(&outcome.result("never_five")["cases"][0]), 6);
}

#[test]
fn a_sentence_that_needs_a_log_points_to_monitor() {
    let sentence = "exists t in time { forall u > t { exists v > u { lit @ v <-> lit @ t and not lit @ u } } }";
    let outcome = check(&format!("{LAMP}check c: {sentence}; query q: {sentence};"), &[]);
    assert_eq!(
        (outcome.status, outcome.verdicts("c"), outcome.verdicts("q")),
        (3, vec!["unknown".into()], vec!["skipped".into()])
    );
    assert!(outcome.result("c")["cases"][0]["reason"].as_str().unwrap().contains("agentc monitor"));
}

#[test]
fn the_bytes_do_not_depend_on_the_number_of_jobs() {
    let files = [
        ("tests/bench/models/philosophers.agent", "N=14"),
        ("examples/muddy_children.agent", "N=6"),
    ];
    for (path, size) in files {
        let with = |jobs| crate::support::run(&["check", path, "--set", size, "--jobs", jobs]);
        let (one, many) = (with("1"), with("5"));
        assert!(one.stdout.contains("Counterexample"), "{}", one.stdout);
        assert_eq!((one.stdout, one.stderr), (many.stdout, many.stderr));
    }
}

#[test]
fn a_shortest_run_that_costs_too_much_gives_way_to_another() {
    let path = "tests/bench/models/philosophers.agent";
    for (seats, gives_way) in [(6, false), (60, true)] {
        let size = format!("N={seats}");
        let command = ["check", path, "--set", &size, "--only", "can_deadlock", "--format", "json"];
        let result = crate::support::run(&command).result("can_deadlock");
        let trace = &result["cases"][0]["trace"];
        assert_eq!(trace["#meta"].to_string().contains("may not be the shortest"), gives_way);
        // Each philosopher must get hungry and take a fork.
        let states = trace["states"].as_array().unwrap();
        assert!(states.len() == 2 * seats + 1 || gives_way && states.len() > 2 * seats);
        let last = states[states.len() - 1]["stage"].to_string();
        assert_eq!(last.matches("has_left").count(), seats);
    }
}
