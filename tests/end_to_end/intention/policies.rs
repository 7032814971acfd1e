//! Tables in place of the actor's decisions.

use super::{BREAKS, assert_refused, assert_rows, found, line_of, question, vase};

const POLICY: &str = "policy: \"policy.csv\";";

fn assert_chance(table: &str, expected: f64) {
    // The program is not run, so its open choice does no harm.
    let case = found(&vase("maybe { do steady; }", POLICY), &[BREAKS, ("policy.csv", table)]);
    assert_rows(&case, &[[0.0, expected, 0.9], [1.0; 3]]);
}

#[test]
fn a_table_replaces_the_program() {
    assert_chance("vase,cat\nwhole,push\nbroken,\nsafe,\n", 0.9);
    assert_chance("vase;Action\r\nwhole;nudge\r\nwhole;nudge\r\n", 0.45);
    assert_chance("vase,cat\nwhole,\n", 0.0);
}

#[test]
fn the_first_row_that_matches_applies() {
    assert_chance("vase,cat\nsafe,\n?,nudge\nwhole,push\n", 0.45);
    assert_chance("vase,cat\nwhole,push\n?,\n", 0.9);
}

#[test]
fn rows_with_probabilities_form_a_distribution() {
    assert_chance(
        "vase,action,probability\nwhole,push,25%\nwhole,nudge,0\nwhole,steady,7.5e-1\n",
        0.3,
    );
    assert_chance(
        "vase,action,probability\nwhole,push,0.333\nwhole,nudge,0.333\nwhole,steady,0.333\n",
        1.45 / 3.0,
    );
}

const GRID: &str = "
world { var x: 0..11 = 0; var y: 0..11 = 0; var out: bool = false; }
def sum = x + y;
def open = not out and sum < 22;
agent bot {
  sees x, y, sum, open;
  action east when open { move(1, 0); }
  action north when open { move(0, 1); }
  program { if open { if (x * y + x div 2) mod 3 == 0 and x < 11 or y == 11 { do east; } else { do north; } } } }
procedure move(dx: int, dy: int) {
  random { 0.01 * ((x + 2 * y + dx) mod 5) => { out := true; } else => { x := min(11, x + dx); y := min(11, y + dy); } } }
";

fn grid(fields: &str) -> String {
    GRID.replace("sum", "distance") + &question("bot", "x + y == 22", fields)
}

fn staircase() -> String {
    let rows = (0..=22).map(|step| format!("{},{},false\n", step / 2, (step + 1) / 2));
    "x,y,out\n".to_owned() + &rows.collect::<String>()
}

#[test]
fn a_table_gives_what_the_program_that_it_was_exported_from_gives() {
    let mut table = "x,y,bot\n".to_owned();
    for (x, y) in (0..12).flat_map(|x| (0..12).map(move |y| (x, y))) {
        let east = (x * y + x / 2) % 3 == 0 && x < 11 || y == 11;
        table += &format!("{x},{y},{}\n", if east { "east" } else { "north" });
    }
    let table = table
        .replace("x,y,bot\n", "x,y,bot,open\n?,?,,false\n")
        .replace("h\n", "h,?\n")
        .replace("t\n", "t,?\n");
    let files = [("run.csv", &staircase()[..]), ("policy.csv", &table)];
    let (programmed, learned) = (found(&grid(""), &files), found(&grid(POLICY), &files));
    let row =
        |row: &serde_json::Value| ["min", "actor", "max"].map(|field| row[field].as_f64().unwrap());
    let expected: Vec<_> = programmed["rows"].as_array().unwrap().iter().map(row).collect();
    assert!(expected[0][0] < expected[0][1] && expected[0][1] < expected[0][2]);
    assert_rows(&learned, &expected);
}

#[test]
fn a_hole_is_refused_with_the_state_that_lacks_a_row() {
    let source = grid(POLICY);
    let rows: String =
        (0..22).filter(|&at| at != 7).map(|at| format!("true,{at},east\n")).collect();
    let table = format!("open,distance,bot\n{rows}");
    let files = [("run.csv", &staircase()[..]), ("policy.csv", &table)];
    assert_refused(
        &source,
        &files,
        "E506",
        &line_of(&source, "policy"),
        "no row for distance = 7, open = true",
    );
}

#[test]
fn a_row_outside_allowed_is_refused() {
    let source = vase("", &format!("{POLICY} allowed: not cat.performs(push);"));
    let files = [BREAKS, ("policy.csv", "vase,cat\nsafe,\nwhole,push\n")];
    assert_refused(&source, &files, "E507", "policy.csv:3:2", "`allowed`");
}

#[test]
fn a_malformed_table_is_refused_at_its_row() {
    for (table, place, words) in [
        ("vase\nwhole\n", "policy.csv:1", "no column of actions"),
        ("vase,cat\nwhole,push\nwhole,nudge\n", "policy.csv:3", "rows 2 and 3"),
        ("vase,cat\nwhole,push nudge\n", "policy.csv:2", "one action"),
        ("vase,cat\nwhole,?\n", "policy.csv:2", "one action"),
        ("vase,cat,probability\nwhole,push,0.5\nwhole,nudge,0.4\n", "policy.csv:2", "sum to 0.9"),
        ("vase,cat,probability\nwhole,push,often\n", "policy.csv:2", "not a probability"),
    ] {
        assert_refused(&vase("", POLICY), &[BREAKS, ("policy.csv", table)], "E505", place, words);
    }
}
