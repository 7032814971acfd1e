//! The meaning of the core language. Every `check` and `reach` of a file in `cases` must hold, for
//! reasons that can be read off the file.

mod mistakes;

use crate::cli::{assert_contains, assert_status, files_below, items, shell};
use crate::support::{Folder, check, repository, run};

#[test]
fn every_case_holds_on_both_engines() {
    let files = files_below(&repository().join("tests/end_to_end/language/cases"));
    assert!(!files.is_empty());
    for (path, engine) in files.iter().flat_map(|path| [(path, "auto"), (path, "plain")]) {
        // The library's own operators take minutes on its many plans.
        let engine = if engine == "plain" && path.ends_with("schedules.agent") {
            "explicit"
        } else {
            engine
        };
        assert_status(&run(&["check", path.to_str().unwrap(), "--engine", engine]), 0);
    }
}

#[test]
fn each_kind_of_fault_is_found_with_a_shortest_run() {
    let faults = [
        ("n := n * 2;", 3, "outside"),
        ("n := 1 - n;", 3, "outside"),
        ("cell[n] := true;", 3, "index"),
        ("let x = 1 / (n - 2);", 3, "zero"),
        ("let x = 1 mod (n - 1);", 2, "zero"),
        ("let x = pow(1 - n, 0.5);", 3, "pow"),
        ("small(n);", 3, "outside"),
        ("random { n / 2 => {} 1 => {} }", 2, "sum"),
        ("random { 1 - n => {} else => {} }", 3, "negative"),
    ];
    for (statement, tick, word) in faults {
        let source = format!(
            "procedure small(k: 0..1) {{}}
             world {{ var clock: 0..3 = 0; var n: 0..3 = 0; var cell[k: 0..1]: bool = false;
               every tick {{ n := clock; {statement} clock := min(clock + 1, 3); }} }}
             check c: AG true;"
        );
        let outcome = check(&source, &[]);
        assert_status(&outcome, 1);
        assert_eq!(outcome.verdicts("c"), ["skipped"]);
        let case = &outcome.result("fault")["cases"][0];
        assert_eq!(items(&case["trace"]["states"]).len(), tick + 1, "{statement}");
        assert_contains(&case.to_string(), word);
    }
}

#[test]
fn an_outer_guard_does_not_protect_the_operand_of_a_past_operator() {
    let source = "world { var n: 0..1 = any; } query q: AG (n != 0 -> once(1 / n == 1));";
    assert_status(&check(source, &[]), 1);
}

#[test]
fn set_takes_each_type_of_const() {
    let source = "type T = {a, b}; const I = 1; const R = 0.5; const B = false; const E = a; const J = I + 1;
                  check c: J == -2 and R == 2 and B and E == b;";
    assert_status(
        &check(source, &["--set", "I=-3", "--set", "R=2", "--set", "B=true", "--set", "E=b"]),
        0,
    );
}

#[test]
fn a_name_that_is_set_to_different_values_gets_the_last_and_a_warning() {
    let source = "type T = {a, b}; const R = 0.5; param p: T; check c: AG (R == 2 and p == b);";
    let with = |all: &str| {
        check(source, &all.split(' ').flat_map(|each| ["--set", each]).collect::<Vec<_>>())
    };
    let different = with("R=1 p=a R=2 p=b");
    assert_status(&different, 0);
    assert_eq!(different.codes(), ["W902", "W902"]);
    assert_contains(&different.stdout, "`--set R=2` overrides `--set R=1`");
    assert_contains(&different.stdout, "`--set p=b` overrides `--set p=a`");
    let equal = with("R=2.0 p=T.b R=2 p=b");
    assert_status(&equal, 0);
    assert!(equal.codes().is_empty(), "{}", equal.stdout);
}

#[cfg(unix)]
#[test]
fn every_command_warns_of_a_name_that_is_set_twice() {
    let source = "const N = 1; world { var x: 0..3 = N; } check c: AG x == 2;";
    let folder = Folder::with(&[("main.agent", source), ("log.csv", "tick,x\n0,2\n")]);
    for command in ["check", "compile", "simulate", "monitor"] {
        let log = if command == "monitor" { "log.csv" } else { "" };
        let outcome =
            shell(&folder, &format!("agentc {command} main.agent {log} --set N=1 --set N=2"));
        assert_status(&outcome, 0);
        assert_eq!(outcome.stderr.matches("warning[W902]").count(), 1, "{command}");
    }
}

const SLEEPER: &str = "
    world { var won: bool = false; every tick { if a.awake { random { 0.5 => { won := true; } else => {} } } } }
    interleaved agent a { action go {} program { do go; } }";

#[test]
fn probabilities_read_awake() {
    let questions = "check most: Pmax(eventually(won, 2)) == 0.75;
        check least: Pmin(eventually(a.awake)) == 0;
        check same: Pmin(always(a.awake <-> a.performs(go))) == 1;";
    assert_status(&check(&format!("{SLEEPER} {questions}"), &[]), 0);
}

#[test]
fn the_monitor_reads_awake_from_its_column() {
    let source = format!("{SLEEPER} check up: AG a.awake;");
    for (last, status) in [("true,go", 0), ("false,", 1)] {
        let log = format!("a.awake,a\ntrue,go\n{last}\n");
        let folder = Folder::with(&[("main.agent", &*source), ("log.csv", &log)]);
        assert_status(&folder.run(&["monitor", "main.agent", "log.csv"]), status);
    }
}
