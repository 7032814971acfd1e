//! Bound names, params and variables, and the entries that indices select.

use agentc_base::Span;
use agentc_rules::{AgentId, ExprId, VarId};
use agentc_semantics::typed::{Expr, Mention, Owner};

use crate::build::select::{self, Array, Selection};
use crate::build::{optional, variables, words};
use crate::expr::{self, argument, perception};
use crate::{Binding, Context, Fallible, Mistake, OutOfPlace, Reader, Scope};

pub fn bound<'p>(
    cx: &mut Context<'p>,
    binder: Span,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    match scope.binding(binder) {
        Some(Binding::Value(value, _)) => Ok(*value),
        Some(Binding::Argument(written, caller)) => {
            let value = expr::or_none(cx, written, &caller.read_like(scope))?;
            argument::check(cx, value, written.span, binder, scope);
            Ok(value)
        }
        Some(Binding::Time(_) | Binding::Agent(_)) | None => {
            OutOfPlace::NotAValue { name: cx.program.sources.text(binder).into() }.at(span)
        }
    }
}

pub fn param(cx: &mut Context, param: &Mention, scope: &Scope) -> Fallible<ExprId> {
    if scope.reader == Reader::Constant {
        return Mistake::NotConstant.at(param.span);
    }
    if let Some(value) = param.symbol.and_then(|it| cx.declared.continuous.get(&it)?.as_ref()) {
        return Ok(cx.model.exprs.number(value.clone()));
    }
    variables::array(cx, None, param).map(|array| cx.value_of(VarId(array.first)))
}

pub fn world_variable<'p>(
    cx: &mut Context<'p>,
    variable: &'p Mention,
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    match scope.reader {
        Reader::Constant => return Mistake::NotConstant.at(variable.span),
        Reader::Case => return OutOfPlace::VariableInCase.at(variable.span),
        _ => {}
    }
    let cells = entries(cx, None, variable, scope)?;
    let Some(agent) = scope.perceiver() else { return read(cx, &cells) };
    let value = perception::cell(cx, agent, variable, &cells, scope)?;
    Ok(words::phrase(cx, value, variable.span, scope))
}

pub fn read(cx: &mut Context, cells: &Selection) -> Fallible<ExprId> {
    let number = select::value(cx, cells, |cx, cell| Ok(cx.read(VarId(cell))))?;
    let domain = cx.model[VarId(cells.entries[0])].domain.clone();
    Ok(optional::decode(cx, &domain, number))
}

/// The cells, agents or actions that a mention inside an expression can stand for.
pub fn entries<'p>(
    cx: &mut Context<'p>,
    owner: Option<AgentId>,
    mention: &'p Mention,
    scope: &Scope<'p>,
) -> Fallible<Selection> {
    let array = variables::array(cx, owner, mention)?;
    selected(cx, &array, mention, |cx, index| expr::or_none(cx, index, scope))
}

/// Those that it selects when its statement runs.
pub fn evaluated_entries<'p>(
    cx: &mut Context<'p>,
    array: &Array,
    mention: &'p Mention,
    scope: &Scope<'p>,
) -> Fallible<Selection> {
    selected(cx, array, mention, |cx, index| expr::value_or_none(cx, index, scope))
}

/// The actions that a `do` can mean.
pub fn actions<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    action: &'p Mention,
    scope: &Scope<'p>,
) -> Fallible<Selection> {
    evaluated_entries(cx, &variables::array(cx, Some(agent), action)?, action, scope)
}

pub fn selected<'p>(
    cx: &mut Context<'p>,
    array: &Array,
    mention: &'p Mention,
    mut lower: impl FnMut(&mut Context<'p>, &'p Expr) -> Fallible<ExprId>,
) -> Fallible<Selection> {
    // The members of `self` are known only here.
    let (wanted, is_called) = (array.domains.len(), array.is_called);
    if mention.arguments.len() != wanted {
        return Mistake::Miscount { name: array.name.clone(), is_called, wanted }.at(mention.span);
    }
    let indices = mention.arguments.iter().map(|index| Ok((lower(cx, index)?, index.span)));
    let indices: Vec<(ExprId, Span)> = indices.collect::<Fallible<_>>()?;
    select::entries(cx, array, &indices)
}

/// The agents that are named, or else the one at hand. `span` is that of what they own.
pub fn owners<'p>(
    cx: &mut Context<'p>,
    owner: &'p Owner,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<Selection> {
    match (owner, scope.owner.or(scope.reader.agent())) {
        (Some(agents), _) => entries(cx, None, agents, scope),
        (None, Some(agent)) => Ok(Selection::one(agent.0)),
        (None, None) => OutOfPlace::NoOwner { name: words::of(cx, span, scope) }.at(span),
    }
}

/// The same, where it must not vary.
pub fn one_owner<'p>(
    cx: &mut Context<'p>,
    owner: &'p Owner,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<AgentId> {
    match owners(cx, owner, scope, span)?.entries[..] {
        [agent] => Ok(AgentId(agent)),
        _ => Mistake::NotConstant.at(span),
    }
}

/// Lowers something that belongs to an agent, where its reader may read it.
pub fn for_owner<'p>(
    cx: &mut Context<'p>,
    owner: &'p Owner,
    scope: &Scope<'p>,
    span: Span,
    mut lower: impl FnMut(&mut Context<'p>, AgentId) -> Fallible<ExprId>,
) -> Fallible<ExprId> {
    let agents = match scope.reader {
        Reader::Constant => Mistake::NotConstant.at(span),
        Reader::Case => OutOfPlace::AgentInCase.at(span),
        Reader::Guard => OutOfPlace::AgentInGuard.at(span),
        _ => owners(cx, owner, scope, span),
    }?;
    if let Some(reader) = scope.perceiver().filter(|reader| agents.entries != [reader.0]) {
        return OutOfPlace::AnotherAgent { agent: cx.model[reader].name.clone() }.at(span);
    }
    select::value(cx, &agents, |cx, agent| lower(cx, AgentId(agent)))
}

pub fn refuse_mind_in_behaviour(scope: &Scope, span: Span) -> Fallible<()> {
    match scope.reader {
        Reader::Behaviour(_) => OutOfPlace::MindInBehaviour.at(span),
        _ => Ok(()),
    }
}
