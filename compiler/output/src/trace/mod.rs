//! Traces as text, ITF and logs.

use agentc_analysis::trace::Trace;
use agentc_syntax::Sources;

/// Tick by tick, with reasons. The caller indents it.
pub fn text(_trace: &Trace, _sources: &Sources) -> String {
    String::new()
}

pub fn itf(_trace: &Trace, _sources: &Sources) -> serde_json::Value {
    serde_json::Value::Null
}

/// A log that `monitor` reads back.
pub fn csv(_trace: &Trace) -> String {
    String::new()
}
