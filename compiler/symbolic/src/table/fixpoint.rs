//! Least and greatest fixpoints.
//!
//! Saturation (Ciardo, Lüttgen and Siminiceanu, 2001; with a constraint as in Zhao and Ciardo, 2009)
//! closes the lower part of a diagram under the moves that stay there before it fires a higher move.
//! Its sets stay close to their final shape, where breadth-first layers must count steps.

use std::collections::BTreeMap;

use super::cluster::operands;
use super::image::SATURATE;
use super::matrix::{IDENTITY, Operator};
use super::nodes::BOTTOM;
use super::{Clusters, Direction, EMPTY, Outcome, Root, Table};
use crate::encode::Relation;
use crate::layout::Level;

/// The most steps spent on taking one level off a move.
const PEELING_STEPS: usize = 20_000;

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
        let peeling = crate::knob("PEEL", PEELING_STEPS);
        for mut each in moves.into_iter().flat_map(|all| operands(Operator::Union, all)) {
            while let Relation::Atom(whole) = each
                && whole > IDENTITY
                && let Some([top, rest]) = self.matrices.peel(whole, peeling)
            {
                by_level
                    .entry(self.matrices.nodes[top].level)
                    .or_default()
                    .push(Relation::Atom(top));
                each = Relation::Atom(rest);
            }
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

    /// All that the moves lead to or from without leaving `within`, which includes the set.
    pub fn close(
        &mut self,
        schedule: &Schedule,
        direction: Direction,
        set: Root,
        within: Root,
    ) -> Outcome {
        match &schedule.stages[..] {
            [Stage { moves, .. }] if moves.len() == 1 => {
                self.spread(&moves[0], direction, set, within)
            }
            stages => self.saturate(stages, direction, set, within),
        }
    }

    /// Breadth first.
    pub fn spread(
        &mut self,
        relation: &Clusters,
        direction: Direction,
        set: Root,
        within: Root,
    ) -> Outcome {
        let depth = self.held.len();
        let (mut found, mut frontier) = (self.hold(set), set);
        loop {
            self.step()?;
            let next = self.apply(relation, direction, frontier, within)?;
            let fresh = self.minus(next, found)?;
            if fresh == EMPTY {
                break;
            }
            found = self.or(found, fresh)?;
            self.held[depth] = found;
            if found == within {
                break;
            }
            // Any set between the fresh states and all that were found will do.
            let size = self.size(fresh, usize::MAX);
            frontier = match crate::knob("FRONT", 0) {
                1 => fresh,
                2 => found,
                _ => {
                    if self.size(found, size + 1) <= size {
                        found
                    } else {
                        fresh
                    }
                }
            };
        }
        self.held.truncate(depth);
        Ok(found)
    }

    /// The states of the set from which the relation can be followed for ever within it.
    pub fn persist(&mut self, relation: &Clusters, mut set: Root) -> Outcome {
        if let Relation::Atom(matrix) = relation
            && self.matrices.is_reflexive(*matrix)
        {
            return Ok(set);
        }
        loop {
            self.step()?;
            let kept = self.apply(relation, Direction::Backward, set, set)?;
            if kept == set {
                return Ok(set);
            }
            set = kept;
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
        self.step()?;
        let depth = self.held.len();
        self.held.extend([set, within]);
        let level = self.nodes[set].level.min(self.nodes[within].level);
        let result = if level < stage.level {
            let (from, into) = (self.children(set, level), self.children(within, level));
            let low = self.saturate(stages, direction, from[0], into[0])?;
            self.hold(low);
            let high = self.saturate(stages, direction, from[1], into[1])?;
            self.node(level, low, high)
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
