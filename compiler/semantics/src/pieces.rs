//! Cuts a file's text into pieces that parse alone, so that an edit parses only its own piece.
//!
//! A cut is made only where the parser is certain to begin a declaration whatever came before: after
//! a `;` or a `}`, at a line that starts with a keyword of declarations and a name. Comments go with
//! the declaration below them. The scan looks at bytes, which is many times quicker than lexing.

use std::ops::Range;

/// These also begin members, so they begin a declaration only outside all braces.
const SHARED: &[&str] = &["def", "procedure"];
const KEYWORDS: &[&str] = &[
    "agent",
    "check",
    "const",
    "experiment",
    "intention",
    "interleaved",
    "judgement",
    "measure",
    "message",
    "param",
    "query",
    "reach",
    "refute",
    "type",
];

pub(crate) fn pieces(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let is_break = |byte| matches!(byte, b'\r' | b'\n');
    let end_of_line = |from: usize| {
        bytes[from..].iter().position(|&it| is_break(it)).map_or(bytes.len(), |it| from + it)
    };
    let mut pieces = Vec::new();
    let (mut start, mut at, mut depth) = (0, 0, 0_isize);
    // Just after the last `;` or `}`, unless code has come since.
    let mut ended = None;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match (byte, bytes.get(at)) {
            (b' ' | b'\t' | b'\r', _) => {}
            (b'\n', Some(b'a'..=b'z')) => {
                if let Some(end) = ended.filter(|_| begins_declaration(&text[at..], depth)) {
                    pieces.push(start..end);
                    (start, depth) = (end, 0);
                }
            }
            (b'\n', _) => {}
            (b'/', Some(b'/')) => at = end_of_line(at),
            (b'/', Some(b'*')) => {
                at = text[at + 1..].find("*/").map_or(bytes.len(), |it| at + it + 3)
            }
            (b';' | b'}', _) => {
                depth -= isize::from(byte == b'}');
                ended = Some(at);
            }
            (b'#', _) => at = end_of_line(at),
            (b'"', _) => {
                let mut escaped = false;
                let closing = bytes[at..].iter().position(|&byte| {
                    let closes = byte == b'"' && !escaped || is_break(byte);
                    escaped = byte == b'\\' && !escaped;
                    closes
                });
                at = closing.map_or(bytes.len(), |it| at + it + 1);
                ended = None;
            }
            _ => {
                depth += isize::from(byte == b'{');
                ended = None;
            }
        }
    }
    pieces.push(start..text.len());
    pieces
}

fn begins_declaration(line: &str, depth: isize) -> bool {
    let length = line.bytes().take_while(u8::is_ascii_lowercase).count();
    let (keyword, rest) = line.split_at(length);
    let Some(rest) = rest.strip_prefix(' ') else { return false };
    if keyword == "world" {
        return rest.starts_with('{');
    }
    let name = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
    (KEYWORDS.contains(&keyword) || depth == 0 && SHARED.contains(&keyword))
        && name.is_some_and(agentc_syntax::is_name)
}
