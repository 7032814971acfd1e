//! Hovers, completion and signature help.

use agentc_base::TextRange;
use agentc_semantics::{Completion, Description, Kind, Sort};
use agentc_syntax::{TokenKind, tokens};
use lsp_types::{
    CompletionItem, CompletionItemKind, Documentation, Hover, HoverContents, MarkupContent,
    MarkupKind, ParameterInformation, ParameterLabel, Range, SignatureHelp, SignatureInformation,
};

use super::Subject;
use crate::client::Client;
use crate::lines::Encoding;

/// A paragraph of a hover.
pub(crate) enum Piece {
    Words(String),
    /// A language, and text in it.
    Code(&'static str, String),
}

pub(crate) fn describe(description: &Description) -> Vec<Piece> {
    let signature = Piece::Code("agentc", description.signature.clone());
    [signature].into_iter().chain(description.doc.clone().map(Piece::Words)).collect()
}

pub(crate) fn hover(sections: &[Vec<Piece>], range: Range, client: &Client) -> Hover {
    let kind = client.markup("textDocument/hover/contentFormat");
    let is_markdown = kind == MarkupKind::Markdown;
    let piece = |piece: &Piece| match piece {
        Piece::Code(language, text) if is_markdown => code_block(language, text),
        Piece::Code(_, text) | Piece::Words(text) => text.trim_end().to_owned(),
    };
    let sections = sections.iter().map(|it| Vec::from_iter(it.iter().map(piece)).join("\n\n"));
    let value = Vec::from_iter(sections).join(if is_markdown { "\n\n---\n\n" } else { "\n\n" });
    Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: Some(range) }
}

/// Its fence is longer than any that the text holds.
fn code_block(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

fn documentation(value: String, kind: MarkupKind) -> Documentation {
    match kind {
        MarkupKind::Markdown => Documentation::MarkupContent(MarkupContent { kind, value }),
        MarkupKind::PlainText => Documentation::String(value),
    }
}

pub(crate) fn completions(subject: &Subject, offset: u32) -> Vec<CompletionItem> {
    let markup =
        subject.client.markup("textDocument/completion/completionItem/documentationFormat");
    let takes_all = subject.client.has("textDocument/completion/completionItemKind/valueSet");
    let item = |Completion { label, sort, description, expected }| {
        let rank = match sort {
            _ if expected => 0,
            Sort::Bound | Sort::Declared(Kind::Variable) => 1,
            Sort::Keyword => 3,
            _ => 2,
        };
        let (detail, doc) = description.map(|it: Description| (it.signature, it.doc)).unzip();
        let kind = completion_kind(sort);
        CompletionItem {
            sort_text: Some(format!("{rank}{label}")),
            label,
            kind: Some(if takes_all { kind } else { in_the_first_version(kind) }),
            detail,
            documentation: doc.flatten().map(|doc| documentation(doc, markup.clone())),
            ..CompletionItem::default()
        }
    };
    subject.analysis.completions(subject.file, offset).into_iter().map(item).collect()
}

/// The list opens unasked, and Enter takes from it. So there is none in a range or a number.
pub(crate) fn completions_after_dot(subject: &Subject, offset: u32) -> Vec<CompletionItem> {
    let before = TextRange { start: 0, end: offset }.of(&subject.lines.text);
    match tokens(before)[..] {
        [.., (owner, _), (_, dot)] if dot.of(before) == "." && owner != TokenKind::Number => {
            completions(subject, offset)
        }
        _ => Vec::new(),
    }
}

fn completion_kind(sort: Sort) -> CompletionItemKind {
    match sort {
        Sort::Declared(Kind::Const | Kind::Param) => CompletionItemKind::CONSTANT,
        Sort::Declared(Kind::Type) => CompletionItemKind::ENUM,
        Sort::Declared(Kind::Variable) | Sort::Bound => CompletionItemKind::VARIABLE,
        Sort::Declared(Kind::Def | Kind::Procedure) => CompletionItemKind::FUNCTION,
        Sort::Declared(Kind::Agent) => CompletionItemKind::CLASS,
        Sort::Declared(Kind::Event | Kind::Message) => CompletionItemKind::EVENT,
        Sort::Declared(Kind::Action | Kind::Plan | Kind::Behaviour) => CompletionItemKind::METHOD,
        Sort::Declared(Kind::Question | Kind::Log) | Sort::Field => CompletionItemKind::PROPERTY,
        Sort::Value => CompletionItemKind::ENUM_MEMBER,
        Sort::Keyword | Sort::World => CompletionItemKind::KEYWORD,
        Sort::Module => CompletionItemKind::MODULE,
    }
}

/// An editor that lists no kinds knows only those of the protocol's first version.
fn in_the_first_version(kind: CompletionItemKind) -> CompletionItemKind {
    match kind {
        CompletionItemKind::CONSTANT | CompletionItemKind::ENUM_MEMBER => CompletionItemKind::VALUE,
        CompletionItemKind::EVENT => CompletionItemKind::METHOD,
        _ => kind,
    }
}

pub(crate) fn signature_help(subject: &Subject, offset: u32) -> Option<SignatureHelp> {
    let (Description { signature, parameters, last_repeats, doc }, argument) =
        subject.analysis.signature(subject.file, offset)?;
    let units = |offset: usize| match subject.project.encoding {
        Encoding::Utf8 => offset as u32,
        Encoding::Utf16 => signature[..offset].encode_utf16().count() as u32,
    };
    const OFFERS: &str = "textDocument/signatureHelp/signatureInformation";
    let counts = subject.client.can(&format!("{OFFERS}/parameterInformation/labelOffsetSupport"));
    let markup = subject.client.markup(&format!("{OFFERS}/documentationFormat"));
    let last = parameters.len().checked_sub(1)?;
    let active = if last_repeats { argument.min(last) } else { argument };
    let parameters = parameters.iter().map(|range| ParameterInformation {
        label: match counts {
            true => ParameterLabel::LabelOffsets([units(range.start), units(range.end)]),
            false => ParameterLabel::Simple(signature[range.clone()].to_owned()),
        },
        documentation: None,
    });
    let only = SignatureInformation {
        parameters: Some(parameters.collect()),
        label: signature,
        documentation: doc.map(|doc| documentation(doc, markup)),
        active_parameter: None,
    };
    let active_parameter = Some(active as u32);
    Some(SignatureHelp { signatures: vec![only], active_signature: Some(0), active_parameter })
}
