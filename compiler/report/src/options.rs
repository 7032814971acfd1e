//! What a command was asked to do.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    pub engine: Engine,
    pub no_traces: bool,
    pub statistics: bool,
    pub certificates: bool,
    pub policies: Policies,
    /// The limit in bytes, of which an engine that has rivals may take a part.
    pub memory: Option<u64>,
    pub seed: u64,
    pub share: crate::store::Share,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Engine {
    #[default]
    Auto,
    Bdd,
    Explicit,
    Sat,
    Plain,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Policies {
    #[default]
    Unwanted,
    /// For a page, which does without one that would take long.
    IfQuick,
    Wanted,
}

/// An option that a file passed over, because only other files declare what it names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unused {
    Set(String),
    Only(String),
    Evidence,
}

/// The command that gave a report.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// All that follows the name of the program.
    pub arguments: Vec<String>,
    /// Those of `--set`.
    pub assignments: Vec<(String, String)>,
}

impl Invocation {
    pub fn value_of(&self, name: &str) -> Option<&str> {
        self.assignments.iter().rfind(|(it, _)| it == name).map(|(_, value)| value.as_str())
    }
}

impl Engine {
    /// As `--engine` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Engine::Auto => "auto",
            Engine::Bdd => "bdd",
            Engine::Explicit => "explicit",
            Engine::Sat => "sat",
            Engine::Plain => "plain",
        }
    }
}
