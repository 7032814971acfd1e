//! A command line in parts, so that a merge can repeat the shards' command with its own outputs.

use std::ffi::OsString;

use clap::CommandFactory;
use clap::parser::ValueSource;
use serde::{Deserialize, Serialize};

/// The options that change no result, and that `merge` has too.
pub const OUTPUTS: [&str; 11] = [
    "format",
    "deny-warnings",
    "report",
    "traces",
    "certificates",
    "policies",
    "figures",
    "measures",
    "jobs",
    "timeout",
    "memory",
];
const OF_ONE_PROCESS: [&str; 2] = ["shard", "cache"];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Arguments {
    pub command: String,
    /// In the order of their declaration, each with its value if it takes one.
    options: Vec<(String, Option<OsString>)>,
    operands: Vec<OsString>,
}

impl Arguments {
    pub fn of_this_process() -> Self {
        let (all, mut own) = (crate::Arguments::command(), Self::default());
        let matches = all.clone().get_matches();
        let Some((name, matches)) = matches.subcommand() else { return own };
        for argument in all.find_subcommand(name).into_iter().flat_map(clap::Command::get_arguments)
        {
            let id = argument.get_id().as_str();
            let is_given = matches.value_source(id) == Some(ValueSource::CommandLine);
            for value in matches.get_raw(id).filter(|_| is_given).into_iter().flatten() {
                let taken = argument.get_action().takes_values().then(|| value.to_owned());
                match argument.get_long() {
                    Some(long) => own.options.push((long.to_owned(), taken)),
                    None => own.operands.push(value.to_owned()),
                }
            }
        }
        Self { command: name.to_owned(), ..own }
    }

    pub fn has(&self, option: &str) -> bool {
        self.options.iter().any(|(name, _)| name == option)
    }

    pub fn only_for_a_merge(&self) -> Option<String> {
        self.options.iter().find_map(|(name, value)| match (name.as_str(), value) {
            ("report" | "traces" | "figures" | "measures", _) => Some(format!("--{name}")),
            ("format", Some(format)) if format != "json" => {
                Some(format!("--format {}", format.display()))
            }
            _ => None,
        })
    }

    /// What decides the results.
    pub fn work(&self) -> Self {
        let mut work = self.clone();
        work.options.retain(|(name, _)| {
            !OUTPUTS.contains(&name.as_str()) && !OF_ONE_PROCESS.contains(&name.as_str())
        });
        work
    }

    /// The one command that would do the work of all these shards, and give what the merge is asked for.
    pub fn merged_by(&self, merge: &Self) -> Self {
        let inherited =
            self.options.iter().filter(|(name, _)| name == "deny-warnings" && !merge.has(name));
        let mut whole = self.work();
        whole.options.extend(inherited.chain(&merge.options).cloned());
        whole
    }

    /// All that follows the name of the program.
    pub fn words(&self) -> Vec<OsString> {
        let option = |(name, value): &(String, Option<OsString>)| {
            let mut word = OsString::from(format!("--{name}"));
            word.extend(value.iter().flat_map(|value| ["=".as_ref(), value.as_os_str()]));
            word
        };
        let needs_dashes = self.operands.iter().any(|it| it.as_encoded_bytes().starts_with(b"-"));
        let options = self.options.iter().map(option).chain(needs_dashes.then(|| "--".into()));
        [vec![OsString::from(&self.command)], options.collect(), self.operands.clone()].concat()
    }
}
