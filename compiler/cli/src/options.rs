//! Options that several commands share.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use agentc_base::{Budget, Diagnostic};
use agentc_driver::{Compilation, Request};
use agentc_lower::Settings;
use agentc_report::measure::MeasureReport;
use agentc_report::worker::Limits;
use agentc_report::{Status, Warnings};

use crate::disk::Disk;
use crate::mistakes::Failure;
use crate::{console, files, threads, worker};

/// Which model to make of a specification.
#[derive(clap::Args, Debug, Default)]
pub struct ModelOptions {
    /// Give a const or a param this value (repeatable)
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pub assignments: Vec<(String, String)>,

    /// Keep only this question (repeatable)
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
}

impl ModelOptions {
    /// Nothing is written over the files that it reads. The caller shows the diagnostics.
    pub fn compile(&self, disk: &Disk, path: &Path, policy: Option<PathBuf>) -> Compilation {
        let compilation = agentc_driver::compile(disk, path, &Request { policy, ..self.request() });
        files::keep(compilation.inputs());
        compilation
    }

    pub fn request(&self) -> Request {
        let (assignments, only) = (self.assignments.clone(), self.only.clone());
        let settings = Settings { assignments, only, ..Settings::default() };
        Request { settings, ..Request::default() }
    }
}

#[derive(clap::Args, Debug)]
pub struct PolicyOptions {
    /// Make the choices that this table makes, and leave the others open
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
}

#[derive(clap::Args, Debug, Default)]
pub struct LimitOptions {
    /// Stop after this long, and keep what was found
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    /// Stop at this much memory [default: 80% of what the process may use]
    #[arg(long, value_name = "MB", value_parser = megabytes)]
    memory: Option<u64>,
}

impl LimitOptions {
    pub fn limits(&self) -> Limits {
        Limits { time: self.timeout, memory: self.memory }
    }

    /// For work in this process. See [`worker::guard`].
    pub fn guard(&self) -> Budget {
        worker::guard(self.limits())
    }
}

#[derive(clap::Args, Debug)]
pub struct JobOptions {
    /// How many files, questions or fits to work on at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

impl JobOptions {
    pub fn count(&self) -> usize {
        // Each thread reserves a large stack, so a mistaken `--jobs` must not be taken at its word.
        self.jobs.map_or_else(threads::cores, NonZero::get).min(256)
    }
}

#[derive(clap::Args, Debug)]
pub struct MeasureOptions {
    /// Also write the measures as a tidy table
    #[arg(long, value_name = "FILE.csv")]
    pub measures: Option<PathBuf>,
}

impl MeasureOptions {
    pub fn write(&self, measures: &[MeasureReport]) -> Result<(), Failure> {
        let Some(path) = &self.measures else { return Ok(()) };
        files::write(path, agentc_render::measures::csv(measures))
    }
}

#[derive(clap::Args, Debug)]
pub struct WarningOptions {
    /// Exit with status 1 if there is a warning
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "basic")]
    deny_warnings: Option<Denied>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Denied {
    /// A fixed set, which no later version enlarges; the default
    Basic,
    /// Advisory warnings too
    All,
}

impl WarningOptions {
    pub fn policy(&self) -> Warnings {
        match self.deny_warnings {
            None => Warnings::Allowed,
            Some(Denied::Basic) => Warnings::BasicDenied,
            Some(Denied::All) => Warnings::AllDenied,
        }
    }

    /// The status of a run that has these diagnostics.
    pub fn status<'a>(
        &self,
        status: Status,
        mut diagnostics: impl Iterator<Item = &'a Diagnostic>,
    ) -> Status {
        if status >= Status::Failed || !diagnostics.any(|each| self.policy().denies(each)) {
            return status;
        }
        console::note("with `--deny-warnings`, a warning fails the run\n");
        Status::Failed
    }
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
        Some((name, value)) if !name.is_empty() && !value.is_empty() => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err("write a name, `=` and a value, such as `N=8`"),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds: &f64| seconds > 0.0 && seconds.is_finite());
    let seconds = seconds.ok_or("write a positive number of seconds, such as `60` or `0.5`")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn megabytes(text: &str) -> Result<u64, &'static str> {
    let count = text.parse().ok().filter(|&count: &u64| count > 0);
    let count = count.ok_or("write a positive whole number of megabytes, such as `2000`")?;
    Ok(count.saturating_mul(1 << 20))
}
