//! Follows a log through the symbolic engine, where its hidden states are too many to list.

use std::cell::OnceCell;

use agentc_base::Budget;
use agentc_base::search::{Limit, Result};
use agentc_bdd::{Operators, Set, Slice, Space, Step, System};
use agentc_rules::{Model, Role, VarId};

use super::cases::{Cases, MOST_GROUPS};
use super::fit::Evidence;
use super::partial::Partial;
use super::tick::{Misfit, actions_done};

/// Nothing is built until it is first needed.
pub(super) struct Sets<'m> {
    model: &'m Model,
    budget: &'m Budget,
    space: &'m OnceCell<Result<Space<'m>>>,
    system: OnceCell<Result<System<'m>>>,
}

/// The states that the rows so far allow.
#[derive(Clone)]
pub(super) struct Belief(Set);

impl Belief {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'m> Sets<'m> {
    pub fn new(
        model: &'m Model,
        budget: &'m Budget,
        space: &'m OnceCell<Result<Space<'m>>>,
    ) -> Self {
        Self { model, budget, space, system: OnceCell::new() }
    }

    fn system(&self) -> Result<&System<'m>> {
        if self.model.reals().next().is_some() {
            return Err(Limit::Reals.into());
        }
        let system = self.system.get_or_init(|| {
            let space =
                self.space.get_or_init(|| Space::new(self.model, Operators::Tuned, 0, self.budget));
            System::new(space.as_ref().map_err(Clone::clone)?, &Slice::Whole(vec![]))
        });
        system.as_ref().map_err(Clone::clone)
    }

    pub fn of<'a>(&self, states: impl Iterator<Item = &'a Partial>) -> Result<Belief> {
        let system = self.system()?;
        let mut all = system.none();
        for state in states {
            self.budget.check()?;
            let known = system.variables().iter().filter_map(|&var| Some((var, state.get(var)?)));
            all =
                all.or(&known.fold(system.all(), |set, (var, it)| set.and(&system.value(var, it))));
        }
        Ok(Belief(all))
    }

    pub fn restrict(&self, belief: &mut Belief, param: VarId, value: i64) {
        if let Ok(system) = self.system() {
            belief.0 = belief.0.and(&system.value(param, value));
        }
    }

    /// Gives the cases that this tick rules out. After an error the belief is as it was.
    pub fn advance(
        &self,
        belief: &mut Belief,
        within: &Cases,
        evidence: &Evidence<'_>,
    ) -> Result<Vec<(Cases, Misfit)>> {
        let (model, system) = (self.model, self.system()?);
        let step = if evidence.tick == 0 { Step::First } else { Step::Tick };
        // The engine's steps go on past a fault, and so could make a run that the model lacks.
        if belief.0.intersects(&system.faulting(step)?) {
            return Err(Limit::HiddenFault.into());
        }
        let mut cells: Vec<(VarId, i64)> = model
            .var_ids()
            .filter(|&var| !model.is_param(var))
            .filter_map(|var| Some((var, evidence.cells[var.index()]?)))
            .collect();
        cells.sort_by_key(|&(var, _)| (model[var].role != Role::World, model[var].agent));
        let row = cells
            .iter()
            .rev()
            .fold(system.all(), |row, &(var, it)| row.and(&system.value(var, it)));
        let mut image = system.image(step, &belief.0)?;
        let next = image.and(&row);
        let mut doomed = system.cases(&belief.0)?.minus(&system.cases(&next)?);
        let mut lost = Vec::new();
        for cell in std::iter::once(None).chain(cells.into_iter().map(Some)) {
            if doomed.is_empty() {
                break;
            }
            if let Some((var, value)) = cell {
                image = image.and(&system.value(var, value));
            }
            let left = system.cases(&image)?;
            for cases in self.cases(&Belief(doomed.minus(&left)), within)? {
                lost.push((cases, self.misfit(cell, evidence)));
            }
            doomed = doomed.and(&left);
        }
        belief.0 = next;
        Ok(lost)
    }

    fn misfit(&self, cell: Option<(VarId, i64)>, evidence: &Evidence<'_>) -> Misfit {
        let model = self.model;
        let reason = match cell.map(|(var, value)| (&model[var], value)) {
            None => "`init` rules out every start".to_owned(),
            Some((variable, value)) => match variable.role {
                Role::Performs(action) => {
                    let agent = &model[model[action].agent];
                    let found = actions_done(model, agent, |var| evidence.cells[var.index()]);
                    format!("{} does {found}, but could not", agent.name)
                }
                _ => format!(
                    "{} is {}, but could not be",
                    variable.name,
                    variable.domain.show(value)
                ),
            },
        };
        Misfit { var: cell.map(|(var, _)| var), reason }
    }

    /// The cases that have a state in the belief.
    pub fn cases(&self, belief: &Belief, within: &Cases) -> Result<Vec<Cases>> {
        let system = self.system()?;
        let cases = system.cases(&belief.0)?;
        let fixed = self.model.params().filter_map(|var| Some((var, within.0[var.index()]?)));
        let region = fixed.fold(system.all(), |set, (var, it)| set.and(&system.value(var, it)));
        let (mut found, mut pending) = (Vec::new(), vec![(within.clone(), region)]);
        while let Some((group, region)) = pending.pop() {
            let part = cases.and(&region);
            if part.is_empty() {
                continue;
            }
            let mut splitting = None;
            for param in self.model.params().filter(|param| group.0[param.index()].is_none()) {
                if system.project(&part, |var| var != param)?.and(&region) != part {
                    splitting = Some(param);
                    break;
                }
            }
            let Some(param) = splitting else {
                found.push(group);
                continue;
            };
            if (found.len() + pending.len()) as u64 + self.model[param].domain.size()
                > MOST_GROUPS as u64
            {
                return Err(Limit::Groups.into());
            }
            pending.extend(
                self.model[param].values().rev().map(|value| {
                    (group.with(param, value), region.and(&system.value(param, value)))
                }),
            );
        }
        Ok(found)
    }
}
