//! What can be asked of an agent.

use agentc_base::Span;
use agentc_rules::{ActionId, AgentId, ExprId};
use agentc_semantics::typed::{Mention, Owner, Predicate};

use crate::agent::{mail, plans};
use crate::build::{select, variables, words};
use crate::expr::{self, belief, names, perception};
use crate::time::Here;
use crate::{Context, Fallible, OutOfPlace, Scope};

pub fn lower<'p>(
    cx: &mut Context<'p>,
    owner: &'p Owner,
    predicate: &'p Predicate,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    if let Predicate::Knows(p) = predicate {
        return Here { cx, scope, span }.knows(owner, p);
    }
    let value = names::for_owner(cx, owner, scope, span, |cx, agent| {
        of_agent(Here { cx, scope, span }, agent, predicate)
    })?;
    Ok(match predicate {
        Predicate::Variable(_) | Predicate::Awake(_) => value,
        _ => words::phrase_with(cx, value, span, predicate.sight(), scope),
    })
}

fn of_agent<'p>(here: Here<'_, 'p>, agent: AgentId, asked: &'p Predicate) -> Fallible<ExprId> {
    let Here { cx, scope, span } = here;
    let family = cx.minds[agent.index()].family;
    let variable = |cx: &mut Context<'p>, variable: &'p Mention| {
        names::refuse_mind_in_behaviour(scope, variable.span)?;
        let cells = names::entries(cx, Some(agent), variable, scope)?;
        names::read(cx, &cells)
    };
    match asked {
        Predicate::Variable(it) => variable(cx, it),
        Predicate::Awake(Some(it)) if family.resolve(it).is_some() => variable(cx, it),
        Predicate::Awake(_) => Ok(variables::awake(cx, agent)),
        Predicate::Sensed(percept) => {
            // `none` is as good as any value.
            perception::of(cx, agent, percept, scope, expr::or_none).map(|[sensed, _]| sensed)
        }
        Predicate::Received(message) => mail::received(cx, agent, message, scope),
        Predicate::Sends(message) => mail::sends(cx, agent, message, scope),
        Predicate::Observed { p, .. } => {
            perception::of(cx, agent, p, scope, expr::lower).map(|both| cx.model.exprs.and(both))
        }
        Predicate::Attitude(attitude, p) => belief::holds(cx, agent, *attitude, p, scope),
        Predicate::Knows(p) => Here { cx, scope, span }.known_to(agent, p),
        Predicate::Performs(action) => {
            of_action(cx, agent, action, scope, |cx, id| cx.read(cx.model[id].performs))
        }
        Predicate::Prepared(_) if scope.reader.agent().is_some() => OutOfPlace::Prepared.at(span),
        Predicate::Prepared(action) => of_action(cx, agent, action, scope, |cx, id| {
            let unmet = cx.minds[agent.index()].prepared.get(&id);
            cx.model.exprs.or(unmet.into_iter().flatten().copied())
        }),
        Predicate::Goal(status, goal) => {
            names::refuse_mind_in_behaviour(scope, span)?;
            let arguments = expr::arguments(cx, &goal.arguments, scope, expr::or_none)?;
            plans::has_goal(cx, agent, *status, goal, &arguments)
        }
    }
}

fn of_action<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    action: &'p Mention,
    scope: &Scope<'p>,
    holds: impl Fn(&mut Context<'p>, ActionId) -> ExprId,
) -> Fallible<ExprId> {
    let actions = names::entries(cx, Some(agent), action, scope)?;
    select::value(cx, &actions, |cx, id| {
        variables::as_ended(cx, scope.reader, |cx| Ok(holds(cx, ActionId(id))))
    })
}
