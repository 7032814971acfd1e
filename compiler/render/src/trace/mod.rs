//! Traces as text, ITF and logs.

mod itf;
mod log;
mod story;
mod text;

use agentc_report::trace::Trace;

pub use itf::itf;
pub(crate) use itf::{itf_heading, itf_states};
pub use log::LogWriter;
pub use story::{text, whole_text};
pub use text::Narrator;

/// A log that `monitor` reads back.
pub fn csv(trace: &Trace) -> String {
    let mut writer = LogWriter::new(trace, 1).with_percepts();
    let header = writer.header();
    trace.ticks.iter().fold(header, |text, tick| text + &writer.row(tick))
}
