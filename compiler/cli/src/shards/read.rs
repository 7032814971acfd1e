//! Reads the shards of one run, and refuses any other set of files.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::read_to_string;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;

use super::{Head, MOST_SHARDS, ShardFile};
use crate::cache;
use crate::mistakes::{BadShard, Failure, Mistake};

/// In the order of their numbers. There is at least one.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<ShardFile>, Failure> {
    let mut files = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?;
    let names = Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
    // The odd one out is the one that differs from most.
    let mut tallies = BTreeMap::<_, Vec<_>>::new();
    for (at, file) in files.iter().enumerate() {
        tallies.entry((file.head.shards, file.arguments.work().words())).or_default().push(at);
    }
    let commonest = tallies.values().max_by_key(|all| all.len());
    let usual = commonest.ok_or_else(|| Mistake::NoShards.worded())?[0];
    let (mut numbers, mut digests) = (BTreeMap::new(), BTreeMap::new());
    for at in [usual].into_iter().chain((0..files.len()).filter(|&at| at != usual)) {
        let (name, file) = (&names[at], &files[at]);
        if let Some(mistake) = difference(file, &files[usual], &names[usual]) {
            return Err(mistake.in_file(name));
        }
        let reports = file.work.files.iter().map(|(.., report)| report);
        for input in file.work.inputs.iter().chain(reports.flat_map(|report| &report.inputs)) {
            let (other, digest) = *digests.entry(&input.path).or_insert((name, &input.digest));
            if *digest != input.digest {
                let input = input.path.as_ref();
                return Err(BadShard::OtherContents { other, input }.in_file(name));
            }
        }
        let Head { shard, shards, .. } = file.head;
        if let Some(other) = numbers.insert(shard, name) {
            return Err(BadShard::Repeated { other, shard, shards }.in_file(name));
        }
    }
    let count = files[usual].head.shards;
    let missing = Vec::from_iter((1..=count).filter(|it| !numbers.contains_key(it)));
    if !missing.is_empty() {
        return Err(Mistake::MissingShards { missing, count }.worded());
    }
    files.sort_by_key(|file| file.head.shard);
    Ok(files)
}

/// What shows that a file is of another run than the usual one, whose name is `other`.
fn difference<'a>(
    file: &'a ShardFile,
    usual: &'a ShardFile,
    other: &'a str,
) -> Option<BadShard<'a>> {
    let paths = |file: &'a ShardFile| file.work.inputs.iter().map(|it| &it.path);
    if file.head.shards != usual.head.shards {
        Some(BadShard::OtherCount { other, shards: file.head.shards, usual: usual.head.shards })
    } else if file.arguments.work() != usual.arguments.work() {
        let [words, usual] = [file, usual].map(|it| it.arguments.work().words());
        Some(BadShard::OtherCommand { other, words, usual })
    } else {
        let differ = file.arguments.command == "check" && paths(file).ne(paths(usual));
        differ.then_some(BadShard::OtherSpecifications { other })
    }
}

fn read(path: &Path) -> Result<ShardFile, Failure> {
    let name = &path.display().to_string();
    // Some shells save a command's output as UTF-16.
    let text = File::open(path).and_then(|file| read_to_string(DecodeReaderBytes::new(file)));
    let text = text.map_err(|error| Mistake::Unreadable { path, error }.worded())?;
    let text = text.trim_start_matches('\u{feff}');
    let unreadable = |error: serde_json::Error| match error.is_eof() {
        true => BadShard::Truncated.in_file(name),
        false => BadShard::Malformed { error }.in_file(name),
    };
    let Head { agentc, shard, shards, .. } = serde_json::from_str(text).map_err(unreadable)?;
    if agentc != cache::build() {
        return Err(BadShard::OtherBuild { build: agentc, own: cache::build() }.in_file(name));
    } else if !(1..=shards).contains(&shard) || shards > MOST_SHARDS {
        return Err(BadShard::Misnumbered { shard, shards }.in_file(name));
    }
    let file: ShardFile = serde_json::from_str(text).map_err(unreadable)?;
    match &file.stopped {
        Some(why) => Err(BadShard::Stopped { shard, shards, why }.in_file(name)),
        None => Ok(file),
    }
}
