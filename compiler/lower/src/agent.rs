//! Agents: their members, and how the parts of `inf` follow each other.

use agentc_base::Span;
use agentc_rules::{
    Action, ActionId, Agent, AgentId, Block, Check, Domain, ExprId, Fairness, FairnessOrigin,
    Index, Role, Statement, VarId,
};
use agentc_semantics::Symbol;
use agentc_syntax::ast::{self, MemberKind, Schedule};
use rustc_hash::{FxHashMap, FxHashSet};

use super::belief::Ascriptions;
use super::declare::Instance;
use super::percept::Senses;
use super::scope::{Reader, Scope};
use super::select::{Table, instance_name};
use super::statement::{arm, only_if};
use super::{Fallible, Lowerer};

/// What the lowering knows of one agent beyond its entry in the model.
pub(super) struct Mind<'p> {
    pub family: &'p str,
    pub indices: Vec<Index>,
    pub scope: Scope<'p>,
    pub members: &'p [ast::Member],
    pub variables: FxHashMap<&'p str, Symbol>,
    pub actions: FxHashMap<&'p str, Table>,
    /// What must hold for an action's guard to have a value.
    pub guard_checks: FxHashMap<ActionId, Vec<Check>>,
    pub senses: Senses,
    pub ascriptions: Ascriptions<'p>,
    /// Step (1) of `inf`.
    pub responses: Block,
    pub prepared: FxHashMap<ActionId, Vec<ExprId>>,
    pub phrased: FxHashSet<ExprId>,
    /// Its `var`s.
    cells: Vec<VarId>,
}

impl<'p> Lowerer<'p> {
    pub(super) fn declare_family(
        &mut self,
        family: &'p ast::Agent,
        scope: &Scope<'p>,
    ) -> Fallible<()> {
        let span = scope.span(family.name.loc);
        let domains = self.domains(&family.indices, scope)?;
        let table =
            Table { name: family.name.text.clone(), first: self.minds.len() as u32, domains };
        for member in self.instances(&family.indices, scope, span)? {
            self.spend(family.members.len() as u64 + 10, span)?;
            self.declare_agent(family, member, span)?;
        }
        self.tables.insert((scope.symbol(&family.name), None), table);
        Ok(())
    }

    fn declare_agent(
        &mut self,
        family: &'p ast::Agent,
        member: Instance<'p>,
        span: Span,
    ) -> Fallible<()> {
        let agent = AgentId(self.minds.len() as u32);
        let scope = member.scope.owned_by(agent);
        self.model.agents.push(Agent {
            name: instance_name(&family.name.text, &member.indices, ['[', ']']),
            awake: None,
            percepts: Vec::new(),
            actions: Vec::new(),
            decide: Vec::new(),
            view: Vec::new(),
            phrases: Vec::new(),
            declaration: scope.span(scope.tree().loc),
            span,
        });
        self.minds.push(Mind {
            family: &family.name.text,
            indices: member.indices,
            scope: scope.clone(),
            members: &family.members,
            variables: FxHashMap::default(),
            actions: FxHashMap::default(),
            guard_checks: FxHashMap::default(),
            senses: Senses::default(),
            ascriptions: Ascriptions::default(),
            responses: Vec::new(),
            prepared: FxHashMap::default(),
            phrased: FxHashSet::default(),
            cells: Vec::new(),
        });
        if family.schedule != Schedule::EveryTick {
            let awake =
                self.declare(Some(agent), "awake", "awake", &[], Domain::Bool, Role::Awake, span)?;
            self.model.agents[agent.index()].awake = Some(awake);
            if family.schedule == Schedule::FairInterleaved {
                let holds = self.read(awake);
                self.model.fairness.push(Fairness {
                    when: None,
                    holds,
                    origin: FairnessOrigin::Awake,
                    span,
                });
            }
        }
        for member in &family.members {
            match &member.kind {
                MemberKind::Var(var) => {
                    let first = self.model.variables.len() as u32;
                    self.declare_var(var, &scope)?;
                    let mind = &mut self.minds[agent.index()];
                    mind.variables.insert(&var.name.text, scope.symbol(&var.name));
                    mind.cells.extend((first..self.model.variables.len() as u32).map(VarId));
                }
                MemberKind::Action(action) => self.declare_action(agent, action, &scope)?,
                _ => {}
            }
        }
        self.declare_plans(agent)
    }

