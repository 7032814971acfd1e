//! Tests of the command line: its reports, its statuses, its limits and its care with files.

mod bad_input;
mod explanations;
mod fuzzed;
mod html;
mod json;
mod many_files;
#[cfg(target_os = "linux")]
mod outputs;
mod pipelines;
#[cfg(target_os = "linux")]
mod sizes;
mod starter;
mod statuses;
#[cfg(target_os = "linux")]
mod stopping;
#[cfg(target_os = "linux")]
mod terminal;
mod text;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::{Folder, Outcome};
#[cfg(target_os = "linux")]
pub use stopping::is_running;

const PASSING: &str = "world { var lit: bool = true; }\ncheck stays_lit: AG lit;\n";

const FAILING: &str = "\
world { var lit: bool = true; event blow when lit { lit := false; } }
check stays_lit: AG lit;
";

const BROKEN: &str = "world { var lit: bool = true; }\ncheck stays_lit: AG lid;\n";

/// It holds, but looks only at tick 0, which is a warning.
const WARNED: &str = "world { var lit: bool = true; }\ncheck starts_lit: lit;\n";

/// With `leaks`, `level` leaves its range at tick 3.
const FAULTY: &str = "\
param leaks: bool;
world { var level: 0..2 = 0; every tick { if leaks { level := level + 1; } } }
check low: AG level <= 2;
";

/// No BDD for the middle bits of a product is small, in any order (Bryant, 1991), so `hard` never ends.
pub const ENDLESS: &str = "\
world { var lit: bool = true; var a: 2..1073741823 = any; var b: 2..1073741823 = any; }
check easy: AG lit;
check hard: AG a * b != 576460752303423433;
";

/// Has a question of each kind but `fault`, with its log in `kinds/`.
const EVERY_KIND: &str = "tests/end_to_end/cli/kinds/main.agent";

fn folder_of(source: &str) -> Folder {
    Folder::with(&[("main.agent", source)])
}

pub fn document(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr))
}

pub fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("not an array: {array}"))
}

fn read(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.path().join(name)).unwrap()
}

/// Every file below a folder, in order.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}

/// Runs a script in which `agentc` is the executable under test.
pub fn shell(folder: &Folder, script: &str) -> Outcome {
    let script = format!("agentc() {{ \"$AGENTC\" \"$@\"; }}\n{script}");
    let mut command = Command::new("sh");
    command.args(["-c", &script]).env("AGENTC", env!("CARGO_BIN_EXE_agentc"));
    let output = command.current_dir(folder.path()).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome {
        status: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

#[track_caller]
pub fn assert_status(outcome: &Outcome, status: i32) {
    assert_eq!(outcome.status, status, "{}{}", outcome.stdout, outcome.stderr);
    assert!(!outcome.stderr.contains("panicked"), "{}", outcome.stderr);
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// Compares with `snapshots/NAME.snap`. `INSTA_UPDATE=always` writes it, to be read as a user would.
#[track_caller]
fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}

/// Status 2, with a coded error that has these words.
#[track_caller]
pub fn assert_refused(outcome: &Outcome, words: &str) {
    assert_status(outcome, 2);
    assert_contains(&outcome.stderr, "error[E");
    assert_contains(&outcome.stderr, words);
}
