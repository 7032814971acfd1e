//! Whether the logs and policy tables of a run are still as it found them. Not every editor watches
//! files, so the server looks for itself too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::paths::identity;

#[derive(Default)]
pub(super) struct Stamps(Vec<(PathBuf, Stamp)>);

/// A file's length and the time of its last change; `None` if it is missing.
type Stamp = Option<(u64, SystemTime)>;

impl Stamps {
    pub fn of(paths: &[PathBuf]) -> Self {
        Self(paths.iter().map(|path| (path.clone(), stamp(path))).collect())
    }

    /// `reported` has the identities of files that are known to have changed.
    pub fn are_outdated(&self, reported: &BTreeSet<PathBuf>) -> bool {
        let is_reported = |path: &Path| !reported.is_empty() && reported.contains(&identity(path));
        self.0.iter().any(|(path, then)| stamp(path) != *then || is_reported(path))
    }
}

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some((file.len(), file.modified().ok()?))
}
