//! What can be settled only once every declaration is lowered.

use agentc_rules::{AgentId, Block, ExprId, Model, Role, Statement, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::time::games;
use crate::{Context, Fallible, world};

pub fn finish(cx: &mut Context) -> Fallible<()> {
    if let Some(last) = cx.model.variables.last() {
        cx.reserve_bits(0, last.span)?;
    }
    world::raise_flags(cx);
    note_urgency(&mut cx.model);
    mark_memory(&mut cx.model);
    games::add_views(cx)?;
    name_uniquely(&mut cx.model);
    cx.model.mark_inexact();
    Ok(())
}

fn note_urgency(Model { events, exprs, may_idle, .. }: &mut Model) {
    let urgent =
        Vec::from_iter(events.iter().filter(|event| event.urgent).map(|event| event.guard));
    if !urgent.is_empty() {
        let is_pressing =
            if urgent.len() == events.len() { ExprId::TRUE } else { exprs.or(urgent) };
        *may_idle = Some(exprs.not(is_pressing));
    }
}

fn read_by<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Vec<ExprId> {
    let mut exprs = Vec::new();
    for statement in blocks.into_iter().flat_map(|block| Statement::all(block)) {
        exprs.extend(statement.exprs());
        if let Statement::Require(check) = statement {
            exprs.extend(check.fault.offender.as_ref().map(|offender| offender.value));
        }
    }
    exprs
}

/// A latch that rules read is memory: one agent's if no other agent and no rule of the world reads it.
fn mark_memory(model: &mut Model) {
    let mut owners: FxHashMap<VarId, Option<AgentId>> = FxHashMap::default();
    let mut claim = |roots: Vec<ExprId>, owner| {
        for latch in model.latches_of(roots) {
            let first = owners.entry(latch).or_insert(owner);
            *first = first.filter(|_| *first == owner);
        }
    };
    let bodies = model.events.iter().map(|event| &event.body);
    let effects = model.actions.iter().map(|action| &action.effect).chain(bodies);
    let mut world = read_by(effects.chain([&model.event_checks, &model.every_tick]));
    world.extend(model.events.iter().map(|event| event.guard));
    claim(world, None);
    for (id, agent) in (0..).zip(&model.agents) {
        claim(read_by([&agent.decide]), Some(AgentId(id)));
    }
    for latch in model.latches_of(read_by([&model.tick_checks])) {
        owners.entry(latch).or_insert(model[latch].agent);
    }
    for (latch, owner) in owners {
        let variable = &mut model.variables[latch.index()];
        if variable.role == Role::Monitor {
            (variable.role, variable.agent) = (Role::Memory, owner);
        }
    }
}

/// The user's own variables keep their names.
fn name_uniquely(Model { variables, agents, .. }: &mut Model) {
    let mut taken: FxHashSet<String> =
        variables.iter().filter(|it| it.is_declared()).map(|it| it.name.clone()).collect();
    let mut uses: FxHashMap<String, u32> = FxHashMap::default();
    for variable in variables.iter_mut().filter(|it| !it.is_declared()) {
        if let (Role::Memory | Role::Monitor, Some(agent)) = (variable.role, variable.agent) {
            variable.name = format!("{}.{}", agents[agent.index()].name, variable.name);
        }
        let plain = variable.name.clone();
        while !taken.insert(variable.name.clone()) {
            let count = uses.entry(plain.clone()).or_insert(1);
            *count += 1;
            variable.name = format!("{plain} #{count}");
        }
    }
}
