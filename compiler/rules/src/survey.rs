//! What can be asked of a model as a whole, and the small additions that analyses make to a copy.

use agentc_base::Span;
use rustc_hash::FxHashSet;

use crate::{
    ActionId, AgentId, Block, Domain, ExprId, Fairness, FairnessOrigin, Model, Role, Statement,
    VarId, Variable,
};

impl Model {
    pub fn var_ids(&self) -> impl Iterator<Item = VarId> + use<> {
        (0..self.variables.len() as u32).map(VarId)
    }

    pub fn params(&self) -> impl Iterator<Item = VarId> {
        self.var_ids().take_while(|&var| self.is_param(var))
    }

    pub fn is_param(&self, var: VarId) -> bool {
        matches!(self[var].role, Role::Param { .. })
    }

    /// Those with more than one value.
    pub fn open_params(&self) -> impl Iterator<Item = VarId> {
        self.params().filter(|&param| self[param].values().nth(1).is_some())
    }

    /// Moves on to the next values of these params, the last one fastest. False after the last.
    pub fn next_case(&self, params: &[VarId], case: &mut [i64]) -> bool {
        params.iter().rev().any(|&param| {
            let (least, most) = self[param].values().into_inner();
            let rises = case[param.index()] < most;
            case[param.index()] = if rises { case[param.index()] + 1 } else { least };
            rises
        })
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = VarId> {
        self.var_ids().filter(move |&var| self[var].role == role)
    }

    /// The header under which a log has the variable.
    pub fn column(&self, var: VarId) -> &str {
        match self[var].role {
            Role::Performs(action) => &self[self[action].agent].name,
            _ => &self[var].name,
        }
    }

    /// Taking turns serves every fair event, wakes every agent and meets every obligation. So only
    /// these, the `fairness` declarations, can leave a state without a fair run.
    pub fn declared_fairness(&self) -> impl Iterator<Item = &Fairness> {
        self.fairness.iter().filter(|each| each.origin == FairnessOrigin::Declared)
    }

    pub fn declares_fairness(&self) -> bool {
        self.declared_fairness().next().is_some()
    }

    /// Every block of statements, in no particular order.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        [
            &self.init,
            &self.delivery,
            &self.event_checks,
            &self.every_tick,
            &self.obs,
            &self.tick_checks,
        ]
        .into_iter()
        .chain(self.actions.iter().map(|action| &action.effect))
        .chain(self.events.iter().map(|event| &event.body))
        .chain(self.agents.iter().map(|agent| &agent.decide))
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.blocks().flat_map(|block| Statement::all(block))
    }

    /// The variables that an arm of a `random` writes.
    pub fn drawn(&self) -> FxHashSet<VarId> {
        let draws = self.statements().filter(|it| it.is_draw());
        draws.flat_map(|it| Statement::written(it.alone())).collect()
    }

    /// The conditions of the `init` declarations.
    pub fn assumptions(&self) -> impl Iterator<Item = ExprId> {
        self.init.iter().filter(|it| matches!(it, Statement::Assume(_))).flat_map(Statement::exprs)
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let Self { init, delivery, event_checks, every_tick, obs, tick_checks, .. } = self;
        [init, delivery, event_checks, every_tick, obs, tick_checks]
            .into_iter()
            .chain(self.actions.iter_mut().map(|action| &mut action.effect))
            .chain(self.events.iter_mut().map(|event| &mut event.body))
            .chain(self.agents.iter_mut().map(|agent| &mut agent.decide))
    }

    /// Adds a variable that starts at its least value, and gives its reading.
    pub fn add_variable(
        &mut self,
        name: String,
        domain: Domain,
        role: Role,
        span: Span,
    ) -> (VarId, ExprId) {
        let (var, array) = (VarId(self.variables.len() as u32), name.clone());
        self.variables.push(Variable {
            name,
            array,
            indices: Vec::new(),
            domain,
            role,
            agent: None,
            next: None,
            span,
        });
        (var, self.read(var))
    }

    pub fn perform(&self, action: ActionId, span: Span) -> Statement {
        Statement::Assign { var: self[action].performs, value: ExprId::TRUE, span }
    }

    pub fn perform_nothing(&self, agent: AgentId, span: Span) -> Block {
        let performs = self[agent].actions.iter().map(|&action| self[action].performs);
        performs.map(|var| Statement::Assign { var, value: ExprId::FALSE, span }).collect()
    }

    pub fn read(&mut self, var: VarId) -> ExprId {
        self.exprs.var(var, self.variables[var.index()].domain.sort())
    }

    /// The latches on which these expressions depend, directly or through other latches, in ascending order.
    pub fn latches_of(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<VarId> {
        let mut found = std::collections::BTreeSet::new();
        let mut pending: Vec<ExprId> = roots.into_iter().collect();
        while !pending.is_empty() {
            for var in self.exprs.variables(std::mem::take(&mut pending)) {
                pending.extend(self[var].next.filter(|_| found.insert(var)));
            }
        }
        found.into_iter().collect()
    }

    /// The variables that these expressions read, directly or through latches, in ascending order.
    pub fn read_by(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<VarId> {
        let mut roots = Vec::from_iter(roots);
        roots.extend(self.latches_of(roots.clone()).into_iter().filter_map(|it| self[it].next));
        self.exprs.variables(roots)
    }
}
