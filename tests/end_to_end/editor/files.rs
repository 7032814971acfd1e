//! Links, unusual names, and files that change on disk.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use super::client::{Editor, edited, list, position, rich};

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

#[test]
fn outside_the_workspace_each_folder_on_the_way_to_a_file_is_watched() {
    let outside = crate::support::Folder::with(&[("lib/real[1].agent", "const SIZE = 1;")]);
    let outside = outside.path().canonicalize().unwrap();
    let offers = json!({"dynamicRegistration": true, "relativePatternSupport": true});
    let mut editor = watching(&[], offers);
    assert_eq!(patterns(&mut editor), json!(["**/*"]));
    symlink(outside.join("lib/real[1].agent"), editor.folder.path().join("size.agent")).unwrap();
    editor.open("main.agent", SIZED);
    let within = |base: &Path, name: &str| json!({"baseUri": format!("file://{}", base.display()), "pattern": name});
    let expected = [
        within(outside.parent().unwrap(), outside.file_name().unwrap().to_str().unwrap()),
        within(&outside, "lib"),
        within(&outside.join("lib"), "real?1?.agent"),
    ];
    assert_eq!(patterns(&mut editor), json!(expected));
    editor.notify("textDocument/didClose", editor.document());
    editor.wait(|message| message["method"] == "client/unregisterCapability");
}

#[test]
fn a_log_outside_the_workspace_is_watched() {
    let outside = crate::support::Folder::with(&[]);
    let log = outside.path().canonicalize().unwrap().join("jar.txt").display().to_string();
    let mut editor = watching(&[], json!({"dynamicRegistration": true}));
    patterns(&mut editor);
    editor.open("main.agent", &include_str!("../cli/kinds/main.agent").replace("jar.csv", &log));
    assert_eq!(patterns(&mut editor)[1], log);
}

#[test]
fn a_rename_reaches_importers_that_the_editor_has_not_reported() {
    let base = "world { var lit: bool = true; }";
    let files = [
        ("old/base.agent", base),
        ("old/moth.agent", "import \"base.agent\";\ndef bright = lit;"),
        ("old/main.agent", "import \"moth.agent\";\ncheck c: AG lit;"),
    ];
    let mut editor = Editor::start(&files, rich(), json!({}));
    editor.ask("workspace/symbol", json!({"query": ""}));
    std::fs::rename(editor.folder.path().join("old"), editor.folder.path().join("new")).unwrap();
    editor.open("new/base.agent", base);
    let (uri, at) = (editor.uri("new/base.agent"), position(base, "lit"));
    let given = json!({"textDocument": {"uri": uri}, "position": at, "newName": "shining"});
    let changes = editor.ask("textDocument/rename", given)["changes"].clone();
    for (name, text) in files {
        let edits = &changes[editor.uri(&name.replace("old", "new"))];
        assert_eq!(edited(text, edits), text.replace("lit", "shining"));
    }
}

#[test]
fn an_open_file_can_be_imported_before_it_is_saved_but_not_once_it_is_deleted() {
    let mut editor = watching(&[], json!({}));
    editor.open("size.agent", "const SIZE = 1;");
    editor.open("main.agent", SIZED);
    editor.lenses("holds");
    let saved = editor.folder.write("size.agent", "const SIZE = 1;");
    editor.report("size.agent");
    assert_eq!(editor.titles(), ["holds"]);
    std::fs::remove_file(saved).unwrap();
    editor.report("size.agent");
    assert_eq!(editor.titles(), ["not checked: there are errors"]);
}

#[test]
fn a_broken_import_counts_even_if_another_path_leads_to_its_file() {
    let files = [("size.agent", "const SIZE = 1;"), ("side/notes.txt", "")];
    let mut editor = watching(&files, json!({}));
    editor.open("main.agent", &format!("import \"side/../size.agent\";\n{SIZED}"));
    editor.lenses("holds");
    std::fs::remove_dir_all(editor.folder.path().join("side")).unwrap();
    editor.report("side");
    assert_eq!(editor.titles(), ["not checked: there are errors"]);
}
