//! How a file is to be checked.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    pub engine: Engine,
    pub no_traces: bool,
    pub statistics: bool,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Engine {
    #[default]
    Auto,
    Plain,
}

/// An option that a file passed over, because only other files declare what it names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unused {
    Set(String),
    Only(String),
    Evidence,
}
