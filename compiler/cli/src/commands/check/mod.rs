//! `agentc check`

mod evidence;
mod imports;
mod shares;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use agentc_base::Budget;
use agentc_render::style::counted;
use agentc_render::{html, report};
use agentc_report::worker::{Job, Reuse};
use agentc_report::{FileReport, Options, Policies, Unused};

use crate::format::FormatOptions;
use crate::mistakes::{Failure, Mistake, Outcome};
use crate::options::{JobOptions, LimitOptions, ModelOptions, PolicyOptions};
use crate::shards::{ShardOptions, Work};
use crate::worker::{self, Watch};
use crate::{console, files, page};

#[derive(clap::Args)]
pub struct Args {
    /// Specifications, and folders to search for `.agent` files; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    model: ModelOptions,

    /// Add this to the evidence of each judgement (repeatable)
    #[arg(long, value_name = "FORMULA")]
    evidence: Vec<String>,

    #[command(flatten)]
    format: FormatOptions,

    /// Count the reachable states, and show where time and nodes went
    #[arg(long)]
    stats: bool,

    /// Give verdicts only, which is faster
    #[arg(long)]
    no_traces: bool,

    /// Also write a report with pictures, as one file that needs no network
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Write each trace to this folder, as a log that `monitor` reads
    #[arg(long, value_name = "DIR", conflicts_with = "no_traces")]
    traces: Option<PathBuf>,

    /// Write a proof of each invariant that holds to this folder, as AIGER files
    #[arg(long, value_name = "DIR")]
    certificates: Option<PathBuf>,

    /// Write the policy of each optimum and each strategy to this folder, as a table
    #[arg(long, value_name = "DIR")]
    policies: Option<PathBuf>,

    #[command(flatten)]
    policy: PolicyOptions,

    /// The seed for drawing counterfactuals
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Keep results in this folder, and solve only what has changed since
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,

    #[command(flatten)]
    shard: ShardOptions,

    #[command(flatten)]
    jobs: JobOptions,

