//! The report of a question of intention, as text and JSON.

use agentc_analysis::intention::IntentionReport;
use agentc_syntax::Sources;

/// The finding, in a few words for a table.
pub fn summary(_report: &IntentionReport) -> String {
    String::new()
}

/// The caller indents it.
pub fn text(_report: &IntentionReport, _sources: &Sources) -> String {
    String::new()
}

/// The fields that it adds to its case.
pub fn json(
    _report: &IntentionReport,
    _sources: &Sources,
) -> serde_json::Map<String, serde_json::Value> {
    serde_json::Map::new()
}
