//! Workbooks as people lay them out. The data are invented.

use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use super::{RESTS, codes, monitor, runs, summary};
use crate::cli::{assert_contains, assert_refused, assert_status};
use crate::support::{Folder, Outcome};

/// Rows end at `/`, and cells at `,`. An empty cell is not written.
fn sheet(name: &str, rows: &str) -> Worksheet {
    let mut sheet = Worksheet::new();
    sheet.set_name(name).unwrap();
    for (row, cells) in (0..).zip(rows.split('/')) {
        for (column, text) in (0..).zip(cells.split(',')).filter(|(_, text)| !text.is_empty()) {
            sheet.write(row, column, text).unwrap();
        }
    }
    sheet
}

fn saved(sheets: impl IntoIterator<Item = Worksheet>) -> Vec<u8> {
    let mut book = Workbook::new();
    sheets.into_iter().for_each(|sheet| book.push_worksheet(sheet));
    book.save_to_buffer().unwrap()
}

fn judged(sheets: impl IntoIterator<Item = Worksheet>) -> Outcome {
    monitor(RESTS, saved(sheets), &["--deny-warnings"])
}

/// Each range is its first row and column, its last row and column, and its text.
fn merged(rows: &str, ranges: &[(u32, u16, u32, u16, &str)]) -> Outcome {
    let mut sheet = sheet("Trials", rows);
    for &(top, left, bottom, right, text) in ranges {
        sheet.merge_range(top, left, bottom, right, text, &Format::new()).unwrap();
    }
    judged([sheet])
}

#[test]
fn each_cell_of_a_merged_range_has_its_value() {
    let cases = [
        (merged("tick,rat/0/1/2", &[(1, 1, 2, 1, "press")]), "1 3 violated"),
        (merged("rat", &[(1, 0, 3, 0, "press")]), "1 3 violated"),
        (merged("run,rat/,press//,press", &[(1, 0, 3, 0, "A")]), "A 3 satisfied"),
        (merged("light,rat/1,press//1,press", &[(2, 0, 2, 1, "?")]), "1 3 undetermined"),
        (merged("light,rat", &[(1, 0, 2, 1, "?")]), "1 2 undetermined"),
    ];
    for (outcome, expected) in cases {
        assert_eq!(summary(&outcome), [expected]);
        assert_eq!(outcome.stderr, "");
    }
}

#[test]
fn merged_titles_headers_and_comments_make_no_rows() {
    let outcomes = [
        merged("//light,rat/1,press", &[(0, 0, 1, 1, "Week 3")]),
        merged("//1,press", &[(0, 0, 1, 0, "light"), (0, 1, 1, 1, "rat")]),
        merged("Box/light/1,press,1", &[(0, 1, 1, 1, "rat"), (0, 2, 1, 2, "run")]),
        merged("light/1,press", &[(0, 1, 0, 2, "rat")]),
        merged("light,rat//1,press", &[(1, 0, 1, 1, "# warm-up")]),
        merged("/,light,rat/,1,press", &[(0, 1, 0, 2, "Week 3")]),
        merged("tick,rat", &[(1, 0, 2, 0, "0"), (1, 1, 2, 1, "press")]),
    ];
    for outcome in outcomes {
        assert_eq!(summary(&outcome), ["1 1 satisfied"]);
        assert_eq!(outcome.stderr, "");
    }
    let noted = merged("rat,notes/press", &[(1, 1, 5, 1, "slow")]);
    assert_eq!(summary(&noted), ["1 1 satisfied"]);
}

#[test]
fn a_visible_sheet_wins_and_a_hidden_one_is_called_hidden() {
    for hide in [Worksheet::set_hidden, Worksheet::set_very_hidden] {
        let beside = |rows| {
            let (mut old, mut trials) =
                (sheet("Old", "light,rat/1,press/1,press"), sheet("Trials", rows));
            hide(&mut old, true);
            trials.set_active(true);
            judged([old, trials])
        };
        let outcome = beside("light,rat/1,press");
        assert_eq!(summary(&outcome), ["1 1 satisfied"]);
        assert_contains(&outcome.stderr, "the hidden sheet `Old` is not read");
        assert_eq!(codes(&beside("Notes")), ["W404"]);
    }
}

