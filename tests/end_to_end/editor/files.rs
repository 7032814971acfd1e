//! Links, unusual names, and files that change on disk.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::client::{Editor, each, edited, list, position, rich};

const SIZED: &str = "import \"size.agent\";\ncheck small: AG SIZE == 1;\n";

/// `main.agent` is a link to a file in `library`, where the size is another.
fn linked() -> Editor {
    let files = [
        ("library/main.agent", SIZED),
        ("library/size.agent", "const SIZE = 2;"),
        ("size.agent", "const SIZE = 1;"),
    ];
    let editor = Editor::start(&files, rich(), json!({"delay": 0}));
    symlink("library/main.agent", editor.folder.path().join("main.agent")).unwrap();
    editor
}

#[test]
fn a_linked_file_imports_from_beside_the_link_as_check_does() {
    let mut editor = linked();
    assert_eq!(editor.folder.run(&["check", "main.agent"]).status, 0);
    editor.open("main.agent", SIZED);
    editor.lenses("holds");
    assert_eq!(editor.at("definition", SIZED, "SIZE")[0]["uri"], editor.uri("size.agent"));
}

#[test]
fn a_link_and_its_target_each_have_their_own_verdict() {
    for names in [["main.agent", "library/main.agent"], ["library/main.agent", "main.agent"]] {
        let mut editor = linked();
        names.iter().for_each(|name| editor.open(name, SIZED));
        editor.diagnostics("library/main.agent", &["fails"]);
        editor.lenses("holds");
        editor.change("main.agent", 1, json!({"text": SIZED.replace("== 1", "== 2")}));
        editor.lenses("fails");
    }
}

#[test]
fn a_place_behind_a_linked_folder_keeps_the_editors_path() {
    let mut editor = linked();
    symlink("library", editor.folder.path().join("current")).unwrap();
    editor.open("current/main.agent", SIZED);
    let document = json!({"uri": editor.uri("current/main.agent")});
    let cursor = json!({"textDocument": document, "position": position(SIZED, "SIZE")});
    let found = editor.ask("textDocument/definition", cursor);
    assert_eq!(found[0]["uri"], editor.uri("current/size.agent"));
}

#[test]
fn a_uri_that_is_not_escaped_is_served_in_its_own_spelling() {
    for folder in ["trial[1]", "my lab", "é{^|}", "100% sure", "a%5B1%5D"] {
        let on_disk = format!("{}/size.agent", folder.replace("%5B1%5D", "[1]"));
        let mut editor =
            Editor::start(&[(&on_disk, "const SIZE = 2;")], rich(), json!({"delay": 0}));
        let name = format!("{folder}/main[2].agent");
        editor.open(&name, SIZED);
        let traced = editor.wait(|message| message.to_string().contains("the trace, as text"));
        assert_eq!(traced["params"]["uri"], editor.uri(&name));
        let (uri, at) = (editor.uri(&name), position(SIZED, "small"));
        let given = json!({"textDocument": {"uri": uri}, "position": at, "newName": "tiny"});
        let lenses = editor.ask("textDocument/codeLens", given.clone());
        assert_eq!(lenses[1]["command"]["arguments"][0]["uri"], uri);
        editor.ask("workspace/executeCommand", lenses[1]["command"].clone());
        let changes = editor.ask("textDocument/rename", given)["changes"].clone();
        assert_eq!(edited(SIZED, &changes[&uri]), SIZED.replace("small", "tiny"));
    }
}

fn watching(files: &[(&str, &str)], offers: Value) -> Editor {
    let workspace = json!({"didChangeWatchedFiles": offers, "codeLens": {"refreshSupport": true}});
    Editor::start(files, json!({"workspace": workspace}), json!({"delay": 0}))
}

fn patterns(editor: &mut Editor) -> Value {
    let request = editor.wait(|message| message["method"] == "client/registerCapability");
    let watchers = &request["params"]["registrations"][0]["registerOptions"]["watchers"];
    list(watchers).iter().map(|it| it["globPattern"].clone()).collect()
}

/// Its intention reads `jar[1].txt`.
fn jar() -> String {
    include_str!("../cli/kinds/main.agent").replace("jar.csv", "jar[1].txt")
}

#[test]
fn every_file_that_a_verdict_may_read_is_watched() {
    let text = format!("import \"size.inc\";\nimport \"usual.agent\";\n{}", jar());
    let mut editor = watching(&[], json!({"dynamicRegistration": true}));
    assert_eq!(patterns(&mut editor), json!(["**/*.{agent,csv,tsv,xlsx}"]));
    editor.open("main.agent", &text);
    let expected = ["jar?1?.txt", "size.inc"].map(|it| editor.uri(it).replace("file://", ""));
    assert_eq!(patterns(&mut editor), json!(expected));
    editor.notify("textDocument/didClose", editor.document());
    editor.wait(|message| message["method"] == "client/unregisterCapability");
}

#[test]
fn the_target_of_a_link_out_of_the_workspace_is_watched() {
    let outside = crate::support::Folder::with(&[("real.agent", "const SIZE = 1;")]);
    let outside = outside.path().canonicalize().unwrap();
    let offers = json!({"dynamicRegistration": true, "relativePatternSupport": true});
    let mut editor = watching(&[], offers);
    patterns(&mut editor);
    symlink(outside.join("real.agent"), editor.folder.path().join("size.agent")).unwrap();
    editor.open("main.agent", SIZED);
    let base = format!("file://{}", outside.display());
    assert_eq!(patterns(&mut editor), json!([{"baseUri": base, "pattern": "real.agent"}]));
}

#[test]
fn a_verdict_never_outlives_its_log() {
    let log = include_str!("../cli/kinds/jar.csv");
    let mut editor = watching(&[("jar[1].txt", log)], json!({}));
    editor.open("main.agent", &jar());
    let is_answered = |editor: &mut Editor| {
        !each(&editor.whole("codeLens"), "/command/title").contains(&"not checked yet")
    };
    let run = |editor: &mut Editor| {
        let target = json!({"uri": editor.uri("main.agent"), "name": "breaking"});
        editor.ask(
            "workspace/executeCommand",
            json!({"command": "agentc.run", "arguments": [target]}),
        );
        while each(&editor.whole("codeLens"), "/command/title").contains(&"checking…") {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    };
    let report = |editor: &mut Editor, name| {
        let changes = json!([{"uri": editor.uri(name), "type": 2}]);
        editor.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    };
    run(&mut editor);
    report(&mut editor, "unrelated.csv");
    assert!(is_answered(&mut editor));
    report(&mut editor, "jar[1].txt");
    assert!(!is_answered(&mut editor));

    // An editor that watches nothing reports nothing.
    run(&mut editor);
    assert!(is_answered(&mut editor));
    editor.folder.write("jar[1].txt", &format!("{log}\n"));
    assert!(!is_answered(&mut editor));
}
