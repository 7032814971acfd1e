//! Verification in a child process, which a limit can always stop. The protocol is in
//! [`agentc_output::worker`].

mod batch;
pub mod child;
mod supervise;
mod watch;

pub use batch::verify_all;
use supervise::supervise;
pub use watch::Watch;
