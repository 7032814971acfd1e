//! The equations that are left when the graph has said all it can.
//!
//! A cell is an unknown value: the best of its rows, each a weighted mean of cells. Cells 0 and 1
//! hold those numbers, and every other lies strictly between them. A row reads only earlier cells,
//! except inside a core, so outside the cores one pass solves everything.

use std::ops::Range;

use agentc_base::{Budget, Stop};
use agentc_rules::Extreme;

use super::arithmetic::Formulas;
use super::block::Block;
use super::eliminate::{Extent, Row, eliminate};
use crate::Mdp;
use crate::mdp::circuit::{Circuit, Gate, ONE, Weight};
use crate::mdp::graph::{Edge, GOAL, Graph, MISS};
use agentc_explicit::for_each_component;

pub struct Plan {
    pub extreme: Extreme,
    pub cell_of: Vec<u32>,
    /// Its nodes are the cells, and its choices their rows.
    pub cells: Graph,
    /// Ascending. No core has an end component.
    pub cores: Vec<Range<u32>>,
    pub gates: Vec<Gate>,
    pub factors: u32,
    pub history: Vec<History>,
}

/// The worst that lies between a cell and the ends of its runs.
#[derive(Clone, Copy, Default)]
pub struct History {
    /// Made while eliminating nodes.
    pub roundings: u64,
    pub cores: u32,
}

impl History {
    pub fn worst(self, other: Self) -> Self {
        Self { roundings: self.roundings.max(other.roundings), cores: self.cores.max(other.cores) }
    }
}

/// In `cell_of`, this bit marks a node of the block in hand, and the rest is its number there.
const IN_BLOCK: u32 = 1 << 31;

impl Plan {
    pub fn new(mdp: &Mdp, extreme: Extreme, budget: &Budget) -> Result<Self, Stop> {
        let graph = &mdp.graph;
        let mut cell_of = vec![MISS; graph.node_count()];
        cell_of[GOAL as usize] = GOAL;
        let plan = Plan {
            extreme,
            cell_of,
            cells: Graph::new(),
            cores: Vec::new(),
            gates: Vec::new(),
            factors: mdp.factors,
            history: vec![History::default(); 2],
        };
        let mut planner = Planner { graph, budget, circuit: mdp.circuit.clone(), plan };
        let successors = |node| graph.all_edges(node).iter().map(|edge| edge.target);
        for_each_component(graph.node_count(), successors, |nodes| {
            match *nodes {
                [MISS | GOAL] => {}
                [node] if successors(node).all(|next| next != node) => planner.single(node),
                [node] if successors(node).all(|next| next == node) => {}
                _ => planner.block(nodes)?,
            }
            budget.check()
        })?;
        Ok(Plan { gates: planner.circuit.gates, ..planner.plan })
    }
}

struct Planner<'a> {
    graph: &'a Graph,
    budget: &'a Budget,
    circuit: Circuit,
    plan: Plan,
}

impl Planner<'_> {
    /// A node on no cycle.
    fn single(&mut self, node: u32) {
        let (graph, plan) = (self.graph, &mut self.plan);
        let (best, worst) = if plan.extreme == Extreme::Max { (GOAL, MISS) } else { (MISS, GOAL) };
        let cell = |edge: &Edge| plan.cell_of[edge.target as usize];
        let sole_cell = |choice: u32| {
            let (first, others) = graph.edges(choice).split_first()?;
            others.iter().all(|other| cell(other) == cell(first)).then(|| cell(first))
        };
        let mut same = Some(worst);
        for choice in graph.choices(node) {
            match sole_cell(choice) {
                Some(sole) if sole == best => return plan.cell_of[node as usize] = best,
                Some(sole) if sole == worst => {}
                sole => same = if same == Some(worst) || same == sole { sole } else { None },
            }
        }
        if let Some(same) = same {
            return plan.cell_of[node as usize] = same;
        }
        let (own, mut history) = (plan.cells.add_node(), History::default());
        plan.cells.open(own);
        for choice in graph.choices(node) {
            match sole_cell(choice) {
                Some(sole) if sole == worst => continue,
                Some(target) => plan.cells.add_edge(Edge { target, weight: ONE }),
                None => (graph.edges(choice).iter())
                    .for_each(|edge| plan.cells.add_edge(Edge { target: cell(edge), ..*edge })),
            }
            plan.cells.close_choice(own);
        }
        for edge in plan.cells.all_edges(own) {
            history = history.worst(plan.history[edge.target as usize]);
        }
        plan.history.push(history);
        plan.cell_of[node as usize] = own;
    }

    fn block(&mut self, members: &[u32]) -> Result<(), Stop> {
        let (mut block, mut history) = self.gather(members);
        let nodes = block.nodes;
        let fates = block.settle(self.plan.extreme, self.budget)?;
        history.roundings += block.rows.len() as u64 * 2 * u64::from(self.plan.factors);
        let mut formulas = Formulas(&mut self.circuit, self.budget);
        let Some(reduced) = eliminate(&mut formulas, members.len(), block.rows, Extent::Cheap)
        else {
            return self.budget.check();
        };
        history.roundings += reduced.roundings;

        let plan = &mut self.plan;
        let core: Vec<_> = reduced.core.chunk_by(|a, b| a.owner == b.owner).collect();
        let first = plan.cells.node_count() as u32;
        if core.len() > 1 {
            plan.cores.push(first..first + core.len() as u32);
            history.cores += 1;
        }
        let in_order = || core.iter().copied().chain(reduced.eliminated.chunks(1).rev());
        let mut cells = vec![MISS; members.len()];
        in_order().for_each(|rows| cells[rows[0].owner as usize] = plan.cells.add_node());
        let cell =
            |target: u32| target.checked_sub(nodes).unwrap_or_else(|| cells[target as usize]);
        for rows in in_order() {
            let own = cell(rows[0].owner);
            plan.cells.open(own);
            for row in rows {
                for &(target, weight) in &row.entries {
                    plan.cells.add_edge(Edge { target: cell(target), weight });
                }
                plan.cells.close_choice(own);
            }
            plan.history.push(history);
        }
        for (&member, fate) in members.iter().zip(fates) {
            plan.cell_of[member as usize] = cell(fate);
        }
        Ok(())
    }

    fn gather(&mut self, members: &[u32]) -> (Block, History) {
        let (plan, nodes) = (&mut self.plan, members.len() as u32);
        for (number, &member) in (0..).zip(members) {
            plan.cell_of[member as usize] = IN_BLOCK | number;
        }
        let mut history = History::default();
        let mut entry = |edge: &Edge| -> (u32, Weight) {
            let cell = plan.cell_of[edge.target as usize];
            if cell & IN_BLOCK != 0 {
                return (cell - IN_BLOCK, edge.weight);
            }
            history = history.worst(plan.history[cell as usize]);
            (nodes + cell, edge.weight)
        };
        let mut rows = Vec::new();
        for (owner, &member) in (0..).zip(members) {
            for choice in self.graph.choices(member) {
                let entries = self.graph.edges(choice).iter().map(&mut entry).collect();
                rows.push(Row { owner, entries });
            }
        }
        (Block { nodes, rows }, history)
    }
}
