//! A key for a question's verdicts, from its formula and its cone of influence alone.

use std::hash::Hash;
use std::mem::discriminant;

use agentc_base::Key;
use agentc_flat::Fingerprint;
use agentc_rules::{Formula, Question, VarId};

use crate::{Problem, Request, Signals, Slice, Sliced};

/// `None` unless the cone settles the request, which is the question's.
pub fn fingerprint(
    problem: &Problem<'_>,
    request: &Request<'_>,
    question: &Question,
) -> Option<Key> {
    let formula = question.formula().filter(|it| !it.has_phases() && question.checks.is_empty())?;
    let slice = Some(request.slice()).filter(|it| matches!(it, Slice::Cone(_)))?;
    let (model, variables) = (problem.model, problem.variables(&slice, || Ok(Vec::new())).ok()?);
    let sliced = Sliced::new(problem, variables, Signals { starvation: false, faults: false });
    let bounds = |slot: VarId| sliced.domains[slot.index()].bounds();
    let mut print = Fingerprint::new(&sliced.exprs, &bounds);
    print.add((discriminant(&question.kind), discriminant(&question.body)));
    for param in model.params() {
        print.add((&model[param].name, &model[param].domain, model[param].role));
        print.slot(param);
    }
    add_formula(&mut print, formula);
    [&sliced.kept.start, &sliced.kept.act, &sliced.kept.decide]
        .into_iter()
        .for_each(|ops| print.block(ops));
    Some(print.key())
}

fn add_formula(print: &mut Fingerprint<'_, impl Hash>, formula: &Formula) {
    let operands = formula.operands();
    print.add((discriminant(formula), operands.len()));
    match formula {
        Formula::State { expr, .. } => print.expr(*expr),
        Formula::Exists(temporal) | Formula::Forall(temporal) | Formula::Linear(temporal) => {
            print.add(discriminant(&**temporal))
        }
        Formula::Within(ticks, _) => print.add(ticks),
        _ => {}
    }
    operands.into_iter().for_each(|operand| add_formula(print, operand));
}
