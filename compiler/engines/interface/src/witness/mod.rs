//! Runs that show why a goal is met.
//!
//! `explain` follows the formula and builds a walk of single states. `replay` then runs the
//! interpreter along that walk, which fills in the variables outside a slice and confirms every state
//! and condition that the walk claims.

mod explain;
mod facts;
mod replay;
mod subject;

use agentc_base::Span;
use agentc_rules::{Phase, State};

pub use self::replay::served_events;
use self::subject::Subject;
use crate::query::modality::Position;
use crate::{CaseSet, Checker, Invariant, Node, NodeId, Paths, Result, Set, Step, Ticks};

/// A run, as the choices that the interpreter makes. It may end between ticks, or at a fault.
#[derive(Clone, Debug, Default)]
pub struct Witness {
    /// Every param's value.
    pub case: Vec<i64>,
    pub phases: Vec<(Phase, Vec<u64>)>,
    /// The tick that follows the last one. The tick before it is the same state as the last, so its
    /// choices are also those that close the loop.
    pub loop_to: Option<usize>,
    /// Whether it steps through a modality.
    pub shows_phases: bool,
    pub remarks: Vec<Remark>,
    pub notes: Vec<String>,
    /// Runs to the ticks that an agent cannot tell apart, each with a title.
    pub related: Vec<(String, Witness)>,
    pub last_state: State,
    pub subject: Subject,
}

#[derive(Clone, Debug)]
pub struct Remark {
    pub tick: usize,
    pub text: String,
    pub span: Option<Span>,
}

/// The most ticks in a witness.
pub const LONGEST: usize = 200_000;

/// A checker, with what a search for a shortest way may cost.
struct Examiner<'a, T: Ticks>(&'a Checker<'a, T>, u64);

impl<T: Ticks> Paths for Examiner<'_, T> {
    fn witness(&self, goal: NodeId, truth: bool, values: &[i64]) -> Result<Witness> {
        let &Examiner(checker, effort) = self;
        if let Node::FaultsAtStart = checker.query.node(goal) {
            let mut replay = replay::Replay::new(checker.system, values);
            replay.fault(Step::First)?;
            return Ok(replay.finish());
        }
        let case = explain::Case { states: checker.system.states_of(values)?, values };
        let start = checker.starts(goal, truth)?.and(&case.states);
        let mut explainer = explain::Explainer::new(checker, start, &case, effort);
        explainer.explain(goal, truth, Position::TICK)?;
        explainer.finish()
    }

    fn cheap_witness(&self, goal: NodeId, case: &[i64]) -> Result<Option<Witness>> {
        self.0.system.attempt(self.1, || self.witness(goal, true, case))
    }

    fn invariant(&self, goal: NodeId) -> Result<Invariant> {
        let Checker { system, universe, .. } = self.0;
        let doomed = if universe.is_exact { system.none() } else { self.0.value(goal)? };
        Ok(system.describe(&universe.states.minus(&doomed)))
    }

    fn unmet(&self, goal: NodeId) -> Result<Option<CaseSet>> {
        let system = self.0.system;
        system.attempt(self.1, || system.cases_of(&self.0.cases_with(goal, false)?))
    }
}

impl<T: Ticks> Checker<'_, T> {
    /// As [`Search::examine`](crate::Search::examine).
    pub fn examine(
        &self,
        effort: u64,
        work: &mut dyn FnMut(&dyn Paths) -> Result<()>,
    ) -> Result<()> {
        work(&Examiner(self, effort))
    }

    /// The initial states that may begin a witness. The way to the goal of an `EF` picks its own.
    fn starts(&self, node: NodeId, truth: bool) -> Result<T::Set> {
        match (self.query.node(node), truth) {
            (Node::Labelled(_, inner), _) => self.starts(*inner, truth),
            (Node::Not(inner), _) => self.starts(*inner, !truth),
            (Node::Until { stay: None, .. }, true) => Ok(self.universe.initial.clone()),
            _ => self.at_start(node, truth),
        }
    }
}
