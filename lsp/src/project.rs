//! The open documents, the files around them, and the specification to which each belongs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agentc_semantics::{Analysis, Reader, Root, Workspace};
use agentc_syntax::{Diagnostic, FileId};
use lsp_types::{TextDocumentContentChangeEvent, Uri};
use url::Url;

use crate::lines::{Encoding, Lines};
use crate::scratch::Scratch;

/// The search of the workspace folders stops after this many entries, or bytes of specifications.
const MOST_ENTRIES: usize = 20_000;
const MOST_BYTES: u64 = 8 << 20;

/// Every path in here is an [`identity`].
#[derive(Default)]
pub(crate) struct Project {
    pub encoding: Encoding,
    pub scratch: Scratch,
    pub documents: Documents,
    pub folders: BTreeSet<PathBuf>,
    workspace: Workspace,
    /// Each known file, as the root of a specification.
    roots: BTreeMap<PathBuf, Root>,
    /// The specifications in the folders.
    found: Option<Vec<PathBuf>>,
    stale: BTreeSet<PathBuf>,
}

#[derive(Default)]
pub(crate) struct Documents(pub BTreeMap<PathBuf, Document>);

pub(crate) struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    pub version: i32,
    pub text: Arc<str>,
}

/// A file, within the specification that gives its names their meaning.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub root: &'a Path,
    pub analysis: Analysis<'a>,
    pub file: FileId,
}

impl Project {
    pub fn open(&mut self, document: Document) {
        let path = self.path_of(&document.uri);
        self.documents.0.insert(path.clone(), document);
        self.touch_all();
        self.stale.insert(path);
    }

    pub fn close(&mut self, uri: &Uri) {
        let path = self.path_of(uri);
        self.documents.0.remove(&path);
        self.touch_all();
        if !self.found.iter().flatten().any(|found| *found == path) {
            self.roots.remove(&path);
            self.stale.remove(&path);
        }
    }

    /// Tells whether the document is open.
    pub fn edit(
        &mut self,
        uri: &Uri,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) -> bool {
        let path = self.path_of(uri);
        let Some(document) = self.documents.0.get_mut(&path) else { return false };
        document.version = version;
        for change in changes {
            document.text = match change.range {
                None => change.text.into(),
                Some(range) => {
                    let lines = Lines::new(document.text.clone(), self.encoding);
                    let [from, to] = [range.start, range.end].map(|it| lines.offset(it) as usize);
                    let (before, after) =
                        (&lines.text[..from.min(to)], &lines.text[from.max(to)..]);
                    [before, &change.text, after].concat().into()
                }
            };
        }
        let file = self.roots.get(&path).map(|&root| self.workspace.analysis(root).root());
        let affected = file.into_iter().flat_map(|file| self.including(file));
        let affected: Vec<_> = affected.map(|view| view.root.to_owned()).collect();
        self.stale.extend(affected.into_iter().chain([path]));
        true
    }

    /// After something may have changed on disk.
    pub fn touch_all(&mut self) {
        self.stale.extend(self.roots.keys().cloned());
    }

    /// After files or folders have come or gone.
    pub fn search_again(&mut self) {
        self.found = None;
        self.touch_all();
    }

    /// Brings the database up to date.
    pub fn refresh(&mut self) {
        if self.found.is_none() {
            let found = search(&self.folders);
            self.stale.extend(found.iter().cloned());
            self.found = Some(found);
        }
        while let Some(path) = self.stale.pop_first() {
            match self.workspace.load(&self.documents, &path) {
                Ok(root) => self.roots.insert(path, root),
                Err(_) => self.roots.remove(&path),
            };
        }
    }

    /// Makes a file known for a request, even if it is closed.
    pub fn visit(&mut self, uri: &Uri) -> PathBuf {
        let path = self.path_of(uri);
        if !self.documents.0.contains_key(&path) {
            self.touch_all();
            self.stale.insert(path.clone());
        }
        self.refresh();
        path
    }

