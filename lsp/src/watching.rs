//! The files whose changes the editor is asked to report.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::client::Client;
use crate::paths::{direct, file_uri, identity};

const METHOD: &str = "workspace/didChangeWatchedFiles";
/// Files with these endings are watched everywhere in the workspace folders.
const USUAL: [&str; 4] = ["agent", "csv", "tsv", "xlsx"];

/// The files that are watched one by one: those with another ending, or outside the folders.
#[derive(Default)]
pub(crate) struct Watched(BTreeSet<PathBuf>);

pub(crate) fn watch_the_usual(client: &mut Client) {
    register(client, "files", vec![json!(format!("**/*.{{{}}}", USUAL.join(",")))]);
}

impl Watched {
    /// Sees to it that these files are watched, each by its path and by what that is a link to.
    pub fn cover(&mut self, files: &[PathBuf], folders: &BTreeSet<PathBuf>, client: &mut Client) {
        const ID: &str = "other files";
        let is_usual = |path: &PathBuf| {
            path.extension().is_some_and(|end| USUAL.iter().any(|usual| end == *usual))
                && folders.iter().any(|folder| path.starts_with(folder))
        };
        let paths = files.iter().flat_map(|path| [direct(path), identity(path)]);
        let others: BTreeSet<_> = paths.filter(|path| !is_usual(path)).collect();
        if others == self.0 || !can_watch(client) {
            return;
        }
        if !self.0.is_empty() {
            // The protocol spells it so.
            let old = json!({"unregisterations": [{"id": ID, "method": METHOD}]});
            client.request("client/unregisterCapability", old);
        }
        if !others.is_empty() {
            register(client, ID, others.iter().filter_map(|path| pattern(path, client)).collect());
        }
        self.0 = others;
    }
}

fn can_watch(client: &Client) -> bool {
    client.can(&format!("{METHOD}/dynamicRegistration"))
}

fn register(client: &mut Client, id: &str, patterns: Vec<Value>) {
    if can_watch(client) {
        let watchers: Value = patterns.iter().map(|it| json!({"globPattern": it})).collect();
        let entry = json!({"id": id, "method": METHOD, "registerOptions": {"watchers": watchers}});
        client.request("client/registerCapability", json!({"registrations": [entry]}));
    }
}

fn pattern(path: &Path, client: &Client) -> Option<Value> {
    // The protocol's patterns have no escapes, and `?` stands for any one character.
    let glob = |path: &Path| {
        let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        text.replace(['*', '[', ']', '{', '}'], "?")
    };
    if !client.can(&format!("{METHOD}/relativePatternSupport")) {
        return Some(json!(glob(path)));
    }
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir())?;
    Some(json!({"baseUri": file_uri(folder)?, "pattern": glob(path.strip_prefix(folder).ok()?)}))
}
