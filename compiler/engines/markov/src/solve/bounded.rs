//! Reaching the goal by a given tick, worked backwards a tick at a time.

use agentc_base::{Budget, Stop};
use agentc_rules::{Extreme, Real};
use num_traits::{One, Zero};

use super::Effort;
use super::arithmetic::Work;
use super::exact::Exact;
use super::row::{Means, Pair, best, greater, lesser};
use crate::mdp::graph::{Edge, GOAL};
use crate::{Interval, Mdp, Weights};

/// The probability, from each root, of the goal at one of the ticks `0..=last`.
pub fn within(
    mdp: &Mdp,
    weights: &Weights,
    extreme: Extreme,
    last: u32,
    effort: Effort,
    budget: &Budget,
) -> Result<Vec<Interval>, Stop> {
    let roots = mdp.roots().iter().map(|root| root.0 as usize);
    if effort == Effort::Exact {
        let mut exact = Exact::new(&mdp.circuit.gates, weights, Work { left: Work::EXACT, budget });
        let step = |node, values: &[Real]| {
            exact.best(&mdp.graph, node, extreme, |next| values.get(next as usize)).ok_or(())
        };
        if let Ok(values) = backwards(mdp, last, [Real::zero(), Real::one()], step) {
            return Ok(roots.map(|root| Interval::exactly(values[root].clone())).collect());
        }
    }
    let means = Means::new(&mdp.circuit.gates, weights, mdp.factors);
    let step = |node, values: &[Pair]| {
        // A mean lies between its least and greatest term, which keeps 0 and 1 exact.
        let mean = |edges: &[Edge]| {
            let terms = edges.iter().map(|edge| values[edge.target as usize]);
            let hull = terms.fold([1.0, 0.0], |a, b| [lesser(a[0], b[0]), greater(a[1], b[1])]);
            let [lower, upper] = means.of(edges, values);
            [greater(lower, hull[0]), lesser(upper, hull[1])]
        };
        budget.check().map(|()| best(&mdp.graph, node, extreme, mean))
    };
    let values = backwards(mdp, last, [[0.0; 2], [1.0; 2]], step)?;
    Ok(roots.map(|root| Interval::between(values[root][0], values[root][1])).collect())
}

fn backwards<N: Clone + PartialEq, E>(
    mdp: &Mdp,
    last: u32,
    [zero, one]: [N; 2],
    mut step: impl FnMut(u32, &[N]) -> Result<N, E>,
) -> Result<Vec<N>, E> {
    let mut values = vec![zero; mdp.graph.node_count()];
    values[GOAL as usize] = one;
    let mut fresh = Vec::new();
    for tick in (0..=last).rev() {
        for &node in &mdp.between {
            values[node as usize] = step(node, &values)?;
        }
        let nodes = mdp.reached_by(tick);
        for &node in nodes {
            fresh.push(step(node, &values)?);
        }
        let mut moved = false;
        for (&node, value) in nodes.iter().zip(fresh.drain(..)) {
            moved |= values[node as usize] != value;
            values[node as usize] = value;
        }
        if !moved {
            break;
        }
    }
    Ok(values)
}
