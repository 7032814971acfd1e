//! Verification in a child process, which a limit can always stop. The protocol is in
//! [`agentc_report::worker`].

mod batch;
pub mod child;
mod guard;
mod supervise;
mod watch;

use std::time::Duration;

use agentc_base::Budget;
use agentc_report::FileReport;
use agentc_report::worker::{Job, Limits};

use supervise::supervise;

pub use batch::verify_all;
pub use guard::guard;
pub use watch::Watch;

/// How often the limits are looked at. Away from Linux a look may list every process.
const POLL: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 10 } else { 100 });

/// The language server's [`Verifier`](agentc_report::worker::Verifier).
pub fn verify(
    job: &Job,
    limits: Limits,
    cancel: &Budget,
    changed: &mut dyn FnMut(&FileReport),
) -> FileReport {
    supervise(job, &Watch::new(limits, cancel.clone()), changed)
}
