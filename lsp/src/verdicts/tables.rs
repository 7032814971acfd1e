//! Whether a log or a policy table is still as a run found it. Not every editor watches files, so
//! the server looks for itself too.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::paths::identity;

/// Reading more would keep the editor waiting. Every write to a larger file counts as a change.
const MOST_BYTES: u64 = 16 << 20;

pub(super) struct Table {
    pub path: PathBuf,
    stamp: Stamp,
    digest: Option<u64>,
}

/// A file's length and the time of its last change; `None` if it is missing.
type Stamp = Option<(u64, SystemTime)>;

impl Table {
    pub fn at(path: &Path) -> Self {
        Self { path: path.to_owned(), stamp: stamp(path), digest: digest(path) }
    }

    pub fn was_written(&self) -> bool {
        stamp(&self.path) != self.stamp
    }

    /// Compares the content, if it was written or lies in a `reported` file or folder.
    pub fn differs(&mut self, reported: &[PathBuf]) -> bool {
        let file = (!reported.is_empty()).then(|| identity(&self.path));
        let is_reported = file.is_some_and(|file| reported.iter().any(|it| file.starts_with(it)));
        if !is_reported && !self.was_written() {
            return false;
        }
        let before = std::mem::replace(self, Self::at(&self.path));
        let is_still_missing = before.stamp.is_none() && self.stamp.is_none();
        !is_still_missing && (self.digest.is_none() || self.digest != before.digest)
    }
}

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some((file.len(), file.modified().ok()?))
}

fn digest(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= MOST_BYTES)?;
    let mut hasher = DefaultHasher::new();
    std::fs::read(path).ok()?.hash(&mut hasher);
    Some(hasher.finish())
}
