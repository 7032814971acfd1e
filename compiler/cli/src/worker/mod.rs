//! Verification in a child process, which a limit can always stop. The protocol is in
//! [`agentc_output::worker`].

mod batch;
pub mod child;
mod guard;
mod supervise;
mod watch;

use std::time::Duration;

use agentc_output::report::FileReport;
use agentc_output::worker::{Job, Limits};
use agentc_rules::Budget;
pub use batch::verify_all;
pub use guard::guard;
use supervise::supervise;
pub use watch::Watch;

/// How often the limits are looked at. Away from Linux a look may list every process.
const POLL: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 10 } else { 100 });

/// The language server's [`Verifier`](agentc_output::worker::Verifier).
pub fn verify(
    job: &Job,
    limits: Limits,
    cancel: &Budget,
    changed: &mut dyn FnMut(&FileReport),
) -> FileReport {
    supervise(job, &Watch::new(limits, cancel.clone()), changed)
}
