//! Hovers, completion and signature help.

use agentc_semantics::{Completion, Description, Kind, Sort};
use lsp_types::{
    CompletionItem, CompletionItemKind, Documentation, Hover, HoverContents, MarkupContent,
    MarkupKind, ParameterInformation, ParameterLabel, Range, SignatureHelp, SignatureInformation,
};

use super::Subject;
use crate::lines::Encoding;

pub(crate) fn describe(description: &Description) -> String {
    let signature = code_block("agentc", &description.signature);
    description.doc.iter().fold(signature, |signature, doc| format!("{signature}\n\n{doc}"))
}

/// Its fence is longer than any that the text holds.
pub(crate) fn code_block(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

pub(crate) fn hover(sections: &[String], range: Range) -> Hover {
    let contents = HoverContents::Markup(markdown(sections.join("\n\n---\n\n")));
    Hover { contents, range: Some(range) }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn documentation(doc: Option<String>) -> Option<Documentation> {
    doc.map(|doc| Documentation::MarkupContent(markdown(doc)))
}

pub(crate) fn completions(subject: &Subject, offset: u32) -> Vec<CompletionItem> {
    let item = |Completion { label, sort, description, expected }| {
        let rank = match sort {
            _ if expected => 0,
            Sort::Bound | Sort::Declared(Kind::Variable) => 1,
            Sort::Keyword => 3,
            _ => 2,
        };
        let (detail, doc) = description.map(|it: Description| (it.signature, it.doc)).unzip();
        CompletionItem {
            sort_text: Some(format!("{rank}{label}")),
            label,
            kind: Some(completion_kind(sort)),
            detail,
            documentation: documentation(doc.flatten()),
            ..CompletionItem::default()
        }
    };
    subject.analysis.completions(subject.file, offset).into_iter().map(item).collect()
}

fn completion_kind(sort: Sort) -> CompletionItemKind {
    match sort {
        Sort::Declared(Kind::Const | Kind::Param) => CompletionItemKind::CONSTANT,
        Sort::Declared(Kind::Type) => CompletionItemKind::ENUM,
        Sort::Declared(Kind::Variable) | Sort::Bound => CompletionItemKind::VARIABLE,
        Sort::Declared(Kind::Def | Kind::Procedure) => CompletionItemKind::FUNCTION,
        Sort::Declared(Kind::Agent) => CompletionItemKind::CLASS,
        Sort::Declared(Kind::Event) => CompletionItemKind::EVENT,
        Sort::Declared(Kind::Action | Kind::Plan | Kind::Behaviour) => CompletionItemKind::METHOD,
        Sort::Declared(Kind::Question | Kind::Log) | Sort::Field => CompletionItemKind::PROPERTY,
        Sort::Value => CompletionItemKind::ENUM_MEMBER,
        Sort::Keyword | Sort::World => CompletionItemKind::KEYWORD,
        Sort::Module => CompletionItemKind::MODULE,
    }
}

pub(crate) fn signature_help(subject: &Subject, offset: u32) -> Option<SignatureHelp> {
    let (Description { signature, parameters, doc }, argument) =
        subject.analysis.signature(subject.file, offset)?;
    let units = |offset: usize| match subject.project.encoding {
        Encoding::Utf8 => offset as u32,
        Encoding::Utf16 => signature[..offset].encode_utf16().count() as u32,
    };
    let last = parameters.last()?;
    let repeats = &signature[last.clone()] == "..";
    let active = if repeats { argument.min(parameters.len() - 1) } else { argument };
    let parameters = parameters.iter().map(|range| ParameterInformation {
        label: ParameterLabel::LabelOffsets([units(range.start), units(range.end)]),
        documentation: None,
    });
    let only = SignatureInformation {
        parameters: Some(parameters.collect()),
        label: signature,
        documentation: documentation(doc),
        active_parameter: None,
    };
    let active_parameter = Some(active as u32);
    Some(SignatureHelp { signatures: vec![only], active_signature: Some(0), active_parameter })
}
