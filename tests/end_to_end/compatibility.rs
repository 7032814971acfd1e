//! What a release printed for its own examples, in every format, against what is printed now.
//!
//! `tests/compatibility/1` has the examples of the first release and a recording for each. The only
//! differences allowed are new JSON fields, a new layout of a page that keeps its words, and the
//! corrections in the snapshot of each example.
//! With `AGENTC_RECORD` set to a release's executable, the test writes the recordings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use similar::TextDiff;

use crate::support::{Folder, repository};

/// The text of each stream and file that a command wrote, under a heading.
type Recording = BTreeMap<String, String>;

const HEADING: &str = "\n=== agentc ";

const COMMANDS: [&str; 14] = [
    "check FILE --traces out --report out/report.html",
    "check FILE --format json",
    "check FILE --format sarif",
    "check FILE --format junit",
    "compile FILE --emit rules",
    "compile FILE --emit smv",
    "compile FILE --emit prism",
    "compile FILE --emit dot",
    "simulate FILE --ticks 8 --seed 1 --why --report out/report.html",
    "simulate FILE --ticks 8 --seed 2 --format csv --runs 2",
    "simulate FILE --ticks 8 --seed 3 --format itf",
    "monitor FILE LOG --report out/report.html",
    "monitor FILE LOG --format json --infer",
    "monitor FILE LOG --format junit",
];

fn release() -> PathBuf {
    repository().join("tests/compatibility/1")
}

fn files_in(folder: &Path) -> Vec<(String, String)> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    paths.map(|path| (name(&path), std::fs::read_to_string(path).unwrap())).collect()
}

/// An example without a log of its own is monitored on the runs that the release simulated.
fn record(executable: &Path, example: &str, earlier: &Recording) -> Recording {
    let folder = Folder::with(&[]);
    files_in(&release().join("examples")).iter().for_each(|(name, text)| {
        folder.write(name, text);
    });
    let log = match example {
        "tmaze" => "tmaze.csv",
        "tmaze_lab" => "tmaze_as_exported.csv",
        _ => "simulated.csv",
    };
    let mut recording = Recording::new();
    for command in COMMANDS {
        let command = command.replace("FILE", &format!("{example}.agent")).replace("LOG", log);
        std::fs::create_dir(folder.path().join("out")).unwrap();
        let mut run = Command::new(executable);
        let output = run.current_dir(folder.path()).args(command.split(' ')).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().unwrap();
        let mut parts = files_in(&folder.path().join("out"));
        parts.push(("stdout".to_owned(), text(output.stdout)));
        parts.push(("stderr".to_owned(), format!("{}status {status}\n", text(output.stderr))));
        for (name, text) in parts {
            let text = if name.ends_with(".html") { visible(&text) } else { text };
            recording.insert(format!("{command}: {name}"), text);
        }
        if command.contains("--format csv") {
            let key = format!("{command}: stdout");
            folder.write("simulated.csv", earlier.get(&key).unwrap_or(&recording[&key]));
        }
        std::fs::remove_dir_all(folder.path().join("out")).unwrap();
    }
    recording
}

/// The distinct words of a page, without its pictures and the listing of the source.
fn visible(page: &str) -> String {
    let body = &page[page.find("<body").unwrap()..];
    let (mut words, mut is_hidden) = (BTreeSet::new(), false);
    for (tag, after) in body.split('<').filter_map(|part| part.split_once('>')) {
        match tag.split(' ').next().unwrap() {
            "style" | "svg" | "pre" => is_hidden = true,
            "/style" | "/svg" | "/pre" => is_hidden = false,
            _ => {}
        }
        let text = after.replace("&#39;", "'").replace("&quot;", " ");
        let all = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.extend(all.filter(|it| !is_hidden && !it.is_empty()).map(str::to_lowercase));
    }
    Vec::from_iter(words).join(" ") + "\n"
}

fn drop_new_fields(now: &mut Value, then: &Value) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            now.retain(|key, _| then.contains_key(key));
            now.iter_mut().for_each(|(key, value)| drop_new_fields(value, &then[key]));
        }
        (Value::Array(now), Value::Array(then)) => {
            now.iter_mut().zip(then).for_each(|(now, then)| drop_new_fields(now, then));
        }
        _ => {}
    }
}

fn difference(name: &str, then: &str, now: &str) -> String {
    if name.ends_with(".html") {
        let kept: BTreeSet<_> = now.split_whitespace().collect();
        let lost = Vec::from_iter(then.split_whitespace().filter(|word| !kept.contains(word)));
        return if lost.is_empty() {
            String::new()
        } else {
            format!("lacks: {}\n", lost.join(" "))
        };
    }
    let (then, now) = match (serde_json::from_str(then), serde_json::from_str(now)) {
        (Ok(then), Ok(mut now)) => {
            drop_new_fields(&mut now, &then);
            (format!("{then:#}\n"), format!("{now:#}\n"))
        }
        _ => (then.to_owned(), now.to_owned()),
    };
    TextDiff::from_lines(&then, &now).unified_diff().context_radius(1).to_string()
}

fn compare(example: &str) {
    let path = release().join(format!("{example}.txt"));
    if let Some(executable) = std::env::var_os("AGENTC_RECORD") {
        let parts = record(Path::new(&executable), example, &Recording::new()).into_iter();
        let text: String = parts.map(|(name, text)| format!("{HEADING}{name}\n{text}")).collect();
        return std::fs::write(path, text).unwrap();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let parts = text.split(HEADING).filter_map(|part| part.split_once('\n'));
    let then: Recording = parts.map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
    let now = record(Path::new(env!("CARGO_BIN_EXE_agentc")), example, &then);
    assert!(then.keys().eq(now.keys()), "other files were written: {:?}", now.keys());
    let differences = then.iter().map(|(name, text)| (name, difference(name, text, &now[name])));
    let corrections: String = differences
        .filter(|(_, difference)| !difference.is_empty())
        .map(|(name, difference)| format!("{HEADING}{name}\n{difference}"))
        .collect();
    let snapshots = release().join("corrections");
    if corrections.is_empty() && !snapshots.join(format!("{example}.snap")).exists() {
        return;
    }
    insta::with_settings!({snapshot_path => snapshots, prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!(example, corrections);
    });
}

macro_rules! examples {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            compare(stringify!($name));
        })*
    };
}

examples! {
    a_not_b bit_transmission conditioning counterfeit_vase crosswalk die dining_cryptographers
    haddad_monmege lamp mouse muddy_children patrol sally_anne tileworld tmaze tmaze_lab vase
    warehouse
}
