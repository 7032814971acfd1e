//! Variables of the rules.

use agentc_base::Span;
use agentc_rules::{AgentId, Domain, Expr as Node, ExprId, Index, Role, VarId, Variable};
use agentc_semantics::typed::Mention;

use crate::build::checks;
use crate::build::select::Array;
use crate::{Context, Fallible, Mistake, OutOfPlace, Reader};

/// The fields of a [`Variable`] that name it, without its agent.
#[derive(Clone, Copy)]
pub struct Naming<'a> {
    pub name: &'a str,
    pub array: &'a str,
    pub indices: &'a [Index],
}

/// Adds a variable that starts at its least value. An agent's name and indices are put in front of its own.
pub fn declare(
    cx: &mut Context,
    agent: Option<AgentId>,
    Naming { name, array, indices }: Naming,
    domain: Domain,
    role: Role,
    span: Span,
) -> Fallible<VarId> {
    cx.reserve_bits(domain.bits().into(), span)?;
    let (name, array, indices) = match agent {
        Some(agent) => {
            let (mind, name) =
                (&cx.minds[agent.index()], format!("{}.{name}", cx.model[agent].name));
            (name, format!("{}.{array}", mind.family.name.text), [&mind.indices, indices].concat())
        }
        None => (name.to_owned(), array.to_owned(), indices.to_vec()),
    };
    let variable = Variable { name, array, indices, domain, role, agent, next: None, span };
    cx.model.variables.push(variable);
    Ok(VarId(cx.model.variables.len() as u32 - 1))
}

/// The same for one that is no cell of an array.
pub fn single(
    cx: &mut Context,
    agent: Option<AgentId>,
    name: &str,
    domain: Domain,
    role: Role,
    span: Span,
) -> Fallible<VarId> {
    declare(cx, agent, Naming { name, array: name, indices: &[] }, domain, role, span)
}

/// What a param, a variable, a family or an action has become, for the agent that has it.
pub fn array(cx: &Context, agent: Option<AgentId>, mention: &Mention) -> Fallible<Array> {
    let symbol = agent.map_or(mention.symbol, |it| cx.minds[it.index()].family.resolve(mention));
    if let (None, Some(agent)) = (symbol, agent) {
        let (agent, name) = (cx.model[agent].name.clone(), mention.name.clone());
        return Mistake::NoSuchMember { agent, kind: mention.kind, name }.at(mention.span);
    }
    let array = symbol.and_then(|symbol| cx.declared.arrays.get(&(symbol, agent)));
    array.cloned().map_or_else(|| OutOfPlace::Undeclared.at(mention.span), Ok)
}

/// Always true, unless the agent is interleaved.
pub fn awake(cx: &mut Context, agent: AgentId) -> ExprId {
    cx.model[agent].awake.map_or(ExprId::TRUE, |var| cx.read(var))
}

/// In `act`, makes an expression and its checks speak of the tick just ended.
pub fn as_ended<'p>(
    cx: &mut Context<'p>,
    reader: Reader,
    lower: impl FnOnce(&mut Context<'p>) -> Fallible<ExprId>,
) -> Fallible<ExprId> {
    let from = cx.checks.mark();
    let value = lower(cx)?;
    if reader != Reader::Act {
        return Ok(value);
    }
    checks::rewrite(cx, from, |cx, expr| Ok(ended(cx, expr)))?;
    Ok(ended(cx, value))
}

/// `act` changes only the world and the latches, so the other variables are read as they are.
pub fn ended(cx: &mut Context, expr: ExprId) -> ExprId {
    read_before(cx, expr, |variable| {
        matches!(variable.role, Role::World | Role::Happens) || variable.next.is_some()
    })
}

pub fn read_before(cx: &mut Context, expr: ExprId, which: impl Fn(&Variable) -> bool) -> ExprId {
    let variables = &cx.model.variables;
    cx.model.exprs.substitute(expr, |exprs, leaf| match exprs[leaf] {
        Node::Var(var) if which(&variables[var.index()]) => exprs.before(var, exprs.sort(leaf)),
        _ => leaf,
    })
}
