//! The reachable part of a program as an MDP.
//!
//! A node is a state at the start of a tick, or one in the middle of a tick. The second kind lets a
//! choice depend on earlier draws, and keeps a long sequence of forks from being multiplied out.

pub(crate) mod circuit;
mod expand;
mod explore;
pub(crate) mod graph;
mod machine;
mod table;
mod walks;

use std::sync::Arc;

use agentc_base::{Budget, Span, Stop};
use agentc_rules::{Fault, Real, State, VarId};
use num_traits::Signed;

use crate::program::{Answer, Code, Program, Reals};
use circuit::Circuit;
use graph::Graph;
use machine::{Asked, Reply};
use table::StateMap;

pub use walks::Walks;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(pub(crate) u32);

#[derive(Clone, Copy)]
pub enum Start<'a> {
    /// Every outcome of `init`.
    Initial,
    /// States between `act` and `obs`.
    States(&'a [State]),
}

/// Why an MDP could not be built.
#[derive(Clone, Debug)]
pub enum Obstacle {
    Stopped(Stop),
    Fault {
        fault: Arc<Fault>,
        message: String,
        place: Circumstances,
    },
    /// A forbidden choice has two options.
    Choice {
        span: Span,
        place: Circumstances,
    },
}

#[derive(Clone, Debug)]
pub struct Circumstances {
    /// The variables that mattered when the tick began, with their values then.
    pub tick: Vec<(VarId, i64)>,
    /// The state at the obstacle. Only what the run could still read is meaningful.
    pub state: State,
}

impl From<Stop> for Obstacle {
    fn from(stop: Stop) -> Self {
        Obstacle::Stopped(stop)
    }
}

/// The weight of each arm of each draw in an MDP.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weights(pub(crate) Vec<Real>);

pub struct Mdp {
    pub(crate) graph: Graph,
    pub(crate) circuit: Circuit,
    /// The most arms whose weights one edge multiplies.
    pub(crate) factors: u32,
    /// The nodes in the middle of a tick, each after those of them that it leads to.
    pub(crate) between: Vec<u32>,
    code: Code,
    ticks: StateMap,
    /// How many of those states can be reached by each tick.
    layers: Vec<usize>,
    /// What the oracles were asked. Only one that starts from given states keeps that.
    asked: Option<(Vec<Asked>, Reals)>,
    roots: Vec<Node>,
}

impl Mdp {
    /// With a `horizon`, the ticks after that one are left out.
    pub fn build(
        program: &Program,
        start: Start<'_>,
        horizon: Option<u32>,
        budget: &Budget,
    ) -> Result<(Self, Weights), Obstacle> {
        explore::explore(program, start, horizon, budget)
    }

    /// The nodes that it was started from; one for each state, in order, if states were given.
    pub fn roots(&self) -> &[Node] {
        &self.roots
    }

    /// How many states at the start of a tick it has.
    pub fn states(&self) -> usize {
        self.ticks.len()
    }

    /// The nodes at the start of this tick or an earlier one.
    pub(crate) fn reached_by(&self, tick: u32) -> &[u32] {
        &self.ticks.values()[..*self.layers.get(tick as usize).unwrap_or(&self.states())]
    }

    pub(crate) fn has_rewards(&self) -> bool {
        self.code.earned.is_some()
    }

    pub fn transitions(&self) -> usize {
        self.graph.edge_count()
    }

    /// The node of each of these states between `act` and `obs`, if it has them all and the
    /// program has its code.
    pub fn nodes(&self, program: &Program, states: &[State]) -> Option<Vec<Node>> {
        let mut key = Vec::new();
        let node = |state: &State| {
            key.clear();
            table::pack(&self.code.points[0].fields, state, &mut key);
            self.ticks.get(&key).map(Node)
        };
        (program.code == self.code).then(|| states.iter().map(node).collect())?
    }

    /// The weights with which this is the MDP of another program, if there are any.
    ///
    /// Exploring is deterministic but for the answers of the oracles. So if the code is the same,
    /// and each question that was asked gets the same value, or the same arms with a positive
    /// weight, then exploring the other program would build this very graph.
    pub fn weigh(&self, program: &Program) -> Option<Weights> {
        if program.code != self.code {
            return None;
        }
        let mut weights = Vec::new();
        let (all, reals) = self.asked.as_ref()?;
        for asked in all {
            let oracle = &program.oracles[asked.oracle as usize];
            let Answer::Values(values) = oracle.answer(&program.exprs, &asked.inputs, reals) else {
                return None;
            };
            match &asked.reply {
                Reply::Values { all, is_fraction, .. } => {
                    if *all != values || *is_fraction != oracle.is_fraction {
                        return None;
                    }
                }
                Reply::Arms(arms) => {
                    let open = (0..).zip(&values).filter(|(_, weight)| weight.is_positive());
                    if !open.map(|(arm, _)| arm).eq(arms.iter().map(|(arm, _)| *arm)) {
                        return None;
                    }
                    weights.extend(values.into_iter().filter(Signed::is_positive));
                }
            }
        }
        Some(Weights(weights))
    }

    /// Whether a run from this node can come to a choice.
    pub fn offers_choice(&self, from: Node) -> bool {
        let reached = self.graph.reachable([from.0]);
        (0..).zip(reached).any(|(node, reached)| reached && self.graph.choices(node).len() > 1)
    }
}
