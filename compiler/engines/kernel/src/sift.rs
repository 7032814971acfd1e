//! Finds an order in which some BDDs are smaller, by sifting (Rudell, 1993).
//!
//! Each block of levels in turn is moved through all the others, and left where the nodes were fewest.

use std::cmp::Reverse;

use agentc_base::Budget;
use agentc_base::search::Result;
use agentc_rules::VarId;
use biodivine_lib_bdd::Bdd;
use rustc_hash::FxHashMap;

use crate::layout::from_shared;
use crate::{Layout, Level, Set};

/// A block goes no further in a direction once there are this many nodes for every ten at its best place.
const MOST_GROWTH: usize = 12;

type Id = u32;

#[derive(Clone, Copy)]
struct Node {
    /// The level that it had at first.
    name: Level,
    children: [Id; 2],
    parents: u32,
}

/// What sifting must respect.
pub struct Ordering<'a> {
    /// A copy's bits stay beside those of its original.
    pub original: &'a dyn Fn(VarId) -> VarId,
    /// The bits of these slots never pass each other.
    pub keeps_order: &'a dyn Fn(VarId) -> bool,
    /// It stops after about so many.
    pub steps: u64,
    pub budget: &'a Budget,
}

/// Levels that move together.
struct Block {
    levels: Vec<Level>,
    keeps_order: bool,
}

/// Shared nodes whose levels can change places.
struct Sifter<'a> {
    nodes: Vec<Node>,
    free: Vec<Id>,
    by_name: Vec<FxHashMap<[Id; 2], Id>>,
    /// From the top down, without the spares.
    blocks: Vec<Block>,
    steps: u64,
    ordering: &'a Ordering<'a>,
}

impl Layout {
    /// Sifts whole numbers, and then their bits. Gives the new layout, the set in it, and the nodes of
    /// all the sets before and after. No set has a spare.
    pub fn sifted(
        &self,
        set: &Set,
        others: &[Set],
        ordering: &Ordering<'_>,
    ) -> Result<(Layout, Set, [usize; 2])> {
        let mut sifter = Sifter::new(self.levels(), ordering);
        let root = sifter.import(&set.0);
        others.iter().for_each(|other| _ = sifter.import(&other.0));
        let (before, top) = (sifter.size(), 2 * self.spares as Level);
        let bit = |level| self.bit_at(level).map(|(var, bit)| ((ordering.original)(var), bit));
        let same_bit = |&a: &Level, &b: &Level| bit(a) == bit(b);
        let block = |levels: &[Level]| Block {
            levels: levels.to_vec(),
            keeps_order: levels.iter().filter_map(|&it| self.owner(it)).any(ordering.keeps_order),
        };

        let (levels, mut end) = (Vec::from_iter(top..self.levels().into()), 0);
        let overlap = |a: &Level, b: &Level| {
            end = self.owner(*a).iter().flat_map(|&var| self.bits(var)).fold(end, |a, &b| a.max(b));
            *b <= end || same_bit(a, b)
        };
        sifter.sift(levels.chunk_by(overlap).map(block).collect())?;
        sifter.sift(sifter.order().chunk_by(same_bit).map(block).collect())?;

        let order = Vec::from_iter((0..top).chain(sifter.order()));
        let layout = self.rearranged(order.iter().copied().step_by(2));
        let set = sifter.export(root, &order).into();
        Ok((layout, set, [before, sifter.size()]))
    }
}

impl<'a> Sifter<'a> {
    fn new(levels: u16, ordering: &'a Ordering<'a>) -> Self {
        let terminal = Node { name: Level::MAX, children: [0; 2], parents: 1 };
        let (nodes, by_name) = (vec![terminal; 2], vec![FxHashMap::default(); levels.into()]);
        Self { nodes, free: Vec::new(), by_name, blocks: Vec::new(), steps: 0, ordering }
    }

    fn import(&mut self, bdd: &Bdd) -> Id {
        let mut ids = vec![0, 1];
        for at in bdd.pointers().skip(2) {
            let sides = [bdd.low_link_of(at), bdd.high_link_of(at)].map(|it| ids[it.to_index()]);
            ids.push(self.acquire(bdd.var_of(at).to_index() as Level, sides));
        }
        ids.iter().skip(2).rev().skip(1).for_each(|&inner| self.release(inner));
        ids[bdd.size() - 1]
    }

    /// `order` has the names of all the levels, from the top down.
    fn export(&self, root: Id, order: &[Level]) -> Bdd {
        let mut levels = vec![0; order.len()];
        (0..).zip(order).for_each(|(level, &name)| levels[name as usize] = level);
        let parts = |id: Id| {
            let node = self.nodes[id as usize];
            (levels[node.name as usize], node.children)
        };
        from_shared(root, order.len() as u16, &mut vec![0; self.nodes.len()], parts)
    }

