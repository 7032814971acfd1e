//! The warnings that the text of a question settles.

use agentc_base::{Code, Diagnostic, listed};
use agentc_engine::idle_modalities;
use agentc_rules::{
    Body, Dependents, Formula, Model, Question, QuestionKind, Role, Statement, VarId,
};

pub(crate) fn from_the_text(model: &Model) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for question in &model.questions {
        let (Body::Branching(formula) | Body::Linear(formula)) = &question.body else { continue };
        warnings.extend(tick_0_only(model, question));
        warnings.extend(modalities(question, formula));
    }
    warnings
}

/// For a `check` that says nothing of later ticks.
pub fn tick_0_only(model: &Model, question: &Question) -> Option<Diagnostic> {
    let (Body::Branching(formula) | Body::Linear(formula)) = &question.body else { return None };
    (question.kind == QuestionKind::Check && looks_at_tick_0_only(model, formula)).then(|| {
        Diagnostic::new(Code::TickZeroOnly, format!("`{}` looks at tick 0 only", question.name))
            .label(question.span, "this has no operator about later ticks")
            .help("write `AG (..)` around it to ask about every tick")
    })
}

/// For a model with reals, whose finite part alone is searched.
pub(crate) fn unsearched_faults(model: &Model) -> Option<Diagnostic> {
    let (affected, mut first) = (Dependents::of(model, model.reals()), None);
    let mut blocks = Vec::from_iter(model.blocks().map(|block| (&block[..], None)));
    while let Some((block, around)) = blocks.pop() {
        for statement in block {
            let mut cause = around;
            statement.for_each_expr(|id| cause = cause.or(affected.expr(id)));
            if let (Statement::Require(check), Some(cause)) = (statement, cause) {
                first = first.into_iter().chain([(check.fault.span, cause)]).min();
            }
            let (arms, otherwise) = statement.branches();
            blocks.extend(
                arms.iter().map(|arm| &arm.body[..]).chain([otherwise]).map(|inner| (inner, cause)),
            );
        }
    }
    let (span, cause) = first?;
    let warning = Diagnostic::new(
        Code::UnsearchedFaults,
        format!("no fault is searched for that depends on {}", model.real_in_words(cause)),
    );
    Some(
        warning
            .label(span, "the first such check")
            .help("`simulate`, `monitor` and `fit` report a fault where they meet it"),
    )
}

/// A formula over consts and params alone is the same at every tick.
fn looks_at_tick_0_only(model: &Model, formula: &Formula) -> bool {
    let looks_ahead = |part: &Formula| {
        matches!(
            part,
            Formula::Exists(_)
                | Formula::Forall(_)
                | Formula::Linear(_)
                | Formula::Can(..)
                | Formula::Within(..)
                | Formula::Necessarily(..)
                | Formula::Possibly(..)
        )
    };
    let varies = |var: VarId| !matches!(model[var].role, Role::Param { .. });
    !formula.contains(&looks_ahead)
        && model.exprs.variables(formula.conditions()).into_iter().any(varies)
}

fn modalities(question: &Question, formula: &Formula) -> Vec<Diagnostic> {
    let mut warnings: Vec<Diagnostic> = Vec::new();
    for (label, phases) in idle_modalities(formula) {
        let span =
            if let Some(Formula::Labelled { span, .. }) = label { *span } else { question.span };
        let phases: Vec<_> = phases.iter().map(|phase| format!("`{}`", phase.name())).collect();
        let warning = Diagnostic::new(
            Code::IdleModality,
            format!("a modality in `{}` can never step", question.name),
        )
        .label(span, format!("the next phase here is {}", listed(&phases, "or", 3)))
        .help("the phases come in the order `act; obs; inf`, and a tick is followed by `act`");
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    warnings
}
