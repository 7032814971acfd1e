//! `agentc lsp`

use agentc_lsp::Ending;
use agentc_report::Status;

use crate::mistakes::{Mistake, Outcome};
use crate::worker;

#[derive(clap::Args)]
pub struct Args {
    /// Accepted because some editors pass it; there is no other channel
    #[arg(long)]
    stdio: bool,
}

/// The protocol asks for status 1 if the editor leaves without a `shutdown`.
pub fn run() -> Outcome {
    match agentc_lsp::serve(worker::verify) {
        Ok(Ending::Orderly) => Ok(Status::Success),
        Ok(Ending::Abrupt) => Ok(Status::Failed),
        Err(error) => Err(Mistake::NoThread { error: &error }.worded()),
    }
}