    /// Use one engine alone. `plain` is `bdd` with only the library's own operators, as a cross-check
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,

    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Engine {
    #[default]
    Auto,
    Bdd,
    Explicit,
    Sat,
    Plain,
}

pub fn run(args: &Args) -> Outcome {
    let shard = args.shard.begin()?;
    files::keep(&args.paths);
    page::withdraw(args.report.as_deref(), &args.model);
    let refuse = |failure| args.format.refuse(&args.paths[0], failure);
    let paths = files::find_specifications(&args.paths).map_err(refuse)?;
    prepare(args, &paths).map_err(refuse)?;
    let jobs = paths.iter().map(|path| job(args, path, paths.len() > 1));
    let mut jobs = jobs.collect::<Result<Vec<_>, _>>().map_err(refuse)?;
    let watch = args.watch();
    if let Some(shard) = shard {
        return shares::run(shard, jobs, args.jobs.count(), &watch);
    }
    let (mut shown, mut is_held) = (0, false);
    let reports = worker::verify_all(&mut jobs, args.jobs.count(), &watch, &mut |report| {
        is_held |= imports::awaits_other_files(report);
        shown += usize::from(!is_held);
        if is_held { Ok(()) } else { show(args, report) }
    })?;
    drop(watch);
    tell_of_reuse(&jobs, &reports);
    conclude(args, reports, shown)
}

pub fn merge(args: &Args, works: Vec<Work>) -> Outcome {
    files::keep(&args.paths);
    page::withdraw(args.report.as_deref(), &args.model);
    prepare(args, &args.paths)?;
    let reports = shares::join(works, args.jobs.count(), &args.watch())?;
    conclude(args, reports, 0)
}

impl Args {
    fn watch(&self) -> Watch {
        Watch::new(self.limits.limits(), Budget::default()).catching_signals()
    }
}

fn tell_of_reuse(jobs: &[Job], reports: &[FileReport]) {
    let sum =
        |part: fn(&Reuse) -> usize| reports.iter().map(|report| part(&report.reuse)).sum::<usize>();
    if jobs.iter().any(|job| job.cache.is_some()) {
        let (files, reused) =
            (counted(reports.len(), "file"), counted(sum(|it| it.reused), "result"));
        let lost = Some(sum(|it| it.lost))
            .filter(|&lost| lost > 0)
            .map_or(String::new(), |lost| format!(", {lost} could not be written"));
        console::note(&format!(
            "cache: {} of {files} unchanged; in the others {reused} reused, {} stored{lost}\n",
            sum(|it| it.files),
            sum(|it| it.stored)
        ));
    }
}

/// Gives every output. The first reports have been shown already.
fn conclude(args: &Args, mut reports: Vec<FileReport>, shown: usize) -> Outcome {
    imports::excuse_what_fires_elsewhere(&mut reports);
    reports[shown..].iter().try_for_each(|report| show(args, report))?;
    refuse_unused_names(&mut reports);
    let status = args.format.status(&reports);
    args.format.print(&reports, status)?;
    if args.format.is_text() {
        console::print(&report::summary(&reports, status, console::style()))?;
    }
    for report in &reports {
        files::keep(report.sources.0.values().map(|source| &source.path));
        files::keep(report.outline.iter().flat_map(|outline| &outline.named_files));
    }
    if let Some(folder) = &args.traces {
        evidence::write_traces(folder, &reports)?;
    }
    if let Some(folder) = &args.certificates {
        evidence::write_certificates(folder, &reports)?;
    }
    if let Some(folder) = &args.policies {
        evidence::write_policies(folder, &reports)?;
    }
    if let Some(path) = &args.report {
        files::write(path, html::check(&reports, status, &page::invocation(&args.model)))?;
    }
    Ok(status)
}

fn show(args: &Args, report: &FileReport) -> Result<(), Failure> {
    console::diagnostics(&report.diagnostics, &report.sources);
    if args.format.is_text() {
        console::print(&report::text(report, console::style()))?;
    }
    Ok(())
}

/// Finds out that the outputs can be written.
fn prepare(args: &Args, paths: &[PathBuf]) -> Result<(), Failure> {
    for folder in
        args.traces.iter().chain(&args.certificates).chain(&args.policies).chain(&args.cache)
    {
        files::create_folder(folder)?;
    }
    files::keep(paths.iter().chain(&args.policy.policy));
    files::reserve(&args.report)
}

/// `--set`, `--only` and `--evidence` are mistakes only if they apply to none of the files.
fn refuse_unused_names(reports: &mut [FileReport]) {
    let Some((first, others)) = reports.split_first_mut() else { return };
    for option in &first.unused {
        if others.iter().all(|other| other.unused.contains(option)) {
            let mistake = match option {
                Unused::Set(name) => Mistake::UnusedSet { name },
                Unused::Only(name) => Mistake::UnusedOnly { name },
                Unused::Evidence => Mistake::UnusedEvidence,
            };
            let mistake = [mistake.worded()];
            console::diagnostics(&mistake, &first.sources);
            first.diagnostics.extend(mistake);
        }
    }
}

fn job(args: &Args, path: &Path, lenient: bool) -> Result<Job, Failure> {
    let engine = match args.engine {
        Engine::Auto => agentc_report::Engine::Auto,
        Engine::Bdd => agentc_report::Engine::Bdd,
        Engine::Explicit => agentc_report::Engine::Explicit,
        Engine::Sat => agentc_report::Engine::Sat,
        Engine::Plain => agentc_report::Engine::Plain,
    };
    Ok(Job {
        path: path.into(),
        buffers: standard_input(path)?.into_iter().collect(),
        assignments: args.model.assignments.clone(),
        only: args.model.only.clone(),
        evidence: args.evidence.clone(),
        policy: args.policy.policy.clone().map(Into::into),
        lenient,
        options: Options {
            engine,
            no_traces: args.no_traces,
            statistics: args.stats,
            certificates: args.certificates.is_some(),
            policies: match (&args.policies, &args.report) {
                (Some(_), _) => Policies::Wanted,
                (None, Some(_)) if !args.no_traces => Policies::IfQuick,
                _ => Policies::Unwanted,
            },
            seed: args.seed,
            ..Options::default()
        },
        cache: args.cache.clone().map(Into::into),
        ..Job::default()
    })
}

/// A worker's standard input is not the command's, so it must be handed that text.
fn standard_input(path: &Path) -> Result<Option<(OsString, String)>, Failure> {
    if !["-", "/dev/stdin", "/dev/fd/0"].iter().any(|name| path == Path::new(name)) {
        return Ok(None);
    }
    Ok(Some((path.into(), files::read_source(path, Ok(io::stdin()))?.to_string())))
}