    fn declare_action(
        &mut self,
        agent: AgentId,
        action: &'p ast::Guarded,
        scope: &Scope<'p>,
    ) -> Fallible<()> {
        let (declared, span) = (&action.name.text, scope.span(action.name.loc));
        let domains = self.domains(&action.parameters, scope)?;
        self.reserve_bits(super::select::combination_count(&domains), span)?;
        let table =
            Table { name: declared.clone(), first: self.model.actions.len() as u32, domains };
        let array = format!("performs({declared})");
        for Instance { indices, .. } in self.instances(&action.parameters, scope, span)? {
            let (id, name) = (
                ActionId(self.model.actions.len() as u32),
                instance_name(declared, &indices, ['(', ')']),
            );
            let variable = format!("performs({name})");
            let performs = self.declare(
                Some(agent),
                &variable,
                &array,
                &indices,
                Domain::Bool,
                Role::Performs(id),
                span,
            )?;
            self.model.actions.push(Action {
                agent,
                declared_name: declared.to_owned(),
                name,
                performs,
                guard: ExprId::TRUE,
                effect: Vec::new(),
                span,
            });
            self.model.agents[agent.index()].actions.push(id);
        }
        self.minds[agent.index()].actions.insert(declared, table);
        Ok(())
    }

    fn agent_ids(&self) -> impl Iterator<Item = AgentId> + use<> {
        (0..self.minds.len() as u32).map(AgentId)
    }

    /// Calls `lower` on each member of each agent, as a declaration of its own.
    fn each_member(
        &mut self,
        mut lower: impl FnMut(&mut Self, AgentId, &'p ast::Member, &Scope<'p>) -> Fallible<()>,
    ) {
        for agent in self.agent_ids() {
            let (members, scope) =
                (self.minds[agent.index()].members, self.minds[agent.index()].scope.clone());
            members
                .iter()
                .for_each(|member| self.attempt(|lowerer| lower(lowerer, agent, member, &scope)));
        }
    }

    /// What each agent perceives, which all that it reads depends on.
    pub(super) fn lower_percepts(&mut self) {
        self.schedule();
        self.agent_ids().for_each(|agent| self.attempt(|lowerer| lowerer.perceive(agent)));
    }

    /// All that other declarations can ask of an agent.
    pub(super) fn lower_minds(&mut self) {
        self.each_member(|lowerer, agent, member, scope| match &member.kind {
            MemberKind::Believes(_) | MemberKind::Intends(_) => {
                lowerer.ascribe(agent, member, scope)
            }
            MemberKind::Action(action) => {
                lowerer.each_action(agent, action, scope, |lowerer, id, scope| {
                    lowerer.model.actions[id.index()].guard =
                        lowerer.when(action.when, scope, Reader::Guard)?;
                    let checks = lowerer.take_checks();
                    lowerer.minds[agent.index()].guard_checks.insert(id, checks);
                    Ok(())
                })
            }
            _ => Ok(()),
        });
        self.agent_ids().for_each(|agent| self.lower_behaviours(agent));
    }

