//! Bringing all that the editor shows up to date with the files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostics::{Finding, MOST_DIAGNOSTICS, finding};
use crate::places::Places;
use crate::project::View;
use crate::server::Server;
use crate::verdicts::Version;
use crate::verdicts::display::Display;

impl Server {
    /// Analyses the files that are open or followed, drops the verdicts that are out of date, and
    /// tells the editor what has changed.
    pub fn publish(&mut self) {
        self.verdicts.look_at_tables(&[]);
        if !std::mem::take(&mut self.unpublished) && self.verdicts.revisions() == self.revisions {
            return;
        }
        let followed: Vec<_> = self.followed.uris().map(|uri| self.project.include(uri)).collect();
        self.project.refresh();
        let project = &self.project;
        let view = |key: &PathBuf| project.view(key).filter(|it| !project.scratch.holds(it.root));
        let open: BTreeMap<_, _> =
            project.documents.0.keys().filter_map(view).map(|it| (it.root, it)).collect();
        let mut shown = open.clone();
        shown.extend(followed.iter().filter_map(view).map(|it| (it.root, it)));
        self.verdicts.follow(&shown);

        // Watching starts before the editor hears of anything that it should keep up to date.
        let sources = shown.values().flat_map(|view| view.wanted);
        let tables =
            shown.keys().filter_map(|root| self.verdicts.get(root)).flat_map(Version::tables);
        let read = sources.chain(tables).chain(&followed).filter(|it| !project.scratch.holds(it));
        self.watched.cover(&Vec::from_iter(read.cloned()), &project.folders, &mut self.client);

        let findings = open.values().flat_map(|view| self.findings(view)).collect();
        self.published.replace(findings, project, &self.client);
        self.trace_files.update(|root| self.display(root));
        let revision = |key| Some(self.verdicts.get(view(key)?.root)?.revision);
        let revisions = followed.iter().map(|key| revision(key).unwrap_or_default());
        self.followed.announce(revisions, &self.client);

        let before = std::mem::replace(&mut self.revisions, self.verdicts.revisions());
        if before != self.revisions && self.client.can("workspace/codeLens/refreshSupport") {
            self.client.request("workspace/codeLens/refresh", ());
        }
    }

    fn findings(&self, view: &View) -> Vec<Finding> {
        let (sources, diagnostics) = (view.analysis.sources(), view.analysis.diagnostics());
        let places = Places::new(&self.project, &sources);
        let shown = diagnostics.iter().take(MOST_DIAGNOSTICS);
        let own = shown.filter_map(|it| finding(it, view.root, &self.project, &places));
        own.chain(self.display(view.root).into_iter().flat_map(|it| it.findings(&places))).collect()
    }

    pub fn display(&self, root: &Path) -> Option<Display<'_>> {
        let Self { project, client, settings, trace_files, .. } = self;
        let (root, version) = self.verdicts.entry(root)?;
        Some(Display { project, client, settings, trace_files, root, version })
    }
}
