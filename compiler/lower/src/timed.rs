//! Formulas with time variables, on their way to [`Ttl`].

use std::rc::Rc;

use agentc_base::{Code, Span};
use agentc_rules::{Expr, ExprId, Formula, Moment, Sort, Temporal, Term, Ttl};
use agentc_semantics::{Builtin, Target, Ty};
use agentc_syntax::ast::{self, Binder, Comparison, ExprKind, Operator, Quantifier};
use rustc_hash::FxHashMap;

use super::call::Reference;
use super::memory::Origin;
use super::scope::{Binding, Context, Reader, Scope};
use super::symbols::Declared;
use super::traits::Traits;
use super::{Fallible, Lowerer, StandIn, error, misplaced, ttl};

pub(super) const NOW: Term = Term { base: Moment::Now, offset: 0 };
const START: Term = Term { base: Moment::Start, offset: 0 };

#[derive(Default)]
pub(super) struct Times {
    variables: u32,
    /// Words for the conditions that statements read.
    words: FxHashMap<ExprId, String>,
    /// The condition that each compiled stand-in became.
    settled: FxHashMap<ExprId, ExprId>,
}

pub(super) fn is_time(domain: &ast::Domain, scope: &Scope<'_>) -> bool {
    match domain {
        ast::Domain::Named(name) => scope.target(name) == Some(Target::Builtin(Builtin::Time)),
        ast::Domain::Range(from, to) => scope.ty(*from) == Ty::Time || scope.ty(*to) == Ty::Time,
        ast::Domain::Set(all) => all.iter().any(|&each| scope.ty(each) == Ty::Time),
    }
}

pub(super) fn shifted(term: Term, ticks: i64) -> Term {
    Term { offset: term.offset.saturating_add(ticks), ..term }
}

pub(super) fn not(statement: Ttl) -> Ttl {
    Ttl::Not(Box::new(statement))
}

/// `statement @ time`
pub(super) fn at(statement: &Ttl, time: Term) -> Ttl {
    let moved = replaced(statement, Moment::Now, time);
    let never_negative = matches!(time, Term { base: Moment::Bound(_) | Moment::Now, offset: 0.. });
    match statement {
        Ttl::At(_, NOW) => moved,
        _ if never_negative && time.base != Moment::Now => moved,
        _ => Ttl::And(vec![Ttl::AtMost(START, time), moved]),
    }
}

pub(super) fn replaced(statement: &Ttl, moment: Moment, by: Term) -> Ttl {
    let term = |term: &Term| if term.base == moment { shifted(by, term.offset) } else { *term };
    let inner = |statement: &Ttl| replaced(statement, moment, by);
    match statement {
        Ttl::Const(value) => Ttl::Const(*value),
        Ttl::At(condition, time) => Ttl::At(*condition, term(time)),
        Ttl::AtMost(a, b) => Ttl::AtMost(term(a), term(b)),
        Ttl::Not(a) => not(inner(a)),
        Ttl::And(all) => Ttl::And(all.iter().map(inner).collect()),
        Ttl::Or(all) => Ttl::Or(all.iter().map(inner).collect()),
        Ttl::Iff(a, b) => Ttl::Iff(Box::new(inner(a)), Box::new(inner(b))),
        Ttl::Exists { time, from, to, body } => Ttl::Exists {
            time: *time,
            from: from.as_ref().map(term),
            to: to.as_ref().map(term),
            body: Box::new(inner(body)),
        },
    }
}

fn operands(statement: &Ttl) -> Vec<&Ttl> {
    match statement {
        Ttl::Const(_) | Ttl::At(..) | Ttl::AtMost(..) => Vec::new(),
        Ttl::Not(a) | Ttl::Exists { body: a, .. } => vec![a],
        Ttl::And(all) | Ttl::Or(all) => all.iter().collect(),
        Ttl::Iff(a, b) => vec![a, b],
    }
}

