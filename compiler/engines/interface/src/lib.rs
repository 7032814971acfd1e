//! What every engine is asked, and how it answers.
//!
//! Every question becomes a [`Query`]: goals in one existential logic, each of which asks in which
//! cases some initial state satisfies it. A failed `check` is a goal that is met, so counterexamples,
//! the runs of a `reach` and the stories of a judgement are all a [`Witness`] of a goal.
//!
//! An engine that can compute with sets of states implements [`Ticks`]. The [`Checker`] then
//! evaluates its queries, and explains, words and replays its witnesses.

pub mod bits;
mod cases;
mod checker;
mod fingerprint;
mod invariant;
mod problem;
mod query;
mod sliced;
mod ticks;
mod witness;

use std::sync::Arc;

pub use agentc_base::search::{Error, Limit, Result, unless_spent};
pub use cases::{CaseSet, Cases, Group, Listing, MOST_GROUPS};
pub use checker::{Checker, Universe, Values};
pub use fingerprint::fingerprint;
pub use invariant::{Gate, Invariant};
use num_bigint::BigUint;
pub use problem::{Problem, Slice};
pub use query::{Forced, Ltl, Node, NodeId, Query, RunFormula, idle_modalities};
pub use sliced::{Legs, Signals, Sliced};
pub use ticks::{Allowance, Lasso, Move, Run, Set, Step, Ticks};
pub use witness::{LONGEST, Remark, Witness, served_events};

/// It serves all the queries about one model, on any number of threads.
///
/// Effort is counted in small steps of work and never in seconds, so that the same input gives the
/// same answers on every machine.
pub trait Engine<'s>: Sync {
    /// Does no work yet. An error says why it cannot answer.
    fn ask(&self, request: &Request<'s>) -> Result<Box<dyn Search + 's>>;

    /// The reachable states without the questions' monitors. If this effort does not suffice, it gives
    /// a number that they do not fall below.
    fn count_states(&self, cases: &CaseSet, effort: u64) -> Result<Counted>;
}

#[derive(Clone)]
pub struct Request<'s> {
    pub query: Arc<Query<'s>>,
    /// Only these are searched.
    pub cases: CaseSet,
    /// Whether a fair run is known to start from every reachable state.
    pub is_fair_everywhere: bool,
    /// Queries that may run at the same time have the same stage. All the work of earlier stages is
    /// done, so an answer may rest on it and still not depend on the threads.
    pub stage: u64,
}

pub trait Search: Send {
    /// Goes on until it has a verdict, or has spent about this much since it began.
    fn advance(&mut self, effort: u64) -> Result<Option<Verdict>>;

    /// At least so many states of its slice are reachable.
    fn least_states(&self) -> u64 {
        0
    }

    /// Whether earlier work has left it only a cheap and certain way to the verdict.
    fn has_a_head_start(&self) -> bool {
        false
    }

    /// After the verdict. A search for a shortest path may cost `effort`, and then a longer one is taken.
    fn examine(&self, effort: u64, work: &mut dyn FnMut(&dyn Paths) -> Result<()>) -> Result<()>;
}

pub struct Verdict {
    /// For each goal, the cases in which some initial state satisfies it.
    pub met: Vec<CaseSet>,
    /// About how much that took.
    pub effort: u64,
    /// The most nodes, of a BDD or a graph, that were in use.
    pub nodes: usize,
    /// Whether the initial states of a case may differ in anything that the query depends on.
    pub has_several_starts: bool,
    /// Whether it found on the way that a fair run starts from every reachable state.
    pub is_fair_everywhere: bool,
}

pub trait Paths {
    /// A run from an initial state of the case, given by every param's value, in which the goal has
    /// this truth value.
    fn witness(&self, goal: NodeId, truth: bool, case: &[i64]) -> Result<Witness>;

    /// A run that meets the goal, unless all the work for it would pass the effort.
    fn cheap_witness(&self, goal: NodeId, case: &[i64]) -> Result<Option<Witness>>;

    /// The cases in which some initial state does not satisfy the goal, if the effort suffices to tell.
    fn unmet(&self, goal: NodeId) -> Result<Option<CaseSet>>;

    /// For a goal that only asks for a tick with some condition, and is met in no case: states that
    /// include the initial ones, that no tick leaves, and that lack the condition.
    fn invariant(&self, goal: NodeId) -> Result<Invariant>;
}

pub enum Counted {
    Exactly(StateCounts),
    AtLeast(u64),
}

pub struct StateCounts {
    /// Of the params, the world and the agents' `var`s.
    pub declared: BigUint,
    pub with_memory: BigUint,
    pub nodes: usize,
}
