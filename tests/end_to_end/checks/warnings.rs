//! Each warning is given where it is due, and not for the nearest model in which it is not.

use crate::support::{Folder, check};

#[track_caller]
fn expect(source: &str, codes: &[&str]) {
    assert_eq!(check(source, &[]).codes(), codes, "{source}");
}

/// A counter that stops at 3000, which no random run gets to.
const CLIMB: &str = "world { var n: 0..4000 = 0; every tick { n := min(n + 1, 3000); } }\n";

#[test]
fn only_a_check_that_could_change_is_said_to_look_at_tick_0() {
    let model = "const N = 2; param fast: bool; world { var lit: bool = true; }";
    expect(&format!("{model} check c: lit;"), &["W001"]);
    expect(&format!("{model} check c: AG lit; query q: lit; reach r: lit;"), &[]);
    expect(&format!("{model} check c: N == 2; check d: fast or N > 1;"), &[]);
}

#[test]
fn a_left_side_is_judged_over_all_cases_and_all_values() {
    let model = "param open: bool; world { var at[i: 0..2]: bool = false; event enter when open { at[1] := true; } }";
    expect(&format!("{model} check c: AG forall i in 0..2 {{ at[i] -> open }};"), &[]);
    expect(&format!("{model} check c: AG (at[0] -> open);"), &["W002"]);
    let picked = check(&format!("{model} check c: AG (at[1] -> open);"), &["--set", "open=false"]);
    assert!(picked.codes().is_empty());
}

#[test]
fn a_left_side_may_be_true_only_between_ticks() {
    let model =
        "world { var lit: bool = true; event dim { lit := false; } } agent moth { sees lit; }";
    let stale = "(moth.observed(lit) and not lit -> true)";
    expect(&format!("{model} check c: [any*] {stale};"), &[]);
    expect(&format!("{model} check c: AG {stale};").replace("-> true", "-> lit"), &["W002"]);
}

#[test]
fn a_left_side_may_be_false_outright() {
    expect("world { var n: 0..3 = any; } check c: AG (n > 5 -> n == 0);", &["W002"]);
}

#[test]
fn a_modality_is_judged_where_it_stands() {
    let model = "world { var lit: bool = true; }";
    expect(&format!("{model} check c: [act] [obs] lit; check d: [any*] [inf] lit;"), &[]);
    expect(&format!("{model} check c: [act] [inf] lit;"), &["W003"]);
    expect(&format!("{model} check c: [obs*] lit;"), &["W003"]);
}

#[test]
fn what_fires_late_is_told_from_what_never_fires() {
    let parts = [
        "world { var rung: bool = false; event ring when n == LEVEL { rung := true; } }",
        "agent a { sees n; action wave {} program { if n == LEVEL { do wave; } } }",
        "agent a { sees n; action wave {} program { do wave; } behaviour greet when n == LEVEL do wave after 1; }",
        "agent a { sees n; request work when n == 2999; plan work when n == LEVEL { test true; } plan work { test true; } }",
    ];
    for part in parts {
        expect(&(CLIMB.to_owned() + &part.replace("LEVEL", "3000")), &[]);
        expect(&(CLIMB.to_owned() + &part.replace("LEVEL", "3001")), &["W004"]);
    }
}

#[test]
fn an_event_is_judged_at_its_turn() {
    let model = "world { var door: bool = false; var passed: bool = false;
        event pass when door { passed := true; } every tick { door := false; } }
        agent porter { sees n; action open { door := true; } program { if n == 3000 { do open; } } }";
    expect(&(CLIMB.to_owned() + model), &[]);
}

fn pair(turns: &str, first: &str, second: &str, when: &str) -> String {
    let agent = |name: &str, effect: &str| {
        format!(
            "{turns} agent {name} {{ sees n; action go {{ {effect} }} program {{ if {when} {{ do go; }} }} }}\n"
        )
    };
    format!(
        "{CLIMB}world {{ var x: 0..9 = 1; var y: 0..9 = 1; }}\n{}{}",
        agent("a", first),
        agent("b", second)
    )
}

#[test]
fn actions_that_do_not_commute_get_a_warning_with_the_tick() {
    let (add, double) = ("x := min(x + 1, 9);", "x := min(2 * x, 9);");
    for tick in [0, 2500] {
        let source = pair("", add, double, &format!("n == {tick}"));
        let stderr = Folder::with(&[("main.agent", &source)]).run(&["check", "main.agent"]).stderr;
        for words in [
            "W005",
            &format!("in tick {tick}, where x = 1"),
            "gives x = 4; the other order gives x = 3",
        ] {
            assert!(stderr.contains(words), "{stderr}");
        }
    }
    expect(&pair("", "x := y;", "y := any;", "n == 2500"), &["W005"]);
}

#[test]
fn actions_that_commute_or_never_meet_get_none() {
    let (add, double) = ("x := min(x + 1, 9);", "x := min(2 * x, 9);");
    expect(&pair("", add, add, "true"), &[]);
    expect(&pair("", add, "y := 2;", "true"), &[]);
    expect(&pair("", "x := any;", "x := any;", "true"), &[]);
    expect(&pair("interleaved", add, double, "true"), &[]);
    expect(&pair("", add, double, "n == 5").replacen("n == 5", "n == 4", 1), &[]);
}