fn size(statement: &Ttl) -> u64 {
    1 + operands(statement).into_iter().map(size).sum::<u64>()
}

/// Whether each of its time variables is bound inside it, or is among these.
fn is_closed(statement: &Ttl, bound: &mut Vec<u32>) -> bool {
    let (terms, binds) = match statement {
        Ttl::At(_, time) => ([Some(*time), None], None),
        Ttl::AtMost(a, b) => ([Some(*a), Some(*b)], None),
        Ttl::Exists { time, from, to, .. } => ([*from, *to], Some(*time)),
        Ttl::Const(_) | Ttl::Not(_) | Ttl::And(_) | Ttl::Or(_) | Ttl::Iff(..) => {
            ([None, None], None)
        }
    };
    let (outer, free) = (
        bound.len(),
        terms
            .iter()
            .flatten()
            .any(|it| matches!(it.base, Moment::Bound(time) if !bound.contains(&time))),
    );
    bound.extend(binds);
    let closed = !free && operands(statement).into_iter().all(|operand| is_closed(operand, bound));
    bound.truncate(outer);
    closed
}

impl<'p> Lowerer<'p> {
    pub(super) fn time_variable(&mut self) -> (u32, Term) {
        self.times.variables += 1;
        (self.times.variables, Term { base: Moment::Bound(self.times.variables), offset: 0 })
    }

    pub(super) fn sometime(
        &mut self,
        from: Option<Term>,
        to: Option<Term>,
        body: impl FnOnce(&mut Self, Term) -> Ttl,
    ) -> Ttl {
        let (time, term) = self.time_variable();
        Ttl::Exists { time, from, to, body: Box::new(body(self, term)) }
    }

    pub(super) fn timed(&mut self, statement: Ttl, origin: Origin) -> Fallible<ExprId> {
        self.spend(size(&statement), origin.span)?;
        Ok(self.stand_in(StandIn::Timed(Rc::new(statement), origin)))
    }

    pub(super) fn term(&mut self, expr: ast::ExprId, scope: &Scope<'p>) -> Fallible<Term> {
        let span = scope.span_of(expr);
        let not_a_time = || {
            misplaced(
                span,
                "this time",
                "a time is a time variable or `now`, plus or minus a constant",
            )
        };
        if scope.ty(expr) == Ty::Int {
            return Ok(shifted(START, self.constant_int(expr, scope)?));
        }
        if let ExprKind::Arithmetic { first, rest } = scope.kind(expr) {
            let (mut base, mut offset) = (None, 0i64);
            for (operator, operand) in
                std::iter::once((Operator::Add, *first)).chain(rest.iter().copied())
            {
                match (operator, scope.ty(operand)) {
                    (Operator::Add, Ty::Time) if base.is_none() => {
                        base = Some(self.term(operand, scope)?)
                    }
                    (Operator::Add, _) => {
                        offset = offset.saturating_add(self.constant_int(operand, scope)?)
                    }
                    (Operator::Subtract, _) => {
                        offset = offset.saturating_sub(self.constant_int(operand, scope)?)
                    }
                    _ => return not_a_time(),
                }
            }
            return base.map_or_else(not_a_time, |base| Ok(shifted(base, offset)));
        }
        let Ok(reference) = Reference::of(expr, scope) else { return not_a_time() };
        match scope.target(reference.name) {
            Some(Target::Builtin(Builtin::Now)) => Ok(NOW),
            Some(Target::Bound(binder)) => match scope.binding(binder) {
                Some(Binding::Time(term)) => Ok(*term),
                Some(Binding::Argument(argument, caller)) => self.term(*argument, caller),
                _ => not_a_time(),
            },
            Some(Target::Declared(symbol)) => match self.symbols.get(symbol) {
                Some(Declared::Def(def, home)) => {
                    let inner =
                        self.def_scope(symbol, def, home, scope.owner, reference.arguments, scope);
                    self.nested(span, |lowerer| lowerer.term(def.body, &inner))
                }
                _ => not_a_time(),
            },
            _ => not_a_time(),
        }
    }

