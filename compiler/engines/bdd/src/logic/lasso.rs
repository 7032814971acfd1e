//! An endless fair run, as a way into a loop.
//!
//! From an anchor, meet every demand of fairness in turn and try to come back. If there is no way
//! back, the walk has descended to another strongly connected part and starts again there. The
//! lowest parts of a hull are fair, so this ends (Clarke, Grumberg, McMillan and Zhao, 1995).

use agentc_engine::{LONGEST, Lasso, Move, served_events};

use super::graph::Demands;
use super::route::Router;
use super::ticks::Point;
use crate::{Error, Limit, Result, Set, Step};

/// After this many new starts, each strides twice as far, so that a long way down is not quadratic.
const PATIENT_STARTS: u32 = 8;

/// A walk inside a hull that tries to become a fair loop.
struct Tour<'a, 's> {
    router: &'a Router<'a, 's>,
    hull: &'a Set,
    demands: &'a Demands,
    anchor: Set,
    moves: Vec<Move<Set>>,
    visited: Set,
    unserved: Vec<agentc_rules::EventId>,
}

/// A fair run that starts in `from` and stays `within`.
pub(super) fn lasso(router: &Router<'_, '_>, from: &Set, within: &Set) -> Result<Lasso<Set>> {
    let graph = router.graph;
    let demands = &graph.demands()?;
    let hull = &graph.hull(within, demands)?;
    let mut anchor =
        router.route(from, within, hull)?.and_then(|mut way| way.pop()).ok_or(Error::Lost)?;
    for start in 0_u32.. {
        let (visited, unserved) = (anchor.clone(), demands.events.clone());
        let mut tour = Tour { router, hull, demands, anchor, moves: Vec::new(), visited, unserved };
        if tour.close()? {
            let stem = router.route(from, within, &tour.visited)?.ok_or(Error::Lost)?;
            let entry = tour
                .moves
                .iter()
                .position(|each| Some(&each.to) == stem.last())
                .ok_or(Error::Lost)?;
            tour.moves.rotate_left(entry + 1);
            return Ok(Lasso { stem, cycle: tour.moves });
        }
        let stride = 1_usize << start.saturating_sub(PATIENT_STARTS);
        if stride > LONGEST {
            break;
        }
        anchor = tour.here().clone();
        for _ in usize::from(!tour.moves.is_empty())..stride {
            anchor = router.point(&graph.image(Step::Tick, &anchor)?.and(hull))?;
        }
    }
    Err(Limit::RunLength.into())
}

impl Tour<'_, '_> {
    /// Whether it came back to the anchor with every demand met.
    fn close(&mut self) -> Result<bool> {
        let graph = self.router.graph;
        loop {
            let went_on = if let Some(goal) = self.unvisited() {
                self.go_to(&goal.and(self.hull))?
            } else if let Some(&event) = self.unserved.first() {
                let step = Step::Serving(event);
                let home = graph.image(step, self.here())?.intersects(&self.anchor);
                self.step_into(step, &if home { self.anchor.clone() } else { self.hull.clone() })?
            } else if self.moves.is_empty() || *self.here() != self.anchor {
                self.step_into(Step::Tick, &self.anchor.clone())?
            } else {
                return Ok(true);
            };
            if !went_on {
                return Ok(false);
            }
        }
    }

    fn unvisited(&self) -> Option<Set> {
        let triggered =
            self.demands.compassion.iter().filter(|(when, _)| self.visited.intersects(when));
        let mut owed = self.demands.justice.iter().chain(triggered.map(|(_, response)| response));
        owed.find(|goal| !self.visited.intersects(goal)).cloned()
    }

    /// Goes to a state from which the step leads into the set, and takes it.
    fn step_into(&mut self, step: Step, set: &Set) -> Result<bool> {
        let graph = self.router.graph;
        if !self.go_to(&graph.preimage(step, set, self.hull)?)? {
            return Ok(false);
        }
        let to = self.router.point(&graph.image(step, self.here())?.and(set))?;
        self.take(Move { step, to })?;
        Ok(true)
    }

    fn go_to(&mut self, target: &Set) -> Result<bool> {
        let Some(way) = self.router.route(self.here(), self.hull, target)? else {
            return Ok(false);
        };
        way.into_iter().skip(1).try_for_each(|to| self.take(Move { step: Step::Tick, to }))?;
        Ok(true)
    }

    fn take(&mut self, next: Move<Set>) -> Result<()> {
        if self.moves.len() > LONGEST {
            return Err(Limit::RunLength.into());
        }
        if !self.unserved.is_empty() {
            let system = self.router.graph.system;
            let next = Move { step: next.step, to: Point::Member(next.to.clone()) };
            let served =
                served_events(system, &system.pick(self.here()).ok_or(Error::Lost)?, &next)?;
            self.unserved.retain(|event| !served[event.index()]);
        }
        self.visited = self.visited.or(&next.to);
        self.moves.push(next);
        Ok(())
    }

    fn here(&self) -> &Set {
        self.moves.last().map_or(&self.anchor, |last| &last.to)
    }
}
