//! The report of a question of intention, as text and JSON.

mod json;
mod text;

use agentc_report::intention::IntentionReport;

pub use json::json;
pub use text::text;
pub(crate) use text::{Part, parts};

/// The finding, in a few words for a table.
pub fn summary(report: &IntentionReport) -> String {
    let (finding, figures) = (report.kept.finding.name(), report.kept.figures);
    match figures.quotient {
        Some(quotient) => {
            format!("{finding}: quotient {quotient:.3}, agency {:.3}", figures.agency)
        }
        None => format!("{finding}: no agency"),
    }
}
