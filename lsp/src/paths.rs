//! Paths and URIs.
//!
//! A file has one [`identity`], and may have many paths, through links. The path matters too, since
//! what a file imports is found beside the path by which it was reached, as `agentc check` finds it.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use url::Url;

use crate::spellings::escaped;

/// One name for all the paths to a file, even one that has not been saved yet.
pub(crate) fn identity(path: &Path) -> PathBuf {
    let in_folder = || Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    dunce::canonicalize(path).ok().or_else(in_folder).unwrap_or_else(|| path.components().collect())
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
