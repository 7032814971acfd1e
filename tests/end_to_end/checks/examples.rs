//! The examples give the answers of their papers and textbooks.

use serde_json::json;

use crate::support::{Outcome, run};

fn check(example: &str, options: &[&str]) -> Outcome {
    let path = format!("examples/{example}.agent");
    let outcome = run(&[&["check", &path, "--format", "json", "--stats"], options].concat());
    assert_eq!((outcome.status, outcome.codes()), (0, vec![]), "{}", outcome.stdout);
    outcome
}

/// With every run of white space as one space, so that folding a line changes nothing.
fn text(example: &str, question: &str) -> String {
    let outcome = run(&["check", &format!("examples/{example}.agent"), "--only", question]);
    outcome.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_in_order(text: &str, phrases: &[&str]) {
    phrases.iter().fold(text, |rest, phrase| {
        rest.split_once(phrase).unwrap_or_else(|| panic!("no `{phrase}` in its place in {text}")).1
    });
}

#[test]
fn the_mouse_gives_table_2_with_19_states() {
    for engine in ["auto", "plain"] {
        let outcome = check("mouse", &["--engine", engine]);
        assert_eq!(outcome.file()["states"], "19");
        let groups = outcome.result("well_being")["cases"].as_array().unwrap().clone();
        let groups: Vec<_> =
            groups.iter().map(|group| json!([group["params"], group["verdict"]])).collect();
        let table = [
            json!([{"mind": "delayed_response", "swap": false}, "holds"]),
            json!([{"mind": "delayed_response", "swap": true}, "fails"]),
            json!([{"mind": "motivated"}, "holds"]),
        ];
        assert_eq!(groups, table);
    }
}

#[test]
fn the_mouse_goes_to_the_first_place_finds_nothing_and_stays() {
    let story = [
        "event cover",
        "event move_food",
        "event raise_screen",
        "mouse does goto(p1)",
        "at[p1] = true",
        "food[p1] = false",
        "repeats for ever",
    ];
    let text = text("mouse", "well_being");
    assert_in_order(&text, &story);
    assert!(
        text.contains("never true from here on: satisfied") && !text.contains("goto(p2)"),
        "{text}"
    );
}

#[test]
fn tileworld_gives_its_verdicts_with_10_states() {
    let outcome = check("tileworld", &[]);
    assert_eq!(outcome.file()["states"], "10");
    for name in ["veridical", "can_achieve", "committed", "believes_and_intends"] {
        assert_eq!(outcome.verdicts(name), ["holds"]);
    }
    for name in ["never_mistaken", "tracks_its_load"] {
        assert_eq!(outcome.verdicts(name), ["fails"]);
    }
}

#[test]
fn a_stale_percept_is_shown_after_act_and_before_obs() {
    let text = text("tileworld", "never_mistaken");
    assert_in_order(
        &text,
        &["obs:", "robot sees below = tile", "inf:", "tick 1 act:", "false here"],
    );
    assert!(!text.split_once("tick 1").unwrap().1.contains("obs:"), "{text}");
}

#[test]
fn bit_transmission_reaches_two_levels_of_knowledge_and_no_more() {
    let outcome = check("bit_transmission", &[]);
    assert_eq!(outcome.file()["states"], "6");
    assert_eq!(outcome.verdicts("third_level"), ["fails"]);
    let phrases = [
        "acknowledged = true",
        "receiver cannot tell tick 1 of this run from tick 2 of the enclosing run",
    ];
    assert_in_order(&text("bit_transmission", "third_level"), &phrases);
}

#[test]
fn k_muddy_children_step_forward_at_question_k() {
    for n in [2_u64, 3, 7] {
        let outcome = check("muddy_children", &["--set", &format!("N={n}")]);
        // Each way for k children to be muddy lasts for k questions and one answer.
        assert_eq!(outcome.file()["states"], (n * (1 << (n - 1)) + (1 << n) - 1).to_string());
        assert_eq!(outcome.verdicts("known_at_once"), ["fails"]);
    }
}

#[test]
fn the_cryptographers_learn_whether_one_paid_but_not_which() {
    for n in [3_u64, 6] {
        let outcome = check("dining_cryptographers", &["--set", &format!("N={n}")]);
        // A payer or none, any coins, and before or after they speak.
        assert_eq!(outcome.file()["states"], ((n + 1) * (1 << n) * 2).to_string());
        assert_eq!(outcome.verdicts("safe_from_neighbours"), ["fails"]);
    }
}

#[test]
fn sally_looks_in_the_basket_unless_she_peeked() {
    assert_eq!(check("sally_anne", &[]).verdicts("looks_where_it_is"), ["fails", "holds"]);
    let story = [
        "event leave",
        "anne does move",
        "marble = box",
        "event come_back",
        "sally does look_in(basket)",
    ];
    assert_in_order(&text("sally_anne", "looks_where_it_is"), &story);
}
