//! One version of a specification, and the runs that answer its questions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use agentc_base::{Diagnostic, Sources};
use agentc_report::worker::{Job, Limits, Task};
use agentc_report::{Answer, FileReport, Heading, Verdict};
use agentc_semantics::QuestionName;

use super::Ticket;
use super::children::{Children, job};
use super::run::Run;
use crate::project::View;
use crate::settings::Settings;

pub(crate) struct Version {
    pub revision: Revision,
    pub questions: Vec<QuestionName>,
    /// By which the root file was loaded.
    path: PathBuf,
    sources: Sources,
    /// Whether its imports, names and types are right.
    sound: bool,
    /// When the typing paused, until the automatic run has started.
    pub(super) waiting_since: Option<Instant>,
    runs: Vec<Run>,
}

/// The default is that of a file which cannot be read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Revision {
    /// No two versions share it.
    pub sources: u64,
    /// Counts the changes to the version's runs.
    verdicts: u64,
}

pub(crate) enum State<'a> {
    Broken,
    /// The automatic run is at work.
    Working,
    /// A run that the user has asked for is.
    Requested,
    OnRequest,
    /// It was answered, or was being answered, from this table, which has changed.
    Outdated(&'a Path),
    /// It ended without an answer, for this reason.
    Stopped(&'a str),
    Answered(&'a FileReport, &'a Answer),
}

impl Version {
    pub(super) fn new(view: &View, number: u64) -> Self {
        let sound = !view.analysis.diagnostics().iter().any(Diagnostic::is_error);
        Self {
            revision: Revision { sources: number, verdicts: 0 },
            questions: view.analysis.questions(),
            path: view.path.to_owned(),
            sources: view.analysis.sources(),
            sound,
            waiting_since: sound.then(Instant::now),
            runs: Vec::new(),
        }
    }

    /// An import can break while the sources stay the same, if another path leads to its file.
    pub(super) fn has_the_files_of(&self, other: &Self) -> bool {
        self.sources == other.sources && self.sound == other.sound
    }

    pub fn tables(&self) -> impl Iterator<Item = &PathBuf> {
        self.questions.iter().flat_map(|question| &question.tables)
    }

    pub(super) fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// `change` tells whether it has changed a run.
    pub(super) fn update(&mut self, change: impl FnMut(&mut Run) -> bool) {
        self.revision.verdicts += self.runs.iter_mut().map(change).map(u64::from).sum::<u64>();
    }

    pub(super) fn restart_automatic(&mut self) {
        self.runs.retain(|run| run.ticket.is_some());
        self.waiting_since = self.sound.then(Instant::now);
        self.revision.verdicts += 1;
    }

    /// Intentions, which solve many counterfactuals, are left until they are asked for. Without
    /// live verdicts the model is still built, since that finds mistakes too.
    pub(super) fn start_automatic(&mut self, settings: &Settings, children: &mut Children) {
        let quick = self.questions.iter().filter(|it| settings.live_verdicts && !it.is_intention);
        let mut run = Run::queued(None, quick.map(|it| it.name.clone()).collect());
        let has_work = !run.questions.is_empty() || self.questions.is_empty();
        let task = if settings.live_verdicts && has_work { Task::Check } else { Task::Compile };
        let job = self.job(&run, task);
        let limits = Limits { time: Some(settings.timeout), memory: Some(settings.memory) };
        run.start(&[], || children.start(job, limits));
        self.waiting_since = None;
        self.runs.push(run);
    }

    /// Questions share a run only if they read the same tables, so that a change to a table leaves
    /// the other questions alone.
    pub(super) fn request(&mut self, name: Option<&str>, ticket: Ticket) -> Result<(), String> {
        let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
        for question in self.questions.iter().filter(|it| name.is_none_or(|name| name == it.name)) {
            groups.entry(&question.tables[..]).or_default().insert(question.name.clone());
        }
        match name {
            Some(name) if groups.is_empty() => {
                return Err(format!("there is no question `{name}`"));
            }
            _ if !self.sound => return Err("the specification has errors".to_owned()),
            // Without questions there may still be faults.
            None if groups.is_empty() => _ = groups.insert(&[], BTreeSet::new()),
            _ => {}
        }
        for questions in groups.into_values() {
            self.runs.retain(|run| run.ticket.is_none() || !run.questions.is_subset(&questions));
            self.runs.push(Run::queued(Some(ticket), questions));
        }
        self.revision.verdicts += 1;
        Ok(())
    }

    /// The runs of a ticket take turns, so that the limit on memory holds for them together.
    pub(super) fn start_queued(&mut self, settings: &Settings, children: &mut Children) {
        for position in 0..self.runs.len() {
            let (earlier, run) = (&self.runs[..position], &self.runs[position]);
            if !run.is_queued()
                || earlier.iter().any(|it| it.ticket == run.ticket && it.is_unfinished())
            {
                continue;
            }
            let first = self.questions.iter().find(|it| run.questions.contains(&it.name));
            let tables = first.map_or(&[][..], |question| &question.tables);
            let job = self.job(run, Task::Check);
            let limits = Limits { time: None, memory: Some(settings.memory) };
            self.runs[position].start(tables, || children.start(job, limits));
        }
    }

    fn job(&self, run: &Run, task: Task) -> Job {
        let is_partial = run.questions.len() < self.questions.len();
        let only = run.questions.iter().filter(|_| is_partial).cloned().collect();
        Job { only, ..job(&self.path, &self.sources, task) }
    }

    pub fn reports(&self) -> impl Iterator<Item = &FileReport> {
        self.runs.iter().map(|run| &run.report)
    }

    /// The names of a question's instances, once a run has lowered it, or else its own.
    pub fn instances<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let mut lists = self.headings().map(|all| {
            Vec::from_iter(
                all.iter().filter(|it| it.declared_name == name).map(|it| it.name.as_str()),
            )
        });
        lists.find(|names| !names.is_empty()).unwrap_or(vec![name])
    }

    fn headings(&self) -> impl Iterator<Item = &[Heading]> {
        self.reports().filter_map(|report| Some(&report.outline.as_ref()?.questions[..]))
    }

    /// That of the question which has this name, or an instance of this name.
    fn declared_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.headings().flatten().find(|it| it.name == name).map_or(name, |it| &it.declared_name)
    }

    /// Of a question without indices, or of an instance. `is_automatic` says whether the automatic
    /// run covers it.
    pub fn state(&self, name: &str, is_automatic: bool) -> State<'_> {
        let declared = self.declared_name(name);
        let runs = || self.runs.iter().rev().filter(|run| run.questions.contains(declared));
        let is_refused = |report: &FileReport| report.has_errors() && report.outline.is_none();
        if !self.sound || self.reports().any(is_refused) {
            return State::Broken;
        }
        let answers = runs().filter_map(|run| {
            Some((&run.report, run.report.answers.values().find(|answer| answer.name == name)?))
        });
        let best = answers.min_by_key(|(_, answer)| is_open(answer));
        let is_working =
            runs().any(Run::is_unfinished) || is_automatic && self.waiting_since.is_some();
        let unanswered = runs().find_map(|run| {
            let stopped = run.report.stopped.as_deref().map(State::Stopped);
            run.outdated_by().map(State::Outdated).or(stopped)
        });
        match best {
            Some((report, answer)) if !is_open(answer) || !is_working => {
                State::Answered(report, answer)
            }
            _ if runs().any(|run| run.ticket.is_some() && run.is_unfinished()) => State::Requested,
            _ if is_working => State::Working,
            _ => unanswered.unwrap_or(State::OnRequest),
        }
    }

    pub fn faults(&self) -> Option<(&FileReport, &Answer)> {
        self.reports().find_map(|report| Some((report, report.faults.as_ref()?)))
    }
}

pub(super) fn is_open(answer: &Answer) -> bool {
    answer.cases.iter().any(|case| matches!(case.verdict, Verdict::Unknown(_)))
}
