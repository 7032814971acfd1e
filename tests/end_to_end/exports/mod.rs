//! `compile --emit`. The scripts in `tests/peers` give the SMV and PRISM forms to NuSMV and Storm.

mod edges;
mod prism_numbers;

use crate::cli::{assert_contains, assert_refused, assert_status};
use crate::support::{Folder, Outcome, examples, run};

fn emit(form: &str, source: &str) -> Outcome {
    Folder::with(&[("main.agent", source)]).run(&["compile", "main.agent", "--emit", form])
}

#[test]
fn the_rules_have_the_three_theories_and_their_source_lines() {
    let rules = run(&["compile", "examples/mouse.agent", "--emit", "rules"]).stdout;
    let theories = ["observation to memory", "memory to preparation", "preparation to action"];
    let starts = theories.map(|title| rules.find(title).unwrap());
    assert!(starts.is_sorted());
    assert_contains(&rules[starts[0]..starts[1]], "since observed(food[p1])");
    assert_contains(&rules[starts[1]..starts[2]], "return_to_food(p1): prepare goto(p1) after 2");
    assert_contains(&rules[starts[2]..], "do goto(p1)  // mouse.agent:41");
}

#[test]
fn every_example_has_rules_and_a_model_in_smv() {
    for (path, _) in examples() {
        for form in ["rules", "smv"] {
            let outcome = run(&["compile", &path, "--emit", form]);
            if form == "smv" && ["bandit", "feeder"].iter().any(|name| path.contains(name)) {
                assert!(outcome.stderr.contains("[E704]"), "{path}");
                continue;
            }
            assert_status(&outcome, 0);
            assert!(!outcome.stdout.is_empty(), "{path} as {form}");
        }
    }
}

#[test]
fn a_question_that_smv_lacks_is_left_out_with_a_warning() {
    let source = "world { var lit: bool = any; } agent a { sees lit; }
        check aware: AG (lit -> a.knows(lit)); query odds: Pmax(eventually(lit));
        check branching: AG (lit -> AX lit); check linear: always(lit -> next(lit));";
    let outcome = emit("smv", source);
    assert_status(&outcome, 0);
    for name in ["aware", "odds"] {
        assert_contains(&outcome.stderr, &format!("`{name}` is left out"));
        assert!(!outcome.stdout.contains(name));
    }
    assert_contains(&outcome.stdout, "CTLSPEC NAME branching");
    assert_contains(&outcome.stdout, "LTLSPEC NAME linear");
}

#[test]
fn the_graph_has_each_state_and_step() {
    let dot = emit("dot", "world { var n: 0..2 = 0; event up when n < 2 { n := n + 1; } }").stdout;
    let lines = |part: &str| dot.lines().filter(|line| line.contains(part)).count();
    // Each of the three states may stay as it is, and two may go up. One arrow marks the start.
    assert_eq!((lines("n = "), lines("->")), (3, 6), "{dot}");
    assert_refused(&emit("dot", "world { var n: 0..99999 = any; }"), "limit");
}

#[cfg(unix)]
#[test]
fn a_files_name_stays_inside_its_comment() {
    let name = "a\"\nINJECTED.agent";
    let folder = Folder::with(&[(
        name,
        "world { var lit: bool = any; } check c: AG lit; query p: Pmax(always(lit));",
    )]);
    for form in ["rules", "smv", "prism", "dot"] {
        let outcome = folder.run(&["compile", name, "--emit", form]);
        assert_status(&outcome, 0);
        assert!(!outcome.stdout.contains("\nINJECTED"), "{}", outcome.stdout);
    }
}
