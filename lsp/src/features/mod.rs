//! The answers that come straight from the database.

pub(crate) mod assistance;
pub(crate) mod layout;
pub(crate) mod navigation;
pub(crate) mod rename;
pub(crate) mod symbols;
pub(crate) mod tokens;

use std::path::Path;

use agentc_base::{FileId, Sources};
use agentc_semantics::Analysis;

use crate::client::Client;
use crate::lines::Lines;
use crate::places::Places;
use crate::project::{Project, View};

/// The file that a request is about.
pub(crate) struct Subject<'a> {
    pub project: &'a Project,
    pub client: &'a Client,
    /// The key of the specification's root file, and the path by which it was loaded.
    pub root: &'a Path,
    pub path: &'a Path,
    pub analysis: Analysis<'a>,
    pub file: FileId,
    pub sources: Sources,
    pub lines: Lines,
}

impl<'a> Subject<'a> {
    pub fn new(project: &'a Project, client: &'a Client, key: &Path) -> Option<Self> {
        let View { root, path, analysis, file, .. } = project.view(key)?;
        let sources = analysis.sources();
        let lines = Lines::new(sources.get(file)?.text.clone(), project.encoding);
        Some(Self { project, client, root, path, analysis, file, sources, lines })
    }

    pub fn places(&self) -> Places<'_> {
        Places::new(self.project, &self.sources)
    }
}
