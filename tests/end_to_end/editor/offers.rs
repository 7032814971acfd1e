//! An editor gets only the forms that it has offered to take.

use serde_json::{Value, json};

use super::LAB;
use super::client::{Editor, each, edited, list, rich};

fn misspelt() -> String {
    LAB.replace("AG secret", "AG secert")
}

fn fixes(capabilities: Value) -> (Editor, Value) {
    let mut editor = Editor::offering(capabilities, &misspelt());
    let typo = editor.diagnostics("main.agent", &["E102"])[0].clone();
    let fixes = editor.fixes(&typo);
    (editor, fixes)
}

#[test]
fn text_is_plain_unless_markdown_is_offered() {
    let (mut plain, mut marked) = (Editor::offering(json!({}), LAB), Editor::on(LAB));
    for piece in ["sees $lit", "drawn"] {
        let [plain, marked] =
            [&mut plain, &mut marked].map(|it| it.at("hover", LAB, piece)["contents"].clone());
        assert_eq!([&plain["kind"], &marked["kind"]], ["plaintext", "markdown"]);
        assert!(!plain.to_string().contains("```") && marked.to_string().contains("```"));
    }
    let about_lit = |editor: &mut Editor| {
        let all = editor.at("completion", LAB, "AG $secret");
        list(&all).iter().find(|it| it["label"] == "lit").unwrap()["documentation"].clone()
    };
    assert_eq!(about_lit(&mut plain), "Whether the lamp is on.");
    assert_eq!(about_lit(&mut marked)["kind"], "markdown");
}

#[test]
fn a_parameter_is_text_unless_offsets_are_offered() {
    let text = format!("{LAB}check c: near(1, ");
    let help = Editor::offering(json!({}), &text).at("signatureHelp", &text, "near(1, $");
    assert_eq!(each(&help["signatures"][0]["parameters"], "/label"), ["a: int", "b: int"]);
}

/// The protocol's first version had 18 kinds of each.
#[test]
fn later_kinds_go_only_to_an_editor_that_lists_kinds() {
    for (capabilities, has_later) in [(json!({}), false), (rich(), true)] {
        let mut editor = Editor::offering(capabilities, LAB);
        for all in [editor.whole("documentSymbol"), editor.at("completion", LAB, "AG $secret")] {
            assert_eq!(list(&all).iter().any(|it| it["kind"].as_u64() > Some(18)), has_later);
        }
    }
}

#[test]
fn the_servers_own_options_follow_the_offers() {
    for (capabilities, has_options) in [(json!({}), false), (rich(), true)] {
        let reply = Editor::spawn(&[]).ask("initialize", json!({"capabilities": capabilities}));
        for feature in ["codeActionProvider", "renameProvider"] {
            let given = &reply["capabilities"][feature];
            assert!(if has_options { given.is_object() } else { *given == true }, "{given}");
        }
    }
}

#[test]
fn a_fix_is_preferred_only_if_that_is_offered() {
    let mut capabilities = rich();
    assert_eq!(fixes(capabilities.clone()).1[0]["isPreferred"], true);
    capabilities["textDocument"]["codeAction"]["isPreferredSupport"] = json!(false);
    let fix = fixes(capabilities).1[0].clone();
    assert!(fix["edit"].is_object() && fix.get("isPreferred").is_none(), "{fix}");
}

#[test]
fn without_code_actions_a_fix_is_a_command_for_the_present_text() {
    let (mut editor, commands) = fixes(json!({"workspace": {"applyEdit": true}}));
    assert_eq!(each(&commands, "/command"), ["agentc.applyFix"]);
    editor.ask("workspace/executeCommand", commands[0].clone());
    let request = editor.wait(|message| message["method"] == "workspace/applyEdit");
    let edits = &request["params"]["edit"]["changes"][editor.uri("main.agent")];
    assert_eq!(edited(&misspelt(), edits), LAB);
    editor.change("main.agent", 1, json!({"text": format!("\n{}", misspelt())}));
    assert!(editor.request("workspace/executeCommand", commands[0].clone())["error"].is_object());
}

#[test]
fn an_editor_that_takes_no_edits_is_told_the_fix() {
    let (mut editor, commands) = fixes(json!({}));
    editor.ask("workspace/executeCommand", commands[0].clone());
    let shown = editor.wait(|message| message["method"] == "window/showMessage");
    assert!(shown["params"]["message"].as_str().unwrap().contains("secret"), "{shown}");
}

#[test]
fn related_places_are_in_the_message_unless_they_are_offered() {
    let failure = |capabilities| {
        let mut editor = Editor::start(&[], capabilities, json!({"delay": 0}));
        editor.open("main.agent", LAB);
        let traced = editor.wait(|message| message.to_string().contains("the trace, as text"));
        let failure = traced["params"]["diagnostics"][0].clone();
        (editor.fixes(&failure), failure)
    };
    assert_eq!(failure(rich()).1["relatedInformation"][0]["message"], "the trace, as text");
    let (commands, plain) = failure(json!({}));
    assert!(plain.get("relatedInformation").is_none(), "{plain}");
    assert!(plain["message"].as_str().unwrap().ends_with(".txt:1: the trace, as text"), "{plain}");
    assert_eq!(each(&commands, "/command"), ["agentc.openTrace"]);
}
