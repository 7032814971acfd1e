//! Reading the world through what an agent sees.

use agentc_base::Span;
use agentc_rules::{AgentId, ExprId, VarId};
use agentc_semantics::typed::{Call, DefId, Expr, Mention, Parameter, Symbol, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::build::select::{self, Selection};
use crate::build::{checks, variables};
use crate::expr::{self, Lower};
use crate::{Context, Fallible, OutOfPlace, Reader, Scope};

#[derive(Default)]
pub struct Senses {
    pub percepts: FxHashMap<Subject, Sense>,
    /// The variables and defs that some `sees` names.
    pub variables: FxHashSet<Symbol>,
    pub defs: FxHashSet<DefId>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Cell(VarId),
    /// With constant arguments.
    Def(DefId, Vec<ExprId>),
}

#[derive(Clone, Copy)]
pub struct Sense {
    pub sensed: ExprId,
    pub value: ExprId,
    /// Seen truly whenever the agent decides.
    pub certain: bool,
}

/// Whether all that an expression mentions was perceived, and its value over the perceived values.
pub fn of<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    written: &'p Expr,
    scope: &Scope<'p>,
    lower: Lower<'p>,
) -> Fallible<[ExprId; 2]> {
    let inner = scope.observed_by(agent);
    let (outer, from) = (std::mem::take(&mut cx.checks.perceived), cx.checks.mark());
    let value = variables::as_ended(cx, scope.reader, |cx| lower(cx, written, &inner));
    let sensed = cx.model.exprs.and(std::mem::replace(&mut cx.checks.perceived, outer));
    let sensed = if scope.reader == Reader::Act { variables::ended(cx, sensed) } else { sensed };
    checks::only_under(cx, from, sensed);
    Ok([sensed, value?])
}

/// An ascription is read while an interleaved agent sleeps too, and then nothing is seen.
fn may_read_bare(cx: &Context, agent: AgentId, sense: Option<Sense>, scope: &Scope) -> bool {
    let may_sleep =
        cx.model[agent].awake.is_some() && matches!(scope.reader, Reader::Ascription(_));
    sense.is_some_and(|sense| sense.certain) && !may_sleep
}

/// The selected cell as the agent perceives it.
pub fn cell(
    cx: &mut Context,
    agent: AgentId,
    variable: &Mention,
    cells: &Selection,
    scope: &Scope,
) -> Fallible<ExprId> {
    let (mut sensed, mut values) = (Vec::new(), Vec::new());
    for var in cells.entries.iter().copied().map(VarId) {
        let senses = &cx.minds[agent.index()].senses;
        let sense = senses.percepts.get(&Subject::Cell(var)).copied();
        let readable = match scope.observer {
            Some(_) => variable.symbol.is_some_and(|it| senses.variables.contains(&it)),
            None => may_read_bare(cx, agent, sense, scope),
        };
        if !readable {
            let (agent, cell) = (cx.model[agent].name.clone(), cx.model[var].name.clone());
            return match sense {
                Some(_) => OutOfPlace::NotAlwaysSeen { agent, cell }.at(variable.span),
                None => OutOfPlace::Unseen { agent, cell }.at(variable.span),
            };
        }
        let truth = cx.value_of(var);
        sensed.push(sense.map_or(ExprId::FALSE, |sense| sense.sensed));
        values.push(sense.map_or(truth, |sense| sense.value));
    }
    if scope.observer.is_some() {
        cx.checks.perceived.push(cells.pick(&mut cx.model.exprs, sensed));
    }
    Ok(cells.pick(&mut cx.model.exprs, values))
}

/// A call of a def as one percept, or `None` if the agent must work it out from its parts.
pub fn def<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    call: &'p Call,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<Option<ExprId>> {
    if !cx.minds[agent.index()].senses.defs.contains(&call.def) {
        return Ok(None);
    }
    let (checks, perceived) = (cx.checks.mark(), cx.checks.perceived.len());
    let arguments = seen_arguments(cx, call.def, &call.arguments, scope)?;
    let options = select::valuations(cx, &arguments, span)?;
    let percepts = &cx.minds[agent.index()].senses.percepts;
    let find =
        |(selected, values)| (selected, percepts.get(&Subject::Def(call.def, values)).copied());
    let options: Vec<(ExprId, Option<Sense>)> = options.into_iter().map(find).collect();
    if scope.observer.is_none() && !options.iter().all(|it| may_read_bare(cx, agent, it.1, scope)) {
        cx.checks.pending.truncate(checks);
        cx.checks.perceived.truncate(perceived);
        return Ok(None);
    }
    let (exprs, mut sensed, mut value) = (&mut cx.model.exprs, Vec::new(), None);
    for (selected, sense) in options {
        let Some(sense) = sense else { continue };
        sensed.push(exprs.and([selected, sense.sensed]));
        value = Some(value.map_or(sense.value, |rest| exprs.if_else(selected, sense.value, rest)));
    }
    if scope.observer.is_some() {
        cx.checks.perceived.push(exprs.or(sensed));
    }
    let is_truth = cx.program[call.def].body.ty == Ty::Bool;
    Ok(value.or_else(|| Some(if is_truth { ExprId::FALSE } else { exprs.int(0) })))
}

/// The values of a seen def's arguments. Only an optional parameter's may be `none`.
pub fn seen_arguments<'p>(
    cx: &mut Context<'p>,
    def: DefId,
    all: &'p [Expr],
    scope: &Scope<'p>,
) -> Fallible<Vec<ExprId>> {
    let program = cx.program;
    let one = |(parameter, argument): (&Parameter, _)| {
        let lower = if program.is_optional(&parameter.ty) { expr::or_none } else { expr::lower };
        lower(cx, argument, scope)
    };
    program[def].parameters.iter().zip(all).map(one).collect()
}
