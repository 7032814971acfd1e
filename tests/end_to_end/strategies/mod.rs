//! Strategies, expected sums, policies and imported models.

mod games;
mod import;
mod sums;

use std::fs::read_dir;

use serde_json::Value;

use crate::support::{Folder, Outcome, text_of};

fn check(folder: &Folder, options: &[&str]) -> Outcome {
    let outcome = folder
        .run(&[&["check", "main.agent", "--format", "json", "--no-traces"], options].concat());
    assert!(outcome.status < 2, "{}", outcome.stderr);
    outcome
}

fn case(outcome: &Outcome, question: &str) -> Value {
    outcome.result(question)["cases"][0].clone()
}

#[track_caller]
fn assert_value(outcome: &Outcome, question: &str, expected: f64) {
    let case = case(outcome, question);
    let slack = 1e-9 * expected.max(1.0);
    let is_right = match case["lower"].as_f64().zip(case["upper"].as_f64()) {
        Some((lower, upper)) => {
            lower - slack <= expected
                && expected <= upper + slack
                && upper - lower <= 1e-6 * upper.max(1.0)
        }
        None => case["value"] == "inf" && expected.is_infinite(),
    };
    assert!(is_right, "{question} should be {expected}: {case}");
}

#[test]
fn each_policy_of_an_example_attains_its_value() {
    let mut count = 0;
    for name in ["corridor", "die", "haddad_monmege"] {
        let text = text_of(&format!("examples/{name}.agent"));
        let folder = Folder::with(&[("main.agent", &text)]);
        let optimal = check(&folder, &["--policies", "out"]);
        let opposite = |text: String, kind| {
            text.replace(&format!("{kind}min"), "\0")
                .replace(&format!("{kind}max"), &format!("{kind}min"))
                .replace('\0', &format!("{kind}max"))
        };
        folder.write("main.agent", ['P', 'E'].into_iter().fold(text, opposite));
        for path in read_dir(folder.path().join("out")).unwrap().map(|it| it.unwrap().path()) {
            let question = path.file_name().unwrap().to_str().unwrap().split('.').nth(1).unwrap();
            if let Some(value) = case(&optimal, question)["value"].as_f64() {
                let opposite = case(
                    &check(&folder, &["--only", question, "--policy", path.to_str().unwrap()]),
                    question,
                );
                assert!(
                    (opposite["value"].as_f64().unwrap() - value).abs() <= 2e-6 * value.max(1.0),
                    "{question}: {opposite}"
                );
                count += 1;
            }
        }
    }
    assert!(count >= 6, "{count}");
}

#[test]
fn urgency_and_weighted_percepts_have_their_probabilities() {
    let text = "world { var tossed: bool = false; var heads: bool = false; var lit: bool = true;
          urgent event toss when not tossed { tossed := true; random { 0.3 => { heads := true; } else => {} } } }
        agent owl { sees lit unreliably 0.8; var saw: bool = false; program { if sensed(lit) { saw := true; } } }
        query heads_up: Pmin(eventually(heads));
        query in_two_looks: Pmin(eventually(owl.saw, 1));
        query ticks_to_see: Emax(1, owl.saw);
        query nothing: Emax(if heads and not tossed { 1 } else { 0 }, 5);
        query must_toss: AX tossed;";
    let outcome = check(&Folder::with(&[("main.agent", text)]), &[]);
    assert_value(&outcome, "heads_up", 0.3);
    assert_value(&outcome, "in_two_looks", 1.0 - 0.2 * 0.2);
    assert_value(&outcome, "ticks_to_see", 0.2 / 0.8);
    assert_eq!(case(&outcome, "nothing")["upper"], 0.0);
    assert_eq!(outcome.verdicts("must_toss"), ["holds"]);
}

#[test]
fn a_policy_is_written_in_spite_of_a_tie_or_a_value_named_unseen() {
    let tied = "message m;
        interleaved agent a { inbox 2 lossy; var got: bool = false; on m { got := true; } }
        agent b { program { random { 0.5 => { send m to a; } else => {} } } }
        query q: Emin(1, a.got);";
    let named = "type Seen = {seen, unseen};
        world { var s: Seen = any; var lit: bool = any; }
        agent a { sees s when lit; var v: 0..2 = 0; program { v := any; } }
        query q: knows_how(always(a.v == if not lit { 0 } else if s == seen { 1 } else { 2 }), a);";
    for source in [tied, named] {
        let folder = Folder::with(&[("main.agent", source)]);
        let outcome = check(&folder, &["--policies", "out"]);
        assert_eq!(read_dir(folder.path().join("out")).unwrap().count(), 1, "{}", outcome.stdout);
    }
}
