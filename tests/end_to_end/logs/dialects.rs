//! Logs as spreadsheets and lab software save them.

use serde_json::Value;

use super::{monitor, runs};
use crate::cli::{assert_contains, assert_refused};
use crate::support::Folder;

const LAB: &str = "
world {
  var lit: bool = false;
  var level: -5..2000 = 0;
  var wall[x: 0..1, y: 0..1]: bool = false;
  every tick { lit := any; level := any; }
}
agent moth {
  sees lit;
  action turn(by: 1..2, fast: bool) {}
  action flap {}
  behaviour drawn when lit do flap after 1;
  program { maybe { do turn(1, true); } }
}
query low: always(level < 3);
";

const CLEAN: &str = "\
run,tick,lit,level,\"wall[0,1]\",moth
A,0,false,0,false,
A,1,true,2,false,\"turn(1, true)\"
A,2,true,3,false,\"flap turn(1, true)\"
A,3,false,-1,false,
";

/// The results, without the numbers of the rows.
fn results(log: impl AsRef<[u8]>) -> Value {
    fn strip(value: &mut Value) {
        if let Value::Object(fields) = value {
            fields.retain(|key, _| !key.contains("row"));
            fields.values_mut().for_each(strip);
        }
        value.as_array_mut().into_iter().flatten().for_each(strip);
    }
    let mut all = runs(&monitor(LAB, log, &[])).into();
    strip(&mut all);
    all
}

fn rewritten(separator: &str, cell: impl Fn(&str) -> String) -> String {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(CLEAN.as_bytes());
    let rows = reader
        .into_records()
        .map(|row| row.unwrap().iter().map(&cell).collect::<Vec<_>>().join(separator));
    rows.map(|row| row + "\n").collect()
}

#[test]
fn every_dialect_gives_the_result_of_the_clean_file() {
    let expected = results(CLEAN);
    assert_eq!(expected[0]["results"][0]["cases"][0]["tick"], 3);
    assert_eq!(expected[0]["results"][1]["cases"][0]["tick"], 2);
    let spelled = |yes: &str, no: &str| {
        rewritten(";", |cell| match cell {
            "true" => yes.to_owned(),
            "false" => no.to_owned(),
            _ => cell.to_owned(),
        })
    };
    let decimal = |mark: &str| {
        rewritten(";", |cell| {
            cell.parse::<i64>().map_or(cell.to_owned(), |n| format!("{n}{mark}0"))
        })
    };
    let tabs = rewritten("\t", str::to_owned);
    let texts = [
        tabs.clone(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,,,,\n"),
        CLEAN.trim_end().to_owned(),
        format!("Moth trials, week 3\n\n{CLEAN}"),
        format!("sep=;\n{}", rewritten(";", str::to_owned)),
        CLEAN.to_uppercase(),
        spelled("1", "0"),
        spelled("yes", "No"),
        spelled("TRUE", "FALSE"),
        decimal(","),
        decimal("."),
        rewritten(",", |cell| format!("\"{cell}\"")),
        rewritten(";", |cell| format!(" {cell}\u{a0} ")),
        rewritten(", ", |cell| format!("\"{cell}\"")),
        rewritten(",", str::to_owned),
    ];
    for text in texts {
        assert_eq!(results(&text), expected, "{text}");
    }
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16: Vec<u8> = format!("\u{feff}{tabs}").encode_utf16().flat_map(bytes).collect();
        assert_eq!(results(utf16), expected);
    }
}

