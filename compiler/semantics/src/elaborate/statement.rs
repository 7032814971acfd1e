//! Statements, and the steps of plans.

use agentc_syntax::ast::{self, StatementKind as Written};

use super::expr::{all, expr, if_any, invocation, mention, values};
use super::{CheckedItem, each, optional};
use crate::outline::Kind;
use crate::typed::{Arms, Block, Loop, ProcedureId, Statement, StatementKind, Step, StepKind};

pub(super) fn block(from: &CheckedItem, block: &ast::Block) -> Option<Block> {
    let one = |it: &ast::Statement| {
        Some(Statement { kind: statement(from, &it.kind)?, span: from.span(it.loc) })
    };
    Some(Block { statements: each(&block.statements, one)?, span: from.span(block.loc) })
}

pub(super) fn steps(from: &CheckedItem, block: &ast::Block) -> Option<Block<Step>> {
    let one =
        |it: &ast::Statement| Some(Step { kind: step(from, &it.kind)?, span: from.span(it.loc) });
    Some(Block { statements: each(&block.statements, one)?, span: from.span(block.loc) })
}

fn statement(from: &CheckedItem, written: &Written) -> Option<StatementKind> {
    let last = |otherwise: &Option<_>| optional(otherwise.as_ref(), |it| block(from, it));
    let branches = |arms: &[(ast::ExprId, ast::Block)], otherwise| {
        let arms = each(arms, |(head, body)| Some((expr(from, *head)?, block(from, body)?)))?;
        Some(Arms { arms, otherwise: last(otherwise)? })
    };
    let over = |name, domain, body| {
        Some(Loop {
            name: from.name(name),
            values: values(from, domain)?,
            body: block(from, body)?,
        })
    };
    Some(match written {
        &Written::Assign { target, value } => {
            StatementKind::Assign(mention(from, Kind::Variable, target)?, if_any(from, value)?)
        }
        Written::Let { name, value } => StatementKind::Let(from.name(name), expr(from, *value)?),
        Written::Call(call) => StatementKind::Call(
            ProcedureId(from.declared(&call.name)?.1),
            all(from, &call.arguments)?,
        ),
        Written::If { arms, otherwise } => StatementKind::If(branches(arms, otherwise)?),
        Written::Choose { arms, otherwise } => StatementKind::Choose(branches(arms, otherwise)?),
        Written::Random { arms, otherwise } => StatementKind::Random(branches(arms, otherwise)?),
        Written::For { name, domain, body } => StatementKind::For(over(name, domain, body)?),
        Written::Maybe(body) => StatementKind::Maybe(block(from, body)?),
        Written::ChooseValue { name, domain, filter, body, otherwise } => {
            let (each, filter) = (over(name, domain, body)?, if_any(from, *filter)?);
            StatementKind::ChooseValue { each, filter, otherwise: last(otherwise)? }
        }
        Written::Do(action) => StatementKind::Do(invocation(from, Kind::Action, action)?),
        _ => return None,
    })
}

fn step(from: &CheckedItem, written: &Written) -> Option<StepKind> {
    Some(match *written {
        Written::Assign { target, value } => {
            StepKind::Assign(mention(from, Kind::Variable, target)?, if_any(from, value)?)
        }
        Written::Do(ref action) => StepKind::Do(invocation(from, Kind::Action, action)?),
        Written::Achieve { ref goal, until, unless } => {
            let (until, unless) = (if_any(from, until)?, if_any(from, unless)?);
            StepKind::Achieve { goal: invocation(from, Kind::Plan, goal)?, until, unless }
        }
        Written::Test(condition) => StepKind::Test(expr(from, condition)?),
        Written::Await(condition) => StepKind::Await(expr(from, condition)?),
        Written::Parallel(ref branches) => {
            StepKind::Parallel(each(branches, |it| steps(from, it))?)
        }
        _ => return None,
    })
}
