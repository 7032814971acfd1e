//! `agentc import`

use std::fs::File;
use std::path::PathBuf;

use agentc_base::{Diagnostic, FileId, Source, Sources};
use agentc_import::{MODEL, PROPERTIES};
use agentc_report::Status;

use crate::mistakes::{Mistake, Outcome};
use crate::options::{WarningOptions, assignment};
use crate::{console, files};

#[derive(clap::Args)]
pub struct Args {
    /// A `dtmc` or an `mdp` in the PRISM language
    model: PathBuf,

    /// Its properties
    properties: Option<PathBuf>,

    /// Give a constant this value (repeatable)
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment, value_delimiter = ',')]
    assignments: Vec<(String, String)>,

    /// Write the specification here, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    warnings: WarningOptions,
}

pub fn run(args: &Args) -> Outcome {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    for (id, path) in
        [MODEL, PROPERTIES].into_iter().zip([&args.model].into_iter().chain(&args.properties))
    {
        let text = files::read_source(path, File::open(path))?;
        sources.0.insert(id, Source::new(path.display().to_string(), text).into());
        files::keep([path]);
    }
    let text = agentc_import::import(&mut sources, &args.assignments, &mut diagnostics)
        .and_then(|text| confirmed(&text));
    diagnostics.extend(text.as_ref().err().map(|error| (**error).clone()));
    console::diagnostics(&diagnostics, &sources);
    match (text, &args.output) {
        (Err(_), _) => return Ok(Status::Invalid),
        (Ok(text), Some(path)) => files::write(path, text)?,
        (Ok(text), None) => console::print(&text)?,
    }
    Ok(args.warnings.status(Status::Success, diagnostics.iter()))
}

/// The text in its format, once it is known to compile. What only the values of constants make wrong shows here.
fn confirmed(text: &str) -> Result<String, Box<Diagnostic>> {
    let text = agentc_syntax::format(FileId::default(), text).unwrap_or_else(|_| text.to_owned());
    let compilation = agentc_driver::compile_text(&text, &Default::default());
    let Some(error) = compilation.diagnostics.iter().find(|it| it.is_error()) else {
        return Ok(text);
    };
    let number = error.labels.first().map(|label| compilation.sources.line(label.span));
    let line = number.and_then(|number| text.lines().nth(number.checked_sub(1)?));
    Err(Mistake::UnusableTranslation { error, line }.worded().into())
}
