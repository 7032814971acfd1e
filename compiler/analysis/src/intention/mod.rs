//! Questions of intention.

mod report;

use agentc_rules::Question;
use agentc_syntax::Diagnostic;

use crate::Context;
use crate::report::CaseAnswer;
pub use report::*;

/// One answer for each of these cases, in order. A case gives every param's value and has no reachable fault.
pub fn answer(
    _context: &Context<'_>,
    _question: &Question,
    _cases: &[Vec<i64>],
) -> (Vec<CaseAnswer>, Vec<Diagnostic>) {
    (Vec::new(), vec![Diagnostic::error("E500", "intention is not built yet")])
}
