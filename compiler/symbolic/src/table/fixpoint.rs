//! Least and greatest fixpoints.
//!
//! Saturation (Ciardo, Lüttgen and Siminiceanu, 2001; with a constraint as in Zhao and Ciardo, 2009)
//! closes the lower part of a diagram under the moves that stay there before it fires a higher move.
//! Its sets stay close to their final shape, where breadth-first layers must count steps.

use std::collections::BTreeMap;

use super::image::SATURATE;
use super::nodes::BOTTOM;
use super::{Clusters, Direction, EMPTY, Outcome, Root, Table};
use crate::encode::Relation;
use crate::layout::Level;

/// A search of this many steps is remembered, so that asking again goes on from where it stopped.
const LONG_SEARCH: u64 = if cfg!(test) { 0 } else { 1 << 12 };
const MOST_SEARCHES: usize = 16;

/// A system has one relation for each kind.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Rounds(Direction),
    Ticks(Direction),
    Lasting,
}

pub(super) struct Search {
    question: (Kind, Root, Root),
    found: Root,
    is_finished: bool,
}

impl Search {
    pub fn roots(&self) -> [Root; 3] {
        [self.question.1, self.question.2, self.found]
    }
}

/// Moves whose union has the closure that is wanted, by their first level, from the top.
pub(crate) struct Schedule {
    stages: Vec<Stage>,
}

struct Stage {
    /// Unique in the table.
    id: u32,
    level: Level,
    moves: Vec<Clusters>,
}

impl Table {
    pub fn schedule(&mut self, moves: Vec<Clusters>) -> Schedule {
        let mut by_level: BTreeMap<Level, Vec<Clusters>> = BTreeMap::new();
        for each in moves {
            let mut level = BOTTOM;
            each.for_each_atom(&mut |&matrix| level = level.min(self.matrices.nodes[matrix].level));
            by_level.entry(level).or_default().push(each);
        }
        by_level.remove(&BOTTOM);
        let stage = |(level, moves)| {
            self.stages += 1;
            Stage { id: self.stages, level, moves }
        };
        Schedule { stages: by_level.into_iter().map(stage).collect() }
    }

    /// All that the rounds lead to or from without leaving `within`, which includes the set.
    pub fn close(
        &mut self,
        rounds: &Schedule,
        direction: Direction,
        set: Root,
        within: Root,
    ) -> Outcome {
        self.resume((Kind::Rounds(direction), set, within), |table, set| match &rounds.stages[..] {
            [Stage { moves, .. }] if moves.len() == 1 => {
                table.spread(&moves[0], direction, set, within)
            }
            stages => table.saturate(stages, direction, set, within),
        })
    }

    /// The set, and all that ticks lead to or from without leaving `within`.
    pub fn close_by_ticks(
        &mut self,
        tick: &Clusters,
        direction: Direction,
        set: Root,
        within: Root,
    ) -> Outcome {
        let question = (Kind::Ticks(direction), set, within);
        self.resume(question, |table, set| table.spread(tick, direction, set, within))
    }

    /// The states of the set from which ticks can go on for ever within it.
    pub fn persist(&mut self, tick: &Clusters, set: Root) -> Outcome {
        if let Relation::Atom(matrix) = tick
            && self.matrices.is_reflexive(*matrix)
        {
            return Ok(set);
        }
        self.resume((Kind::Lasting, set, EMPTY), |table, mut set| {
            loop {
                table.progress = set;
                table.step()?;
                let kept = table.apply(tick, Direction::Backward, set, set)?;
                if kept == set {
                    return Ok(set);
                }
                set = kept;
            }
        })
    }

