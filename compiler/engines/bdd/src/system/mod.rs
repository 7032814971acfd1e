//! A model's ticks as operations on sets.

mod choices;
mod closure;
mod groups;
mod moves;
mod precondition;
mod sets;
mod steps;
#[cfg(test)]
mod tests;

use std::cell::{OnceCell, RefCell, RefMut};
use std::sync::Arc;

use agentc_flat::VarSet;
use agentc_rules::{EventId, ExprId, Phase, Role, VarId};

use crate::encode::Encoder;
use crate::table::{OUT_OF_EFFORT, Table};
use crate::{Result, Set, Space};
use steps::Installed;
pub(crate) use steps::Shared;

/// The ticks of a model, for all its cases at once. It is `Send` but not `Sync`: make one for each
/// thread. Making one is cheap, as each relation is built on first use.
///
/// **Steps ignore `Require`**: a run goes on past a fault with values in range. So everything is exact
/// up to a run's first fault, and wholly exact in the cases that [`System::faulting`] clears.
pub struct System<'s> {
    pub space: &'s Space<'s>,
    variables: Vec<VarId>,
    members: VarSet,
    shared: Arc<Shared>,
    initial: OnceCell<Set>,
    encoder: OnceCell<RefCell<Encoder<'s>>>,
    /// It also keeps the count of effort for the plain engine.
    table: RefCell<Table>,
    installed: Installed,
}

/// Which variables a system has. It always has the params.
#[derive(Clone, Copy, Debug)]
pub enum Scope<'a> {
    /// Every variable but the monitors, and the monitors that these expressions need.
    Whole(&'a [ExprId]),
    /// The cone of influence of these expressions. It is bisimilar to the whole if fairness is ignored.
    Cone(&'a [ExprId]),
    /// The cone of influence of every `Require` that can fail, for [`System::faulting`].
    Faults,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Tick 0, from [`System::origin`]: `init`, `obs` and `inf`.
    First,
    /// A later tick: `act`, `obs` and `inf`.
    Tick,
    /// A later tick in which this event happens or is disabled at its turn. Needs [`Scope::Whole`].
    Serving(EventId),
    Phase(Phase),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Of the system's variables.
    pub bits: usize,
    pub relation_nodes: usize,
    pub peak_nodes: usize,
    /// Recursive BDD steps, the unit of `effort`. It does not depend on the machine.
    pub operations: u64,
    pub images: u64,
    pub collections: u64,
}

impl<'s> System<'s> {
    pub fn new(space: &'s Space<'s>, scope: Scope<'_>) -> Result<Self> {
        let (model, program) = (space.model, &space.program);
        let variables = Self::variables_of(space, scope)?;
        let shared = space.systems.get(variables.clone(), || {
            let fixed = model.params().filter_map(|var| match model[var].role {
                Role::Param { fixed } => Some(space.layout.literals(var, fixed?)),
                _ => None,
            });
            let fixed = space.layout.cube(fixed.flatten().collect());
            let encoder = Encoder::new(Default::default(), &program.slots, space.gates());
            Ok(Shared::new(encoder.within_domains(variables.iter().copied())?.and(&fixed).into()))
        })?;
        Ok(Self {
            space,
            members: VarSet::new(program.slots.len(), variables.iter().copied()),
            variables,
            shared,
            initial: OnceCell::new(),
            encoder: OnceCell::new(),
            table: RefCell::new(Table::new(space.layout.levels(), &space.budget)),
            installed: Installed::default(),
        })
    }

    fn encoder(&self) -> RefMut<'_, Encoder<'s>> {
        let (space, program) = (self.space, &self.space.program);
        let new =
            || RefCell::new(Encoder::new(program.exprs.clone(), &program.slots, space.gates()));
        self.encoder.get_or_init(new).borrow_mut()
    }

    fn variables_of(space: &Space<'_>, scope: Scope<'_>) -> Result<Vec<VarId>> {
        let model = space.model;
        let mut roots = match scope {
            Scope::Whole(roots) | Scope::Cone(roots) => {
                model.exprs.variables(roots.iter().copied())
            }
            Scope::Faults => space.layout.support(&*precondition::faulting_tick(space)?),
        };
        roots.extend(model.params());
        if let Scope::Whole(_) = scope {
            roots.extend(model.var_ids().filter(|&var| model[var].role != Role::Monitor));
        }
        Ok(space.cone(roots))
    }

    /// In ascending order.
    pub fn variables(&self) -> &[VarId] {
        &self.variables
    }

    pub fn statistics(&self) -> Statistics {
        let table = self.table.borrow();
        Statistics {
            bits: self.variables.iter().map(|&var| self.space.layout.bits(var).len()).sum(),
            relation_nodes: table.relation_nodes(),
            peak_nodes: table.peak_nodes(),
            operations: table.operations,
            images: table.images,
            collections: table.collections,
        }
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
            Err(error) if error == OUT_OF_EFFORT => table.charge(0).map(|()| None),
            other => other.map(Some),
        }
    }
}
