//! The files whose changes the editor is asked to report.
//!
//! A folder that is moved or deleted is reported as one path, and only if a pattern matches that
//! path. So everything in the workspace is watched, and outside it each folder on the way to a file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lsp_server::RequestId;
use serde_json::{Value, json};

use crate::client::Client;
use crate::paths::{direct, file_uri, identity};

const METHOD: &str = "workspace/didChangeWatchedFiles";

#[derive(Default)]
pub(crate) struct Watched {
    /// The files and folders outside the workspace, which are watched one by one.
    outside: BTreeSet<PathBuf>,
    /// The registrations that the editor has not confirmed yet.
    unconfirmed: BTreeSet<RequestId>,
}

impl Watched {
    pub fn cover_the_workspace(&mut self, client: &mut Client) {
        self.register(client, "files", vec![json!("**/*")]);
    }

    /// Sees to it that these files are watched, each by its path and by what that is a link to.
    pub fn cover(&mut self, files: &[PathBuf], folders: &BTreeSet<PathBuf>, client: &mut Client) {
        const ID: &str = "other files";
        if !can_watch(client) {
            return;
        }
        let is_outside =
            |path: &&Path| folders.iter().all(|it| !path.starts_with(it) && !it.starts_with(path));
        let paths: BTreeSet<_> = files.iter().flat_map(|it| [direct(it), identity(it)]).collect();
        let steps = paths.iter().flat_map(|path| path.ancestors().take_while(is_outside));
        // A folder that is missing cannot be looked into, but its return is reported.
        let outside = steps.filter(|it| it.parent().is_some_and(Path::is_dir)).map(Path::to_owned);
        let outside: BTreeSet<_> = outside.collect();
        if outside == self.outside {
            return;
        }
        if !self.outside.is_empty() {
            // The protocol spells it so.
            let old = json!({"unregisterations": [{"id": ID, "method": METHOD}]});
            client.request("client/unregisterCapability", old);
        }
        if !outside.is_empty() {
            let patterns = outside.iter().filter_map(|path| pattern(path, client)).collect();
            self.register(client, ID, patterns);
        }
        self.outside = outside;
    }

    /// Whether a response is to a registration. What changed before it was not reported.
    pub fn confirm(&mut self, response: &RequestId) -> bool {
        self.unconfirmed.remove(response)
    }

    fn register(&mut self, client: &mut Client, id: &str, patterns: Vec<Value>) {
        if can_watch(client) {
            let watchers: Value = patterns.iter().map(|it| json!({"globPattern": it})).collect();
            let entry =
                json!({"id": id, "method": METHOD, "registerOptions": {"watchers": watchers}});
            let request =
                client.request("client/registerCapability", json!({"registrations": [entry]}));
            self.unconfirmed.insert(request);
        }
    }
}

fn can_watch(client: &Client) -> bool {
    client.can(&format!("{METHOD}/dynamicRegistration"))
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
    Some(json!({"baseUri": file_uri(path.parent()?)?, "pattern": glob(path.file_name()?.as_ref())}))
}
