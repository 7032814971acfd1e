//! `agentc monitor`

use std::path::{Path, PathBuf};

use agentc_base::Diagnostic;
use agentc_monitor::{Unknowns, monitor, open_param};
use agentc_render::{html, monitor as output};
use agentc_report::Status;
use agentc_report::monitor::{Monitoring, Pool};
use agentc_verify::checks::tick_0_only;

use crate::disk::Disk;
use crate::mistakes::Outcome;
use crate::options::{LimitOptions, MeasureOptions, ModelOptions, WarningOptions};
use crate::{console, files, page};

#[derive(clap::Args)]
pub struct Args {
    /// The specification
    file: PathBuf,

    /// Recorded runs, as CSV, TSV or `.xlsx`
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,

    /// Before judging behaviours and questions, fill in the unknown cells that the rules of the world settle
    #[arg(long)]
    infer: bool,

    /// The form of the results; diagnostics also go to standard error as text
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Also write the results as a web page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    #[command(flatten)]
    measures: MeasureOptions,
    #[command(flatten)]
    warnings: WarningOptions,

    #[command(flatten)]
    model: ModelOptions,

    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Junit,
}

pub fn run(args: &Args) -> Outcome {
    files::keep(args.logs.iter().chain([&args.file]));
    page::withdraw(args.report.as_deref(), &args.model);
    let budget = args.limits.guard();
    let mut compilation = args.model.compile(&Disk::default(), &args.file, None);
    let is_narrowed = !args.model.only.is_empty();
    let open = compilation.model.as_ref().and_then(|it| open_param(it, is_narrowed));
    let (model, sources) =
        (compilation.model.as_ref().filter(|_| open.is_none()), &compilation.sources);
    compilation.diagnostics.extend(open.into_iter().chain(files::repeated_logs(&args.logs)));
    if let Some(model) = model {
        let shallow = model.questions.iter().filter_map(|it| tick_0_only(model, it));
        compilation.diagnostics.extend(shallow.map(Diagnostic::advisory));
    }
    console::diagnostics(&compilation.diagnostics, sources);
    let paths: Vec<&Path> = args.logs.iter().map(PathBuf::as_path).collect();
    files::reserve(args.report.iter().chain(&args.measures.measures))?;
    let unknowns = if args.infer { Unknowns::Inferred } else { Unknowns::Free };
    let logs = model.map(|model| monitor(model, &Disk::default(), &paths, unknowns, &budget));
    let (logs, measures) = logs.unwrap_or_default();
    let monitoring = Monitoring {
        unjudged: model.map(agentc_monitor::unjudged).unwrap_or_default(),
        path: args.file.display().to_string(),
        sources: sources.clone(),
        diagnostics: compilation.diagnostics.clone(),
        outline: model.map(agentc_driver::outline),
        pool: model.and_then(|model| Pool::of(model, &logs)),
        logs,
        may_infer: !args.infer,
        measures,
    };
    monitoring.logs.iter().for_each(|log| console::diagnostics(&log.diagnostics, sources));
    console::print(&match args.format {
        Format::Text => output::text(&monitoring, console::style()),
        Format::Json => output::json(&monitoring),
        Format::Junit => output::junit(&monitoring),
    })?;
    let status = args.warnings.status(monitoring.status(), monitoring.all_diagnostics());
    if monitoring.status() != Status::Invalid && budget.check().is_ok() {
        args.measures.write(&monitoring.measures)?;
    }
    if let Some(report) = &args.report {
        let invocation = page::invocation(&args.model);
        files::write(report, html::monitoring(&monitoring, status, &invocation))?;
    }
    Ok(status)
}