    fn size(&self) -> usize {
        self.nodes.len() - self.free.len()
    }

    fn order(&self) -> Vec<Level> {
        self.blocks.iter().flat_map(|block| &block.levels).copied().collect()
    }

    /// The blocks with the most nodes go first.
    fn sift(&mut self, blocks: Vec<Block>) -> Result<()> {
        self.blocks = blocks;
        let nodes = |block: &Block| -> usize {
            block.levels.iter().map(|&name| self.by_name[name as usize].len()).sum()
        };
        let mut heads = Vec::from_iter(self.blocks.iter().map(|it| (nodes(it), it.levels[0])));
        heads.sort_by_key(|&(nodes, _)| Reverse(nodes));
        for (nodes, head) in heads {
            self.ordering.budget.check()?;
            if nodes == 0 || self.steps > self.ordering.steps {
                break;
            } else if let Some(at) = self.blocks.iter().position(|it| it.levels[0] == head) {
                self.settle(at);
            }
        }
        Ok(())
    }

    fn settle(&mut self, start: usize) {
        let stops = |other: &Block| other.keeps_order && self.blocks[start].keeps_order;
        let first = self.blocks[..start].iter().rposition(stops).map_or(0, |at| at + 1);
        let below = &self.blocks[start + 1..];
        let last = start + below.iter().position(stops).unwrap_or(below.len());
        let (mut at, mut best) = (start, (self.size(), start));
        for end in if start - first < last - start { [first, last] } else { [last, first] } {
            while at != start {
                at = self.towards(at, start);
            }
            while at != end
                && 10 * self.size() <= MOST_GROWTH * best.0
                && self.steps <= self.ordering.steps
            {
                at = self.towards(at, end);
                best = if self.size() < best.0 { (self.size(), at) } else { best };
            }
        }
        while at != best.1 {
            at = self.towards(at, best.1);
        }
    }

    /// Moves a block by one place, and gives that place.
    fn towards(&mut self, at: usize, end: usize) -> usize {
        let next = if end < at { at - 1 } else { at + 1 };
        let top = at.min(next);
        for lower in 0..self.blocks[top + 1].levels.len() {
            for upper in (0..self.blocks[top].levels.len()).rev() {
                self.swap(self.blocks[top].levels[upper], self.blocks[top + 1].levels[lower]);
            }
        }
        self.blocks.swap(at, next);
        next
    }

    /// Exchanges two adjacent levels. Every node keeps its meaning.
    fn swap(&mut self, upper: Level, lower: Level) {
        self.steps += 1;
        if self.by_name[lower as usize].is_empty() {
            return;
        }
        let (nodes, own) = (&self.nodes, &mut self.by_name[upper as usize]);
        self.steps += own.len() as u64;
        let is_tied = |sides: &[Id; 2]| sides.iter().any(|&it| nodes[it as usize].name == lower);
        for (old, id) in Vec::from_iter(own.extract_if(|sides, _| is_tied(sides))) {
            let [low, high] = old.map(|side| match self.nodes[side as usize] {
                Node { name, children, .. } if name == lower => children,
                _ => [side; 2],
            });
            let children = [0, 1].map(|value| self.acquire(upper, [low[value], high[value]]));
            old.into_iter().for_each(|side| self.release(side));
            let node = &mut self.nodes[id as usize];
            (node.name, node.children) = (lower, children);
            self.by_name[lower as usize].insert(children, id);
        }
    }

    /// The node, with one more parent.
    fn acquire(&mut self, name: Level, children: [Id; 2]) -> Id {
        let known = match children {
            [low, high] if low == high => Some(low),
            _ => self.by_name[name as usize].get(&children).copied(),
        };
        if let Some(id) = known {
            self.nodes[id as usize].parents += 1;
            return id;
        }
        children.iter().for_each(|&child| self.nodes[child as usize].parents += 1);
        let (id, node) = (self.free.pop(), Node { name, children, parents: 1 });
        match id {
            Some(id) => self.nodes[id as usize] = node,
            None => self.nodes.push(node),
        }
        let id = id.unwrap_or(self.nodes.len() as Id - 1);
        self.by_name[name as usize].insert(children, id);
        id
    }

    /// Takes a parent away. The children of a node that dies have other parents.
    fn release(&mut self, id: Id) {
        let node = &mut self.nodes[id as usize];
        node.parents -= 1;
        if let Node { name, children, parents: 0 } = *node {
            self.by_name[name as usize].remove(&children);
            self.free.push(id);
            children.iter().for_each(|&child| self.nodes[child as usize].parents -= 1);
        }
    }
}
