//! Behaviours in both forms, as a condition and the responses that it calls for.

use agentc_base::{Code, Span};
use agentc_rules::{
    ActionId, AgentId, Behaviour, BehaviourId, ExprId, Moment, Response, Term, Ttl,
};
use agentc_semantics::{Builtin, Target};
use agentc_syntax::ast::{self, BehaviourForm, Binder, Delay, ExprKind, MemberKind, Quantifier};

use super::call::Reference;
use super::guard::Guard;
use super::obligation::{Call, Window};
use super::scope::{Binding, Context, Reader, Scope};
use super::select::{Selection, instance_name};
use super::timed::{NOW, at, is_time, replaced};
use super::{Fallible, Lowerer, error, misplaced};

struct Called {
    actions: Selection,
    window: Window,
    span: Span,
}

fn malformed<T>(span: Span, expected: &str) -> Fallible<T> {
    let help = "the long form is `forall t in time { PAST -> forall t1 > t { INTERVAL -> ACTIONS } }` or \
                `forall t in time { PAST -> ACTIONS }`; the short form is `when PAST do action after 2`";
    error(
        Code::WrongBehaviour,
        "this is not in the form of a behaviour",
        span,
        &format!("expected {expected}"),
        help,
    )
}

/// The conditions of `a -> b -> c`, and what follows from them.
fn implication<'p>(expr: ast::ExprId, scope: &Scope<'p>) -> (&'p [ast::ExprId], ast::ExprId) {
    let chain = if let ExprKind::Implies(all) = scope.kind(expr) { all.split_last() } else { None };
    chain.map_or((&[], expr), |(&last, conditions)| (conditions, last))
}

/// The parts of a quantifier over time.
fn over_time<'p>(
    wanted: Quantifier,
    expr: ast::ExprId,
    scope: &Scope<'p>,
) -> Option<(&'p ast::Name, &'p Binder, ast::ExprId)> {
    let ExprKind::Quantified { quantifier, name, binder, body } = scope.kind(expr) else {
        return None;
    };
    (*quantifier == wanted && !matches!(binder, Binder::In(domain) if !is_time(domain, scope)))
        .then_some((name, binder, *body))
}

impl<'p> Lowerer<'p> {
    pub(super) fn lower_behaviours(&mut self, agent: AgentId) {
        let (members, scope) =
            (self.minds[agent.index()].members, self.minds[agent.index()].scope.clone());
        let mut duties = Vec::new();
        for member in members {
            let MemberKind::Behaviour(behaviour) = &member.kind else { continue };
            self.attempt(|lowerer| {
                let calls = lowerer.behaviour(agent, behaviour, &scope)?;
                lowerer.oblige(&calls, &mut duties)
            });
        }
        self.minds[agent.index()].responses = self.respond(duties);
    }

    fn behaviour(
        &mut self,
        agent: AgentId,
        behaviour: &'p ast::Behaviour,
        scope: &Scope<'p>,
    ) -> Fallible<Vec<Call>> {
        let (span, mut calls) = (scope.span(behaviour.name.loc), Vec::new());
        if self.model[agent].awake.is_some() {
            return misplaced(
                span,
                "a behaviour",
                "an interleaved agent sleeps through ticks; give it a `program` or plans",
            );
        }
        for instance in self.instances(&behaviour.parameters, scope, span)? {
            let (condition, called) = match &behaviour.form {
                BehaviourForm::Short { when, responses } => {
                    self.short_form(agent, *when, responses, &instance.scope)?
                }
                BehaviourForm::Long(formula) => self.long_form(agent, *formula, &instance.scope)?,
            };
            self.flush_to_tick();
            let (id, mut responses) = (BehaviourId(self.model.behaviours.len() as u32), Vec::new());
            let is_prompt = called.iter().any(|called| called.window.earliest == 0);
            for Called { actions, window, span } in called {
                for (selected, action) in self.alternatives(&actions) {
                    let arises = self.model.exprs.and([condition, selected]);
                    if is_prompt {
                        self.refuse_present_actions(arises, span)?;
                    }
                    let Window { earliest, latest } = window;
                    calls.push(Call { behaviour: id, response: responses.len(), span });
                    responses.push(Response {
                        action: ActionId(action),
                        arises,
                        earliest,
                        latest,
                        prepared: ExprId::FALSE,
                    });
                }
            }
            let declared_name = behaviour.name.text.clone();
            let name = instance_name(&declared_name, &instance.indices, ['(', ')']);
            self.model.behaviours.push(Behaviour {
                agent,
                declared_name,
                name,
                condition,
                responses,
                span,
            });
        }
        Ok(calls)
    }

    fn short_form(
        &mut self,
        agent: AgentId,
        when: ast::ExprId,
        responses: &'p [ast::Response],
        scope: &Scope<'p>,
    ) -> Fallible<(ExprId, Vec<Called>)> {
        let condition = self.condition(when, scope, Reader::Behaviour(agent))?;
        let (from, mut called) = (self.pending.len(), Vec::new());
        for response in responses {
            let (earliest, latest) = match response.delay {
                Delay::Exactly(ticks) => (ticks, Some(ticks)),
                Delay::Window(first, last) => (first, Some(last)),
                Delay::AtLeast(first) => (first, None),
            };
            let latest = latest.map(|ticks| self.constant_int(ticks, scope)).transpose()?;
            let window =
                window(self.constant_int(earliest, scope)?, latest, scope.span_of(earliest))?;
            let actions = self.invoked(agent, &response.action, scope, Reader::Behaviour(agent))?;
            called.push(Called { actions, window, span: scope.span(response.action.loc) });
        }
        self.protect(from, &mut Guard::of(condition));
        Ok((condition, called))
    }

