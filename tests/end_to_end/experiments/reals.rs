//! Real numbers in `check`, and weighted draws.

use super::{assert_near, on_log};
use crate::cli::{assert_contains, document};
use crate::support::check;

#[test]
fn check_answers_what_no_real_can_affect() {
    let outcome = check(
        "param rate: 0.0..1.0;
        world {
          var level: real = 1; var low: bool = false; var lit: bool = true;
          every tick { level := level * rate; low := level < 0.5; }
        }
        check stays_lit: AG lit;
        check stays_high: AG not low;",
        &[],
    );
    assert_eq!(
        [outcome.verdicts("stays_lit"), outcome.verdicts("stays_high")],
        [["holds"], ["unknown"]]
    );
    assert_eq!(outcome.status, 3);
    assert_contains(&outcome.result("stays_high").to_string(), "it depends on the");
}

#[test]
fn a_weighted_draw_is_exact_without_reals() {
    let outcome = check(
        "world { var n: 0..4 = 0; every tick { if n == 0 { random k in 1..4 where k != 2 by k { n := k; } } } }
        check three_eighths: Pmax(eventually(n == 3)) == 3 / 8;",
        &[],
    );
    assert_eq!(outcome.verdicts("three_eighths"), ["holds"]);
}

#[test]
fn a_softmax_neither_overflows_nor_loses_an_unlikely_choice() {
    let source = "param beta: 0.0..100000.0;
        agent rat {
          var arm: 0..1 = 0; var value[a: 0..1]: real = 1 + a;
          program { random a in 0..1 by exp(beta * value[a]) { arm := a; } }
        }";
    let report = document(&on_log("fit", source, "rat.arm\n1\n0\n", &["--set", "beta=5000"]));
    assert_near(&report["fits"][0]["log_likelihood"], -5000.0, 1e-6);
}

#[test]
fn a_count_may_be_a_param() {
    let source = "param span: 1..2;
        world { var t: 0..3 = 0; every tick { t := min(3, t + 1); } }
        query remembers: AG (t == 2 -> once(t == 0, span));";
    assert_eq!(check(source, &[]).verdicts("remembers"), ["fails", "holds"]);
}
