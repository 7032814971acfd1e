//! What every whole page has: a title, the command that gave it, a guide and the specification.

use agentc_base::Sources;
use agentc_report::{Invocation, Outline};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::markup::with_path;
use super::source::listings;
use super::{FRAGMENT_STYLE, finish, guide};

/// Its parts, in the order in which they stand.
#[derive(Default)]
pub(super) struct Page<'a> {
    pub title: String,
    /// How it went, with links to what went wrong.
    pub summary: Markup,
    /// If the results depend on one.
    pub seed: Option<u64>,
    pub overview: Markup,
    /// What the guide explains besides the basic terms. A page without results has no guide.
    pub guide: Option<Markup>,
    pub details: Markup,
    pub specifications: Vec<(&'a Sources, Option<&'a Outline>)>,
}

/// Stands in for a report until its command has a result.
pub fn unfinished(invocation: &Invocation) -> String {
    let summary = html! {
        p {
            "The command below is still at work, or it ended before it had a result. "
            "Its messages say why."
        }
    };
    Page { title: "No report".to_owned(), summary, ..Page::default() }.render(invocation)
}

impl Page<'_> {
    pub fn render(self, invocation: &Invocation) -> String {
        let body = html! {
            h1 { (with_path(&self.title)) }
            (self.summary)
            p.aside.origin {
                "Written by agentc " (env!("CARGO_PKG_VERSION"))
                @if let Some(seed) = self.seed { ", with seed " (seed) "," }
                " for " code {
                    "agentc" @for word in &invocation.arguments { " " span { (quoted(word)) } }
                }
            }
            @if self.guide.is_some() { nav { a href="#guide" { "How to read this" } } }
            (self.overview)
            @if let Some(more) = &self.guide {
                aside #guide { h2 { "How to read this" } (guide::terms()) (more) }
            }
            (self.details)
            (listings(&self.specifications, invocation))
        };
        finish(html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy"
                        content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (self.title) }
                    style { (FRAGMENT_STYLE) (PreEscaped(include_str!("page.css"))) }
                }
                body.agentc { main { (body) } }
            }
        })
    }
}

/// As a POSIX shell would need it.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|it| it.is_alphanumeric() || "-_=./,:+@".contains(it));
    if is_plain && !word.is_empty() {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
