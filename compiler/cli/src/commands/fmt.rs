//! `agentc fmt`

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agentc_base::{FileId, Source, Sources};
use agentc_render::style::printable;
use agentc_report::Status;

use crate::mistakes::{Mistake, Outcome};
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
            return Err(Mistake::NothingToFormat.worded());
        }
        [] => vec![STANDARD_INPUT.into()],
        _ => files::find_specifications(&args.paths)?,
    };
    // A failure on one file does not stop the others.
    let statuses = paths.iter().map(|path| format(path, args).unwrap_or_else(console::failure));
    Ok(statuses.fold(Status::Success, Status::max))
}

fn format(path: &Path, args: &Args) -> Outcome {
    let piped = path == Path::new(STANDARD_INPUT);
    let name = if piped { Path::new("<stdin>") } else { path };
    let text = match piped {
        true => files::read_source(name, Ok(io::stdin()))?,
        false => files::read_source(name, File::open(path))?,
    };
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
        console::print(&printable(&format!("{}:{line}: not formatted\n", name.display())))?;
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
