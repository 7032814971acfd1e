//! The command line: arguments, files, child processes and the exit status.

mod cache;
mod commands;
mod console;
mod disk;
mod explanations;
mod files;
mod format;
mod memory;
mod mistakes;
mod options;
mod page;
mod shards;
mod threads;
mod worker;

use std::process::ExitCode;

use agentc_report::Status;
use clap::Parser;

/// A specification language and verifier for agents.
#[derive(Parser)]
#[command(name = "agentc", version, after_help = EXIT_STATUSES)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

const EXIT_STATUSES: &str = "\
Exit status, the first that applies:
  2  the input or the command line is invalid
  1  a check, a reach, a refute or an expect failed, or a fault is reachable
  3  a limit stopped some question, whose verdict is unknown
  0  none of these";

pub fn run() -> ExitCode {
    // Past `ulimit -f` a write then fails like any other, and does not kill the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
    let outcome = match std::env::args_os().nth(1) {
        Some(first) if first == worker::child::ARGUMENT => worker::child::run(),
        _ => match Arguments::try_parse() {
            Ok(arguments) => arguments.command.run(),
            Err(mistake) if mistake.use_stderr() => mistake.exit(),
            Err(help) => console::print_with(|| help.print()).map(|()| Status::Success),
        },
    };
    let status = outcome.unwrap_or_else(console::failure);
    console::offer_explanation();
    ExitCode::from(status.exit_code())
}
