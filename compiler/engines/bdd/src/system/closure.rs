//! What any number of ticks lead to or from.
//!
//! Where it can, a search goes from cut to cut instead of from tick to tick. Its sets are then
//! smaller, and the round of an interleaved agent touches only what that agent does, so saturation
//! applies to it as it does to an event.

use super::steps::{Leg, Link};
use super::{Step, System};
use crate::{Result, Set};
use agentc_kernel::Direction::{self, Backward, Forward};
use agentc_kernel::Relation;
use agentc_kernel::{Clusters, EMPTY, FULL, Grain, Outcome, Root, Schedule, Table};

/// The dearer grains, and the operations after which a system's searches have shown that each would pay.
const GRAINS: [(Grain, u64); 2] = [
    (Grain::PAIRED, if cfg!(test) { 1 << 9 } else { 1 << 17 }),
    (Grain::WHOLE, if cfg!(test) { 1 << 10 } else { 3 << 20 }),
];

/// The two halves of a tick, and the whole.
struct Halves<'a> {
    act: &'a Clusters,
    decide: &'a Clusters,
    tick: &'a Clusters,
    rounds: &'a Schedule,
}

impl System<'_> {
    /// `from`, and all that ticks lead to from it without leaving `within`.
    pub fn forward(&self, from: &Set, within: &Set) -> Result<Set> {
        self.close(Forward, from, within)
    }

    /// `E[within U target]`, without fairness.
    pub fn backward(&self, target: &Set, within: &Set) -> Result<Set> {
        self.close(Backward, target, within)
    }

    /// `EG within`, without fairness.
    pub fn lasting(&self, within: &Set) -> Result<Set> {
        if within.is_empty() {
            return Ok(within.clone());
        }
        let link = self.route(Step::Tick)?;
        if let Link::Tuned(tick) = &*link {
            return self.table.borrow_mut().run([within], |table, [set]| table.persist(tick, set));
        }
        let mut set = within.clone();
        loop {
            let kept = self.follow(&link, Backward, &set, Some(&set))?;
            if kept == set {
                return Ok(set);
            }
            set = kept;
        }
    }

    fn close(&self, direction: Direction, set: &Set, within: &Set) -> Result<Set> {
        if set.is_empty() || set == within {
            return Ok(set.clone());
        }
        if self.space.operators == crate::Operators::Plain {
            return self.close_plainly(direction, set, within);
        }
        let close = |grain| self.close_by_rounds(grain, direction, set, within);
        let mut grain = Grain::CLUSTERED;
        for (dearer, from) in GRAINS {
            if self.rounds(grain)?.may_join(dearer) {
                let left = from.checked_sub(self.table.borrow().operations);
                let early = left.map(|left| self.attempt(left, || close(grain))).transpose()?;
                if let Some(found) = early.flatten() {
                    return Ok(found);
                }
                grain = dearer;
            }
        }
        close(grain)
    }

    fn close_by_rounds(
        &self,
        grain: Grain,
        direction: Direction,
        set: &Set,
        within: &Set,
    ) -> Result<Set> {
        let (rounds, decide) = (&self.rounds(grain)?, &self.clusters(Leg::Decide)?);
        if decide.does_nothing() && *self.cut() == self.members {
            return self.table.borrow_mut().run([set, within], |table, [set, within]| {
                let within = table.or(within, set)?;
                table.close(rounds, direction, set, within)
            });
        }
        let act = &self.clusters(Leg::Act)?;
        let tick = &Relation::Sequence(vec![act.clone(), decide.clone()]).tightened();
        let halves = Halves { act, decide, tick, rounds };
        let unbounded = *within == self.all() || *within == self.cases(within)?;
        let bound = if unbounded {
            self.free(within, |var| self.cut().contains(var))?
        } else {
            self.none()
        };
        self.table.borrow_mut().run([set, within, &bound], |table, [set, within, bound]| {
            halves.close(table, direction, set, within, unbounded.then_some(bound))
        })
    }

    fn close_plainly(&self, direction: Direction, set: &Set, within: &Set) -> Result<Set> {
        let tick = self.route(Step::Tick)?;
        let (mut found, mut fresh) = (set.clone(), set.clone());
        while !fresh.is_empty() {
            fresh = self.follow(&tick, direction, &fresh, Some(within))?.minus(&found);
            found = found.or(&fresh);
        }
        Ok(found)
    }
}

impl Halves<'_> {
    /// `bound` is `within` as seen at the cut, if no run can leave `within`.
    fn close(
        &self,
        table: &mut Table,
        direction: Direction,
        set: Root,
        within: Root,
        bound: Option<Root>,
    ) -> Outcome {
        let found = match direction {
            Forward => self.forward(table, set, within, bound)?,
            Backward => self.backward(table, set, within, bound)?,
        };
        match found {
            Some(found) => table.or(set, found),
            None => table.close_by_ticks(self.tick, direction, set, within),
        }
    }

    /// `None` where the cut cannot tell whether a run stays `within`.
    fn forward(
        &self,
        table: &mut Table,
        from: Root,
        within: Root,
        bound: Option<Root>,
    ) -> Outcome<Option<Root>> {
        let inside = match bound {
            Some(bound) => bound,
            None => {
                let sources = table.or(from, within)?;
                let cuts = table.apply(self.act, Forward, sources, FULL)?;
                let inside = table.apply(self.decide, Backward, within, cuts)?;
                if self.leaks(table, inside, within, inside)? {
                    return Ok(None);
                }
                inside
            }
        };
        let first = table.apply(self.act, Forward, from, inside)?;
        let cuts = table.close(self.rounds, Forward, first, inside)?;
        table.apply(self.decide, Forward, cuts, within).map(Some)
    }

    fn backward(
        &self,
        table: &mut Table,
        target: Root,
        within: Root,
        bound: Option<Root>,
    ) -> Outcome<Option<Root>> {
        let cuts = bound.map_or_else(|| table.apply(self.act, Forward, within, FULL), Ok)?;
        let last = table.apply(self.decide, Backward, target, cuts)?;
        table.hold(last);
        let mut inside = cuts;
        if bound.is_none() {
            let others = table.minus(cuts, last)?;
            let passing = table.apply(self.decide, Backward, within, others)?;
            inside = table.or(passing, last)?;
            if self.leaks(table, passing, within, inside)? {
                return Ok(None);
            }
        }
        let cuts = table.close(self.rounds, Backward, last, inside)?;
        table.apply(self.act, Backward, cuts, within).map(Some)
    }

    /// Whether a round leads between these sets of cuts through a tick that is not `within`. Holds `to`.
    fn leaks(&self, table: &mut Table, from: Root, within: Root, to: Root) -> Outcome<bool> {
        table.hold(to);
        let ticks = table.apply(self.decide, Forward, from, FULL)?;
        let outside = table.minus(ticks, within)?;
        Ok(table.apply(self.act, Forward, outside, to)? != EMPTY)
    }
}
