//! Links to the specification, quotations from it, and its listing.

use std::collections::HashMap;
use std::hash::BuildHasher;

use agentc_base::{Source, Sources, Span};
use agentc_report::{Declaration, Invocation, Outline};
use indexmap::IndexMap;
use maud::{Markup, html};
use rustc_hash::FxBuildHasher;

use super::markup::{comment, list, with_path};
use crate::style::counted;

/// In bytes. A larger file is likely to be generated, and is not listed.
const LARGEST_LISTED: usize = 200_000;
const LONGEST_QUOTED: usize = 1500;
const MOST_SETTINGS: usize = 24;

pub fn link(span: Span, sources: &Sources) -> Markup {
    link_around(span, sources, html! { (sources.place(span)) })
}

pub fn link_around(span: Span, sources: &Sources, content: Markup) -> Markup {
    let Some(source) = sources.get(span.file) else { return html! {} };
    let line = sources.line(span);
    let target = is_listed(source).then(|| format!("#{}", anchor(source, line)));
    html! { a.source href=[target] data-path=(source.path) data-line=(line) { (content) } }
}

fn is_listed(source: &Source) -> bool {
    source.text.len() <= LARGEST_LISTED
}

/// Each file once. A line whose value `--set` has replaced says so.
pub fn listings(
    specifications: &[(&Sources, Option<&Outline>)],
    invocation: &Invocation,
) -> Markup {
    let (mut files, mut replaced) = (IndexMap::new(), HashMap::<_, Vec<_>>::new());
    for &(sources, outline) in specifications {
        let listed = sources.0.values().filter(|it| is_listed(it));
        for source in listed {
            files.entry(source.path.as_str()).or_insert(source);
        }
        for setting in outline.iter().flat_map(|outline| &outline.settings) {
            let Some(value) = invocation.value_of(&setting.name) else { continue };
            let (span, note) = (setting.declaration.span, (&setting.name, value));
            let notes = replaced.entry((sources.path(span), sources.line(span))).or_default();
            notes.extend((!notes.contains(&note)).then_some(note));
        }
    }
    html! {
        @if !files.is_empty() { h2 { "The specification" } }
        @for (path, source) in files {
            details {
                summary { (with_path(path)) }
                pre.listing {
                    @for (line, text) in (1..).zip(source.text.lines()) {
                        span #(anchor(source, line)) {
                            (text)
                            @for (name, value) in replaced.get(&(path, line)).into_iter().flatten() {
                                " " (replacement(name, value))
                            }
                        }
                    }
                }
            }
        }
    }
}

fn replacement(name: &str, value: &str) -> Markup {
    html! { mark { "in this report, " (name) " = " (value) } }
}

/// The opening comment, the params, and the consts that `--set` has changed.
pub fn introduction(
    outline: Option<&Outline>,
    sources: &Sources,
    invocation: &Invocation,
) -> Markup {
    let Some(outline) = outline else { return html! {} };
    let all = outline.settings.iter().map(|it| (it, invocation.value_of(&it.name)));
    let mut all: Vec<_> = all.filter(|(it, value)| it.is_param || value.is_some()).collect();
    all.sort_by_key(|(_, value)| value.is_none());
    let items = all.iter().take(MOST_SETTINGS).map(|(setting, value)| {
        html! {
            code { (quoted(&setting.declaration, sources)) }
            @if let Some(value) = value { " " (replacement(&setting.name, value)) }
            @if let Some(doc) = &setting.declaration.doc { (comment(doc)) }
        }
    });
    let rest = all.len().saturating_sub(MOST_SETTINGS);
    let rest = (rest > 0).then(|| html! { "and " (counted(rest, "more param")) });
    html! { (comment(&outline.introduction)) div.settings { (list(items.chain(rest))) } }
}

fn anchor(source: &Source, line: usize) -> String {
    format!("s{:x}-{line}", FxBuildHasher.hash_one(&source.path) as u32)
}

pub fn quotation(declaration: &Declaration, sources: &Sources) -> Markup {
    html! {
        @if let Some(doc) = &declaration.doc { (comment(doc)) }
        pre { (quoted(declaration, sources)) }
    }
}

fn quoted(declaration: &Declaration, sources: &Sources) -> String {
    let text = sources.text(declaration.span);
    let (start, rest) = text.split_at(text.floor_char_boundary(LONGEST_QUOTED));
    start.replace('\r', "") + if rest.is_empty() { "" } else { " …" }
}
