//! The open documents, the files around them, and the specification to which each belongs.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agentc_base::{Code, Diagnostic, FileId};
use agentc_semantics::{Analysis, Root, Workspace};
use lsp_types::{TextDocumentContentChangeEvent, Uri};

use crate::documents::{Document, Documents, Noting};
use crate::lines::{Encoding, Lines};
use crate::paths::{direct, file_path, file_uri, identity};
use crate::scratch::Scratch;

/// The search of the workspace folders stops after this many entries, or bytes of specifications.
const MOST_ENTRIES: usize = 20_000;
const MOST_BYTES: u64 = 8 << 20;

/// Files are known by their [keys](Documents::key).
#[derive(Default)]
pub(crate) struct Project {
    pub encoding: Encoding,
    pub scratch: Scratch,
    pub documents: Documents,
    /// As the editor spells them.
    pub folders: BTreeSet<PathBuf>,
    workspace: Workspace,
    /// Each known file, as the root of a specification.
    roots: BTreeMap<PathBuf, Loaded>,
    /// The specifications in the folders, each with its path there.
    found: Option<BTreeMap<PathBuf, PathBuf>>,
    /// The closed files that requests were about, each with the path that was asked for.
    visited: BTreeMap<PathBuf, PathBuf>,
    stale: BTreeSet<PathBuf>,
}

struct Loaded {
    root: Root,
    path: PathBuf,
    wanted: Vec<PathBuf>,
}

/// A file, within the specification that gives its names their meaning.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    /// The key of the root file.
    pub root: &'a Path,
    /// The path by which that file was loaded.
    pub path: &'a Path,
    /// The files that loading it has read, or has tried to.
    pub wanted: &'a [PathBuf],
    pub analysis: Analysis<'a>,
    pub file: FileId,
}

impl Project {
    pub fn open(&mut self, uri: Uri, version: i32, text: Arc<str>) {
        let path = self.path_of(&uri);
        let mut key = self.key_of(&uri);
        // A link and its target may import different files, so each gets a key of its own.
        if let Some(twin) = self.documents.0.remove(&key).filter(|open| open.path != path) {
            self.stale.insert(twin.path.clone());
            self.documents.0.insert(twin.path.clone(), twin);
            key.clone_from(&path);
        }
        let document = Document { uri, was_on_disk: path.exists(), path, version, text };
        self.documents.0.insert(key.clone(), document);
        self.touch_all();
        self.stale.insert(key);
    }

    pub fn close(&mut self, uri: &Uri) {
        let key = self.key_of(uri);
        self.documents.0.remove(&key);
        self.visited.remove(&key);
        self.touch_all();
        if !self.is_found(&key) {
            self.roots.remove(&key);
            self.stale.remove(&key);
        }
    }

    /// Tells whether the document is open.
    pub fn edit(
        &mut self,
        uri: &Uri,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) -> bool {
        let path = self.key_of(uri);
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
        let file = self.roots.get(&path).map(|it| self.workspace.analysis(it.root).root());
        let affected = file.into_iter().flat_map(|file| self.including(file));
        let affected: Vec<_> = affected.map(|view| view.root.to_owned()).collect();
        self.stale.extend(affected.into_iter().chain([path]));
        true
    }

    /// After something may have changed on disk.
    pub fn touch_all(&mut self) {
        self.stale.extend(self.roots.keys().cloned());
        self.documents.0.values_mut().for_each(|it| it.was_on_disk |= it.path.exists());
    }

    /// After the editor has reported a change at a path. For a folder that is moved it reports
    /// only the folder. Which files a change reaches through links is found by reading them again.
    pub fn changed_on_disk(&mut self, paths: &[PathBuf]) {
        let is_known = |key: PathBuf| self.is_found(&key) && self.roots.contains_key(&key);
        let is_new =
            |path: &PathBuf| path.is_dir() || is_specification(path) && !is_known(identity(path));
        if paths.iter().any(is_new) { self.search_again() } else { self.touch_all() }
    }

    /// After files or folders have come or gone.
    pub fn search_again(&mut self) {
        self.found = None;
        self.touch_all();
    }

    fn is_found(&self, key: &Path) -> bool {
        self.found.as_ref().is_some_and(|found| found.contains_key(key))
    }

