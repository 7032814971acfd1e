//! The warnings that the text of a question settles.

use agentc_base::Diagnostic;
use agentc_engine::idle_modalities;
use agentc_rules::{Dependents, Formula, Model, Question, QuestionKind, Statement, VarId};

use crate::words::Warning;

pub(crate) fn from_the_text(model: &Model) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for question in &model.questions {
        let Some(formula) = question.formula() else { continue };
        warnings.extend(tick_0_only(model, question));
        warnings.extend(modalities(question, formula));
    }
    warnings
}

/// For a `check` that says nothing of later ticks.
pub fn tick_0_only(model: &Model, question: &Question) -> Option<Diagnostic> {
    (question.kind == QuestionKind::Check && looks_at_tick_0_only(model, question.formula()?))
        .then(|| Warning::TickZeroOnly { question: &question.name }.at(question.span))
}

/// For a model with reals, whose finite part alone is searched.
pub(crate) fn unsearched_faults(model: &Model) -> Option<Diagnostic> {
    let (affected, mut first) = (Dependents::of(model, model.reals()), None);
    let mut blocks = Vec::from_iter(model.blocks().map(|block| (&block[..], None::<VarId>)));
    while let Some((block, around)) = blocks.pop() {
        for statement in block {
            let cause = around.or_else(|| affected.any(statement.exprs()));
            if let (Statement::Require(check), Some(cause)) = (statement, cause) {
                first = first.into_iter().chain([(check.fault.span, cause)]).min();
            }
            blocks.extend(statement.bodies().map(|inner| (inner, cause)));
        }
    }
    first.map(|(span, real)| Warning::UnsearchedFaults { model, real }.at(span))
}

/// A formula over consts and params alone is the same at every tick.
fn looks_at_tick_0_only(model: &Model, formula: &Formula) -> bool {
    let branches = formula.contains(&|it| matches!(it, Formula::Exists(_) | Formula::Forall(_)));
    !(branches || formula.has_linear_time() || formula.has_phases() || formula.has_strategies())
        && model.exprs.variables(formula.conditions()).into_iter().any(|var| !model.is_param(var))
}

fn modalities(question: &Question, formula: &Formula) -> Vec<Diagnostic> {
    let mut warnings: Vec<Diagnostic> = Vec::new();
    for (label, phases) in idle_modalities(formula) {
        let span =
            if let Some(Formula::Labelled { span, .. }) = label { *span } else { question.span };
        let warning = Warning::IdleModality { question: &question.name, next: &phases }.at(span);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    warnings
}
