//! Why a command could not do its job, as facts, and the words for each.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use agentc_base::{Diagnostic, Stop, diagnostics, listed, system_words};
use agentc_report::Status;
use agentc_rules::{Model, VarId};
use rustyline::error::ReadlineError;

/// It ends the command with status 2.
pub type Failure = Diagnostic;
pub type Outcome = Result<Status, Failure>;

diagnostics! {
    pub enum Mistake<'a>: fn worded() -> Diagnostic;

    // The command line.
    NoSuchCode { code: &'a str } =>
        WrongCommand("there is no code `{code}`").help("`agentc explain` lists them all");
    NothingToFormat => WrongCommand("there is nothing to format")
        .help("name files or folders, as in `agentc fmt .`");
    TwoOutputs => WrongCommand("`--emit` and `--format` cannot both use standard output")
        .help("send the translation to a file with `-o FILE`");
    SeveralItfRuns => WrongCommand("an ITF file holds one run")
        .help("write one file for each with `-o DIR`, or use `--format csv`");
    UnusedSet { name: &'a str } => WrongSet("no file has a const or param for `--set {name}`");
    UnusedOnly { name: &'a str } => WrongOnly("no file has a question for `--only {name}`");
    UnusedEvidence => WrongCommand("no file has a judgement for `--evidence`");
    LogNamedTwice { path: &'a Path } =>
        LogNamedTwice("`{}` is named twice, so its rows count twice", path.display());
    NoSpecification { paths: &'a [PathBuf] } => NoSpecification("no `.agent` file in {}",
            Vec::from_iter(paths.iter().map(|it| format!("`{}`", it.display()))).join(" or "))
        .help("hidden files, and those that a `.gitignore` lists, are checked only if named");

    // Files and streams.
    Unreadable { path: &'a Path, error: io::Error } =>
        UnreadableFile("cannot read `{}`: {}", path.display(), system_words(&error));
    NoTerminal { error: ReadlineError } => WrongCommand("cannot read from the terminal: {error}");
    Unwritable { path: &'a Path, error: io::Error } =>
        UnwritableOutput("cannot write `{}`: {}", path.display(), system_words(&error));
    OverInput { path: &'a Path } =>
        UnwritableOutput("cannot write `{}`: it is one of the inputs", path.display());
    OverSpecification { path: &'a Path } =>
        UnwritableOutput("cannot write `{}`: it is a specification", path.display());
    Exists { path: &'a Path } =>
        WouldOverwrite("`{}` already exists", path.display()).help("choose another folder");
    NoOutput { error: io::Error } =>
        UnwritableOutput("cannot write to standard output: {}", system_words(&error));
    NoManual { error: io::Error } =>
        UnwritableOutput("cannot write the manual page: {}", system_words(&error));

    // What a command makes of a model.
    RealInExport { model: &'a Model, real: VarId } =>
        RealsInExport("this form has no place for {}", model.real_in_words(real))
        .label(model[real].span, "it has endlessly many values")
        .help("`--set` gives a continuous param a value; a real variable must become a range");
    UnfitDraw { error: Option<&'a Diagnostic> } =>
        WrongCommand("the values drawn for the continuous params do not fit: {}",
            error.map_or("", |it| &it.message))
        .help("give them with `--set`");
    UnusableTranslation { error: &'a Diagnostic, line: Option<&'a str> } =>
        UntranslatablePrism("the translation cannot be used: {}", error.message)
        .helps(line.map(|line| format!("it has `{}`", line.trim())));

    // Threads, workers and limits.
    NoThread { error: &'a dyn std::error::Error } =>
        WrongCommand("cannot start a thread: {error}").help("try a lower `--jobs`");
    StrayWorker => WrongCommand("only agentc itself starts a worker");
    NotChecked { path: &'a str, why: Stop } => StoppedEarly("`{path}` was not checked: {why}");
    WorkerDied { path: &'a str, crash: Crash } =>
        WorkerDied("the verification of `{path}` ended unexpectedly").help(cause(crash))
        .help("the verdicts found before that stand, and the rest are unknown");
    Unmeasured => MemoryUnmeasured(
        "memory cannot be measured on this system, so the limit on it does nothing")
        .help("a limit on time still stops a run that grows");

    // The commands of shards and of their merge.
    OnlyForMerge { option: String } => WrongCommand("a shard has too little for `{option}`")
        .help("give that option to `agentc merge`");
    UnwritableShard { error: io::Error } =>
        UnwritableOutput("cannot write the shard: {}", system_words(&error));
    NoShards => WrongCommand("there is no shard to merge");
    MissingShards { missing: Vec<usize>, count: usize } => WrongShard("{} {} {} missing",
        if missing.len() == 1 { "shard" } else { "shards" },
        listed(missing.iter().map(|it| format!("{it}/{count}")), "and", 12),
        if missing.len() == 1 { "is" } else { "are" });
    ShardsWithout { option: &'a str } => WrongCommand("the shards were run without `--{option}`")
        .help("give it to each of them too");
    /// The first line of clap's message is quoted, without its heading.
    UnfitOptions { command: &'a str, error: clap::Error } => WrongCommand(
        "these are shards of `{command}`: {}",
        error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "));
    Unsharded { command: &'a str } =>
        WrongCommand("these are shards of `{command}`: that command has none");
}

diagnostics! {
    /// Why a file cannot be merged.
    pub enum BadShard<'a>: fn in_file(path: &str) -> Diagnostic;

    Truncated => WrongShard("`{path}` is cut off").help("run that shard again");
    Stopped { shard: usize, shards: usize, why: &'a str } =>
        WrongShard("`{path}`, shard {shard}/{shards}, is cut off: {why}")
        .help("run that shard again");
    Malformed { error: serde_json::Error } => WrongShard("`{path}` is not a shard: {error}")
        .help("a shard is what a command prints with `--shard K/N`");
    Misnumbered { shard: usize, shards: usize } =>
        WrongShard("`{path}` is not a shard: it calls itself {shard}/{shards}");
    OtherBuild { build: String, own: String } =>
        WrongShard("`{path}` was written by agentc {build}, and this is {own}");
    Repeated { other: &'a str, shard: usize, shards: usize } =>
        WrongShard("shard {shard} of {shards} is repeated: in `{other}` and in `{path}`");
    OtherCount { other: &'a str, shards: usize, usual: usize } =>
        WrongShard("{}: it is one of {shards} shards, not of {usual}", foreign(path, other));
    OtherCommand { other: &'a str, words: Vec<OsString>, usual: Vec<OsString> } =>
        WrongShard("{}: its command was `{}`, not `{}`",
            foreign(path, other), command(&words), command(&usual));
    OtherSpecifications { other: &'a str } =>
        WrongShard("{}: it found other specifications", foreign(path, other));
    OtherContents { other: &'a str, input: &'a Path } => WrongShard(
        "{}: they read different contents of `{}`", foreign(path, other), input.display());
}

/// How a worker was lost.
pub enum Crash {
    System(io::Error),
    UnreadableResult(io::Error),
    /// With what it wrote to standard error.
    Exit(ExitStatus, String),
}

fn cause(crash: Crash) -> String {
    match crash {
        Crash::System(error) => error.to_string(),
        Crash::UnreadableResult(error) => format!("a result could not be read: {error}"),
        Crash::Exit(status, complaints) => {
            format!("the worker ended with {status}\n{}", complaints.trim()).trim().to_owned()
        }
    }
}

fn foreign(path: &str, other: &str) -> String {
    format!("`{path}` is not of the same run as `{other}`")
}

fn command(words: &[OsString]) -> String {
    words.join(" ".as_ref()).display().to_string()
}
