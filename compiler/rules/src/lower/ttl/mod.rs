//! TTL past statements as finite memory, and TTL sentences as linear-time formulas.

use agentc_syntax::Diagnostic;
use rustc_hash::FxHashMap;

use super::memory::{Memory, Origin};
use crate::{ExprId, Formula, Model, Ttl};

pub(super) struct Compiler<'a> {
    pub model: &'a mut Model,
    pub memory: &'a mut Memory,
    /// Words for the condition of each `At`.
    pub words: &'a FxHashMap<ExprId, String>,
    pub origin: &'a Origin,
}

impl Compiler<'_> {
    /// The truth of a statement at the present tick. Its only free moment is `Now`. It is an error
    /// if the statement can look past `now`, or if its automaton passes the limit.
    pub fn past(&mut self, _statement: &Ttl) -> Result<ExprId, Box<Diagnostic>> {
        Err(Box::new(Diagnostic::error("E300", "TTL is not built yet")))
    }

    /// A sentence as a linear-time formula, or `None` if it has no form that can be checked. Its `Now` is tick 0.
    pub fn sentence(&mut self, _sentence: &Ttl) -> Result<Option<Formula>, Box<Diagnostic>> {
        Ok(None)
    }
}