#[test]
fn what_is_ambiguous_or_wrong_is_refused_with_its_row_and_column() {
    let mistakes = [
        ("lit;level\nno;1,000\n", "run.csv:2:2", "could be 1 or 1000"),
        ("lit;level\nno;1\nno;2,5\n", "run.csv:3:2", "not a whole number"),
        ("lit,level\nno,2001\n", "run.csv:2:2", "outside -5..2000"),
        ("lit,level\nno,2,5\n", "run.csv:2:3", "decimal comma"),
        ("level,lit\n1,dim\n", "run.csv:2:2", "`dim`"),
        ("lit,moth\nno,flpa\n", "run.csv:2:2", "did you mean `flap`?"),
        ("LIT,Lit\nno,no\n", "run.csv:1:2", "the same thing"),
        ("tick,lit\n1,no\n1,no\n", "run.csv:3:1", "does not come after"),
        ("lit,level\nno,\"1\nno,2\n", "run.csv:2:2", "never closed"),
        ("lit\n", "run.csv:1:1", "no rows"),
        ("", "run.csv:1:1", "empty"),
    ];
    for (log, place, cause) in mistakes {
        let outcome = monitor(LAB, log, &[]);
        assert_refused(&outcome, cause);
        assert_contains(&outcome.stderr, place);
    }
}

#[test]
fn an_exact_header_wins_and_a_strange_one_gets_a_spelling() {
    let outcome = monitor(LAB, "LEVEL,level,litt\n9,1,no\n", &[]);
    assert_eq!(runs(&outcome)[0]["results"][1]["cases"][0]["verdict"], "satisfied");
    assert_contains(&outcome.stderr, "`LEVEL` is ignored");
    assert_contains(&outcome.stderr, "did you mean `lit`");
}

#[test]
fn no_row_is_dropped_in_silence() {
    let outcome = monitor(LAB, "lit,level\nno,0\n,\nno,0\n", &[]);
    assert_eq!(runs(&outcome)[0]["ticks"], 2);
    assert_contains(&outcome.stderr, "this blank row is not counted");
    assert_eq!(runs(&monitor(LAB, "tick,level\n0,0\n4,0\n", &[]))[0]["ticks"], 5);
    let interleaved = runs(&monitor(LAB, "run,level\nA,0\nB,0\nA,0\n", &[]));
    assert_eq!([&interleaved[0]["ticks"], &interleaved[1]["ticks"]], [2, 1]);
}

#[test]
fn a_table_above_a_better_header_is_not_a_title() {
    assert_refused(&monitor(LAB, "run,level\nA,7\nrun,level,lit\nB,0,no\n", &[]), "run.csv:4:");
    assert_refused(&monitor(LAB, "level\n7\nlevel,lit\n0,no\n", &[]), "run.csv:3:");
    let source =
        "world { var lit: bool = true; var level: bool = true; var got: {lit, level} = any; }";
    assert_eq!(runs(&monitor(source, "got,notes\nlit,level\n", &[]))[0]["ticks"], 1);
    let outcome = monitor(LAB, "Room,3,east\nlit,level\nno,0\n", &[]);
    assert_contains(&outcome.stderr, "run.csv:1:1: this row stands above the header");
}

#[test]
fn what_is_read_otherwise_than_it_may_be_meant_gets_a_warning() {
    assert_contains(&monitor(LAB, "lit,,level\nno,7,0\n", &[]).stderr, "column has no header");
    assert_contains(
        &monitor(LAB, "run,tick,level\nA,0,1\nTotal,9,1\n", &[]).stderr,
        "run.csv:3:2: this run starts after",
    );
    let mapped =
        format!("{LAB} log sheet {{ run: \"ID\"; lit: \"Lamp\"; level: \"Level\" after 1; }}");
    assert_contains(&monitor(&mapped, "Lamp,Level\nno,0\n", &[]).stderr, "without its `after 1`");
}

#[test]
fn no_cell_that_is_written_can_be_a_formula() {
    let folder = Folder::with(&[("=cmd.agent", LAB)]);
    let log = folder.run(&["simulate", "=cmd.agent", "--format", "csv", "--ticks", "500"]).stdout;
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(log.as_bytes());
    let rows: Vec<_> = reader.into_records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 501);
    for cell in rows.iter().flatten() {
        assert!(
            cell.parse::<i64>().is_ok() || !cell.starts_with(['=', '+', '-', '@', '\t', '\r']),
            "{cell}"
        );
    }
}
