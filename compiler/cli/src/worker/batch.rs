//! Many files at once, reported in their order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use agentc_report::FileReport;
use agentc_report::worker::Job;

use super::{Watch, supervise};
use crate::mistakes::{Failure, Mistake};
use crate::{cache, console};

/// A shorter run shows no progress.
const QUIET_SECONDS: f64 = 0.5;
const REDRAW: Duration = Duration::from_millis(100);

enum Event {
    Progress(String),
    Done(Box<FileReport>),
}

/// Divides so many threads among the jobs. `done` sees each report once those before it are complete.
pub fn verify_all(
    jobs: &mut [Job],
    capacity: usize,
    watch: &Watch,
    done: &mut dyn FnMut(&FileReport) -> Result<(), Failure>,
) -> Result<Vec<FileReport>, Failure> {
    let workers = capacity.min(jobs.len());
    jobs.iter_mut().for_each(|job| job.threads = capacity / workers);
    let (jobs, next) = (&*jobs, &AtomicUsize::new(0));
    thread::scope(|scope| {
        let (sender, events) = mpsc::channel();
        let started = (0..workers).try_for_each(|_| {
            let sender = sender.clone();
            let work = move || work(jobs, next, watch, &sender);
            thread::Builder::new().spawn_scoped(scope, work).map(drop)
        });
        drop(sender);
        let started = started.map_err(|error| Mistake::NoThread { error: &error }.worded());
        let reports = started.and_then(|()| gather(&events, jobs.len(), watch, done));
        if reports.is_err() {
            watch.cancel();
        }
        console::clear_progress();
        reports
    })
}

fn work(jobs: &[Job], next: &AtomicUsize, watch: &Watch, sender: &mpsc::Sender<(usize, Event)>) {
    loop {
        let position = next.fetch_add(1, Ordering::Relaxed);
        let Some(job) = jobs.get(position) else { return };
        let send = |event| sender.send((position, event)).is_ok();
        send(Event::Progress(format!("{}: compiling", job.path.display())));
        let report = cache::report_or(job, || {
            supervise(job, watch, &mut |report| _ = send(Event::Progress(progress(report))))
        });
        if !send(Event::Done(Box::new(report))) {
            return;
        }
    }
}

fn progress(report: &FileReport) -> String {
    let questions = report.outline.as_ref().map_or(0, |outline| outline.questions.len());
    let FileReport { path, answers, progress, .. } = report;
    let doing = if progress.is_empty() { String::new() } else { format!("; {progress}") };
    format!("{path}: {} of {questions} answered{doing}", answers.len())
}

fn gather(
    events: &mpsc::Receiver<(usize, Event)>,
    total: usize,
    watch: &Watch,
    done: &mut dyn FnMut(&FileReport) -> Result<(), Failure>,
) -> Result<Vec<FileReport>, Failure> {
    let mut reports = Vec::new();
    let mut waiting = BTreeMap::new();
    let mut running = BTreeMap::new();
    let mut next_redraw = QUIET_SECONDS;
    loop {
        match events.recv_timeout(REDRAW) {
            Ok((position, Event::Progress(text))) => drop(running.insert(position, text)),
            Ok((position, Event::Done(report))) => {
                running.remove(&position);
                waiting.insert(position, *report);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(reports),
        }
        while let Some(report) = waiting.remove(&reports.len()) {
            done(&report)?;
            reports.push(report);
        }
        let seconds = watch.seconds();
        if let Some(text) = running.values().next().filter(|_| seconds >= next_redraw) {
            next_redraw = seconds + REDRAW.as_secs_f64();
            let complete = reports.len() + waiting.len();
            let files =
                if total > 1 { format!(", {complete} of {total} files") } else { String::new() };
            let held = watch.megabytes_held();
            console::progress(&format!("[{seconds:.0} s, {held} MB{files}] {text}"));
        }
    }
}
