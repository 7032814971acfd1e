//! `agentc monitor`

use std::path::PathBuf;

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(_args: &Args) -> Outcome {
    Err(Failure::usage("`monitor` is not built yet"))
}
