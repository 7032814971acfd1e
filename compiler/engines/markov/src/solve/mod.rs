//! The least and greatest probability of reaching the goal.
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

use agentc_base::{Budget, Stop};
use agentc_rules::Extreme;

use crate::{Interval, Mdp, Node, Weights};
use plan::Plan;

pub use bounded::within;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Effort {
    /// Aims at bounds 1e-9 apart.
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
        Plan::new(mdp, extreme, budget).map(Self)
    }

    /// The probability from each node. Values of 0 and 1 are always exact.
    pub fn values(
        &self,
        weights: &Weights,
        nodes: &[Node],
        effort: Effort,
        budget: &Budget,
    ) -> Result<Vec<Interval>, Stop> {
        let plan = &self.0;
        let cells: Vec<u32> = nodes.iter().map(|node| plan.cell_of[node.0 as usize]).collect();
        if effort == Effort::Exact
            && let Some(values) = exact::values(plan, weights, &cells, budget)
        {
            return Ok(values.into_iter().map(Interval::exactly).collect());
        }
        let precision = if effort == Effort::Usual { 1e-9 } else { 1e-15 };
        bounds::values(plan, weights, &cells, precision, budget)
    }
}
