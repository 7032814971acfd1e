//! Each feature, on a small specification.

use serde_json::{Value, json};

use super::LAB;
use super::client::{Editor, covered, each, edited, list, position};

#[test]
fn a_typo_is_marked_and_its_quick_fix_mends_it() {
    let text = LAB.replace("AG secret", "AG secert");
    let mut editor = Editor::on(&text);
    let typo = editor.diagnostics("main.agent", &["E102"])[0].clone();
    assert_eq!(covered(&text, &typo["range"]), "secert");
    let actions = editor.fixes(&typo);
    assert_eq!(edited(&text, &actions[0]["edit"]["changes"][editor.uri("main.agent")]), LAB);
}

#[test]
fn half_typed_text_still_gets_answers() {
    let text = LAB.replace("sees lit;", "sees lit\n  program { if ");
    let mut editor = Editor::on(&text);
    let definition = editor.at("definition", &text, "AG $secret");
    assert_eq!(definition[0]["range"]["start"], position(&text, "secret"));
}

#[test]
fn an_unsaved_import_counts_until_it_is_closed() {
    let (main, saved) =
        ("import \"lab.agent\";\ncheck c: AG lit;\n", "world { var lid: bool = true; }");
    let files = [("main.agent", main), ("lab.agent", saved)];
    let mut editor = Editor::start(&files, json!({}), json!({"liveVerdicts": false}));
    editor.open("main.agent", main);
    editor.diagnostics("main.agent", &["E102"]);
    editor.open("lab.agent", &saved.replace("lid", "lit"));
    editor.diagnostics("main.agent", &[]);
    assert_eq!(editor.at("definition", main, "lit")[0]["uri"], editor.uri("lab.agent"));
    editor
        .notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("lab.agent")}}));
    editor.diagnostics("main.agent", &["E102"]);
}

#[test]
fn hover_has_the_type_the_documentation_and_a_behaviours_rules() {
    let mut editor = Editor::on(LAB);
    let mut hover = |piece| editor.at("hover", LAB, piece)["contents"]["value"].to_string();
    let (variable, behaviour) = (hover("sees $lit"), hover("drawn"));
    assert!(variable.contains("lit: bool") && variable.contains("Whether the lamp is on."));
    assert!(
        behaviour.contains("previously(not lit)") && behaviour.contains("approach"),
        "{behaviour}"
    );
    let rules = editor.ask("agentc/rules", json!({"uri": editor.uri("main.agent")}));
    let compiled = editor.folder.run(&["compile", "main.agent", "--emit", "rules"]).stdout;
    assert_eq!(rules["text"].as_str().unwrap().lines().count(), compiled.lines().count());
}

#[test]
fn a_definition_in_the_library_is_a_file_that_can_be_read() {
    let mut editor = Editor::on(LAB);
    let found = editor.at("definition", LAB, "became")[0].clone();
    let path = found["uri"].as_str().unwrap().strip_prefix("file://").unwrap();
    assert_eq!(covered(&std::fs::read_to_string(path).unwrap(), &found["range"]), "became");
}

#[test]
fn references_and_highlights_find_every_use() {
    let mut editor = Editor::on(LAB);
    for feature in ["references", "documentHighlight"] {
        let found = editor.at(feature, LAB, "var $lit");
        let texts: Vec<_> = list(&found).iter().map(|it| covered(LAB, &it["range"])).collect();
        assert_eq!(texts, ["lit"; 6]);
    }
}

fn rename(editor: &mut Editor, text: &str, piece: &str, name: &str) -> Value {
    let mut given = editor.cursor(text, piece);
    given["newName"] = json!(name);
    editor.request("textDocument/rename", given)
}

#[test]
fn rename_reaches_files_that_are_not_open() {
    let (main, user) =
        ("world { var lit: bool = true; }", "import \"main.agent\";\ncheck c: AG lit;");
    let mut editor =
        Editor::start(&[("main.agent", main), ("user.agent", user)], json!({}), json!({}));
    editor.open("main.agent", main);
    assert_eq!(covered(main, &editor.at("prepareRename", main, "l$it")), "lit");
    let changes = rename(&mut editor, main, "lit", "горит")["result"]["changes"].clone();
    for (name, text) in [("main.agent", main), ("user.agent", user)] {
        assert_eq!(edited(text, &changes[editor.uri(name)]), text.replace("lit", "горит"));
    }
}

