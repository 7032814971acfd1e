//! The report of a question of judgement, as text and JSON.

use agentc_analysis::judgement::JudgementReport;
use agentc_syntax::Sources;

/// The finding, in a few words for a table.
pub fn summary(_report: &JudgementReport) -> String {
    String::new()
}

/// The caller indents it.
pub fn text(_report: &JudgementReport, _sources: &Sources) -> String {
    String::new()
}

/// The fields that it adds to its case.
pub fn json(
    _report: &JudgementReport,
    _sources: &Sources,
) -> serde_json::Map<String, serde_json::Value> {
    serde_json::Map::new()
}
