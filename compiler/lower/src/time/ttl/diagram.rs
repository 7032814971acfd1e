//! Decision diagrams with numbers at their leaves, which hold the transitions of automata, so that
//! a statement over many conditions does not list every combination of them. The idea is MONA's
//! (Henriksen and others, "Mona: Monadic second-order logic in practice", 1995).

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{MOST_STEPS, Refusal};

/// What a diagram tests. Time variables come first in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Input {
    /// Whether this tick is the value of a time variable.
    Time(u32),
    /// Whether a condition holds in this tick.
    Letter(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct NodeId(u32);

/// A target state, and whether the statement is true if the run ends in this tick.
pub(super) type Leaf = (u32, bool);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Leaf(Leaf),
    Test { input: Input, no: NodeId, yes: NodeId },
}

/// A bound on the time and memory that one statement may take.
pub(super) struct Effort(u64);

impl Effort {
    pub fn new() -> Self {
        Effort(MOST_STEPS)
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Refusal> {
        self.0 = self.0.checked_sub(steps as u64).ok_or(Refusal::TooMuchWork)?;
        Ok(())
    }
}

/// Reduced and shared, so equal functions have equal ids.
#[derive(Clone, Default)]
pub(super) struct Diagrams(IndexSet<Node, FxBuildHasher>);

impl std::ops::Index<NodeId> for Diagrams {
    type Output = Node;
    fn index(&self, id: NodeId) -> &Node {
        &self.0[id.0 as usize]
    }
}

impl Diagrams {
    pub fn leaf(&mut self, leaf: Leaf) -> NodeId {
        NodeId(self.0.insert_full(Node::Leaf(leaf)).0 as u32)
    }

    pub fn test(&mut self, input: Input, no: NodeId, yes: NodeId) -> NodeId {
        if no == yes {
            no
        } else {
            NodeId(self.0.insert_full(Node::Test { input, no, yes }).0 as u32)
        }
    }

    pub fn first_input(&self, id: NodeId) -> Option<Input> {
        if let Node::Test { input, .. } = self[id] { Some(input) } else { None }
    }

    /// The diagram given an input that is no later than its first.
    pub fn given(&self, id: NodeId, tested: Input, value: bool) -> NodeId {
        match self[id] {
            Node::Test { input, yes, .. } if input == tested && value => yes,
            Node::Test { input, no, .. } if input == tested => no,
            Node::Test { .. } | Node::Leaf(_) => id,
        }
    }

    /// Copies a diagram from another store, with each leaf changed. `done` may be kept while `change` stays the same.
    pub fn copy(
        &mut self,
        source: &Diagrams,
        id: NodeId,
        change: &mut impl FnMut(Leaf) -> Leaf,
        done: &mut FxHashMap<NodeId, NodeId>,
    ) -> NodeId {
        if let Some(&known) = done.get(&id) {
            return known;
        }
        let copy = match source[id] {
            Node::Leaf(leaf) => self.leaf(change(leaf)),
            Node::Test { input, no, yes } => {
                let no = self.copy(source, no, change, done);
                let yes = self.copy(source, yes, change, done);
                self.test(input, no, yes)
            }
        };
        done.insert(id, copy);
        copy
    }
}

/// A walk through two diagrams at once, which keeps its buffers for the next.
#[derive(Default)]
pub(super) struct JointWalk {
    seen: FxHashSet<(NodeId, NodeId)>,
    pending: Vec<(NodeId, NodeId)>,
    found: Vec<(Leaf, Leaf)>,
}

impl JointWalk {
    /// The pairs of leaves that some one input gives to the two diagrams.
    pub fn leaves(
        &mut self,
        store: &Diagrams,
        a: NodeId,
        b: NodeId,
        effort: &mut Effort,
    ) -> Result<&[(Leaf, Leaf)], Refusal> {
        self.seen.clear();
        self.found.clear();
        self.pending.push((a, b));
        while let Some((a, b)) = self.pending.pop() {
            if !self.seen.insert((a, b)) {
                continue;
            }
            if let (Node::Leaf(a), Node::Leaf(b)) = (store[a], store[b]) {
                self.found.push((a, b));
            } else if let Some(input) = [a, b].iter().filter_map(|&id| store.first_input(id)).min()
            {
                let side = |value| (store.given(a, input, value), store.given(b, input, value));
                self.pending.extend([side(false), side(true)]);
            }
        }
        effort.spend(self.seen.len())?;
        Ok(&self.found)
    }
}
