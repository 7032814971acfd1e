//! Reports as HTML: whole pages that need no network, and fragments for an editor's panel.
//!
//! A fragment brings its own style, and takes its colours from VS Code's variables where they exist.
//! A reference to the specification is a link with `data-path` and `data-line`. Nothing has scripts.

mod charts;
mod check;
mod diagnostics;
mod guide;
mod intention;
mod judgement;
mod lanes;
mod markup;
mod monitor;
mod page;
mod question;
mod sequence;
mod simulation;
mod source;
mod study;
mod table;
mod ticks;
mod timeline;

use agentc_report::{Answer, FileReport};
use maud::{Markup, PreEscaped, html};

use crate::style::printable;

pub use check::check;
pub use monitor::monitoring;
pub use page::unfinished;
pub use simulation::simulation;
pub use study::{fitting, recovery};

/// How every page starts.
pub const DOCTYPE: &str = maud::DOCTYPE.0;

const FRAGMENT_STYLE: PreEscaped<&str> = PreEscaped(include_str!("fragment.css"));

/// A fragment with a question's verdicts, runs and charts.
pub fn answer(report: &FileReport, answer: &Answer) -> String {
    finish(html! {
        style { (FRAGMENT_STYLE) }
        div.agentc { (question::question(report, answer, "question")) }
    })
}

/// HTML forbids control characters, which escaping leaves as they are.
fn finish(markup: Markup) -> String {
    printable(&markup.into_string()).into_owned() + "\n"
}
