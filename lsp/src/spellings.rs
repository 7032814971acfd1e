//! URIs as editors spell them.
//!
//! Some editors leave `[`, a space or `é` unescaped, which the protocol's types refuse, and know a
//! document again only by that very spelling. So such a URI is escaped on its way in, and gets its
//! spelling back on the way out.

use std::collections::BTreeMap;

use lsp_types::Uri;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

/// Besides all that is not ASCII.
const FORBIDDEN: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// The editor's spelling of each document's URI, where it had to be escaped.
#[derive(Default)]
pub(crate) struct Spellings(BTreeMap<String, String>);

impl Spellings {
    /// Escapes the URIs in the parameters of a message.
    pub fn accept(&mut self, parameters: &mut Value) {
        if let Some(spelt) = parameters["textDocument"]["uri"].as_str() {
            match escaped(spelt) {
                Some(uri) => self.0.insert(uri, spelt.to_owned()),
                None => self.0.remove(spelt),
            };
        }
        respell(parameters, &escaped);
    }

    pub fn restore(&self, content: &mut Value) {
        if !self.0.is_empty() {
            respell(content, &|uri| self.0.get(uri).cloned());
        }
    }
}

/// `None` if it is a URI as it stands.
pub(crate) fn escaped(text: &str) -> Option<String> {
    text.parse::<Uri>().err()?;
    let mut uri = String::new();
    for (position, piece) in text.split('%').enumerate() {
        if position > 0 {
            let is_escape = piece.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
            uri += if is_escape { "%" } else { "%25" };
        }
        uri.extend(utf8_percent_encode(piece, FORBIDDEN));
    }
    Some(uri)
}

/// Changes each URI in a message for which there is another spelling.
fn respell(value: &mut Value, other: &dyn Fn(&str) -> Option<String>) {
    let respelt = |uri: String| other(&uri).unwrap_or(uri);
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| respell(item, other)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match (name.as_str(), field) {
                    ("uri" | "rootUri", Value::String(uri)) => *uri = respelt(std::mem::take(uri)),
                    ("changes", Value::Object(edits)) => {
                        let old = std::mem::take(edits).into_iter();
                        edits.extend(old.map(|(uri, edits)| (respelt(uri), edits)));
                    }
                    (_, field) => respell(field, other),
                }
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
    }
}
