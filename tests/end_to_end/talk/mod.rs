//! Records, optionals, tables and messages, from the source to what users see of them.

mod generated;
#[path = "../../generate/talk.rs"]
mod generator;
mod reference;

use serde_json::json;

use crate::cli::{assert_contains, assert_status, items};
use crate::support::{Folder, check, run};

const LINK: &str = "
type Cell = record { x: 0..1, y: bool };
message note(c: Cell);
param start: Cell?;
agent a {
  var at: Cell? = start;
  program { if at != none { send note(at) to b; at := none; } }
}
agent b { inbox 1 lossy; var got: Cell? = none; on note(c) { got := c; } }
reach arrives: start == none or b.got == Cell(1, true);
check kept: AF b.got == start;
";

#[test]
fn each_fault_names_its_cause() {
    let faults = [
        ("var o: 0..1? = none; program { n := o + 1; }", "`o` is none"),
        ("var o: 0..1? = none; program { n := o; }", "the value for `a.n` is none"),
        ("var o: Cell? = none; program { o.x := 1; }", "`a.o` is none"),
        (
            "var c: Cell = Cell(1); program { c.x := c.x + 1; }",
            "the value 2 for `a.c.x` is outside 0..1",
        ),
        ("program { let c = Cell(n + 2); }", "the value 2 for `x` of `Cell` is outside 0..1"),
        (
            "program { n := min i in 0..1 where i < n { i }; }",
            "no value to take the least or greatest of",
        ),
        ("program { n := price[n + 2]; }", "the index 2 of `price` is outside 0..1"),
        ("inbox 1; on m {} program { send m to a; send m to a; }", "finds the inbox of a full"),
    ];
    for (members, words) in faults {
        let source = format!(
            "type Cell = record {{ x: 0..1 }}; const price[i: 0..1] = i; message m;
             agent a {{ var n: 0..2 = 0; {members} }}"
        );
        let outcome = check(&source, &[]);
        assert_status(&outcome, 1);
        assert_contains(&outcome.result("fault").to_string(), words);
    }
}

#[test]
fn json_has_records_as_objects_and_none_as_null() {
    let outcome = check(LINK, &[]);
    let groups = outcome.result("kept")["cases"].clone();
    assert_eq!(
        (&groups[0]["params"], &groups[0]["verdict"]),
        (&json!({"start": null}), &json!("holds"))
    );
    assert_eq!(groups[1]["params"], json!({"start": {"x": 0, "y": false}}));
    let states = items(&groups[1]["trace"]["states"]);
    assert_eq!(states[0]["start"], json!({"x": {"#bigint": "0"}, "y": false}));
    assert_eq!(states[0]["b.got"], "none");
    assert_eq!(states[1]["#meta"]["messages"], "note(Cell(0, false)) from a to b is lost");
}

#[test]
fn set_takes_records_and_none() {
    for (value, verdict) in
        [("none", "holds"), ("Cell(1, true)", "holds"), ("Cell(1,false)", "fails")]
    {
        assert_eq!(
            check(LINK, &["--set", &format!("start={value}")]).verdicts("arrives"),
            [verdict]
        );
    }
    let wrong = check(LINK, &["--set", "start=Cell(2, true)"]);
    assert_status(&wrong, 2);
    assert_contains(&wrong.stdout, "from `Cell(0, false)` to `Cell(1, true)`");
}

