//! Paths and URIs.
//!
//! A file has one [`identity`], and may have many paths, through links. The path matters too, since
//! what a file imports is found beside the path by which it was reached, as `agentc check` finds it.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use url::Url;

use crate::spellings::escaped;

/// How many of a path's last parts may be missing while its links are still resolved.
const MOST_MISSING: usize = 64;

/// One name for all the paths to a file, even if it or its folder does not exist.
pub(crate) fn identity(path: &Path) -> PathBuf {
    let within =
        |start| Some(dunce::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
    let resolved = path.ancestors().take(MOST_MISSING).find_map(within);
    resolved.as_deref().unwrap_or(path).components().collect()
}

/// A path to the same file without `..`. It keeps its links, unless `..` leads out of one.
pub(crate) fn direct(path: &Path) -> PathBuf {
    let file = identity(path);
    let plain = Url::from_file_path(path).ok().and_then(|url| file_path(url.as_str()));
    plain.filter(|plain| identity(plain) == file).unwrap_or(file)
}

pub(crate) fn file_path(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub(crate) fn file_uri(path: &Path) -> Option<Uri> {
    // A URL may hold some characters as they are that a URI may not.
    let url = String::from(Url::from_file_path(path).ok()?);
    escaped(&url).unwrap_or(url).parse().ok()
}
