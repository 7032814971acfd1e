//! Removes nodes that have a single choice, by sending their visitors straight on.
//!
//! A loop from a node to itself is dropped and the rest of its row scaled up, so nothing is ever
//! subtracted (Grassmann, Taksar and Heyman, 1985). An absorption probability is a ratio of sums of
//! products with one factor from each row, so a relative error of d in one row changes it by a
//! relative error of at most about 2d, however slowly the chain mixes. Counting the roundings in
//! each changed row therefore bounds the error of the whole elimination. The same holds of an expected sum.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::arithmetic::Arithmetic;

/// One choice of a block's node. A target is a node of the block, or past those, something outside.
#[derive(Clone)]
pub struct Row<N> {
    pub owner: u32,
    pub entries: Vec<(u32, N)>,
}

/// Each row sums to 1 and does not lead to its owner.
pub struct Reduced<N> {
    /// Each leads only to the core, to the outside and to the owners of later ones.
    pub eliminated: Vec<Row<N>>,
    /// The rows of the nodes that are left, in their former order.
    pub core: Vec<Row<N>>,
    pub roundings: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// As long as the rows do not grow much.
    Cheap,
    Complete,
}

/// A block with no more nodes than this is reduced as far as it can be, whatever the extent.
const SMALL_BLOCK: usize = 24;
const LONGEST_CHEAP_ROW: usize = 64;

/// No node with a single row lies in an end component. An entry for the target `gain` is no probability.
pub fn eliminate<A: Arithmetic>(
    arithmetic: &mut A,
    nodes: usize,
    rows: Vec<Row<A::Number>>,
    gain: Option<u32>,
    extent: Extent,
) -> Option<Reduced<A::Number>> {
    let mut block = Eliminator {
        arithmetic,
        rows,
        users: vec![Vec::new(); nodes],
        user_counts: vec![0; nodes],
        gain,
        roundings: 0,
    };
    let own_rows = block.prepare();
    let cost = |block: &Eliminator<'_, A>, node: u32, row: u32| {
        let (users, targets) = (block.user_counts[node as usize], block.entries(row).len());
        (users.saturating_sub(1) * targets.saturating_sub(1), node, row)
    };
    let single = (0..).zip(&own_rows).filter(|(_, (count, _))| *count == 1);
    let mut queue: BinaryHeap<_> =
        single.map(|(node, (_, row))| Reverse(cost(&block, node, *row))).collect();
    let mut left = own_rows.iter().filter(|(count, _)| *count > 0).count();
    let mut eliminated = Vec::new();
    while let Some(Reverse(queued @ (_, node, row))) = queue.pop() {
        block.arithmetic.go_on()?;
        let present = cost(&block, node, row);
        if present > queued {
            queue.push(Reverse(present));
        } else if extent == Extent::Complete
            || left <= SMALL_BLOCK
            || present.0 <= 4 && block.has_short_users(node)
        {
            eliminated.push(block.remove(node, row)?);
            left -= 1;
        }
    }
    let mut core = std::mem::take(&mut block.rows);
    core.retain(|row| row.entries.iter().any(|(target, _)| Some(*target) != gain));
    core.iter_mut().for_each(|row| block.normalise(row));
    Some(Reduced { eliminated, core, roundings: block.roundings })
}

struct Eliminator<'a, A: Arithmetic> {
    arithmetic: &'a mut A,
    /// Each is sorted by target, and empty once it is eliminated.
    rows: Vec<Row<A::Number>>,
    /// For each node, the rows that lead or led to it, and how many still do.
    users: Vec<Vec<u32>>,
    user_counts: Vec<usize>,
    gain: Option<u32>,
    roundings: u64,
}

impl<A: Arithmetic> Eliminator<'_, A> {
    fn entries(&self, row: u32) -> &[(u32, A::Number)] {
        &self.rows[row as usize].entries
    }

    /// Sorts and merges the entries. Gives each node's number of rows, and its last row.
    fn prepare(&mut self) -> Vec<(u32, u32)> {
        let mut own_rows = vec![(0, 0); self.users.len()];
        for (at, Row { owner, entries }) in (0..).zip(&mut self.rows) {
            self.roundings += entries.len() as u64;
            own_rows[*owner as usize] = (own_rows[*owner as usize].0 + 1, at);
            entries.retain(|(target, _)| target != owner);
            entries.sort_by_key(|(target, _)| *target);
            entries.dedup_by(|later, kept| {
                if later.0 == kept.0 {
                    kept.1 = self.arithmetic.add(&kept.1, &later.1);
                }
                later.0 == kept.0
            });
            for (target, _) in entries.iter() {
                if let Some(users) = self.users.get_mut(*target as usize) {
                    users.push(at);
                    self.user_counts[*target as usize] += 1;
                }
            }
        }
        own_rows
    }

    fn has_short_users(&self, node: u32) -> bool {
        self.users[node as usize].iter().all(|&user| self.entries(user).len() <= LONGEST_CHEAP_ROW)
    }

    fn normalise(&mut self, row: &mut Row<A::Number>) {
        let mut chances = row.entries.iter().filter(|(target, _)| Some(*target) != self.gain);
        let Some((_, first)) = chances.next() else { return };
        let total = chances.fold(first.clone(), |sum, (_, w)| self.arithmetic.add(&sum, w));
        for (_, weight) in &mut row.entries {
            *weight = self.arithmetic.divide(weight, &total);
        }
        self.roundings += row.entries.len() as u64;
    }

    fn remove(&mut self, node: u32, row: u32) -> Option<Row<A::Number>> {
        let entries = std::mem::take(&mut self.rows[row as usize].entries);
        let mut row = Row { owner: node, entries };
        self.normalise(&mut row);
        for (target, _) in &row.entries {
            if let Some(count) = self.user_counts.get_mut(*target as usize) {
                *count -= 1;
            }
        }
        for user in std::mem::take(&mut self.users[node as usize]) {
            self.arithmetic.go_on()?;
            self.substitute(user, &row);
        }
        Some(row)
    }

    fn substitute(&mut self, user: u32, removed: &Row<A::Number>) {
        let Row { owner, entries } = &mut self.rows[user as usize];
        let Ok(at) = entries.binary_search_by_key(&removed.owner, |(target, _)| *target) else {
            return;
        };
        let (_, through) = entries.remove(at);
        let mut merged = Vec::with_capacity(entries.len() + removed.entries.len());
        let mut old = std::mem::take(entries).into_iter().peekable();
        for (target, weight) in removed.entries.iter().filter(|(target, _)| target != owner) {
            merged.extend(std::iter::from_fn(|| old.next_if(|entry| entry.0 < *target)));
            let mut weight = self.arithmetic.multiply(&through, weight);
            if let Some((_, direct)) = old.next_if(|entry| entry.0 == *target) {
                weight = self.arithmetic.add(&direct, &weight);
            } else if let Some(users) = self.users.get_mut(*target as usize) {
                users.push(user);
                self.user_counts[*target as usize] += 1;
            }
            merged.push((*target, weight));
        }
        merged.extend(old);
        *entries = merged;
        self.roundings += removed.entries.len() as u64 + 2;
    }
}
