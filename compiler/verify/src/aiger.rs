//! The safety questions as a circuit, for a hardware model checker.

use agentc_base::{Budget, Diagnostic};
use agentc_portfolio::Prepared;
use agentc_report::Options;
use agentc_rules::{Model, Question};

use crate::words::{Mistake, Warning};

/// The file, unless one of the diagnostics is an error.
pub fn aiger(model: &Model) -> (Option<Vec<u8>>, Vec<Diagnostic>) {
    let left_out = |it: &Question| Warning::NotInCircuit { question: &it.name }.at(it.span);
    match Prepared::new(model, &Options::default(), &Budget::default()).and_then(|it| it.aiger()) {
        Ok((file, questions)) => (Some(file), questions.into_iter().map(left_out).collect()),
        Err(cause) => (None, vec![Mistake::NoCircuit { cause }.worded()]),
    }
}
