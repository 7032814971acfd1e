//! Obligations as preparation latches, and the decisions that meet them.
//!
//! An obligation passes along a shift register until its window opens. One performance meets all
//! the open ones, so only the oldest of them needs following: by a count of the ticks that it has
//! waited, or by one bit and a fairness condition if its window never closes.

use agentc_base::Span;
use agentc_rules::{
    Action, ActionId, Behaviour, BehaviourId, Block, Domain, Expr as Node, ExprId, Fairness,
    FairnessOrigin, NoteKind, Response, Role, VarId,
};
use indexmap::IndexMap;

use crate::build::blocks;
use crate::build::variables::{self, Naming};
use crate::{Context, Fallible};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Window {
    pub earliest: u32,
    pub latest: Option<u32>,
}

/// One response of one instance of a behaviour.
#[derive(Clone, Copy)]
pub struct Demand {
    pub behaviour: BehaviourId,
    pub response: usize,
    pub span: Span,
}

/// All the demands of one declaration for one action in one window.
pub struct Duty {
    action: ActionId,
    first: Demand,
    /// An unmet obligation's window is open.
    open: ExprId,
    /// Such a window closes with this tick.
    due: ExprId,
}

pub fn oblige(cx: &mut Context, demands: &[Demand], duties: &mut Vec<Duty>) -> Fallible<()> {
    let mut alike: IndexMap<_, Vec<(Demand, ExprId)>> = IndexMap::new();
    for &demand in demands {
        let Response { action, arises, earliest, latest, .. } =
            cx.model[demand.behaviour].responses[demand.response];
        if arises != ExprId::FALSE {
            alike.entry((action, Window { earliest, latest })).or_default().push((demand, arises));
        }
    }
    for ((action, window), demands) in alike {
        let arises = cx.model.exprs.or(demands.iter().map(|&(_, arises)| arises));
        let (duty, prepared) = duty(cx, action, window, arises, demands[0].0)?;
        for (Demand { behaviour, response, .. }, _) in demands {
            cx.model.behaviours[behaviour.index()].responses[response].prepared = prepared;
        }
        cx.minds[cx.model[action].agent.index()].prepared.entry(action).or_default().push(prepared);
        duties.push(duty);
    }
    Ok(())
}

/// With whether a finished tick leaves one of its obligations unmet.
fn duty(
    cx: &mut Context,
    action: ActionId,
    window: Window,
    arises: ExprId,
    first: Demand,
) -> Fallible<(Duty, ExprId)> {
    cx.reserve_bits(window.earliest.into(), first.span)?;
    let (mut opens, mut unmet) = (arises, Vec::new());
    for age in 1..=window.earliest {
        let when = if age == 1 { "1 tick ago".to_owned() } else { format!("{age} ticks ago") };
        let var = preparation(cx, action, first, &when, Domain::Bool)?;
        cx.model.variables[var.index()].next = Some(opens);
        unmet.push(opens);
        opens = cx.read(var);
    }
    let slack = window.latest.map(|latest| i64::from(latest - window.earliest));
    if slack == Some(0) {
        return Ok((Duty { action, first, open: opens, due: opens }, cx.model.exprs.or(unmet)));
    }
    let var = match slack {
        Some(max) => preparation(cx, action, first, "ticks waited", Domain::Range { min: 0, max })?,
        None => preparation(cx, action, first, "still open", Domain::Bool)?,
    };
    let (waited, performs) = (cx.read(var), cx.read(cx.model[action].performs));
    let exprs = &mut cx.model.exprs;
    let (zero, idle) = (exprs.int(0), exprs.not(performs));
    let waiting = if slack.is_some() { exprs.less(zero, waited) } else { waited };
    let open = exprs.or([opens, waiting]);
    let stays = exprs.and([open, idle]);
    let (next, due) = match slack {
        Some(slack) => {
            let (longer, most) = (exprs.plus(waited, 1), exprs.int(slack));
            let longer = exprs.binary(Node::Min, longer, most);
            (exprs.if_else(stays, longer, zero), exprs.equal(waited, most))
        }
        None => {
            let (holds, origin) = (exprs.not(stays), FairnessOrigin::Obligation);
            cx.model.fairness.push(Fairness { when: None, holds, origin, span: first.span });
            (stays, ExprId::FALSE)
        }
    };
    cx.model.variables[var.index()].next = Some(next);
    unmet.push(stays);
    Ok((Duty { action, first, open, due }, cx.model.exprs.or(unmet)))
}

fn preparation(
    cx: &mut Context,
    action: ActionId,
    demand: Demand,
    stage: &str,
    domain: Domain,
) -> Fallible<VarId> {
    let Action { agent, performs, ref name, ref declared_name, .. } = cx.model[action];
    let Behaviour { declared_name: ref by, span, .. } = cx.model[demand.behaviour];
    let indices = &cx.model[performs].indices[cx.minds[agent.index()].indices.len()..].to_vec();
    let [name, array] = &[name, declared_name].map(|it| format!("prepared({it}) by {by}, {stage}"));
    let naming = Naming { name, array, indices };
    variables::declare(cx, Some(agent), naming, domain, Role::Preparation, span)
}

/// Performs each action that is due, and may perform each whose window is open.
pub fn respond(cx: &mut Context, duties: Vec<Duty>) -> Block {
    let mut by_action: IndexMap<ActionId, Vec<Duty>> = IndexMap::new();
    duties.into_iter().for_each(|duty| by_action.entry(duty.action).or_default().push(duty));
    let mut block = Vec::new();
    for (action, duties) in by_action {
        let (name, mut forced, mut free) = (cx.model[action].name.clone(), Vec::new(), Vec::new());
        for Duty { first, open, due, .. } in duties {
            let (span, kind) = (
                cx.model[first.behaviour].span,
                NoteKind::Responds(first.behaviour, first.response),
            );
            let perform = blocks::perform(cx, action, kind, span);
            forced.push(blocks::arm(due, perform.clone(), format!("{name} is due"), span));
            if open != due {
                let now = blocks::arm(ExprId::TRUE, perform, format!("do {name}"), span);
                let later = blocks::arm(ExprId::TRUE, Vec::new(), "wait", span);
                let choice = blocks::choice(vec![now, later], Vec::new(), first.span);
                free.push(blocks::arm(open, choice, format!("{name} is prepared"), span));
            }
        }
        forced.append(&mut free);
        block.extend(blocks::branch(forced, Vec::new()));
    }
    block
}
