//! The part of a model that no real number can affect, which is all that the engines can search.

use crate::{
    Block, Body, Dependents, Domain, Expr, ExprId, Fairness, Formula, Model, NoteKind, Question,
    Role, Statement, VarId,
};

impl Model {
    /// The real variables, and the continuous params that are open.
    pub fn reals(&self) -> impl Iterator<Item = VarId> {
        self.var_ids().filter(|&var| self[var].domain.is_real())
    }

    /// `` the real variable `q` ``
    pub fn real_in_words(&self, var: VarId) -> String {
        let kind =
            if self[var].role == Role::Continuous { "continuous param" } else { "real variable" };
        format!("the {kind} `{}`", self[var].name)
    }

    /// Whether the expression reads a real itself, or through a `let`.
    pub fn is_inexact(&self, id: ExprId) -> bool {
        self.inexact.get(id.0 as usize) == Some(&true)
    }

    /// Works out [`Self::is_inexact`], once the rules are complete.
    pub fn mark_inexact(&mut self) {
        if self.reals().next().is_none() {
            return;
        }
        let mut values = vec![ExprId::FALSE; self.locals.len()];
        for statement in self.statements() {
            if let Statement::Let { local, value } = statement {
                values[local.index()] = *value;
            }
        }
        self.inexact = self.exprs.containing(|node, so_far| match *node {
            Expr::Var(var) | Expr::Before(var) => self[var].domain.is_real(),
            Expr::Local(local) => so_far.get(values[local.index()].0 as usize) == Some(&true),
            _ => false,
        });
    }

    /// The rules without all that a real can affect, or `None` if they have no real. A question
    /// that needs more says so in [`Question::beyond`].
    pub fn finite_part(&self) -> Option<Model> {
        self.reals().next()?;
        let affected = Dependents::of(self, self.reals());
        let mut part = Model { with_argument_checks: None, ..self.clone() };
        let runs = self.narrowing(&affected);
        for question in &mut part.questions {
            if let Some(cause) = runs.or_else(|| self.bearing(question, &affected)) {
                let advice = if self[cause].role == Role::Continuous {
                    "give it a value with `--set`"
                } else {
                    "only `simulate`, `monitor` and `fit` follow those"
                };
                question.beyond =
                    Some(format!("it depends on {}: {advice}", self.real_in_words(cause)));
                (question.body, question.checks) =
                    (Body::Branching(Formula::state(ExprId::TRUE)), Vec::new());
            }
        }
        part.blocks_mut().for_each(|block| self.strip(block, &affected));
        part.fairness.retain(|it| affected.any(it.conditions()).is_none());
        let clear =
            |id: &mut ExprId| *id = if affected.expr(*id).is_some() { ExprId::FALSE } else { *id };
        part.events.iter_mut().for_each(|event| clear(&mut event.guard));
        part.actions.iter_mut().for_each(|action| clear(&mut action.guard));
        for behaviour in &mut part.behaviours {
            clear(&mut behaviour.condition);
            behaviour
                .responses
                .iter_mut()
                .flat_map(|it| [&mut it.arises, &mut it.prepared])
                .for_each(clear);
        }
        for agent in &mut part.agents {
            agent.percepts.retain(|it| affected.any([it.sensed, it.value]).is_none());
            agent.phrases.retain(|it| affected.expr(it.expr).is_none());
            agent.view.retain(|&it| affected.expr(it).is_none());
        }
        for var in self.var_ids().filter(|&var| affected.variable(var).is_some()) {
            let variable = &mut part.variables[var.index()];
            part.agendas.retain(|agenda| {
                variable.role != Role::Control || variable.agent != Some(agenda.agent)
            });
            if variable.is_declared()
                || matches!(variable.role, Role::Continuous | Role::Performs(_))
            {
                part.left_out.push(variable.name.clone());
            }
            if !matches!(variable.role, Role::Performs(_)) {
                (variable.role, variable.next) = (Role::Control, None);
            }
            if variable.domain.is_real() {
                variable.domain = Domain::Range { min: 0, max: 0 };
            }
        }
        part.is_partial = true;
        Some(part)
    }

    /// A real that decides which runs there are at all.
    fn narrowing(&self, affected: &Dependents) -> Option<VarId> {
        let fairness = self.declared_fairness().flat_map(Fairness::conditions);
        let binding = self.events.iter().filter(|event| event.fair || self.may_idle.is_some());
        affected.any(fairness.chain(binding.map(|event| event.guard)).chain(self.assumptions()))
    }

    /// A real on which the answer depends.
    fn bearing(&self, question: &Question, affected: &Dependents) -> Option<VarId> {
        let needs_all = match &question.body {
            Body::Intention(_) | Body::KnowsHow(_) => true,
            Body::Judgement(it) => it.higher.is_some() || it.own_runs.is_some(),
            _ => question.formula().is_some_and(Formula::has_strategies),
        };
        if needs_all {
            return self.reals().next();
        }
        let knowers = question.formula().into_iter().flat_map(Formula::knowers);
        let views = knowers.flat_map(|agent| self[agent].view.iter().copied());
        affected.any(question.conditions().into_iter().chain(views))
    }

    fn strip(&self, block: &mut Block, affected: &Dependents) {
        block.retain_mut(|statement| {
            let stays = match *statement {
                Statement::Assign { var, value: ExprId::FALSE, .. }
                    if matches!(self[var].role, Role::Performs(_)) =>
                {
                    true
                }
                Statement::Assign { var, .. } | Statement::Any { var, .. } => {
                    affected.variable(var).is_none()
                }
                Statement::Note(note) if let NoteKind::Sends(slot) = self[note].kind => {
                    affected.variable(self[self[note].agent].mail.outbox[slot].message).is_none()
                }
                _ => true,
            };
            statement.blocks_mut().for_each(|inner| self.strip(inner, affected));
            stays && affected.any(statement.exprs()).is_none()
        });
    }
}
