//! `--cache`: a folder of results, and the pieces that shards hand to their merge.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use agentc_base::{Files, Key, lock};
use agentc_report::store::{Shelf, Store};
use agentc_report::worker::{Input, Job, Reuse};
use agentc_report::{FileReport, Verdict};

use crate::disk::Disk;
use crate::files;

/// No result passes between two builds that differ in this.
pub fn build() -> String {
    let source = [option_env!("AGENTC_BUILT_COMMIT"), option_env!("AGENTC_BUILT_CHANGES")];
    Vec::from_iter([env!("CARGO_PKG_VERSION")].into_iter().chain(source.into_iter().flatten()))
        .join(" ")
}

/// An entry is a file with a checksum in its first line, so a damaged one is only a miss.
pub struct Cache {
    folder: PathBuf,
    pub reuse: Mutex<Reuse>,
}

impl Cache {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), reuse: Mutex::default() }
    }

    fn path(&self, key: &Key) -> PathBuf {
        let name = Key::of((build(), key));
        let (group, rest) = name.as_str().split_at(2);
        self.folder.join(group).join(rest)
    }

    fn write(&self, key: &Key, value: &str) -> std::io::Result<()> {
        let path = self.path(key);
        path.parent().into_iter().try_for_each(std::fs::create_dir_all)?;
        let mut file = files::temporary_beside(&path)?;
        file.write_all(format!("{}\n{value}", Key::of((key, value)).as_str()).as_bytes())?;
        file.persist(path).map(drop).map_err(|failed| failed.error)
    }
}

impl Shelf for Cache {
    fn get(&self, key: &Key) -> Option<String> {
        let text = std::fs::read_to_string(self.path(key)).ok()?;
        let (_, value) =
            text.split_once('\n').filter(|(sum, value)| *sum == Key::of((key, value)).as_str())?;
        lock(&self.reuse).reused += 1;
        Some(value.to_owned())
    }

    fn put(&self, key: &Key, value: String) {
        let is_written = self.write(key, &value).is_ok();
        let mut reuse = lock(&self.reuse);
        *if is_written { &mut reuse.stored } else { &mut reuse.lost } += 1;
    }
}

pub type Pieces = BTreeMap<Key, String>;

/// Has every piece that passes through it.
#[derive(Default)]
pub struct Pool<'a> {
    pub pieces: Mutex<Pieces>,
    pub cache: Option<&'a Cache>,
}

impl Shelf for Pool<'_> {
    fn get(&self, key: &Key) -> Option<String> {
        let own = lock(&self.pieces).get(key).cloned();
        let keep = |value: &String| _ = lock(&self.pieces).insert(key.clone(), value.clone());
        own.or_else(|| self.cache?.get(key).inspect(keep))
    }

    fn put(&self, key: &Key, value: String) {
        self.cache.iter().for_each(|cache| cache.put(key, value.clone()));
        lock(&self.pieces).insert(key.clone(), value);
    }
}

/// The report of the last such job if nothing that it read has changed, so that no worker need start.
pub fn report_or(job: &Job, verify: impl FnOnce() -> FileReport) -> FileReport {
    let cache =
        job.cache.as_ref().filter(|_| !job.options.statistics).map(|it| Cache::new(it.as_ref()));
    let digest = |path: &Path| Disk::default().digest(path);
    let entry = Store(cache.as_ref().map(|it| it as _)).entry(|| {
        let task = serde_json::to_string(&Job { threads: 0, cache: None, ..job.clone() }).ok()?;
        Some(Key::of(("file", task, digest(job.path.as_ref())?)))
    });
    let is_current =
        |input: &Input| input.digest.is_some() && input.digest == digest(input.path.as_ref());
    if let Some(report) = entry.get::<FileReport>().filter(|it| it.inputs.iter().all(is_current)) {
        return FileReport { reuse: Reuse { files: 1, ..Reuse::default() }, ..report };
    }
    let report = verify();
    let cases = || report.results().flat_map(|answer| &answer.cases);
    let is_known = cases().all(|case| !matches!(case.verdict, Verdict::Unknown(_)));
    if is_known && report.stopped.is_none() && !report.has_errors() {
        entry.put(&report);
    }
    report
}