    fn each_action(
        &mut self,
        agent: AgentId,
        action: &'p ast::Guarded,
        scope: &Scope<'p>,
        mut lower: impl FnMut(&mut Self, ActionId, &Scope<'p>) -> Fallible<()>,
    ) -> Fallible<()> {
        let span = scope.span(action.name.loc);
        let ids = self.action_table(agent, &action.name, span)?.entries().map(ActionId);
        let instances = self.instances(&action.parameters, scope, span)?;
        ids.zip(instances).try_for_each(|(id, instance)| lower(self, id, &instance.scope))
    }

    pub(super) fn action_table(
        &self,
        agent: AgentId,
        name: &ast::Name,
        span: Span,
    ) -> Fallible<Table> {
        match self.minds[agent.index()].actions.get(name.text.as_str()) {
            Some(table) => Ok(table.clone()),
            None => self.lacks(agent, "action", name, span),
        }
    }

    /// At most one interleaved agent wakes.
    fn schedule(&mut self) {
        let (mut arms, mut first) = (Vec::new(), None);
        for agent in &self.model.agents {
            let (Some(var), span) = (agent.awake, agent.span) else { continue };
            self.model.obs.push(Statement::Assign { var, value: ExprId::FALSE, span });
            let wake = vec![Statement::Assign { var, value: ExprId::TRUE, span }];
            arms.push(arm(ExprId::TRUE, wake, format!("{} wakes", agent.name), span));
            first.get_or_insert(span);
        }
        if let Some(span) = first {
            arms.push(arm(ExprId::TRUE, Vec::new(), "nobody wakes", span));
            self.model.obs.push(Statement::Choose { arms, otherwise: Vec::new(), span });
        }
    }

    pub(super) fn lower_agents(&mut self) {
        let mut programs: Vec<Block> = vec![Vec::new(); self.minds.len()];
        self.each_member(|lowerer, agent, member, scope| match &member.kind {
            MemberKind::Action(action) => {
                lowerer.each_action(agent, action, scope, |lowerer, id, scope| {
                    lowerer.effect(id, action, scope)
                })
            }
            MemberKind::Program(body) => {
                lowerer.statements(body, scope, Reader::Agent(agent), &mut programs[agent.index()])
            }
            MemberKind::Believes(ascription) | MemberKind::Intends(ascription) => {
                lowerer.try_ascription(agent, ascription, scope, scope.span(member.loc))
            }
            _ => Ok(()),
        });
        for (agent, program) in self.agent_ids().zip(programs) {
            self.attempt(|lowerer| lowerer.decide(agent, program));
        }
    }

    fn effect(
        &mut self,
        id: ActionId,
        action: &'p ast::Guarded,
        scope: &Scope<'p>,
    ) -> Fallible<()> {
        let Action { agent, performs, guard, span, .. } = self.model[id];
        let body = if guard == ExprId::FALSE {
            Vec::new()
        } else {
            self.block(&action.body, scope, Reader::Act)?
        };
        let checks = self.minds[agent.index()].guard_checks.get(&id).cloned().unwrap_or_default();
        let (performed, text) = (self.read(performs), self.model[performs].name.clone());
        let mut effect =
            only_if(performed, checks.into_iter().map(Statement::Require).collect(), &text, span);
        let takes_effect = self.model.exprs.and([performed, guard]);
        effect.extend(only_if(takes_effect, body, &text, span));
        self.model.actions[id.index()].effect = effect;
        Ok(())
    }

    fn decide(&mut self, agent: AgentId, program: Block) -> Fallible<()> {
        let Agent { awake, span, .. } = self.model[agent];
        let performs: Vec<VarId> =
            self.model[agent].actions.iter().map(|&action| self.model[action].performs).collect();
        let mut steps = std::mem::take(&mut self.minds[agent.index()].responses);
        steps.extend(program);
        steps.extend(self.plan_step(agent)?);
        let mut decide: Block = performs
            .iter()
            .map(|&var| Statement::Assign { var, value: ExprId::FALSE, span })
            .collect();
        let awake = awake.map_or(ExprId::TRUE, |var| self.read(var));
        decide.extend(only_if(awake, steps, "", span));

        let own = [self.minds[agent.index()].cells.clone(), performs].concat();
        let mut view: Vec<ExprId> = own.into_iter().map(|var| self.read(var)).collect();
        view.extend(self.plan_view(agent));
        let entry = &mut self.model.agents[agent.index()];
        entry.decide = decide;
        entry.view.extend(view);
        Ok(())
    }
}
