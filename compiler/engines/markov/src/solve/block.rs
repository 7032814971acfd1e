//! What the graph alone says of one strongly connected component: the nodes whose value is 0, 1 or
//! infinite, and the end components, in which a policy can stay for ever.
//!
//! With those gone, the block's equations have one solution, and bounds from above and below both
//! converge to it (Haddad and Monmege, 2018). For a least sum, an end component that earns something
//! may remain, since no best policy stays in it.

use std::ops::Range;

use agentc_base::{Budget, Stop};
use agentc_explicit::for_each_component;
use agentc_rules::Extreme;

use super::plan::{INFINITY, UNIT, ZERO};
use crate::mdp::graph::Edge;

/// A target from `nodes` on stands for the cell `target - nodes`, whose value is already planned.
pub struct Block {
    pub nodes: u32,
    /// Whether an entry for [`UNIT`] is a gain.
    pub is_sum: bool,
    /// The owner of each row, in ascending order, and where its entries lie.
    pub rows: Vec<(u32, Range<u32>)>,
    pub entries: Vec<Edge>,
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    SomeRow,
    EveryRow,
}

impl Block {
    pub fn row(&self, at: usize) -> &[Edge] {
        let Range { start, end } = self.rows[at].1;
        &self.entries[start as usize..end as usize]
    }

    /// Gives the target that stands for each node. Only the nodes that stand for themselves keep rows.
    pub fn settle(&mut self, extreme: Extreme, budget: &Budget) -> Result<Vec<u32>, Stop> {
        let (nodes, mut fates) = (self.nodes, Vec::from_iter(0..self.nodes));
        let [zero, unit] = [ZERO, UNIT].map(|cell| nodes + cell);
        let (is_hopeful, has_choice) =
            (|target: u32| target > zero, self.rows.len() > nodes as usize);
        if self.is_sum {
            self.settle_infinite(extreme, &mut fates, budget)?;
        }
        if !self.has_entry(is_hopeful) {
            self.send(&mut fates, |_| zero);
        } else if !self.is_sum
            && (extreme == Extreme::Max || !has_choice)
            && !self.has_entry(|it| it >= nodes && it != unit)
        {
            self.send(&mut fates, |_| unit);
        }
        if self.rows.is_empty() {
            return Ok(fates);
        }
        if has_choice && (extreme == Extreme::Min) == self.is_sum {
            self.collapse(&mut fates, budget)?;
        }
        if has_choice && extreme == Extreme::Min {
            let is_positive = self.attractor(Need::EveryRow, is_hopeful);
            self.send(&mut fates, |node| if is_positive[node as usize] { node } else { zero });
        }
        if !self.is_sum {
            let need = if extreme == Extreme::Max { Need::EveryRow } else { Need::SomeRow };
            let is_unsure = self.attractor(need, |target| target >= nodes && target != unit);
            self.send(&mut fates, |node| if is_unsure[node as usize] { node } else { unit });
        }
        Ok(fates)
    }

    /// A sum is infinite under a policy that may miss the goal.
    fn settle_infinite(
        &mut self,
        extreme: Extreme,
        fates: &mut [u32],
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (nodes, infinity) = (self.nodes, self.nodes + INFINITY);
        let leaves = |target: u32| target >= nodes && target != nodes + UNIT;
        if extreme == Extreme::Max {
            if self.has_entry(|it| it == infinity)
                || self.attractor(Need::EveryRow, leaves).contains(&false)
            {
                self.send(fates, |_| infinity);
            }
            return Ok(());
        }
        loop {
            budget.check()?;
            if self.has_entry(|it| it == infinity) {
                let is_doomed = self.attractor(Need::EveryRow, |target| target == infinity);
                self.send(fates, |node| if is_doomed[node as usize] { infinity } else { node });
                self.retain(|_, row| row.iter().all(|entry| entry.target != infinity));
            }
            let can_leave = self.attractor(Need::SomeRow, leaves);
            if self.rows.iter().all(|(owner, _)| can_leave[*owner as usize]) {
                return Ok(());
            }
            self.send(fates, |node| if can_leave[node as usize] { node } else { infinity });
        }
    }

    /// Makes one node of each end component that earns nothing.
    fn collapse(&mut self, fates: &mut [u32], budget: &Budget) -> Result<(), Stop> {
        let (leaders, gain) =
            (self.end_components(budget)?, self.is_sum.then_some(self.nodes + UNIT));
        let leader = |target: u32| leaders.get(target as usize).copied();
        self.retain(|owner, row| {
            row.iter()
                .any(|entry| Some(entry.target) != gain && leader(entry.target) != leader(owner))
        });
        self.rows.iter_mut().for_each(|(owner, _)| *owner = leaders[*owner as usize]);
        self.rows.sort_by_key(|(owner, _)| *owner);
        self.send(fates, |node| leaders[node as usize]);
        Ok(())
    }

