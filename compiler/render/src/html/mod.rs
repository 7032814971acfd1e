//! Reports as HTML: whole pages that need no network, and fragments for an editor's panel.
//!
//! A fragment brings its own style, and takes its colours from VS Code's variables where they exist.
//! A reference to the specification is a link with `data-path` and `data-line`. Nothing has scripts.

mod charts;
mod intention;
mod judgement;
mod lanes;
mod markup;
mod monitor;
mod page;
mod question;
mod source;
mod timeline;

use agentc_base::Sources;
use agentc_report::trace::Trace;
use agentc_report::{Answer, FileReport};

pub use monitor::monitoring;
pub use page::{check, simulation};

const FRAGMENT_STYLE: &str = include_str!("fragment.css");

/// A fragment with one run.
pub fn timeline(trace: &Trace, sources: &Sources) -> String {
    fragment(&timeline::timeline(trace, sources))
}

/// A fragment with a question's verdicts, runs and charts.
pub fn answer(report: &FileReport, answer: &Answer) -> String {
    fragment(&question::question(report, answer, "question"))
}

fn fragment(content: &str) -> String {
    format!("<style>\n{FRAGMENT_STYLE}</style>\n<div class=\"agentc\">\n{content}</div>\n")
}
