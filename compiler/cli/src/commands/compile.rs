//! `agentc compile`

use std::io::Write;
use std::path::PathBuf;

use agentc_report::{FileReport, Status};

use crate::disk::Disk;
use crate::format::FormatOptions;
use crate::mistakes::{Mistake, Outcome};
use crate::options::{LimitOptions, ModelOptions};
use crate::{console, files};

#[derive(clap::Args)]
pub struct Args {
    /// The specification
    file: PathBuf,

    /// Translate it to this form
    #[arg(long, value_enum, value_name = "FORM")]
    emit: Option<Form>,

    /// Write the translation here, and not to standard output
    #[arg(short, long, value_name = "FILE", requires = "emit")]
    output: Option<PathBuf>,

    #[command(flatten)]
    model: ModelOptions,

    #[command(flatten)]
    format: FormatOptions,

    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    /// The executable rules, for people to read
    Rules,
    /// A model for NuSMV
    Smv,
    /// A model for PRISM and Storm
    Prism,
    /// The graph of states, for Graphviz
    Dot,
    /// The invariants as a binary circuit, for ABC
    Aiger,
}

pub fn run(args: &Args) -> Outcome {
    if !args.format.is_text() && args.emit.is_some() && args.output.is_none() {
        return Err(Mistake::TwoOutputs.worded());
    }
    let writable = args.output.as_deref().map_or(Ok(()), files::probe);
    writable.map_err(|failure| args.format.refuse(&args.file, failure))?;
    args.limits.guard();
    let compilation = args.model.compile(&Disk::default(), &args.file, None);
    let mut report = FileReport::new(args.file.display().to_string());
    report.sources = compilation.sources.clone();
    report.diagnostics = compilation.diagnostics.clone();
    let translation = compilation.model.as_ref().zip(args.emit).and_then(|(model, form)| {
        let bytes =
            |(text, diagnostics): (Option<String>, _)| (text.map(String::into_bytes), diagnostics);
        let (text, diagnostics) = match form {
            Form::Smv | Form::Prism | Form::Dot | Form::Aiger
                if let Some(real) = model.reals().next() =>
            {
                (None, vec![Mistake::RealInExport { model, real }.worded()])
            }
            Form::Aiger => agentc_verify::aiger(model),
            Form::Rules => bytes(agentc_formats::rules(model)),
            Form::Smv => bytes(agentc_formats::smv(model)),
            Form::Prism => bytes(agentc_formats::prism(model)),
            Form::Dot => bytes(agentc_formats::dot(model)),
        };
        report.diagnostics.extend(diagnostics);
        text
    });
    report.finish(None);
    console::diagnostics(&report.diagnostics, &report.sources);
    let reports = [report];
    let status = args.format.status(&reports);
    match (translation.filter(|_| status == Status::Success), &args.output) {
        (Some(text), Some(path)) => files::export(path, text)?,
        (Some(text), None) => console::print_with(|| std::io::stdout().write_all(&text))?,
        (None, _) => {}
    }
    args.format.print(&reports, status)?;
    // The process ends, which frees it far sooner.
    std::mem::forget(compilation);
    Ok(status)
}