    fn has_entry(&self, test: impl Fn(u32) -> bool) -> bool {
        (0..self.rows.len()).any(|at| self.row(at).iter().any(|entry| test(entry.target)))
    }

    fn retain(&mut self, keeps: impl Fn(u32, &[Edge]) -> bool) {
        self.rows.retain(|(owner, own)| {
            keeps(*owner, &self.entries[own.start as usize..own.end as usize])
        });
    }

    /// Replaces each node by the target that stands for it.
    fn send(&mut self, fates: &mut [u32], fate: impl Fn(u32) -> u32) {
        self.retain(|owner, _| fate(owner) == owner);
        let targets = self.entries.iter_mut().map(|entry| &mut entry.target);
        targets
            .chain(fates)
            .filter(|target| **target < self.nodes)
            .for_each(|target| *target = fate(*target));
    }

    /// The nodes from which a run may come to a target that passes the test.
    fn attractor(&self, need: Need, test: impl Fn(u32) -> bool) -> Vec<bool> {
        let mut spread = Spread::new(self, need);
        spread.mark(
            (0..self.rows.len() as u32)
                .filter(|&at| self.row(at as usize).iter().any(|entry| test(entry.target)))
                .collect(),
        );
        spread.nodes
    }

    /// For each node, one member of its maximal end component, or itself if it is in none.
    fn end_components(&self, budget: &Budget) -> Result<Vec<u32>, Stop> {
        // A row is marked once it is known to leave, and a node once all its rows are.
        let (mut leaving, mut leaders) =
            (Spread::new(self, Need::EveryRow), vec![0; self.nodes as usize]);
        let firsts = starts(self.nodes, self.rows.iter().map(|(owner, _)| *owner));
        for round in 0.. {
            let leaves = |&at: &u32| {
                let home = leaders.get(self.rows[at as usize].0 as usize);
                !leaving.rows[at as usize]
                    && self
                        .row(at as usize)
                        .iter()
                        .any(|entry| leaders.get(entry.target as usize) != home)
            };
            let found = Vec::from_iter((0..self.rows.len() as u32).filter(leaves));
            if found.is_empty() && round > 0 {
                break;
            }
            leaving.mark(found);
            let marked = &leaving.rows;
            let successors = |node: u32| {
                let own = firsts[node as usize] as usize..firsts[node as usize + 1] as usize;
                own.filter(|&at| !marked[at]).flat_map(|at| self.row(at)).map(|entry| entry.target)
            };
            for_each_component(self.nodes as usize, successors, |members| {
                members.iter().for_each(|&member| leaders[member as usize] = members[0]);
                budget.check()
            })?;
        }
        Ok(leaders)
    }
}

/// Where each node's items would begin in a list that is sorted by node, and where the last one's end.
pub fn starts(nodes: u32, items: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut starts = vec![0; nodes as usize + 1];
    items.for_each(|node| starts[node as usize + 1] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    starts
}

/// Marks that spread backwards: from a node to the rows that lead to it, and from rows to their owner.
struct Spread<'a> {
    block: &'a Block,
    /// The rows that lead to each node, and where each node's begin.
    users: Vec<u32>,
    firsts: Vec<u32>,
    /// How many more of its rows each node needs.
    missing: Vec<u32>,
    rows: Vec<bool>,
    nodes: Vec<bool>,
}

impl<'a> Spread<'a> {
    fn new(block: &'a Block, need: Need) -> Self {
        let mut missing = vec![0; block.nodes as usize];
        for (owner, _) in &block.rows {
            let missing = &mut missing[*owner as usize];
            *missing = if need == Need::EveryRow { *missing + 1 } else { 1 };
        }
        let inside = |at: usize| {
            block.row(at).iter().map(|entry| entry.target).filter(|&target| target < block.nodes)
        };
        let firsts = starts(block.nodes, (0..block.rows.len()).flat_map(inside));
        let (mut users, mut free) =
            (vec![0; firsts[block.nodes as usize] as usize], firsts.clone());
        for at in 0..block.rows.len() {
            for target in inside(at) {
                users[free[target as usize] as usize] = at as u32;
                free[target as usize] += 1;
            }
        }
        let (rows, nodes) = (vec![false; block.rows.len()], vec![false; block.nodes as usize]);
        Self { block, users, firsts, missing, rows, nodes }
    }

    fn mark(&mut self, mut pending: Vec<u32>) {
        while let Some(row) = pending.pop() {
            let owner = self.block.rows[row as usize].0 as usize;
            if std::mem::replace(&mut self.rows[row as usize], true) || self.nodes[owner] {
                continue;
            }
            self.missing[owner] -= 1;
            if self.missing[owner] == 0 {
                self.nodes[owner] = true;
                pending.extend(
                    &self.users[self.firsts[owner] as usize..self.firsts[owner + 1] as usize],
                );
            }
        }
    }
}
