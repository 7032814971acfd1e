//! Runs that show why a goal is met.
//!
//! `explain` follows the formula and builds a walk of single states, with `route` for the way to a
//! set and `lasso` for a fair loop. `replay` then runs the interpreter along that walk, which fills
//! in the variables outside a slice and confirms every state and condition that the walk claims.

mod explain;
mod lasso;
mod replay;
mod route;
mod subject;

use agentc_base::Span;
use agentc_rules::{Phase, State};

use self::subject::Subject;
use super::query::Node;
use super::{Checker, NodeId};
use crate::{Error, Result, Set, Step, System};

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

/// One step of a walk, and the single state of the system to which it leads.
#[derive(Clone)]
struct Move {
    step: Step,
    to: Set,
}

/// The most ticks in a witness.
const LONGEST: usize = 200_000;

const TOO_LONG: Error = Error::TooLarge("the run has more than 200,000 ticks");

/// The sets of a verdict and the steps of the interpreter disagree, which is a fault in agentc.
const LOST: Error = Error::TooLarge("the run could not be replayed, which is a fault in agentc");

impl Checker<'_, '_> {
    /// A run from an initial state of this case that gives the node this truth value. A search for
    /// a shortest way gives up after `effort` operations, and a longer way is taken.
    pub fn witness(&self, node: NodeId, truth: bool, case: &Set, effort: u64) -> Result<Witness> {
        let case = &self.system.adopt(case)?;
        let start = self.starts(node, truth)?.and(case);
        let mut explainer = explain::Explainer::new(*self, start, case, effort);
        explainer.explain(node, truth, super::modality::Place::TICK)?;
        explainer.finish()
    }

    /// The initial states that may begin a witness. The way to the goal of an `EF` picks its own.
    fn starts(&self, node: NodeId, truth: bool) -> Result<Set> {
        match (self.query.node(node), truth) {
            (Node::Labelled(_, inner), _) => self.starts(*inner, truth),
            (Node::Not(inner), _) => self.starts(*inner, !truth),
            (Node::Until { stay: None, .. }, true) => Ok(self.universe.initial.clone()),
            _ => self.at_start(node, truth),
        }
    }
}

impl Witness {
    /// A run that faults in tick 0, from the first case of a set that [`System::faulting`] gave.
    pub fn of_first_tick_fault(system: &System<'_>, origins: &Set) -> Result<Witness> {
        let mut replay = replay::Replay::new(system, origins)?;
        replay.fault(Step::First)?;
        Ok(replay.finish())
    }
}
