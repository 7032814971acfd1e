//! The life cycle, and editors that misbehave.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use super::LAB;
use super::client::{Editor, each, position};
use crate::support::{examples, seeds};

const AT_CURSOR: [&str; 7] = [
    "completion",
    "signatureHelp",
    "definition",
    "references",
    "documentHighlight",
    "prepareRename",
    "rename",
];
const IN_FILE: [&str; 6] = [
    "documentSymbol",
    "semanticTokens/full",
    "foldingRange",
    "formatting",
    "codeAction",
    "codeLens",
];
const INTERNAL_ERROR: i64 = -32603;

#[test]
fn requests_are_refused_before_initialize_and_after_shutdown() {
    let mut editor = Editor::spawn(&[("main.agent", LAB)]);
    let folding =
        |editor: &mut Editor| editor.request("textDocument/foldingRange", editor.document());
    assert_eq!(folding(&mut editor)["error"]["code"], -32002);
    editor.ask("initialize", json!({"capabilities": {}}));
    assert!(folding(&mut editor)["result"].is_array());
    editor.ask("shutdown", json!(null));
    assert_eq!(folding(&mut editor)["error"]["code"], -32600);
    editor.notify("exit", json!(null));
    assert_eq!(editor.leave(), Some(0));
}

#[test]
fn leaving_without_a_shutdown_is_status_1() {
    assert_eq!(Editor::on(LAB).leave(), Some(1));
}

/// As when the server is in a container, and the editor is not.
#[test]
fn an_editors_process_that_was_never_seen_does_not_end_the_server() {
    let mut editor = Editor::spawn(&[("main.agent", LAB)]);
    editor.ask("initialize", json!({"processId": i32::MAX, "capabilities": {}}));
    editor.open("main.agent", LAB);
    editor.lenses("fails");
}

#[test]
fn a_malformed_message_gets_an_error_and_the_session_goes_on() {
    let mut editor = Editor::on(LAB);
    let mut error_of = |bytes: String| {
        editor.write(bytes.as_bytes());
        editor.wait(|message| message.get("error").is_some())["error"]["code"].clone()
    };
    let framed = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    assert_eq!(error_of(framed("{not json")), -32700);
    assert_eq!(error_of("Content-Type: none\r\n\r\n".to_owned()), -32700);
    assert_eq!(error_of("Content-Length: 99999999999999\r\n\r\n".to_owned()), -32700);
    assert_eq!(error_of(framed("[1, 2]")), -32600);
    assert_eq!(error_of(framed(r#"{"id": 90, "method": "no/such"}"#)), -32601);
    assert_eq!(
        error_of(framed(r#"{"id": 91, "method": "textDocument/hover", "params": 3}"#)),
        -32602
    );
    editor.notify("textDocument/didChange", json!({"textDocument": 3}));
    editor.change("never_opened.agent", 1, json!({"text": ""}));
    assert_eq!(
        editor.at("definition", LAB, "AG $secret")[0]["range"]["start"],
        position(LAB, "secret")
    );
}

#[test]
fn a_closed_file_is_read_from_disk_and_a_missing_one_has_no_answers() {
    let mut editor = Editor::on(LAB);
    editor.change("main.agent", 1, json!({"text": "const UNSAVED = 1;"}));
    assert_eq!(each(&editor.whole("documentSymbol"), "/name"), ["UNSAVED"]);
    editor.notify("textDocument/didClose", editor.document());
    assert!(each(&editor.whole("documentSymbol"), "/name").contains(&"moth"));
    let missing = json!({"textDocument": {"uri": editor.uri("gone.agent")}, "position": position(LAB, "lit")});
    assert_eq!(editor.ask("textDocument/hover", missing), json!(null));
}

#[test]
fn a_position_past_the_end_is_the_end() {
    let mut editor = Editor::on("const A = 1;");
    let far = json!({"line": 4_000_000_000_u32, "character": 4_000_000_000_u32});
    editor.change(
        "main.agent",
        1,
        json!({"range": {"start": far, "end": far}, "text": " const B = 2;"}),
    );
    assert_eq!(each(&editor.whole("documentSymbol"), "/name"), ["A", "B"]);
}

#[test]
fn a_cancelled_request_is_answered_as_cancelled() {
    // Expanding this takes far longer than reading the next message.
    let mut editor =
        Editor::on("world { var x: bool = true; event e(i: 0..999, j: 0..999) { x := i < j; } }");
    let id = editor.post("agentc/rules", json!({"uri": editor.uri("main.agent")}));
    editor.notify("$/cancelRequest", json!({"id": id}));
    assert_eq!(editor.response(id)["error"]["code"], -32800);
}

/// Each seed takes one in 150 of the prefixes, so `AGENTC_SEEDS=0..150` takes them all.
#[test]
fn no_prefix_of_an_example_makes_a_request_fail() {
    const STRIDE: usize = 150;
    let mut editor = Editor::on("");
    for (path, text) in examples() {
        let ends = |seed: u64| text.char_indices().skip(seed as usize % STRIDE).step_by(STRIDE);
        for (end, _) in seeds(0..1).flat_map(ends) {
            let prefix = &text[..end];
            editor.change("main.agent", end, json!({"text": prefix}));
            let inner = prefix
                .floor_char_boundary(ChaCha8Rng::seed_from_u64(end as u64).gen_range(0..=end));
            let mut ids = Vec::new();
            for (cursor, whole) in [(end, &IN_FILE[..]), (inner, &[])] {
                let mut given = editor.cursor(prefix, &format!("{}$", &prefix[..cursor]));
                given["range"] =
                    json!({"start": {"line": 0, "character": 0}, "end": given["position"]});
                given["newName"] = json!("renamed");
                for feature in AT_CURSOR.iter().chain(whole).chain(&["hover"]) {
                    ids.push((
                        feature,
                        editor.post(&format!("textDocument/{feature}"), given.clone()),
                    ));
                }
            }
            for (feature, id) in ids {
                assert_ne!(
                    editor.response(id)["error"]["code"],
                    INTERNAL_ERROR,
                    "{feature} on {end} bytes of {path}"
                );
            }
        }
    }
}
