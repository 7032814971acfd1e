//! Runs the statements that read or write reals.
//!
//! Where a condition depends on a param, both branches are taken, and each way's weight is 0 unless
//! the condition is as that way supposes.

use std::sync::Arc;

use agentc_base::Span;
use agentc_rules::{
    Arm, Check, Evaluate, ExprId, Fault, Number, Statement, VarId, exactly, show_roughly,
};
use agentc_tape::{Operator, Term};

use super::execute::{Executor, Stuck, Taken, Way};
use super::partial::Partial;
use super::terms::Terms;

impl Executor<'_> {
    pub fn is_inexact(&self, statement: &Statement) -> bool {
        let model = self.model;
        matches!(statement, Statement::Assign { var, .. } if model[*var].domain.is_real())
            || !model.inexact.is_empty() && statement.exprs().any(|id| model.is_inexact(id))
    }

    pub fn terms<'a>(&'a mut self, state: &'a Partial) -> Terms<'a> {
        Terms::new(self.model, state, &mut self.reals.tape, &mut self.reals.lacking)
    }

    pub fn step_inexactly(
        &mut self,
        statement: &Statement,
        ways: &mut Vec<Way>,
    ) -> Result<(), Stuck> {
        let read = |this: &mut Self, state: &Partial| {
            let (mut terms, mut all, mut outcome) = (this.terms(state), Vec::new(), Ok(()));
            statement.exprs().for_each(|id| {
                let term = match statement {
                    Statement::If { .. } if all.last() == Some(&Term::ONE) => return,
                    Statement::Random { .. } => terms.logarithm(id),
                    _ => terms.value(id),
                };
                outcome = outcome.and(term.map(|term| all.push(term)));
            });
            outcome.map(|()| all)
        };
        self.each_read(ways, read, |this, way, terms, out| this.apply(statement, way, &terms, out))
    }

    /// Replaces each way by what `go_on` makes of it, once `read` succeeds on it.
    pub fn each_read<T>(
        &mut self,
        ways: &mut Vec<Way>,
        read: impl Fn(&mut Self, &Partial) -> Result<T, VarId>,
        go_on: impl Fn(&mut Self, Way, T, &mut Vec<Way>) -> Result<(), Stuck>,
    ) -> Result<(), Stuck> {
        let mut pending = std::mem::take(ways);
        pending.reverse();
        while let Some(way) = pending.pop() {
            match read(self, &way.state) {
                Ok(found) => go_on(self, way, found, ways)?,
                Err(var) => {
                    let at = pending.len();
                    pending.push(way);
                    self.split(&mut pending, at, var)?;
                }
            }
            self.check_room(ways.len() as u64, false)?;
        }
        Ok(())
    }

    fn apply(
        &mut self,
        statement: &Statement,
        mut way: Way,
        terms: &[Term],
        out: &mut Vec<Way>,
    ) -> Result<(), Stuck> {
        let (arms, otherwise) = statement.branches();
        match *statement {
            Statement::Assign { var, span, .. } => {
                return self.store(way, var, terms[0], span, out);
            }
            Statement::Let { local, .. } => way.state.bind(local, Number::Int(terms[0].0)),
            Statement::Require(ref check) if terms[0] == Term::ZERO => {
                let fault = self.worded(check, &way.state);
                self.faulted.push((way.state, fault));
                return Ok(());
            }
            Statement::Require(ref check) if ![Term::ONE, Term::UNKNOWN].contains(&terms[0]) => {
                let weight = if self.reals.has_guessed { way.weight } else { Term::ZERO };
                self.reals.requirements.push(([terms[0], weight], check.fault.clone()));
            }
            Statement::Require(_) | Statement::Any { .. } | Statement::Note(_) => {}
            Statement::Assume(_) => {
                out.extend(self.supposing(way, terms[0]));
                return Ok(());
            }
            Statement::If { .. } => {
                return self.conditional(&arms[..terms.len()], terms, otherwise, way, out);
            }
            Statement::Choose { .. } => {
                let tape = &mut self.reals.tape;
                let is_closed =
                    terms.iter().fold(Term::ONE, |all, &guard| tape.select(guard, Term::ZERO, all));
                let bodies = statement.bodies().zip(terms.iter().chain([&is_closed]));
                let open = bodies.enumerate().filter(|(_, (_, guard))| **guard != Term::ZERO);
                let taken = open.map(|(at, (body, &guard))| (at, body, self.gate(guard))).collect();
                return self.follow(statement, taken, way, out);
            }
            Statement::Random { span, .. }
                if terms
                    .iter()
                    .any(|it| it.value().is_some_and(|it| it.is_nan() || it == f64::INFINITY)) =>
            {
                self.faulted.push((way.state, Fault::no_double("a weight", span).into()));
                return Ok(());
            }
            Statement::Random { .. } => {
                let all = arms
                    .iter()
                    .zip(terms)
                    .enumerate()
                    .map(|(at, (arm, &chance))| -> Taken<'_> { (at, &arm.body, chance) });
                let taken =
                    all.filter(|(.., chance)| chance.value() != Some(f64::NEG_INFINITY)).collect();
                return self.follow(statement, taken, way, out);
            }
        }
        out.push(way);
        Ok(())
    }

    /// A finite variable gets each value that the term may have, in a way of its own.
    pub fn store(
        &mut self,
        mut way: Way,
        var: VarId,
        term: Term,
        span: Span,
        out: &mut Vec<Way>,
    ) -> Result<(), Stuck> {
        let variable = &self.model[var];
        match (term.value(), variable.domain.is_real()) {
            (Some(value), true) if !value.is_finite() => {
                self.faulted.push((
                    way.state,
                    Fault::no_double(&format!("the value for `{}`", variable.name), span).into(),
                ));
                return Ok(());
            }
            (_, true) => {
                way.state.put(self.model, var, Some(term.0).filter(|_| term != Term::UNKNOWN))
            }
            (Some(value), false) => way.state.set(var, value as i64),
            (None, false) => {
                self.check_room(variable.domain.size(), true)?;
                for value in variable.domain.values() {
                    let is_value =
                        self.reals.tape.binary(Operator::Equal, term, Term::known(value as f64));
                    way.state.set(var, value);
                    out.extend(self.supposing(way.clone(), is_value));
                }
                return Ok(());
            }
        }
        out.push(way);
        Ok(())
    }

    fn gate(&mut self, condition: Term) -> Term {
        self.reals.has_guessed |= condition.value().is_none();
        self.reals.tape.unary(Operator::Gate, condition)
    }

    fn supposing(&mut self, way: Way, condition: Term) -> Option<Way> {
        let gate = self.gate(condition);
        (condition != Term::ZERO)
            .then(|| Way { weight: self.reals.tape.binary(Operator::Add, way.weight, gate), ..way })
    }

    /// Two ways through the branches that differ only in their reals become one again.
    fn conditional(
        &mut self,
        arms: &[Arm],
        guards: &[Term],
        otherwise: &[Statement],
        way: Way,
        out: &mut Vec<Way>,
    ) -> Result<(), Stuck> {
        let at = guards.iter().position(|guard| *guard != Term::ZERO);
        let (guard, body) =
            at.map_or((Term::ONE, otherwise), |at| (guards[at], &arms[at].body[..]));
        let mut others = Vec::new();
        if let Some(at) = at.filter(|_| guard != Term::ONE) {
            let fails = self.reals.tape.not(guard);
            if let Some(way) = self.supposing(way.clone(), fails) {
                self.conditional(&arms[at + 1..], &guards[at + 1..], otherwise, way, &mut others)?;
            }
        }
        let mut taken = Vec::from_iter(self.supposing(way, guard));
        self.run(body, &mut taken)?;
        for way in &mut taken {
            let is_like = |other: &Way| {
                other.course == way.course && other.state.is_like(self.model, &way.state)
            };
            if let Some(other) = others.iter().position(is_like).map(|at| others.remove(at)) {
                let tape = &mut self.reals.tape;
                way.state
                    .blend(self.model, &other.state, |own, other| tape.select(guard, own, other));
                (way.weight, way.drawn) = (
                    tape.binary(Operator::AddLogs, way.weight, other.weight),
                    way.drawn.max(other.drawn),
                );
            }
        }
        out.extend(taken.into_iter().chain(others));
        Ok(())
    }

    /// The fault with its offender's value, which the exact evaluator could not read.
    fn worded(&mut self, check: &Check, state: &Partial) -> Arc<Fault> {
        let show =
            |offender: ExprId| match self.terms(state).value(offender).ok().and_then(Term::value) {
                Some(value) if value.is_finite() => show_roughly(&exactly(value)),
                _ => "a value".to_owned(),
            };
        Arc::new(Fault { message: check.fault.describe(show), offender: None, ..*check.fault })
    }
}
