//! The operators of CTL, LTL, phases, knowledge and probability, and which of them mix.

use std::rc::Rc;

use agentc_base::Span;
use agentc_rules::{AgentId, ExprId, Extreme, Formula, Probability, Sort, Temporal};
use agentc_semantics::typed::{
    self, CtlOperator, Expr, GroupOperator, LinearOperator, LogicOperator, Owner,
};

use crate::build::stand_in::{self, StandIn};
use crate::build::{variables, words};
use crate::expr::{self, constant, names};
use crate::time::{games, past, unfold};
use crate::{Context, Fallible, OutOfPlace, Scope};

pub fn is_linear(formula: &Formula) -> bool {
    matches!(formula, Formula::Linear(_) | Formula::Within(..))
}

pub fn has_ctl_outside_knowledge(formula: &Formula) -> bool {
    match formula {
        Formula::Exists(_) | Formula::Forall(_) => true,
        Formula::Distributed(..) | Formula::Common(..) => false,
        _ => formula.operands().into_iter().any(has_ctl_outside_knowledge),
    }
}

pub fn admit(scope: &Scope, span: Span) -> Fallible<()> {
    if scope.is_question() { Ok(()) } else { OutOfPlace::LogicInRules.at(span) }
}

/// A formula that an operator reads at other ticks than the present one.
pub fn operand<'p>(cx: &mut Context<'p>, p: &'p Expr, scope: &Scope<'p>) -> Fallible<ExprId> {
    let from = cx.checks.mark();
    let value = expr::formula(cx, p, scope)?;
    cx.checks.pending[from..].iter_mut().for_each(|pending| pending.other_ticks = true);
    Ok(value)
}

fn labelled(cx: &mut Context, formula: Formula, scope: &Scope, span: Span) -> ExprId {
    let (text, formula) = (words::of(cx, span, scope), Box::new(formula));
    stand_in::add(cx, StandIn::Logic(Rc::new(Formula::Labelled { text, span, formula })))
}

/// An operand that is true or false of a tick, whichever run leads on from it.
fn branching<'p>(
    cx: &mut Context<'p>,
    logic: &'static str,
    p: &'p Expr,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<Box<Formula>> {
    let value = operand(cx, p, scope)?;
    let formula = stand_in::is_past(cx, value).then(|| unfold::formula(cx, value, span));
    match formula.transpose()? {
        Some(formula) if !formula.contains(&is_linear) => Ok(Box::new(formula)),
        _ => OutOfPlace::LinearWith { logic }.at(span),
    }
}

pub fn operator<'p>(
    cx: &mut Context<'p>,
    operator: &LogicOperator,
    operands: &'p [Expr],
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    admit(scope, span)?;
    let mut lower = |logic, position: usize| branching(cx, logic, &operands[position], scope, span);
    let every = |temporal| Formula::Forall(Box::new(temporal));
    let some = |temporal| Formula::Exists(Box::new(temporal));
    let formula = match operator {
        LogicOperator::Ctl(operator) => match (operator, *lower("CTL", 0)?) {
            (CtlOperator::Ag, p) => every(Temporal::Always(p)),
            (CtlOperator::Af, p) => every(Temporal::Eventually(p)),
            (CtlOperator::Ax, p) => every(Temporal::Next(p)),
            (CtlOperator::Eg, p) => some(Temporal::Always(p)),
            (CtlOperator::Ef, p) => some(Temporal::Eventually(p)),
            (CtlOperator::Ex, p) => some(Temporal::Next(p)),
        },
        LogicOperator::Au => every(Temporal::Until(*lower("CTL", 0)?, *lower("CTL", 1)?)),
        LogicOperator::Eu => some(Temporal::Until(*lower("CTL", 0)?, *lower("CTL", 1)?)),
        LogicOperator::Necessarily(path) => Formula::Necessarily(path.clone(), lower("phases", 0)?),
        LogicOperator::Possibly(path) => Formula::Possibly(path.clone(), lower("phases", 0)?),
        LogicOperator::Linear(operator) => {
            return linear(cx, *operator, None, operands, scope, span);
        }
    };
    Ok(labelled(cx, formula, scope, span))
}

/// `eventually(p, n)`
pub fn within<'p>(
    cx: &mut Context<'p>,
    parts: &'p [Expr; 2],
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    admit(scope, span)?;
    constant::for_count(cx, &parts[1], scope, |cx, ticks| {
        linear(cx, LinearOperator::Eventually, Some(ticks), &parts[..1], scope, span)
    })
}

