//! Constant propagation.

use agentc_rules::{Expr, ExprId, VarId};

use crate::{Branch, Op, Requirement, Takes, Terms};

/// The same program for runs that start with the `known` values, which are indexed by slot. The choices
/// that have two or more options are unchanged.
pub fn propagate(terms: &mut Terms, ops: &[&Op], known: Vec<Option<i64>>) -> Vec<Op> {
    Propagator { terms, known, learns: true, trail: Vec::new() }.run(ops.iter().copied())
}

/// The same, but it learns nothing from assignments, so each is still read where it was.
pub fn specialise(terms: &mut Terms, ops: &[Op], known: Vec<Option<i64>>) -> Vec<Op> {
    Propagator { terms, known, learns: false, trail: Vec::new() }.run(ops.iter())
}

struct Propagator<'a> {
    terms: &'a mut Terms,
    known: Vec<Option<i64>>,
    learns: bool,
    /// Each write, with what was known before it.
    trail: Vec<(VarId, Option<i64>)>,
}

impl Propagator<'_> {
    fn run<'o>(&mut self, ops: impl ExactSizeIterator<Item = &'o Op>) -> Vec<Op> {
        let mut result = Vec::with_capacity(ops.len());
        ops.for_each(|op| self.op(op, &mut result));
        result
    }

    fn op(&mut self, op: &Op, out: &mut Vec<Op>) {
        match op {
            Op::Assign(var, value) => {
                let value = self.fold(*value);
                let constant = self.terms.exprs.as_int(value).filter(|_| self.learns);
                if constant.is_none() || constant != self.known[var.index()] {
                    self.write(*var, constant);
                    out.push(Op::Assign(*var, value));
                }
            }
            Op::Any(var, _) => {
                self.write(*var, None);
                out.push(op.clone());
            }
            Op::Assume(condition) => out.extend(self.unless_true(*condition).map(Op::Assume)),
            Op::Require(check) => {
                let Some(holds) = self.unless_true(check.holds) else { return };
                let offender = check.offender.map(|offender| self.fold(offender));
                out.push(Op::Require(Requirement {
                    holds,
                    offender,
                    ending: check.ending.clone(),
                }));
            }
            Op::Forget(_) => {}
            Op::Branch(branch) => self.branch(branch, out),
        }
    }

    fn unless_true(&mut self, condition: ExprId) -> Option<ExprId> {
        Some(self.fold(condition)).filter(|&condition| condition != ExprId::TRUE)
    }

    fn write(&mut self, var: VarId, value: Option<i64>) {
        self.trail.push((var, std::mem::replace(&mut self.known[var.index()], value)));
    }

    fn branch(&mut self, branch: &Branch, out: &mut Vec<Op>) {
        let mut open: Vec<(ExprId, &[Op])> = Vec::new();
        let mut otherwise = &branch.otherwise[..];
        for (guard, body) in &branch.arms {
            match (self.fold(*guard), branch.takes) {
                (guard, _) if self.terms.exprs.as_int(guard) == Some(0) => {}
                (ExprId::TRUE, Takes::First) => {
                    otherwise = body;
                    break;
                }
                (ExprId::TRUE, Takes::Any | Takes::Only(_)) => {
                    otherwise = &[];
                    open.push((ExprId::TRUE, body));
                }
                (guard, _) => open.push((guard, body)),
            }
        }
        match open[..] {
            [] => otherwise.iter().for_each(|op| self.op(op, out)),
            [(ExprId::TRUE, body)] => body.iter().for_each(|op| self.op(op, out)),
            _ => {
                let mut written = Vec::new();
                let mut body = |ops: &[Op]| self.possibly(ops, &mut written);
                let arms = open.into_iter().map(|(guard, ops)| (guard, body(ops))).collect();
                let otherwise = body(otherwise);
                written.into_iter().for_each(|var| self.write(var, None));
                out.push(Op::Branch(Branch { arms, otherwise, ..*branch }));
            }
        }
    }

    /// A block that may not run, so what it teaches is undone.
    fn possibly(&mut self, ops: &[Op], written: &mut Vec<VarId>) -> Vec<Op> {
        let start = self.trail.len();
        let result = self.run(ops.iter());
        for (var, old) in self.trail.drain(start..).rev() {
            self.known[var.index()] = old;
            written.push(var);
        }
        result
    }

    /// The value of a constant, a known variable or its negation.
    fn evident(&self, id: ExprId) -> Option<i64> {
        match self.terms.exprs[id] {
            Expr::Var(var) => self.known[var.index()],
            Expr::Not(inner) => self.evident(inner).map(|value| 1 - value),
            _ => self.terms.exprs.as_int(id),
        }
    }

    fn fold(&mut self, id: ExprId) -> ExprId {
        let exprs = &self.terms.exprs;
        if exprs.is_constant(id) {
            return id;
        }
        if matches!(&exprs[id], Expr::And(all) if all.iter().any(|&part| self.evident(part) == Some(0)))
        {
            return ExprId::FALSE;
        }
        if let Some(value) = self.evident(id) {
            let sort = exprs.sort(id);
            return self.terms.exprs.value(value, sort);
        }
        let known = &self.known;
        if self.terms.reads(id).iter().all(|var| known[var.index()].is_none()) {
            return id;
        }
        self.terms.exprs.substitute(id, |exprs, leaf| match exprs[leaf] {
            Expr::Var(var) => {
                known[var.index()].map_or(leaf, |value| exprs.value(value, exprs.sort(leaf)))
            }
            _ => leaf,
        })
    }
}
