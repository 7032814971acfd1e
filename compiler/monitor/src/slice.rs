//! The statements that decide one variable, and the variables that a draw decides.

use agentc_rules::{Model, Statement, VarId};
use rustc_hash::FxHashSet;

/// The statements of a block that decide a variable, with all the variables that they write.
pub(super) fn slice(
    model: &Model,
    block: &[Statement],
    var: VarId,
) -> (Vec<Statement>, Vec<VarId>) {
    let mut wanted = FxHashSet::from_iter([Place::Variable(var)]);
    loop {
        let count = wanted.len();
        let kept = keep(model, block, &mut wanted);
        if wanted.len() == count {
            let mut written = Vec::new();
            Statement::walk(&kept, &mut |statement| written.extend(target(statement)));
            written.sort_unstable();
            written.dedup();
            return (kept, written);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Variable(VarId),
    Local(agentc_rules::LocalId),
}

fn keep(model: &Model, block: &[Statement], wanted: &mut FxHashSet<Place>) -> Vec<Statement> {
    let mut kept = Vec::new();
    for statement in block {
        let mut matters = false;
        Statement::walk(std::slice::from_ref(statement), &mut |inner| {
            matters |= place(inner).is_some_and(|place| wanted.contains(&place));
        });
        if !matters {
            continue;
        }
        // What one choice writes is drawn together.
        if let Statement::Choose { .. } | Statement::Random { .. } = statement {
            Statement::walk(std::slice::from_ref(statement), &mut |it| wanted.extend(place(it)));
        }
        wanted.extend(read(model, statement));
        let mut copy = statement.clone();
        if let Statement::If { otherwise, .. } | Statement::Choose { otherwise, .. } = &mut copy {
            *otherwise = keep(model, otherwise, wanted);
        }
        if let Statement::If { arms, .. }
        | Statement::Choose { arms, .. }
        | Statement::Random { arms, .. } = &mut copy
        {
            arms.iter_mut().for_each(|arm| arm.body = keep(model, &arm.body, wanted));
        }
        kept.push(copy);
    }
    kept
}

fn place(statement: &Statement) -> Option<Place> {
    match statement {
        Statement::Let { local, .. } => Some(Place::Local(*local)),
        _ => target(statement).map(Place::Variable),
    }
}

/// The variable that a statement itself writes.
pub(super) fn target(statement: &Statement) -> Option<VarId> {
    match statement {
        Statement::Assign { var, .. } | Statement::Any { var, .. } => Some(*var),
        _ => None,
    }
}

/// What a statement itself reads.
fn read(model: &Model, statement: &Statement) -> Vec<Place> {
    let mut roots = Vec::new();
    statement.for_each_expr(|id| roots.push(id));
    let place = |id| match model.exprs[id] {
        agentc_rules::Expr::Var(var) => Some(Place::Variable(var)),
        agentc_rules::Expr::Local(local) => Some(Place::Local(local)),
        _ => None,
    };
    model.exprs.closure(roots).into_iter().filter_map(place).collect()
}

/// Adds what the block writes under a draw, or from what is drawn already.
pub(super) fn follow_draws(
    model: &Model,
    block: &[Statement],
    is_drawn: bool,
    drawn: &mut FxHashSet<Place>,
) {
    for statement in block {
        let is_drawn = is_drawn
            || matches!(statement, Statement::Random { .. })
            || read(model, statement).iter().any(|it| drawn.contains(it));
        drawn.extend(place(statement).filter(|_| is_drawn));
        let (arms, otherwise) = statement.branches();
        arms.iter()
            .map(|arm| &arm.body[..])
            .chain([otherwise])
            .for_each(|body| follow_draws(model, body, is_drawn, drawn));
    }
}
