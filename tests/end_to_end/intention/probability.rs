use serde_json::Value;

use super::assert_close;
use crate::support::{Outcome, check, run};

/// The bounds are as close as promised, and hold the true value, but for its own rounding.
#[track_caller]
fn assert_encloses(case: &Value, expected: f64) {
    let (lower, upper) = (case["lower"].as_f64().unwrap(), case["upper"].as_f64().unwrap());
    let rounding = expected.abs() * 1e-13;
    assert!(
        lower - rounding <= expected && expected <= upper + rounding,
        "{case} lacks {expected}"
    );
    assert!(upper - lower <= 1e-6, "{case}");
    assert_close(&case["value"], expected);
}

#[track_caller]
fn assert_values(model: &str, expected: &[(&str, f64)]) {
    let query = |(at, (formula, _)): (usize, &(&str, f64))| format!("query q{at}: {formula};\n");
    let queries: String = expected.iter().enumerate().map(query).collect();
    let outcome = check(&format!("{model}\n{queries}"), &[]);
    assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
    for (at, (_, expected)) in expected.iter().enumerate() {
        assert_encloses(&outcome.result(&format!("q{at}"))["cases"][0], *expected);
    }
}

fn example(name: &str, options: &[&str]) -> Outcome {
    let outcome =
        run(&[&["check", &format!("examples/{name}.agent"), "--format=json"], options].concat());
    assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
    outcome
}

#[test]
fn knuth_and_yaos_die_is_fair() {
    let outcome = example("die", &[]);
    for face in ["one", "two", "three", "four", "five", "six"] {
        assert_encloses(&outcome.result(face)["cases"][0], 1.0 / 6.0);
    }
    assert_eq!(outcome.verdicts("fair_six"), ["holds"]);
    assert_encloses(&outcome.result("within_three_tosses")["cases"][0], 0.75);
}

#[test]
fn the_haddad_monmege_chain_gives_its_bias_however_slowly_it_mixes() {
    for size in ["N=20", "N=100", "N=2000"] {
        let outcome = example("haddad_monmege", &["--set", size]);
        assert_encloses(&outcome.result("left_end")["cases"][0], 0.7);
        assert_eq!(outcome.verdicts("is_p"), ["holds"]);
    }
}

#[test]
fn a_gambler_who_picks_the_odds_is_ruined_as_the_closed_form_says() {
    let model = "world { var x: 0..200 = 100;
      every tick { if x in 1..199 { choose { true => { bet(0.49); } true => { bet(0.5); } true => { bet(0.505); } } } } }
      procedure bet(p: real) { random { p => { x := x + 1; } else => { x := x - 1; } } }";
    let wins = |p: f64| 1.0 / (1.0 + ((1.0 - p) / p).powi(100));
    assert_values(
        model,
        &[("Pmin(eventually(x == 200))", wins(0.49)), ("Pmax(eventually(x == 200))", wins(0.505))],
    );
}

/// Every step is a fair one, so `x` is a martingale whatever is chosen.
#[test]
fn a_slowly_mixing_grid_with_choices_is_solved() {
    let model = "world { var x: 0..30 = 10; var y: 0..9 = 0;
      every tick { if x in 1..29 {
        choose { true => { y := (y + 1) mod 10; } true => { y := (y + x) mod 10; } }
        random { 0.001 * (y + 1) => { x := x + 1; } 0.001 * (y + 1) => { x := x - 1; } else => {} } } } }";
    assert_values(
        model,
        &[("Pmin(eventually(x == 30))", 1.0 / 3.0), ("Pmax(eventually(x == 30))", 1.0 / 3.0)],
    );
}

#[test]
fn a_policy_may_stay_in_an_end_component_or_leave_by_its_best_exit() {
    let model = "world { var room: 0..2 = 0; var end: {none, won, lost} = none;
      event walk when end == none { room := (room + 1) mod 3; }
      event leave when end == none { random { 0.2 + 0.25 * room => { end := won; } else => { end := lost; } } } }";
    let expected = [
        ("Pmax(eventually(end == won))", 0.7),
        ("Pmin(eventually(end == won))", 0.0),
        ("Pmin(always(end != lost))", 0.2),
        ("Pmax(always(end != lost))", 1.0),
        ("Pmax(room < 2 until end == won)", 0.45),
        ("Pmax(eventually(end == won, 0))", 0.0),
        ("Pmax(eventually(end == won, 1))", 0.2),
        ("Pmax(eventually(end == won, 2))", 0.45),
        ("Pmax(eventually(end == won, 4000000000))", 0.7),
    ];
    assert_values(model, &expected);
}

