//! The cone of influence.

use agentc_rules::{Phase, VarId};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;

use crate::{Op, Program, Takes, Terms, VarSet};

/// Which slots can affect which, in any phase, through a value or a guard.
pub struct Influence {
    graph: DiGraph<(), ()>,
    slots: usize,
}

impl Influence {
    pub fn new(program: &Program, terms: &mut Terms) -> Self {
        let slots = program.slots.len();
        let mut needs = Needs { graph: DiGraph::new(), terms };
        for _ in 0..slots {
            needs.graph.add_node(());
        }
        let always = needs.graph.add_node(());
        // What `init` reads does not outlast tick 0, so it need not be in the state.
        for op in program.phases(&Phase::LATER_TICK) {
            needs.add(op, always);
        }
        Self { graph: needs.graph, slots }
    }

    /// The roots and the slots that can affect them.
    pub fn cone(&self, roots: impl IntoIterator<Item = VarId>) -> VarSet {
        let mut search = Dfs::empty(&self.graph);
        search.stack.extend(roots.into_iter().map(node));
        let found = std::iter::from_fn(|| search.next(&self.graph)).map(NodeIndex::index);
        VarSet::new(self.slots, found.filter(|&at| at < self.slots).map(|at| VarId(at as u32)))
    }
}

fn node(var: VarId) -> NodeIndex {
    NodeIndex::new(var.index())
}

/// The nodes are the slots, then one for each condition under which a block runs.
struct Needs<'a> {
    graph: DiGraph<(), ()>,
    terms: &'a mut Terms,
}

impl Needs<'_> {
    fn add(&mut self, op: &Op, control: NodeIndex) {
        match op {
            Op::Assign(var, value) => {
                self.graph.add_edge(node(*var), control, ());
                self.add_reads(node(*var), *value);
            }
            Op::Any(var, _) => {
                self.graph.add_edge(node(*var), control, ());
            }
            Op::Assume(_) | Op::Require(_) | Op::Forget(_) => {}
            Op::Branch(branch) => {
                // Where doing nothing is always an option, the guards of other arms do not matter.
                let independent = branch.may_skip();
                let mut guards = control;
                let mut so_far = Vec::new();
                for (guard, _) in &branch.arms {
                    let next = self.graph.add_node(());
                    self.graph.add_edge(next, if independent { control } else { guards }, ());
                    self.add_reads(next, *guard);
                    guards = next;
                    so_far.push(next);
                }
                for ((_, body), own) in branch.arms.iter().zip(so_far) {
                    let control =
                        if independent || branch.takes == Takes::First { own } else { guards };
                    body.iter().for_each(|op| self.add(op, control));
                }
                branch.otherwise.iter().for_each(|op| self.add(op, guards));
            }
        }
    }

    fn add_reads(&mut self, from: NodeIndex, id: agentc_rules::ExprId) {
        for &read in self.terms.reads(id).iter() {
            self.graph.add_edge(from, node(read), ());
        }
    }
}
