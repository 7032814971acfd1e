//! Links to the specification, quotations from it, and its listing.

use std::hash::BuildHasher;

use agentc_base::{Source, Sources, Span};
use agentc_report::Declaration;
use maud::{Markup, html};
use rustc_hash::FxBuildHasher;

use super::markup::folded;

/// In bytes. A larger file is likely to be generated, and is not listed.
const LARGEST_LISTED: usize = 200_000;
const LONGEST_QUOTED: usize = 1500;

pub fn link(span: Span, sources: &Sources) -> Markup {
    let Some(source) = sources.get(span.file) else { return html! {} };
    let line = sources.line(span);
    let target = is_listed(source).then(|| format!("#{}", anchor(source, line)));
    html! {
        a.source href=[target] data-path=(source.path) data-line=(line) { (sources.place(span)) }
    }
}

pub fn is_listed(source: &Source) -> bool {
    source.text.len() <= LARGEST_LISTED
}

pub fn listing(source: &Source) -> Markup {
    let lines = html! {
        @for (line, text) in (1..).zip(source.text.lines()) {
            span #(anchor(source, line)) { (text) } "\n"
        }
    };
    folded(&source.path, html! { pre.listing { (lines) } })
}

fn anchor(source: &Source, line: usize) -> String {
    format!("s{:x}-{line}", FxBuildHasher.hash_one(&source.path) as u32)
}

pub fn quotation(declaration: &Declaration, sources: &Sources) -> Markup {
    let text = sources.text(declaration.span);
    let (quoted, rest) = text.split_at(text.floor_char_boundary(LONGEST_QUOTED));
    html! {
        @if let Some(doc) = &declaration.doc { p { (doc) } }
        pre { (quoted.replace('\r', "")) @if !rest.is_empty() { " …" } }
    }
}
