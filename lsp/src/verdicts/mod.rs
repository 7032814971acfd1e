//! Verdicts that follow the text.
//!
//! Every run belongs to one version of a specification's files, and is dropped with it, which stops
//! its process. So a verdict is never shown beside text that it is not about.

pub(crate) mod children;
pub(crate) mod display;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use agentc_base::Sources;
use agentc_report::worker::{Job, Limits, Task};
use agentc_report::{Answer, FileReport, Verdict};
use agentc_semantics::Analysis;

use crate::project::View;
use crate::settings::Settings;
use children::{Child, ChildId, Children, News, job};
use tables::Stamps;

/// By the key of the root file.
#[derive(Default)]
pub(crate) struct Verdicts(BTreeMap<PathBuf, Version>);

/// One version of a specification.
pub(crate) struct Version {
    /// By which the root file was loaded.
    path: PathBuf,
    sources: Sources,
    /// The logs and policy tables that its intentions name.
    pub tables: Vec<PathBuf>,
    /// Whether its names and types are right.
    sound: bool,
    /// When the typing paused, until the automatic run has started.
    waiting_since: Option<Instant>,
    runs: Vec<Run>,
}

struct Run {
    /// `None` once it has ended.
    child: Option<Child>,
    requested: bool,
    questions: BTreeSet<String>,
    /// The tables that it may have read, as they were when it started.
    stamps: Stamps,
    report: FileReport,
}

pub(crate) enum State<'a> {
    Broken,
    Working,
    OnRequest,
    /// It ended without an answer, for this reason.
    Stopped(&'a str),
    Answered(&'a FileReport, &'a Answer),
}

impl Verdicts {
    pub fn get(&self, root: &Path) -> Option<&Version> {
        self.0.get(root)
    }

    /// Takes note of a specification's text. Tells whether it had been different.
    pub fn follow(&mut self, view: View, sources: &Sources, sound: bool) -> bool {
        if self.0.get(view.root).is_some_and(|version| version.sources == *sources) {
            return false;
        }
        let version = Version {
            path: view.path.to_owned(),
            sources: sources.clone(),
            tables: view.analysis.tables(),
            sound,
            waiting_since: sound.then(Instant::now),
            runs: Vec::new(),
        };
        self.0.insert(view.root.to_owned(), version);
        true
    }

    pub fn retain(&mut self, keep: impl Fn(&Path) -> bool) {
        self.0.retain(|root, _| keep(root));
    }

    /// Drops the runs whose tables have changed, by the look of them or by the editor's report.
    /// Tells whether there were any.
    pub fn drop_outdated(&mut self, reported: &BTreeSet<PathBuf>) -> bool {
        let is_outdated = |run: &mut Run| run.stamps.are_outdated(reported);
        let dropped = self.0.values_mut().map(|it| it.runs.extract_if(.., is_outdated).count());
        dropped.sum::<usize>() > 0
    }

    /// The specification whose automatic run is next, and when. Only one such runs at a time.
    pub fn next(&self, settings: &Settings) -> Option<(Instant, &Path)> {
        let mut runs = self.0.values().flat_map(|version| &version.runs);
        if runs.any(|run| run.child.is_some() && !run.requested) {
            return None;
        }
        let waiting = self.0.iter().filter_map(|(root, it)| Some((it.waiting_since?, &**root)));
        waiting.max().map(|(since, root)| (since + settings.delay, root))
    }

