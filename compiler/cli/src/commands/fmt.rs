//! `agentc fmt`

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agentc_base::{FileId, Source, Sources};
use agentc_driver::read_source;
use agentc_render::style::printable;
use agentc_report::Status;

use crate::failure::{Failure, Outcome};
use crate::{console, files};

const STANDARD_INPUT: &str = "-";

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders; `-`, or none, formats standard input to standard output
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Change nothing; list the files that are not formatted, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args) -> Outcome {
    let paths = match args.paths[..] {
        [] if io::IsTerminal::is_terminal(&io::stdin()) => {
            return Err(Failure::usage("there is nothing to format")
                .help("name files or folders, as in `agentc fmt .`"));
        }
        [] => vec![STANDARD_INPUT.into()],
        _ => files::find_specifications(&args.paths)?,
    };
    let statuses: Vec<_> = paths.iter().map(|path| format_or_report(path, args)).collect();
    Ok(statuses.into_iter().max().unwrap_or(Status::Success))
}

/// A failure on one file does not stop the others.
fn format_or_report(path: &Path, args: &Args) -> Status {
    format(path, args).unwrap_or_else(|failure| {
        failure.report();
        Status::Invalid
    })
}

fn format(path: &Path, args: &Args) -> Outcome {
    let piped = path == Path::new(STANDARD_INPUT);
    let name = if piped { Path::new("<stdin>") } else { path };
    let text = if piped { read_source(Ok(io::stdin())) } else { read_source(File::open(path)) };
    let text = text.map_err(|reason| Failure::reading(name, &io::Error::other(reason)))?;
    let file = FileId::default();
    let formatted = match agentc_syntax::format(file, &text) {
        Ok(formatted) => formatted,
        Err(errors) => {
            let source = Arc::new(Source::new(name.display().to_string(), text));
            console::diagnostics(&errors, &Sources([(file, source)].into()));
            return Ok(Status::Invalid);
        }
    };
    let changed = formatted != *text;
    if args.check && changed {
        let line = 1 + common_lines(&text, &formatted);
        console::print(&format!(
            "{}:{line}: not formatted\n",
            printable(&name.display().to_string())
        ))?;
        return Ok(Status::Failed);
    } else if piped && !args.check {
        console::print(&formatted)?;
    } else if changed {
        files::write(path, formatted)?;
    }
    Ok(Status::Success)
}

fn common_lines(old: &str, new: &str) -> usize {
    let pairs = old.split_inclusive('\n').zip(new.split_inclusive('\n'));
    pairs.take_while(|(old, new)| old == new).count()
}
