//! Times, and formulas with time variables.

use agentc_rules::{ExprId, Term, Ttl};
use agentc_semantics::typed::{
    Comparison, Expr, ExprKind, Operator, OverTime, Quantifier, Times, Ty, Values,
};

use crate::expr::{self, call, constant};
use crate::time::moments::{self, NOW, START, not, shifted};
use crate::time::{Here, past, settle, unfold};
use crate::{Binding, Context, Fallible, OutOfPlace, Scope};

impl<'p> Here<'_, 'p> {
    pub fn compare(&mut self, comparison: Comparison, [a, b]: &'p [Expr; 2]) -> Fallible<ExprId> {
        self.statement(|here| {
            let (a, b) = (here.time(a)?, here.time(b)?);
            Ok(match comparison {
                Comparison::Equal => between(b, a, b),
                Comparison::NotEqual => not(between(b, a, b)),
                Comparison::Less => Ttl::AtMost(shifted(a, 1), b),
                Comparison::LessOrEqual => Ttl::AtMost(a, b),
                Comparison::Greater => Ttl::AtMost(shifted(b, 1), a),
                Comparison::GreaterOrEqual => Ttl::AtMost(b, a),
            })
        })
    }

    pub fn membership(&mut self, time: &'p Expr, values: &'p Values) -> Fallible<ExprId> {
        self.statement(|here| {
            let time = here.time(time)?;
            Ok(match values {
                Values::Type(_) => Ttl::AtMost(START, time),
                Values::Range(ends) => between(here.time(&ends[0])?, time, here.time(&ends[1])?),
                Values::Set(all) => {
                    let equal = |each| here.time(each).map(|each| between(each, time, each));
                    Ttl::Or(all.iter().map(equal).collect::<Fallible<_>>()?)
                }
            })
        })
    }

    pub fn at(&mut self, [p, time]: &'p [Expr; 2]) -> Fallible<ExprId> {
        self.statement(|here| {
            let (value, time) = (past::remembered(here.cx, p, here.scope)?, here.time(time)?);
            Ok(moments::at(&unfold::ttl(here.cx, value, here.span)?, time))
        })
    }

    /// A `forall` with no last time, as in a behaviour's long form, makes its variable the `now` of its body.
    pub fn quantified(&mut self, written: &'p OverTime) -> Fallible<ExprId> {
        let OverTime { quantifier, name, over, body } = written;
        let universal = match quantifier {
            Quantifier::Forall => true,
            Quantifier::Exists => false,
            Quantifier::Count | Quantifier::Sum | Quantifier::Min | Quantifier::Max => {
                return OutOfPlace::CountOverTime.at(self.span);
            }
        };
        self.statement(|here| {
            let (from, to) = here.bounds(over)?;
            let (time, term) = here.cx.formulas.time_variables.fresh();
            let moves_now = universal && to.is_none();
            let lower = if moves_now { past::remembered } else { expr::formula };
            let value = lower(here.cx, body, &here.scope.bind(name, Binding::Time(term)))?;
            settle::refuse_fleeting(here.cx, value, here.span)?;
            let body = unfold::ttl(here.cx, value, here.span)?;
            let body = if moves_now { moments::at(&body, term) } else { body };
            let exists = |body| Ttl::Exists { time, from, to, body: Box::new(body) };
            Ok(if universal { not(exists(not(body))) } else { exists(body) })
        })
    }

    /// The first and the last of the times.
    pub fn bounds(&mut self, times: &'p Times) -> Fallible<(Option<Term>, Option<Term>)> {
        Ok(match times {
            Times::In(Values::Type(_)) => (None, None),
            Times::In(Values::Range(ends)) => {
                (Some(self.time(&ends[0])?), Some(self.time(&ends[1])?))
            }
            Times::In(Values::Set(_)) | Times::Compared(Comparison::NotEqual, _) => {
                return OutOfPlace::TimeBinder.at(self.span);
            }
            Times::Compared(comparison, bound) => {
                let bound = self.time(bound)?;
                match comparison {
                    Comparison::Less => (None, Some(shifted(bound, -1))),
                    Comparison::LessOrEqual => (None, Some(bound)),
                    Comparison::Greater => (Some(shifted(bound, 1)), None),
                    Comparison::GreaterOrEqual => (Some(bound), None),
                    Comparison::Equal | Comparison::NotEqual => (Some(bound), Some(bound)),
                }
            }
        })
    }

    fn time(&mut self, time: &'p Expr) -> Fallible<Term> {
        term(self.cx, time, self.scope)
    }

    /// The stand-in for a statement.
    fn statement(
        &mut self,
        make: impl FnOnce(&mut Here<'_, 'p>) -> Fallible<Ttl>,
    ) -> Fallible<ExprId> {
        self.across_ticks(|here| make(here).and_then(|statement| here.timed(statement)))
    }
}

pub fn term<'p>(cx: &mut Context<'p>, time: &'p Expr, scope: &Scope<'p>) -> Fallible<Term> {
    let (program, not_a_time) = (cx.program, || OutOfPlace::NotATime.at(time.span));
    match time.bare() {
        _ if time.ty == Ty::Int => Ok(shifted(START, constant::int(cx, time, scope)?)),
        ExprKind::Now => Ok(NOW),
        ExprKind::Arithmetic(first, rest) => {
            let (mut base, mut offset) = (None, 0_i64);
            let rest = rest.iter().map(|(operator, operand)| (*operator, operand));
            for (operator, operand) in std::iter::once((Operator::Add, &**first)).chain(rest) {
                match operator {
                    Operator::Add if operand.ty == Ty::Time && base.is_none() => {
                        base = Some(term(cx, operand, scope)?)
                    }
                    Operator::Add => {
                        offset = offset.saturating_add(constant::int(cx, operand, scope)?)
                    }
                    Operator::Subtract => {
                        offset = offset.saturating_sub(constant::int(cx, operand, scope)?)
                    }
                    _ => return not_a_time(),
                }
            }
            base.map_or_else(not_a_time, |base| Ok(shifted(base, offset)))
        }
        ExprKind::Bound(binder) => match scope.binding(*binder) {
            Some(Binding::Time(term)) => Ok(*term),
            Some(Binding::Argument(argument, caller)) => term(cx, argument, caller),
            _ => not_a_time(),
        },
        ExprKind::Def(it) => {
            let inner = call::def_scope(cx, it, scope.owner, scope);
            cx.nested(time.span, |cx| term(cx, &program[it.def].body, &inner))
        }
        _ => not_a_time(),
    }
}

fn between(low: Term, time: Term, high: Term) -> Ttl {
    Ttl::And(vec![Ttl::AtMost(low, time), Ttl::AtMost(time, high)])
}