#[test]
fn a_rename_that_would_change_a_meaning_is_refused() {
    let mut editor = Editor::on(LAB);
    for (piece, name) in
        [("var $lit", "secret"), ("var $lit", "and"), ("near", "became"), ("became", "rose")]
    {
        let response = rename(&mut editor, LAB, piece, name);
        assert_eq!(response["error"]["code"], -32803, "{piece} to {name}: {response}");
    }
}

#[test]
fn completion_offers_an_agent_only_what_it_may_read() {
    let text = LAB.replace("sees lit;", "sees lit;\n  program { if  { } }");
    let mut editor = Editor::on(&text);
    let (inside, outside) =
        (editor.at("completion", &text, "if $ {"), editor.at("completion", &text, "AG $secret"));
    let (inside, outside) = (each(&inside, "/label"), each(&outside, "/label"));
    assert!(inside.contains(&"lit") && !inside.contains(&"secret") && outside.contains(&"secret"));
}

#[test]
fn a_dot_opens_the_list_only_after_a_name() {
    for (typed, offered) in
        [("type N = 0.", None), ("type N = 0..", None), ("def d = Place.", Some("left"))]
    {
        let text = format!("{LAB}{typed}");
        let mut editor = Editor::on(&text);
        let mut given = editor.cursor(&text, &format!("{typed}$"));
        given["context"] = json!({"triggerKind": 2, "triggerCharacter": "."});
        let list = editor.ask("textDocument/completion", given);
        assert_eq!(each(&list, "/label").first().copied(), offered, "{typed}");
    }
}

#[test]
fn signature_help_marks_the_argument() {
    let text = format!("{LAB}check c: near(1, ");
    let help = Editor::on(&text).at("signatureHelp", &text, "near(1, $");
    let signature = &help["signatures"][0];
    let [start, end] =
        [0, 1].map(|at| signature["parameters"][1]["label"][at].as_u64().unwrap() as usize);
    assert_eq!(help["activeParameter"], 1);
    assert_eq!(&signature["label"].as_str().unwrap()[start..end], "b: int");
}