fn linear<'p>(
    cx: &mut Context<'p>,
    operator: LinearOperator,
    within: Option<u32>,
    operands: &'p [Expr],
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    let values: Vec<_> = operands.iter().map(|p| operand(cx, p, scope)).collect::<Fallible<_>>()?;
    if !values.iter().all(|&value| stand_in::is_past(cx, value)) {
        let operands: Vec<_> =
            values.iter().map(|&it| unfold::ttl(cx, it, span)).collect::<Fallible<_>>()?;
        let statement = cx.formulas.time_variables.linear(operator, within, &operands);
        return stand_in::add_timed(cx, statement, past::origin(cx, scope, span));
    }
    let mut lower = |position: usize| unfold::formula(cx, values[position], span);
    let (p, linear) = (lower(0)?, |temporal| Formula::Linear(Box::new(temporal)));
    let formula = match (operator, within) {
        (_, Some(ticks)) => Formula::Within(ticks, Box::new(p)),
        (LinearOperator::Until, _) => linear(Temporal::Until(p, lower(1)?)),
        (LinearOperator::Always, _) => linear(Temporal::Always(p)),
        (LinearOperator::Next, _) => linear(Temporal::Next(p)),
        (LinearOperator::Eventually, _) => linear(Temporal::Eventually(p)),
    };
    Ok(labelled(cx, formula, scope, span))
}

/// The members of the family that a bare name stands for.
fn family(cx: &Context, owner: &Owner) -> Option<Vec<AgentId>> {
    let bare = owner.as_ref().filter(|it| it.arguments.is_empty())?;
    Some(variables::array(cx, None, bare).ok()?.entries().map(AgentId).collect())
}

pub fn knows<'p>(
    cx: &mut Context<'p>,
    owner: &'p Owner,
    p: &'p Expr,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    admit(scope, span)?;
    let known = |cx: &mut Context<'p>, agent| known_to(cx, agent, p, scope, span);
    let Some(members) = family(cx, owner) else {
        return names::for_owner(cx, owner, scope, span, known);
    };
    let each: Vec<ExprId> = members.into_iter().map(|it| known(cx, it)).collect::<Fallible<_>>()?;
    Ok(cx.model.exprs.and(each))
}

pub fn known_to<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    p: &'p Expr,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    let p = branching(cx, "knowledge", p, scope, span)?;
    Ok(labelled(cx, Formula::Distributed(vec![agent], p), scope, span))
}

pub fn group<'p>(
    cx: &mut Context<'p>,
    operator: GroupOperator,
    p: &'p Expr,
    members: &'p [Owner],
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    admit(scope, span)?;
    let mut group = Vec::new();
    for member in members {
        let span = member.as_ref().map_or(span, |it| it.span);
        match family(cx, member) {
            Some(family) => group.extend(family),
            None => group.push(names::one_owner(cx, member, scope, span)?),
        }
    }
    group.sort_unstable();
    group.dedup();
    let mut known = || branching(cx, "knowledge", p, scope, span);
    let formula = match operator {
        GroupOperator::Common => Formula::Common(group, known()?),
        GroupOperator::Distributed => Formula::Distributed(group, known()?),
        GroupOperator::Can => games::can(cx, group, p, scope)?,
        GroupOperator::KnowsHow => games::knows_how(cx, group, p, scope)?,
    };
    Ok(labelled(cx, formula, scope, span))
}

pub fn probability<'p>(
    cx: &mut Context<'p>,
    extreme: typed::Extreme,
    path: &'p Expr,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    admit(scope, span)?;
    let value = operand(cx, path, scope)?;
    let plain = Formula::plain;
    let Some(StandIn::Logic(formula)) = stand_in::get(cx, value) else {
        return OutOfPlace::NoProbability.at(path.span);
    };
    let (stay, goal, within, negated) = match formula.unlabelled() {
        Formula::Within(ticks, goal) => (Some(ExprId::TRUE), plain(goal), Some(*ticks), false),
        Formula::Linear(temporal) => match &**temporal {
            Temporal::Eventually(goal) => (Some(ExprId::TRUE), plain(goal), None, false),
            Temporal::Until(stay, goal) => (plain(stay), plain(goal), None, false),
            Temporal::Always(p) => {
                (Some(ExprId::TRUE), plain(p).map(|p| cx.model.exprs.not(p)), None, true)
            }
            Temporal::Next(_) => (None, None, None, false),
        },
        _ => (None, None, None, false),
    };
    let Some((stay, goal)) = stay.zip(goal) else { return OutOfPlace::NoProbability.at(path.span) };
    Ok(term(cx, extreme, span, |term| Probability { negated, stay, goal, within, ..term }))
}

/// Adds a term to the question, and gives what stands for it.
pub fn term(
    cx: &mut Context,
    extreme: typed::Extreme,
    span: Span,
    complete: impl FnOnce(Probability) -> Probability,
) -> ExprId {
    let extreme = match extreme {
        typed::Extreme::Min => Extreme::Min,
        typed::Extreme::Max => Extreme::Max,
    };
    let ((local, value), stay, goal) =
        (cx.local("probability", Sort::Real), ExprId::TRUE, ExprId::FALSE);
    cx.formulas.stand_ins.insert(local, StandIn::Probability);
    let plain = Probability {
        local,
        extreme,
        negated: false,
        stay,
        goal,
        within: None,
        reward: None,
        span,
    };
    cx.formulas.probabilities.push(complete(plain));
    value
}
