//! The least and greatest probability of reaching the goal, or expected sum on the way there.
//!
//! A [`Plan`] is what is left of an MDP when everything that its graph decides has been decided. It
//! is evaluated in doubles with proven bounds, or in fractions.

mod arithmetic;
mod block;
mod bounded;
mod bounds;
mod eliminate;
mod exact;
mod plan;
mod policy;
mod row;
mod strategy;

use agentc_base::{Budget, Stop};
use agentc_rules::Extreme;

use crate::{Interval, Mdp, Node, Weights};
use plan::{INFINITY, Plan};

pub use bounded::sums_within;
pub use strategy::{Attractor, Vertex, optimal_choices};

const USUAL: f64 = 1e-9;
const REFINED: f64 = 1e-15;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Effort {
    /// Aims at bounds 1e-9 apart, or in a large component 4e-7.
    #[default]
    Usual,
    /// Aims at the closest bounds that doubles allow.
    Refined,
    /// Exact values, unless the fractions take too much work; then as `Refined`.
    Exact,
}

impl Effort {
    pub const ASCENDING: [Effort; 3] = [Effort::Usual, Effort::Refined, Effort::Exact];
}

/// Solves one MDP for one extreme, under any weights.
pub struct Solver(Plan);

impl Solver {
    pub fn new(mdp: &Mdp, extreme: Extreme, budget: &Budget) -> Result<Self, Stop> {
        Plan::new(
            &mdp.graph,
            mdp.circuit.clone(),
            mdp.factors,
            (extreme, mdp.has_rewards()),
            budget,
        )
        .map(Self)
    }

    /// The probability from each node. Values of 0 and 1 are always exact.
    pub fn values(
        &self,
        weights: &Weights,
        nodes: &[Node],
        effort: Effort,
        budget: &Budget,
    ) -> Result<Vec<Interval>, Stop> {
        Ok(self
            .sums(weights, nodes, effort, budget)?
            .into_iter()
            .map(Sum::into_probability)
            .collect())
    }

    /// The same, or with rewards the expected sum.
    pub fn sums(
        &self,
        weights: &Weights,
        nodes: &[Node],
        effort: Effort,
        budget: &Budget,
    ) -> Result<Vec<Sum>, Stop> {
        let plan = &self.0;
        let cells: Vec<u32> = nodes.iter().map(|node| plan.cell_of[node.0 as usize]).collect();
        let sums: Vec<Sum> = match (effort == Effort::Exact)
            .then(|| exact::values(plan, weights, &cells, budget))
            .flatten()
        {
            Some(values) => {
                values.into_iter().map(|it| Sum::Between(Interval::exactly(it))).collect()
            }
            None => bounds::values(
                plan,
                weights,
                &cells,
                if effort == Effort::Usual { USUAL } else { REFINED },
                budget,
            )?
            .into_iter()
            .map(Sum::of)
            .collect(),
        };
        Ok(sums
            .into_iter()
            .zip(cells)
            .map(|(sum, cell)| if cell == INFINITY { Sum::Infinite } else { sum })
            .collect())
    }
}

#[derive(Clone)]
pub enum Sum {
    Between(Interval),
    Infinite,
    /// It is finite, but has no proven upper bound.
    Unknown,
}

impl Sum {
    fn of([lower, upper]: row::Pair) -> Self {
        if upper.is_finite() {
            Self::Between(Interval::between(lower, upper))
        } else {
            Self::Unknown
        }
    }

    fn into_probability(self) -> Interval {
        if let Self::Between(bounds) = self { bounds } else { Interval::between(0.0, 1.0) }
    }
}
