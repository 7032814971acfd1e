//! Reads the shards of one run, and refuses any other set of files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use agentc_base::{Code, Diagnostic, listed};

use super::{Head, MOST_SHARDS, ShardFile};
use crate::cache;
use crate::failure::Failure;

/// In the order of their numbers. There is at least one.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<ShardFile>, Failure> {
    let files = paths
        .iter()
        .map(|path| Ok((path.display(), read(path)?)))
        .collect::<Result<Vec<_>, Failure>>()?;
    // The odd one out is the one that differs from most.
    let mut tallies = BTreeMap::<_, Vec<_>>::new();
    files.iter().for_each(|it| {
        tallies.entry((it.1.head.shards, it.1.arguments.work().words())).or_default().push(it)
    });
    let Some((usual_path, usual)) = tallies.values().max_by_key(|all| all.len()).map(|all| all[0])
    else {
        return Err(Failure::usage("there is no shard to merge"));
    };
    let (mut numbers, mut digests) = (BTreeMap::new(), BTreeMap::new());
    for (path, file) in [(usual_path, usual)].into_iter().chain(
        files.iter().map(|(path, file)| (path, file)).filter(|it| !std::ptr::eq(it.1, usual)),
    ) {
        let foreign = |other: &dyn std::fmt::Display, how: String| {
            Err(wrong(format!("`{path}` is not of the same run as `{other}`: {how}")))
        };
        if file.head.shards != usual.head.shards {
            return foreign(
                usual_path,
                format!("it is one of {} shards, not of {}", file.head.shards, usual.head.shards),
            );
        } else if file.arguments.work() != usual.arguments.work() {
            return foreign(
                usual_path,
                format!("its command was `{}`, not `{}`", command(file), command(usual)),
            );
        } else if file.arguments.command == "check"
            && !file.work.inputs.iter().map(|it| &it.path).eq(usual
                .work
                .inputs
                .iter()
                .map(|it| &it.path))
        {
            return foreign(usual_path, "it found other specifications".to_owned());
        }
        for input in file
            .work
            .inputs
            .iter()
            .chain(file.work.files.iter().flat_map(|(.., report)| &report.inputs))
        {
            let (other, digest) = *digests.entry(&input.path).or_insert((path, &input.digest));
            if *digest != input.digest {
                return foreign(
                    other,
                    format!("they read different contents of `{}`", input.path.display()),
                );
            }
        }
        if let Some(other) = numbers.insert(file.head.shard, path) {
            return Err(wrong(format!(
                "shard {} of {} is repeated: in `{other}` and in `{path}`",
                file.head.shard, file.head.shards
            )));
        }
    }
    let count = usual.head.shards;
    let missing = Vec::from_iter(
        (1..=count).filter(|it| !numbers.contains_key(it)).map(|it| format!("{it}/{count}")),
    );
    if !missing.is_empty() {
        let (noun, verb) = if missing.len() == 1 { ("shard", "is") } else { ("shards", "are") };
        return Err(wrong(format!("{noun} {} {verb} missing", listed(&missing, "and", 12))));
    }
    let mut files = Vec::from_iter(files.into_iter().map(|(_, file)| file));
    files.sort_by_key(|file| file.head.shard);
    Ok(files)
}

fn read(path: &Path) -> Result<ShardFile, Failure> {
    let (mut text, name) = (String::new(), path.display());
    // Some shells save a command's output as UTF-16.
    std::fs::File::open(path)
        .and_then(|file| {
            std::io::Read::read_to_string(
                &mut encoding_rs_io::DecodeReaderBytes::new(file),
                &mut text,
            )
        })
        .map_err(|error| Failure::reading(path, &error))?;
    let text = text.trim_start_matches('\u{feff}');
    let unreadable = |error: serde_json::Error| match error.is_eof() {
        true => wrong(format!("`{name}` is cut off")).help("run that shard again"),
        false => wrong(format!("`{name}` is not a shard: {error}"))
            .help("a shard is what a command prints with `--shard K/N`"),
    };
    let head: Head = serde_json::from_str(text).map_err(unreadable)?;
    if head.agentc != cache::build() {
        return Err(wrong(format!(
            "`{name}` was written by agentc {}, and this is {}",
            head.agentc,
            cache::build()
        )));
    } else if !(1..=head.shards).contains(&head.shard) || head.shards > MOST_SHARDS {
        return Err(wrong(format!(
            "`{name}` is not a shard: it calls itself {}/{}",
            head.shard, head.shards
        )));
    }
    let file: ShardFile = serde_json::from_str(text).map_err(unreadable)?;
    match &file.stopped {
        Some(why) => {
            Err(wrong(format!("`{name}`, shard {}/{}, is cut off: {why}", head.shard, head.shards))
                .help("run that shard again"))
        }
        None => Ok(file),
    }
}

fn command(file: &ShardFile) -> String {
    file.arguments.work().words().join(" ".as_ref()).display().to_string()
}

fn wrong(message: String) -> Failure {
    Diagnostic::new(Code::WrongShard, message).into()
}
