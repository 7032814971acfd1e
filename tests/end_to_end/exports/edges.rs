//! Types of one value, reserved words and numbers that are too large.

use super::emit;
use crate::cli::{assert_contains, assert_refused, assert_status};
use crate::support::{Folder, text_of};

const ONE_VALUE: &str = "param sole: 3..3;
    world {
      var turn: 0..0 = 0; var mode: {only} = only; var top: 2147483647..2147483647 = any;
      every tick { turn := (turn + 1) mod 1; mode := any; }
    }
    agent a[i: 1..1] { sees turn unreliably; var held: 3..3 = sole; program { held := any; } }
    check in_turn: AG (turn == 0 and mode == only);";

#[test]
fn smv_defines_what_has_one_value_and_never_assigns_to_it() {
    let smv = emit("smv", ONE_VALUE).stdout;
    for (name, value) in [("sole", "3"), ("turn", "0"), ("mode", "only"), ("a_1_held", "3")] {
        assert_contains(&smv, &format!("\n  {name} := {value};"));
        for misuse in [format!("  {name} : "), format!("({name}) :=")] {
            assert!(!smv.contains(&misuse), "{smv}");
        }
    }
    assert_contains(&smv, "CONSTANTS only;");
}

#[test]
fn prism_has_no_range_of_one_value() {
    let prism = emit("prism", ONE_VALUE).stdout;
    let ranges = prism.lines().filter_map(|line| line.split_once(" : [")?.1.split_once(']'));
    let ranges: Vec<_> = ranges.filter_map(|(range, _)| range.split_once("..")).collect();
    assert!(ranges.len() >= 5, "{prism}");
    for (low, high) in ranges {
        assert!(low.parse::<i32>().unwrap() < high.parse().unwrap(), "{prism}");
    }
    assert_contains(&prism, "top : [2147483646..2147483647] init 2147483647;");
}

#[test]
fn reserved_words_are_renamed() {
    let list = text_of("tests/peers/reserved_words.txt");
    let words: Vec<&str> = list.lines().skip(1).flat_map(str::split_whitespace).collect();
    let variables: String = words.iter().map(|word| format!("var {word}: bool = false;")).collect();
    let [smv, prism] =
        ["smv", "prism"].map(|form| emit(form, &format!("world {{ {variables} }}")).stdout);
    let is_renamed = |text: &str, word: &str| text.contains(&format!("\n  {word}_ : bool"));
    assert_contains(&prism, "\n  end_module : bool");
    for word in words.into_iter().filter(|&word| word != "endmodule") {
        assert!(is_renamed(&smv, word) || is_renamed(&prism, word), "{word}");
    }
    for word in ["exactlyOneOf", "atLeastOneOf", "atMostOneOf", "minmax", "Rmaxmin"] {
        assert!(is_renamed(&prism, word), "{word}");
    }
}

#[test]
fn a_weight_does_not_begin_like_storms_empty_update() {
    let source = "param true_odds: 0..1;
        world { var lit: bool = false; every tick { random { true_odds => { lit := true; } else => {} } } }";
    assert_contains(&emit("prism", source).stdout, "-> (true_odds) : ");
}

fn generator(factor: &str) -> String {
    format!(
        "world {{ var seed: 0..99999 = 1;\nevery tick {{ seed := seed * {factor} mod 100000; }} }}"
    )
}

#[test]
fn smv_refuses_a_wide_product_by_name() {
    for factor in ["48271", "1000000000000000"] {
        let outcome = emit("smv", &generator(factor));
        assert_refused(&outcome, &format!("`seed * {factor}` can pass 32 bits"));
        assert_contains(&outcome.stderr, "main.agent:2:");
    }
    assert_refused(&emit("smv", "world { var n: 0..9999999999 = 0; }"), "`n` can pass 32 bits");
}

#[test]
fn prism_warns_only_of_what_doubles_cannot_hold() {
    assert_eq!(emit("prism", &generator("48271")).stderr, "");
    for (source, name) in [
        (generator("1000000000000"), "seed * 1000000000000"),
        (generator("1000000000000000"), "seed * 1000000000000000"),
        ("world { var n: 0..9999999999 = 0; }".to_owned(), "n"),
    ] {
        let arguments = ["compile", "main.agent", "--emit", "prism", "--deny-warnings"];
        let outcome = Folder::with(&[("main.agent", &source)]).run(&arguments);
        assert_status(&outcome, 0);
        assert_contains(&outcome.stdout, "endmodule");
        assert_contains(&outcome.stderr, &format!("[W701]: `{name}` may be too large"));
    }
}
