//! From the engine's witnesses to the traces of a report.

use agentc_engine::{Result, Witness};
use agentc_report::trace::Trace;
use agentc_rules::Model;

use crate::trace::{Subject, replay};
use crate::words::Why;

/// The most groups of one answer that get a trace.
pub(super) const MOST_TRACES: usize = 256;

/// The trace of a witness, or a remark on why there is none.
pub(crate) fn show(model: &Model, witness: Result<Witness>) -> std::result::Result<Trace, String> {
    let witness = witness.map_err(|error| Why::NoRun(error).to_string())?;
    record(model, witness).map_err(|cause| Why::NotReplayed(cause).to_string())
}

fn record(model: &Model, witness: Witness) -> std::result::Result<Trace, String> {
    let subject = Subject::new(model, &witness.subject.conditions, &witness.subject.knowers);
    let mut trace = replay(model, &witness)?;
    if model.is_partial {
        trace.notes.push(format!(
            "the run leaves out what real numbers affect: {}",
            agentc_base::listed(&model.left_out, "and", 8)
        ));
    }
    subject.annotate(model, &mut trace);
    for (title, other) in witness.related {
        trace.related.push((title, record(model, other)?));
    }
    Ok(trace)
}
