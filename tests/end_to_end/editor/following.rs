//! A result is dropped when, and only when, a file that it was computed from changes.

use std::fs::File;

use serde_json::{Value, json};

use super::LAB;
use super::client::{Editor, rich};
use crate::cli::ENDLESS;

const LOG: &str = include_str!("../cli/kinds/jar.csv");

/// `breaking` reads `jar.csv`, and `again` reads `other.csv`.
fn jars() -> Editor {
    let again = "intention again { actor: child; outcome: broken; trace: \"other.csv\"; }";
    let text = format!("{}{again}", include_str!("../cli/kinds/main.agent"));
    let options = json!({"liveVerdicts": false});
    let mut editor = Editor::start(&[("jar.csv", LOG), ("other.csv", LOG)], rich(), options);
    editor.open("main.agent", &text);
    editor
}

fn answer_all(editor: &mut Editor) -> Vec<String> {
    editor.execute("agentc.run", None);
    loop {
        let titles = editor.titles();
        if !titles.iter().any(|title| title == "checking…") {
            return titles;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

#[test]
fn a_log_takes_only_its_own_findings_with_it() {
    let mut editor = jars();
    let mut expected = answer_all(&mut editor);
    // An editor that watches nothing reports nothing.
    editor.folder.write("other.csv", format!("{LOG}\n"));
    assert_eq!(expected.pop().unwrap(), "show report");
    expected.pop();
    expected.extend(["out of date: other.csv has changed", "run"].map(str::to_owned));
    assert_eq!(editor.titles(), expected);
}

#[test]
fn findings_outlast_what_does_not_change_their_files() {
    let mut editor = jars();
    let answered = answer_all(&mut editor);
    editor.folder.write("unrelated.csv", "tick\n");
    ["unrelated.csv", "jar.csv", ""].into_iter().for_each(|name| editor.report(name));
    editor.notify("workspace/didChangeConfiguration", json!({"settings": {"timeout": 99}}));
    assert_eq!(editor.titles(), answered);
}

#[test]
fn a_reported_log_is_compared_by_its_content() {
    let mut editor = jars();
    answer_all(&mut editor);
    let path = editor.folder.path().join("jar.csv");
    let time = path.metadata().unwrap().modified().unwrap();
    editor.folder.write("jar.csv", LOG.replace("1,1,", "1,2,"));
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    editor.report("jar.csv");
    editor.lenses("out of date: jar.csv has changed");
}

#[test]
fn a_requested_run_goes_on_until_its_lens_cancels_it() {
    let mut editor = Editor::start(&[], rich(), json!({"liveVerdicts": false, "memory": 1e6}));
    editor.open("main.agent", ENDLESS);
    editor.execute("agentc.run", Some("hard"));
    editor.folder.write("unrelated.csv", "tick\n");
    editor.report("unrelated.csv");
    assert_eq!(editor.titles(), ["not checked yet", "run", "checking…", "cancel"]);
    let cancel = editor.whole("codeLens")[3]["command"].clone();
    editor.ask("workspace/executeCommand", cancel);
    editor.lenses("unknown");
}

/// Asks for the trace of `c` at each change, from that of its sources on, until it has these words.
fn await_trace(editor: &mut Editor, words: &str) {
    let uri = editor.uri("main.agent");
    let mut news = json!({"uri": uri, "what": "sources"});
    loop {
        editor.wait(|message| message["method"] == "agentc/changed" && message["params"] == news);
        let response = editor.request("agentc/trace", json!({"uri": uri, "name": "c"}));
        if response["result"]["html"].as_str().is_some_and(|html| html.contains(words)) {
            return;
        }
        news["what"] = json!("verdicts");
    }
}

#[test]
fn a_followed_file_is_kept_up_to_date_while_it_is_closed() {
    let main = "import \"lab.agent\";\ncheck c: AG not lit;\n";
    let files = [("main.agent", main), ("lab.agent", LAB), ("other.agent", "")];
    let mut editor = Editor::start(&files, rich(), json!({"delay": 0}));
    editor.open("main.agent", main);
    editor.lenses("show counterexample");
    let target = json!({"uri": editor.uri("main.agent"), "name": "c"});
    editor.notify("agentc/follow", json!({"documents": [{"uri": target["uri"]}]}));
    let before = editor.ask("agentc/trace", target.clone());

    editor.notify("textDocument/didClose", editor.document());
    editor.folder.write("other.agent", "const N = 1;");
    editor.report("other.agent");
    assert_eq!(editor.ask("agentc/trace", target.clone()), before);
    let mut sent = std::iter::from_fn(|| editor.poll(std::time::Duration::ZERO));
    assert!(sent.all(|message: Value| message["params"]["what"] != "sources"));

    editor.folder.write("lab.agent", LAB.replace("flip", "flick"));
    editor.report("lab.agent");
    await_trace(&mut editor, "flick");

    std::fs::remove_file(editor.folder.path().join("main.agent")).unwrap();
    editor.report("main.agent");
    editor.wait(|message| message["params"]["what"] == "sources");
    assert!(editor.request("agentc/trace", target)["error"].is_object());
    editor.folder.write("main.agent", main);
    editor.report("main.agent");
    await_trace(&mut editor, "flick");
}

#[test]
fn the_text_of_a_trace_follows_its_verdict() {
    let mut editor = Editor::start(&[], rich(), json!({"delay": 0}));
    editor.open("main.agent", LAB);
    let traced = editor.wait(|message| message.to_string().contains("the trace, as text"));
    let failure = &traced["params"]["diagnostics"][0];
    let uri = failure["relatedInformation"][0]["location"]["uri"].as_str().unwrap();
    let text = || std::fs::read_to_string(&uri["file://".len()..]).unwrap();
    let await_text = |is_right: &dyn Fn(&str) -> bool| {
        let mut pauses =
            (0..3000).map(|_| std::thread::sleep(std::time::Duration::from_millis(20)));
        assert!(pauses.any(|()| is_right(&text())), "{}", text());
    };
    editor.change("main.agent", 1, json!({"text": format!("{LAB}check")}));
    editor.lenses("not checked");
    await_text(&|text| text.starts_with("Out of date"));
    editor.change("main.agent", 2, json!({"text": LAB.replace("flip", "flick")}));
    await_text(&|text| text.contains("flick") && !text.contains("Out of date"));
}
