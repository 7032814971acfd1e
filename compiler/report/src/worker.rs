//! What passes between a front end and the child process that verifies a file for it.
//!
//! A failed allocation aborts, and a BDD operation cannot be interrupted, so only a process can be
//! stopped for certain. The parent writes a [`Job`] as a line of JSON, and the child answers with a
//! [`Message`] on each line. A further line from the parent is a [`Stop`](agentc_base::Stop). The child
//! exits when its input closes, so it cannot outlive a parent that is killed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::time::Duration;

use agentc_base::{Budget, Diagnostic, Key, Sources, TextRange};
use serde::{Deserialize, Serialize};

use crate::{FileReport, Options, Outline, Unused, Update};

/// Verifies a file in a child process, which has ended by the time it returns. Raising the budget
/// cancels it. The callback sees the report so far after each message.
pub type Verifier = fn(&Job, Limits, &Budget, &mut dyn FnMut(&FileReport)) -> FileReport;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    /// Not a `PathBuf`, which serializes only if it is Unicode.
    pub path: OsString,
    /// Paths with the text to use in place of what is on disk.
    pub buffers: Vec<(OsString, String)>,
    pub assignments: Vec<(String, String)>,
    pub only: Vec<String>,
    pub evidence: Vec<String>,
    /// The table of `--policy`.
    pub policy: Option<OsString>,
    /// Whether other files share these names, so that this one need not declare them.
    pub lenient: bool,
    pub options: Options,
    /// With 0, one for each core.
    pub threads: usize,
    pub task: Task,
    /// The folder of `--cache`.
    pub cache: Option<OsString>,
    /// Whether to tell what was read, even without a cache.
    pub lists_inputs: bool,
    /// From the shards that are being merged.
    pub pieces: BTreeMap<Key, String>,
    pub copies: Vec<Input>,
}

/// A file that was opened.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    pub path: OsString,
    /// `None` unless it is a plain file of moderate size.
    pub digest: Option<Key>,
    /// In Base64.
    pub copy: Option<String>,
}

/// What a cache did.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Reuse {
    /// Those whose whole report was reused.
    pub files: usize,
    pub reused: usize,
    pub stored: usize,
    /// The results that could not be written.
    pub lost: usize,
}

/// What the child does once the file has compiled.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Task {
    #[default]
    Check,
    /// Nothing more.
    Compile,
    Rules,
    /// The rules of the behaviour whose name stands here.
    BehaviourRules {
        path: String,
        name: TextRange,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub time: Option<Duration>,
    /// In bytes; by default 80% of what the process may use.
    pub memory: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Message {
    /// Comes first. There is no outline if a diagnostic is an error.
    Compiled {
        sources: Sources,
        diagnostics: Vec<Diagnostic>,
        outline: Option<Outline>,
        unused: Vec<Unused>,
    },
    Update(Update),
    Rules(String),
    Kept {
        inputs: Vec<Input>,
        pieces: BTreeMap<Key, String>,
        reuse: Reuse,
    },
    /// Comes last, unless the child is killed or crashes.
    Finished,
}
