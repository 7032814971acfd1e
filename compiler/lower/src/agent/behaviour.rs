//! Behaviours in both forms, as a condition and the responses that it calls for.

use agentc_base::Span;
use agentc_rules::{
    ActionId, AgentId, Behaviour, BehaviourId, Block, ExprId, Moment, Response, Term, Ttl,
};
use agentc_semantics::typed::{
    self, BehaviourForm, Connective, Expr, ExprKind, OverTime, Predicate, Quantifier, Times, Values,
};

use crate::agent::obligation::{self, Demand, Window};
use crate::build::checks::{self, Guard};
use crate::build::select::{self, Selection};

use crate::expr::types::{self, Instance};
use crate::expr::{self, constant, names};
use crate::time::moments::{self, NOW, at};
use crate::time::{Here, settle, timed, unfold};
use crate::{Binding, Context, Fallible, Mistake, OutOfPlace, Reader, Scope};

struct Called {
    actions: Selection,
    window: Window,
    /// The cases in which it has this window.
    cases: ExprId,
    span: Span,
}

/// The statements by which the agent responds.
pub fn lower(cx: &mut Context, agent: AgentId) -> Block {
    let mut duties = Vec::new();
    for behaviour in &cx.minds[agent.index()].family.behaviours {
        cx.attempt(|cx| {
            let demands = instances(cx, agent, behaviour)?;
            obligation::oblige(cx, &demands, &mut duties)
        });
    }
    obligation::respond(cx, duties)
}

fn instances<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    written: &'p typed::Behaviour,
) -> Fallible<Vec<Demand>> {
    let (span, mut demands) = (written.name.span, Vec::new());
    if cx.model[agent].awake.is_some() {
        return OutOfPlace::BehaviourAsleep.at(span);
    }
    let scope = cx.minds[agent.index()].scope.by(Reader::Behaviour(agent));
    for Instance { indices, scope } in types::instances(cx, &written.parameters, &scope, span)? {
        let mut reading = Reading { cx, agent, called: Vec::new() };
        let condition = match &written.form {
            BehaviourForm::Short { when, responses } => reading.short(when, responses, &scope)?,
            BehaviourForm::Long(formula) => reading.long(formula, &scope)?,
        };
        let called = reading.called;
        checks::flush_to_tick(cx);
        let (behaviour, mut responses) =
            (BehaviourId(cx.model.behaviours.len() as u32), Vec::new());
        let is_prompt = called.iter().any(|called| called.window.earliest == 0);
        for Called { actions, window: Window { earliest, latest }, cases, span } in called {
            for (selected, action) in actions.alternatives(&mut cx.model.exprs) {
                let (action, arises) =
                    (ActionId(action), cx.model.exprs.and([condition, selected, cases]));
                if is_prompt {
                    settle::refuse_present_actions(cx, arises, span)?;
                }
                demands.push(Demand { behaviour, response: responses.len(), span });
                responses.push(Response {
                    action,
                    arises,
                    earliest,
                    latest,
                    prepared: ExprId::FALSE,
                });
            }
        }
        let declared_name = written.name.text.clone();
        let name = select::call_name(&declared_name, &indices);
        cx.model.behaviours.push(Behaviour {
            agent,
            declared_name,
            name,
            condition,
            responses,
            span,
        });
    }
    Ok(demands)
}

/// Finds the responses of one instance. Each form gives its condition.
struct Reading<'a, 'p> {
    cx: &'a mut Context<'p>,
    agent: AgentId,
    called: Vec<Called>,
}

