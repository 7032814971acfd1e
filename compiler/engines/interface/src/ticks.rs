//! What the [`Checker`](crate::Checker) needs of an engine's sets of states.

use std::cell::Cell;

use agentc_rules::{EventId, ExprId, Model, Phase, VarId};

use crate::{CaseSet, Invariant, NodeId, Result, RunFormula};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Tick 0.
    First,
    /// A later tick.
    Tick,
    /// A later tick in which this event happens or is disabled at its turn. Needs the whole model.
    Serving(EventId),
    Phase(Phase),
}

impl Step {
    pub fn phases(&self) -> &[Phase] {
        match self {
            Step::First => &Phase::FIRST_TICK,
            Step::Tick | Step::Serving(_) => &Phase::LATER_TICK,
            Step::Phase(phase) => std::slice::from_ref(phase),
        }
    }
}

pub trait Set: Clone + PartialEq {
    fn is_empty(&self) -> bool;
    fn and(&self, other: &Self) -> Self;
    fn or(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn intersects(&self, other: &Self) -> bool;
}

/// The ticks of a model or of a slice of it, for all its cases at once.
///
/// Steps ignore `Require`: a run goes on past a fault with values in range. So everything is exact up
/// to a run's first fault, and wholly exact in the cases that have none.
pub trait Ticks {
    type Set: Set;
    /// One state.
    type Point: Clone;

    fn model(&self) -> &Model;
    /// In ascending order.
    fn variables(&self) -> &[VarId];

    fn none(&self) -> Self::Set;
    fn all(&self) -> Self::Set;
    fn condition(&self, condition: ExprId) -> Result<Self::Set>;
    /// The states from which a later tick can fault.
    fn faulting(&self) -> Result<Self::Set>;
    /// The states that agree with some member on the params and on each expression of the view.
    fn alike(&self, set: &Self::Set, view: &[ExprId]) -> Result<Self::Set>;

    /// Given every param's value.
    fn states_of(&self, case: &[i64]) -> Result<Self::Set>;
    fn cases_of(&self, set: &Self::Set) -> Result<CaseSet>;
    fn cases_faulting_at_start(&self) -> Result<CaseSet>;
    /// Every state of each case that has a member.
    fn whole_cases(&self, set: &Self::Set) -> Result<Self::Set>;

    fn image(&self, step: Step, set: &Self::Set) -> Result<Self::Set>;
    /// The states of `within` from which the step can lead into the set.
    fn preimage(&self, step: Step, set: &Self::Set, within: &Self::Set) -> Result<Self::Set>;
    /// `E[within U target]`, without fairness.
    fn backward(&self, target: &Self::Set, within: &Self::Set) -> Result<Self::Set>;
    /// The states from which a fair run stays `within`, and satisfies the formula if there is one.
    fn endless(&self, within: &Self::Set, run: Option<Run<'_, Self::Set>>) -> Result<Self::Set>;

    /// Runs `work`, but gives `None` once it has cost this effort. `work` must pass on every error.
    fn attempt<T>(&self, effort: u64, work: impl FnOnce() -> Result<T>) -> Result<Option<T>>;

    fn point(&self, set: &Self::Set) -> Option<Self::Point>;
    fn singleton(&self, point: &Self::Point) -> Self::Set;
    /// States a tick apart, from one in `from` to one in `target`. All but the last are `within`.
    fn route(
        &self,
        from: &Self::Set,
        within: &Self::Set,
        target: &Self::Set,
        allowance: &Allowance,
    ) -> Result<Option<Vec<Self::Point>>>;
    /// A run that shows a state of `from` to be [endless](Ticks::endless).
    fn lasso(
        &self,
        from: &Self::Set,
        within: &Self::Set,
        run: Option<Run<'_, Self::Set>>,
        allowance: &Allowance,
    ) -> Result<Lasso<Self::Point>>;

    /// The answers for a `Chooser` that take the interpreter from a state of the whole model to the
    /// point, or without one to a fault.
    fn choices(
        &self,
        step: Step,
        from: &[i64],
        to: Option<&Self::Point>,
    ) -> Result<Option<Vec<u64>>>;
    fn describe(&self, set: &Self::Set) -> Invariant;
    fn is_at(&self, point: &Self::Point, state: &[i64]) -> bool;
}

/// A linear-time formula, with the states that satisfy each of its parts about one tick.
pub struct Run<'a, S> {
    pub formula: &'a RunFormula,
    pub value: &'a dyn Fn(NodeId) -> Result<S>,
}

/// What a search for a shortest way may cost.
pub struct Allowance {
    pub effort: u64,
    /// Raised when a way may not be the shortest.
    pub detoured: Cell<bool>,
}

/// One step of a walk, and the state to which it leads.
#[derive(Clone)]
pub struct Move<P> {
    pub step: Step,
    pub to: P,
}

pub struct Lasso<P> {
    /// States a tick apart. The last is where the loop starts.
    pub stem: Vec<P>,
    /// Ends where it starts.
    pub cycle: Vec<Move<P>>,
}

impl Set for agentc_kernel::Set {
    fn is_empty(&self) -> bool {
        self.is_empty()
    }

    fn and(&self, other: &Self) -> Self {
        self.and(other)
    }

    fn or(&self, other: &Self) -> Self {
        self.or(other)
    }

    fn minus(&self, other: &Self) -> Self {
        self.minus(other)
    }

    fn intersects(&self, other: &Self) -> bool {
        self.intersects(other)
    }
}