    /// The first and last time of a binder.
    pub(super) fn time_bounds(
        &mut self,
        binder: &Binder,
        scope: &Scope<'p>,
        span: Span,
    ) -> Fallible<(Option<Term>, Option<Term>)> {
        Ok(match binder {
            Binder::In(ast::Domain::Named(_)) => (None, None),
            Binder::In(ast::Domain::Range(from, to)) => {
                (Some(self.term(*from, scope)?), Some(self.term(*to, scope)?))
            }
            Binder::In(ast::Domain::Set(_)) | Binder::Compared(Comparison::NotEqual, _) => {
                return misplaced(
                    span,
                    "this binder",
                    "time variables range over `time`, a range, or all times before or after one",
                );
            }
            Binder::Compared(comparison, bound) => {
                let bound = self.term(*bound, scope)?;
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

    pub(super) fn compare_times(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let between =
            |low, time, high| Ttl::And(vec![Ttl::AtMost(low, time), Ttl::AtMost(time, high)]);
        self.across_ticks(context, scope.span_of(expr), |lowerer, context| {
            let statement = match scope.kind(expr) {
                ExprKind::Compare(a, comparison, b) => {
                    let (a, b) = (lowerer.term(*a, scope)?, lowerer.term(*b, scope)?);
                    match comparison {
                        Comparison::Equal => between(b, a, b),
                        Comparison::NotEqual => not(between(b, a, b)),
                        Comparison::Less => Ttl::AtMost(shifted(a, 1), b),
                        Comparison::LessOrEqual => Ttl::AtMost(a, b),
                        Comparison::Greater => Ttl::AtMost(shifted(b, 1), a),
                        Comparison::GreaterOrEqual => Ttl::AtMost(b, a),
                    }
                }
                ExprKind::In(time, domain) => {
                    let time = lowerer.term(*time, scope)?;
                    match domain {
                        ast::Domain::Named(_) => Ttl::AtMost(START, time),
                        ast::Domain::Range(from, to) => {
                            between(lowerer.term(*from, scope)?, time, lowerer.term(*to, scope)?)
                        }
                        ast::Domain::Set(all) => {
                            let equal = |&each| {
                                lowerer.term(each, scope).map(|each| between(each, time, each))
                            };
                            Ttl::Or(all.iter().map(equal).collect::<Fallible<_>>()?)
                        }
                    }
                }
                _ => return misplaced(scope.span_of(expr), "this", "compare two times"),
            };
            lowerer.timed(statement, lowerer.origin(expr, scope, context))
        })
    }

    pub(super) fn at(
        &mut self,
        expr: ast::ExprId,
        formula: ast::ExprId,
        time: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let span = scope.span_of(expr);
        self.across_ticks(context, span, |lowerer, context| {
            let (value, time) =
                (lowerer.remembered(formula, scope, context)?, lowerer.term(time, scope)?);
            let statement = at(&lowerer.ttl_of(value, span)?, time);
            lowerer.timed(statement, lowerer.origin(expr, scope, context))
        })
    }

    /// A `forall` with no last time, as in a behaviour's long form, makes its variable the `now` of its body.
    pub(super) fn over_time(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let span = scope.span_of(expr);
        let ExprKind::Quantified {
            quantifier: quantifier @ (Quantifier::Forall | Quantifier::Exists),
            name,
            binder,
            body,
        } = scope.kind(expr)
        else {
            return misplaced(
                span,
                "a count or sum over time",
                "use `times(p, n)`, which counts up to a cap",
            );
        };
        self.across_ticks(context, span, |lowerer, context| {
            let ((from, to), (time, term)) =
                (lowerer.time_bounds(binder, scope, span)?, lowerer.time_variable());
            let (inner, universal) =
                (scope.bind(name, Binding::Time(term)), *quantifier == Quantifier::Forall);
            let moves_now = universal && to.is_none();
            let value = if moves_now {
                lowerer.remembered(*body, &inner, context)?
            } else {
                lowerer.formula(*body, &inner, context)?
            };
            lowerer.refuse_fleeting(value, span)?;
            let body = lowerer.ttl_of(value, span)?;
            let body = if moves_now { at(&body, term) } else { body };
            let exists = |body| Ttl::Exists { time, from, to, body: Box::new(body) };
            let statement = if universal { not(exists(not(body))) } else { exists(body) };
            lowerer.timed(statement, lowerer.origin(expr, scope, context))
        })
    }

    /// A formula as a statement about `now`.
    pub(super) fn ttl_of(&mut self, expr: ExprId, span: Span) -> Fallible<Ttl> {
        self.spend(1, span)?;
        let (traits, node) = (self.traits(expr), self.model.exprs[expr].clone());
        if let Expr::Bool(value) = node {
            return Ok(Ttl::Const(value));
        }
        if traits.any(Traits::PROBABILITY) {
            return super::logic::probability_misplaced(span);
        }
        let unworded_negation = matches!(node, Expr::Not(_)) && !self.wording.knows(expr);
        if !traits.any(Traits::TIMED | Traits::LOGIC) && !unworded_negation {
            if !self.times.words.contains_key(&expr) {
                let words = self.written_part(expr).map(|part| (expr, part.text));
                self.times.words.extend(words);
            }
            return Ok(Ttl::At(expr, NOW));
        }
        let each = |lowerer: &mut Self, all: &[ExprId]| {
            all.iter().map(|&it| lowerer.ttl_of(it, span)).collect::<Fallible<Vec<_>>>()
        };
        Ok(match (self.stood_for(expr), node) {
            (Some(StandIn::Timed(statement, _)), _) => {
                self.spend(size(&statement), span)?;
                (*statement).clone()
            }
            (Some(StandIn::Logic(formula)), _) => self.ttl_of_linear(&formula, span)?,
            (_, Expr::Not(a)) => not(self.ttl_of(a, span)?),
            (_, Expr::And(all)) => Ttl::And(each(self, &all)?),
            (_, Expr::Or(all)) => Ttl::Or(each(self, &all)?),
            (_, Expr::Equal(a, b))
                if [a, b].iter().all(|&it| self.model.exprs.sort(it) == Sort::Bool) =>
            {
                self.nested(span, |lowerer| {
                    Ok(Ttl::Iff(
                        Box::new(lowerer.ttl_of(a, span)?),
                        Box::new(lowerer.ttl_of(b, span)?),
                    ))
                })?
            }
            _ => {
                let cases = self.split_on(expr, Traits::TIMED | Traits::LOGIC);
                self.nested(span, |lowerer| lowerer.ttl_of(cases, span))?
            }
        })
    }

    fn ttl_of_linear(&mut self, formula: &Formula, span: Span) -> Fallible<Ttl> {
        let operands =
            formula.operands().into_iter().map(|operand| self.ttl_of_linear(operand, span));
        let mut operands: Vec<Ttl> = operands.collect::<Fallible<_>>()?;
        let mut last = || operands.pop().unwrap_or(Ttl::Const(true));
        Ok(match formula {
            Formula::State { expr, .. } => self.ttl_of(*expr, span)?,
            Formula::Labelled { .. } => last(),
            Formula::Not(_) => not(last()),
            Formula::And(_) => Ttl::And(operands),
            Formula::Or(_) => Ttl::Or(operands),
            Formula::Iff(..) => Ttl::Iff(Box::new(last()), Box::new(last())),
            Formula::Within(ticks, _) => {
                self.linear_ttl(Builtin::Eventually, Some(*ticks), &operands)
            }
            Formula::Linear(temporal) => {
                let operator = match **temporal {
                    Temporal::Next(_) => Builtin::Next,
                    Temporal::Always(_) => Builtin::Always,
                    Temporal::Eventually(_) | Temporal::Until(..) => Builtin::Eventually,
                };
                self.linear_ttl(operator, None, &operands)
            }
            Formula::Exists(_)
            | Formula::Forall(_)
            | Formula::Necessarily(..)
            | Formula::Possibly(..)
            | Formula::Distributed(..)
            | Formula::Common(..) => {
                let help = "TTL speaks of one run; write this with `always`, `eventually` and the past operators, or in CTL alone";
                return error(
                    Code::MixedLogics,
                    "TTL does not mix with CTL, phases or knowledge",
                    span,
                    "this has both",
                    help,
                );
            }
        })
    }

    /// A linear-time operator as a quantifier. `eventually` with two operands is `until`.
    pub(super) fn linear_ttl(
        &mut self,
        operator: Builtin,
        within: Option<u32>,
        operands: &[Ttl],
    ) -> Ttl {
        let last = within.map(|ticks| shifted(NOW, ticks.into()));
        match (operator, operands) {
            (Builtin::Next, [p]) => at(p, shifted(NOW, 1)),
            (Builtin::Always, [p]) => {
                not(self.sometime(Some(NOW), None, |_, time| not(at(p, time))))
            }
            (_, [p, q]) => self.sometime(Some(NOW), None, |lowerer, end| {
                let broken =
                    lowerer.sometime(Some(NOW), Some(shifted(end, -1)), |_, time| not(at(p, time)));
                Ttl::And(vec![at(q, end), not(broken)])
            }),
            _ => self.sometime(Some(NOW), last, |_, time| {
                Ttl::And(operands.iter().map(|p| at(p, time)).collect())
            }),
        }
    }

    /// The stand-ins for statements in an expression.
    pub(super) fn statements_in(&mut self, expr: ExprId) -> Vec<(ExprId, Rc<Ttl>, Origin)> {
        if !self.traits(expr).any(Traits::TIMED) {
            return Vec::new();
        }
        let timed = |part| match self.stood_for(part) {
            Some(StandIn::Timed(statement, origin)) => Some((part, statement, origin)),
            _ => None,
        };
        self.model.exprs.closure([expr]).into_iter().filter_map(timed).collect()
    }

    /// Whether every statement in it is about the past, and needs no time variable from outside.
    pub(super) fn is_past(&mut self, expr: ExprId) -> bool {
        self.statements_in(expr).iter().all(|(_, statement, _)| {
            is_closed(statement, &mut Vec::new()) && ttl::is_past(statement)
        })
    }

    /// Whether all its statements have been compiled to memory already.
    pub(super) fn is_settled(&mut self, expr: ExprId) -> bool {
        self.statements_in(expr).iter().all(|(part, ..)| self.times.settled.contains_key(part))
    }

    pub(super) fn compiler<'a>(&'a mut self, origin: &'a Origin) -> ttl::Compiler<'a> {
        ttl::Compiler {
            model: &mut self.model,
            memory: &mut self.memory,
            words: &self.times.words,
            origin,
        }
    }

    /// Compiles each past statement in an expression to memory.
    pub(super) fn settle(&mut self, expr: ExprId, reader: Reader) -> Fallible<ExprId> {
        let statements = self.statements_in(expr);
        for (part, statement, origin) in &statements {
            if !is_closed(statement, &mut Vec::new()) {
                return misplaced(
                    origin.span,
                    "a time variable",
                    "an index or an argument is read in one tick; put `@` around the whole condition",
                );
            }
            let known = self.times.settled.get(part).copied();
            let condition = known.map_or_else(|| self.compiler(origin).past(statement), Ok)?;
            self.reserve_bits(0, origin.span)?;
            self.refuse_present_variables(condition, reader, origin.span)?;
            self.times.settled.insert(*part, condition);
        }
        if statements.is_empty() {
            return Ok(expr);
        }
        let settled = &self.times.settled;
        Ok(self.model.exprs.substitute(expr, |_, leaf| settled.get(&leaf).copied().unwrap_or(leaf)))
    }
}