#[test]
fn symbols_of_the_document_and_the_workspace() {
    let nested =
        json!({"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}});
    let files = [("main.agent", LAB), ("sub/other.agent", "const SECRET_SIZE = 2;")];
    let mut editor = Editor::start(&files, nested, json!({}));
    let symbols = editor.whole("documentSymbol");
    let moth = list(&symbols).iter().find(|symbol| symbol["name"] == "moth").unwrap();
    assert_eq!(each(&moth["children"], "/name"), ["approach", "drawn"]);
    let found = editor.ask("workspace/symbol", json!({"query": "secret"}));
    let mut names = each(&found, "/name");
    names.sort_unstable();
    assert_eq!(names, ["SECRET_SIZE", "keeps_secret", "secret"]);
}

#[test]
fn what_lacks_a_name_is_no_blank_symbol() {
    let text = "world {\n  var : bool = true;\n  event /* soon */ {}\n  var lit: bool = true;\n}\n\
                agent {\n  action {}\n  action go {}\n}\ntype = {a};\ncheck : AG true;\n";
    let nested =
        json!({"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}});
    let tree = Editor::offering(nested, text).whole("documentSymbol");
    assert_eq!(each(&tree, "/name"), ["world", "agent"]);
    assert_eq!(each(&tree[1]["children"], "/name"), ["go"]);
    let mut editor = Editor::on(text);
    assert_eq!(each(&editor.whole("documentSymbol"), "/name"), ["world", "lit", "agent", "go"]);
    let found = editor.ask("workspace/symbol", json!({"query": ""}));
    assert_eq!(each(&found, "/name"), ["lit", "agent", "go"]);
}

#[test]
fn semantic_tokens_tell_the_kinds_of_names_apart() {
    let mut editor = Editor::spawn(&[("main.agent", LAB)]);
    let capabilities =
        editor.ask("initialize", json!({"capabilities": {}}))["capabilities"].clone();
    let legend = &capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let data: Vec<usize> =
        serde_json::from_value(editor.whole("semanticTokens/full")["data"].clone()).unwrap();
    let (mut line, mut column, mut found) = (0, 0, Vec::new());
    for token in data.chunks(5) {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let word = &LAB.lines().nth(line).unwrap()[column..column + token[2]];
        found.push((word, legend[token[3]].as_str().unwrap()));
    }
    for pair in [
        ("Place", "type"),
        ("left", "enumMember"),
        ("flip", "event"),
        ("near", "function"),
        ("sees", "keyword"),
    ] {
        assert!(found.contains(&pair), "{pair:?} is not in {found:?}");
    }
}

#[test]
fn blocks_fold() {
    let folds = Editor::on(LAB).whole("foldingRange");
    let starts: Vec<_> = list(&folds).iter().map(|fold| &fold["startLine"]).collect();
    assert_eq!(starts, [&position(LAB, "world")["line"], &position(LAB, "agent moth")["line"]]);
}

#[test]
fn formatting_leaves_broken_text_alone() {
    let untidy = LAB.replace("  sees lit;", "sees   lit ;");
    assert_eq!(edited(&untidy, &Editor::on(&untidy).whole("formatting")), LAB);
    let mut editor = Editor::on(&untidy.replace(":=", ":= :="));
    let edits = editor.whole("formatting");
    assert!(edits.as_array().is_none_or(Vec::is_empty), "{edits}");
    let shown = editor.wait(|message| message["method"] == "window/showMessage");
    let message = shown["params"]["message"].as_str().unwrap();
    assert!(message.starts_with("Not formatted: main.agent:8: "), "{message}");
}

#[test]
fn positions_are_right_after_an_emoji_in_both_encodings() {
    let text = "world { var lit: bool = true; }\r\n/* 🐁é */ check c: AG lid;\r\n";
    // The 22nd character of its line, after one of 4 bytes and 2 units, and one of 2 bytes.
    for (encoding, column) in [("utf-16", 22), ("utf-8", 25)] {
        let capabilities = json!({"general": {"positionEncodings": [encoding]}});
        let mut editor = Editor::start(&[], capabilities, json!({"liveVerdicts": false}));
        editor.open("main.agent", text);
        let place = |column| json!({"line": 1, "character": column});
        let range = editor.diagnostics("main.agent", &["E102"])[0]["range"].clone();
        assert_eq!(range, json!({"start": place(column), "end": place(column + 3)}));
        let last_letter = json!({"start": place(column + 2), "end": place(column + 3)});
        editor.change("main.agent", 1, json!({"range": last_letter, "text": "t"}));
        editor.diagnostics("main.agent", &[]);
    }
}

#[test]
fn a_rename_is_refused_if_it_captures_a_code_or_changes_another_importer() {
    let logged = "agent a { action go {} }\nlog s { a: \"A\" { \"L\" => go, \"-\" => nothing }; }";
    let response = rename(&mut Editor::on(logged), logged, "action $go", "nothing");
    assert_eq!(response["error"]["code"], -32803, "{response}");

    let main = "import \"lib.agent\";\nworld { var x: bool = true; }\ncheck c: AG ok;";
    let other = main.replace("var x", "var y: bool = false; var x");
    let files = [("main.agent", main), ("other.agent", &other), ("lib.agent", "def ok = x;")];
    let mut editor = Editor::start(&files, json!({}), json!({}));
    editor.open("main.agent", main);
    let response = rename(&mut editor, main, "var $x", "y");
    assert_eq!(response["error"]["code"], -32803, "{response}");
}

#[test]
fn completion_in_a_log_offers_its_own_words_beside_the_variables() {
    let text = "world { var lit: bool = true; }\nlog sheet {  }";
    let offered = Editor::on(text).at("completion", text, "sheet { $");
    assert_eq!(each(&offered, "/label"), ["run", "tick", "keep", "ignore", "lit"]);
}
