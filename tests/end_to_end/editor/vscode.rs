//! An editor that tells the server only what VS Code would, and asks only when VS Code would.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use globset::{GlobBuilder, GlobMatcher};
use serde_json::{Value, json};

use super::client::{Editor, list};

/// The folder that the editor has open. Paths start at the one above it.
pub const WORKSPACE: &str = "work";

#[derive(Clone, Copy)]
pub enum Event {
    Created = 1,
    Changed = 2,
    Deleted = 3,
}

/// What the user sees, by file.
#[derive(Debug, Default, PartialEq)]
pub struct Screen {
    /// Each with its line, from 1, and its code.
    pub diagnostics: BTreeSet<(PathBuf, u64, String)>,
    /// The first lens of each open file.
    pub verdicts: BTreeMap<PathBuf, String>,
}

pub struct VsCode {
    editor: Editor,
    pub top: PathBuf,
    pub buffers: BTreeMap<PathBuf, String>,
    pub screen: Screen,
    /// By registration. Each has the folder that it looks into.
    watchers: BTreeMap<String, Vec<(PathBuf, GlobMatcher)>>,
    events: Vec<Value>,
    version: usize,
}

impl VsCode {
    pub fn start(folders: &[&str]) -> Self {
        let mut editor = Editor::spawn(&[]);
        for folder in folders {
            std::fs::create_dir_all(editor.folder.path().join(folder)).unwrap();
        }
        let workspace = json!({
            "didChangeWatchedFiles": {"dynamicRegistration": true, "relativePatternSupport": true},
            "codeLens": {"refreshSupport": true},
        });
        let given = json!({
            "rootUri": editor.uri(WORKSPACE),
            "capabilities": {"workspace": workspace},
            "initializationOptions": {"delay": 0, "timeout": 1000},
        });
        editor.ask("initialize", given);
        editor.notify("initialized", json!({}));
        Self {
            top: editor.folder.path().canonicalize().unwrap(),
            editor,
            buffers: BTreeMap::new(),
            screen: Screen::default(),
            watchers: BTreeMap::new(),
            events: Vec::new(),
            version: 0,
        }
    }

    pub fn open(&mut self, path: &Path, text: String) {
        self.editor.open(path.to_str().unwrap(), &text);
        self.buffers.insert(path.to_owned(), text);
        self.ask_for_lenses(path);
    }

    pub fn edit(&mut self, path: &Path, text: String) {
        self.version += 1;
        self.editor.change(path.to_str().unwrap(), self.version, json!({"text": text}));
        self.buffers.insert(path.to_owned(), text);
        self.ask_for_lenses(path);
    }

    pub fn close(&mut self, path: &Path) -> String {
        self.editor.notify("textDocument/didClose", self.document(path));
        self.screen.verdicts.remove(path);
        self.buffers.remove(path).unwrap()
    }

    /// A folder's files get no events of their own, and a path gets one only if a watcher matches it.
    pub fn happened(&mut self, event: Event, path: &Path) {
        let full = self.top.join(path);
        let matches = |(base, glob): &(PathBuf, GlobMatcher)| {
            full.strip_prefix(base).is_ok_and(|rest| glob.is_match(rest))
        };
        if self.watchers.values().flatten().any(matches) {
            let uri = self.editor.uri(path.to_str().unwrap());
            self.events.push(json!({"uri": uri, "type": event as u8}));
        }
    }

    /// Events are sent late, and together.
    pub fn send_events(&mut self) {
        if !self.events.is_empty() {
            let changes = std::mem::take(&mut self.events);
            self.editor.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
        }
    }

    /// Takes in the server's next message, and tells whether one came in time.
    pub fn listen(&mut self, time: Duration) -> bool {
        let Some(message) = self.editor.poll(time) else { return false };
        let given = &message["params"];
        match message["method"].as_str().unwrap() {
            "textDocument/publishDiagnostics" => {
                let file = path_of(&given["uri"]).strip_prefix(&self.top).unwrap().to_owned();
                self.screen.diagnostics.retain(|(path, ..)| *path != file);
                self.screen.diagnostics.extend(list(&given["diagnostics"]).iter().map(|it| {
                    let line = it["range"]["start"]["line"].as_u64().unwrap() + 1;
                    (file.clone(), line, it["code"].as_str().unwrap().to_owned())
                }));
            }
            "workspace/codeLens/refresh" => {
                self.buffers.clone().keys().for_each(|path| self.ask_for_lenses(path));
            }
            "client/registerCapability" => {
                let entry = &given["registrations"][0];
                let all = list(&entry["registerOptions"]["watchers"]).iter();
                let watchers = all.map(|it| self.watcher(&it["globPattern"])).collect();
                self.watchers.insert(entry["id"].to_string(), watchers);
            }
            "client/unregisterCapability" => {
                self.watchers.remove(&given["unregisterations"][0]["id"].to_string());
            }
            _ => panic!("unexpected: {message}"),
        }
        if message.get("id").is_some() {
            self.editor.reply(&message);
        }
        true
    }

    /// A plain pattern sees only the workspace.
    fn watcher(&self, pattern: &Value) -> (PathBuf, GlobMatcher) {
        let (base, glob) = match pattern.as_str() {
            Some(glob) => (self.top.join(WORKSPACE), glob),
            None => (path_of(&pattern["baseUri"]), pattern["pattern"].as_str().unwrap()),
        };
        (base, GlobBuilder::new(glob).literal_separator(true).build().unwrap().compile_matcher())
    }

    fn ask_for_lenses(&mut self, path: &Path) {
        let lenses = self.editor.ask("textDocument/codeLens", self.document(path));
        let title = lenses[0]["command"]["title"].as_str().unwrap_or("no lens");
        self.screen.verdicts.insert(path.to_owned(), title.to_owned());
    }

    fn document(&self, path: &Path) -> Value {
        json!({"textDocument": {"uri": self.editor.uri(path.to_str().unwrap())}})
    }
}

fn path_of(uri: &Value) -> PathBuf {
    uri.as_str().unwrap().strip_prefix("file://").unwrap().into()
}