#[test]
fn a_choice_sees_the_earlier_draws_of_its_tick_and_not_the_later() {
    let model = |order: &str| {
        format!(
            "world {{ var coin: bool = false; var guess: bool = true; var done: bool = false;
               every tick {{ if not done {{ {order} done := true; }} }} }}
             procedure toss() {{ random {{ 0.25 => {{ coin := true; }} else => {{}} }} }}"
        )
    };
    let [least, greatest] =
        ["Pmin(eventually(coin == guess))", "Pmax(eventually(coin == guess, 1))"];
    assert_values(&model("toss(); guess := any;"), &[(least, 0.0), (greatest, 1.0)]);
    assert_values(&model("guess := any; toss();"), &[(least, 0.25), (greatest, 0.75)]);
}

#[test]
fn a_state_in_the_middle_of_a_tick_does_not_count() {
    let model = "world { var x: 0..2 = 0;
      every tick { random { 0.5 => { x := 1; } else => {} } maybe { x := 2; } if x == 1 { x := 0; } } }";
    assert_values(model, &[("Pmax(eventually(x == 1))", 0.0)]);
}

#[test]
fn initial_values_are_among_the_choices() {
    let model = "world { var skill: 1..9 = any; init skill in 2..7; var shot: {none, hit, miss} = none;
      every tick { if shot == none { random { skill / 10 => { shot := hit; } else => { shot := miss; } } } } }";
    assert_values(
        model,
        &[("Pmin(eventually(shot == hit))", 0.2), ("Pmax(eventually(shot == hit))", 0.7)],
    );
}

#[test]
fn an_agent_may_draw_and_remember() {
    let model = "world { var rung: 0..3 = 0; }
      agent bot {
        var bold: bool = false;
        action climb { rung := min(3, rung + 1); }
        program {
          if not bold { random { 0.5 => { bold := true; } else => {} } }
          if bold and not previously(performs(climb)) { do climb; } } }";
    // It must turn bold by tick 1 to climb twice by tick 4, and at tick 0 it has not yet acted.
    let expected = [
        ("Pmin(eventually(rung == 2, 4))", 0.75),
        ("Pmax(eventually(bot.performs(climb), 0))", 0.5),
    ];
    assert_values(model, &expected);
}

const COIN: &str = "world { var side: {up, heads, tails} = up;
  every tick { if side == up { random { 1 / 3 => { side := heads; } else => { side := tails; } } } } }
  def p = Pmax(eventually(side == heads));";

#[test]
fn comparisons_that_no_bounds_settle_are_exact() {
    let checks = "check equal: p == 1 / 3; check below: p < 1 / 3; check above: p > 0.33333333333333333333;
      check sum: p + Pmin(eventually(side == tails)) == 1; check soon: Pmin(eventually(side == heads, 1)) >= 1 / 3;";
    let outcome = check(&format!("{COIN} {checks}"), &[]);
    let verdicts =
        ["equal", "below", "above", "sum", "soon"].map(|name| outcome.verdicts(name).concat());
    assert_eq!(verdicts, ["holds", "fails", "holds", "holds", "holds"]);
    assert_eq!(outcome.status, 1);
}

#[test]
fn a_query_may_compute_with_probabilities() {
    assert_values(
        COIN,
        &[("100 * p - 50", -50.0 / 3.0), ("floor(3 * p)", 1.0), ("abs(p - 0.5) * p", 1.0 / 18.0)],
    );
}

#[test]
fn each_case_has_its_own_probability() {
    let source = "param n: 1..3; world { var side: {up, heads, tails} = up;
      every tick { if side == up { random { n / 4 => { side := heads; } else => { side := tails; } } } } }
      query p: Pmin(eventually(side == heads)); check often: Pmin(eventually(side == heads)) >= 0.5;";
    let outcome = check(source, &[]);
    for n in 1..=3 {
        let case = &outcome.result("p")["cases"][n - 1];
        assert_eq!(case["params"]["n"], n);
        assert_encloses(case, n as f64 / 4.0);
    }
    assert_eq!(outcome.verdicts("often"), ["fails", "holds", "holds"]);
}

#[test]
fn weights_that_do_not_sum_to_one_are_a_fault_at_their_line() {
    let source = "world { var x: 0..2 = 0;\nevery tick {\nrandom { 0.5 => { x := 1; } 0.4 => { x := 2; } } } }
      query p: Pmax(eventually(x == 1));";
    let outcome = super::folder(source, &[]).run(&["check", "main.agent"]);
    assert_eq!(outcome.status, 1);
    let text = outcome.stdout + &outcome.stderr;
    assert!(text.contains("sum to 0.9") && text.contains("main.agent:3"), "{text}");
}

#[test]
fn a_limit_gives_unknown() {
    let source = "world { var x: 0..999999999 = 0;
      every tick { random { 0.5 => { x := min(999999999, x + 1); } else => { x := 0; } } } }
      query p: Pmax(eventually(x == 999999999));";
    for limit in [["--timeout", "1"], ["--memory", "100"]] {
        let outcome = check(source, &limit);
        assert_eq!((outcome.status, outcome.verdicts("p").concat()), (3, "unknown".to_owned()));
    }
}
