//! Semantic tokens.

use agentc_base::TextRange;
use agentc_semantics::{Kind, Occurrence, Sort};
use agentc_syntax::{TokenKind, tokens};
use lsp_types::{Position, SemanticToken, SemanticTokens};
use serde_json::{Value, json};

use super::Subject;

const TYPES: [&str; 15] = [
    "keyword",
    "comment",
    "number",
    "string",
    "operator",
    "type",
    "class",
    "enumMember",
    "variable",
    "property",
    "parameter",
    "function",
    "method",
    "event",
    "label",
];
const MODIFIERS: [&str; 4] = ["declaration", "readonly", "defaultLibrary", "documentation"];
const DECLARATION: u32 = 1;
const READONLY: u32 = 1 << 1;
const DEFAULT_LIBRARY: u32 = 1 << 2;
const DOCUMENTATION: u32 = 1 << 3;

pub(crate) fn legend() -> Value {
    json!({"tokenTypes": TYPES, "tokenModifiers": MODIFIERS})
}

pub(crate) fn semantic_tokens(subject: &Subject) -> SemanticTokens {
    let lines = &subject.lines;
    let names = subject.analysis.occurrences(subject.file);
    let (mut data, mut last) = (Vec::new(), Position::default());
    for (kind, range) in tokens(&lines.text) {
        let name = names.binary_search_by_key(&range, |it| it.span.range).ok();
        let style = name.map(|it| style_of_name(&names[it])).or_else(|| style_of_token(kind));
        let Some((style, token_modifiers_bitset)) = style else { continue };
        let token_type = TYPES.iter().position(|&it| it == style).unwrap_or_default() as u32;
        // A token may not span lines.
        for line in lines.position(range.start).line..=lines.position(range.end).line {
            let line = lines.line(line);
            let part =
                TextRange { start: range.start.max(line.start), end: range.end.min(line.end) };
            if part.start < part.end {
                let lsp_types::Range { start, end } = lines.range(part);
                let from = if start.line == last.line { last.character } else { 0 };
                data.push(SemanticToken {
                    delta_line: start.line - last.line,
                    delta_start: start.character - from,
                    length: end.character - start.character,
                    token_type,
                    token_modifiers_bitset,
                });
                last = start;
            }
        }
    }
    SemanticTokens { result_id: None, data }
}

fn style_of_name(name: &Occurrence) -> (&'static str, u32) {
    let (style, modifiers) = match name.sort {
        Sort::Declared(Kind::Const | Kind::Param) => ("variable", READONLY),
        Sort::Declared(Kind::Type) => ("type", 0),
        Sort::Declared(Kind::Variable) | Sort::Field => ("property", 0),
        Sort::Declared(Kind::Def | Kind::Procedure) => ("function", 0),
        Sort::Declared(Kind::Agent) | Sort::World | Sort::Module => ("class", 0),
        Sort::Declared(Kind::Event | Kind::Message) => ("event", 0),
        Sort::Declared(Kind::Action | Kind::Plan | Kind::Behaviour) => ("method", 0),
        Sort::Declared(Kind::Question | Kind::Log) => ("label", 0),
        Sort::Value => ("enumMember", 0),
        Sort::Bound => ("parameter", 0),
        Sort::Keyword => ("keyword", 0),
    };
    let declaration = if name.declares { DECLARATION } else { 0 };
    let built_in = if name.definition.is_none() { DEFAULT_LIBRARY } else { 0 };
    (style, modifiers | declaration | built_in)
}

fn style_of_token(kind: TokenKind) -> Option<(&'static str, u32)> {
    match kind {
        TokenKind::Keyword => Some(("keyword", 0)),
        TokenKind::Number => Some(("number", 0)),
        TokenKind::Text => Some(("string", 0)),
        TokenKind::Comment => Some(("comment", 0)),
        TokenKind::DocComment => Some(("comment", DOCUMENTATION)),
        TokenKind::Operator => Some(("operator", 0)),
        TokenKind::Name | TokenKind::Punctuation | TokenKind::Error => None,
    }
}
