//! A plan in fractions.

use std::ops::Range;

use agentc_base::Budget;
use agentc_rules::{Extreme, Real};
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;

use super::arithmetic::{Arithmetic, Fractions, Work};
use super::plan::{INFINITY, Plan, UNIT, ZERO};
use super::policy::System;
use crate::Weights;
use crate::mdp::circuit::{Gate, Weight};
use crate::mdp::graph::Graph;

/// `None` if it takes too much work, or is stopped.
pub fn values(plan: &Plan, weights: &Weights, cells: &[u32], budget: &Budget) -> Option<Vec<Real>> {
    let mut exact = Exact::new(&plan.gates, weights, Work { left: Work::EXACT, budget });
    let mut values =
        FxHashMap::from_iter([(ZERO, Real::zero()), (UNIT, Real::one()), (INFINITY, Real::zero())]);
    // A core is solved as a whole, so whatever any of it leads to is needed.
    let mut needed = vec![false; plan.cells.node_count()];
    cells.iter().for_each(|&cell| needed[cell as usize] = true);
    let mut groups = Vec::new();
    let (mut cores, mut end) = (plan.cores.iter().rev().peekable(), needed.len() as u32);
    while end > INFINITY + 1 {
        let group = cores.next_if(|core| core.end == end).cloned().unwrap_or(end - 1..end);
        end = group.start;
        if group.clone().any(|cell| needed[cell as usize]) {
            let edges = group.clone().flat_map(|cell| plan.cells.all_edges(cell));
            edges.for_each(|edge| needed[edge.target as usize] = true);
            groups.push(group);
        }
    }
    for group in groups.into_iter().rev() {
        if group.len() == 1
            && plan.cells.all_edges(group.start).iter().all(|edge| edge.target != group.start)
        {
            let value = exact.best(&plan.cells, group.start, plan.extreme, |c| values.get(&c))?;
            values.insert(group.start, value);
        } else {
            let mut policy = vec![0; group.len()];
            let solved =
                exact.core(plan, group.clone(), &mut policy, |c| values.get(&c).cloned())?;
            values.extend(group.zip(solved));
        }
    }
    cells.iter().map(|cell| values.get(cell).cloned()).collect()
}

/// Each method gives `None` once the work has run out.
pub struct Exact<'a> {
    gates: &'a [Gate],
    arms: &'a Weights,
    known: FxHashMap<Weight, Real>,
    fractions: Fractions<'a>,
}

impl<'a> Exact<'a> {
    pub fn new(gates: &'a [Gate], arms: &'a Weights, work: Work<'a>) -> Self {
        Self { gates, arms, known: FxHashMap::default(), fractions: Fractions(work) }
    }

    /// The least or greatest over a node's choices.
    pub fn best<'v>(
        &mut self,
        graph: &Graph,
        node: u32,
        extreme: Extreme,
        value: impl Fn(u32) -> Option<&'v Real>,
    ) -> Option<Real> {
        let mut best: Option<Real> = None;
        for choice in graph.choices(node) {
            let mut sum = Real::zero();
            for edge in graph.edges(choice) {
                let weight = self.weight(edge.weight)?;
                let term = self.fractions.multiply(&weight, value(edge.target)?);
                sum = self.fractions.add(&sum, &term);
            }
            best = best.filter(|best| !is_better(extreme, &sum, best)).or(Some(sum));
        }
        best
    }

    pub fn core(
        &mut self,
        plan: &Plan,
        core: Range<u32>,
        policy: &mut [usize],
        outside: impl Fn(u32) -> Option<Real>,
    ) -> Option<Vec<Real>> {
        let system = System::new(plan, core, |weight| self.weight(weight), outside)?;
        system.optimise(&mut self.fractions, policy, |a, b| is_better(plan.extreme, a, b))
    }

    fn weight(&mut self, weight: Weight) -> Option<Real> {
        let mut pending = vec![weight];
        while let Some(&gate) = pending.last() {
            self.fractions.go_on()?;
            if self.known.contains_key(&gate) {
                pending.pop();
                continue;
            }
            let value = match self.gates[gate as usize] {
                Gate::One => Real::one(),
                Gate::Arm(at) => self.arms.0[at as usize].clone(),
                kind @ (Gate::Product(a, b) | Gate::Sum(a, b) | Gate::Ratio(a, b)) => {
                    let (Some(a), Some(b)) = (self.known.get(&a), self.known.get(&b)) else {
                        pending.extend([a, b]);
                        continue;
                    };
                    match kind {
                        Gate::Sum(..) => self.fractions.add(a, b),
                        Gate::Ratio(..) => self.fractions.divide(a, b),
                        _ => self.fractions.multiply(a, b),
                    }
                }
            };
            self.known.insert(gate, value);
        }
        self.known.get(&weight).cloned()
    }
}

fn is_better(extreme: Extreme, a: &Real, b: &Real) -> bool {
    if extreme == Extreme::Max { a > b } else { a < b }
}
