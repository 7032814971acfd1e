//! Child processes, each watched by a thread that reports to the server's loop.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::thread;

use agentc_base::{Budget, Sources, Stop};
use agentc_report::worker::{Job, Limits, Message, Task, Verifier};
use agentc_report::{CaseAnswer, FileReport, Update};
use crossbeam_channel::Sender;

pub(crate) struct Children {
    verifier: Verifier,
    news: Sender<(ChildId, News)>,
    started: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ChildId(pub u64);

/// Dropping it stops the process.
pub(crate) struct Child {
    pub id: ChildId,
    budget: Budget,
}

pub(crate) enum News {
    Found(Box<Message>),
    /// Comes last, whatever happens.
    Ended(Box<FileReport>),
}

impl Children {
    pub fn new(verifier: Verifier, news: Sender<(ChildId, News)>) -> Self {
        Self { verifier, news, started: 0 }
    }

    pub fn start(&mut self, job: Job, limits: Limits) -> Child {
        self.started += 1;
        let child = Child { id: ChildId(self.started), budget: Budget::default() };
        let (id, budget, news, verifier) =
            (child.id, child.budget.clone(), self.news.clone(), self.verifier);
        let watcher = thread::Builder::new().spawn(move || {
            let mut relay = Relay::default();
            let mut changed = |report: &FileReport| {
                for message in relay.news(report) {
                    let _ = news.send((id, News::Found(Box::new(message))));
                }
            };
            let report =
                catch_unwind(AssertUnwindSafe(|| verifier(&job, limits, &budget, &mut changed)));
            let _ =
                news.send((id, report.map_or_else(|_| failure(), |it| News::Ended(Box::new(it)))));
        });
        if watcher.is_err() {
            let _ = self.news.send((id, failure()));
        }
        child
    }
}

fn failure() -> News {
    let stopped = Some("the verification could not be run".to_owned());
    News::Ended(Box::new(FileReport { stopped, ..FileReport::default() }))
}

impl Child {
    /// It still reports what it has found.
    pub fn stop(&self) {
        self.budget.stop(Stop::Interrupted);
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.stop();
    }
}

/// The child gets the text of every file, so that its positions are those of this very version.
pub(crate) fn job(path: &Path, sources: &Sources, task: Task) -> Job {
    let files = sources.0.values().filter(|source| source.is_file);
    let cores = thread::available_parallelism().map_or(1, usize::from);
    Job {
        path: path.into(),
        buffers: files
            .map(|source| (source.path.clone().into(), source.text.to_string()))
            .collect(),
        task,
        options: agentc_report::Options {
            policies: agentc_report::Policies::IfQuick,
            ..Default::default()
        },
        // The rest are for the editor.
        threads: cores.div_ceil(2),
        ..Job::default()
    }
}

/// Picks what is new out of a growing report, which would be costly to copy after each message.
#[derive(Default)]
struct Relay {
    compiled: bool,
    /// How many have been passed on.
    diagnostics: usize,
    faults: bool,
    /// By position, and by whether it is explained. An answer comes again with its runs and remarks.
    answers: BTreeSet<(usize, bool)>,
    progress: String,
}

impl Relay {
    fn news(&mut self, report: &FileReport) -> Vec<Message> {
        let mut messages = Vec::new();
        if !std::mem::replace(&mut self.compiled, true) {
            messages.push(Message::Compiled {
                sources: report.sources.clone(),
                diagnostics: Vec::new(),
                outline: report.outline.clone(),
                unused: Vec::new(),
            });
        }
        let passed = std::mem::replace(&mut self.diagnostics, report.diagnostics.len());
        let diagnostics = report.diagnostics.iter().skip(passed).cloned();
        messages.extend(diagnostics.map(|it| Message::Update(Update::Diagnostic(it))));
        if let Some(faults) = report.faults.as_ref().filter(|_| !self.faults) {
            self.faults = true;
            messages.push(Message::Update(Update::Faults(faults.clone())));
        }
        let is_explained = |case: &CaseAnswer| case.trace.is_some() || !case.remarks.is_empty();
        let answers = report.answers.iter().filter(|&(&position, answer)| {
            self.answers.insert((position, answer.cases.iter().any(is_explained)))
        });
        messages.extend(answers.map(|(&at, it)| Message::Update(Update::Answer(at, it.clone()))));
        if self.progress != report.progress {
            self.progress.clone_from(&report.progress);
            messages.push(Message::Update(Update::Progress(report.progress.clone())));
        }
        messages
    }
}
