//! From the engine's witnesses to the traces of a report.

use agentc_engine::{Error, Result, Witness};
use agentc_report::trace::{Remark, Trace};
use agentc_rules::Model;

use crate::trace::{Reasons, Script, Subject, replay};

/// The most groups of one answer that get a trace.
pub(super) const MOST_TRACES: usize = 256;

pub(super) const TOO_MANY_TRACES: &str =
    "only the first 256 groups have a run; pick a case with `--set`";

/// The trace of a witness, or a remark on why there is none.
pub(crate) fn show(model: &Model, witness: Result<Witness>) -> std::result::Result<Trace, String> {
    let why = match witness.map(|witness| record(model, witness)) {
        Ok(Ok(trace)) => return Ok(trace),
        Ok(Err(why)) => format!("{}: {why}", Error::Lost),
        Err(error) => error.to_string(),
    };
    Err(format!("no run is shown: {why}"))
}

fn record(model: &Model, witness: Witness) -> std::result::Result<Trace, String> {
    let subject = Subject::new(model, &witness.subject.conditions, &witness.subject.knowers);
    let Witness { case, phases, loop_to, shows_phases, remarks, notes, related, .. } = witness;
    let remarks = remarks.into_iter().map(|r| Remark { tick: r.tick, text: r.text, span: r.span });
    let script =
        Script { case, phases, loop_to, show_phases: shows_phases, remarks: remarks.collect() };
    let mut trace = Trace { notes, ..replay(model, &script, Reasons::Given)? };
    if model.is_partial {
        trace.notes.push(format!(
            "the run leaves out what real numbers affect: {}",
            agentc_base::listed(&model.left_out, "and", 8)
        ));
    }
    subject.annotate(model, &mut trace);
    for (title, other) in related {
        trace.related.push((title, record(model, other)?));
    }
    Ok(trace)
}