#[test]
fn a_log_has_records_and_messages_as_they_are_written() {
    let source = format!("{LINK} check quiet: AG not b.received(note(Cell(1, true)));");
    let folder = Folder::with(&[("main.agent", &source)]);
    folder.run(&["check", "main.agent", "--only", "quiet", "--traces", "out"]);
    let trace = crate::cli::files_below(&folder.path().join("out")).remove(0);
    assert_contains(&std::fs::read_to_string(&trace).unwrap(), r#""note(Cell(1, true))""#);
    assert_status(&folder.run(&["monitor", "main.agent", trace.to_str().unwrap()]), 1);
    // Without a column for it, the message follows from what `b` does with it.
    for (got, status) in [("cell(1; yes)", 1), ("None", 0)] {
        folder.write(
            "log.csv",
            format!("start,b.got\n\"Cell(1, true)\",none\n\"Cell(1, true)\",{got}\n"),
        );
        assert_status(&folder.run(&["monitor", "main.agent", "log.csv"]), status);
    }
    folder.write("log.csv", "b.got\nCell(1)\n");
    assert_contains(
        &folder.run(&["monitor", "main.agent", "log.csv"]).stderr,
        "not of the form `Cell(x, y)`",
    );
}

#[test]
fn an_indexed_question_is_one_question_for_each_value() {
    let source = "type P = {a, b}; param p: P; check is[q: P, n: 0..1]: p == q or n == 1; check other: true;";
    let names = |only: &str| {
        let file = check(source, &["--only", only]).file();
        Vec::from_iter(
            items(&file["results"]).iter().map(|it| it["name"].as_str().unwrap().to_owned()),
        )
    };
    assert_eq!(names("is"), ["is[a, 0]", "is[a, 1]", "is[b, 0]", "is[b, 1]"]);
    assert_eq!(names("is[b,0]"), ["is[b, 0]"]);
    assert_eq!(check(source, &[]).verdicts("is[b, 0]"), ["fails", "holds"]);
    assert_eq!(check(source, &["--only", "is[c, 0]"]).codes(), ["E203"]);
}

#[test]
fn a_refute_passes_only_if_its_formula_fails_in_every_case() {
    let world = "param p: bool; world { var x: bool = false; every tick { if p { random { 0.5 => { x := true; } else => {} } } } }";
    for formula in ["AG not x", "always(not x)", "Pmax(eventually(x)) == 0"] {
        let source = format!("{world} refute r: {formula};");
        let outcome = check(&source, &[]);
        assert_status(&outcome, 1);
        assert_eq!(outcome.result("r")["kind"], "refute");
        assert_eq!(outcome.verdicts("r"), ["fails", "holds"]);
        assert_eq!(outcome.result("r")["cases"][1]["trace"].is_object(), !formula.contains("Pmax"));
        assert_status(&check(&source, &["--set", "p=true"]), 0);
    }
}

#[test]
fn a_message_that_nobody_hears_gets_a_warning_that_fails_no_pipeline() {
    let sender = "message m; interleaved agent a { var done: bool = false; program { if not done { done := true; send m to b; } } }";
    let with = |rest: &str| check(&format!("{sender} {rest}"), &["--deny-warnings"]);
    assert_eq!(
        (with("agent b { inbox 1; }").codes(), with("agent b { inbox 1; }").status),
        (vec!["W011".to_owned()], 0)
    );
    assert!(with("agent b { inbox 1; on m {} }").codes().is_empty());
    assert!(with("agent b { inbox 1; } reach r: b.received(m);").codes().is_empty());
}

#[test]
fn simulate_writes_a_file_for_each_run() {
    let folder = Folder::with(&[("link.agent", LINK)]);
    assert_status(
        &folder.run(&[
            "simulate",
            "link.agent",
            "--runs",
            "10",
            "--ticks",
            "3",
            "--format",
            "itf",
            "-o",
            "runs",
        ]),
        0,
    );
    for number in 1..=10 {
        let text =
            std::fs::read_to_string(folder.path().join(format!("runs/link.{number:02}.itf.json")))
                .unwrap();
        let trace: itf::Trace<itf::Value> = serde_json::from_str(&text).unwrap();
        assert_eq!(trace.states.len(), 3);
    }
}

#[test]
fn a_report_charts_each_message_with_its_fate_and_its_line() {
    let folder = Folder::with(&[("main.agent", LINK)]);
    folder.run(&["check", "main.agent", "--set", "start=Cell(1, true)", "--report", "report.html"]);
    let page = std::fs::read_to_string(folder.path().join("report.html")).unwrap();
    let charts =
        page.split("<svg class=\"sequence\"").skip(1).map(|it| it.split_once("</svg>").unwrap().0);
    let [taken, lost] = Vec::from_iter(charts)[..] else { panic!("{page}") };
    assert_contains(taken, "<title>b takes note(Cell(1, true)) from a</title>");
    assert_contains(lost, "<g class=\"lost\">");
    assert_contains(lost, "data-line=\"7\"");
}

#[test]
fn the_examples_pass_without_a_warning() {
    for example in ["contract_net", "two_phase_commit", "alternating_bit", "recovery"] {
        let outcome = run(&["check", &format!("examples/{example}.agent"), "--format", "json"]);
        assert_eq!((outcome.status, outcome.codes()), (0, vec![]), "{example}");
    }
}

/// They are too wide for BDDs and SAT to store as plain numbers.
#[test]
fn wide_records_and_messages_give_every_engine_the_same_runs() {
    let source = "
        type Inner = record { n: -3..96, on: bool };
        type Wide = record { a: 0..99, inner: Inner?, b: 0..99, kind: {x, y, z} };
        message ping;
        message parcel(w: Wide, seq: 0..2);
        world {
          var r: Wide = Wide(0, none, 0, y);
          event up when r.a < 9 { r.a := r.a + 1; }
          event follow when r.b < r.a { r.b := r.b + 1; }
        }
        agent post { sees r; program {
          if r.b == 2 and r.a == 3 { send parcel(Wide(r.a, Inner(r.b - 5, true), 99, z), 2) to desk; }
          else if r.a == 1 { send ping to desk; }
        } }
        agent desk { inbox 1; var got: Wide? = none; var pinged: bool = false;
          on parcel(w, _seq) { got := w; } on ping { pinged := true; } }
        reach full: r == Wide(9, none, 9, y);
        reach delivered: desk.pinged and desk.got == Wide(3, Inner(-3, true), 99, z);
        check ordered: AG r.b <= r.a;
        check differs: AG (desk.got == none or desk.got.inner.n != -3);";
    let free = "type Wide = record { a: 0..29, b: 0..29, c: 0..9 };
        world { var r: Wide = any; }
        reach last: r.a == 29 and r.b > 28 and r.c == 0;
        check within: AG r.b < 30;";
    for engine in ["explicit", "bdd", "plain", "sat"] {
        let outcome = check(source, &["--engine", engine]);
        let verdicts = ["full", "delivered", "ordered", "differs"].map(|it| outcome.verdicts(it));
        assert_eq!(verdicts, [["holds"], ["holds"], ["holds"], ["fails"]], "{engine}");
        for shown in ["full", "delivered", "differs"] {
            assert!(outcome.result(shown)["cases"][0]["trace"].is_object(), "{engine}: {shown}");
        }
        let outcome = check(free, &["--engine", engine, "--stats"]);
        assert!(outcome.result("last")["cases"][0]["trace"].is_object(), "{engine}");
        assert_eq!(outcome.file()["states"].to_string().trim_matches('"'), "9000", "{engine}");
    }
}
