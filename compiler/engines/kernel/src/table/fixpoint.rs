//! Least and greatest fixpoints.
//!
//! Saturation (Ciardo, Lüttgen and Siminiceanu, 2001; with a constraint as in Zhao and Ciardo, 2009)
//! closes the lower part of a diagram under the moves that stay there before it fires a higher move.
//! Its sets stay close to their final shape, where breadth-first layers must count steps.

use std::collections::BTreeMap;

use super::image::{REACH, SATURATE};
use super::matrix::{IDENTITY, Matrix, NEVER};
use super::nodes::{BOTTOM, Key};
use super::{Clusters, Direction, EMPTY, Grain, Outcome, Root, Table};
use crate::layout::Level;
use crate::{Relation, Set};

const MOST_SEARCHES: usize = 16;
/// From this round on, each that is a power of two compares the fresh states with all that were found.
const FIRST_TRIAL: u64 = 8;
const FAR_SMALLER: usize = 4;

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
pub struct Schedule {
    stages: Vec<Stage>,
}

struct Stage {
    /// Unique in the table.
    id: u32,
    level: Level,
    moves: Vec<Clusters>,
}

impl Schedule {
    pub fn may_join(&self, grain: Grain) -> bool {
        self.stages.iter().flat_map(|stage| &stage.moves).any(|it| it.may_join(grain))
    }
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
                table.exhaust(&moves[0], direction, set, within)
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
        self.resume(question, |table, set| table.exhaust(tick, direction, set, within))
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

    /// What the last long search had found when it was cut short.
    pub fn unfinished(&mut self) -> Option<Set> {
        let found = self.searches.front().filter(|search| !search.is_finished)?.found;
        Some(self.export(found))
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
        if earlier.is_some() || self.operations - began >= self.pace.long_search {
            earlier.and_then(|at| self.searches.remove(at));
            self.searches.truncate(MOST_SEARCHES - 1);
            let found = *result.as_ref().unwrap_or(&self.progress);
            self.searches.push_front(Search { question, found, is_finished: result.is_ok() });
        }
        result
    }

    /// The closure under one relation.
    fn exhaust(
        &mut self,
        relation: &Clusters,
        direction: Direction,
        set: Root,
        within: Root,
    ) -> Outcome {
        match relation {
            Relation::Atom(matrix) => self.reach(*matrix, direction, set, within),
            _ => self.spread(relation, direction, set, within),
        }
    }

    /// Breadth first. Any set between the fresh states and all that were found will do as a frontier.
    /// The whole is simpler and mostly in the cache, so the fresh are used only while they are far smaller.
    fn spread(
        &mut self,
        relation: &Clusters,
        direction: Direction,
        set: Root,
        within: Root,
    ) -> Outcome {
        let depth = self.held.len();
        let (mut found, mut frontier, mut keeps_fresh) = (self.hold(set), set, false);
        for round in 1_u64.. {
            (self.held[depth], self.progress) = (found, found);
            self.step()?;
            let next = self.apply(relation, direction, frontier, within)?;
            let old = found;
            found = self.or(old, next)?;
            if found == old || found == within {
                break;
            }
            let is_trial = round >= FIRST_TRIAL && round.is_power_of_two();
            let fresh = if keeps_fresh || is_trial { self.minus(next, old)? } else { found };
            if is_trial {
                let bound = FAR_SMALLER * self.size(fresh, usize::MAX);
                keeps_fresh = self.size(found, bound) == bound;
            }
            frontier = if keeps_fresh { fresh } else { found };
        }
        self.held.truncate(depth);
        Ok(found)
    }

    /// Closes each half of the set under the steps that keep the matrix's first bit, and passes between
    /// the halves by those that change it (Brand, Bäck and Laarman, 2023). A counter takes a step for each bit.
    fn reach(&mut self, matrix: Matrix, direction: Direction, set: Root, within: Root) -> Outcome {
        if matrix <= IDENTITY || set == EMPTY || set == within {
            return Ok(set);
        }
        self.closure([set, within, REACH[direction as usize] | matrix], |table| {
            let node = table.matrices.nodes[matrix];
            let level = table.nodes[set].level.min(table.nodes[within].level).min(node.level);
            let [a, b, c, d] = table.matrices.children(matrix, level);
            let crossing = if direction == Direction::Forward { [b, c] } else { [c, b] };
            table.by_halves(level, set, within, crossing, direction, |table, side, set, within| {
                table.reach([a, d][side], direction, set, within)
            })
        })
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
        self.closure([set, within, SATURATE[direction as usize] | stage.id], |table| {
            let level = table.nodes[set].level.min(table.nodes[within].level);
            if level >= stage.level {
                return table.fire(stages, direction, set, within);
            }
            table.by_halves(level, set, within, [NEVER; 2], direction, |table, _, set, within| {
                table.saturate(stages, direction, set, within)
            })
        })
    }

    /// Remembers a closure. Each is made of many others, so forgetting some can cost exponentially much.
    fn closure(&mut self, key: Key, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if let Some(&known) = self.closures.get(&key) {
            return Ok(known);
        }
        let ([set, within, name], depth) = (key, self.held.len());
        self.progress = set;
        self.step()?;
        self.held.extend([set, within]);
        let result = work(self)?;
        self.held.truncate(depth);
        self.closures.extend([(key, result), ([result, within, name], result)]);
        Ok(result)
    }

    /// Closes the halves for the two values of a bit in turn, while `crossing` leads from one to more of the other.
    fn by_halves(
        &mut self,
        level: Level,
        set: Root,
        within: Root,
        crossing: [Matrix; 2],
        direction: Direction,
        close: impl Fn(&mut Self, usize, Root, Root) -> Outcome,
    ) -> Outcome {
        let (into, at) = (self.children(within, level), self.held.len());
        self.held.extend(self.children(set, level));
        for turn in 0_usize.. {
            let (side, other) = (turn % 2, 1 - turn % 2);
            let (start, old) = (self.held[at + side], self.held[at + other]);
            let grown = close(self, side, start, into[side]).and_then(|closed| {
                (self.held[at + side], self.progress) = (closed, closed);
                let more =
                    self.apply(&Relation::Atom(crossing[side]), direction, closed, into[other])?;
                self.or(old, more)
            });
            let Ok(grown) = grown else {
                self.held[at + side] = self.progress;
                self.progress = self.node(level, self.held[at], self.held[at + 1]);
                return grown;
            };
            self.held[at + other] = grown;
            if grown == old && turn > 0 {
                break;
            }
        }
        Ok(self.node(level, self.held[at], self.held[at + 1]))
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
            let mut grown = self.or(set, more)?;
            if grown == set {
                (at, idle) = ((at + 1) % moves.len(), idle + 1);
            } else {
                if let Relation::Atom(matrix) = moves[at] {
                    grown = self.reach(matrix, direction, grown, within)?;
                }
                (set, idle) = (self.saturate(below, direction, grown, within)?, 0);
            }
        }
        Ok(set)
    }
}
