//! What an analysis is given.

use agentc_base::{Budget, Diagnostic, Files};
use agentc_report::Options;
use agentc_report::store::Store;
use agentc_rules::{Model, Real};

pub struct Context<'a> {
    pub model: &'a Model,
    pub options: &'a Options,
    pub budget: &'a Budget,
    pub files: &'a dyn Files,
    pub relower: &'a Relower<'a>,
    pub keeping: Keeping<'a>,
}

/// Where results are kept. By default none is.
#[derive(Clone, Copy, Default)]
pub struct Keeping<'a> {
    pub cache: Store<'a>,
    /// For the pieces of probabilities and intentions, which shards divide among them. It fills the cache too.
    pub pool: Store<'a>,
    pub wording: Option<&'a crate::Wording<'a>>,
}

/// Lowers the same specification with other values for some consts.
pub type Relower<'a> = dyn Fn(&[(String, Real)]) -> Result<Model, Vec<Diagnostic>> + Sync + 'a;
