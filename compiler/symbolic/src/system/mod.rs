//! A model's ticks as operations on sets.
#![allow(unused_variables)]

use agentc_rules::{EventId, ExprId, Phase, State, VarId};
use num_bigint::BigUint;

use crate::{Error, Result, Set, Space};

/// The ticks of a model, for all its cases at once. It is `Send` but not `Sync`: make one for each
/// thread. Making one is cheap, as each relation is built on first use.
///
/// **Steps ignore `Require`**: a run goes on past a fault with values in range. So everything is exact
/// up to a run's first fault, and wholly exact in the cases that [`System::faulting`] clears.
pub struct System<'s> {
    pub space: &'s Space<'s>,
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

fn absent<T>() -> Result<T> {
    Err(Error::TooLarge("the symbolic engine is not built"))
}

impl<'s> System<'s> {
    pub fn new(space: &'s Space<'s>, scope: Scope<'_>) -> Result<Self> {
        absent()
    }
    /// In ascending order.
    pub fn variables(&self) -> &[VarId] {
        &[]
    }
    pub fn statistics(&self) -> Statistics {
        Statistics::default()
    }

    pub fn none(&self) -> Set {
        biodivine_lib_bdd::BddVariableSet::new_anonymous(0).mk_false().into()
    }
    /// Every valuation within the domains, reachable or not. A param that `--set` fixed has that value only.
    pub fn all(&self) -> Set {
        self.none()
    }
    pub fn not(&self, set: &Set) -> Set {
        self.all().minus(set)
    }
    /// Where a condition over this system's variables holds.
    pub fn condition(&self, condition: ExprId) -> Result<Set> {
        absent()
    }
    /// Where a variable has a value.
    pub fn value(&self, var: VarId, value: i64) -> Set {
        self.none()
    }
    /// The states that agree with this one on the system's variables. Spares are free.
    pub fn singleton(&self, state: &[i64]) -> Set {
        self.none()
    }
    /// Whether the state is in the set, for some values of the spares.
    pub fn contains(&self, set: &Set, state: &[i64]) -> bool {
        false
    }
    /// The least member: the first case in order of declaration, then the least in the order of the bits.
    /// Variables outside the system have their least values.
    pub fn pick(&self, set: &Set) -> Option<State> {
        None
    }
    /// Frees every variable but those kept, and the spares.
    pub fn project(&self, set: &Set, keep: impl Fn(VarId) -> bool) -> Result<Set> {
        absent()
    }
    /// Every state of each case that has a member: the projection on the params.
    pub fn cases(&self, set: &Set) -> Result<Set> {
        absent()
    }
    /// A set of another system of the space, projected on this one's variables.
    pub fn adopt(&self, set: &Set) -> Result<Set> {
        absent()
    }
    /// The number of distinct valuations of those of the system's variables that are counted.
    pub fn count(&self, set: &Set, counted: impl Fn(VarId) -> bool) -> Result<BigUint> {
        absent()
    }
    /// The states that agree with some member on the params and on the value of each expression of `view`.
    pub fn alike(&self, set: &Set, view: &[ExprId]) -> Result<Set> {
        absent()
    }

    /// What `init` starts from: any case, with every other variable at its least value.
    pub fn origin(&self) -> Set {
        self.none()
    }
    /// The outcomes of tick 0.
    pub fn initial(&self) -> Result<Set> {
        absent()
    }
    pub fn image(&self, step: Step, set: &Set) -> Result<Set> {
        absent()
    }
    /// The states with a successor in the set. For `First` and `Phase(Init)` they lie in `origin`.
    pub fn preimage(&self, step: Step, set: &Set) -> Result<Set> {
        absent()
    }
    /// `from`, and all that ticks lead to from it without leaving `within`.
    pub fn forward(&self, from: &Set, within: &Set) -> Result<Set> {
        absent()
    }
    /// `E[within U target]`, without fairness.
    pub fn backward(&self, target: &Set, within: &Set) -> Result<Set> {
        absent()
    }
    /// `EG within`, without fairness.
    pub fn lasting(&self, within: &Set) -> Result<Set> {
        absent()
    }
    /// Runs `work` on this system, but gives `None` once it has cost `effort` operations. Calls may
    /// nest. `work` must pass on every error that it gets.
    pub fn attempt<T>(&self, effort: u64, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        absent()
    }
    /// The states from which the step can fault; for `First` they lie in `origin`. It builds no
    /// relation where no `Require` can fail. Needs [`Scope::Whole`] or [`Scope::Faults`].
    pub fn faulting(&self, step: Step) -> Result<Set> {
        absent()
    }

    /// The answers for a `Chooser`, in order, that take the interpreter from a state of the whole model
    /// into the set by this step; the least such list. The set may be a slice's. Its spares count as free.
    pub fn choices(&self, step: Step, from: &[i64], into: &Set) -> Result<Option<Vec<u64>>> {
        absent()
    }
    /// The answers that take the interpreter from this state to a fault within the step.
    pub fn choices_to_fault(&self, step: Step, from: &[i64]) -> Result<Option<Vec<u64>>> {
        absent()
    }

    /// Where a spare is true. Steps and closures leave the spares unchanged.
    pub fn spare(&self, index: usize) -> Set {
        self.none()
    }
    /// Where a spare's next value is true. Only for building the `relation` of the two methods below.
    pub fn next_spare(&self, index: usize) -> Set {
        self.none()
    }
    /// Changes only the spares, by a relation over the state, the spares and their next values.
    /// A spare whose next value it does not mention becomes free, so `all()` frees them all.
    pub fn spare_image(&self, relation: &Set, set: &Set) -> Result<Set> {
        absent()
    }
    pub fn spare_preimage(&self, relation: &Set, set: &Set) -> Result<Set> {
        absent()
    }
}
