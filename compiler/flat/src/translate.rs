//! From statements to operations. The two forms differ only in what becomes of locals, `before` and weights.

use agentc_rules::{Check, Expr, ExprId, Exprs, LocalId, Statement};

use crate::{Branch, Op, Requirement, Site, Takes};

pub trait Translate {
    /// One of the model's expressions, over slots.
    fn expr(&mut self, id: ExprId) -> ExprId;

    fn define(&mut self, local: LocalId, value: ExprId, ops: &mut Vec<Op>);

    fn requirement(&mut self, check: &Check) -> Requirement;

    /// How a `random` takes its arms, whose guards are these weights unless it changes them.
    fn draw(&mut self, weights: &mut [ExprId]) -> Takes;

    /// Is told of each statement, in the order of writing.
    fn begin(&mut self) {}

    fn block(&mut self, block: &[Statement]) -> Vec<Op> {
        let mut ops = Vec::new();
        block.iter().for_each(|statement| self.statement(statement, &mut ops));
        ops
    }

    fn statement(&mut self, statement: &Statement, ops: &mut Vec<Op>) {
        self.begin();
        let (arms, otherwise) = statement.branches();
        let mut guards = Vec::from_iter(arms.iter().map(|arm| self.expr(arm.guard)));
        let (takes, site) = match *statement {
            Statement::Assign { var, value, .. } => {
                return ops.push(Op::Assign(var, self.expr(value)));
            }
            Statement::Any { var, span } => return ops.push(Op::Any(var, Site(span))),
            Statement::Let { local, value } => return self.define(local, value, ops),
            Statement::Require(ref check) => return ops.push(Op::Require(self.requirement(check))),
            Statement::Assume(holds) => return ops.push(Op::Assume(self.expr(holds))),
            Statement::Note(_) => return,
            Statement::If { .. } => (Takes::First, Site::default()),
            Statement::Choose { span, .. } => (Takes::Any, Site(span)),
            Statement::Random { span, .. } => (self.draw(&mut guards), Site(span)),
        };
        let arms = guards.into_iter().zip(arms.iter().map(|arm| self.block(&arm.body))).collect();
        ops.push(Op::Branch(Branch { takes, arms, otherwise: self.block(otherwise), site }));
    }
}

/// For each expression, whether it reads a local or `before`.
pub(crate) fn needing_slots(exprs: &Exprs) -> Vec<bool> {
    exprs.containing(|node, _| matches!(node, Expr::Local(_) | Expr::Before(_)))
}
