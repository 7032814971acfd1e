//! Cells that read well alone, but not beside the rest of their column. The data are invented.

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};

use super::{RESTS, codes, groups, monitor, runs};
use crate::cli::{assert_contains, assert_refused, assert_status};
use crate::support::Folder;

const QUICK: &str = "world { var rt: real = any; every tick { rt := any; } }
    check quick: AG rt < 1000;";

#[test]
fn a_separator_that_may_group_thousands_is_not_read_as_a_decimal_mark() {
    for log in [
        "tick,rt\n0,850.5\n1,\"1,250\"\n",
        "tick,rt\n0,\"1,250\"\n1,850.5\n",
        "tick;rt\n0;1.250\n1;980,5\n",
    ] {
        assert_refused(&monitor(QUICK, log, &[]), "may have a thousands separator");
    }
    assert_eq!(codes(&monitor(QUICK, "tick,rt\n0,850\n1,\"1,250\"\n", &[])), ["W401"]);
    assert_eq!(codes(&monitor(QUICK, "tick;rt\n0;850\n1;1.250\n", &[])), ["W401"]);
    for log in ["tick;rt\n0;1,250\n", "tick,rt\n0,1.250\n", "tick,rt\n0,\"1,250\"\n1,\"0,5\"\n"] {
        assert_eq!(monitor(QUICK, log, &[]).stderr, "");
    }
}

#[test]
fn a_duration_is_not_read_as_a_clock() {
    let mut book = Workbook::new();
    let (sheet, minutes) = (book.add_worksheet(), Format::new().set_num_format("mm:ss"));
    sheet.write(0, 0, "rt").unwrap();
    for (row, minute) in [(1, 15), (2, 20)] {
        let time = ExcelDateTime::from_hms(0, minute, 0).unwrap();
        sheet.write_with_format(row, 0, &time, &minutes).unwrap();
    }
    assert_refused(&monitor(QUICK, book.save_to_buffer().unwrap(), &[]), "could be a duration");
    assert_refused(&monitor(QUICK, "rt\n1500\n2026-03-02\n", &[]), "both a number");
    assert_eq!(codes(&monitor(QUICK, "run,rt\nA,23:10:00\nB,00:20:00\n", &[])), ["W401"]);
    let clock = format!("{QUICK} log box {{ rt: \"rt\" as \"%H:%M:%S\"; }}");
    for (source, log) in [(QUICK, "rt\n00:00:00\n00:20:00\n"), (&clock, "rt\n00:15:00\n00:35:00\n")]
    {
        let outcome = monitor(source, log, &[]);
        assert_eq!(groups(&runs(&outcome)[0], "quick")[0]["verdict"], "violated");
        assert_eq!(outcome.stderr, "");
    }
}

#[test]
fn totals_and_notes_at_the_foot_get_a_warning() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write(0, 0, "rt").unwrap().write_column(1, 0, [600, 700]).unwrap();
    sheet.write(3, 0, Formula::new("=SUM(A2:A3)").set_result("1300")).unwrap();
    let totals = monitor(QUICK, book.save_to_buffer().unwrap(), &[]);
    assert_contains(&totals.stderr, "looks like a row of totals");
    let noted = format!("{RESTS} log box {{ rat: \"rat\"; ignore: \"note\"; }}");
    for (log, expected) in [
        ("rat,note\npress,\n,Total:\n", vec!["W401"]),
        ("rat,note\npress,\n,ended early\n,see the book\n", vec!["W401"]),
        ("rat,note\npress,\n,camera off\npress,\n", vec![]),
        ("rat,note\npress,1\n,2\n", vec![]),
        ("rat,note\npress,read\n,count\npress,count\n", vec![]),
    ] {
        let outcome = monitor(&noted, log, &["--deny-warnings"]);
        assert_eq!(codes(&outcome), expected, "{log}");
        assert_status(&outcome, 0);
    }
}

#[test]
fn a_misspelt_value_of_keep_gets_a_warning() {
    let log = "rat,event\npress,Left\npress,Right\n,Day 1\n";
    for (values, expected) in [
        (r#"in {"Lft", "Right"}"#, vec!["W402"]),
        (r#"not in {"Rihgt"}"#, vec!["W402"]),
        (r#"in {"left", "Right", "Pellet", "Day 2", "Upright"}"#, vec![]),
    ] {
        let source = format!("{RESTS} log box {{ keep: \"event\" {values}; }}");
        assert_eq!(codes(&monitor(&source, log, &[])), expected, "{values}");
    }
}

#[test]
fn the_column_of_a_continuous_param_is_not_passed_over_in_silence() {
    let source = format!("param dose: 0.0..9.0; {RESTS}");
    assert_eq!(codes(&monitor(&source, "run,dose,rat\nA,0.5,\nB,2,\n", &[])), ["W400"]);
    assert_eq!(codes(&monitor(&source, "dose,rat\n0.5,\n", &["--set", "dose=9"])), ["W400"]);
    assert_eq!(monitor(&source, "dose,rat\n0.5,\n", &["--set", "dose=0.5"]).stderr, "");
}

#[test]
fn a_check_of_tick_0_alone_and_a_log_named_twice_fail_no_pipeline() {
    let source = format!("{RESTS} check pressed: light -> rat.performs(press);");
    let folder = Folder::with(&[("main.agent", &source), ("run.csv", "light,rat\n0,\n1,\n")]);
    let outcome = folder.run(&["monitor", "main.agent", "run.csv", "./run.csv", "--deny-warnings"]);
    ["W001", "W407"].into_iter().for_each(|code| assert_contains(&outcome.stderr, code));
    assert_status(&outcome, 0);
}

#[test]
fn thousands_are_read_where_they_can_be_nothing_else() {
    for (cell, value) in [
        ("1,250.5", "1250.5"),
        ("-1.250,5", "-1250.5"),
        ("1 250,5", "1250.5"),
        ("1,250,000", "1250000"),
    ] {
        let source = format!("{QUICK} check exact: AG rt == {value};");
        let outcome = monitor(&source, format!("tick\trt\n0\t{cell}\n"), &[]);
        assert_eq!(groups(&runs(&outcome)[0], "exact")[0]["verdict"], "satisfied", "{cell}");
    }
    assert_refused(&monitor(QUICK, "tick\trt\n0\t12,50.5\n", &[]), "is not a number");
}

#[test]
fn the_headers_on_offer_name_each_counter_once_and_every_variable() {
    let source = "world { var lit: bool = any; } agent log { var kept: bool = false; }
        check dark: AG not lit;";
    let outcome = monitor(source, "north,south\n1,2\n", &[]);
    assert_refused(&outcome, "a header may be `lit`, `log.kept`, `log`, `run` or `tick`;");
}
