//! The expansion of defs and of events' guards, and the arguments of procedures.

use agentc_base::Span;
use agentc_rules::{AgentId, Block, Expr as Node, ExprId};
use agentc_semantics::typed::{self, Call, Expr, Home, Parameter, Pattern, TypeKind};

use crate::build::{blocks, checks, optional, select, words};
use crate::expr::{self, argument, names, perception, types};
use crate::{Binding, Context, Fallible, Reader, Scope, Target};

pub fn def<'p>(
    cx: &mut Context<'p>,
    call: &'p Call,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    let program = cx.program;
    let def = &program[call.def];
    let seen = scope
        .perceiver()
        .map_or(Ok(None), |agent| perception::def(cx, agent, call, scope, span))?;
    let expand = |cx: &mut Context<'p>, agent| {
        let inner = def_scope(cx, call, agent, scope);
        argument::note_ranges(cx, def, &inner);
        cx.nested(span, |cx| expr::or_none(cx, &def.body, &inner))
    };
    let value = match seen {
        Some(value) => value,
        None if !def.has_agent() => expand(cx, None)?,
        None => {
            let agents = names::owners(cx, &call.owner, scope, span)?;
            select::value(cx, &agents, |cx, agent| expand(cx, Some(AgentId(agent))))?
        }
    };
    if def.home == Home::Library {
        cx.wording.prefer(value, span, scope);
    }
    Ok(words::phrase(cx, value, span, scope))
}

/// The scope in which a def or a procedure is declared, read as its caller's is.
pub fn home<'p>(
    cx: &Context<'p>,
    home: Home,
    agent: Option<AgentId>,
    caller: &Scope<'p>,
) -> Scope<'p> {
    match (home, agent) {
        (Home::Agent, Some(agent)) => cx.minds[agent.index()].scope.read_like(caller),
        _ => Scope::default().read_like(caller),
    }
}

pub fn def_scope<'p>(
    cx: &Context<'p>,
    call: &'p Call,
    agent: Option<AgentId>,
    caller: &Scope<'p>,
) -> Scope<'p> {
    let def = &cx.program[call.def];
    let mut inner = home(cx, def.home, agent, caller);
    if let (Some(receiver), Some(agent)) = (&def.receiver, agent) {
        inner = inner.owned_by(agent).bind(receiver, Binding::Agent(agent));
    }
    for (parameter, argument) in def.parameters.iter().zip(&call.arguments) {
        inner = inner.bind(&parameter.name, Binding::Argument(argument, caller.clone()));
    }
    inner
}

/// Binds each parameter to its argument's checked value. With a block, the values are taken there.
pub fn bind_values<'p>(
    cx: &mut Context<'p>,
    parameters: &'p [Parameter],
    mut inner: Scope<'p>,
    arguments: &'p [Expr],
    scope: &Scope<'p>,
    mut out: Option<&mut Block>,
) -> Fallible<Scope<'p>> {
    let lower = if out.is_some() { expr::value_or_none } else { expr::or_none };
    for (Parameter { name, ty }, argument) in parameters.iter().zip(arguments) {
        let (domain, value) = (types::finite(cx, ty, &inner)?, lower(cx, argument, scope)?);
        let mut value = match (&domain, &ty.kind) {
            (Some(domain), _) => {
                let target = Target::Parameter(&name.text);
                let number = checks::narrow(cx, value, domain, argument.span, target);
                optional::decode(cx, domain, number)
            }
            (None, TypeKind::Int) => {
                let value = expr::plain(cx, value, argument, scope);
                checks::whole(cx, value, argument.span)
            }
            (None, _) => value,
        };
        if let Some(out) = out.as_deref_mut() {
            checks::flush(cx, out);
            value = blocks::hold(cx, value, &name.text, out);
        }
        inner = inner.bind(name, Binding::Value(value, domain));
    }
    Ok(inner)
}

/// An event's guard. From outside `act`, what it says of the tick just ended is said of the present one.
pub fn enabled<'p>(
    cx: &mut Context<'p>,
    &Pattern { of: event, ref arguments, span }: &'p Pattern<typed::EventId>,
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    let (program, home) = (cx.program, Scope::default().read_like(scope));
    let inner = bind_values(cx, &program[event].rule.parameters, home, arguments, scope, None)?;
    let Some(guard) = &program[event].rule.when else { return Ok(ExprId::TRUE) };
    if !scope.is_question() {
        return cx.nested(span, |cx| expr::formula(cx, guard, &inner));
    }
    let present = |cx: &mut Context, expr| {
        Ok(cx.model.exprs.substitute(expr, |exprs, leaf| match exprs[leaf] {
            Node::Before(var) => exprs.var(var, exprs.sort(leaf)),
            _ => leaf,
        }))
    };
    let from = cx.checks.mark();
    let guard = cx.nested(span, |cx| expr::condition(cx, guard, &inner.by(Reader::Act)))?;
    checks::rewrite(cx, from, present)?;
    present(cx, guard)
}
