//! One child's work on some of a specification's questions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use agentc_report::FileReport;

use super::Ticket;
use super::children::{Child, ChildId, News};
use super::tables::Table;

pub(super) struct Run {
    /// The automatic run has none.
    pub ticket: Option<Ticket>,
    pub questions: BTreeSet<String>,
    pub report: FileReport,
    stage: Stage,
    /// What its questions read, as it was when the run started.
    tables: Vec<Table>,
}

enum Stage {
    Queued,
    Working(Child),
    Ended,
    /// This table has changed, so the results are gone.
    Outdated(PathBuf),
}

impl Run {
    pub fn queued(ticket: Option<Ticket>, questions: BTreeSet<String>) -> Self {
        let report = FileReport::default();
        Self { ticket, questions, report, stage: Stage::Queued, tables: Vec::new() }
    }

    /// The tables are looked at before the child can read them.
    pub fn start(&mut self, tables: &[PathBuf], child: impl FnOnce() -> Child) {
        self.tables = tables.iter().map(|path| Table::at(path)).collect();
        self.stage = Stage::Working(child());
    }

    pub fn receive(&mut self, news: News) {
        match news {
            News::Found(message) => self.report.apply(*message),
            News::Ended(_) if self.look_at_tables(&[]) => {}
            News::Ended(report) => (self.stage, self.report) = (Stage::Ended, *report),
        }
    }

    /// A child still reports what it has found. Tells whether the run has ended at once.
    pub fn cancel(&mut self) -> bool {
        let was_queued = self.is_queued();
        if let Stage::Working(child) = &self.stage {
            child.stop();
        } else if was_queued {
            self.stage = Stage::Ended;
        }
        was_queued
    }

    /// Drops the results if a table has changed, and tells whether one has. While the child works,
    /// any write counts, since it may have read the file half written.
    pub fn look_at_tables(&mut self, reported: &[PathBuf]) -> bool {
        let is_working = self.is_unfinished();
        let changed = self.tables.iter_mut().find_map(|table| {
            let has_changed = is_working && table.was_written() || table.differs(reported);
            has_changed.then(|| table.path.clone())
        });
        let Some(path) = changed else { return false };
        (self.stage, self.report) = (Stage::Outdated(path), FileReport::default());
        self.tables.clear();
        true
    }

    pub fn is_queued(&self) -> bool {
        matches!(self.stage, Stage::Queued)
    }

    pub fn is_unfinished(&self) -> bool {
        matches!(self.stage, Stage::Queued | Stage::Working(_))
    }

    pub fn is_done_by(&self, id: ChildId) -> bool {
        matches!(&self.stage, Stage::Working(child) if child.id == id)
    }

    pub fn outdated_by(&self) -> Option<&Path> {
        if let Stage::Outdated(path) = &self.stage { Some(path) } else { None }
    }
}
