//! The recursive operators on sets.

use super::matrix::{IDENTITY, Matrix, NEVER};
use super::{Clusters, Direction, EMPTY, FULL, Outcome, Root, Table};
use crate::Relation;

/// The names of operations in the cache. The low bits are for a relation or a stage.
const AND: u32 = 1;
const OR: u32 = 2;
const MINUS: u32 = 3;
const IMAGE: u32 = 1 << 28;
const PREIMAGE: u32 = 2 << 28;
pub(super) const SATURATE: [u32; 2] = [3 << 28, 4 << 28];
pub(super) const REACH: [u32; 2] = [5 << 28, 6 << 28];

impl Table {
    /// The states of `within` that the relation leads to from the set, or from which it leads to the set.
    pub fn apply(
        &mut self,
        relation: &Clusters,
        direction: Direction,
        set: Root,
        within: Root,
    ) -> Outcome {
        let depth = self.held.len();
        self.held.extend([set, within]);
        let mut result = set;
        match relation {
            Relation::Atom(matrix) => {
                self.tidy();
                result = match direction {
                    Direction::Forward => self.image::<IMAGE>(set, *matrix, within)?,
                    Direction::Backward => self.image::<PREIMAGE>(set, *matrix, within)?,
                };
            }
            Relation::Sequence(parts)
                if direction == Direction::Backward && self.is_confined && within != FULL =>
            {
                for part in parts.iter().take(parts.len().saturating_sub(1)) {
                    let sources = self.held[self.held.len() - 1];
                    let next = self.apply(part, Direction::Forward, sources, FULL)?;
                    self.hold(next);
                }
                for (at, part) in parts.iter().enumerate().rev() {
                    result = self.apply(part, direction, result, self.held[depth + 1 + at])?;
                }
            }
            _ if set == EMPTY => {}
            Relation::Sequence(parts) => {
                for (done, left) in (0..parts.len()).rev().enumerate() {
                    let part = &parts[if direction == Direction::Forward { done } else { left }];
                    result =
                        self.apply(part, direction, result, if left == 0 { within } else { FULL })?;
                }
            }
            Relation::Choice(parts) => {
                result = self.hold(EMPTY);
                for part in parts {
                    let more = self.apply(part, direction, set, within)?;
                    result = self.or(result, more)?;
                    self.held[depth + 2] = result;
                    if result == within {
                        break;
                    }
                }
            }
        }
        self.held.truncate(depth);
        Ok(result)
    }

    #[inline(always)]
    pub fn and(&mut self, a: Root, b: Root) -> Outcome {
        let (a, b) = (a.min(b), a.max(b));
        match a {
            EMPTY => Ok(EMPTY),
            _ if a == FULL || a == b => Ok(b),
            _ => self.binary::<AND>(a, b),
        }
    }

    #[inline(always)]
    pub fn or(&mut self, a: Root, b: Root) -> Outcome {
        let (a, b) = (a.min(b), a.max(b));
        match a {
            FULL => Ok(FULL),
            _ if a == EMPTY || a == b => Ok(b),
            _ => self.binary::<OR>(a, b),
        }
    }

    #[inline(always)]
    pub fn minus(&mut self, a: Root, b: Root) -> Outcome {
        match b {
            EMPTY => Ok(a),
            _ if b == FULL || a == EMPTY || a == b => Ok(EMPTY),
            _ => self.binary::<MINUS>(a, b),
        }
    }

    fn binary<const OPERATOR: u32>(&mut self, a: Root, b: Root) -> Outcome {
        let key = [a, b, OPERATOR];
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        self.step()?;
        let level = self.nodes[a].level.min(self.nodes[b].level);
        let (left, right) = (self.children(a, level), self.children(b, level));
        let mut side = |at: usize| match OPERATOR {
            AND => self.and(left[at], right[at]),
            OR => self.or(left[at], right[at]),
            _ => self.minus(left[at], right[at]),
        };
        let children = [side(0)?, side(1)?];
        let result = if children == left {
            a
        } else if children == right {
            b
        } else {
            self.node(level, children[0], children[1])
        };
        Ok(self.cache.put(key, result))
    }

    /// Conjoins, quantifies, renames and cuts down to `within`, all in one pass.
    #[inline(always)]
    fn image<const WAY: u32>(&mut self, set: Root, matrix: Matrix, within: Root) -> Outcome {
        if set == EMPTY || matrix == NEVER || within == EMPTY {
            Ok(EMPTY)
        } else if matrix == IDENTITY {
            self.and(set, within)
        } else {
            self.image_below::<WAY>(set, matrix, within)
        }
    }

    fn image_below<const WAY: u32>(&mut self, set: Root, matrix: Matrix, within: Root) -> Outcome {
        let key = [set, within, WAY | matrix];
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        self.step()?;
        let node = self.matrices.nodes[matrix];
        let level = self.nodes[set].level.min(self.nodes[within].level).min(node.level);
        let (from, into) = (self.children(set, level), self.children(within, level));
        let children = if level < node.level {
            [
                self.image::<WAY>(from[0], matrix, into[0])?,
                self.image::<WAY>(from[1], matrix, into[1])?,
            ]
        } else {
            let [a, b, c, d] = node.children;
            let columns = if WAY == IMAGE { [[a, c], [b, d]] } else { [[a, b], [c, d]] };
            let low = self.gather::<WAY>(from, columns[0], into[0])?;
            let same = columns[0] == columns[1] && into[0] == into[1];
            [low, if same { low } else { self.gather::<WAY>(from, columns[1], into[1])? }]
        };
        let result = if children == from {
            set
        } else if children == into {
            within
        } else {
            self.node(level, children[0], children[1])
        };
        Ok(self.cache.put(key, result))
    }

    /// What arrives at one value of a bit from both of its values.
    #[inline(always)]
    fn gather<const WAY: u32>(
        &mut self,
        from: [Root; 2],
        by: [Matrix; 2],
        within: Root,
    ) -> Outcome {
        let first = self.image::<WAY>(from[0], by[0], within)?;
        if first == within {
            return Ok(first);
        }
        let second = self.image::<WAY>(from[1], by[1], within)?;
        self.or(first, second)
    }
}