    fn long_form(
        &mut self,
        agent: AgentId,
        formula: ast::ExprId,
        scope: &Scope<'p>,
    ) -> Fallible<(ExprId, Vec<Called>)> {
        let (span, reader) = (scope.span_of(formula), Reader::Behaviour(agent));
        let Some((name, Binder::In(ast::Domain::Named(_)), body)) =
            over_time(Quantifier::Forall, formula, scope)
        else {
            return malformed(span, "`forall t in time { .. }`");
        };
        let (time, t) = self.time_variable();
        let scope = scope.bind(name, Binding::Time(t));
        let (past, rest) = implication(body, &scope);
        let past = self.all_of(past, &scope, reader, span)?;
        let (statement, trigger, actions, scope) = match over_time(Quantifier::Forall, rest, &scope)
        {
            None => (past, t, rest, scope),
            Some((name, binder, body)) => {
                let ((from, to), (_, t1)) =
                    (self.time_bounds(binder, &scope, span)?, self.time_variable());
                let scope = scope.bind(name, Binding::Time(t1));
                let (interval, actions) = implication(body, &scope);
                // The binder of `t1` stands where `now` is `t`.
                let bounds = from
                    .map(|from| Ttl::AtMost(from, t1))
                    .into_iter()
                    .chain(to.map(|to| Ttl::AtMost(t1, to)));
                let outer = Ttl::And(bounds.chain([past]).collect());
                let body =
                    Ttl::And(vec![at(&outer, t), self.all_of(interval, &scope, reader, span)?]);
                (
                    Ttl::Exists { time, from: None, to: None, body: Box::new(body) },
                    t1,
                    actions,
                    scope,
                )
            }
        };
        let origin = self.origin(formula, &scope, reader.into());
        let condition = self.timed(replaced(&statement, trigger.base, NOW), origin)?;
        let condition = self.settle(condition, reader)?;
        let mut called = Vec::new();
        self.called(agent, actions, trigger.base, &scope, &mut called)?;
        self.protect(0, &mut Guard::of(condition));
        Ok((condition, called))
    }

    fn all_of(
        &mut self,
        conditions: &[ast::ExprId],
        scope: &Scope<'p>,
        reader: Reader,
        span: Span,
    ) -> Fallible<Ttl> {
        let context = Context { remembering: true, ..reader.into() };
        let (mut guard, mut all) = (Guard::of(ExprId::TRUE), Vec::new());
        for &condition in conditions {
            let from = self.pending.len();
            let value = self.formula(condition, scope, context)?;
            self.protect(from, &mut guard);
            guard.add(value);
            all.push(self.ttl_of(value, span)?);
        }
        self.defer_checks(0, span)?;
        Ok(Ttl::And(all))
    }

    /// The responses in the `ACTIONS` of a long form.
    fn called(
        &mut self,
        agent: AgentId,
        expr: ast::ExprId,
        trigger: Moment,
        scope: &Scope<'p>,
        out: &mut Vec<Called>,
    ) -> Fallible<()> {
        let span = scope.span_of(expr);
        if let ExprKind::And(all) = scope.kind(expr) {
            return all.iter().try_for_each(|&each| self.called(agent, each, trigger, scope, out));
        }
        let delay = |term: Term| match term.base {
            base if base == trigger || base == Moment::Now => Ok(term.offset),
            _ => malformed(span, "a time after the one at which the condition is read"),
        };
        let (performance, inner, later) = match over_time(Quantifier::Exists, expr, scope) {
            Some((name, binder, body)) => {
                let (bounds, (_, time)) =
                    (self.time_bounds(binder, scope, span)?, self.time_variable());
                (body, scope.bind(name, Binding::Time(time)), Some((time.base, bounds)))
            }
            None => (expr, scope.clone(), None),
        };
        let (formula, time) = match *inner.kind(performance) {
            ExprKind::At { formula, time } => (formula, self.term(time, &inner)?),
            _ => (performance, NOW),
        };
        let (earliest, latest) = match later {
            None => (delay(time)?, Some(delay(time)?)),
            Some((base, (Some(from), to))) if base == time.base => {
                let shifted =
                    |term| delay(term).map(|ticks: i64| ticks.saturating_add(time.offset));
                (shifted(from)?, to.map(shifted).transpose()?)
            }
            Some(_) => return malformed(span, "`exists t2 > t1 { performs(a) @ t2 }`"),
        };
        let performs = Reference::of(formula, &inner)
            .ok()
            .filter(|it| inner.target(it.name) == Some(Target::Builtin(Builtin::Performs)));
        let Some(&[action]) = performs.map(|performs| performs.arguments) else {
            return malformed(inner.span_of(formula), "`performs(..)`");
        };
        let action = Reference::of(action, &inner)?;
        let table = self.action_table(agent, action.name, action.span)?;
        let actions = self.evaluated_entries(
            &table,
            action.arguments,
            "argument",
            &inner,
            Reader::Behaviour(agent),
            action.span,
        )?;
        out.push(Called { actions, window: window(earliest, latest, span)?, span });
        Ok(())
    }
}

fn window(earliest: i64, latest: Option<i64>, span: Span) -> Fallible<Window> {
    let ticks = |ticks: i64| {
        u32::try_from(ticks).or_else(|_| {
            let help = format!("a response follows its condition, by 0 to {} ticks", u32::MAX);
            error(Code::WrongBehaviour, format!("{ticks} cannot be a delay"), span, "", help)
        })
    };
    match (ticks(earliest)?, latest.map(ticks).transpose()?) {
        (earliest, Some(latest)) if latest < earliest => error(
            Code::WrongBehaviour,
            format!("the window {earliest}..{latest} is empty"),
            span,
            "no tick could meet this",
            "put the earlier end first",
        ),
        (earliest, latest) => Ok(Window { earliest, latest }),
    }
}