    /// If `work` halts, it leaves in `progress` a set from which it would come to the same result.
    fn resume(
        &mut self,
        question: (Kind, Root, Root),
        work: impl FnOnce(&mut Self, Root) -> Outcome,
    ) -> Outcome {
        let earlier = self.searches.iter().position(|search| search.question == question);
        let start = match earlier.map(|at| &self.searches[at]) {
            Some(search) if search.is_finished => return Ok(search.found),
            Some(search) => search.found,
            None => question.1,
        };
        let (depth, began) = (self.held.len(), self.operations);
        self.held.extend([question.1, question.2]);
        let result = work(self, start);
        self.held.truncate(depth);
        if earlier.is_some() || self.operations - began >= LONG_SEARCH {
            earlier.and_then(|at| self.searches.remove(at));
            self.searches.truncate(MOST_SEARCHES - 1);
            let found = *result.as_ref().unwrap_or(&self.progress);
            self.searches.push_front(Search { question, found, is_finished: result.is_ok() });
        }
        result
    }

    /// Breadth first.
    fn spread(
        &mut self,
        relation: &Clusters,
        direction: Direction,
        set: Root,
        within: Root,
    ) -> Outcome {
        let depth = self.held.len();
        let (mut found, mut frontier) = (self.hold(set), set);
        loop {
            (self.held[depth], self.progress) = (found, found);
            self.step()?;
            let next = self.apply(relation, direction, frontier, within)?;
            let grown = self.or(found, next)?;
            if grown == found || grown == within {
                self.held.truncate(depth);
                return Ok(grown);
            }
            // Any set between the fresh states and all that were found will do.
            frontier = match crate::knob("FRONT", 0) {
                1 => self.minus(next, found)?,
                2 => grown,
                3 => next,
                _ => {
                    let fresh = self.minus(next, found)?;
                    let size = self.size(fresh, usize::MAX);
                    if self.size(grown, size + 1) <= size { grown } else { fresh }
                }
            };
            found = grown;
        }
    }

    fn saturate(
        &mut self,
        stages: &[Stage],
        direction: Direction,
        set: Root,
        within: Root,
    ) -> Outcome {
        let Some(stage) = stages.first().filter(|_| set != EMPTY && set != within) else {
            return Ok(set);
        };
        let name = SATURATE[direction as usize] | stage.id;
        if let Some(known) = self.cache.get([set, within, name]) {
            return Ok(known);
        }
        self.progress = set;
        self.step()?;
        let depth = self.held.len();
        self.held.extend([set, within]);
        let level = self.nodes[set].level.min(self.nodes[within].level);
        let result = if level < stage.level {
            let (mut halves, into) = (self.children(set, level), self.children(within, level));
            for side in 0..2 {
                let half = self.saturate(stages, direction, halves[side], into[side]);
                halves[side] = self.hold(*half.as_ref().unwrap_or(&self.progress));
                if half.is_err() {
                    self.progress = self.node(level, halves[0], halves[1]);
                    return half;
                }
            }
            self.node(level, halves[0], halves[1])
        } else {
            self.fire(stages, direction, set, within)?
        };
        self.held.truncate(depth);
        self.cache.put([result, within, name], result);
        Ok(self.cache.put([set, within, name], result))
    }

    /// Takes the first stage's moves in turn until none of them adds anything.
    fn fire(&mut self, stages: &[Stage], direction: Direction, set: Root, within: Root) -> Outcome {
        let (moves, below) = (&stages[0].moves, &stages[1..]);
        let mut set = self.saturate(below, direction, set, within)?;
        let (mut at, mut idle) = (0, 0);
        while idle < moves.len() && set != within {
            self.progress = set;
            self.step()?;
            let more = self.apply(&moves[at], direction, set, within)?;
            let grown = self.or(set, more)?;
            if grown == set {
                (at, idle) = ((at + 1) % moves.len(), idle + 1);
            } else {
                (set, idle) = (self.saturate(below, direction, grown, within)?, 0);
                if crate::knob("ROT", 0) == 1 {
                    at = (at + 1) % moves.len();
                }
            }
        }
        Ok(set)
    }
}
