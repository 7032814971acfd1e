//! The sparse form of an MDP.

use std::ops::Range;

use super::circuit::Weight;

/// Where a run ends, having met the goal or not. Neither has a choice. With rewards no run misses, and the
/// weight of an edge to `MISS` is no probability, but what its choice is expected to earn.
pub const MISS: u32 = 0;
pub const GOAL: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edge {
    pub target: u32,
    pub weight: Weight,
}

/// Each node has choices, and each choice has edges whose weights are positive and sum to 1.
pub struct Graph {
    /// The range of each node's choices.
    nodes: Vec<(u32, u32)>,
    /// Where each choice's edges begin, and where the last one's end.
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

/// A node with no more choices than this is searched for repeats one by one.
const FEW_CHOICES: usize = 8;

impl Graph {
    pub fn new() -> Self {
        Self { nodes: vec![(0, 0); 2], starts: vec![0], edges: Vec::new() }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn choice_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    #[inline]
    pub fn choices(&self, node: u32) -> Range<u32> {
        let (first, end) = self.nodes[node as usize];
        first..end
    }

    #[inline]
    pub fn edges(&self, choice: u32) -> &[Edge] {
        self.edges_between(choice, choice + 1)
    }

    /// The edges of all its choices.
    #[inline]
    pub fn all_edges(&self, node: u32) -> &[Edge] {
        let (first, end) = self.nodes[node as usize];
        self.edges_between(first, end)
    }

    #[inline]
    fn edges_between(&self, first: u32, end: u32) -> &[Edge] {
        &self.edges[self.starts[first as usize] as usize..self.starts[end as usize] as usize]
    }

    #[inline]
    pub fn add_node(&mut self) -> u32 {
        self.nodes.push((0, 0));
        self.nodes.len() as u32 - 1
    }

    /// The choices that are closed from now on are this node's.
    #[inline]
    pub fn open(&mut self, node: u32) {
        let next = self.choice_count() as u32;
        self.nodes[node as usize] = (next, next);
    }

    #[inline]
    pub fn add_edge(&mut self, edge: Edge) {
        self.edges.push(edge);
    }

    /// Makes a choice of the edges added since the last one, unless it repeats a recent choice.
    #[inline]
    pub fn close_choice(&mut self, node: u32) {
        let start = self.starts[self.choice_count()] as usize;
        let mut recent = self.choices(node).rev().take(FEW_CHOICES);
        if recent.any(|choice| self.edges(choice) == &self.edges[start..]) {
            self.edges.truncate(start);
        } else {
            self.starts.push(self.edges.len() as u32);
            self.nodes[node as usize].1 += 1;
        }
    }

    /// Which nodes can be reached from these.
    pub fn reachable(&self, roots: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let mut seen = vec![false; self.node_count()];
        let mut pending: Vec<u32> = roots.into_iter().collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut seen[node as usize], true) {
                pending.extend(self.all_edges(node).iter().map(|edge| edge.target));
            }
        }
        seen
    }
}
