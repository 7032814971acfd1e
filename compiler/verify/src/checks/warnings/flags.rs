//! Variables that a copy of a model raises when something happens in the middle of a tick.

use agentc_base::Span;
use agentc_rules::{Block, Domain, ExprId, Model, Role, Statement, VarId};

/// A new flag, and the statement that raises it for good.
pub(super) fn add(model: &mut Model, span: Span) -> (VarId, Statement) {
    let name = format!("flag {}", model.variables.len());
    let (var, _) = model.add_variable(name, Domain::Bool, Role::World, span);
    (var, Statement::Assign { var, value: ExprId::TRUE, span })
}

/// Replaces each statement, at any depth, for which `with` gives another.
pub(super) fn replace(block: &mut Block, with: &mut impl FnMut(&Statement) -> Option<Statement>) {
    for statement in block {
        if let Some(other) = with(statement) {
            *statement = other;
        } else {
            statement.blocks_mut().for_each(|inner| replace(inner, with));
        }
    }
}
