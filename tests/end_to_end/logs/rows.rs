//! No row or column of a text log is dropped or guessed at in silence.

use super::{RESTS, codes, monitor, summary};
use crate::cli::{assert_contains, assert_refused, assert_status};

#[test]
fn a_run_may_be_named_with_a_hash() {
    let logs = [
        ("run,rat\n#1,press\n#1,\n#1,press\n", "#1 3 satisfied"),
        ("run,rat\n#a,\n#a,\n#a,press\n", "#a 3 satisfied"),
        ("run,rat\n# 1,press\n# 1,\n# 1,press\n", "# 1 3 satisfied"),
        ("run,rat\n#2,\n#2,\n", "#2 2 satisfied"),
    ];
    for (log, expected) in logs {
        let outcome = monitor(RESTS, log, &[]);
        assert_eq!(summary(&outcome), [expected]);
        assert_eq!(outcome.stderr, "");
    }
    let numbered = monitor(RESTS, "trial,rat\n#1,press\n#2,\n#3,press\n", &[]);
    assert_eq!(summary(&numbered), ["1 3 satisfied"]);
    let coded = format!("{RESTS} log box {{ light: \"light\" {{ \"#\" => true }}; }}");
    assert_eq!(
        summary(&monitor(&coded, "light,rat\n#,press\n#,\n#,press\n", &[])),
        ["1 3 satisfied"]
    );
}

#[test]
fn a_comment_is_skipped_and_a_doubtful_one_gets_a_warning() {
    let logs = [
        "run,rat\n1,press\n# a pause\n#pause\n# a pause,\n1,press\n",
        "run,tick,rat\n1,0,press\n#2,,\n1,1,press\n",
        "light,rat\n1,press\n#pause,\n1,press\n",
        "rat\npress\n# a pause\npress\n",
    ];
    for log in logs {
        let outcome = monitor(RESTS, log, &[]);
        assert_eq!(summary(&outcome), ["1 2 violated"]);
        assert_eq!(outcome.stderr, "");
    }
    assert_eq!(codes(&monitor(RESTS, "run,rat\nA,press\n#B,\n", &[])), ["W406"]);
}

#[test]
fn an_error_value_is_no_comment() {
    assert_refused(&monitor(RESTS, "light,rat\n1,\n#DIV/0!,\n", &[]), "a spreadsheet's error");
    assert_refused(&monitor(RESTS, "tick,rat\n0,\n#REF!,\n", &[]), "a spreadsheet's error");
    assert_eq!(summary(&monitor(RESTS, "light,rat\n1,\n#n/a,\n", &[])), ["1 2 satisfied"]);
    assert_eq!(codes(&monitor(RESTS, "run,rat\n#REF!,press\n", &[])), ["W401"]);
}

#[test]
fn a_blank_first_row_gets_a_warning_that_fails_no_pipeline() {
    let outcome = monitor(RESTS, "rat\n\npress\n", &["--deny-warnings"]);
    assert_eq!(codes(&outcome), ["W401"]);
    assert_status(&outcome, 0);
}

#[test]
fn a_declaration_that_nearly_applies_gets_a_warning() {
    let declared = |lines: &str| format!("{RESTS} log box {{ {lines} }}");
    let misspelt = declared("light: \"Light\" { \"1\" => false }; rat: \"Ratt\";");
    let outcome = monitor(&misspelt, "Light,Rat\n1,press\n", &["--deny-warnings"]);
    assert_eq!(codes(&outcome), ["W402"]);
    assert_contains(&outcome.stderr, "the header nearest to `Ratt` is `Rat`");
    assert_status(&outcome, 0);
    assert_eq!(codes(&monitor(&misspelt, "Light\n1\n", &[])), ["W402"]);

    let lab = declared("run: \"Animal\"; light: \"Light\" { \"1\" => false }; rat: \"Lever\";");
    assert_eq!(monitor(&lab, "run,light,rat\nA,1,press\n", &[]).stderr, "");
    let both = format!("{misspelt} log lamp {{ light: \"Light\"; }}");
    assert_eq!(codes(&monitor(&both, "Light,Rat\n1,press\n", &[])), ["W402"]);
}

#[test]
fn the_row_names_of_r_are_named_as_the_cause() {
    for last in ["\"press\"", "\"\""] {
        let log = format!("\"light\"\t\"rat\"\n\"1\"\tTRUE\t{last}\n\"2\"\tFALSE\t\"press\"\n");
        assert_refused(&monitor(RESTS, log, &[]), "row.names = FALSE");
    }
    assert_eq!(monitor(RESTS, "tick,rat\n0,press,\n1,,\n", &[]).stderr, "");
}

#[test]
fn another_separator_is_named_as_the_cause() {
    let logs = [
        ("light rat\ntrue press\n", "run.csv:1:1: spaces separate"),
        ("\"light\" \"rat\"\n\"1\" TRUE \"press\"\n", "spaces separate"),
        ("Week 3\nnotes    rat\nslow     press\n", "run.csv:2:1: spaces separate"),
        ("light:rat\ntrue:press\n", "colons separate"),
    ];
    for (log, cause) in logs {
        assert_refused(&monitor(RESTS, log, &[]), cause);
    }
}

#[test]
fn many_unknown_columns_share_a_warning_but_a_misspelling_has_its_own() {
    let bins: String = (1..=120).map(|bin| format!(",bin_{bin}")).collect();
    let outcome = monitor(RESTS, format!("rat{bins},ligt\npress{}\n", ",0".repeat(121)), &[]);
    assert_eq!(codes(&outcome), ["W400", "W400"]);
    assert_contains(&outcome.stderr, "120 columns are not in the specification");
    assert_contains(&outcome.stderr, "did you mean `light`");
}
