//! The equations that are left when the graph has said all it can.
//!
//! A cell is an unknown value: the best of its rows, each a weighted mean of cells. Cells 0 and 1
//! hold those numbers, and every other probability lies strictly between them. In a sum, a row's
//! entry for cell 1 is its gain, and no row reads an infinite cell. A row reads only earlier cells,
//! except inside a core, so outside the cores one pass solves everything.

use std::ops::Range;

use agentc_base::{Budget, Stop};
use agentc_rules::Extreme;

use super::arithmetic::Formulas;
use super::block::Block;
use super::eliminate::{Extent, Row, eliminate};
use crate::mdp::circuit::{Circuit, Gate, ONE};
use crate::mdp::graph::{Edge, GOAL, Graph, MISS};
use agentc_explicit::for_each_component;

pub const ZERO: u32 = 0;
pub const UNIT: u32 = 1;
pub const INFINITY: u32 = 2;
/// A block with more rows than this is iterated as it is, since eliminating would cost more memory than the graph.
const MOST_ELIMINATED: usize = 1 << 17;

pub struct Plan {
    pub extreme: Extreme,
    /// Whether its values are expected sums, and not probabilities.
    pub is_sum: bool,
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
    pub roundings: u32,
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
    pub fn new(
        graph: &Graph,
        circuit: Circuit,
        factors: u32,
        (extreme, is_sum): (Extreme, bool),
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (mut cell_of, mut cells) =
            (vec![if is_sum { INFINITY } else { ZERO }; graph.node_count()], Graph::new());
        (cell_of[MISS as usize], cell_of[GOAL as usize]) =
            if is_sum { (UNIT, ZERO) } else { (ZERO, UNIT) };
        cells.add_node();
        let (cores, gates, history) =
            (Vec::new(), Vec::new(), vec![History::default(); cells.node_count()]);
        let plan = Plan { extreme, is_sum, cell_of, cells, cores, gates, factors, history };
        let mut planner = Planner { graph, budget, circuit, plan };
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
        let top = if plan.is_sum { INFINITY } else { UNIT };
        let (best, worst) = if plan.extreme == Extreme::Max { (top, ZERO) } else { (ZERO, top) };
        let cell = |edge: &Edge| plan.cell_of[edge.target as usize];
        let sole_cell = |choice: u32| {
            let (first, others) = graph.edges(choice).split_first()?;
            let is_infinite =
                plan.is_sum && graph.edges(choice).iter().any(|edge| cell(edge) == INFINITY);
            if is_infinite {
                Some(INFINITY)
            } else {
                others.iter().all(|other| cell(other) == cell(first)).then(|| cell(first))
            }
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
        if block.rows.len() > MOST_ELIMINATED {
            self.add_whole(&block, members, &fates, history);
            return Ok(());
        }
        let entries =
            |at: usize| block.row(at).iter().map(|entry| (entry.target, entry.weight)).collect();
        let rows = Vec::from_iter(
            block
                .rows
                .iter()
                .enumerate()
                .map(|(at, (owner, _))| Row { owner: *owner, entries: entries(at) }),
        );
        let (given, gain) = (
            rows.len() as u64 * 2 * u64::from(self.plan.factors),
            block.is_sum.then_some(nodes + UNIT),
        );
        drop(block);
        let mut formulas = Formulas(&mut self.circuit, self.budget);
        let Some(reduced) = eliminate(
            &mut formulas,
            if rows.is_empty() { 0 } else { members.len() },
            rows,
            gain,
            Extent::Cheap,
        ) else {
            return self.budget.check();
        };
        let Ok(roundings) = u32::try_from(u64::from(history.roundings) + given + reduced.roundings)
        else {
            return Err(Stop::Memory);
        };
        history.roundings = roundings;
        let plan = &mut self.plan;
        let core: Vec<_> = reduced.core.chunk_by(|a, b| a.owner == b.owner).collect();
        let first = plan.cells.node_count() as u32;
        if core.len() > 1 {
            plan.cores.push(first..first + core.len() as u32);
            history.cores += 1;
        }
        let in_order = || core.iter().copied().chain(reduced.eliminated.chunks(1).rev());
        let mut cells = vec![ZERO; members.len()];
        in_order().for_each(|rows| cells[rows[0].owner as usize] = plan.cells.add_node());
        let cell =
            |target: u32| target.checked_sub(nodes).unwrap_or_else(|| cells[target as usize]);
        for rows in in_order() {
            let own = cell(rows[0].owner);
            plan.cells.open(own);
            for row in rows {
                row.entries.iter().for_each(|&(target, weight)| {
                    plan.cells.add_edge(Edge { target: cell(target), weight })
                });
                plan.cells.close_choice(own);
            }
            plan.history.push(history);
        }
        members
            .iter()
            .zip(fates)
            .for_each(|(&member, fate)| plan.cell_of[member as usize] = cell(fate));
        Ok(())
    }

    /// Makes a core of all that is left of a block.
    fn add_whole(&mut self, block: &Block, members: &[u32], fates: &[u32], history: History) {
        let (plan, mut cells) = (&mut self.plan, vec![ZERO; members.len()]);
        let (first, owners) = (plan.cells.node_count(), || block.rows.chunk_by(|a, b| a.0 == b.0));
        owners().for_each(|rows| cells[rows[0].0 as usize] = plan.cells.add_node());
        let cell =
            |target: u32| target.checked_sub(block.nodes).unwrap_or_else(|| cells[target as usize]);
        for rows in owners() {
            let own = cell(rows[0].0);
            plan.cells.open(own);
            for (_, entries) in rows {
                let entries = block.entries[entries.start as usize..entries.end as usize].iter();
                entries.for_each(|entry| {
                    plan.cells.add_edge(Edge { target: cell(entry.target), ..*entry })
                });
                plan.cells.close_choice(own);
            }
        }
        plan.cores.push(first as u32..plan.cells.node_count() as u32);
        plan.history
            .resize(plan.cells.node_count(), History { cores: history.cores + 1, ..history });
        members
            .iter()
            .zip(fates)
            .for_each(|(&member, &fate)| plan.cell_of[member as usize] = cell(fate));
    }

    fn gather(&mut self, members: &[u32]) -> (Block, History) {
        let (plan, nodes) = (&mut self.plan, members.len() as u32);
        (0..)
            .zip(members)
            .for_each(|(number, &member)| plan.cell_of[member as usize] = IN_BLOCK | number);
        let (mut history, mut block) = (
            History::default(),
            Block { nodes, is_sum: plan.is_sum, rows: Vec::new(), entries: Vec::new() },
        );
        let mut entry = |edge: &Edge| {
            let cell = plan.cell_of[edge.target as usize];
            if cell & IN_BLOCK == 0 {
                history = history.worst(plan.history[cell as usize]);
            }
            Edge { target: cell.checked_sub(IN_BLOCK).unwrap_or(nodes.wrapping_add(cell)), ..*edge }
        };
        for (owner, &member) in (0..).zip(members) {
            for choice in self.graph.choices(member) {
                let start = block.entries.len() as u32;
                block.entries.extend(self.graph.edges(choice).iter().map(&mut entry));
                block.rows.push((owner, start..block.entries.len() as u32));
            }
        }
        (block, history)
    }
}
