//! The safety questions as a circuit, for a hardware model checker.

use agentc_base::{Budget, Code, Diagnostic};
use agentc_portfolio::Prepared;
use agentc_report::Options;
use agentc_rules::{Model, Question};

/// The file, unless one of the diagnostics is an error.
pub fn aiger(model: &Model) -> (Option<Vec<u8>>, Vec<Diagnostic>) {
    let left_out = |question: &Question| {
        Diagnostic::new(
            Code::QuestionLeftOut,
            format!("`{}` is left out of the circuit", question.name),
        )
        .label(
            question.span,
            "a circuit asks only whether some run, fair or not, comes to a condition",
        )
        .help("`agentc check` answers it")
    };
    match Prepared::new(model, &Options::default(), &Budget::default()).and_then(|it| it.aiger()) {
        Ok((file, questions)) => (Some(file), questions.into_iter().map(left_out).collect()),
        Err(why) => {
            (None, vec![Diagnostic::new(Code::NoCircuit, format!("there is no circuit: {why}"))])
        }
    }
}
