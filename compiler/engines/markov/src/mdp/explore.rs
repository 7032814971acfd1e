//! Breadth-first search, a tick at a time.
//!
//! The threads expand consecutive nodes. One thread then numbers the new ones in order, so the graph
//! does not depend on the threads.

use agentc_base::{Budget, Stop};
use rayon::prelude::*;

use super::circuit::{Gate, SharedCircuit, Weight};
use super::expand::{Expander, Fallible, NONE, Pending, next_key};
use super::graph::{Edge, Graph, MISS};
use super::table::{StateMap, pack};
use super::{Mdp, Node, Obstacle, Start, Weights};
use crate::program::{Code, Program};

/// Nodes and edges are numbered in 32 bits.
const MOST_EDGES: usize = 1 << 31;
/// The nodes that a thread takes at a time, when it is alone and when it is not.
const BATCH: usize = 128;
const SHARED_BATCH: usize = 2048;

pub fn explore(
    program: &Program,
    start: Start<'_>,
    horizon: Option<u32>,
    budget: &Budget,
) -> Result<(Mdp, Weights), Obstacle> {
    let (code, is_initial) = (&program.code, matches!(start, Start::Initial));
    let threads =
        if is_initial && !code.keeps_fractions { rayon::current_num_threads() } else { 1 };
    let mut workers =
        Vec::from_iter((0..threads).map(|_| (Expander::new(program, budget), Vec::new())));
    let tables = code.points.iter().map(|point| StateMap::for_fields(&point.fields)).collect();
    let mut explorer = Explorer {
        code,
        graph: Graph::new(),
        tables,
        between: Vec::new(),
        shared: is_initial.then(SharedCircuit::new),
    };
    let roots = explorer.roots(start, &mut workers[0].0).map_err(|obstacle| *obstacle)?;
    let layers = explorer.search(horizon, &mut workers).map_err(|obstacle| *obstacle)?;
    let Explorer { graph, mut tables, shared, .. } = explorer;
    let between = tables[1..].iter().rev().flat_map(StateMap::values).copied().collect();
    let factors = workers.iter().map(|(worker, _)| worker.factors).max().unwrap_or(0)
        + u32::from(code.earned.is_some());
    let own = workers.swap_remove(0).0.machine;
    let (circuit, weights, asked) = match shared {
        Some(SharedCircuit { circuit, weights, .. }) => (circuit, weights, None),
        None => (own.circuit, own.weights, Some((own.asked, own.reals))),
    };
    let (code, ticks) = (code.clone(), tables.swap_remove(0));
    Ok((
        Mdp { graph, circuit, factors, between, code, ticks, layers, asked, roots },
        Weights(weights),
    ))
}

/// With the shared circuit's name for each of its own gates.
type Worker<'a> = (Expander<'a>, Vec<Weight>);

struct Explorer<'a> {
    code: &'a Code,
    graph: Graph,
    /// For each point, the nodes there.
    tables: Vec<StateMap>,
    /// The nodes in the middle of a tick that are still to be run.
    between: Vec<Pending>,
    /// Without it there is one worker, whose own circuit serves.
    shared: Option<SharedCircuit>,
}

