//! Arguments of defs that leave their parameter's range where they are evaluated.

use agentc_base::{Diagnostic, Span};
use agentc_engine::Query;
use agentc_engine::Result;
use agentc_rules::{Arm, Check, Evaluator, ExprId, FaultKind, Model, Sort, Statement};
use indexmap::IndexMap;

use super::search::Searcher;
use super::{flags, walk};
use crate::checks::Session;

pub(super) fn warn(session: &Session<'_, '_>) -> Result<()> {
    let Some(checked) = &session.model.with_argument_checks else { return Ok(()) };
    if !session.faulty.is_empty() {
        return Ok(());
    }
    let mut model = Model::clone(checked);
    let mut open = instrument(&mut model);
    walk::explore(
        &model,
        session.context.budget,
        |_| {},
        |state, _, _| {
            let mut evaluator = Evaluator::new(&model.exprs, state);
            let seen = open.extract_if(.., |(strays, _)| evaluator.holds(*strays));
            seen.for_each(|(_, warning)| session.warn(warning));
            !open.is_empty()
        },
    );
    if open.is_empty() {
        return Ok(());
    }
    Searcher::over(&model, session, |mut searcher, model| {
        for (strays, warning) in open {
            if searcher.is_met(Query::for_a_condition(model, strays))? == Some(true) {
                session.warn(warning);
            }
        }
        Ok(())
    })
}

/// Makes the checks of arguments raise flags, so that no run ends at one. Gives for each argument
/// the condition on a tick that shows it out of range, and its warning.
fn instrument(model: &mut Model) -> Vec<(ExprId, Diagnostic)> {
    let of_argument = |statement: &Statement| match statement {
        Statement::Require(check) if check.fault.kind == FaultKind::DefArgument => {
            Some(check.clone())
        }
        _ => None,
    };
    let in_rules = Vec::from_iter(model.statements().filter_map(of_argument));
    let mut signs: IndexMap<Span, (Vec<ExprId>, Diagnostic)> = IndexMap::new();
    let mut raises: IndexMap<Span, Statement> = IndexMap::new();
    for Check { fault, .. } in in_rules {
        signs.entry(fault.span).or_insert_with(|| {
            let (flag, raise) = flags::add(model, fault.span);
            raises.insert(fault.span, raise);
            (vec![model.exprs.var(flag, Sort::Bool)], fault.as_warning())
        });
    }
    for block in model.blocks_mut() {
        flags::replace(block, &mut |statement| {
            let Check { holds, fault } = of_argument(statement)?;
            let inside = Arm::plain(holds, Vec::new(), fault.span);
            Some(Statement::If { arms: vec![inside], otherwise: vec![raises[&fault.span].clone()] })
        });
    }
    let in_questions = model.questions.iter().flat_map(|question| &question.checks);
    for Check { holds, fault } in in_questions.filter(|it| it.fault.kind == FaultKind::DefArgument)
    {
        let entry = signs.entry(fault.span).or_insert_with(|| (Vec::new(), fault.as_warning()));
        entry.0.push(model.exprs.not(*holds));
    }
    signs.into_values().map(|(signs, warning)| (model.exprs.or(signs), warning)).collect()
}