impl<'p> Reading<'_, 'p> {
    fn short(
        &mut self,
        when: &'p Expr,
        responses: &'p [typed::Response],
        scope: &Scope<'p>,
    ) -> Fallible<ExprId> {
        let (condition, from) = (expr::condition(self.cx, when, scope)?, self.cx.checks.mark());
        for typed::Response { action, earliest, latest } in responses {
            let ends = Vec::from_iter(std::iter::once(earliest).chain(latest));
            for (ticks, cases) in constant::by_case(self.cx, &ends, scope)? {
                let window = window(ticks[0], ticks.get(1).copied(), earliest.span)?;
                let actions = names::actions(self.cx, self.agent, action, scope)?;
                self.called.push(Called { actions, window, cases, span: action.span });
            }
        }
        checks::only_under(self.cx, from, condition);
        Ok(condition)
    }

    fn long(&mut self, formula: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
        let (cx, span) = (&mut *self.cx, formula.span);
        let Some(OverTime { name, over: Times::In(Values::Type(_)), body, .. }) =
            over_time(Quantifier::Forall, formula)
        else {
            return Mistake::NotAllTimes.at(span);
        };
        let (time, t) = cx.formulas.time_variables.fresh();
        let (scope, (past, rest)) = (scope.bind(name, Binding::Time(t)), implication(body));
        let past = all_of(cx, past, &scope, span)?;
        let (statement, trigger, actions, scope) = match over_time(Quantifier::Forall, rest) {
            None => (past, t, rest, scope),
            Some(OverTime { name, over, body, .. }) => {
                let (from, to) = Here { cx, scope: &scope, span }.bounds(over)?;
                let (_, t1) = cx.formulas.time_variables.fresh();
                let (scope, (interval, actions)) =
                    (scope.bind(name, Binding::Time(t1)), implication(body));
                // The binder of `t1` stands where `now` is `t`.
                let bounds =
                    [from.map(|from| Ttl::AtMost(from, t1)), to.map(|to| Ttl::AtMost(t1, to))];
                let outer = Ttl::And(bounds.into_iter().flatten().chain([past]).collect());
                let body =
                    Box::new(Ttl::And(vec![at(&outer, t), all_of(cx, interval, &scope, span)?]));
                (Ttl::Exists { time, from: None, to: None, body }, t1, actions, scope)
            }
        };
        let statement = moments::replaced(&statement, trigger.base, NOW);
        let condition = Here { cx, scope: &scope, span }.timed(statement)?;
        let condition = settle::statements(cx, condition, scope.reader)?;
        self.responses(actions, trigger.base, &scope)?;
        checks::only_under(self.cx, 0, condition);
        Ok(condition)
    }

    /// Those in the `ACTIONS` of a long form.
    fn responses(&mut self, written: &'p Expr, trigger: Moment, scope: &Scope<'p>) -> Fallible<()> {
        let span = written.span;
        if let ExprKind::Chain(Connective::And, all) = written.bare() {
            return all.iter().try_for_each(|each| self.responses(each, trigger, scope));
        }
        let delay = |term: Term| match term.base {
            base if base == trigger || base == Moment::Now => Ok(term.offset),
            _ => Mistake::NotALaterTime.at(span),
        };
        let (performance, inner, later) = match over_time(Quantifier::Exists, written) {
            Some(OverTime { name, over, body, .. }) => {
                let bounds = Here { cx: self.cx, scope, span }.bounds(over)?;
                let (_, time) = self.cx.formulas.time_variables.fresh();
                (body, scope.bind(name, Binding::Time(time)), Some((time.base, bounds)))
            }
            None => (written, scope.clone(), None),
        };
        let (formula, time) = match performance.bare() {
            ExprKind::At(parts) => (&parts[0], timed::term(self.cx, &parts[1], &inner)?),
            _ => (performance, NOW),
        };
        let (earliest, latest) = match later {
            None => (delay(time)?, Some(delay(time)?)),
            Some((base, (Some(from), to))) if base == time.base => {
                let shifted =
                    |term| delay(term).map(|ticks: i64| ticks.saturating_add(time.offset));
                (shifted(from)?, to.map(shifted).transpose()?)
            }
            Some(_) => return Mistake::NotAWindow.at(span),
        };
        let actions = match formula.bare() {
            ExprKind::OfAgent(_, it) if let Predicate::Performs(action) = &**it => {
                names::actions(self.cx, self.agent, action, &inner)?
            }
            _ => return Mistake::NotAnAction.at(formula.span),
        };
        let window = window(earliest, latest, span)?;
        self.called.push(Called { actions, window, cases: ExprId::TRUE, span });
        Ok(())
    }
}

fn all_of<'p>(
    cx: &mut Context<'p>,
    conditions: &'p [Expr],
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<Ttl> {
    let (mut guard, mut all) = (Guard::of(ExprId::TRUE), Vec::new());
    for condition in conditions {
        let from = cx.checks.mark();
        let value = expr::formula(cx, condition, &scope.remembered())?;
        guard.protect(cx, from);
        guard.add(value);
        all.push(unfold::ttl(cx, value, span)?);
    }
    settle::defer_checks(cx, 0, span)?;
    Ok(Ttl::And(all))
}

/// The conditions of `a -> b -> c`, and what follows from them.
fn implication(formula: &Expr) -> (&[Expr], &Expr) {
    match formula.bare() {
        ExprKind::Chain(Connective::Implies, all) if let [conditions @ .., last] = &all[..] => {
            (conditions, last)
        }
        _ => (&[], formula),
    }
}

fn over_time(wanted: Quantifier, formula: &Expr) -> Option<&OverTime> {
    match formula.bare() {
        ExprKind::OverTime(it) if it.quantifier == wanted => Some(it),
        _ => None,
    }
}

fn window(earliest: i64, latest: Option<i64>, span: Span) -> Fallible<Window> {
    let ticks =
        |ticks: i64| u32::try_from(ticks).or_else(|_| Mistake::NotADelay { ticks }.at(span));
    match (ticks(earliest)?, latest.map(ticks).transpose()?) {
        (earliest, Some(latest)) if latest < earliest => {
            Mistake::EmptyWindow { earliest, latest }.at(span)
        }
        (earliest, latest) => Ok(Window { earliest, latest }),
    }
}