    /// A file stands alone, unless it uses names that only a file which imports it declares.
    pub fn view(&self, path: &Path) -> Option<View<'_>> {
        let (root, &loaded) = self.roots.get_key_value(path)?;
        let analysis = self.workspace.analysis(loaded);
        let alone = View { root, analysis, file: analysis.root() };
        if self.including(alone.file).nth(1).is_none() {
            return Some(alone);
        }
        let unknown_names = |view: &View| {
            let is_here =
                |it: &Diagnostic| it.labels.first().is_some_and(|it| it.span.file == view.file);
            view.analysis.diagnostics().iter().filter(|it| it.code == "E102" && is_here(it)).count()
        };
        if unknown_names(&alone) == 0 {
            return Some(alone);
        }
        self.including(alone.file).min_by_key(|view| {
            (unknown_names(view), view.root != root, !self.documents.0.contains_key(view.root))
        })
    }

    /// The root file of each known specification.
    pub fn all(&self) -> impl Iterator<Item = View<'_>> {
        self.roots.iter().map(|(root, &loaded)| {
            let analysis = self.workspace.analysis(loaded);
            View { root, analysis, file: analysis.root() }
        })
    }

    /// A file within each specification that it is part of.
    pub fn including(&self, file: FileId) -> impl Iterator<Item = View<'_>> {
        self.all()
            .filter(move |view| view.analysis.includes(file))
            .map(move |view| View { file, ..view })
    }

    /// A document that is no file gets a path that no file has.
    pub fn path_of(&self, uri: &Uri) -> PathBuf {
        if let Some((path, _)) = self.documents.0.iter().find(|(_, open)| open.uri == *uri) {
            return path.clone();
        }
        let url = Url::parse(uri.as_str()).ok().filter(|url| url.scheme() == "file");
        identity(&url.and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| {
            let folder = self.folders.first().cloned().unwrap_or_else(std::env::temp_dir);
            folder.join(uri.as_str().replace('%', "%25").replace('/', "%2F"))
        }))
    }

    pub fn uri_of(&self, path: &Path) -> Option<Uri> {
        let path = identity(path);
        match self.documents.0.get(&path) {
            Some(document) => Some(document.uri.clone()),
            None => file_uri(&path),
        }
    }
}

fn file_uri(path: &Path) -> Option<Uri> {
    // A URL may hold these as they are, and a URI may not.
    let escaped = ['[', ']', '|', '^'];
    let url = String::from(Url::from_file_path(path).ok()?);
    let escape = |url: String, it: char| url.replace(it, &format!("%{:X}", it as u32));
    escaped.into_iter().fold(url, escape).parse().ok()
}

/// One name for all the paths to a file, even one that has not been saved yet.
pub(crate) fn identity(path: &Path) -> PathBuf {
    let in_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_folder).unwrap_or_else(|| path.components().collect())
}

impl Reader for Documents {
    fn identity(&self, path: &Path) -> PathBuf {
        identity(path)
    }

    fn read(&self, path: &Path) -> Result<Arc<str>, String> {
        if let Some(document) = self.0.get(&identity(path)) {
            return Ok(document.text.clone());
        }
        // Reading a pipe or a device could wait for ever.
        let file = fs::metadata(path).and_then(|it| match it.is_file() || it.is_dir() {
            true => File::open(path),
            false => Err(io::Error::other("it is not an ordinary file")),
        });
        // Editors do not count a byte-order mark.
        let text = agentc_driver::read_source(file)?;
        Ok(text.strip_prefix('\u{feff}').map_or_else(|| text.clone(), Arc::from))
    }
}

fn search(folders: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let walk = |folder| ignore::WalkBuilder::new(folder).require_git(false).build();
    let entries = folders.iter().flat_map(walk).take(MOST_ENTRIES).flatten();
    let mut room = MOST_BYTES;
    let fitting = entries.filter(|it| it.path().extension().is_some_and(|end| end == "agent"));
    let fitting = fitting.filter(|entry| {
        let left = fs::metadata(entry.path()).ok().and_then(|it| room.checked_sub(it.len()));
        left.inspect(|&left| room = left).is_some()
    });
    fitting.map(|entry| identity(entry.path())).collect()
}