#[test]
fn a_blank_row_or_a_narrow_sheet_gets_a_warning_that_fails_no_pipeline() {
    let cases = [
        (judged([sheet("Trials", "run,rat/A,press//A")]), ":3:1: this blank row"),
        (judged([sheet("Day 1", "rat/press"), sheet("Day 2", "rat/press")]), "`Day 2` is not read"),
    ];
    for (outcome, words) in cases {
        assert_eq!(codes(&outcome), ["W401"]);
        assert_contains(&outcome.stderr, words);
        assert_status(&outcome, 0);
    }
    assert_eq!(judged([sheet("Trials", "tick,rat/0,press//1")]).stderr, "");
}

#[test]
fn a_hidden_row_is_read() {
    let mut trials = sheet("Trials", "light,rat/1,press/1/1,press");
    trials.set_row_hidden(2).unwrap();
    assert_eq!(summary(&judged([trials])), ["1 3 satisfied"]);
}

#[test]
fn dates_times_and_durations_name_runs() {
    // Day 46,023 is the first of January 2026.
    let cells = [
        (46083.0, "dd/mm/yyyy", "2026-03-02"),
        (46083.375, "yyyy-mm-dd hh:mm", "2026-03-02 09:00:00"),
        (46_083.999_999_999, "yyyy-mm-dd hh:mm", "2026-03-03"),
        (0.5 + 0.25 / 86400.0, "hh:mm:ss.000", "12:00:00.250"),
        (1.5, "[h]:mm", "36:00:00"),
    ];
    for (days, format, name) in cells {
        let mut trials = sheet("Trials", "run,rat/,press");
        trials.write_with_format(1, 0, days, &Format::new().set_num_format(format)).unwrap();
        assert_eq!(runs(&judged([trials]))[0]["name"], name);
    }
    let from_1904 = monitor(RESTS, include_bytes!("dates_from_1904.xlsx"), &[]);
    assert_eq!(runs(&from_1904)[0]["name"], "2026-03-02");
}

#[test]
fn a_formula_without_a_stored_value_is_unknown() {
    let with = |rows, column, formula: Formula| {
        let mut trials = sheet("Trials", rows);
        trials.write_formula(2, column, formula).unwrap();
        judged([trials])
    };
    let left_empty = monitor(RESTS, include_bytes!("formula_without_value.xlsx"), &[]);
    let left_zero = with("light,rat/1,press", 1, Formula::new("B2"));
    for outcome in [left_empty, left_zero] {
        assert_eq!(summary(&outcome), ["1 2 undetermined"]);
        assert_eq!(codes(&outcome), ["W403"]);
        assert_contains(&outcome.stderr, "the cell B3");
        assert_status(&outcome, 0);
    }
    let stored = with("light,rat/1,press", 1, Formula::new("B2").set_result("press"));
    assert_eq!(summary(&stored), ["1 2 violated"]);
    assert_eq!(summary(&with("tick,rat/0,press", 1, Formula::new("B2"))), ["1 1 satisfied"]);
    assert_refused(&with("tick,rat/0,press/,press", 0, Formula::new("A2+1")), "E406");
    let failed = Formula::new("1/0").set_result("#DIV/0!");
    assert_refused(&with("light,rat/1,press", 0, failed), "a spreadsheet's error");
}

#[test]
fn text_pasted_into_one_column_is_named_as_the_cause() {
    assert_refused(&judged([sheet("Trials", "light;rat/1;press")]), "semicolons separate");
}

#[test]
fn a_policy_may_be_merged_but_needs_the_values_of_its_formulas() {
    let source = "
        world { var near: bool = true; var broken: bool = false; }
        agent cat { sees near; action push { broken := true; } }
        intention breaking { actor: cat; outcome: broken; trace: \"run.csv\"; policy: \"cat.xlsx\"; }
        check c: AG true;";
    let checked = |policy: Worksheet| {
        let trace = "near,broken,cat\ntrue,false,push\ntrue,true,push\n";
        let folder = Folder::with(&[("main.agent", source), ("run.csv", trace)]);
        folder.write("cat.xlsx", saved([policy]));
        folder.run(&["check", "main.agent"])
    };
    let mut merged = sheet("Policy", "near,cat/false/true");
    merged.merge_range(1, 1, 2, 1, "push", &Format::new()).unwrap();
    let plain = checked(sheet("Policy", "near,cat/false,push/true,push"));
    assert_status(&plain, 0);
    assert_eq!(checked(merged).stdout, plain.stdout);
    let mut computed = sheet("Policy", "near,cat/,push");
    computed.write_formula(1, 0, "TRUE()").unwrap();
    assert_refused(&checked(computed), "E406");
}
