//! What an analysis is given.

use std::io::{Read, Seek};
use std::path::Path;

use agentc_rules::{Budget, Model, Real};
use agentc_syntax::Diagnostic;
use serde::{Deserialize, Serialize};

pub struct Context<'a> {
    pub model: &'a Model,
    pub options: &'a Options,
    pub budget: &'a Budget,
    pub files: &'a dyn Files,
    pub relower: &'a Relower<'a>,
}

/// Lowers the same specification with other values for some consts.
pub type Relower<'a> = dyn Fn(&[(String, Real)]) -> Result<Model, Vec<Diagnostic>> + Sync + 'a;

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

/// Opens logs and policy tables, so that the compiler itself touches no file.
pub trait Files: Sync {
    fn open(&self, path: &Path) -> std::io::Result<Box<dyn Readable>>;
}

pub trait Readable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Readable for T {}
