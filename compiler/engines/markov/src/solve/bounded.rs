//! Reaching the goal by a given tick, or the sum up to it, worked backwards a tick at a time.

use agentc_base::{Budget, Stop};
use agentc_rules::{Extreme, Real};
use num_traits::{One, Zero};
use rayon::prelude::*;

use super::arithmetic::Work;
use super::exact::Exact;
use super::row::{Means, Pair, best, greater, lesser};
use super::{Effort, Sum};
use crate::mdp::graph::{Edge, GOAL, MISS};
use crate::{Interval, Mdp, Weights};

/// The nodes that a thread takes at a time.
const BATCH: usize = 1 << 14;

/// From each root, the probability of the goal at one of the ticks `0..=last`, or what they earn.
pub fn sums_within(
    mdp: &Mdp,
    weights: &Weights,
    extreme: Extreme,
    last: u32,
    effort: Effort,
    budget: &Budget,
) -> Result<Vec<Sum>, Stop> {
    let roots = mdp.roots().iter().map(|root| root.0 as usize);
    if effort == Effort::Exact {
        let mut exact = Exact::new(&mdp.circuit.gates, weights, Work { left: Work::EXACT, budget });
        let steps = |nodes: &[u32], values: &[Real], fresh: &mut Vec<Real>| {
            nodes
                .iter()
                .try_for_each(|&node| {
                    exact
                        .best(&mdp.graph, node, extreme, |next| values.get(next as usize))
                        .map(|it| fresh.push(it))
                })
                .ok_or(())
        };
        if let Ok(values) = backwards(mdp, last, [Real::zero(), Real::one()], steps) {
            return Ok(roots
                .map(|root| Sum::Between(Interval::exactly(values[root].clone())))
                .collect());
        }
    }
    let means = Means::new(&mdp.circuit.gates, weights, mdp.factors, mdp.has_rewards());
    let step = |node: u32, values: &[Pair]| {
        best(
            &mdp.graph,
            node,
            extreme,
            #[inline(always)]
            |edges| mean(&means, edges, values),
        )
    };
    let steps = |nodes: &[u32], values: &[Pair], fresh: &mut Vec<Pair>| {
        if nodes.len() < 2 * BATCH {
            fresh.extend(nodes.iter().map(|&node| step(node, values)));
        } else {
            fresh.par_extend(nodes.par_iter().with_min_len(BATCH).map(|&node| step(node, values)));
        }
        budget.check()
    };
    let values = backwards(mdp, last, [[0.0; 2], [1.0; 2]], steps)?;
    Ok(roots
        .map(|root| if means.is_sound() { Sum::of(values[root]) } else { Sum::Unknown })
        .collect())
}

/// A mean lies between its least and greatest term, which keeps 0 and 1 exact.
#[inline(always)]
fn mean(means: &Means, edges: &[Edge], values: &[Pair]) -> Pair {
    if let [only] = edges {
        return values[only.target as usize];
    }
    let [lower, upper] = means.of(edges, values);
    if means.ceiling > 1.0 {
        let is_nothing =
            lower == 0.0 && edges.iter().all(|edge| values[edge.target as usize][1] == 0.0);
        return [lower, if is_nothing { 0.0 } else { upper }];
    }
    let terms = edges.iter().map(|edge| values[edge.target as usize]);
    let hull = terms.fold([1.0, 0.0], |a, b| [lesser(a[0], b[0]), greater(a[1], b[1])]);
    [greater(lower, hull[0]), lesser(upper, hull[1])]
}

/// `steps` appends the new value of each of some nodes.
fn backwards<N: Clone + PartialEq, E>(
    mdp: &Mdp,
    last: u32,
    [zero, one]: [N; 2],
    mut steps: impl FnMut(&[u32], &[N], &mut Vec<N>) -> Result<(), E>,
) -> Result<Vec<N>, E> {
    let (mut values, mut fresh) = (vec![zero; mdp.graph.node_count()], Vec::new());
    values[if mdp.has_rewards() { MISS } else { GOAL } as usize] = one;
    for tick in (0..=last).rev() {
        let mut moved = false;
        for nodes in mdp.between.chunks(1).chain([mdp.reached_by(tick)]) {
            steps(nodes, &values, &mut fresh)?;
            moved = false;
            for (&node, value) in nodes.iter().zip(fresh.drain(..)) {
                moved |= values[node as usize] != value;
                values[node as usize] = value;
            }
        }
        if !moved {
            break;
        }
    }
    Ok(values)
}
