//! SARIF and JUnit. `tests/pipelines/run` also gives them to outside validators.

use serde_json::{Value, json};

use super::{
    BROKEN, EVERY_KIND, FAILING, FAULTY, WARNED, assert_contains, document, folder_of, items,
};
use crate::support::{Folder, Outcome, run};

fn sarif_run(outcome: &Outcome) -> Value {
    let log = document(outcome);
    assert_eq!(log["version"], "2.1.0");
    let run = log["runs"][0].clone();
    assert_eq!(run["invocations"][0]["exitCode"], outcome.status);
    for result in items(&run["results"]) {
        let index = result["ruleIndex"].as_u64().unwrap() as usize;
        assert_eq!(run["tool"]["driver"]["rules"][index]["id"], result["ruleId"]);
    }
    run
}

fn place(result: &Value) -> Value {
    let place = &result["locations"][0]["physicalLocation"];
    json!([place["artifactLocation"]["uri"], place["region"]["startLine"]])
}

#[test]
fn sarif_has_failures_as_errors_and_answers_as_information() {
    let run = sarif_run(&run(&["check", EVERY_KIND, "--format", "sarif"]));
    let results = items(&run["results"]).iter().map(|each| json!([each["ruleId"], each["level"]]));
    let results: Value = results.filter(|each| each[1] != "warning").collect();
    let expected = json!([
        ["check", "error"],
        ["query", "none"],
        ["query", "none"],
        ["intention", "none"],
        ["judgement", "error"],
    ]);
    assert_eq!(results, expected);
    assert_eq!(items(&run["properties"]["questions"]).len(), 7);
}

#[test]
fn sarif_puts_a_failure_on_its_line_with_its_run() {
    let folder = Folder::with(&[("my specs/é#1.agent", FAILING), ("b.agent", FAULTY)]);
    let run = sarif_run(&folder.run(&["check", "./my specs", "b.agent", "--format", "sarif"]));
    let [failure, fault, ..] = items(&run["results"]) else { panic!("{run:#}") };
    assert_eq!(place(failure), json!(["my%20specs/%C3%A9%231.agent", 2]));
    assert_contains(failure["message"]["text"].as_str().unwrap(), "event blow");
    assert_eq!([&fault["ruleId"], &fault["level"]], ["fault", "error"]);
    assert_eq!(place(fault), json!(["b.agent", 2]));
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
}

#[test]
fn sarif_explains_a_diagnostic() {
    let run = sarif_run(&folder_of(BROKEN).run(&["check", "main.agent", "--format", "sarif"]));
    let result = &run["results"][0];
    let region = json!({"startLine": 2, "startColumn": 21, "endLine": 2, "endColumn": 24});
    assert_eq!(result["locations"][0]["physicalLocation"]["region"], region);
    assert_contains(result["message"]["text"].as_str().unwrap(), "`lit`");
    assert_contains(run["tool"]["driver"]["rules"][0]["help"]["markdown"].as_str().unwrap(), "```");
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}

/// `suite: test: outcome` for each test, once the counts have been checked.
fn junit_tests(outcome: &Outcome) -> Vec<String> {
    let xml = roxmltree::Document::parse(&outcome.stdout).unwrap();
    let counted = [("tests", "testcase"), ("failures", "failure"), ("errors", "error")];
    for suite in xml.descendants().filter(|node| node.tag_name().name().starts_with("testsuite")) {
        for (attribute, tag) in counted.into_iter().chain([("skipped", "skipped")]) {
            let count = suite.descendants().filter(|node| node.has_tag_name(tag)).count();
            assert_eq!(suite.attribute(attribute), Some(&*count.to_string()));
        }
    }
    let describe = |test: roxmltree::Node<'_, '_>| {
        let child = test.first_element_child().map(|child| child.tag_name().name());
        let outcome = child.filter(|tag| *tag != "system-out").unwrap_or("passed");
        let [suite, name] = ["classname", "name"].map(|key| test.attribute(key).unwrap());
        format!("{}: {name}: {outcome}", suite.trim_start_matches(EVERY_KIND))
    };
    xml.descendants().filter(|node| node.has_tag_name("testcase")).map(describe).collect()
}

#[test]
fn junit_has_a_test_for_each_kind_of_question() {
    let tests = junit_tests(&run(&["check", EVERY_KIND, "--format", "junit"]));
    let expected = [
        ": check jar_is_safe: failure",
        ": check time_passes: passed",
        ": reach time_is_up: passed",
        ": query jar_may_break: passed",
        ": query chance_of_breaking: passed",
        ": intention breaking: passed",
        ": judgement blame_the_child: failure",
    ];
    assert_eq!(tests, expected);
}

#[test]
fn junit_fails_whenever_the_command_does() {
    let folder = Folder::with(&[("a.agent", BROKEN), ("b.agent", FAULTY), ("c.agent", WARNED)]);
    let tests = |options: &[&str]| {
        junit_tests(&folder.run(&[&["check", "--format", "junit"], options].concat()))
    };
    assert_eq!(tests(&["a.agent"]), ["a.agent: specification: error"]);
    assert_eq!(tests(&["b.agent"]), ["b.agent: fault: failure", "b.agent: check low: skipped"]);
    assert_eq!(tests(&["c.agent"])[0], "c.agent: specification: passed");
    assert_eq!(tests(&["c.agent", "--deny-warnings"])[0], "c.agent: specification: failure");
    assert_eq!(tests(&["c.agent", "--timeout", "0.000001"]), ["c.agent: specification: error"]);
}

#[cfg(unix)]
#[test]
fn paths_and_comments_stay_text_in_xml() {
    let name = "<a b=\"c\">&amp;']]>\n.agent";
    let folder = Folder::with(&[(name, "check c: AG lid; // </error><x> ]]> \x01 \u{ffff}\n")]);
    let outcome = folder.run(&["check", ".", "--format", "junit"]);
    assert_eq!(junit_tests(&outcome), [format!("{name}: specification: error")]);
}

#[test]
fn a_run_that_cannot_start_still_writes_its_document() {
    let folder = Folder::with(&[("specs/notes.txt", "")]);
    let outcome = |format| folder.run(&["check", "specs", "--format", format]);
    assert_eq!(outcome("json").codes(), ["E903"]);
    assert_eq!(sarif_run(&outcome("sarif"))["results"][0]["ruleId"], "E903");
    assert_eq!(junit_tests(&outcome("junit")), ["specs: specification: error"]);
}
