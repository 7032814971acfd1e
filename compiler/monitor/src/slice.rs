//! The statements that decide one variable, and the variables that a draw decides.

use agentc_rules::{Block, Expr, Model, Statement, VarId};
use rustc_hash::FxHashSet;

/// The statements of a block that decide a variable, with all the variables that they write.
pub(super) fn slice(
    model: &Model,
    block: &[Statement],
    var: VarId,
) -> (Vec<Statement>, Vec<VarId>) {
    let mut wanted = FxHashSet::from_iter([Holder::Variable(var)]);
    loop {
        let count = wanted.len();
        let mut kept = block.to_vec();
        keep(model, &mut kept, &mut wanted);
        if wanted.len() == count {
            let mut written = Vec::from_iter(Statement::written(&kept));
            written.sort_unstable();
            written.dedup();
            return (kept, written);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Variable(VarId),
    Local(agentc_rules::LocalId),
}

fn keep(model: &Model, block: &mut Block, wanted: &mut FxHashSet<Holder>) {
    block.retain_mut(|statement| {
        let holders = || Statement::all(statement.alone()).filter_map(holder);
        if !holders().any(|holder| wanted.contains(&holder)) {
            return false;
        }
        // What one choice writes is drawn together.
        if let Statement::Choose { .. } | Statement::Random { .. } = statement {
            wanted.extend(holders());
        }
        wanted.extend(read(model, statement));
        statement.blocks_mut().for_each(|inner| keep(model, inner, wanted));
        true
    });
}

fn holder(statement: &Statement) -> Option<Holder> {
    match statement {
        Statement::Let { local, .. } => Some(Holder::Local(*local)),
        _ => statement.target().map(Holder::Variable),
    }
}

/// What a statement itself reads.
fn read(model: &Model, statement: &Statement) -> Vec<Holder> {
    let holder = |id| match model.exprs[id] {
        Expr::Var(var) => Some(Holder::Variable(var)),
        Expr::Local(local) => Some(Holder::Local(local)),
        _ => None,
    };
    model.exprs.closure(statement.exprs()).into_iter().filter_map(holder).collect()
}

/// Adds what the block writes under a draw, or from what is drawn already.
pub(super) fn follow_draws(
    model: &Model,
    block: &[Statement],
    is_drawn: bool,
    drawn: &mut FxHashSet<Holder>,
) {
    for statement in block {
        let is_drawn = is_drawn
            || statement.is_draw()
            || read(model, statement).iter().any(|it| drawn.contains(it));
        drawn.extend(holder(statement).filter(|_| is_drawn));
        statement.bodies().for_each(|body| follow_draws(model, body, is_drawn, drawn));
    }
}
