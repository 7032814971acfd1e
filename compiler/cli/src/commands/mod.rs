//! One module for each command.

mod check;
mod compile;
mod explain;
mod fit;
mod fmt;
mod import;
mod lsp;
mod merge;
mod monitor;
mod new;
mod reference;
mod simulate;

use crate::mistakes::Outcome;
use crate::threads;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Answer every question in these files and folders
    Check(check::Args),
    /// Report mistakes, or translate a specification to another form
    Compile(compile::Args),
    /// Show one run
    Simulate(simulate::Args),
    /// Judge recorded runs against a specification
    Monitor(monitor::Args),
    /// Estimate the continuous params of each theory from recorded runs
    Fit(fit::FitArgs),
    /// Find out whether a design can tell the theories apart and recover their values
    Recover(fit::RecoverArgs),
    /// Join the shards of a `check`, a `fit` or a `recover` into the result of one run
    Merge(merge::Args),
    /// Translate a PRISM model and its properties into a specification
    Import(import::Args),
    /// Format specifications in place
    Fmt(fmt::Args),
    /// Start a project with a small specification, editor settings and a CI workflow
    New(new::Args),
    /// Show the long text of a diagnostic
    Explain(explain::Args),
    /// Print a script that completes these commands in a shell
    Completions(reference::CompletionsArgs),
    /// Serve an editor over the Language Server Protocol, on standard input and output
    Lsp(lsp::Args),
    /// Print the manual page, for `man -l -`
    Man,
}

impl Command {
    /// Commands that run the compiler in this process get large stacks.
    pub fn run(&self) -> Outcome {
        match self {
            Command::Check(args) => check::run(args),
            Command::Compile(args) => threads::run(1, || compile::run(args)),
            Command::Simulate(args) => threads::run(0, || simulate::run(args)),
            Command::Monitor(args) => threads::run(0, || monitor::run(args)),
            Command::Fit(args) => args.run(Vec::new()),
            Command::Recover(args) => args.run(Vec::new()),
            Command::Merge(args) => merge::run(args),
            Command::Import(args) => threads::run(1, || import::run(args)),
            Command::Fmt(args) => threads::run(0, || fmt::run(args)),
            Command::New(args) => new::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Completions(args) => reference::completions(args),
            Command::Lsp(_) => threads::run(1, lsp::run),
            Command::Man => reference::man(),
        }
    }
}
