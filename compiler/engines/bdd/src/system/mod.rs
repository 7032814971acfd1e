//! A model's ticks as operations on sets.

mod choices;
mod closure;
mod moves;
mod precondition;
mod reorder;
mod sets;
mod steps;
#[cfg(test)]
mod tests;

use std::cell::{OnceCell, RefCell, RefMut};
use std::sync::Arc;

use agentc_engine::bits::Gates as _;
use agentc_explicit::Climber;
use agentc_flat::VarSet;
use agentc_rules::{Role, VarId};

use crate::encode::Encoder;
use crate::space::Ordered;
use crate::{Error, Result, Set, Slice, Space, Step};
use agentc_kernel::{Pace, Table};
use steps::Installed;
pub(crate) use steps::Shared;

const PACE: Pace = if cfg!(test) { Pace::RESTLESS } else { Pace::USUAL };

/// The ticks of a model, for all its cases at once. It is `Send` but not `Sync`: make one for each
/// thread. Making one is cheap, as each relation is built on first use.
pub struct System<'s> {
    pub(crate) space: Ordered<'s>,
    variables: Vec<VarId>,
    members: VarSet,
    shared: Arc<Shared>,
    initial: OnceCell<Set>,
    encoder: OnceCell<RefCell<Encoder<'s>>>,
    climber: OnceCell<Climber<'s>>,
    /// It also keeps the count of effort for the plain engine.
    table: RefCell<Table>,
    installed: Installed,
}

impl<'s> System<'s> {
    pub fn new(space: &'s Space<'s>, slice: &Slice) -> Result<Self> {
        let space = space.at_first();
        let faults = || Ok(space.layout.support(&*precondition::faulting_tick(space)?));
        Self::over(space, space.variables(slice, faults)?)
    }

    /// A system of the same variables, with an empty table.
    pub(crate) fn again_in(&self, space: Ordered<'s>) -> Result<Self> {
        Self::over(space, self.variables.clone())
    }

    fn over(space: Ordered<'s>, variables: Vec<VarId>) -> Result<Self> {
        let (model, program) = (space.model, &space.program);
        let shared = space.order.systems.get(variables.clone(), || {
            let fixed = model.params().filter_map(|var| match model[var].role {
                Role::Param { fixed } => Some(space.layout.literals(var, fixed?)),
                _ => None,
            });
            let fixed = space.layout.cube(fixed.flatten().collect());
            let encoder = space.encoder();
            Ok(Shared::new(encoder.within_domains(variables.iter().copied())?.and(&fixed).into()))
        })?;
        Ok(Self {
            space,
            members: VarSet::new(program.slots.len(), variables.iter().copied()),
            variables,
            shared,
            initial: OnceCell::new(),
            encoder: OnceCell::new(),
            climber: OnceCell::new(),
            table: RefCell::new(Table::new(space.layout.levels(), PACE, &space.budget)),
            installed: Installed::default(),
        })
    }

    fn encoder(&self) -> RefMut<'_, Encoder<'s>> {
        let space = self.space;
        let new = || RefCell::new(space.encoder());
        self.encoder.get_or_init(new).borrow_mut()
    }

    pub(crate) fn climber(&self) -> &Climber<'s> {
        self.climber.get_or_init(|| Climber::new(self.space.problem(), self.variables.clone()))
    }

    /// In ascending order.
    pub fn variables(&self) -> &[VarId] {
        &self.variables
    }

    pub(crate) fn peak_nodes(&self) -> usize {
        self.table.borrow().peak_nodes()
    }

    /// Says whether the backward steps that follow stay among the reachable states.
    pub(crate) fn confine(&self, is_confined: bool) {
        self.table.borrow_mut().is_confined = is_confined;
    }

    /// After a forward search that was cut short: how many states it had found, or fewer.
    pub(crate) fn found_so_far(&self) -> Result<u64> {
        let Some(found) = self.table.borrow_mut().unfinished() else { return Ok(0) };
        let count = self.count(&found, |var| self.cut().contains(var))?;
        Ok(count.try_into().unwrap_or(u64::MAX))
    }

    /// Counts work on sets towards the effort of an [`System::attempt`].
    pub(crate) fn charge(&self, operations: usize) -> Result<()> {
        self.table.borrow_mut().charge(operations)
    }

    /// Runs `work` on this system, but gives `None` once it has cost `effort` operations. Calls may
    /// nest. `work` must pass on every error that it gets.
    pub fn attempt<T>(&self, effort: u64, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let outer = self.table.borrow().limit;
        let limit = outer.min(self.table.borrow().operations.saturating_add(effort));
        self.table.borrow_mut().limit = limit;
        let result = work();
        let mut table = self.table.borrow_mut();
        table.limit = outer;
        match result {
            Err(Error::OutOfEffort) => {
                self.space.gates().check().and(table.charge(0)).map(|()| None)
            }
            other => other.map(Some),
        }
    }
}
