//! The examples about plans and about memory.

use serde_json::{Value, json};

use crate::support::{Outcome, run};

fn example(name: &str, options: &[&str]) -> Outcome {
    let path = format!("examples/{name}.agent");
    let outcome = run(&[&["check", &path, "--format", "json"], options].concat());
    assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
    assert_eq!(outcome.codes(), [""; 0]);
    outcome
}

fn trace(outcome: &Outcome, question: &str) -> Vec<Value> {
    let result = outcome.result(question);
    let traced =
        result["cases"].as_array().unwrap().iter().find(|case| case.get("trace").is_some());
    traced.unwrap()["trace"]["states"].as_array().unwrap().clone()
}

/// Table I of Archibald, Calder, Sevegnani and Xu.
#[test]
fn patrol_gives_the_published_verdicts() {
    for (design, expected) in [
        ("naive", ["fails", "fails", "holds", "holds"]),
        ("careful", ["holds", "fails", "holds", "holds"]),
    ] {
        let outcome = example_in_case("patrol", &format!("design={design}"));
        let verdicts = ["safety", "completion", "response", "commitment"]
            .map(|name| outcome.verdicts(name).concat());
        assert_eq!(verdicts, expected, "{design}");
    }
    assert_eq!(example("patrol", &["--stats"]).file()["states"], "24");
}

/// One case may leave a plan or a behaviour unused, which is worth a warning.
fn example_in_case(name: &str, setting: &str) -> Outcome {
    run(&["check", &format!("examples/{name}.agent"), "--format", "json", "--set", setting])
}

/// Request, adopt, commit, post, choose; the goal succeeds; the drone flies home; it has arrived.
#[test]
fn the_naive_drone_flies_home_in_harsh_weather() {
    let states = trace(&example("patrol", &[]), "safety");
    assert_eq!(states.len(), 8);
    assert_eq!(
        [&states[6]["harsh_weather"], &states[6]["returned"], &states[7]["returned"]],
        [true, false, true]
    );
    let text = run(&["check", "examples/patrol.agent", "--only", "safety"]).stdout;
    for part in ["chooses plan 1 of 2 for mission", "stops pursuing patrol_task", "fly_home"] {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn only_the_patient_picker_never_drops_a_crate() {
    example("warehouse", &[]);
    for (manner, verdict) in [("patient", "holds"), ("hasty", "fails")] {
        let outcome = example_in_case("warehouse", &format!("manner={manner}"));
        assert_eq!(outcome.verdicts("nothing_dropped"), [verdict]);
        assert_eq!(outcome.verdicts("order_delivered"), [verdict]);
    }
}

#[test]
fn the_lamp_comes_on_at_last_but_only_after_light() {
    let outcome = example("lamp", &[]);
    assert_eq!(outcome.verdicts("prompt"), ["fails"]);
    assert!(trace(&outcome, "ever_lit").iter().all(|state| state["light"] == false));
}

#[test]
fn conditioning_takes_three_paired_trials() {
    let outcome = example("conditioning", &[]);
    let stimuli: Vec<Value> =
        trace(&outcome, "conditioned").iter().map(|state| state["stimulus"].clone()).collect();
    assert_eq!(stimuli.len(), 8);
    assert_eq!(
        json!(stimuli[..7]),
        json!(["bell", "food", "bell", "food", "bell", "food", "bell"])
    );
    assert_eq!(outcome.verdicts("learns_sooner"), ["fails"]);
    assert_eq!(outcome.verdicts("extinction"), ["fails"]);
}

/// The infant is free `delay + 1` ticks after the sighting, and errs if that passes its span.
#[test]
fn the_a_not_b_error_needs_a_longer_delay_with_age() {
    let result = example("a_not_b", &[]).result("finds_it_at_b");
    for (age, span) in [("younger", 2), ("older", 4)] {
        for delay in 1..=4 {
            let covers = |case: &&Value| {
                let params = &case["params"];
                params.get("age").is_none_or(|it| it == age)
                    && params.get("delay").is_none_or(|it| it == delay)
            };
            let case = result["cases"].as_array().unwrap().iter().find(covers).unwrap();
            assert_eq!(
                case["verdict"],
                if delay + 1 > span { "fails" } else { "holds" },
                "{age}, {delay}"
            );
        }
    }
}
