//! Runs the executable and reads its results.

pub mod board;
#[cfg(target_os = "linux")]
pub mod terminal;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The path from the root, and the text, of each example.
pub fn examples() -> Vec<(String, String)> {
    let names = std::fs::read_dir(repository().join("examples")).unwrap();
    let paths = names.map(|entry| format!("examples/{}", entry.unwrap().file_name().display()));
    let mut all: Vec<_> = paths
        .filter(|path| path.ends_with(".agent"))
        .map(|path| (path.clone(), text_of(&path)))
        .collect();
    all.sort();
    all
}

pub fn text_of(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

/// The info string and the content of each fenced block.
pub fn blocks(markdown: &str) -> Vec<(&str, String)> {
    let (mut lines, mut blocks) = (markdown.lines(), Vec::new());
    while let Some(info) = lines.find_map(|line| line.strip_prefix("```")) {
        let content = lines.by_ref().take_while(|line| *line != "```");
        blocks.push((info, content.map(|line| format!("{line}\n")).collect()));
    }
    blocks
}

/// The seeds of a property test. `AGENTC_SEEDS=FIRST..END` tries others.
pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("AGENTC_SEEDS") else { return usual };
    let (first, end) = range.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

/// The process numbers of a process's children.
#[cfg(target_os = "linux")]
pub fn children_of(parent: u32) -> Vec<String> {
    let line = format!("\nPPid:\t{parent}\n");
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    let children = processes.filter(|process| {
        std::fs::read_to_string(process.path().join("status")).is_ok_and(|it| it.contains(&line))
    });
    children.map(|process| process.file_name().into_string().unwrap()).collect()
}

pub fn command(directory: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_agentc"));
    command.current_dir(directory);
    command
}

pub fn run_in(directory: &Path, arguments: &[&str]) -> Outcome {
    let output = command(directory).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code().unwrap_or(-1),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Runs at the root of the repository.
pub fn run(arguments: &[&str]) -> Outcome {
    run_in(repository(), arguments)
}

/// A temporary folder with these files.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Folder(TempDir::new().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        run_in(self.path(), arguments)
    }
}

/// `check --format json` on one specification.
pub fn check(source: &str, options: &[&str]) -> Outcome {
    Folder::with(&[("main.agent", source)])
        .run(&[&["check", "main.agent", "--format", "json"], options].concat())
}

impl Outcome {
    /// The first file of a JSON report.
    pub fn file(&self) -> Value {
        let report: Value =
            serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}", self.stderr));
        report["files"][0].clone()
    }

    pub fn result(&self, name: &str) -> Value {
        let file = self.file();
        let found =
            file["results"].as_array().unwrap().iter().find(|result| result["name"] == name);
        found.unwrap_or_else(|| panic!("no result `{name}` in {file:#}")).clone()
    }

    /// The verdict of each group of cases.
    pub fn verdicts(&self, name: &str) -> Vec<String> {
        let result = self.result(name);
        result["cases"]
            .as_array()
            .unwrap()
            .iter()
            .map(|case| case["verdict"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn codes(&self) -> Vec<String> {
        let file = self.file();
        file["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .map(|each| each["code"].as_str().unwrap().to_owned())
            .collect()
    }
}
