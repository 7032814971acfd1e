//! Expressions that read reals, as terms of a tape. An open real is [`Term::UNKNOWN`].

use agentc_rules::{
    Elementary, Evaluate, Expr, ExprId, Exprs, Memo, Model, Number, Sort, Unary, VarId,
    nearest_double,
};
use agentc_tape::{Operator, Tape, Term};

use super::partial::Partial;

/// The error is a finite variable whose values must be tried first.
pub(super) type Reading = Result<Term, VarId>;

pub(super) struct Terms<'a> {
    model: &'a Model,
    state: &'a Partial,
    tape: &'a mut Tape,
    /// The last open real that was read.
    lacking: &'a mut Option<VarId>,
    memo: Memo<Reading>,
}

impl<'a> Terms<'a> {
    pub fn new(
        model: &'a Model,
        state: &'a Partial,
        tape: &'a mut Tape,
        lacking: &'a mut Option<VarId>,
    ) -> Self {
        Self { model, state, tape, lacking, memo: Memo::default() }
    }

    /// The logarithm of a weight. That of a softmax is right even where the weight underflows.
    pub fn logarithm(&mut self, weight: ExprId) -> Reading {
        let exprs = &self.model.exprs;
        match exprs[weight] {
            Expr::Divide(above, below)
                if let Expr::Unary(Unary::Elementary(Elementary::Exp), exponent) = exprs[above] =>
            {
                let (exponent, below) = (self.value(exponent)?, self.logarithm(below)?);
                Ok(self.tape.binary(Operator::Subtract, exponent, below))
            }
            _ => self.value(weight).map(|weight| self.tape.unary(Operator::Log, weight)),
        }
    }

    fn apply(&mut self, operator: Operator, a: ExprId, b: ExprId) -> Reading {
        let (a, b) = (self.value(a)?, self.value(b)?);
        Ok(self.tape.binary(operator, a, b))
    }

    fn variable(&mut self, var: VarId, held: Option<i64>) -> Term {
        let term = held.map_or(Term::UNKNOWN, Term);
        if term == Term::UNKNOWN {
            *self.lacking = Some(var);
        }
        term
    }

    fn arithmetic(&mut self, id: ExprId, node: &Expr) -> Reading {
        let exprs = &self.model.exprs;
        match *node {
            Expr::Real(ref value) => Ok(Term::known(nearest_double(value))),
            Expr::Var(var) => Ok(self.variable(var, self.state.get(var))),
            Expr::Before(var) => {
                Ok(self.variable(var, self.state.before.get(var.index()).copied()))
            }
            Expr::Local(local) => Ok(match self.state.locals.get(local.index()) {
                Some(Number::Int(held)) if self.model.is_inexact(id) => Term(*held),
                Some(Number::Int(value)) => Term::known(*value as f64),
                Some(Number::Real(value)) => Term::known(nearest_double(value)),
                None => Term::ZERO,
            }),
            Expr::Equal(a, b) => self.apply(Operator::Equal, a, b),
            Expr::Less(a, b) => self.apply(Operator::Less, a, b),
            Expr::Multiply(a, b) => self.apply(Operator::Multiply, a, b),
            Expr::Divide(a, b) => self.apply(Operator::Divide, a, b),
            Expr::Min(a, b) => self.apply(Operator::Min, a, b),
            Expr::Max(a, b) => self.apply(Operator::Max, a, b),
            Expr::Pow(a, b) => self.apply(Operator::Pow, a, b),
            // The subtraction would round to 0 long before this does.
            Expr::Sum(ref all) if let Some(odds) = complemented_logistic(exprs, all) => {
                let against = self.value(odds).map(|odds| unary(self.tape, Unary::Negate, odds))?;
                Ok(unary(self.tape, LOGISTIC, against))
            }
            Expr::Sum(ref all) => all.iter().try_fold(Term::ZERO, |total, &part| {
                let (operator, part) = match exprs[part] {
                    Expr::Unary(Unary::Negate, negated) => (Operator::Subtract, negated),
                    _ => (Operator::Add, part),
                };
                self.value(part).map(|part| self.tape.binary(operator, total, part))
            }),
            Expr::Div(a, b) | Expr::Mod(a, b) => {
                let (a, b, tape) = (self.value(a)?, self.value(b)?, &mut *self.tape);
                let size = tape.unary(Operator::Abs, b);
                let ratio = tape.binary(Operator::Divide, a, size);
                let times = tape.unary(Operator::Floor, ratio);
                let multiple = tape.binary(Operator::Multiply, times, size);
                Ok(match node {
                    Expr::Div(..) => tape.binary(Operator::Divide, multiple, b),
                    _ => tape.binary(Operator::Subtract, a, multiple),
                })
            }
            Expr::Unary(operator, a) => self.value(a).map(|a| unary(self.tape, operator, a)),
            Expr::Bool(_)
            | Expr::Int(_)
            | Expr::Not(_)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::If(..)
            | Expr::Select(..) => self.value(id),
        }
    }

