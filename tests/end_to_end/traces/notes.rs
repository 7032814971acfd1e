//! Notes on what did not happen. The ticks follow from the table in the manual's page on plans.

use super::{page, told};
use crate::cli::{assert_contains, items};
use crate::support::check;

/// The ticks of the counterexample to `c` whose notes in ITF have these words. The text and the
/// page must have them as often.
fn noted(source: &str, words: &str) -> Vec<usize> {
    let result = check(source, &[]).result("c");
    let states = items(&result["cases"][0]["trace"]["states"]).iter().enumerate();
    let ticks: Vec<usize> = states
        .filter(|(_, state)| state["#meta"]["notes"].as_str().is_some_and(|it| it.contains(words)))
        .map(|(tick, _)| tick)
        .collect();
    for text in [told("check", source, &[]), page(source)] {
        assert_eq!(text.matches(words).count(), ticks.len(), "{text}");
    }
    ticks
}

fn race(mind: &str, question: &str) -> String {
    format!(
        "world {{ var on_shelf: bool = true; }}
         agent robot[i: 0..1] {{ action grab when on_shelf {{ on_shelf := false; }} {mind} }}
         check c: {question};"
    )
}

#[test]
fn a_plan_that_loses_a_race_does_not_learn_of_it() {
    let source = race("request fetch; plan fetch { do grab; }", "AG not robot[1].succeeded(fetch)");
    assert_eq!(noted(&source, "step succeeded in tick 5, when the guard held"), [6]);
    assert_contains(&told("check", &source, &[]), "robot[0]'s grab set on_shelf = false");
    assert_contains(&told("simulate", &source, &[]), "the plan does not learn of the loss");
}

#[test]
fn a_program_loses_a_race_only_while_the_guard_held() {
    let source = race("program { do grab; }", "AX AX on_shelf");
    assert_eq!(noted(&source, "before its turn"), [1]);
    assert_eq!(noted(&source, "step succeeded"), [0; 0]);
}

/// The check fails at tick 14.
fn clocked(members: &str) -> String {
    format!(
        "world {{ var clock: 0..14 = 0; every tick {{ clock := min(14, clock + 1); }} }}
         agent a {{ sees clock; {members} }}
         check c: AG clock < 14;"
    )
}

#[test]
fn a_request_is_ignored_until_its_goal_is_dropped() {
    // Received at tick 1, the goal is achieved at tick 6 and dropped at tick 7, before that tick's requests.
    for (second, ticks) in [(2, &[][..]), (3, &[3]), (6, &[6]), (7, &[])] {
        let source =
            clocked(&format!("request g when clock == 1 or clock == {second}; plan g {{}}"));
        assert_eq!(noted(&source, "a ignores the request g, as that goal is under way"), ticks);
    }
}

#[test]
fn each_request_and_each_argument_is_ignored_by_itself() {
    let source = clocked(
        "request g(clock mod 2) when clock == 0 or clock == 3 or clock == 5;
         request g(0) when pursues(g(0));
         plan g(n: 0..1) { await false; }",
    );
    assert_eq!(noted(&source, "ignores the request g(1)"), [5]);
    assert_eq!(noted(&source, "ignores the request g(0)"), [2]);
    assert_contains(&told("simulate", &source, &[]), "ignores the request g(1)");
}

#[test]
fn a_wait_is_noted_once_and_only_if_it_costs_a_tick() {
    for (end, ticks) in [(5, &[][..]), (9, &[5])] {
        let source = clocked(&format!("request g; plan g {{ await clock >= {end}; }}"));
        assert_eq!(noted(&source, "a waits at"), ticks);
    }
    let source =
        clocked("request g; plan g { parallel { await clock > 8; } and { await false; } }");
    assert_eq!(told("simulate", &source, &[]).matches("a waits at").count(), 2);
}

#[test]
fn a_wait_gives_its_cause_and_any_new_one() {
    let source = "world { var green: bool = false; var clear: bool = true; var clock: 0..8 = 0;
          every tick { clock := min(8, clock + 1); green := clock == 8; clear := not green; } }
        agent a { sees green, clear; request g; plan g { await green and clear; } }
        check c: AF a.succeeded(g);";
    assert_eq!(noted(source, "it saw no green"), [5]);
    assert_eq!(noted(source, "it saw no clear"), [8]);
    assert_contains(
        &told("simulate", source, &["--why"]),
        "note: a waits at `await green and clear` (main.agent:3) - it saw no green",
    );
}

#[test]
fn a_suspension_is_noted_once_there_is_an_intention() {
    let source = clocked("request g; suspend g when clock < 9; plan g {}");
    assert_eq!(noted(&source, "a suspends g while"), [3]);
}

#[test]
fn sleep_is_noted_for_the_agents_that_the_question_asks_about() {
    let with = |question| {
        format!(
            "world {{ var flag: bool = any; }}
             fair interleaved agent guard {{ sees flag; }}
             interleaved agent other {{ sees flag; }}
             check c: {question};"
        )
    };
    let knowing = told("check", &with("AG (guard.knows(flag) -> AG guard.knows(flag))"), &[]);
    assert_contains(&knowing, "note: guard is asleep in this tick, and so perceives nothing");
    assert!(!knowing.contains("other is asleep"), "{knowing}");
    let seeing = with("guard.observed(flag) -> AX guard.observed(flag)");
    assert_eq!(noted(&seeing, "guard is asleep"), [1]);
    assert_eq!(noted(&with("always(guard.sensed(flag))"), "guard is asleep").len(), 1);
    assert_eq!(noted(&with("AX flag"), "asleep"), [0; 0]);
}
