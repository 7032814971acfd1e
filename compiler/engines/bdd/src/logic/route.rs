//! A way from one set of states to another.

use agentc_engine::{Allowance, LONGEST};

use super::graph::Graph;
use super::ticks::Point;
use crate::{Error, Limit, Result, Set, Step, System};

/// Layers are kept outside the table, where a node costs about as much as this many operations in it.
const EFFORT_PER_NODE: usize = 16;

pub(super) struct Router<'a, 's> {
    pub graph: Graph<'a, 's>,
    pub allowance: &'a Allowance,
}

/// The two ends that are picked for a way that need not be the shortest.
struct Detour {
    start: Set,
    end: Set,
    /// The states that lead to the end, and those of them that the way may pass.
    leading: Set,
    within: Set,
}

/// The layers of a breadth-first search.
struct Layers {
    all: Vec<Set>,
    frontier: Set,
    seen: Set,
}

impl Layers {
    fn new(first: &Set) -> Self {
        Self { all: Vec::new(), frontier: first.clone(), seen: first.clone() }
    }

    fn push(&mut self, next: &Set, system: &System<'_>) -> Result<()> {
        system.charge(EFFORT_PER_NODE * (next.nodes() + self.seen.nodes()))?;
        self.all.push(std::mem::replace(&mut self.frontier, next.minus(&self.seen)));
        self.seen = self.seen.or(&self.frontier);
        Ok(())
    }
}

impl Router<'_, '_> {
    /// Single states, a tick apart, from one in `from` to one in `target`. All but the last are `within`.
    pub fn route(&self, from: &Set, within: &Set, target: &Set) -> Result<Option<Vec<Set>>> {
        if let Some(found) = self.affordable(from, within, target)? {
            return Ok(found);
        }
        self.detour(from, within, target)?.map(|it| self.by_waypoints(it, target)).transpose()
    }

    /// The same without a tableau, where a long way is first sought state by state.
    pub fn walk(&self, from: &Set, within: &Set, target: &Set) -> Result<Option<Vec<Point>>> {
        let points = |way: Vec<Set>| way.into_iter().map(Point::Member).collect();
        if let Some(found) = self.affordable(from, within, target)? {
            return Ok(found.map(points));
        }
        let Some(detour) = self.detour(from, within, target)? else { return Ok(None) };
        let system = self.graph.system;
        let [start, end] = [&detour.start, &detour.end].map(|it| system.pick(it));
        let (start, end) = start.zip(end).ok_or(Error::Lost)?;
        let may_pass = |state: &[i64]| system.contains(&detour.within, state);
        let Some(mut way) = system.climber().climb(start, &end, &may_pass)? else {
            return self.by_waypoints(detour, target).map(points).map(Some);
        };
        let arrival = way.iter().position(|it| system.contains(target, it)).ok_or(Error::Lost)?;
        way.truncate(arrival + 1);
        Ok(Some(way.into_iter().map(|state| Point::Climbed(state.into())).collect()))
    }

    /// The outcome of the search for a shortest way. Once one has been too dear, the next is not tried.
    fn affordable(
        &self,
        from: &Set,
        within: &Set,
        target: &Set,
    ) -> Result<Option<Option<Vec<Set>>>> {
        let Allowance { effort, detoured } = self.allowance;
        if detoured.get() {
            return Ok(None);
        }
        let found = self.graph.system.attempt(*effort, || self.shortest(from, within, target))?;
        detoured.set(found.is_none());
        Ok(found)
    }

    pub fn point(&self, set: &Set) -> Result<Set> {
        self.graph.point(set).ok_or(Error::Lost)
    }

    /// Searches from both ends, always extending the smaller frontier.
    fn shortest(&self, from: &Set, within: &Set, target: &Set) -> Result<Option<Vec<Set>>> {
        let graph = self.graph;
        let (mut ahead, mut behind) = (Layers::new(from), Layers::new(target));
        while !ahead.frontier.intersects(&behind.frontier) {
            if ahead.frontier.is_empty() || behind.frontier.is_empty() {
                return Ok(None);
            } else if ahead.all.len() + behind.all.len() > LONGEST {
                return Err(Limit::RunLength.into());
            } else if ahead.frontier.nodes() <= behind.frontier.nodes() {
                ahead.frontier = ahead.frontier.and(within);
                ahead.push(&graph.image(Step::Tick, &ahead.frontier)?, graph.system)?;
            } else {
                let earlier = graph.preimage(Step::Tick, &behind.frontier, within)?;
                behind.push(&earlier, graph.system)?;
            }
        }
        let mut way = vec![self.point(&ahead.frontier.and(&behind.frontier))?];
        for layer in ahead.all.iter().rev() {
            way.push(self.point(&graph.preimage(Step::Tick, &way[way.len() - 1], layer)?)?);
        }
        way.reverse();
        for layer in behind.all.iter().rev() {
            way.push(self.point(&graph.image(Step::Tick, &way[way.len() - 1])?.and(layer))?);
        }
        Ok(Some(way))
    }

    fn detour(&self, from: &Set, within: &Set, target: &Set) -> Result<Option<Detour>> {
        let graph = self.graph;
        let leading = graph.backward(target, within)?;
        let Some(start) = graph.point(&from.and(&leading)) else { return Ok(None) };
        let end = self.point(&self.ends(&start, &leading.minus(target), target)?)?;
        let leading = graph.backward(&end, &leading.and(within))?;
        Ok(Some(Detour { start, end, within: leading.and(within), leading }))
    }

    /// Sets the variables right one after another. Where a tick changes little,
    /// each of those searches is a few layers deep, whereas the layers of a whole search must count
    /// how many variables are right so far, and grow large.
    fn by_waypoints(&self, detour: Detour, target: &Set) -> Result<Vec<Set>> {
        let (system, Detour { start, end, leading, within }) = (self.graph.system, detour);
        let wanted = system.pick(&end).ok_or(Error::Lost)?;
        let mut way = vec![start];
        let mut waypoint = leading;
        let agreeing = system.variables().iter().map(|&var| system.value(var, wanted[var.index()]));
        for narrower in agreeing.chain([end.clone()]) {
            waypoint = waypoint.and(&narrower);
            let leg = self.shortest(&way[way.len() - 1], &within, &waypoint)?.ok_or(Error::Lost)?;
            way.extend(leg.into_iter().skip(1));
            if let Some(arrival) = way.iter().rposition(|point| *point == end) {
                way.truncate(arrival + 1);
                break;
            } else if way.len() > LONGEST {
                return Err(Limit::RunLength.into());
            }
        }
        let arrival = way.iter().position(|point| point.intersects(target)).ok_or(Error::Lost)?;
        way.truncate(arrival + 1);
        Ok(way)
    }

    /// Some states of the target to which `start` leads through `between`.
    fn ends(&self, start: &Set, between: &Set, target: &Set) -> Result<Set> {
        let graph = self.graph;
        let mut reached = start.clone();
        while !reached.intersects(target) {
            if graph.tableau.is_none() {
                reached = graph.system.forward(&reached, between)?;
            }
            let further = reached.or(&graph.image(Step::Tick, &reached.and(between))?);
            if further == reached {
                return Err(Error::Lost);
            }
            reached = further;
        }
        Ok(reached.and(target))
    }
}
