//! Agents: their members, and how the parts of `inf` follow each other.

mod behaviour;
pub mod mail;
mod obligation;
mod percept;
pub mod plans;

use std::rc::Rc;

use agentc_rules::{
    Action, ActionId, Agent, AgentId, Block, Check, Domain, ExprId, Fairness, FairnessOrigin,
    Index, Model, Role, Statement, VarId,
};
use agentc_semantics::typed::{Family, Guarded, Member, Schedule, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::build::blocks;
use crate::build::select::{self, Array};
use crate::build::variables::{self, Naming};
use crate::expr::belief::{self, Ascriptions};
use crate::expr::perception::Senses;
use crate::expr::types::{self, Instance};
use crate::{Context, Fallible, Reader, Scope, expr, statement};

/// What the lowering knows of one agent beyond its entry in the model.
pub struct Mind<'p> {
    pub family: &'p Family,
    pub indices: Vec<Index>,
    /// As its program and plans read it.
    pub scope: Scope<'p>,
    /// What must hold for an action's guard to have a value.
    guard_checks: FxHashMap<ActionId, Vec<Check>>,
    pub senses: Senses,
    pub ascriptions: Ascriptions<'p>,
    /// Whether a finished tick leaves each obligation to perform the action unmet.
    pub prepared: FxHashMap<ActionId, Vec<ExprId>>,
    /// The conditions that are among its phrases.
    pub phrased: FxHashSet<ExprId>,
    pub mail: mail::Mailbox,
    control: Rc<plans::Control<'p>>,
}

/// Declares the variables and actions of every agent.
pub fn declare(cx: &mut Context) {
    for family in &cx.program.families {
        cx.attempt(|cx| {
            let (scope, span) = (Scope::default(), family.name.span);
            let domains = types::domains(cx, &family.indices, &scope)?;
            let array = Array::indexed(&family.name, cx.minds.len(), domains);
            let size = family.members.len()
                + family.sees.len()
                + family.behaviours.len()
                + family.goals.plans.len();
            for member in types::instances(cx, &family.indices, &scope, span)? {
                cx.spend(size as u64 + 10, span)?;
                declare_agent(cx, family, member)?;
            }
            cx.declared.arrays.insert((family.symbol, None), array);
            Ok(())
        });
    }
}

fn declare_agent<'p>(
    cx: &mut Context<'p>,
    family: &'p Family,
    member: Instance<'p>,
) -> Fallible<()> {
    let (agent, span) = (AgentId(cx.minds.len() as u32), family.name.span);
    let scope = member.scope.owned_by(agent).by(Reader::Agent(agent));
    let (name, declaration) = (select::cell_name(&family.name.text, &member.indices), family.span);
    cx.model.agents.push(Agent { name, declaration, span, ..Agent::default() });
    let (guard_checks, senses, ascriptions, prepared, phrased, mail, control) = Default::default();
    cx.minds.push(Mind {
        family,
        indices: member.indices,
        scope: scope.clone(),
        guard_checks,
        senses,
        ascriptions,
        prepared,
        phrased,
        mail,
        control,
    });
    if family.schedule != Schedule::EveryTick {
        let awake = variables::single(cx, Some(agent), "awake", Domain::Bool, Role::Awake, span)?;
        cx.model.agents[agent.index()].awake = Some(awake);
        if family.schedule == Schedule::FairInterleaved {
            let (holds, origin) = (cx.read(awake), FairnessOrigin::Awake);
            cx.model.fairness.push(Fairness { when: None, holds, origin, span });
        }
    }
    for member in &family.members {
        match member {
            Member::Variable(variable) => statement::declare(cx, variable, &scope)?,
            Member::Action(symbol, action) => {
                let array = declare_action(cx, agent, action, &scope)?;
                cx.declared.arrays.insert((*symbol, Some(agent)), array);
            }
            Member::Ascription(_) | Member::Program(_) => {}
        }
    }
    mail::declare(cx, agent)?;
    plans::declare(cx, agent)
}

fn declare_action<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    action: &'p Guarded,
    scope: &Scope<'p>,
) -> Fallible<Array> {
    let (declared, span) = (&action.name.text, action.name.span);
    let domains = types::domains(cx, &action.parameters, scope)?;
    cx.reserve_bits(select::combination_count(&domains), span)?;
    let (first, array) = (cx.model.actions.len(), &format!("performs({declared})"));
    for Instance { indices, .. } in types::instances(cx, &action.parameters, scope, span)? {
        let (id, name) =
            (ActionId(cx.model.actions.len() as u32), select::call_name(declared, &indices));
        let naming = Naming { name: &format!("performs({name})"), array, indices: &indices };
        let performs =
            variables::declare(cx, Some(agent), naming, Domain::Bool, Role::Performs(id), span)?;
        let (declared_name, guard, effect) = (declared.clone(), ExprId::TRUE, Vec::new());
        cx.model.actions.push(Action { agent, declared_name, name, performs, guard, effect, span });
        cx.model.agents[agent.index()].actions.push(id);
    }
    Ok(Array::called(declared, first, domains))
}

fn ids(cx: &Context) -> impl Iterator<Item = AgentId> + use<> {
    (0..cx.minds.len() as u32).map(AgentId)
}

/// Calls `lower` on each member of each agent, as a declaration of its own.
fn each_member<'p>(
    cx: &mut Context<'p>,
    mut lower: impl FnMut(&mut Context<'p>, AgentId, &'p Member) -> Fallible<()>,
) {
    for agent in ids(cx) {
        for member in &cx.minds[agent.index()].family.members {
            cx.attempt(|cx| lower(cx, agent, member));
        }
    }
}

