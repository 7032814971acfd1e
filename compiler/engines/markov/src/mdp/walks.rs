//! Draws a run to the goal, with every such run equally likely whatever its probability.

use agentc_base::{Budget, Stop};
use agentc_rules::State;
use rustc_hash::FxHashSet;

use super::circuit::Wide;
use super::graph::{GOAL, MISS};
use super::table::unpack;
use super::{Mdp, Node};

/// For an MDP whose states count the ticks, so that none can be reached at two different ones.
pub struct Walks {
    /// For each node at the start of a tick, the number of its state.
    numbers: Vec<Option<u32>>,
    /// How many different sequences of states lead from it to the goal, if any do.
    counts: Vec<Option<Wide>>,
}

impl Walks {
    pub fn new(mdp: &Mdp, budget: &Budget) -> Result<Self, Stop> {
        let nodes = mdp.graph.node_count();
        let mut walks = Self { numbers: vec![None; nodes], counts: vec![None; nodes] };
        for (number, &node) in (0..).zip(mdp.ticks.values()) {
            walks.numbers[node as usize] = Some(number);
        }
        walks.counts[GOAL as usize] = Some(Wide::ONE);
        for &node in mdp.ticks.values().iter().rev() {
            budget.check()?;
            walks.counts[node as usize] = walks.total(&walks.successors(mdp, node));
        }
        Ok(walks)
    }

    /// The states of one run from these roots, in which only the program's state variables are
    /// meaningful. `uniform` gives numbers from 0 up to 1.
    pub fn draw(
        &self,
        mdp: &Mdp,
        roots: &[Node],
        mut uniform: impl FnMut() -> f64,
    ) -> Option<Vec<State>> {
        let mut options: Vec<u32> = roots.iter().map(|root| root.0).collect();
        let mut states = Vec::new();
        loop {
            let (total, mut left) = (self.total(&options)?, uniform());
            options.retain(|&node| self.counts[node as usize].is_some());
            let last = options.pop()?;
            let chosen = options.into_iter().find(|&node| {
                left -= self.counts[node as usize].map_or(0.0, |count| count.over(total).float());
                left < 0.0
            });
            let node = chosen.unwrap_or(last);
            let Some(number) = self.numbers[node as usize] else { return Some(states) };
            let mut state = vec![0; mdp.code.variables];
            unpack(&mdp.code.points[0].fields, mdp.ticks.key(number as usize), &mut state);
            states.push(state);
            options = self.successors(mdp, node);
        }
    }

    fn total(&self, nodes: &[u32]) -> Option<Wide> {
        nodes.iter().filter_map(|&node| self.counts[node as usize]).reduce(Wide::plus)
    }

    /// Where the tick can end, in an order that depends on the code and not on how nodes are numbered.
    fn successors(&self, mdp: &Mdp, from: u32) -> Vec<u32> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![from], FxHashSet::default());
        while let Some(node) = pending.pop() {
            let targets = mdp.graph.all_edges(node).iter().map(|edge| edge.target);
            for target in targets.filter(|&target| target != MISS && seen.insert(target)) {
                let ends = target == GOAL || self.numbers[target as usize].is_some();
                if ends { &mut found } else { &mut pending }.push(target);
            }
        }
        found
    }
}
