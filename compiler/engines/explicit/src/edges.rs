//! The edges of a graph, and searches along them.

use std::ops::Range;

use fixedbitset::FixedBitSet;

/// So many edges of a node keep the order of the choices, which decides between equally short runs.
const FEW: usize = 16;

pub(crate) type Node = u32;

/// The number of a set of starved events. That of 0 has them all, so such an edge serves none.
pub(crate) type Label = u32;

#[derive(Clone)]
pub(crate) struct Edges {
    /// Where each node's edges begin, and where the last one's end. Later nodes have none yet.
    starts: Vec<u32>,
    targets: Vec<Node>,
    /// Empty if no event is fair.
    labels: Vec<Label>,
}

/// A node on a way, with the label of the edge that leads to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Point {
    pub node: Node,
    pub label: Label,
}

impl Point {
    pub fn at(node: Node) -> Self {
        Self { node, label: 0 }
    }
}

impl Edges {
    pub fn new() -> Self {
        Self { starts: vec![0], targets: Vec::new(), labels: Vec::new() }
    }

    /// How many nodes have their edges.
    pub fn expanded(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn count(&self) -> usize {
        self.targets.len()
    }

    pub fn bytes(&self) -> usize {
        4 * (self.starts.len() + self.targets.len() + self.labels.len())
    }

    /// Gives the next node its edges, without repeats, and empties the list.
    #[inline]
    pub fn expand(&mut self, to: &mut Vec<Point>, has_labels: bool) {
        if to.len() > FEW {
            to.sort_unstable();
            to.dedup();
        } else {
            for at in (1..to.len()).rev() {
                if to[..at].contains(&to[at]) {
                    to.remove(at);
                }
            }
        }
        self.targets.extend(to.iter().map(|point| point.node));
        self.labels.extend(to.iter().filter(|_| has_labels).map(|point| point.label));
        self.starts.push(self.targets.len() as u32);
        to.clear();
    }

    #[inline]
    fn range(&self, node: Node) -> Range<usize> {
        match self.starts.get(node as usize..node as usize + 2) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    #[inline]
    pub fn targets(&self, node: Node) -> &[Node] {
        &self.targets[self.range(node)]
    }

    #[inline]
    pub fn from(&self, node: Node) -> impl Iterator<Item = Point> {
        self.range(node).map(|edge| self.point(edge))
    }

    #[inline]
    fn point(&self, edge: usize) -> Point {
        Point { node: self.targets[edge], label: self.labels.get(edge).copied().unwrap_or(0) }
    }

    /// Without labels.
    pub fn reversed(&self, nodes: usize) -> Edges {
        let mut starts = vec![0_u32; nodes + 1];
        self.targets.iter().for_each(|&to| starts[to as usize] += 1);
        (1..=nodes).for_each(|node| starts[node] += starts[node - 1]);
        let mut targets = vec![0; self.count()];
        for from in 0..self.expanded() as Node {
            for &to in self.targets(from) {
                starts[to as usize] -= 1;
                targets[starts[to as usize] as usize] = from;
            }
        }
        Edges { starts, targets, labels: Vec::new() }
    }

    pub fn image(&self, set: &FixedBitSet) -> FixedBitSet {
        let mut image = FixedBitSet::with_capacity(set.len());
        let targets = set.ones().flat_map(|node| self.targets(node as Node));
        targets.for_each(|&to| image.insert(to as usize));
        image
    }

    pub fn preimage(&self, set: &FixedBitSet, within: &FixedBitSet) -> FixedBitSet {
        let mut preimage = FixedBitSet::with_capacity(set.len());
        let leads = |&node: &usize| self.targets(node as Node).iter().any(|&to| set[to as usize]);
        preimage.extend(within.ones().filter(leads));
        preimage
    }

    /// Adds to the set all that its members lead to without leaving `within`.
    pub fn close(&self, set: &mut FixedBitSet, within: &FixedBitSet) {
        let mut queue: Vec<Node> = set.ones().map(|node| node as Node).collect();
        let mut done = 0;
        while let Some(&node) = queue.get(done) {
            let targets = self.targets(node).iter().copied();
            queue.extend(targets.filter(|&to| within[to as usize] && !set.put(to as usize)));
            done += 1;
        }
    }
}

/// Finds shortest ways. Each search costs only as much as it visits.
pub(crate) struct Router<'a> {
    edges: &'a Edges,
    /// For each node that a search has found, the edge that led to it.
    came_by: Vec<u32>,
}

const UNSEEN: u32 = u32::MAX;
const START: u32 = u32::MAX - 1;

impl<'a> Router<'a> {
    pub fn new(edges: &'a Edges, nodes: usize) -> Self {
        Self { edges, came_by: vec![UNSEEN; nodes] }
    }

    /// A way of no edges if it can, and otherwise as [`Self::onwards`].
    pub fn route(
        &mut self,
        from: &FixedBitSet,
        within: &FixedBitSet,
        target: &FixedBitSet,
    ) -> Option<Vec<Point>> {
        let there = from.intersection(target).next().map(|node| vec![Point::at(node as Node)]);
        let from = from.ones().map(|node| node as Node);
        there.or_else(|| {
            self.onwards(
                from.collect(),
                |node| within[node as usize],
                |to| target[to.node as usize],
            )
        })
    }

    /// A shortest way of at least one edge, with its start. All its nodes but the last are `within`.
    pub fn onwards(
        &mut self,
        mut queue: Vec<Node>,
        within: impl Fn(Node) -> bool,
        is_goal: impl Fn(Point) -> bool,
    ) -> Option<Vec<Point>> {
        let edges = self.edges;
        queue.retain(|&node| within(node));
        queue.iter().for_each(|&node| self.came_by[node as usize] = START);
        let (mut done, mut last) = (0, None);
        while let (Some(&node), None) = (queue.get(done), last) {
            for edge in edges.range(node) {
                let to = edges.point(edge);
                if is_goal(to) {
                    last = Some(edge as u32);
                    break;
                } else if self.came_by[to.node as usize] == UNSEEN && within(to.node) {
                    self.came_by[to.node as usize] = edge as u32;
                    queue.push(to.node);
                }
            }
            done += 1;
        }
        let mut way = Vec::new();
        while let Some(edge) = last.filter(|&edge| edge != START) {
            let source = edges.starts.partition_point(|&start| start <= edge) - 1;
            way.push(edges.point(edge as usize));
            last = Some(self.came_by[source]);
            way.extend((last == Some(START)).then_some(Point::at(source as Node)));
        }
        queue.iter().for_each(|&node| self.came_by[node as usize] = UNSEEN);
        way.reverse();
        last.map(|_| way)
    }
}
