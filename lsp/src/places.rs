//! Spans to the protocol's locations.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use agentc_base::{FileId, Source, Sources, Span};
use lsp_types::{Location, Uri};

use crate::lines::Lines;
use crate::project::Project;

pub(crate) struct Places<'a> {
    project: &'a Project,
    files: BTreeMap<FileId, Place<'a>>,
}

struct Place<'a> {
    source: &'a Source,
    uri: OnceCell<Option<Uri>>,
    lines: OnceCell<Lines>,
}

impl<'a> Places<'a> {
    pub fn new(project: &'a Project, sources: &'a Sources) -> Self {
        let place = |source| Place { source, uri: OnceCell::new(), lines: OnceCell::new() };
        Self { project, files: sources.0.iter().map(|(&id, it)| (id, place(it))).collect() }
    }

    pub fn uri(&self, file: FileId) -> Option<Uri> {
        let (project, place) = (self.project, self.files.get(&file)?);
        place.uri.get_or_init(|| project.uri_of(&path_of(project, place.source)?)).clone()
    }

    pub fn location(&self, span: Span) -> Option<Location> {
        let place = self.files.get(&span.file)?;
        let lines = || Lines::new(place.source.text.clone(), self.project.encoding);
        Some(Location::new(self.uri(span.file)?, place.lines.get_or_init(lines).range(span.range)))
    }

    /// Whether the user may change the file.
    pub fn is_own(&self, file: FileId) -> bool {
        self.files.get(&file).is_some_and(|Place { source, .. }| {
            source.is_file && !self.project.scratch.holds(Path::new(&source.path))
        })
    }
}

/// A file that an editor can open.
pub(crate) fn path_of(project: &Project, source: &Source) -> Option<PathBuf> {
    if source.is_file {
        return Some(PathBuf::from(&source.path));
    }
    project.scratch.write(Path::new(""), &format!("{}.agent", source.path), &source.text).ok()
}
