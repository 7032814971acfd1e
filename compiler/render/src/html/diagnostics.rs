//! Errors and warnings. The text is marked in place, since a line of carets would not wrap with it.

use agentc_base::{Diagnostic, Sources, Span};
use maud::{Markup, html};

use super::markup::{badge, list, prose};
use super::source::link;
use crate::diagnostics::{MOST_SHOWN, severity};
use crate::style::{Tone, counted};

/// In bytes, before the marked text. Twice as many are quoted from its start.
const MOST_QUOTED: usize = 160;

/// Errors come first.
pub fn diagnostics<'a>(all: impl IntoIterator<Item = &'a Diagnostic>, sources: &Sources) -> Markup {
    let mut all = Vec::from_iter(all);
    all.sort_by_key(|it| !it.is_error());
    html! {
        @for each in all.iter().take(MOST_SHOWN) { (diagnostic(each, sources)) }
        @if let rest @ 1.. = all.len().saturating_sub(MOST_SHOWN) {
            p.aside { "The JSON report has " (counted(rest, "more diagnostic")) "." }
        }
    }
}

fn diagnostic(diagnostic: &Diagnostic, sources: &Sources) -> Markup {
    let tone = if diagnostic.is_error() { Tone::Bad } else { Tone::Doubtful };
    let name = format!("{}[{}]", severity(diagnostic), diagnostic.code);
    html! {
        div.diagnostic {
            p { (badge(&(tone, name))) " " (prose(&diagnostic.message)) }
            @if let Some(at) = &diagnostic.outside {
                p.aside { (at.path) ":" (at.line) ":" (at.column) }
            }
            @for label in &diagnostic.labels {
                (excerpt(label.span, sources))
                p.aside { (prose(&label.text)) " " (link(label.span, sources)) }
            }
            (list(diagnostic.help.iter().map(|help| prose(help))))
        }
    }
}

fn excerpt(span: Span, sources: &Sources) -> Markup {
    let Some(text) = sources.get(span.file).map(|source| &*source.text) else { return html! {} };
    let [start, end] =
        [span.range.start, span.range.end].map(|at| text.floor_char_boundary(at as usize));
    let from = text.floor_char_boundary(start.saturating_sub(MOST_QUOTED));
    let before = text[from..start].rsplit('\n').next().unwrap_or_default();
    let rest = &text[start..text.floor_char_boundary(start + 2 * MOST_QUOTED)];
    let rest = rest.lines().next().unwrap_or_default();
    let (marked, after) = rest.split_at(end.saturating_sub(start).min(rest.len()));
    html! { pre { (before.trim_start()) mark { (marked) } (after) } }
}
