//! `agentc fit` and `agentc recover`

use std::path::PathBuf;

use agentc_base::{Budget, Diagnostic, Stop, lock};
use agentc_driver::Compilation;
use agentc_fitting::{Abort, Design, Fitter, Grouping, Options};
use agentc_monitor::data;
use agentc_render::figures::{self, Figure};
use agentc_render::{fit as output, html};
use agentc_report::fit::{Fitting, Study};
use agentc_report::store::{Shard, Share, Store};
use agentc_report::{Invocation, Status};
use agentc_rules::Model;
use clap::value_parser;

use crate::cache::{Pieces, Pool};
use crate::disk::Disk;
use crate::mistakes::{Failure, Outcome};
use crate::options::{JobOptions, LimitOptions, MeasureOptions, ModelOptions, WarningOptions};
use crate::shards::{self, ShardOptions, Work};
use crate::{console, files, page, threads};

#[derive(clap::Args)]
pub struct FitArgs {
    #[command(flatten)]
    common: Common,
    /// Recorded runs, as CSV, TSV or `.xlsx`
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Fit each run by itself, or the runs that share a cell of this column
    #[arg(long, value_name = "run|COLUMN")]
    per: Option<String>,
    /// The form of the results; diagnostics also go to standard error as text
    #[arg(long, value_enum, default_value_t)]
    format: FitFormat,
    #[command(flatten)]
    measures: MeasureOptions,
}

#[derive(clap::Args)]
pub struct RecoverArgs {
    #[command(flatten)]
    common: Common,
    /// How many runs one study has
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u64).range(1..=1_000_000))]
    runs: u64,
    /// How many ticks each run has
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u64).range(1..=100_000_000))]
    ticks: u64,
    /// How many studies to simulate for each case
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u64).range(1..=1_000_000))]
    repeats: u64,
    /// The form of the results; diagnostics also go to standard error as text
    #[arg(long, value_enum, default_value_t)]
    format: RecoverFormat,
}

#[derive(clap::Args)]
struct Common {
    /// The specification
    file: PathBuf,
    /// From how many places each fit climbs
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = value_parser!(u16).range(1..))]
    starts: u16,
    /// The seed of the starts and of every simulation
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Also write the results as a web page, with figures
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write each figure to this folder, as SVG
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    #[command(flatten)]
    shard: ShardOptions,
    #[command(flatten)]
    jobs: JobOptions,
    #[command(flatten)]
    warnings: WarningOptions,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum FitFormat {
    #[default]
    Text,
    Json,
    /// One tidy table
    Csv,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum RecoverFormat {
    #[default]
    Text,
    Json,
}

/// What one call works with.
struct Setting {
    compilation: Compilation,
    budget: Budget,
    disk: Disk,
    share: Share,
    pool: Pool<'static>,
}

impl FitArgs {
    /// `works` are those of the shards, if it merges some.
    pub fn run(&self, works: Vec<Work>) -> Outcome {
        threads::run(self.common.jobs.count(), || fit(self, works))
    }
}

impl RecoverArgs {
    pub fn run(&self, works: Vec<Work>) -> Outcome {
        threads::run(self.common.jobs.count(), || recover(self, works))
    }
}

fn fit(args @ FitArgs { common, logs, .. }: &FitArgs, works: Vec<Work>) -> Outcome {
    files::keep(logs);
    let setting @ Setting { compilation, budget, disk, .. } = &common.begin(works)?;
    files::reserve(&args.measures.measures)?;
    let (grouping, label) = match args.per.as_deref() {
        None => (Grouping::Pooled, None),
        Some("run") => (Grouping::ByRun, None),
        column => (Grouping::ByLabel, column),
    };
    let study = common.study(compilation, |model, diagnostics| {
        console::progress("reading the logs");
        let paths = Vec::from_iter(logs.iter().map(PathBuf::as_path));
        let (runs, found) = data::read(model, disk, &paths, label, budget);
        diagnostics.extend(files::repeated_logs(logs).chain(found));
        budget.check()?;
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Ok(Default::default());
        }
        let predicts = common.report.is_some() || common.figures.is_some();
        let (fitting, warnings) =
            agentc_fitting::fit(&common.fitter(model, setting), &runs, grouping, predicts)?;
        diagnostics.extend(warnings);
        Ok(fitting)
    });
    if let Share::Part(shard) = setting.share {
        return setting.hand_over(shard, study.stopped);
    }
    console::print(&match args.format {
        FitFormat::Text => output::text(&study, console::style()),
        FitFormat::Json => output::json(&study),
        FitFormat::Csv => output::csv(&study),
    })?;
    if !study.found.fits.is_empty() {
        args.measures.write(&study.found.measures)?;
    }
    let Fitting { measures, predictions, .. } = &study.found;
    let figures = measures.iter().filter_map(|it| figures::of_measure(it, predictions));
    common.end(&study, figures.collect(), html::fitting)
}