    /// Intentions, which solve many counterfactuals, are left until they are asked for. Without
    /// live verdicts the model is still built, since that finds mistakes too.
    pub fn start_next(
        &mut self,
        root: &Path,
        analysis: Option<Analysis>,
        settings: &Settings,
        children: &mut Children,
    ) {
        let Some(version) = self.0.get_mut(root) else { return };
        version.waiting_since = None;
        let Some(all) = analysis.map(Analysis::questions) else { return };
        let quick = all.iter().filter(|it| settings.live_verdicts && !it.is_intention);
        let questions: BTreeSet<_> = quick.map(|it| it.name.clone()).collect();
        let job = if settings.live_verdicts && questions.len() == all.len() {
            job(&version.path, &version.sources, Task::Check)
        } else {
            let task = if questions.is_empty() { Task::Compile } else { Task::Check };
            Job {
                only: questions.iter().cloned().collect(),
                ..job(&version.path, &version.sources, task)
            }
        };
        let limits = Limits { time: Some(settings.timeout), memory: Some(settings.memory) };
        let child = Some(children.start(job, limits));
        version.runs.push(Run {
            child,
            requested: false,
            questions,
            stamps: Stamps::default(),
            report: FileReport::default(),
        });
    }

    /// Runs questions without a limit on time; `None` if the specification has errors.
    pub fn request(
        &mut self,
        root: &Path,
        questions: BTreeSet<String>,
        settings: &Settings,
        children: &mut Children,
    ) -> Option<ChildId> {
        let version = self.0.get_mut(root).filter(|version| version.sound)?;
        version.runs.retain(|run| !run.requested || !run.questions.is_subset(&questions));
        let only = questions.iter().cloned().collect();
        let job = Job { only, ..job(&version.path, &version.sources, Task::Check) };
        let stamps = Stamps::of(&version.tables);
        let child = children.start(job, Limits { time: None, memory: Some(settings.memory) });
        let id = child.id;
        let report = FileReport::default();
        version.runs.push(Run { child: Some(child), requested: true, questions, stamps, report });
        Some(id)
    }

    pub fn stop(&mut self, id: ChildId) {
        self.run(id).and_then(|run| run.child.as_ref()).into_iter().for_each(Child::stop);
    }

    /// Tells whether the run is still wanted.
    pub fn receive(&mut self, id: ChildId, news: News) -> bool {
        let Some(run) = self.run(id) else { return false };
        match news {
            News::Found(message) => run.report.apply(*message),
            News::Ended(report) => (run.child, run.report) = (None, *report),
        }
        true
    }

    fn run(&mut self, id: ChildId) -> Option<&mut Run> {
        let mut runs = self.0.values_mut().flat_map(|version| &mut version.runs);
        runs.find(|run| run.child.as_ref().is_some_and(|child| child.id == id))
    }
}

impl Version {
    pub fn reports(&self) -> impl Iterator<Item = &FileReport> {
        self.runs.iter().map(|run| &run.report)
    }

    /// `is_automatic` says whether the automatic run covers the question.
    pub fn state(&self, name: &str, is_automatic: bool) -> State<'_> {
        let runs = || self.runs.iter().rev().filter(|run| run.questions.contains(name));
        let is_refused = |report: &FileReport| report.has_errors() && report.outline.is_none();
        if !self.sound || self.reports().any(is_refused) {
            return State::Broken;
        }
        let answers = runs().filter_map(|run| {
            Some((&run.report, run.report.answers.values().find(|answer| answer.name == name)?))
        });
        let best = answers.min_by_key(|(_, answer)| is_open(answer));
        let is_working =
            runs().any(|run| run.child.is_some()) || is_automatic && self.waiting_since.is_some();
        match (best, runs().find_map(|run| run.report.stopped.as_deref())) {
            (Some((report, answer)), _) if !is_open(answer) || !is_working => {
                State::Answered(report, answer)
            }
            _ if is_working => State::Working,
            (_, Some(reason)) => State::Stopped(reason),
            (_, None) => State::OnRequest,
        }
    }

    pub fn faults(&self) -> Option<(&FileReport, &Answer)> {
        self.reports().find_map(|report| Some((report, report.faults.as_ref()?)))
    }
}

fn is_open(answer: &Answer) -> bool {
    answer.cases.iter().any(|case| matches!(case.verdict, Verdict::Unknown(_)))
}
