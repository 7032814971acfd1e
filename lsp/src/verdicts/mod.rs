//! Verdicts that follow the files.
//!
//! Every run belongs to one version of a specification's files, and is dropped with it, which stops
//! its process. It also knows the tables that it reads. So a verdict is never shown beside files
//! that it is not about.

pub(crate) mod children;
pub(crate) mod display;
mod run;
mod tables;
pub(crate) mod trace_files;
mod version;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::paths::identity;
use crate::project::View;
use crate::settings::Settings;
use children::{ChildId, Children, News};
use run::Run;
pub(crate) use version::{Revision, State, Version};

#[derive(Default)]
pub(crate) struct Verdicts {
    /// By the key of the root file.
    versions: BTreeMap<PathBuf, Version>,
    /// The last number that a version or a ticket was given.
    numbered: u64,
}

/// One request of the user's to answer questions, which may take several runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ticket(pub u64);

impl Verdicts {
    pub fn get(&self, root: &Path) -> Option<&Version> {
        self.versions.get(root)
    }

    pub fn entry(&self, root: &Path) -> Option<(&PathBuf, &Version)> {
        self.versions.get_key_value(root)
    }

    /// They differ whenever anything that is shown of the verdicts may.
    pub fn revisions(&self) -> Vec<Revision> {
        self.versions.values().map(|version| version.revision).collect()
    }

    /// Keeps the present version of these specifications, and nothing else.
    pub fn follow(&mut self, views: &BTreeMap<&Path, View>) {
        let mut old = std::mem::take(&mut self.versions);
        for (&root, view) in views {
            self.numbered += 1;
            let new = Version::new(view, self.numbered);
            let same = old.remove(root).filter(|old| old.has_the_files_of(&new));
            self.versions.insert(root.to_owned(), same.unwrap_or(new));
        }
    }

    /// Drops what was computed from tables that have changed. The editor has reported changes to
    /// the `reported` files and folders.
    pub fn look_at_tables(&mut self, reported: &[PathBuf]) {
        let reported: Vec<_> = reported.iter().map(|path| identity(path)).collect();
        self.update(|run| run.look_at_tables(&reported));
    }

    /// After the settings have changed.
    pub fn restart_automatic(&mut self) {
        self.versions.values_mut().for_each(Version::restart_automatic);
    }

    /// Starts the runs whose turn has come, and tells when the next one is due. Only one automatic
    /// run works at a time.
    pub fn start_due(&mut self, settings: &Settings, children: &mut Children) -> Option<Instant> {
        self.versions.values_mut().for_each(|version| version.start_queued(settings, children));
        if self.runs().any(|run| run.ticket.is_none() && run.is_unfinished()) {
            return None;
        }
        let latest = self.versions.values_mut().max_by_key(|version| version.waiting_since)?;
        let due = latest.waiting_since? + settings.delay;
        if due <= Instant::now() {
            latest.start_automatic(settings, children);
        }
        Some(due)
    }

    /// Has a question answered without a limit on time, or else all of them.
    pub fn request(&mut self, root: &Path, name: Option<&str>) -> Result<Ticket, String> {
        self.numbered += 1;
        let ticket = Ticket(self.numbered);
        self.versions.get_mut(root).ok_or("open the file first")?.request(name, ticket)?;
        Ok(ticket)
    }

    /// Cancels the requested runs of a question, or else of all.
    pub fn cancel(&mut self, root: &Path, name: Option<&str>) {
        let answers = |run: &Run| name.is_none_or(|name| run.questions.contains(name));
        if let Some(version) = self.versions.get_mut(root) {
            version.update(|run| run.ticket.is_some() && answers(run) && run.cancel());
        }
    }

    pub fn cancel_all(&mut self, ticket: Ticket) {
        self.update(|run| run.ticket == Some(ticket) && run.cancel());
    }

    pub fn is_over(&self, ticket: Ticket) -> bool {
        !self.runs().any(|run| run.ticket == Some(ticket) && run.is_unfinished())
    }

    pub fn ticket_of(&self, id: ChildId) -> Option<Ticket> {
        self.runs().find(|run| run.is_done_by(id))?.ticket
    }

    pub fn receive(&mut self, id: ChildId, news: News) {
        let mut news = Some(news);
        self.update(|run| {
            news.take_if(|_| run.is_done_by(id)).map(|news| run.receive(news)).is_some()
        });
    }

    fn update(&mut self, mut change: impl FnMut(&mut Run) -> bool) {
        self.versions.values_mut().for_each(|version| version.update(&mut change));
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        self.versions.values().flat_map(Version::runs)
    }
}
