//! `believes` and `intends`.

use agentc_base::Span;
use agentc_rules::{AgentId, ExprId, Role, VarId};
use agentc_semantics::typed::{Ascription, Attitude, Expr};
use indexmap::IndexMap;

use crate::build::checks::{self, Checks};
use crate::build::{variables, words};
use crate::expr::spelling::{self, Key};
use crate::expr::types::{self, Instance};
use crate::expr::{self, names, perception};
use crate::mistakes::Failure;
use crate::{Context, Fallible, Mistake, Reader, Scope};

const MOST_LISTED: usize = 12;

#[derive(Default)]
pub struct Ascriptions<'p>(IndexMap<(Attitude, Key<'p>), Vec<Ascribed<'p>>>);

/// Its condition is lowered where it is asked for, since it may itself ask what is believed.
#[derive(Clone)]
struct Ascribed<'p> {
    selected: ExprId,
    declaration: &'p Ascription,
    scope: Scope<'p>,
}

fn instances<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    declaration: &'p Ascription,
) -> Fallible<Vec<Instance<'p>>> {
    let scope = cx.minds[agent.index()].scope.by(Reader::Ascription(agent));
    types::instances(cx, &declaration.parameters, &scope, declaration.span)
}

pub fn ascribe<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    declaration: &'p Ascription,
) -> Fallible<()> {
    for Instance { scope, .. } in instances(cx, agent, declaration)? {
        for (selected, key) in spelling::keys(cx, &declaration.statement, &scope)? {
            let all = cx.minds[agent.index()].ascriptions.0.entry((declaration.attitude, key));
            all.or_default().push(Ascribed { selected, declaration, scope: scope.clone() });
        }
    }
    Ok(())
}

/// Finds the mistakes in a condition that nothing may ask for.
pub fn try_condition<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    declaration: &'p Ascription,
) -> Fallible<()> {
    for instance in instances(cx, agent, declaration)? {
        expr::when(cx, &declaration.when, &instance.scope)?;
    }
    cx.checks = Checks::default();
    Ok(())
}

pub fn holds<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    attitude: Attitude,
    statement: &'p Expr,
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    let (span, mut grounds) = (statement.span, Vec::new());
    for (asked, key) in spelling::keys(cx, statement, scope)? {
        let found = cx.minds[agent.index()].ascriptions.0.get(&(attitude, key)).cloned();
        for ascribed in found.unwrap_or_default() {
            names::refuse_mind_in_behaviour(scope, span)?;
            let (applies, from) =
                (cx.model.exprs.and([asked, ascribed.selected]), cx.checks.mark());
            let when = |cx: &mut _| expr::when(cx, &ascribed.declaration.when, &ascribed.scope);
            let holds = cx.nested(span, |cx| variables::as_ended(cx, scope.reader, when))?;
            checks::only_under(cx, from, applies);
            grounds.push(cx.model.exprs.and([applies, holds]));
        }
    }
    if attitude == Attitude::Believes {
        let from = cx.checks.mark();
        // What `--set` hides may be seen in another case, so asking for it is no mistake.
        let is_set = |var: VarId| matches!(cx.model[var].role, Role::Param { fixed: Some(_) });
        let is_one_case = cx.model.params().any(is_set);
        match perception::of(cx, agent, statement, scope, expr::lower) {
            Ok(both @ [sensed, _]) if sensed != ExprId::FALSE || is_one_case => {
                grounds.push(cx.model.exprs.and(both))
            }
            Err(failure) if !matches!(*failure, Failure::OutOfPlace(..)) => return Err(failure),
            // It cannot be observed, so only a declaration can ascribe it.
            Ok(_) | Err(_) => cx.checks.pending.truncate(from),
        }
    }
    if grounds.is_empty() {
        return unmatched(cx, agent, attitude, span, scope).at(span);
    }
    Ok(cx.model.exprs.or(grounds))
}

fn unmatched(
    cx: &Context,
    agent: AgentId,
    attitude: Attitude,
    span: Span,
    scope: &Scope,
) -> Mistake {
    let declared =
        cx.minds[agent.index()].ascriptions.0.iter().filter(|(key, _)| key.0 == attitude);
    let declared = declared.filter_map(|(_, all)| all.first()).take(MOST_LISTED);
    let known =
        declared.map(|it| words::of(cx, it.declaration.statement.span, &it.scope)).collect();
    let (agent, asked) = (cx.model[agent].name.clone(), words::of(cx, span, scope));
    match attitude {
        Attitude::Believes => Mistake::NeverBelieves { agent, asked, known },
        Attitude::Intends => Mistake::NeverIntends { agent, asked, known },
    }
}
