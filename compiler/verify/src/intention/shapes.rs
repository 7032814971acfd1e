//! The graphs that have been built, for scenarios that differ only in their weights.
//!
//! The last digits of a bound can depend on which graph was used. So what is on offer changes only
//! between rounds, and by a rule that does not depend on which thread came first.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use agentc_base::{Budget, Stop, lock};
use agentc_markov::{
    Effort, Interval, Mdp, Node, Obstacle, Program, Solver, Start, Walks, Weights,
};
use agentc_rules::{Extreme, State};

/// Of the graphs that a round builds, only this many, of its first scenario to build any, are kept.
const MOST_NEW: usize = 16;
const MOST_SHAPES: usize = 64;

/// Older graphs go when all have more transitions than this, and than twice the recorded scenario's.
const ROOM: usize = 3_000_000;

#[derive(Default)]
pub struct Shapes {
    /// The newest first.
    known: Vec<Arc<Shape>>,
    new: Mutex<BTreeMap<Ticket, Arc<Shape>>>,
    room: usize,
}

/// Names a request: the position of its scenario, that of its case, and its purpose.
pub type Ticket = (usize, usize, Purpose);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Near,
    Alternatives,
    Own,
}

struct Shape {
    mdp: Mdp,
    solvers: [OnceLock<Result<Solver, Stop>>; 2],
    walks: OnceLock<Result<Walks, Stop>>,
}

/// A graph with one scenario's weights, and the nodes of its states.
pub struct Fitted {
    shape: Arc<Shape>,
    weights: Weights,
    nodes: Vec<Node>,
}

impl Shapes {
    pub fn fit(
        &self,
        program: &Program,
        states: &[State],
        ticket: Ticket,
        budget: &Budget,
    ) -> Result<Fitted, Obstacle> {
        let reuse = |shape: &Arc<Shape>| {
            let nodes = shape.mdp.nodes(program, states)?;
            Some(Fitted { weights: shape.mdp.weigh(program)?, shape: shape.clone(), nodes })
        };
        if let Some(fitted) = self.known.iter().find_map(reuse) {
            return Ok(fitted);
        }
        let (mdp, weights) = Mdp::build(program, Start::States(states), None, budget)?;
        let nodes = mdp.roots().to_vec();
        let shape = Arc::new(Shape { mdp, solvers: Default::default(), walks: OnceLock::new() });
        let mut new = lock(&self.new);
        new.insert(ticket, shape.clone());
        let first = new.keys().next().map_or(0, |ticket| ticket.0);
        new.retain(|ticket, _| ticket.0 == first);
        if new.len() > MOST_NEW {
            new.pop_last();
        }
        Ok(Fitted { shape, weights, nodes })
    }

    pub fn end_round(&mut self) {
        let new = std::mem::take(&mut *lock(&self.new));
        self.known.splice(0..0, new.into_values());
        self.known.truncate(MOST_SHAPES);
        if self.room == 0 {
            let recorded: usize = self.known.iter().map(|shape| shape.mdp.transitions()).sum();
            self.room = ROOM.max(recorded * 5 / 2);
        }
        let mut used = 0;
        self.known.retain(|shape| {
            used += shape.mdp.transitions();
            used <= self.room
        });
    }
}

impl Fitted {
    /// The probability from its states at these positions.
    pub fn values(
        &self,
        extreme: Extreme,
        rows: &[usize],
        effort: Effort,
        budget: &Budget,
    ) -> Result<Vec<Interval>, Stop> {
        let Shape { mdp, solvers, .. } = &*self.shape;
        let solver = &solvers[usize::from(extreme == Extreme::Max)];
        let solver = solver
            .get_or_init(|| Solver::new(mdp, extreme, budget))
            .as_ref()
            .map_err(|stop| *stop)?;
        let nodes: Vec<Node> = rows.iter().map(|&row| self.nodes[row]).collect();
        solver.values(&self.weights, &nodes, effort, budget)
    }

    pub fn rows(&self) -> Vec<usize> {
        (0..self.nodes.len()).collect()
    }

    pub fn offers_choice(&self, row: usize) -> bool {
        self.shape.mdp.offers_choice(self.nodes[row])
    }

    /// A run from one of its states to the goal, if there is one.
    pub fn walk(
        &self,
        uniform: impl FnMut() -> f64,
        budget: &Budget,
    ) -> Result<Option<Vec<State>>, Stop> {
        let Shape { mdp, walks, .. } = &*self.shape;
        let walks = walks.get_or_init(|| Walks::new(mdp, budget)).as_ref().map_err(|stop| *stop)?;
        Ok(walks.draw(mdp, &self.nodes, uniform))
    }

    /// Whether the two are sure to have equal values.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shape, &other.shape)
            && self.nodes == other.nodes
            && self.weights == other.weights
    }
}