/// `--set` gives a continuous param its true value, which each fit must still find.
fn recover(args @ RecoverArgs { common, .. }: &RecoverArgs, works: Vec<Work>) -> Outcome {
    let setting @ Setting { compilation, .. } = &common.begin(works)?;
    let study = common.study(compilation, |model, diagnostics| {
        let fixed = Vec::from_iter(model.continuous.iter().map(|param| param.open.err()));
        let is_finite = |name: &str| model.continuous.iter().all(|param| param.name != name);
        let open = compilation
            .relower(|settings| settings.assignments.retain(|(name, _)| is_finite(name)));
        let Ok(open) = open.map_err(|errors| *diagnostics = errors) else {
            return Ok(Default::default());
        };
        let design = Design { runs: args.runs, ticks: args.ticks, repeats: args.repeats };
        agentc_fitting::recover(&common.fitter(&open, setting), design, &fixed)
    });
    if let Share::Part(shard) = setting.share {
        return setting.hand_over(shard, study.stopped);
    }
    console::print(&match args.format {
        RecoverFormat::Text => output::recovery_text(&study, console::style()),
        RecoverFormat::Json => output::recovery_json(&study),
    })?;
    common.end(&study, figures::of_recovery(&study.found), html::recovery)
}

impl Setting {
    fn hand_over(&self, shard: Shard, stopped: Option<Stop>) -> Outcome {
        let (inputs, pieces) =
            (self.disk.inputs(shard.index == 0), lock(&self.pool.pieces).clone());
        let work = Work { inputs, pieces, files: Vec::new() };
        shards::finish(shard, work, stopped.map(|why| why.to_string()))
    }
}

impl Common {
    /// Compiles, and finds out that the outputs can be written.
    fn begin(&self, works: Vec<Work>) -> Result<Setting, Failure> {
        let unsharded = if works.is_empty() { Share::Whole } else { Share::Rest };
        let share = self.shard.begin()?.map_or(unsharded, Share::Part);
        files::keep([&self.file]);
        page::withdraw(self.report.as_deref(), &self.model);
        let disk = works.iter().fold(Disk::default(), |disk, work| disk.with_copies(&work.inputs));
        let (disk, budget) = (disk.recording(share.is_part()), self.limits.guard());
        let compilation = self.model.compile(&disk, &self.file, None);
        files::reserve(&self.report)?;
        self.figures.as_deref().map(files::create_folder).transpose()?;
        let pieces = Pieces::from_iter(works.into_iter().flat_map(|work| work.pieces));
        let pool = Pool { pieces: pieces.into(), cache: None };
        Ok(Setting { compilation, budget, disk, share, pool })
    }

    fn fitter<'m>(&self, model: &'m Model, setting: &'m Setting) -> Fitter<'m> {
        let (seed, starts) = (self.seed, self.starts.into());
        let (budget, share) = (&setting.budget, setting.share);
        let progress = &|done, all| console::progress(&format!("fitted {done} of {all}"));
        let pool = Store((share != Share::Whole).then_some(&setting.pool));
        Fitter::new(model, Options { seed, starts, budget, progress, share, pool })
    }

    /// Does the work if there is a model, and shows the diagnostics.
    fn study<T: Default>(
        &self,
        compilation: &Compilation,
        work: impl FnOnce(&Model, &mut Vec<Diagnostic>) -> Result<T, Abort>,
    ) -> Study<T> {
        let mut study = Study {
            path: self.file.display().to_string(),
            sources: compilation.sources.clone(),
            diagnostics: compilation.diagnostics.clone(),
            outline: compilation.model.as_ref().map(agentc_driver::outline),
            seed: self.seed,
            ..Study::default()
        };
        match compilation.model.as_ref().map(|model| work(model, &mut study.diagnostics)) {
            Some(Ok(found)) => study.found = found,
            Some(Err(Abort::Error(error))) => study.diagnostics.push(*error),
            Some(Err(Abort::Stopped(stop))) => study.stopped = Some(stop),
            None => {}
        }
        console::diagnostics(&study.diagnostics, &study.sources);
        study
    }

    fn end<T>(
        &self,
        study: &Study<T>,
        figures: Vec<Figure>,
        page: fn(&Study<T>, &Invocation) -> String,
    ) -> Outcome {
        if let Some(folder) = &self.figures {
            if figures.is_empty() && study.status() == Status::Success {
                console::note(
                    "there is no figure to write: each `measure` that has a value gets one\n",
                );
            }
            figures.iter().try_for_each(|figure| {
                files::write(&folder.join(format!("{}.svg", figure.name)), figure.svg())
            })?;
        }
        self.report.iter().try_for_each(|report| {
            files::write(report, page(study, &page::invocation(&self.model)))
        })?;
        Ok(self.warnings.status(study.status(), study.diagnostics.iter()))
    }
}
