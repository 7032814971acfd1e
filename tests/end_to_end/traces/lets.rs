//! `--why` goes on through whatever holds a value for later.

use super::told;
use crate::cli::assert_contains;

fn why(members: &str) -> String {
    let source = format!(
        "world {{ var heat: 0..9 = 8; var wet: bool = false; }}
         def high(n: 0..9) = n > 5;
         agent fan {{ sees heat, wet; action spin {{}} {members} }}"
    );
    told("simulate", &source, &["--why", "--ticks", "1"])
}

#[test]
fn a_let_gives_the_facts_behind_it() {
    for (program, reason) in [
        ("let hot = heat > 5; if hot { do spin; }", "`hot` held: it saw heat = 8"),
        ("let a = heat / 2; let b = a + 1; if b > 4 { do spin; }", "held: it saw heat = 8"),
        ("let hot = heat > 5; if wet or hot { do spin; }", "held: it saw heat = 8 ("),
        ("let hot = heat > 5; if hot and not wet { do spin; }", "it saw heat = 8"),
        ("let cold = heat < 5; if cold {} else { do spin; }", "did not hold: it saw heat = 8"),
        ("let h = heat; if high(h) { do spin; }", "high(h) was true and it saw heat = 8"),
    ] {
        assert_contains(&why(&format!("program {{ {program} }}")), reason);
    }
}

#[test]
fn a_let_keeps_the_value_and_the_cause_from_when_it_ran() {
    let text =
        why("var n: 0..2 = 0; program { n := 1; let old = n; n := 2; if old == 1 { do spin; } }");
    assert_contains(&text, "fan.n was 1");
    assert_contains(&text, "fan.n became 1 at tick 0");
    assert!(!text.contains("became 2"), "{text}");
}

#[test]
fn an_assignment_gives_the_facts_behind_its_value() {
    let text =
        why("var on: bool = false; program { let hot = heat > 5; on := hot; if on { do spin; } }");
    assert_contains(&text, "fan.on became true at tick 0: it saw heat = 8");
}

#[test]
fn a_sight_that_is_lacking_is_told_by_its_value() {
    let source = "world { var food: bool = true; var lit: bool = false; }
        agent cat { sees food when lit; action hunt {}
          program { if not observed(not food) { do hunt; } } }";
    assert_contains(&told("simulate", source, &["--why"]), "it did not see food = false");
}
