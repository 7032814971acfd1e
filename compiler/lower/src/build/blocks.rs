//! Statements of the rules.

use std::sync::Arc;

use agentc_base::Span;
use agentc_rules::{
    Action, ActionId, AgentId, Arm, Block, Elementary, Expr as Node, ExprId, Note, NoteId,
    NoteKind, Statement, Unary, VarId,
};

use crate::Context;
use crate::build::optional::{self, Parts};
use crate::build::stand_in::Traits;

pub fn arm(guard: ExprId, body: Block, text: impl Into<Arc<str>>, span: Span) -> Arm {
    Arm { guard, body, text: text.into(), span }
}

/// An `if`, without the arms that constants decide and the empty ones at its end.
pub fn branch(mut arms: Vec<Arm>, mut otherwise: Block) -> Block {
    arms.retain(|arm| arm.guard != ExprId::FALSE);
    if let Some(always) = arms.iter().position(|arm| arm.guard == ExprId::TRUE) {
        otherwise = arms.drain(always..).next().map(|arm| arm.body).unwrap_or_default();
    }
    while otherwise.is_empty() && arms.last().is_some_and(|arm| arm.body.is_empty()) {
        arms.pop();
    }
    if arms.is_empty() { otherwise } else { vec![Statement::If { arms, otherwise }] }
}

pub fn only_if(guard: ExprId, body: Block, text: &str, span: Span) -> Block {
    branch(vec![arm(guard, body, text, span)], Vec::new())
}

/// With one arm there is nothing to choose.
pub fn choice(arms: Vec<Arm>, otherwise: Block, span: Span) -> Block {
    if arms.len() < 2 {
        branch(arms, otherwise)
    } else {
        vec![Statement::Choose { arms, otherwise, span }]
    }
}

/// A `value` of `None` is `any`.
pub fn write(var: VarId, value: Option<ExprId>, span: Span) -> Statement {
    value.map_or(Statement::Any { var, span }, |value| Statement::Assign { var, value, span })
}

/// A value that later writes do not change.
pub fn hold(cx: &mut Context, value: ExprId, name: &str, out: &mut Block) -> ExprId {
    if cx.traits(value).only(Traits::PARAM | Traits::CONTINUOUS | Traits::LET | Traits::NONE) {
        return value;
    } else if optional::is_optional(cx, value) {
        let Parts { is_none, plain } = optional::split(cx, value);
        let (is_none, plain) =
            (hold(cx, is_none, name, out), plain.map(|it| hold(cx, it, name, out)));
        return optional::join(cx, Parts { is_none, plain });
    } else if let Node::Unary(logistic @ Unary::Elementary(Elementary::Logistic), odds) =
        cx.model.exprs[value]
        && cx.model.reals().next().is_some()
    {
        // In doubles, the rest of a chance near 1 can be worked out only from its odds.
        let odds = hold(cx, odds, &format!("log-odds of {name}"), out);
        return cx.model.exprs.unary(logistic, odds);
    }
    let (local, held) = cx.local(name, cx.model.exprs.sort(value));
    out.push(Statement::Let { local, value });
    held
}

pub fn note(cx: &mut Context, note: Note) -> NoteId {
    cx.model.notes.push(note);
    NoteId(cx.model.notes.len() as u32 - 1)
}

/// A note that names no goal.
pub fn tell(
    cx: &mut Context,
    agent: AgentId,
    kind: NoteKind,
    text: String,
    span: Span,
) -> Statement {
    Statement::Note(note(cx, Note { agent, kind, text, goal: None, span }))
}

/// The note of a step, for a caller that must know it again.
pub fn step(cx: &mut Context, agent: AgentId, text: String, span: Span) -> NoteId {
    note(cx, Note { agent, kind: NoteKind::Step, text, goal: None, span })
}

/// Gives a variable its least value.
pub fn clear(cx: &mut Context, var: VarId, span: Span) -> Statement {
    let domain = cx.model[var].domain.clone();
    Statement::Assign { var, value: cx.model.exprs.value(domain.bounds().0, domain.sort()), span }
}

pub fn perform(cx: &mut Context, action: ActionId, kind: NoteKind, span: Span) -> Block {
    let Action { agent, performs, ref name, .. } = cx.model[action];
    let told = tell(cx, agent, kind, format!("does {name}"), span);
    vec![write(performs, Some(ExprId::TRUE), span), told]
}
