//! Fair cycles, from the strongly connected components.
//!
//! A component is fair if it meets every demand. One that triggers a compassion and lacks its response
//! can be fair only without the triggers, so it is searched again without them.

use agentc_base::Budget;
use agentc_engine::{Error, Result};
use fixedbitset::FixedBitSet;

use crate::edges::{Edges, Node, Point, Router};
use crate::{Store, for_each_component};

/// What a fair run does infinitely often.
pub(crate) struct Demands<'a> {
    pub justice: Vec<FixedBitSet>,
    /// If it visits the first set infinitely often, then also the second.
    pub compassion: Vec<[FixedBitSet; 2]>,
    /// For each label, the events that such an edge starves.
    pub labels: &'a Store,
}

pub(crate) struct Cycles<'a> {
    demands: &'a Demands<'a>,
    /// The members of the fair components.
    pub members: FixedBitSet,
    /// For each of those, the first node of its component.
    leaders: Vec<Node>,
}

impl<'a> Cycles<'a> {
    pub fn new(
        edges: &Edges,
        demands: &'a Demands<'a>,
        within: &FixedBitSet,
        budget: &Budget,
    ) -> Result<Self> {
        let empty = || FixedBitSet::with_capacity(within.len());
        let (mut members, mut leaders) = (empty(), vec![Node::MAX; within.len()]);
        let (mut open, mut starved) = (within.clone(), Vec::new());
        while !open.is_clear() {
            let mut again = empty();
            let successors = |node: Node| {
                let targets = if open[node as usize] { edges.targets(node) } else { &[] };
                targets.iter().copied().filter(|&to| open[to as usize])
            };
            for_each_component(within.len(), successors, |nodes| {
                let leader = nodes[0];
                if nodes.len() == 1 && !successors(leader).any(|to| to == leader) {
                    return Ok(());
                }
                nodes.iter().for_each(|&node| leaders[node as usize] = leader);
                let visits = |set: &FixedBitSet| nodes.iter().any(|&node| set[node as usize]);
                starved.clear();
                starved.extend_from_slice(demands.labels.state(0));
                let mut inner = nodes.iter().flat_map(|&node| edges.from(node));
                while let Some(to) = inner.next().filter(|_| starved.iter().any(|&word| word != 0))
                {
                    if open[to.node as usize] && leaders[to.node as usize] == leader {
                        serve(&mut starved, demands.labels.state(to.label));
                    }
                }
                if starved.iter().all(|&word| word == 0) && demands.justice.iter().all(visits) {
                    let unmet = demands
                        .compassion
                        .iter()
                        .filter(|[when, then]| visits(when) && !visits(then));
                    let triggers: Vec<_> = unmet.map(|[when, _]| when).collect();
                    let nodes = nodes.iter().map(|&node| node as usize);
                    let kept = nodes.filter(|&node| triggers.iter().all(|when| !when[node]));
                    if triggers.is_empty() { &mut members } else { &mut again }.extend(kept);
                }
                budget.check()
            })?;
            again.ones().for_each(|node| leaders[node] = Node::MAX);
            open = again;
        }
        Ok(Self { demands, members, leaders })
    }

    /// A fair loop from a member back to it, without its start. It always goes to the nearest thing
    /// that it still owes.
    pub fn tour(&self, anchor: Node, router: &mut Router<'_>) -> Result<Vec<Point>> {
        let demands = self.demands;
        let leader = self.leaders[anchor as usize];
        let inside =
            |node: Node| self.members[node as usize] && self.leaders[node as usize] == leader;
        let mut starved = demands.labels.state(0).to_vec();
        let mut owed: Vec<&FixedBitSet> = demands.justice.iter().collect();
        let mut dormant: Vec<&[FixedBitSet; 2]> = demands.compassion.iter().collect();
        let (mut tour, mut leg) = (Vec::new(), vec![Point::at(anchor)]);
        loop {
            for point in &leg {
                let node = point.node as usize;
                serve(&mut starved, demands.labels.state(point.label));
                dormant.retain(|[_, then]| !then[node]);
                owed.extend(dormant.extract_if(.., |[when, _]| when[node]).map(|[_, then]| then));
                owed.retain(|set| !set[node]);
            }
            tour.extend(leg.into_iter().skip(1));
            let here = tour.last().map_or(anchor, |last: &Point| last.node);
            let is_content = owed.is_empty() && starved.iter().all(|&word| word == 0);
            if is_content && here == anchor && !tour.is_empty() {
                return Ok(tour);
            }
            let is_wanted = |to: Point| {
                let mut words = starved.iter().zip(demands.labels.state(to.label));
                is_content && to.node == anchor
                    || owed.iter().any(|set| set[to.node as usize])
                    || words.any(|(so_far, own)| so_far & !own != 0)
            };
            let is_goal = |to: Point| inside(to.node) && is_wanted(to);
            leg = router.onwards(vec![here], inside, is_goal).ok_or(Error::Lost)?;
        }
    }
}

fn serve(starved: &mut [u64], by_this_edge: &[u64]) {
    starved.iter_mut().zip(by_this_edge).for_each(|(so_far, own)| *so_far &= own);
}
