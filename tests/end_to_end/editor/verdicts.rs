//! Verdicts that follow the text.

use serde_json::{Value, json};

use super::LAB;
use super::client::{Editor, covered, each, list, rich};
use crate::cli::ENDLESS;

fn live(text: &str, mut options: Value) -> Editor {
    options["delay"] = json!(0);
    let mut capabilities = rich();
    capabilities["window"] = json!({"workDoneProgress": true});
    let mut editor = Editor::start(&[("main.agent", text)], capabilities, options);
    editor.open("main.agent", text);
    editor
}

fn execute(editor: &mut Editor, lenses: &Value, title: &str) -> Value {
    let lens = list(lenses).iter().find(|lens| lens["command"]["title"] == title);
    editor.ask("workspace/executeCommand", lens.unwrap()["command"].clone())
}

#[test]
fn a_failed_check_is_a_diagnostic_that_leads_to_its_trace() {
    let mut editor = live(LAB, json!({}));
    let failure = editor.diagnostics("main.agent", &["fails"])[0].clone();
    assert_eq!(covered(LAB, &failure["range"]), "stays_dark");
    editor.lenses("holds");
    let lenses = editor.lenses("show counterexample");
    assert_eq!(each(&lenses, "/command/title"), ["fails", "show counterexample", "holds"]);
    let file = execute(&mut editor, &lenses, "show counterexample")["uri"].clone();
    let trace = std::fs::read_to_string(&file.as_str().unwrap()["file://".len()..]).unwrap();
    assert!(trace.contains("flip"), "{trace}");
    let panel = editor.ask("agentc/trace", lenses[1]["command"]["arguments"][0].clone());
    assert!(panel["html"].as_str().unwrap().contains("data-line=\"8\""), "{panel}");
}

#[test]
fn a_verdict_never_outlives_its_text() {
    let mut editor = live(LAB, json!({}));
    editor.lenses("fails");
    editor.change("main.agent", 1, json!({"text": LAB.replace(":= not lit", ":= false")}));
    assert!(!each(&editor.whole("codeLens"), "/command/title").contains(&"fails"));
    editor.change("main.agent", 2, json!({"text": LAB.replace("AG secret", "AG secert")}));
    assert_eq!(
        each(&editor.whole("codeLens"), "/command/title"),
        ["not checked: there are errors"; 2]
    );
}

#[test]
fn a_mistake_that_only_expansion_finds_is_shown() {
    live("const N = 0;\nworld { var x: 0..N-1 = 0; }", json!({}))
        .diagnostics("main.agent", &["E202"]);
}

#[test]
fn a_long_question_stops_at_the_limit_and_runs_on_request_with_progress() {
    let mut editor = live(ENDLESS, json!({"timeout": 1}));
    let lenses = editor.lenses("run without a time limit");
    assert!(
        each(&lenses, "/command/title")
            .iter()
            .any(|title| title.contains("time limit was reached"))
    );
    execute(&mut editor, &lenses, "run without a time limit");
    let creation = editor.wait(|message| message["method"] == "window/workDoneProgress/create");
    editor.reply(&creation);
    let progress =
        |kind: &'static str| move |message: &Value| message["params"]["value"]["kind"] == kind;
    assert_eq!(editor.wait(progress("begin"))["params"]["value"]["title"], "Checking hard");
    editor.notify("window/workDoneProgress/cancel", creation["params"].clone());
    editor.wait(progress("end"));
}

#[test]
fn the_memory_limit_holds() {
    let lenses = live(ENDLESS, json!({"timeout": 1000, "memory": 60})).lenses("unknown");
    assert!(lenses.to_string().contains("memory limit"), "{lenses}");
}

/// The process numbers of the server's children, once the test accepts them.
#[cfg(target_os = "linux")]
fn children(editor: &Editor, test: impl Fn(&[String]) -> bool) -> Vec<String> {
    for _ in 0..6000 {
        let all = crate::support::children_of(editor.server.id());
        if test(&all) {
            return all;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("the server's children are not as expected");
}

#[cfg(target_os = "linux")]
#[test]
fn an_edit_stops_stale_work() {
    let mut editor = live(ENDLESS, json!({"timeout": 1000}));
    let stale = children(&editor, |all| !all.is_empty());
    editor.change("main.agent", 1, json!({"text": LAB}));
    editor.lenses("fails");
    children(&editor, |all| !all.contains(&stale[0]));
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_outlives_a_crash_of_its_child() {
    let mut editor = live(ENDLESS, json!({"timeout": 1000}));
    let child = children(&editor, |all| !all.is_empty()).remove(0);
    let script = format!("kill -KILL {child}");
    assert!(std::process::Command::new("sh").args(["-c", &script]).status().unwrap().success());
    editor.lenses("unknown");
    editor.change("main.agent", 1, json!({"text": LAB}));
    editor.lenses("fails");
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_and_its_children_end_with_the_editors_process() {
    use std::process::{Command, Stdio};
    let mut process = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let mut editor = Editor::spawn(&[]);
    let options = json!({"delay": 0, "timeout": 1000});
    editor.ask("initialize", json!({"processId": process.id(), "initializationOptions": options}));
    editor.open("main.agent", ENDLESS);
    let child = children(&editor, |all| !all.is_empty()).remove(0);
    // It has ended even while nobody has waited for it.
    process.kill().unwrap();
    let ended = (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        editor.server.try_wait().unwrap().is_some() && !crate::cli::is_running(&child)
    });
    process.wait().unwrap();
    assert!(ended);
}

#[test]
fn a_warning_of_the_verifier_is_shown_while_it_still_works() {
    let text = format!("{ENDLESS}check at_first: lit;\n");
    let warning =
        live(&text, json!({"timeout": 1000, "memory": 1e6})).diagnostics("main.agent", &["W001"]);
    assert_eq!(warning[0]["severity"], 2);
}

#[test]
fn a_starved_event_can_be_made_fair_by_a_quick_fix() {
    let text =
        "world { var open: bool = false; event unlock { open := true; } }\ncheck c: AF open;\n";
    let mut editor = live(text, json!({}));
    let warning = editor.diagnostics("main.agent", &["W008", "fails"])[0].clone();
    let fixes = editor.fixes(&warning);
    let edits = &fixes[0]["edit"]["changes"][editor.uri("main.agent")];
    assert_eq!(super::client::edited(text, edits), text.replace("event", "fair event"));
}
