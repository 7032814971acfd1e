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

#[test]
fn sarif_alerts_leave_out_the_answers_only() {
    let [all, alerts] = ["sarif", "sarif-alerts"]
        .map(|format| sarif_run(&run(&["check", EVERY_KIND, "--format", format])));
    let messages = |run: &Value, levels: &[&str]| -> Vec<Value> {
        let wanted = items(&run["results"])
            .iter()
            .filter(|it| levels.iter().any(|level| it["level"] == *level));
        wanted.map(|it| it["message"].clone()).collect()
    };
    assert_eq!(
        messages(&alerts, &["error", "warning", "none"]),
        messages(&all, &["error", "warning"])
    );
    assert_eq!(messages(&alerts, &["error"]).len(), 2);
    assert_eq!(alerts["properties"], all["properties"]);
}

fn first_failure(folder: &Folder) -> Value {
    let run = sarif_run(&folder.run(&["check", "main.agent", "--format", "sarif"]));
    items(&run["results"]).iter().find(|it| it["level"] == "error").unwrap().clone()
}

fn related_places(result: &Value) -> Vec<Value> {
    items(&result["relatedLocations"]).iter().map(|it| place(&json!({"locations": [it]}))).collect()
}

#[test]
fn sarif_follows_a_counterexample_through_its_lines() {
    let world = "world {\n  var lit: bool = true;\n  var hit: bool = false;\n  event idle {}\n  event blow {\n    lit := false;\n  }\n}";
    let main = "import \"lamp.agent\";\nagent moth {\n  sees lit;\n  action bump { hit := true; }\n  \
                behaviour lost when not lit do bump after 0;\n}\ncheck safe: AG not hit;\n";
    let failure = first_failure(&Folder::with(&[("lamp.agent", world), ("main.agent", main)]));
    let places = related_places(&failure);
    assert_eq!(places[0], json!(["lamp.agent", 5]));
    assert_eq!(failure["relatedLocations"][0]["physicalLocation"]["region"]["endLine"], 7);
    assert!(
        places.contains(&json!(["main.agent", 4])) && places.contains(&json!(["main.agent", 5])),
        "{places:?}"
    );
    assert!(!places.contains(&json!(["lamp.agent", 4])), "{places:?}");
    let first = &failure["codeFlows"][0]["threadFlows"][0]["locations"][0]["location"];
    assert_eq!(first["message"]["text"], "tick 1: event blow");
}

#[test]
fn a_long_code_flow_keeps_its_rare_steps_within_githubs_limits() {
    let source = "world {\n  var n: 0..1200 = 0;\n  var jammed: bool = false;\n  \
                  event jam when n == 500 { jammed := true; }\n  every tick { n := min(1200, n + 1); }\n}\n\
                  check fine: AG not (jammed and n == 1200);\n";
    let failure = first_failure(&folder_of(source));
    assert_eq!(related_places(&failure)[..2], [json!(["main.agent", 5]), json!(["main.agent", 4])]);
    let steps = &failure["codeFlows"][0]["threadFlows"][0]["locations"];
    assert!(items(steps).len() <= 250);
    assert_contains(&steps.to_string(), "tick 501: event jam");
}

/// One for each result, and all different.
fn fingerprints(outcome: &Outcome) -> std::collections::BTreeSet<String> {
    let run = sarif_run(outcome);
    let newest = |result: &Value| {
        let all = &result["partialFingerprints"];
        all.get("question/v2").unwrap_or(&all["diagnostic/v1"]).as_str().unwrap().to_owned()
    };
    let all: std::collections::BTreeSet<_> = items(&run["results"]).iter().map(newest).collect();
    assert_eq!(all.len(), items(&run["results"]).len());
    all
}

#[cfg(unix)]
#[test]
fn a_fingerprint_depends_neither_on_the_spelling_of_the_path_nor_on_lines() {
    let typos = format!("{BROKEN}check again: AG lid;\n");
    let files = [("lab/a.agent", FAILING), ("lab/b.agent", FAILING), ("lab/c.agent", &typos)];
    let (folder, moved) = (Folder::with(&files), Folder::with(&[(".git/HEAD", "")]));
    let of = |folder, start: &str, path: &str| {
        fingerprints(&super::shell(
            folder,
            &format!("cd {start}; agentc check {path} --format sarif"),
        ))
    };
    let plain = of(&folder, ".", "lab");
    assert_eq!(plain.len(), 4);
    std::os::unix::fs::symlink("lab", folder.path().join("link")).unwrap();
    for path in ["./lab/", "lab/../lab", "\"$PWD/lab\"", "link"] {
        assert_eq!(of(&folder, ".", path), plain, "{path}");
    }
    files.iter().for_each(|(name, text)| _ = moved.write(name, format!("\n\n{text}")));
    assert_eq!(of(&moved, "lab", "."), plain);
    let first = &first_failure(&folder_of(FAILING))["partialFingerprints"]["question/v1"];
    assert_eq!(first, "main.agent: check stays_lit");
}

#[test]
fn the_last_part_of_a_junit_class_names_the_file() {
    let folder =
        Folder::with(&[("lab.1/lamp.v2.agent", FAILING), ("day.csv", "run,lit\n1.5,true\n")]);
    let names = |arguments: &[&str]| {
        let xml = folder.run(&[arguments, &["--format", "junit"]].concat()).stdout;
        let xml = roxmltree::Document::parse(&xml).unwrap();
        let test = xml.descendants().find(|node| node.has_tag_name("testcase")).unwrap();
        [
            test.attribute("classname"),
            test.attribute("file"),
            test.parent().unwrap().attribute("name"),
        ]
        .map(|it| it.unwrap().to_owned())
    };
    let path = "lab.1/lamp.v2.agent";
    assert_eq!(names(&["check", path]), ["lab_1.lamp_v2", path, path]);
    assert_eq!(
        names(&["monitor", path, "day.csv"]),
        ["day_csv: run 1_5", path, "day.csv: run 1.5"]
    );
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
        let [suite, name] = [test.parent().unwrap(), test].map(|it| it.attribute("name").unwrap());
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
