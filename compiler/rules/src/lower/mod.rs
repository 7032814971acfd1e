//! From the typed model to executable rules.

#![allow(dead_code)]

mod memory;
mod ttl;

use agentc_semantics::Program;
use agentc_syntax::Diagnostic;

use crate::{Model, Real};

/// What may differ between two lowerings of one program.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// `--set`: the name of a const or param, and the text of its value.
    pub assignments: Vec<(String, String)>,
    /// A counterfactual's values for consts, which override `assignments`.
    pub counterfactual: Vec<(String, Real)>,
    /// The questions to keep; all, if empty.
    pub only: Vec<String>,
}

/// The rules, unless there is an error among the diagnostics.
pub fn lower(_program: &Program, _settings: &Settings) -> (Option<Model>, Vec<Diagnostic>) {
    (None, vec![Diagnostic::error("E200", "the lowering is not built yet")])
}