/// The cells of an agent's variable, or the instances of its action.
fn entries(cx: &Context, agent: AgentId, symbol: Symbol) -> std::ops::Range<u32> {
    cx.declared.arrays.get(&(symbol, Some(agent))).map_or(0..0, Array::entries)
}

fn action_scopes<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    action: &'p Guarded,
    reader: Reader,
) -> Fallible<impl Iterator<Item = Scope<'p>> + use<'p>> {
    let scope = cx.minds[agent.index()].scope.by(reader);
    let instances = types::instances(cx, &action.parameters, &scope, action.name.span)?;
    Ok(instances.into_iter().map(|instance| instance.scope))
}

/// What each agent perceives, which all that it reads depends on. Percepts can be stale between
/// the phases, if a question looks there.
pub fn lower_percepts(cx: &mut Context, between_phases: bool) {
    schedule(&mut cx.model);
    ids(cx).for_each(|agent| cx.attempt(|cx| percept::lower(cx, agent, between_phases)));
    ids(cx).for_each(|agent| mail::take(cx, agent));
}

/// At most one interleaved agent wakes.
fn schedule(model: &mut Model) {
    let (mut arms, mut first) = (Vec::new(), None);
    for agent in &model.agents {
        let (Some(var), span) = (agent.awake, agent.span) else { continue };
        model.obs.push(Statement::Assign { var, value: ExprId::FALSE, span });
        let wake = vec![Statement::Assign { var, value: ExprId::TRUE, span }];
        arms.push(blocks::arm(ExprId::TRUE, wake, format!("{} wakes", agent.name), span));
        first.get_or_insert(span);
    }
    if let Some(span) = first {
        arms.push(blocks::arm(ExprId::TRUE, Vec::new(), "nobody wakes", span));
        model.obs.push(Statement::Choose { arms, otherwise: Vec::new(), span });
    }
}

/// All that other declarations can ask of an agent. Gives the responses of each one's behaviours.
pub fn lower_minds(cx: &mut Context) -> Vec<Block> {
    each_member(cx, |cx, agent, member| match member {
        Member::Ascription(ascription) => belief::ascribe(cx, agent, ascription),
        Member::Action(symbol, action) => {
            for (id, scope) in
                entries(cx, agent, *symbol).zip(action_scopes(cx, agent, action, Reader::Guard)?)
            {
                cx.model.actions[id as usize].guard = expr::when(cx, &action.when, &scope)?;
                cx.minds[agent.index()].guard_checks.insert(ActionId(id), cx.checks.take());
            }
            Ok(())
        }
        Member::Variable(_) | Member::Program(_) => Ok(()),
    });
    ids(cx).map(|agent| behaviour::lower(cx, agent)).collect()
}

/// The effects of actions, and each agent's `inf`: its responses, handlers and programs, and a step of its plans.
pub fn lower_decisions(cx: &mut Context, mut steps: Vec<Block>) {
    for agent in ids(cx) {
        cx.attempt(|cx| mail::handlers(cx, agent).map(|block| steps[agent.index()].extend(block)));
    }
    each_member(cx, |cx, agent, member| match member {
        Member::Action(symbol, action) => {
            let mut all =
                entries(cx, agent, *symbol).zip(action_scopes(cx, agent, action, Reader::Act)?);
            all.try_for_each(|(id, scope)| effect(cx, ActionId(id), action, &scope))
        }
        Member::Program(body) => {
            let scope = cx.minds[agent.index()].scope.clone();
            statement::block(cx, body, &scope).map(|block| steps[agent.index()].extend(block))
        }
        Member::Ascription(ascription) => belief::try_condition(cx, agent, ascription),
        Member::Variable(_) => Ok(()),
    });
    ids(cx).zip(steps).for_each(|(agent, steps)| cx.attempt(|cx| decide(cx, agent, steps)));
}

fn guard_checks(cx: &Context, action: ActionId) -> Block {
    let checks = cx.minds[cx.model[action].agent.index()].guard_checks.get(&action);
    checks.into_iter().flatten().cloned().map(Statement::Require).collect()
}

fn effect<'p>(
    cx: &mut Context<'p>,
    id: ActionId,
    action: &'p Guarded,
    scope: &Scope<'p>,
) -> Fallible<()> {
    let Action { performs, guard, span, .. } = cx.model[id];
    let body = statement::guarded(cx, guard, &action.body, scope)?;
    let (performed, text) = (cx.read(performs), cx.model[performs].name.clone());
    let mut effect = blocks::only_if(performed, guard_checks(cx, id), &text, span);
    effect.extend(blocks::only_if(cx.model.exprs.and([performed, guard]), body, &text, span));
    cx.model.actions[id.index()].effect = effect;
    Ok(())
}

fn decide(cx: &mut Context, agent: AgentId, mut steps: Block) -> Fallible<()> {
    let Agent { span, ref actions, .. } = cx.model[agent];
    let performs: Vec<VarId> = actions.iter().map(|&action| cx.model[action].performs).collect();
    let mut decide = cx.model.perform_nothing(agent, span);
    steps.extend(plans::step(cx, agent, &mut decide)?);
    decide.extend(blocks::only_if(variables::awake(cx, agent), steps, "", span));

    let cells = |member: &Member| match member {
        Member::Variable(variable) => entries(cx, agent, variable.symbol),
        _ => 0..0,
    };
    let own: Vec<_> =
        cx.minds[agent.index()].family.members.iter().flat_map(cells).map(VarId).collect();
    let mut view: Vec<ExprId> = own.into_iter().chain(performs).map(|var| cx.read(var)).collect();
    view.extend(plans::view(cx, agent));
    let entry = &mut cx.model.agents[agent.index()];
    entry.decide = decide;
    entry.view.extend(view);
    Ok(())
}
