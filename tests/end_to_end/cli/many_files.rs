//! Folders, and several files in one command.

use serde_json::json;

use super::{
    BROKEN, FAILING, PASSING, assert_contains, assert_refused, assert_status, document, items,
};
use crate::support::{Folder, Outcome};

fn paths(outcome: &Outcome) -> Vec<String> {
    let report = document(outcome);
    items(&report["files"]).iter().map(|file| file["path"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn folders_are_searched_in_order_as_git_would() {
    let folder = Folder::with(&[
        (".gitignore", "build/\n*.draft.agent\n"),
        ("specs/b.agent", PASSING),
        ("specs/a/deep.agent", PASSING),
        ("specs/a/.gitignore", "!kept.draft.agent\n"),
        ("specs/a/kept.draft.agent", PASSING),
        ("specs/c.draft.agent", BROKEN),
        ("specs/build/copy.agent", BROKEN),
        ("specs/.hidden/old.agent", BROKEN),
        ("specs/notes.txt", "not a specification"),
    ]);
    let expected = ["specs/a/deep.agent", "specs/a/kept.draft.agent", "specs/b.agent"];
    for start in [".", "specs", "specs/"] {
        let outcome = folder.run(&["check", start, "--format", "json"]);
        assert_status(&outcome, 0);
        assert_eq!(paths(&outcome), expected);
    }
    assert_status(&folder.run(&["check", "specs/c.draft.agent"]), 2);
}

#[test]
fn a_file_that_is_named_twice_is_checked_once() {
    let folder = Folder::with(&[("a.agent", PASSING), ("b.agent", PASSING)]);
    let outcome = folder.run(&["check", "b.agent", ".", "./b.agent", "--format", "json"]);
    assert_eq!(paths(&outcome), ["b.agent", "a.agent"]);
}

#[test]
fn finding_no_file_is_an_error() {
    let folder = Folder::with(&[("specs/notes.txt", "")]);
    assert_refused(&folder.run(&["check", "specs"]), "no `.agent` file in `specs`");
    assert_refused(&folder.run(&["check", "spec"]), "`spec`");
}

#[test]
fn a_broken_file_hides_nothing() {
    let folder = Folder::with(&[("a.agent", BROKEN), ("b.agent", FAILING), ("c.agent", PASSING)]);
    let outcome = folder.run(&["check", ".", "missing.agent"]);
    assert_refused(&outcome, "a.agent:2:21");
    assert_contains(&outcome.stdout, "Counterexample to stays_lit");
    let summary = "\
a.agent has errors
b.agent fails
missing.agent has errors
invalid: 1 failed, 1 passed, 2 errors in 4 files
";
    assert!(outcome.stdout.ends_with(summary), "{}", outcome.stdout);
    assert_status(&folder.run(&["check", "b.agent", "c.agent"]), 1);
}

#[test]
fn a_question_in_a_shared_import_is_answered_for_each_user() {
    let folder = Folder::with(&[
        ("lib/lamp.agent", PASSING),
        ("specs/calm.agent", "import \"../lib/lamp.agent\";"),
        (
            "specs/windy.agent",
            "import \"../lib/lamp.agent\"; world { event blow { lit := false; } }",
        ),
    ]);
    let report = document(&folder.run(&["check", "specs", "--format", "json"]));
    let results = items(&report["files"]).iter().map(|file| &file["results"][0]);
    for (result, verdict) in results.zip(["holds", "fails"]) {
        assert!(result["path"].as_str().unwrap().ends_with("lib/lamp.agent"));
        assert_eq!((&result["line"], &result["cases"][0]["verdict"]), (&json!(2), &json!(verdict)));
    }
    assert_contains(&folder.run(&["check", "specs"]).stdout, "1 failed, 1 passed in 2 files");
}

#[test]
fn a_name_on_the_command_line_need_only_be_in_one_file() {
    let sized = "const N = 1; world { var n: 0..9 = N; } check big: AG n > 4;";
    let folder = Folder::with(&[("a.agent", FAILING), ("b.agent", sized)]);
    let outcome = folder.run(&["check", ".", "--set", "N=5", "--only", "big"]);
    assert_status(&outcome, 0);
    assert!(outcome.stdout.ends_with("ok: 1 passed in 2 files\n"), "{}", outcome.stdout);
    assert_refused(&folder.run(&["check", ".", "--set", "N=many"]), "whole number");
    for (options, code) in [(["--set", "M=5"], "E201"), (["--only", "bgi"], "E203")] {
        let outcome = folder.run(&[&["check", ".", "--format", "json"], &options[..]].concat());
        assert_refused(&outcome, "no file");
        assert_eq!(outcome.codes(), [code]);
    }
}

#[test]
fn evidence_goes_to_the_files_with_a_judgement() {
    let options = ["--evidence", "not apologised", "--only", "bare_report", "--no-traces"];
    let files = ["check", "examples/vase.agent", "examples/mouse.agent"];
    let outcome = crate::support::run(&[&files[..], &options[..]].concat());
    assert_status(&outcome, 1);
    assert_contains(&outcome.stdout, "culpable");
    assert_refused(&crate::support::check(PASSING, &["--evidence", "lit"]), "judgement");
}

#[test]
fn the_number_of_jobs_changes_no_byte() {
    let paths = ["examples/mouse.agent", super::EVERY_KIND, "examples/vase.agent", "missing.agent"];
    for format in ["text", "json"] {
        let output = |jobs| {
            let options = ["check", "--format", format, "--jobs", jobs];
            let outcome = crate::support::run(&[&options[..], &paths[..]].concat());
            assert_status(&outcome, 2);
            (outcome.stdout, outcome.stderr)
        };
        assert_eq!(output("1"), output("12"));
    }
}

#[test]
fn what_fires_in_a_file_that_imports_it_gets_no_warning() {
    let room = "world { var pressed: bool = false; var lit: bool = false;
        event light when pressed { lit := true; }
        event flicker when lit and not pressed { lit := false; } }";
    let main = "import \"room.agent\";
        agent visitor { action press { pressed := true; } program { do press; } }";
    let folder = Folder::with(&[("room.agent", room), ("main.agent", main)]);
    let (alone, together) = (folder.run(&["check", "room.agent"]), folder.run(&["check", "."]));
    assert_contains(&alone.stderr, "the event `light` never happens");
    assert!(!together.stderr.contains("`light`"), "{}", together.stderr);
    assert_contains(&together.stderr, "the event `flicker` never happens");
}
