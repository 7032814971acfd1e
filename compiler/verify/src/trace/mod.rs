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

pub(crate) use recorder::replay;
pub use recorder::{Reasons, Recorder};
pub(crate) use subject::Subject;
