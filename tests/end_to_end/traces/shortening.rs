//! Long and quiet stretches.

use super::{page, told};
use crate::cli::assert_contains;

/// The check fails at tick 1200, if `jammed` is true by then.
fn long(world: &str, agents: &str) -> String {
    format!(
        "world {{ var clock: 0..1200 = 0; var jammed: bool = false;
           every tick {{ clock := min(1200, clock + 1); }} {world} }}
         {agents}
         check c: AG (clock == 1200 -> not jammed);"
    )
}

#[test]
fn a_rare_event_outlasts_the_routine_around_it() {
    let source = long("event jam when clock == 599 { jammed := true; }", "");
    let text = told("check", &source, &[]);
    assert_contains(&text, "to 599 left out; by then clock = 599 tick 600 event jam");
    assert_contains(&text, "tick 1200 world: clock = 1200 => false here");
    assert!(!text.contains("tick 300 "), "{text}");
    assert_contains(&page(&source), "<dt>tick 600</dt>");
}

#[test]
fn a_rare_action_and_its_effect_stand_out_among_common_ones() {
    let agent = "agent a { sees clock; action press(hard: bool) { if hard { jammed := true; } }
        program { do press(clock == 700); } }";
    let text = told("check", &long("", agent), &[]);
    assert_contains(&text, "a does press(true)");
    assert_contains(&text, "tick 701 world: clock = 701, jammed = true");
    assert!(!text.contains("tick 300 "), "{text}");
}

#[test]
fn a_counters_one_jump_is_kept() {
    let source = "world { var n: 0..1300 = 0;
          every tick { if n == 500 { n := 600; } else { n := min(1300, n + 1); } } }
        check c: AG n < 1300;";
    assert_contains(&told("check", source, &[]), "by then n = 500 tick 501 world: n = 600");
}

#[test]
fn quiet_ticks_on_both_sides_of_a_loops_start_are_told_once() {
    let source = "world { var lit: bool = false; } check c: AF (lit and previously(true, 2));";
    let text = told("check", source, &[]);
    assert_eq!(text.matches("nothing changes").count(), 1, "{text}");
    assert_contains(&text, "repeats for ever -- ticks 1 to 3 nothing changes -- back to tick 3");
}

#[test]
fn a_loop_that_starts_among_quiet_ticks_and_goes_on_names_its_start() {
    // The agent rings in every third tick from tick 0 on, so the loop has three ticks. It starts in
    // the middle of the first pause.
    let source = "world { var lit: bool = false; }
        agent a { action ring {} program {
          if not previously(performs(ring)) and not previously(performs(ring), 2) { do ring; } } }
        check c: AF (lit and previously(true));";
    assert_contains(
        &told("check", source, &[]),
        "ticks 1 to 2 nothing changes -- from tick 2 on, the run repeats for ever -- tick 3 a does ring",
    );
}
