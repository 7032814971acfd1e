use agentc_rules::Model;
use agentc_syntax::Diagnostic;

pub fn dot(_model: &Model) -> (Option<String>, Vec<Diagnostic>) {
    (None, vec![Diagnostic::error("E700", "this form is not built yet")])
}
