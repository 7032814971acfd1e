//! Questions of probability.

use agentc_rules::Question;
use agentc_syntax::Diagnostic;

use crate::Context;
use crate::report::CaseAnswer;

/// One answer for each of these cases, in order. A case gives every param's value and has no reachable fault.
pub fn answer(
    _context: &Context<'_>,
    _question: &Question,
    _cases: &[Vec<i64>],
) -> (Vec<CaseAnswer>, Vec<Diagnostic>) {
    (Vec::new(), vec![Diagnostic::error("E500", "probability is not built yet")])
}
