//! Verdicts that are true for a reason that their writer did not mean. Each gets its warning, and the
//! nearest model that means what it says gets none.

use crate::support::{Folder, Outcome, check};

#[track_caller]
fn expect(source: &str, codes: &[&str]) -> Outcome {
    let outcome = check(source, &[]);
    assert_eq!(outcome.codes(), codes, "{source}\n{}", outcome.stderr);
    outcome
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "no `{words}` in:\n{text}");
}

fn text_report(source: &str) -> String {
    Folder::with(&[("main.agent", source)]).run(&["check", "main.agent"]).stdout
}

const FUSE: &str = "world { var blown: bool = false; var lit: bool = true;
    event blow when not blown { blown := true; lit := false; } }
    check fuse_holds: AG not blown;";

#[test]
fn a_state_without_a_fair_run_is_shown_with_the_way_to_it() {
    let outcome = expect(&format!("{FUSE} fairness lit;"), &["W006"]);
    assert_eq!(outcome.verdicts("fuse_holds"), ["holds"]);
    assert_says(&outcome.stderr, "reached at tick 1, by event blow at tick 1");
    assert_says(&outcome.stderr, "blown = true and lit = false");
    expect(&format!("{FUSE} fairness lit when blown;"), &["W006"]);
    expect(&format!("{FUSE} fairness lit; world {{ event mend {{ lit := true; }} }}"), &[]);
}

#[test]
fn a_state_without_a_fair_run_is_harmless_if_it_cannot_be_reached() {
    let model = "world { var n: 0..3 = 0; every tick { if n < 3 { n := (n + 1) mod 3; } } }";
    expect(&format!("{model} fairness n == 0; check c: AG n < 3;"), &[]);
}

#[test]
fn plain_deny_warnings_passes_what_only_advisory_warnings_mark() {
    let vacuous = format!("{BELL} check c: always(not rung) -> eventually(fed);");
    for source in [format!("{FUSE} fairness lit;"), vacuous] {
        assert_eq!(check(&source, &["--deny-warnings"]).status, 0);
        assert_eq!(check(&source, &["--deny-warnings=all"]).status, 1);
    }
    let folder = Folder::with(&[("main.agent", &format!("{BELL} check c: AG (fed -> rung);"))]);
    for option in ["--deny-warnings", "--deny-warnings=basic", "--deny-warnings=all"] {
        assert_eq!(folder.run(&["check", option, "main.agent"]).status, 1, "{option}");
    }
}

const BELL: &str = "world { var rung: bool = false; var fed: bool = false;
    fair event ring when not rung { rung := true; } }";

#[test]
fn a_premise_about_runs_needs_a_fair_run_that_satisfies_it() {
    for (formula, codes) in [
        ("always(not rung) -> eventually(fed)", &["W002"][..]),
        ("always(eventually(not rung)) -> always(eventually(fed))", &["W002"]),
        ("always(eventually(fed) -> rung)", &["W002"]),
        ("AG (EG not rung -> fed)", &["W002"]),
        ("eventually(rung) -> always(not fed)", &[]),
        ("always(always(rung) -> not fed)", &[]),
        ("AG (AG rung -> not fed)", &[]),
    ] {
        let outcome = expect(&format!("{BELL} check c: {formula};"), codes);
        assert_eq!(outcome.verdicts("c"), ["holds"]);
    }
}

#[test]
fn a_premise_outside_every_operator_is_judged_at_tick_0() {
    expect(&format!("{BELL} check c: always(rung) -> eventually(fed);"), &["W002"]);
    expect(&format!("{BELL} check c: rung -> AF fed;"), &["W002"]);
    expect(&format!("{BELL} check c: fed -> AF rung;"), &["W002"]);
    expect(&format!("{BELL} check c: not rung -> AF rung; reach r: rung -> fed;"), &["W013"]);
}

#[test]
fn a_question_that_the_fairness_implies_is_told_from_one_that_needs_the_model() {
    let model = "world { var served: bool = false; var asked: bool = false; var paid: bool = false;
        every tick { paid := served; served := any; asked := any; } }";
    for (fairness, formula, codes) in [
        ("served", "always(eventually(served))", &["W007"][..]),
        ("served", "AG AF served", &["W007"]),
        ("served", "AG (asked -> AF (served or paid))", &["W007"]),
        ("served", "not EF EG not served", &["W007"]),
        ("served when asked", "always(eventually(asked)) -> always(eventually(served))", &["W007"]),
        ("served; fairness asked", "AG AF served and AG AF asked", &["W007"]),
        ("served", "AG AF paid", &[]),
        ("served", "AG EF served", &[]),
        ("served", "AG AF served and AG (served -> AX paid)", &[]),
        ("served", "AG (served or not served)", &[]),
    ] {
        let outcome = expect(&format!("{model} fairness {fairness}; check c: {formula};"), codes);
        assert_eq!(outcome.verdicts("c"), ["holds"]);
    }
}

