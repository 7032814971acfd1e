//! Small logs whose verdicts and fits can be worked out by hand.

use serde_json::{Value, json};

use super::{group, groups, monitor, runs};
use crate::cli::{assert_status, items};
use crate::support::Folder;

const MOTH: &str = "
world { var lit: bool = any; every tick { lit := any; } }
agent moth { sees lit; action flap {} behaviour drawn when lit do flap after 1..2; }
";

fn drawn(log: &str) -> Value {
    groups(&runs(&monitor(MOTH, format!("lit,moth\n{log}"), &[]))[0], "drawn")[0].clone()
}

#[test]
fn a_violation_names_its_row_and_the_row_of_its_obligation() {
    let outcome = drawn("no,\nyes,\nno,\nno,\nno,flap\n");
    assert_eq!(outcome["verdict"], "violated");
    assert_eq!([&outcome["row"], &outcome["obligation_row"]], [5, 3]);
}

#[test]
fn the_other_three_verdicts() {
    assert_eq!(drawn("yes,\nno,\n")["verdict"], "pending");
    assert_eq!(drawn("?,\nno,\nno,\n")["verdict"], "undetermined");
    assert_eq!(drawn("?,\nno,\nno,flap\n")["verdict"], "satisfied");
}

#[test]
fn an_extra_action_rules_out_the_model_but_violates_no_behaviour() {
    let outcome = monitor(MOTH, "lit,moth\nno,\nno,flap\n", &[]);
    assert_status(&outcome, 0);
    let run = &runs(&outcome)[0];
    assert_eq!(groups(run, "drawn")[0]["verdict"], "satisfied");
    assert_eq!(
        [&run["cases"][0]["fit"], &run["cases"][0]["row"]],
        [&json!("ruled_out"), &json!(3)]
    );
}

#[test]
fn the_status_is_1_for_a_check_or_for_behaviours_in_every_case() {
    let log = "lit,moth\nyes,\nno,\nno,\n";
    assert_status(&monitor(MOTH, log, &[]), 1);
    let optional = format!("param keen: bool;{}", MOTH.replace("when lit", "when keen and lit"));
    assert_status(&monitor(&optional, log, &[]), 0);
    assert_status(&monitor(&format!("{optional} query dark: always(not lit);"), log, &[]), 0);
    assert_status(&monitor(&format!("{optional} check dark: always(not lit);"), log, &[]), 1);
}

#[test]
fn a_percept_that_the_log_lacks_is_an_unknown_cell() {
    let source =
        MOTH.replace("sees lit", "sees lit unreliably").replace("when lit", "when observed(lit)");
    let verdict =
        |log| groups(&runs(&monitor(&source, log, &[]))[0], "drawn")[0]["verdict"].clone();
    assert_eq!(verdict("lit,moth\nyes,\nno,\nno,\n"), "undetermined");
    assert_eq!(verdict("lit,moth\nno,\nno,\nno,\n"), "satisfied");
}

#[test]
fn a_sentence_of_any_shape_is_judged() {
    let source = "world { var p: bool = any; var q: bool = any; every tick { p := any; q := any; } }
        query paired: forall t in time { forall u in time { p @ t and p @ u and t < u -> exists v in t..u { q @ v } } };";
    let verdict =
        |log| groups(&runs(&monitor(source, log, &[]))[0], "paired")[0]["verdict"].clone();
    assert_eq!(verdict("p,q\n1,0\n0,1\n1,0\n"), "satisfied");
    assert_eq!(verdict("p,q\n1,0\n0,0\n1,0\n"), "violated");
    assert_eq!(verdict("p,q\n1,0\n0,?\n1,0\n"), "undetermined");
}

#[test]
fn a_hidden_variable_is_summed_over() {
    let source = "param sticky: bool;
        world {
          var wet: bool = false;
          var umbrella: bool = false;
          every tick {
            if not (sticky and wet) { random { 0.3 => { wet := true; } else => { wet := false; } } }
            random { if wet { 0.9 } else { 0.2 } => { umbrella := true; } else => { umbrella := false; } }
          }
        }";
    let run = &runs(&monitor(source, "umbrella\nno\nyes\nyes\n", &[]))[0];
    let one_day: f64 = 0.3 * 0.9 + 0.7 * 0.2;
    for (sticky, expected) in
        [(false, one_day * one_day), (true, 0.3 * 0.9 * 0.9 + 0.7 * 0.2 * one_day)]
    {
        let found =
            group(items(&run["cases"]), &json!({"sticky": sticky}))["log_likelihood"].as_f64();
        assert!((found.unwrap() - expected.ln()).abs() < 1e-12);
    }
}

#[test]
fn infer_fills_in_what_the_world_settles() {
    let source =
        "world { var n: 0..3 = 0; every tick { n := (n + 1) mod 4; } } query small: always(n < 2);";
    let verdict = |options| {
        groups(&runs(&monitor(source, "n\n0\n1\n?\n", options))[0], "small")[0]["verdict"].clone()
    };
    assert_eq!([verdict(&[]), verdict(&["--infer"])], ["undetermined", "violated"]);
}

#[test]
fn a_counterexample_is_a_log_that_violates_its_check() {
    let sources = [
        format!("{MOTH} check calm: always(not moth.performs(flap));"),
        "agent m { action a {} request g; plan g { do a; } } check calm: AG not m.succeeded(g);".to_owned(),
        "world { var f: bool = true; } agent m { sees f noisily; } check calm: AG not m.observed(not f);".to_owned(),
    ];
    for source in sources {
        let folder = Folder::with(&[("main.agent", &source)]);
        assert_status(&folder.run(&["check", "main.agent", "--traces", "out"]), 1);
        let outcome =
            folder.run(&["monitor", "main.agent", "out/main.calm.csv", "--format", "json"]);
        assert_status(&outcome, 1);
        assert_eq!(groups(&runs(&outcome)[0], "calm")[0]["verdict"], "violated");
        assert_eq!(runs(&outcome)[0]["cases"][0]["fit"], "possible");
    }
}

#[test]
fn a_check_counts_even_in_a_case_that_is_ruled_out() {
    let source = "param still: bool; check c: AG (still -> x == 0);
        world { var x: 0..1 = 0; every tick { if not still { x := 1; } } }";
    assert_status(&monitor(source, "x\n0\n1\n", &[]), 1);
}

#[test]
fn junit_has_a_failure_for_a_violation() {
    let folder = Folder::with(&[
        ("main.agent", MOTH),
        ("run.csv", "run,lit,moth\n<a>,yes,\n<a>,no,\n<a>,no,\nb,no,\n"),
    ]);
    let xml = folder.run(&["monitor", "main.agent", "run.csv", "--format", "junit"]).stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failures: Vec<_> =
        document.descendants().filter(|node| node.has_tag_name("failure")).collect();
    assert_eq!(failures.len(), 1, "{xml}");
    assert!(
        failures[0]
            .ancestors()
            .any(|node| node.attribute("name").is_some_and(|name| name.contains("<a>")))
    );
}
