//! The status of each intention, as the goal predicates read it.

use agentc_base::Span;
use agentc_rules::{AgentId, Block, ExprId, VarId};
use agentc_semantics::typed::{GoalStatus, Mention};

use super::control::{Control, Status};
use crate::build::{blocks, checks};
use crate::{Context, Fallible, Mistake, Scope, Target, expr};

/// The values of all of the agent's goal predicates, for knowledge.
pub fn view(cx: &mut Context, agent: AgentId) -> Vec<ExprId> {
    use GoalStatus::{Desires, Failed, Pursues, Requested, Succeeded};
    let control = cx.minds[agent.index()].control.clone();
    let asked = [Requested, Desires, Pursues, Succeeded, Failed];
    let pairs = control.intentions.iter().flat_map(|it| asked.map(|each| (it.status, each)));
    pairs.map(|(status, asked)| has_status(cx, status, asked)).collect()
}

pub fn has_goal(
    cx: &mut Context,
    agent: AgentId,
    asked: GoalStatus,
    goal: &Mention,
    arguments: &[(ExprId, Span)],
) -> Fallible<ExprId> {
    let (control, mut cases) = (cx.minds[agent.index()].control.clone(), Vec::new());
    for (meant, at) in intentions_meant(cx, agent, &control, goal, arguments)? {
        let holds = has_status(cx, control.intentions[at].status, asked);
        cases.push(cx.model.exprs.and([meant, holds]));
    }
    Ok(cx.model.exprs.or(cases))
}

/// A `request` statement.
pub fn request<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    goal: &'p Mention,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<Block> {
    let (control, mut block) = (cx.minds[agent.index()].control.clone(), Vec::new());
    let arguments = expr::arguments(cx, &goal.arguments, scope, expr::value_or_none)?;
    let meant = intentions_meant(cx, agent, &control, goal, &arguments)?;
    checks::flush(cx, &mut block);
    for (is_meant, at) in meant {
        let raise =
            control.intentions[at].asked.map(|var| blocks::write(var, Some(ExprId::TRUE), span));
        block.extend(blocks::only_if(is_meant, Block::from_iter(raise), "", span));
    }
    Ok(block)
}

fn has_status(cx: &mut Context, status: VarId, asked: GoalStatus) -> ExprId {
    let statuses: &[Status] = match asked {
        GoalStatus::Requested => &[Status::Requested],
        GoalStatus::Desires => &[Status::Desired],
        GoalStatus::Pursues => &[Status::Committed, Status::Pursued],
        GoalStatus::Succeeded => &[Status::Succeeded],
        GoalStatus::Failed => &[Status::Failed],
    };
    let cases: Vec<ExprId> = statuses.iter().map(|it| it.of(status).holds(cx)).collect();
    cx.model.exprs.or(cases)
}

/// The intentions that a goal with these arguments can be, each with the condition under which it is.
pub(super) fn intentions_meant(
    cx: &mut Context,
    agent: AgentId,
    control: &Control,
    mention: &Mention,
    arguments: &[(ExprId, Span)],
) -> Fallible<Vec<(ExprId, usize)>> {
    let (name, span, symbol) =
        (&mention.name, mention.span, cx.minds[agent.index()].family.resolve(mention));
    let found = symbol.and_then(|symbol| control.library.goals.get_full(&symbol));
    let names = || (cx.model[agent].name.clone(), name.clone());
    let Some((id, _, goal)) = found.filter(|it| it.2.domains.len() == arguments.len()) else {
        let (agent, goal) = names();
        return Mistake::NoSuchGoal { agent, goal }.at(span);
    };
    if control.intentions.iter().all(|intention| intention.goal != id) {
        let ((agent, goal), has_arguments) = (names(), !arguments.is_empty());
        return Mistake::NeverRequested { agent, goal, has_arguments }.at(span);
    }
    cx.spend(control.intentions.len() as u64, span)?;
    let target = Target::ArgumentOf(name);
    let narrow = |(&(value, _), domain)| checks::narrow(cx, value, domain, span, target);
    let arguments: Vec<ExprId> = arguments.iter().zip(&goal.domains).map(narrow).collect();
    let (exprs, mut meant) = (&mut cx.model.exprs, Vec::new());
    for (at, intention) in control.intentions.iter().enumerate().filter(|it| it.1.goal == id) {
        let pairs = arguments.iter().zip(&intention.arguments);
        let tests: Vec<ExprId> = pairs.map(|(&given, &value)| exprs.equals(given, value)).collect();
        meant.extend(Some((exprs.and(tests), at)).filter(|it| it.0 != ExprId::FALSE));
    }
    Ok(meant)
}