    /// For a connective or a selection whose condition depends on a param or an unknown.
    fn either_way(&mut self, id: ExprId) -> Reading {
        match &self.model.exprs[id] {
            Expr::Not(a) => self.value(*a).map(|a| self.tape.not(a)),
            Expr::And(all) => all.iter().try_fold(Term::ONE, |so_far, &a| {
                self.value(a).map(|a| self.tape.binary(Operator::Mask, so_far, a))
            }),
            Expr::Or(all) => all.iter().try_fold(Term::ZERO, |so_far, &a| {
                self.value(a).map(|a| self.tape.select(so_far, Term::ONE, a))
            }),
            Expr::If(condition, a, b) => {
                let (condition, a, b) = (self.value(*condition)?, self.value(*a)?, self.value(*b)?);
                Ok(self.tape.select(condition, a, b))
            }
            Expr::Select(position, entries) => {
                let (position, first) = (self.value(*position)?, self.value(entries[0])?);
                (1..).zip(&entries[1..]).try_fold(first, |others, (at, &entry)| {
                    let is_here =
                        self.tape.binary(Operator::Equal, position, Term::known(f64::from(at)));
                    self.value(entry).map(|entry| self.tape.select(is_here, entry, others))
                })
            }
            _ => Ok(Term::UNKNOWN),
        }
    }
}

const LOGISTIC: Unary = Unary::Elementary(Elementary::Logistic);

/// The `z` of `1 - logistic(z)`.
fn complemented_logistic(exprs: &Exprs, parts: &[ExprId]) -> Option<ExprId> {
    let &[a, b] = parts else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(one, other)| {
        let Expr::Unary(Unary::Negate, taken) = exprs[other] else { return None };
        let Expr::Unary(LOGISTIC, odds) = exprs[taken] else { return None };
        (exprs.as_int(one) == Some(1)).then_some(odds)
    })
}

fn unary(tape: &mut Tape, operator: Unary, a: Term) -> Term {
    match operator {
        Unary::Negate => tape.binary(Operator::Subtract, Term::ZERO, a),
        Unary::Abs => tape.unary(Operator::Abs, a),
        Unary::Floor => tape.unary(Operator::Floor, a),
        Unary::Ceil => [Unary::Negate, Unary::Floor, Unary::Negate]
            .into_iter()
            .fold(a, |a, step| unary(tape, step, a)),
        Unary::Round => tape.unary(Operator::Round, a),
        Unary::Elementary(function) => tape.unary(Operator::Elementary(function), a),
        Unary::Clamp { min, max } => {
            let raised = tape.binary(Operator::Max, a, Term::known(min as f64));
            tape.binary(Operator::Min, raised, Term::known(max as f64))
        }
    }
}

impl<'a> Evaluate<'a, Reading> for Terms<'a> {
    /// The open variable, unless the doubt is about a real.
    type Doubt = Option<VarId>;

    fn exprs(&self) -> &'a Exprs {
        &self.model.exprs
    }

    fn memo(&mut self) -> &mut Memo<Reading> {
        &mut self.memo
    }

    fn whole(value: i64) -> Reading {
        Ok(Term::known(value as f64))
    }

    fn settle(&mut self, id: ExprId) -> Result<i64, Option<VarId>> {
        if !self.model.is_inexact(id) {
            return self.state.read(self.model, id).map_err(Some);
        }
        self.value(id)?.value().map(|value| value as i64).ok_or(None)
    }

    fn in_doubt(&mut self, id: ExprId, doubt: Option<VarId>) -> Reading {
        doubt.map_or_else(|| self.either_way(id), Err)
    }

    fn operate(&mut self, id: ExprId, node: &'a Expr) -> Reading {
        if self.model.is_inexact(id) || self.model.exprs.sort(id) == Sort::Real {
            self.arithmetic(id, node)
        } else {
            self.state.read(self.model, id).and_then(Self::whole)
        }
    }
}
