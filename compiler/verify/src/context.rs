//! What an analysis is given.

use agentc_base::{Budget, Diagnostic, Files};
use agentc_report::Options;
use agentc_rules::{Model, Real};

pub struct Context<'a> {
    pub model: &'a Model,
    pub options: &'a Options,
    pub budget: &'a Budget,
    pub files: &'a dyn Files,
    pub relower: &'a Relower<'a>,
}

/// Lowers the same specification with other values for some consts.
pub type Relower<'a> = dyn Fn(&[(String, Real)]) -> Result<Model, Vec<Diagnostic>> + Sync + 'a;