const DOOR: &str = "world { var open: bool = false; event unlock when not open { open := true; } }";

#[test]
fn a_loop_that_starves_an_event_says_so() {
    for formula in ["AF open", "eventually(always(open))"] {
        let source = format!("{DOOR} check opens: {formula};");
        assert_eq!(expect(&source, &["W008"]).verdicts("opens"), ["fails"]);
        assert_says(
            &text_report(&source),
            "`unlock` stays enabled in the loop and never happens; `fair event` would rule the loop out",
        );
        assert_eq!(
            expect(
                &source.replace("event", "fair event").replace("fair eventually", "eventually"),
                &[]
            )
            .status,
            0
        );
    }
    expect(&format!("{DOOR} query opens: AF open;"), &[]);
}

#[test]
fn a_loop_that_starves_an_agent_says_so() {
    let source = "world { var open: bool = false; }
        interleaved agent porter { action unlock { open := true; } program { do unlock; } }
        check opens: AF open;";
    expect(source, &["W008"]);
    assert_says(&text_report(source), "`porter` never wakes in the loop");
    assert_eq!(expect(&source.replace("interleaved", "fair interleaved"), &[]).status, 0);
}

#[test]
fn starvation_is_not_blamed_for_what_fails_anyway() {
    let unrelated = format!("{DOOR} world {{ var lit: bool = false; }} check c: AF lit;");
    expect(&unrelated, &[]);
    assert!(!text_report(&unrelated).contains("fair event"));
    expect(&format!("{DOOR} world {{ var lit: bool = false; }} check c: AF (open and lit);"), &[]);
    let idle = "world { var n: 0..2 = 0; event reset { n := 0; } } check c: AF n == 1;";
    assert!(!text_report(idle).contains("fair event"));
}

#[test]
fn knowledge_that_sleep_takes_away_gets_a_warning() {
    let model = "world { var flag: bool = any; } fair interleaved agent guard { sees flag; }";
    for (formula, verdict, codes) in [
        ("AG (guard.knows(flag) -> AG guard.knows(flag))", "fails", &["W009"][..]),
        ("AG (flag -> common(flag, guard))", "fails", &["W009"]),
        ("AG (guard.awake and flag -> guard.knows(flag))", "holds", &[]),
        ("AG (guard.knows(flag) -> flag)", "holds", &[]),
        ("AG not guard.knows(flag)", "fails", &[]),
    ] {
        assert_eq!(expect(&format!("{model} query q: {formula};"), codes).verdicts("q"), [verdict]);
    }
}

#[test]
fn an_argument_is_judged_where_it_is_evaluated() {
    let model = "type Level = 0..3; def is_high(n: Level) = n >= 2;
        world { var x: 0..4000 = 0; var alarm: bool = false; every tick { x := min(3000, x + 1); } }";
    for (part, count) in [
        ("check c: AG is_high(7); check d: AG (x == 9 -> is_high(x));", 2),
        ("check c: AG (is_high(7) and is_high(8));", 2),
        ("const LOUD = is_high(4); check c: AG LOUD;", 1),
        ("world { every tick { if x == 3000 { alarm := is_high(x); } } }", 1),
        ("agent a { sees x; var up: bool = false; program { up := is_high(x); } }", 1),
        ("world { every tick { if x < 4 { alarm := is_high(x); } } }", 0),
        ("world { every tick { if x > 3000 { alarm := is_high(x); } } }", 0),
        ("check c: AG (x in 2..3 -> is_high(x));", 0),
        ("def capped(n: Level) = n < 4 or true; check c: AG capped(min(x, 3));", 0),
    ] {
        assert_eq!(expect(&format!("{model} {part}"), &vec!["W010"; count]).status, 0);
    }
}

const COIN: &str = "world { var coin: {unthrown, heads, tails} = unthrown;
    event toss when coin == unthrown { random { 0.5 => { coin := heads; } else => { coin := tails; } } } }";

#[test]
fn a_probability_that_an_idle_event_decides_names_the_event() {
    for (term, value) in [
        ("Pmin(eventually(coin == heads))", 0.0),
        ("Pmin(eventually(coin == heads, 3))", 0.0),
        ("Pmin(coin == unthrown until coin == heads)", 0.0),
        ("Pmax(always(coin == unthrown))", 1.0),
    ] {
        let outcome = expect(&format!("{COIN} query q: {term};"), &["W503"]);
        assert_eq!(outcome.result("q")["cases"][0]["value"], value);
        assert_says(&outcome.stderr, "`toss` need never happen");
        assert_says(&outcome.stderr, "`urgent event`");
    }
    let noise = "world { var lit: bool = false; event flick { lit := not lit; } }";
    expect(&format!("{COIN} {noise} check c: Pmin(eventually(coin == heads)) >= 0.5;"), &["W503"]);
}

