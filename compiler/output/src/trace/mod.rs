//! Traces as text, ITF and logs.

mod itf;
mod log;
mod text;

use agentc_analysis::trace::Trace;
use agentc_syntax::Sources;

pub use agentc_analysis::trace::place;
pub use itf::itf;
pub(crate) use itf::{itf_heading, itf_states};
pub use log::LogWriter;
pub use text::Narrator;

/// Tick by tick, with reasons. The caller names the case, and indents it.
pub fn text(trace: &Trace, sources: &Sources) -> String {
    let mut narrator = Narrator::new(trace, sources);
    let mut text: String = trace.ticks.iter().map(|tick| narrator.tick(tick)).collect();
    text += &narrator.finish();
    for note in &trace.notes {
        text += &format!("note: {note}\n");
    }
    for (title, related) in &trace.related {
        text += &format!("{title}:\n");
        text.extend(self::text(related, sources).lines().map(|line| format!("  {line}\n")));
    }
    text
}

/// A log that `monitor` reads back.
pub fn csv(trace: &Trace) -> String {
    let mut writer = LogWriter::new(trace, 1).with_percepts();
    let header = writer.header();
    trace.ticks.iter().fold(header, |text, tick| text + &writer.row(tick))
}
