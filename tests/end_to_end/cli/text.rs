//! The report for a terminal, as whole snapshots beside their sources.

use super::{FAILING, FAULTY, WARNED, assert_contains, assert_snapshot, folder_of};
use crate::support::{Outcome, run};

fn transcript(command: &str, run: impl Fn(&[&str]) -> Outcome) -> String {
    let Outcome { status, stdout, stderr } = run(&Vec::from_iter(command.split_whitespace()));
    format!("$ agentc {command}\n{stdout}-- standard error\n{stderr}-- status {status}")
}

#[track_caller]
fn check(name: &str, source: &str, options: &str) {
    let command = format!("check main.agent {options}");
    let text = transcript(command.trim_end(), |words| folder_of(source).run(words));
    assert_snapshot(name, &format!("{}\n\n{text}", source.trim_end()));
}

#[test]
fn the_mouse_gives_table_2_of_sharpanskykh_and_treur() {
    assert_snapshot("mouse", &transcript("check examples/mouse.agent", run));
}

#[test]
fn three_params_are_listed_in_groups() {
    let source = "param a: bool; param b: bool; param c: bool;
        world { var x: bool = a or (b and c); } query q: AG x;";
    check("three_params", source, "--no-traces");
}

#[test]
fn columns_are_aligned_by_width_on_the_screen() {
    let source = "param 心: {猫, mouse}; param b: bool;
        world { var x: bool = 心 == 猫 and b; } query q: AG x;";
    check("wide_letters", source, "--no-traces");
}

#[test]
fn set_picks_a_case_and_only_a_question() {
    let command =
        "check examples/mouse.agent --set mind=motivated --set swap=true --only well_being";
    assert_snapshot("set_and_only", &transcript(command, run));
}

#[test]
fn no_traces_gives_verdicts_only() {
    check("counterexample", FAILING, "");
    check("no_traces", FAILING, "--no-traces");
}

#[test]
fn stats_count_the_states_and_show_the_stages() {
    let text = run(&["check", "examples/mouse.agent", "--stats", "--no-traces"]).stdout;
    assert_contains(&text, "\n  states: 19\n  states with memory: ");
    assert_contains(&Vec::from_iter(text.split_whitespace()).join(" "), "stage seconds nodes");
}

#[test]
fn a_fault_is_shown_with_its_cases_and_its_run() {
    check("fault", FAULTY, "");
}

#[test]
fn diagnostics_go_to_standard_error_without_colour() {
    check("warning", WARNED, "");
}

#[test]
fn a_finding_that_every_case_shares_is_the_headline() {
    let command = "check tests/browser/cases/undecided.agent";
    assert_contains(&transcript(command, run), "intention  breaking  undecided in all 2 cases\n");
}

#[test]
fn a_probability_is_never_rounded_to_certainty() {
    let source = "world { var s: 0..2 = 0;
        every tick { if s == 0 { random { 0.9999999 => { s := 1; } else => { s := 2; } } } } }
        query likely: Pmax(eventually(s == 1)); query rare: Pmax(eventually(s == 2));";
    check("nearly_certain", source, "");
}
