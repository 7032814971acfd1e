//! Weighted means in doubles, rounded outwards.

use agentc_rules::Extreme;

use crate::Weights;
use crate::mdp::circuit::{Gate, evaluate};
use crate::mdp::graph::{Edge, Graph};

/// A lower and an upper bound.
pub type Pair = [f64; 2];

/// More than underflow can take from a mean.
const UNDERFLOW: f64 = 1e-250;

pub struct Means {
    pub weights: Vec<f64>,
    /// How many times `EPSILON` an edge's weight may be out by, with some to spare.
    error: f64,
    /// No value exceeds it.
    pub ceiling: f64,
}

impl Means {
    pub fn new(gates: &[Gate], weights: &Weights, factors: u32, is_sum: bool) -> Self {
        let weights = evaluate(gates, &weights.0).into_iter().map(|wide| wide.float()).collect();
        Self {
            weights,
            error: f64::from(factors) + 2.0,
            ceiling: if is_sum { f64::INFINITY } else { 1.0 },
        }
    }

    /// A weight that a double cannot hold does no harm to a probability, but it may to a sum.
    pub fn is_sound(&self) -> bool {
        self.ceiling == 1.0 || self.weights.iter().all(|weight| (1e-150..1e150).contains(weight))
    }

    /// No term is negative, so each rounding adds at most half of `EPSILON` to the relative error.
    /// An edge brings one for its place in the sum, and may bring one from scaling its row to 1.
    #[inline(always)]
    pub fn of(&self, edges: &[Edge], values: &[Pair]) -> Pair {
        let mut sum = [0.0; 2];
        for edge in edges {
            let (weight, value) =
                (self.weights[edge.weight as usize], values[edge.target as usize]);
            sum = [sum[0] + weight * value[0], sum[1] + weight * value[1]];
        }
        self.widened(sum, edges.len())
    }

    /// Bounds on a sum of at most so many terms, given its rounded value.
    #[inline(always)]
    pub fn widened(&self, sum: Pair, terms: usize) -> Pair {
        let margin = (terms as u32 as f64 + self.error) * f64::EPSILON;
        [
            greater(sum[0] * (1.0 - margin) - UNDERFLOW, 0.0),
            lesser(sum[1] * (1.0 + margin) + UNDERFLOW, self.ceiling),
        ]
    }
}

/// The least or greatest over a node's choices.
#[inline(always)]
pub fn best(graph: &Graph, node: u32, extreme: Extreme, mean: impl Fn(&[Edge]) -> Pair) -> Pair {
    let mut best = [if extreme == Extreme::Max { 0.0 } else { f64::INFINITY }; 2];
    for choice in graph.choices(node) {
        let own = mean(graph.edges(choice));
        best = match extreme {
            Extreme::Min => [lesser(best[0], own[0]), lesser(best[1], own[1])],
            Extreme::Max => [greater(best[0], own[0]), greater(best[1], own[1])],
        };
    }
    best
}

/// These two are single instructions, which `f64::min` and `f64::max` are not.
#[inline]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