    /// Brings the database up to date.
    pub fn refresh(&mut self) {
        if self.found.is_none() {
            let found = search(&self.folders);
            self.stale.extend(found.keys().cloned());
            self.found = Some(found);
        }
        while let Some(key) = self.stale.pop_first() {
            let open = self.documents.0.get(&key).map(|it| &it.path);
            let known = open.or(self.visited.get(&key)).or_else(|| self.found.as_ref()?.get(&key));
            let path = known.unwrap_or(&key).clone();
            let reader =
                Noting { documents: &self.documents, root: &path, wanted: RefCell::default() };
            match self.workspace.load(&reader, &path) {
                Ok(root) => {
                    let wanted = reader.wanted.take();
                    self.roots.insert(key, Loaded { root, path, wanted })
                }
                Err(_) => self.roots.remove(&key),
            };
        }
    }

    /// Makes a file known for a request, even if it is closed, and gives its key.
    pub fn visit(&mut self, uri: &Uri) -> PathBuf {
        if !self.documents.0.contains_key(&self.key_of(uri)) {
            self.touch_all();
        }
        let key = self.include(uri);
        self.refresh();
        key
    }

    /// Sees to it that a file is known after the next refresh, if it can be read. Gives its key.
    pub fn include(&mut self, uri: &Uri) -> PathBuf {
        let (key, path) = (self.key_of(uri), self.path_of(uri));
        let is_loaded = self.roots.get(&key).is_some_and(|it| it.path == path);
        if !self.documents.0.contains_key(&key) {
            self.stale.extend((!is_loaded).then(|| key.clone()));
            self.visited.insert(key.clone(), path);
        }
        key
    }

    /// A file stands alone, unless it uses names that only a file which imports it declares.
    pub fn view(&self, key: &Path) -> Option<View<'_>> {
        let alone = self.alone(self.roots.get_key_value(key)?);
        if self.including(alone.file).nth(1).is_none() {
            return Some(alone);
        }
        let unknown_names = |view: &View| {
            let is_here =
                |it: &Diagnostic| it.labels.first().is_some_and(|it| it.span.file == view.file);
            view.analysis
                .diagnostics()
                .iter()
                .filter(|it| it.code == Code::Undeclared && is_here(it))
                .count()
        };
        if unknown_names(&alone) == 0 {
            return Some(alone);
        }
        self.including(alone.file).min_by_key(|view| {
            (unknown_names(view), view.root != key, !self.documents.0.contains_key(view.root))
        })
    }

    /// The root file of each known specification.
    pub fn all(&self) -> impl Iterator<Item = View<'_>> {
        self.roots.iter().map(|entry| self.alone(entry))
    }

    fn alone<'a>(&'a self, (root, loaded): (&'a PathBuf, &'a Loaded)) -> View<'a> {
        let analysis = self.workspace.analysis(loaded.root);
        View { root, path: &loaded.path, wanted: &loaded.wanted, analysis, file: analysis.root() }
    }

    /// A file within each specification that it is part of.
    pub fn including(&self, file: FileId) -> impl Iterator<Item = View<'_>> {
        self.all()
            .filter(move |view| view.analysis.includes(file))
            .map(move |view| View { file, ..view })
    }

    /// A document that is no file gets a path that no file has.
    pub fn path_of(&self, uri: &Uri) -> PathBuf {
        let path = file_path(uri.as_str()).unwrap_or_else(|| {
            let folder = self.folders.first().cloned().unwrap_or_else(std::env::temp_dir);
            folder.join(uri.as_str().replace('%', "%25").replace('/', "%2F"))
        });
        path.components().collect()
    }

    fn key_of(&self, uri: &Uri) -> PathBuf {
        match self.documents.0.iter().find(|(_, open)| open.uri == *uri) {
            Some((key, _)) => key.clone(),
            None => self.documents.key(&self.path_of(uri)),
        }
    }

    pub fn uri_of(&self, path: &Path) -> Option<Uri> {
        match self.documents.0.get(&self.documents.key(path)) {
            Some(document) => Some(document.uri.clone()),
            None => file_uri(&direct(path)),
        }
    }
}

fn is_specification(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "agent")
}

fn search(folders: &BTreeSet<PathBuf>) -> BTreeMap<PathBuf, PathBuf> {
    let walk = |folder| ignore::WalkBuilder::new(folder).require_git(false).build();
    let entries = folders.iter().flat_map(walk).take(MOST_ENTRIES).flatten();
    let mut room = MOST_BYTES;
    let fitting = entries.filter(|it| is_specification(it.path()));
    let fitting = fitting.filter(|entry| {
        let left = fs::metadata(entry.path()).ok().and_then(|it| room.checked_sub(it.len()));
        left.inspect(|&left| room = left).is_some()
    });
    // A file comes after the links to it, and takes their place.
    let (links, files): (Vec<_>, Vec<_>) = fitting.partition(|entry| entry.path_is_symlink());
    let mut found = BTreeMap::new();
    found.extend(links.into_iter().chain(files).map(|it| (identity(it.path()), it.into_path())));
    found
}
