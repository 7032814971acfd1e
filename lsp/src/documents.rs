//! The text of files: the editor's for those that are open, and the disk's for the others.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agentc_semantics::Reader;
use lsp_types::Uri;

use crate::paths::identity;

#[derive(Default)]
pub(crate) struct Documents(pub BTreeMap<PathBuf, Document>);

pub(crate) struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    pub path: PathBuf,
    pub version: i32,
    pub text: Arc<str>,
    /// Tells a file that has been deleted from a new one.
    pub was_on_disk: bool,
}

impl Documents {
    /// A file's [`identity`], unless it was open by two paths at once, which are then their own keys.
    pub fn key(&self, path: &Path) -> PathBuf {
        if self.0.contains_key(path) { path.to_owned() } else { identity(path) }
    }

    pub fn read(&self, path: &Path) -> Result<Arc<str>, String> {
        self.at(path).map_or_else(|| read_from_disk(path), |document| Ok(document.text.clone()))
    }

    fn at(&self, path: &Path) -> Option<&Document> {
        self.0.get(&self.key(path))
    }
}

fn read_from_disk(path: &Path) -> Result<Arc<str>, String> {
    // Reading a pipe or a device could wait for ever.
    let file = fs::metadata(path).and_then(|it| match it.is_file() || it.is_dir() {
        true => File::open(path),
        false => Err(io::Error::other("it is not an ordinary file")),
    });
    // Editors do not count a byte-order mark.
    let text = agentc_driver::read_source(file)?;
    Ok(text.strip_prefix('\u{feff}').map_or_else(|| text.clone(), Arc::from))
}

/// Reads one specification, and notes which files were wanted.
pub(crate) struct Noting<'a> {
    pub documents: &'a Documents,
    pub root: &'a Path,
    pub wanted: RefCell<Vec<PathBuf>>,
}

impl Reader for Noting<'_> {
    fn identity(&self, path: &Path) -> PathBuf {
        self.documents.key(path)
    }

    /// An editor keeps a deleted file open. Importing it is an error, as it is for `agentc check`.
    fn read(&self, path: &Path) -> Result<Arc<str>, String> {
        self.wanted.borrow_mut().push(path.to_owned());
        match self.documents.at(path) {
            Some(open) if path == self.root || !open.was_on_disk || path.exists() => {
                Ok(open.text.clone())
            }
            _ => read_from_disk(path),
        }
    }
}
