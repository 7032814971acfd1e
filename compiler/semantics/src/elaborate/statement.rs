//! Statements, and the steps of plans.

use agentc_syntax::ast::{self, ExprId, StatementKind as Written};

use super::expr::{all, binders, expr, if_any, invocation, mention};
use super::{CheckedItem, each, optional};
use crate::check::Meaning;
use crate::outline::Kind;
use crate::typed::{
    Arms, Assignment, Block, Branching, Loop, MessageId, Pattern, ProcedureId, Statement,
    StatementKind, Step, StepKind,
};

type Body<T> = fn(&CheckedItem, &ast::Block) -> Option<Block<T>>;

pub(super) fn block(from: &CheckedItem, block: &ast::Block) -> Option<Block> {
    let statements = each(&block.statements, |it| statement(from, it))?;
    Some(Block { statements, span: from.span(block.loc) })
}

pub(super) fn steps(from: &CheckedItem, block: &ast::Block) -> Option<Block<Step>> {
    let statements = each(&block.statements, |it| step(from, it))?;
    Some(Block { statements, span: from.span(block.loc) })
}

fn statement(from: &CheckedItem, written: &ast::Statement) -> Option<Statement> {
    let kind = match &written.kind {
        &Written::Assign { target, value } => {
            StatementKind::Assign(assignment(from, target, value)?)
        }
        Written::Let { name, value } => StatementKind::Let(from.name(name), expr(from, *value)?),
        Written::Call(call) => StatementKind::Call(
            ProcedureId(from.declared(&call.name)?.1),
            all(from, &call.arguments)?,
        ),
        Written::For(each) => StatementKind::For(each_of(from, each, block)?),
        Written::Do(action) => StatementKind::Do(invocation(from, Kind::Action, action)?),
        Written::Send { message, to } => {
            let (of, span) = (MessageId(from.declared(&message.name)?.1), from.span(message.loc));
            let to = mention(from, Kind::Agent, *to)?;
            from.found.borrow_mut().sendings.push((of, to.symbol?, span));
            let arguments = all(from, &message.arguments)?;
            StatementKind::Send { message: Pattern { of, arguments, span }, to }
        }
        Written::Request(goal) => {
            let asked = invocation(from, Kind::Plan, goal)?;
            from.found.borrow_mut().asked.push(asked);
            StatementKind::Request(invocation(from, Kind::Plan, goal)?)
        }
        other => StatementKind::Branch(branching(from, other, block)?),
    };
    Some(Statement { kind, span: from.span(written.loc) })
}

fn step(from: &CheckedItem, written: &ast::Statement) -> Option<Step> {
    let kind = match &written.kind {
        &Written::Assign { target, value } => StepKind::Assign(assignment(from, target, value)?),
        Written::Do(action) => StepKind::Do(invocation(from, Kind::Action, action)?),
        Written::Achieve { goal, until, unless } => {
            let (until, unless) = (if_any(from, *until)?, if_any(from, *unless)?);
            StepKind::Achieve { goal: invocation(from, Kind::Plan, goal)?, until, unless }
        }
        Written::Test(condition) => StepKind::Test(expr(from, *condition)?),
        Written::Await(condition) => StepKind::Await(expr(from, *condition)?),
        Written::Parallel(branches) => StepKind::Parallel(each(branches, |it| steps(from, it))?),
        Written::Let { name, value } => StepKind::Let(from.name(name), expr(from, *value)?),
        Written::While(condition, body) => {
            StepKind::While(expr(from, *condition)?, steps(from, body)?)
        }
        Written::For(each) => StepKind::For(each_of(from, each, steps)?),
        Written::Atomic(body) => StepKind::Atomic(block(from, body)?),
        Written::Send { .. } | Written::Request(_) => {
            StepKind::Statement(statement(from, written)?)
        }
        other => StepKind::Branch(branching(from, other, steps)?),
    };
    Some(Step { kind, span: from.span(written.loc) })
}

fn assignment(from: &CheckedItem, mut target: ExprId, value: Option<ExprId>) -> Option<Assignment> {
    let mut fields = Vec::new();
    while let ast::ExprKind::Member { owner, name } = &from.tree[target].kind {
        let Meaning::Field(_, position) = from.meaning(name)? else { return None };
        fields.insert(0, position);
        target = *owner;
    }
    Some(Assignment {
        variable: mention(from, Kind::Variable, target)?,
        fields,
        value: if_any(from, value)?,
    })
}

fn each_of<T>(from: &CheckedItem, each: &ast::Loop, inner: Body<T>) -> Option<Loop<T>> {
    Some(Loop { binders: binders(from, &each.binders)?, body: inner(from, &each.body)? })
}

fn branching<T>(from: &CheckedItem, written: &Written, inner: Body<T>) -> Option<Branching<T>> {
    let last = |otherwise: &Option<_>| optional(otherwise.as_ref(), |it| inner(from, it));
    let branches = |ast::Arms { arms, otherwise }: &ast::Arms| {
        let arms = each(arms, |(head, body)| Some((expr(from, *head)?, inner(from, body)?)))?;
        Some(Arms { arms, otherwise: last(otherwise)? })
    };
    Some(match written {
        Written::If(arms) => Branching::If(branches(arms)?),
        Written::Choose(arms) => Branching::Choose(branches(arms)?),
        Written::Random(arms) => Branching::Random(branches(arms)?),
        Written::RandomValue(each, weight) => {
            Branching::RandomValue(each_of(from, each, inner)?, if_any(from, *weight)?)
        }
        Written::Maybe(body) => Branching::Maybe(inner(from, body)?),
        Written::ChooseValue(each, otherwise) => {
            Branching::ChooseValue(each_of(from, each, inner)?, last(otherwise)?)
        }
        _ => return None,
    })
}
