//! The files that the compiler reads.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use agentc_base::{Files, Key, Readable, lock};
use agentc_driver::{Loader, MemoryLoader};
use agentc_report::worker::Input;
use base64::prelude::{BASE64_STANDARD, Engine};

type Bytes = Arc<[u8]>;

/// A larger file is not recorded.
const MOST_BYTES: u64 = 1 << 28;

/// Reads from disk, except where an editor has unsaved text or a shard has a copy.
#[derive(Default)]
pub struct Disk {
    buffers: BTreeMap<PathBuf, Bytes>,
    /// While it records: what each path held when it was first opened, if that can be kept.
    opened: Option<Mutex<BTreeMap<PathBuf, Option<Bytes>>>>,
}

impl Disk {
    pub fn with_buffer(mut self, path: &Path, bytes: impl Into<Vec<u8>>) -> Self {
        self.buffers.insert(self.identity(path), bytes.into().into());
        self
    }

    pub fn with_copies(self, inputs: &[Input]) -> Self {
        let decode = |input: &Input| BASE64_STANDARD.decode(input.copy.as_ref()?).ok();
        let copies = inputs.iter().filter_map(|it| Some((&it.path, decode(it)?)));
        copies.fold(self, |disk, (path, bytes)| disk.with_buffer(path.as_ref(), bytes))
    }

    pub fn recording(self, records: bool) -> Self {
        Self { opened: records.then(Mutex::default), ..self }
    }

    /// All that has been opened while it recorded.
    pub fn inputs(&self, copies: bool) -> Vec<Input> {
        let Some(opened) = &self.opened else { return Vec::new() };
        let paths = Vec::from_iter(lock(opened).keys().cloned());
        paths.iter().map(|path| self.input(path, copies)).collect()
    }

    pub fn input(&self, path: &Path, copies: bool) -> Input {
        let bytes = self.bytes(path);
        let copy = bytes.as_ref().filter(|_| copies).map(|it| BASE64_STANDARD.encode(it));
        Input { path: path.into(), digest: bytes.map(Key::of), copy }
    }

    fn buffer(&self, path: &Path) -> Option<Bytes> {
        if self.buffers.is_empty() { None } else { self.buffers.get(&self.identity(path)).cloned() }
    }

    fn bytes(&self, path: &Path) -> Option<Bytes> {
        let read = || {
            let is_modest = path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MOST_BYTES);
            self.buffer(path).or_else(|| Some(is_modest.then(|| std::fs::read(path))?.ok()?.into()))
        };
        self.opened.as_ref().map_or_else(read, |opened| {
            lock(opened).entry(path.to_owned()).or_insert_with(read).clone()
        })
    }
}

impl Files for Disk {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Readable>> {
        let held = if self.opened.is_some() { self.bytes(path) } else { self.buffer(path) };
        if let Some(bytes) = held {
            return Ok(Box::new(Cursor::new(bytes)));
        }
        if path.is_dir() {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder"));
        }
        Ok(Box::new(File::open(path)?))
    }

    fn digest(&self, path: &Path) -> Option<Key> {
        self.input(path, false).digest
    }
}

impl Loader for Disk {
    fn identity(&self, path: &Path) -> PathBuf {
        dunce::canonicalize(path).unwrap_or_else(|_| MemoryLoader::default().identity(path))
    }
}
