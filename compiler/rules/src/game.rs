//! What agents can force.
//!
//! A tick shows the decisions already made. So that it also tells the moment before them, `obs` ends by
//! copying each variable that a decision may overwrite. Two ticks that agree on those copies, and on all
//! that no decision writes, are then two outcomes of the same moment.

use rustc_hash::FxHashSet;

use crate::{AgentId, Block, ExprId, Model, Role, Statement, Temporal, VarId};

/// The agents of a `can`.
#[derive(Clone, Debug, Default)]
pub struct Coalition {
    pub agents: Vec<AgentId>,
    /// What is settled at each point of `inf`; each view includes the last. The coalition moves after
    /// the first, the opponent after the second, and so on. The opponent has the last move.
    pub views: Vec<Vec<ExprId>>,
}

#[derive(Clone, Debug)]
pub struct Game {
    pub agents: Vec<AgentId>,
    pub aim: Aim,
}

/// A path over plain conditions.
#[derive(Clone, Copy, Debug)]
pub enum Aim {
    Next(ExprId),
    Always(ExprId),
    Until(ExprId, ExprId),
}

impl Aim {
    pub fn of(path: &Temporal) -> Option<Self> {
        Some(match path {
            Temporal::Next(p) => Self::Next(p.plain()?),
            Temporal::Always(p) => Self::Always(p.plain()?),
            Temporal::Eventually(p) => Self::Until(ExprId::TRUE, p.plain()?),
            Temporal::Until(p, q) => Self::Until(p.plain()?, q.plain()?),
        })
    }

    pub fn conditions(self) -> Vec<ExprId> {
        match self {
            Self::Next(p) | Self::Always(p) => vec![p],
            Self::Until(p, q) => vec![p, q],
        }
    }
}

impl Model {
    /// What these agents' decisions write, in ascending order.
    pub fn decided_by(&self, agents: impl IntoIterator<Item = AgentId>) -> Vec<VarId> {
        let mut all = Vec::from_iter(
            agents.into_iter().flat_map(|agent| Statement::written(&self[agent].decide)),
        );
        all.sort_unstable();
        all.dedup();
        all
    }

    pub fn agent_ids(&self) -> impl Iterator<Item = AgentId> + use<> {
        (0..self.agents.len() as u32).map(AgentId)
    }

    /// Adds the copies, unless it has them. Gives each variable that has one, with its copy.
    pub fn copy_minds(&mut self) -> Vec<(VarId, VarId)> {
        let mut minds = self.decided_by(self.agent_ids());
        minds.retain(|&var| {
            !matches!(self[var].role, Role::Performs(_) | Role::Outbox | Role::Monitor)
        });
        minds.into_iter().map(|var| (var, self.copy_of(var))).collect()
    }

    fn copy_of(&mut self, var: VarId) -> VarId {
        if let Some(&copy) = self.mind_copies.get(&var) {
            return copy;
        }
        let own = self[var].clone();
        let (copy, _) =
            self.add_variable(format!("earlier {}", own.name), own.domain, Role::Monitor, own.span);
        let (value, added) = (self.read(var), &mut self.variables[copy.index()]);
        (added.agent, added.indices) = (own.agent, own.indices);
        self.obs.push(Statement::Assign { var: copy, value, span: own.span });
        self.mind_copies.insert(var, copy);
        copy
    }

    /// The view of the moment before anybody decides, with the latches of these conditions.
    pub fn undecided_view(&mut self, conditions: Vec<ExprId>) -> Vec<ExprId> {
        let decided = FxHashSet::from_iter(self.decided_by(self.agent_ids()));
        let mut seen = Vec::from_iter(
            self.var_ids().filter(|var| self[*var].role != Role::Monitor && !decided.contains(var)),
        );
        seen.extend(self.latches_of(conditions));
        seen.extend(self.copy_minds().into_iter().map(|(_, copy)| copy));
        seen.into_iter().map(|var| self.read(var)).collect()
    }

    /// See [`Coalition::views`]. There are none if several of the agents choose after a draw of their own,
    /// since no order of moves then keeps each from seeing the other's draw.
    pub fn views_of(
        &mut self,
        agents: &[AgentId],
        conditions: Vec<ExprId>,
    ) -> Option<Vec<Vec<ExprId>>> {
        let mut views = vec![self.undecided_view(conditions)];
        let mut moves = vec![Vec::new()];
        let mut reacting = 0;
        for &agent in agents {
            let (mut decide, mut own) =
                (std::mem::take(&mut self.agents[agent.index()].decide), vec![Vec::new()]);
            if Statement::all(&decide).any(Statement::is_draw) {
                self.record_moves(&mut decide, 0, &mut own);
                own.truncate(own.len() - (own.len() + 1) % 2);
            } else {
                own[0] = Statement::written(&decide).collect();
            }
            self.agents[agent.index()].decide = decide;
            reacting += usize::from(own.len() > 1);
            moves.resize(moves.len().max(own.len()), Vec::new());
            moves.iter_mut().zip(own).for_each(|(all, own)| all.extend(own));
        }
        for mut added in moves {
            added.sort_unstable();
            added.dedup();
            let so_far = views.last().cloned().unwrap_or_default();
            views.push(
                so_far.into_iter().chain(added.into_iter().map(|var| self.read(var))).collect(),
            );
        }
        (reacting <= 1).then_some(views)
    }

    /// Gives each choice and draw a variable that says how it went, and lists those by their turn. Even
    /// turns are for choices. Takes and gives the latest turn that a path has come to.
    fn record_moves(
        &mut self,
        block: &mut Block,
        mut turn: usize,
        moves: &mut Vec<Vec<VarId>>,
    ) -> usize {
        for mut statement in std::mem::take(block) {
            let (domain, span, is_draw) = match &statement {
                Statement::Any { var, span } => (Some(self[*var].domain.clone()), *span, false),
                Statement::Choose { span, .. } => (None, *span, false),
                Statement::Random { span, .. } => (None, *span, true),
                _ => {
                    turn = statement
                        .blocks_mut()
                        .map(|inner| self.record_moves(inner, turn, moves))
                        .max()
                        .unwrap_or(turn);
                    block.push(statement);
                    continue;
                }
            };
            turn += usize::from((turn % 2 == 1) != is_draw);
            let arms = crate::Domain::Range { min: 0, max: statement.branches().0.len() as i64 };
            let domain = domain.unwrap_or(arms);
            let least = self.exprs.value(domain.bounds().0, domain.sort());
            let (var, _) = self.add_variable(
                format!("move {}", self.variables.len()),
                domain,
                Role::Monitor,
                span,
            );
            self.obs.push(Statement::Assign { var, value: least, span });
            moves.resize(moves.len().max(turn + 1), Vec::new());
            moves[turn].push(var);
            let (mut last, chosen) = (turn, statement.target().map(|var| self.read(var)));
            for (position, inner) in (0..).zip(statement.blocks_mut()) {
                last = last.max(self.record_moves(inner, turn, moves));
                inner.insert(0, Statement::Assign { var, value: self.exprs.int(position), span });
            }
            block.push(statement);
            block.extend(chosen.map(|value| Statement::Assign { var, value, span }));
            turn = last;
        }
        turn
    }
}
