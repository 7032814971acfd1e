//! The report for a terminal.

use super::{FAILING, FAULTY, PASSING, WARNED, assert_contains, assert_status, folder_of};
use crate::support::run;

/// With runs of spaces as one, so that the widths of columns do not matter.
fn squeezed(text: &str) -> String {
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.map(|line| line + "\n").collect()
}

fn report(source: &str, options: &[&str]) -> String {
    squeezed(&folder_of(source).run(&[&["check", "main.agent"], options].concat()).stdout)
}

#[test]
fn the_mouse_gives_table_2_of_sharpanskykh_and_treur() {
    let outcome = run(&["check", "examples/mouse.agent"]);
    assert_status(&outcome, 0);
    let table = "\
swap = false swap = true
mind = delayed_response holds fails
mind = motivated holds holds
";
    let text = squeezed(&outcome.stdout);
    assert_contains(&text, "query well_being fails in 1 of 4 cases\n");
    assert_contains(&text, table);
    assert_contains(
        &text,
        "Counterexample to well_being, for mind = delayed_response, swap = true",
    );
    assert_contains(&text, "mouse does goto(p1)");
    assert_contains(&text, "for ever");
    assert!(text.ends_with("ok: 3 passed, 1 answered\n"), "{text}");
    assert_eq!(outcome.stderr, "");
}

#[test]
fn three_params_are_listed_in_groups() {
    let source = "param a: bool; param b: bool; param c: bool;
        world { var x: bool = a or (b and c); } query q: AG x;";
    let table = "\
a b c result
false false any fails
false true false fails
false true true holds
true any any holds
";
    let text = report(source, &["--no-traces"]);
    assert_contains(&text, "query q fails in 3 of 8 cases\n");
    assert_contains(&text, table);
}

#[test]
fn columns_are_aligned_by_width_on_the_screen() {
    let source = "param 心: {猫, mouse}; param b: bool;
        world { var x: bool = 心 == 猫 and b; } query q: AG x;";
    let text = folder_of(source).run(&["check", "main.agent", "--no-traces"]).stdout;
    assert_contains(&text, "心 = 猫     fails");
    assert_contains(&text, "心 = mouse  fails");
}

#[test]
fn set_picks_a_case_and_only_a_question() {
    let options = ["--set", "mind=motivated", "--set", "swap=true", "--only", "well_being"];
    let outcome = run(&[&["check", "examples/mouse.agent"], &options[..]].concat());
    let expected = "examples/mouse.agent\n\nquery well_being holds\n\nok: 1 answered\n";
    assert_eq!(squeezed(&outcome.stdout), expected);
}

#[test]
fn no_traces_gives_verdicts_only() {
    assert_contains(&report(FAILING, &[]), "event blow");
    let expected = "main.agent\n\ncheck stays_lit fails\n\nfailed: 1 failed\n";
    assert_eq!(report(FAILING, &["--no-traces"]), expected);
}

#[test]
fn stats_count_the_states_and_show_the_stages() {
    let text = squeezed(&run(&["check", "examples/mouse.agent", "--stats", "--no-traces"]).stdout);
    assert_contains(&text, "\nstates: 19\nstates with memory: ");
    assert_contains(&text, "\nstage seconds nodes\n");
    assert!(!report(PASSING, &[]).contains("states"));
}

#[test]
fn a_fault_is_shown_with_its_cases_and_its_run() {
    let text = report(FAULTY, &[]);
    assert_contains(&text, "fault reachable in 1 of 2 cases\n");
    assert_contains(&text, "check low skipped in 1 of 2 cases\n");
    assert_contains(&text, "A run to a fault, for leaks = true\n");
}

#[test]
fn diagnostics_go_to_standard_error_without_colour() {
    let outcome = folder_of(WARNED).run(&["check", "main.agent"]);
    assert_contains(&outcome.stderr, "warning[W");
    assert_contains(&outcome.stderr, "main.agent:2:");
    assert!(outcome.stdout.ends_with("ok: 1 passed, 1 warning\n"), "{}", outcome.stdout);
    assert!(!(outcome.stdout + &outcome.stderr).contains('\x1b'));
}

#[test]
fn a_probability_is_never_rounded_to_certainty() {
    let source = "world { var s: 0..2 = 0;
        every tick { if s == 0 { random { 0.9999999 => { s := 1; } else => { s := 2; } } } } }
        query likely: Pmax(eventually(s == 1)); query rare: Pmax(eventually(s == 2));";
    assert_contains(&report(source, &[]), "query likely 0.999999\nquery rare 1.00e-7\n");
}
