//! The bits of a model's variables.

use agentc_rules::{Budget, Model};

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Fused images and saturation in a scratch node table.
    #[default]
    Tuned,
    /// biodivine's stock operators only, breadth first.
    Plain,
}

/// The encoding of every variable of a model, monitors included. It is `Sync`.
pub struct Space<'m> {
    pub model: &'m Model,
}

impl<'m> Space<'m> {
    /// `spares` is the number of extra boolean variables, for tableaux. Unused ones cost nothing.
    pub fn new(
        _model: &'m Model,
        _engine: Engine,
        _spares: usize,
        _budget: &Budget,
    ) -> Result<Self> {
        Err(Error::TooLarge("the symbolic engine is not built"))
    }
}
