//! Records a run as a [`Trace`], with the reasons for what each agent does.

mod decisions;
mod grounds;
mod hindrances;
mod obligations;
mod post;
mod races;
mod recorder;
mod sightings;
mod subject;

use agentc_report::trace::Remark;
use agentc_rules::Phase;

pub use recorder::{Reasons, Recorder, replay};
pub(crate) use subject::Subject;

/// A run as the choices that the interpreter must make. It may end between ticks, or at a fault.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// Every param's value.
    pub case: Vec<i64>,
    /// From `Init` on, each with its answers to the [`Chooser`](agentc_rules::Chooser), in order.
    pub phases: Vec<(Phase, Vec<u64>)>,
    /// The tick that follows the last one, in an endless run.
    pub loop_to: Option<usize>,
    /// Whether the reader should see the phases of each tick.
    pub show_phases: bool,
    pub remarks: Vec<Remark>,
}