#[test]
fn a_probability_of_0_for_another_reason_has_no_warning() {
    expect(&format!("{COIN} query q: Pmax(eventually(coin == heads));"), &[]);
    expect(&format!("{COIN} query q: Pmin(eventually(coin == heads, 0));"), &[]);
    expect(&format!("{COIN} check may_wait: Pmin(eventually(coin == heads)) == 0;"), &[]);
    let cheat = "world { event place when coin == unthrown { coin := tails; } }";
    expect(&format!("{COIN} {cheat} query q: Pmin(eventually(coin == heads));"), &[]);
}

fn guessing(sees: &str, when: &str) -> String {
    format!(
        "world {{ var step: 0..4 = 0; var heads: bool = false; var said: bool = false;
           every tick {{
             step := min(4, step + 1);
             if step == 2 {{ random {{ 0.5 => {{ heads := true; }} else => {{}} }} }}
           }} }}
         agent guesser {{ sees {sees}; action call(side: bool) {{ said := side; }}
           program {{ if step == {when} {{ choose side in bool {{ do call(side); }} }} }} }}
         query best: Pmax(eventually(step == 4 and said == heads));"
    )
}

#[test]
fn a_choice_after_an_unseen_draw_gets_a_warning() {
    for (sees, when, value, codes) in
        [("step", "2", 1.0, &["W504"][..]), ("step, heads", "2", 1.0, &[]), ("step", "1", 0.5, &[])]
    {
        let outcome = expect(&guessing(sees, when), codes);
        assert_eq!(outcome.result("best")["cases"][0]["value"], value);
    }
    assert_says(&check(&guessing("step", "2"), &[]).stderr, "without seeing `heads`");
}

#[test]
fn a_choice_can_peek_only_at_the_draws_of_agents_before_it() {
    let world = "world { var done: bool = false; var a: bool = false; var b: bool = false;
        every tick { done := true; } } query best: Pmax(eventually(done and a == b));";
    let thrower = "agent thrower { sees done; action show { a := true; }
        program { if not done { random { 0.5 => { do show; } else => {} } } } }";
    let matcher = "agent matcher { sees done; action show { b := true; }
        program { if not done { maybe { do show; } } } }";
    expect(&format!("{world} {thrower} {matcher}"), &["W504"]);
    expect(&format!("{world} {matcher} {thrower}"), &[]);
}

#[test]
fn a_part_need_fire_only_in_one_checked_file_that_has_it() {
    let room = "world { var pressed: bool = false; var lit: bool = false; var wet: bool = false;
        event light when pressed { lit := true; }
        event drain when wet { wet := false; } }";
    let visitor = "import \"room.agent\";
        agent visitor { action press { pressed := true; } program { do press; } } reach r: lit;";
    for name in ["main.agent", "visit.agent"] {
        let folder = Folder::with(&[("room.agent", room), (name, visitor)]);
        let together = folder.run(&["check", "."]).stderr;
        assert!(!together.contains("`light` never"), "{together}");
        assert_says(&together, "`drain` never");
        assert_says(&folder.run(&["check", "room.agent"]).stderr, "`light` never");
    }
}

#[test]
fn an_implication_that_is_only_sought_gets_a_warning() {
    let model = "world { var n: 0..2 = 0; var alarm: bool = any; fair event up when n < 2 { n := n + 1; } }";
    for question in [
        "reach r: n == 2 -> alarm",
        "check c: AF (n == 2 -> alarm)",
        "check c: eventually(n == 2 -> alarm, 2)",
    ] {
        expect(&format!("{model} {question};"), &["W013"]);
    }
    expect(&format!("{model} reach r: n == 2 and alarm;"), &[]);
    expect(&format!("{model} param armed: bool; reach r: armed -> alarm;"), &[]);
}

#[test]
fn a_sum_that_is_infinite_only_because_an_event_may_idle_gets_a_warning() {
    let model = |kind, step| {
        format!(
            "world {{ var n: 0..2 = 0; {kind} toss when n < 2 {{ random {{ 0.5 => {{ {step} }} else => {{}} }} }} }}
            query slowest: Emax(1, n == 2);"
        )
    };
    assert_says(&expect(&model("event", "n := n + 1;"), &["W503"]).stderr, "is infinite because");
    expect(&model("urgent event", "n := n + 1;"), &[]);
    expect(&model("event", "n := 1;"), &[]);
}

#[test]
fn a_strategy_is_about_later_ticks_and_no_fairness_would_help_it() {
    let model = "world { var done: bool = false; event finish { done := true; } }
        agent a { var on: bool = false; program { on := any; } }";
    expect(&format!("{model} check c: can(eventually(a.on), a);"), &[]);
    assert!(!text_report(&format!("{model} check c: can(eventually(done), a);")).contains("fair"));
}
