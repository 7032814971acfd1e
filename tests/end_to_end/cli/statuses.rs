//! The exit status: the first of 2, 1, 3 and 0 that applies.

use super::{BROKEN, FAILING, FAULTY, PASSING, WARNED, assert_contains, assert_status, folder_of};
use crate::support::run;

#[test]
fn every_format_gives_the_same_status() {
    let lamp = "world { var lit: bool = true; var n: 0..1 = 0; }";
    let specifications = [
        (PASSING.to_owned(), 0),
        (WARNED.to_owned(), 0),
        (format!("{lamp} query dark: AG not lit;"), 0),
        (FAILING.to_owned(), 1),
        (format!("{lamp} reach dark: not lit;"), 1),
        (format!("{lamp} query undefined: AG 1 div n == 1;"), 1),
        (FAULTY.to_owned(), 1),
        (BROKEN.to_owned(), 2),
    ];
    for (source, status) in specifications {
        for format in ["text", "json", "sarif", "junit"] {
            let outcome = folder_of(&source).run(&["check", "main.agent", "--format", format]);
            assert_status(&outcome, status);
        }
    }
}

#[test]
fn an_expectation_makes_a_finding_a_check() {
    assert_status(&run(&["check", super::EVERY_KIND, "--only", "blame_the_child"]), 1);
    assert_status(&run(&["check", super::EVERY_KIND, "--only", "breaking"]), 0);
}

#[test]
fn compile_judges_the_text_and_not_the_questions() {
    for (source, status) in [(PASSING, 0), (FAILING, 0), (FAULTY, 0), (BROKEN, 2)] {
        let outcome = folder_of(source).run(&["compile", "main.agent"]);
        assert_status(&outcome, status);
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn denied_warnings_fail_a_run_that_is_otherwise_sound() {
    for (source, status) in [(PASSING, 0), (WARNED, 1), (BROKEN, 2)] {
        let outcome = folder_of(source).run(&["check", "main.agent", "--deny-warnings"]);
        assert_status(&outcome, status);
        assert_eq!(outcome.stderr.contains("--deny-warnings"), source == WARNED);
    }
}

#[test]
fn a_mistaken_command_line_is_invalid() {
    let mistakes: [(&[&str], &str); 12] = [
        (&[], "Usage"),
        (&["chek", "main.agent"], "check"),
        (&["check"], "<PATH>"),
        (&["check", "main.agent", "--stat"], "--stats"),
        (&["check", "main.agent", "--format", "xml"], "junit"),
        (&["check", "main.agent", "--set", "N"], "N=8"),
        (&["check", "main.agent", "--jobs", "0"], "--jobs"),
        (&["check", "main.agent", "--timeout", "nan"], "seconds"),
        (&["check", "main.agent", "--memory", "2G"], "megabytes"),
        (&["check", "main.agent", "--traces", "t", "--no-traces"], "--no-traces"),
        (&["compile", "main.agent", "-o", "out"], "--emit"),
        (&["explain", "E9999"], "agentc explain"),
    ];
    let folder = folder_of(PASSING);
    for (arguments, hint) in mistakes {
        let outcome = folder.run(arguments);
        assert_status(&outcome, 2);
        assert_contains(&outcome.stderr, hint);
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn huge_limits_are_no_limits() {
    let huge = u64::MAX.to_string();
    let options = ["--timeout", "1e300", "--memory", &huge, "--jobs", "1000000", "--seed", &huge];
    assert_status(&folder_of(PASSING).run(&[&["check", "main.agent"], &options[..]].concat()), 0);
}
