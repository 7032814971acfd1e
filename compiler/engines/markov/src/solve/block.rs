//! What the graph alone says of one strongly connected component: the nodes whose value is 0 or 1,
//! and the end components, in which a policy can stay for ever.
//!
//! With those gone, every policy leaves the block, so its equations have one solution and bounds
//! from above and below both converge to it (Haddad and Monmege, 2018).

use agentc_base::{Budget, Stop};
use agentc_rules::Extreme;

use super::eliminate::Row;
use crate::mdp::circuit::Weight;
use crate::mdp::graph::{GOAL, MISS};
use agentc_explicit::for_each_component;

/// A target from `nodes` on stands for the cell `target - nodes`, whose value is already planned.
pub struct Block {
    pub nodes: u32,
    pub rows: Vec<Row<Weight>>,
}

impl Block {
    /// Gives the target that stands for each node. Only the nodes that stand for themselves keep rows.
    pub fn settle(&mut self, extreme: Extreme, budget: &Budget) -> Result<Vec<u32>, Stop> {
        let (nodes, miss, goal) = (self.nodes, self.nodes + MISS, self.nodes + GOAL);
        let mut fates: Vec<u32> = (0..nodes).collect();
        let hopeful = |target: u32| target > miss;
        if !self.rows.iter().flat_map(|row| &row.entries).any(|entry| hopeful(entry.0)) {
            self.rows.clear();
            return Ok(vec![miss; nodes as usize]);
        }
        let has_choice = self.rows.len() > nodes as usize;
        match extreme {
            Extreme::Min if has_choice => {
                let positive = self.attractor(Need::EveryRow, hopeful);
                self.send(&mut fates, |node| if positive[node as usize] { node } else { miss });
            }
            Extreme::Max if has_choice => {
                let leaders = self.end_components(budget)?;
                let leader = |target: u32| leaders.get(target as usize).copied();
                self.rows
                    .retain(|row| row.entries.iter().any(|e| leader(e.0) != leader(row.owner)));
                self.rows.iter_mut().for_each(|row| row.owner = leaders[row.owner as usize]);
                self.rows.sort_by_key(|row| row.owner);
                self.send(&mut fates, |node| leaders[node as usize]);
            }
            Extreme::Min | Extreme::Max => {}
        }
        let need = if extreme == Extreme::Max { Need::EveryRow } else { Need::SomeRow };
        let unsure = self.attractor(need, |target| target >= nodes && target != goal);
        self.send(&mut fates, |node| if unsure[node as usize] { node } else { goal });
        Ok(fates)
    }

    /// Replaces each node by the target that stands for it.
    fn send(&mut self, fates: &mut [u32], fate: impl Fn(u32) -> u32) {
        self.rows.retain(|row| fate(row.owner) == row.owner);
        let targets = self.rows.iter_mut().flat_map(|row| &mut row.entries).map(|e| &mut e.0);
        for target in targets.chain(fates).filter(|target| **target < self.nodes) {
            *target = fate(*target);
        }
    }

    /// For each node, the rows that lead to it.
    fn users(&self) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.nodes as usize];
        for (at, row) in self.rows.iter().enumerate() {
            for (target, _) in row.entries.iter().filter(|(target, _)| *target < self.nodes) {
                users[*target as usize].push(at);
            }
        }
        users
    }

    /// The nodes from which a run may come to a target that passes the test.
    fn attractor(&self, need: Need, test: impl Fn(u32) -> bool) -> Vec<bool> {
        let mut spread = Spread::new(self, need);
        let direct = |at: &usize| self.rows[*at].entries.iter().any(|entry| test(entry.0));
        spread.mark((0..self.rows.len()).filter(direct).collect());
        spread.nodes
    }

    /// For each node, one member of its maximal end component, or itself if it is in none.
    fn end_components(&self, budget: &Budget) -> Result<Vec<u32>, Stop> {
        // A row is marked once it is known to leave, and a node once all its rows are.
        let mut leaving = Spread::new(self, Need::EveryRow);
        let mut leaders = vec![0; self.nodes as usize];
        loop {
            let leaves = |at: &usize| {
                let Row { owner, entries } = &self.rows[*at];
                let home = leaders.get(*owner as usize);
                !leaving.rows[*at] && entries.iter().any(|e| leaders.get(e.0 as usize) != home)
            };
            let found: Vec<usize> = (0..self.rows.len()).filter(leaves).collect();
            if found.is_empty() {
                return Ok(leaders);
            }
            leaving.mark(found);
            let marked = &leaving.rows;
            let successors = |node: u32| {
                let first = self.rows.partition_point(|row| row.owner < node);
                let own = self.rows[first..].iter().zip(&marked[first..]);
                let staying = own.take_while(move |(row, _)| row.owner == node).filter(|r| !r.1);
                staying.flat_map(|(row, _)| &row.entries).map(|entry| entry.0)
            };
            for_each_component(self.nodes as usize, successors, |members| {
                members.iter().for_each(|&member| leaders[member as usize] = members[0]);
                budget.check()
            })?;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    SomeRow,
    EveryRow,
}

/// Marks that spread backwards: from a node to the rows that lead to it, and from rows to their owner.
struct Spread<'a> {
    block: &'a Block,
    users: Vec<Vec<usize>>,
    /// How many more of its rows each node needs.
    missing: Vec<u32>,
    rows: Vec<bool>,
    nodes: Vec<bool>,
}

impl<'a> Spread<'a> {
    fn new(block: &'a Block, need: Need) -> Self {
        let mut missing = vec![0; block.nodes as usize];
        for row in &block.rows {
            let missing = &mut missing[row.owner as usize];
            *missing = if need == Need::EveryRow { *missing + 1 } else { 1 };
        }
        let (rows, nodes) = (vec![false; block.rows.len()], vec![false; block.nodes as usize]);
        Self { block, users: block.users(), missing, rows, nodes }
    }

    fn mark(&mut self, mut pending: Vec<usize>) {
        while let Some(row) = pending.pop() {
            let owner = self.block.rows[row].owner as usize;
            if std::mem::replace(&mut self.rows[row], true) || self.nodes[owner] {
                continue;
            }
            self.missing[owner] -= 1;
            if self.missing[owner] == 0 {
                self.nodes[owner] = true;
                pending.extend(&self.users[owner]);
            }
        }
    }
}