impl Explorer<'_> {
    fn roots(&mut self, start: Start<'_>, worker: &mut Expander<'_>) -> Fallible<Vec<Node>> {
        let Start::States(states) = start else {
            worker.start()?;
            let mut keys = worker.keys.each_ref().map(Vec::as_slice);
            worker
                .outcomes
                .iter()
                .for_each(|_| _ = self.node_at(0, next_key(self.code, &mut keys, 0), 0));
            return Ok(self.tables[0].values().iter().copied().map(Node).collect());
        };
        let root = |state: &Vec<i64>| {
            let mut key = Vec::new();
            pack(&self.code.points[0].fields, state, &mut key);
            // A variable that does not matter keeps this value, which an obstacle shows.
            worker.machine.registers[..state.len()].copy_from_slice(state);
            Node(self.node_at(0, &key, 0))
        };
        Ok(states.iter().map(root).collect())
    }

    /// Gives the number of states known as each tick begins.
    fn search(&mut self, horizon: Option<u32>, workers: &mut [Worker<'_>]) -> Fallible<Vec<usize>> {
        let (mut layers, mut done, mut pending) = (Vec::new(), 0, Vec::new());
        while done < self.tables[0].len()
            && horizon.is_none_or(|last| layers.len() <= last as usize)
        {
            let end = self.tables[0].len();
            layers.push(end);
            let states = std::mem::replace(&mut done, end) as u32..end as u32;
            pending.extend(states.map(|number| Pending { point: 0, number, tick: number }));
            while !pending.is_empty() {
                self.expand(&pending, workers)?;
                pending.clear();
                pending.append(&mut self.between);
            }
        }
        Ok(layers)
    }

    fn expand(&mut self, mut nodes: &[Pending], workers: &mut [Worker<'_>]) -> Fallible {
        while !nodes.is_empty() {
            let (count, size) = match nodes.len().div_ceil(workers.len()) {
                share if workers.len() > 1 && share >= 2 * BATCH => {
                    (workers.len(), share.min(SHARED_BATCH))
                }
                _ => (1, BATCH),
            };
            let batch = nodes.split_off(..nodes.len().min(count * size)).unwrap_or_default();
            if count == 1 {
                workers[0].0.expand(batch, &self.tables)?;
            } else {
                let each = workers.par_iter_mut().zip(batch.par_chunks(size));
                each.map(|((worker, _), nodes)| {
                    worker.expand(nodes, &self.tables).map(|()| worker.look_up(&self.tables))
                })
                .collect::<Vec<_>>()
                .into_iter()
                .collect::<Fallible>()?;
            }
            workers
                .iter_mut()
                .zip(batch.chunks(size))
                .for_each(|(worker, nodes)| self.merge(nodes, worker));
            if self.graph.edge_count() + self.graph.node_count() >= MOST_EDGES {
                return Err(Box::new(Stop::Memory.into()));
            }
        }
        Ok(())
    }

    fn merge(&mut self, nodes: &[Pending], (worker, names): &mut Worker<'_>) {
        self.shared
            .iter_mut()
            .for_each(|it| it.adopt(&worker.machine.circuit.gates, &worker.machine.weights, names));
        let name = |weight: Weight| names.get(weight as usize).copied().unwrap_or(weight);
        let (mut keys, mut first, mut gains) =
            (worker.keys.each_ref().map(Vec::as_slice), 0, Vec::new());
        for (pending, &end) in nodes.iter().zip(&worker.ends) {
            let node = self.tables[pending.point as usize].values()[pending.number as usize];
            self.graph.open(node);
            for outcome in &worker.outcomes[std::mem::replace(&mut first, end)..end] {
                let key = if outcome.point == NONE {
                    &[]
                } else {
                    next_key(self.code, &mut keys, outcome.point)
                };
                let target = if outcome.node == NONE {
                    self.node_at(outcome.point, key, pending.tick)
                } else {
                    outcome.node
                };
                self.graph.add_edge(Edge { target, weight: name(outcome.weight) });
                gains.extend(self.code.earned.map(|_| (name(outcome.weight), name(outcome.gain))));
                if outcome.ends_choice {
                    self.earn(&mut gains);
                    self.graph.close_choice(node);
                }
            }
        }
    }

    /// Adds the edges for what a choice is expected to earn, given each outcome's weight and gain.
    #[inline]
    fn earn(&mut self, gains: &mut Vec<(Weight, Weight)>) {
        let (Some(&(_, first)), Some(shared)) = (gains.first(), &mut self.shared) else { return };
        if gains.iter().all(|&(_, gain)| gain == first) {
            gains.truncate(1);
            gains[0].0 = super::circuit::ONE;
        }
        for (weight, gain) in gains.drain(..).filter(|&(_, gain)| gain != NONE) {
            self.graph.add_edge(Edge {
                target: MISS,
                weight: shared.circuit.gate(Gate::Product(weight, gain)),
            });
        }
    }

    #[inline]
    fn node_at(&mut self, point: u32, key: &[u64], tick: u32) -> u32 {
        let table = &mut self.tables[point as usize];
        table.get(key).unwrap_or_else(|| {
            let node = self.graph.add_node();
            self.between.extend((point != 0).then_some(Pending {
                point,
                number: table.len() as u32,
                tick,
            }));
            table.insert(key, node);
            node
        })
    }
}
