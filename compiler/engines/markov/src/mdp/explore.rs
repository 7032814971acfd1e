//! Breadth-first search, a tick at a time.
//!
//! Running a node's code gives a tree of forks. Choices before the first draw are the node's
//! choices, and the draws below each of them are its edges. A choice below a draw becomes a node.

use std::sync::Arc;

use agentc_base::{Budget, Stop};
use agentc_rules::{Fault, VarId};

use super::circuit::{Gate, ONE, Weight};
use super::graph::{Edge, GOAL, Graph, MISS};
use super::machine::{Failure, Machine, Pause};
use super::table::{Table, pack, unpack};
use super::{Mdp, Node, Obstacle, Place, Start, Weights};
use crate::program::{Code, End, Fork, Program};

/// A fork also becomes a node if it would multiply its tree's paths beyond this. Paths that have
/// come to the same state then share it.
const MOST_PATHS: u64 = 48;

/// Nodes and edges are numbered in 32 bits.
const MOST_EDGES: usize = 1 << 31;

pub fn explore(
    program: &Program,
    start: Start<'_>,
    horizon: Option<u32>,
    budget: &Budget,
) -> Result<(Mdp, Weights), Obstacle> {
    let code = &program.code;
    let mut explorer = Explorer {
        code,
        budget,
        machine: Machine::new(program),
        graph: Graph::new(),
        tables: code.points.iter().map(|point| Table::for_fields(&point.fields)).collect(),
        key: Vec::new(),
        between: Vec::new(),
        node: None,
        tick: None,
        factors: 0,
    };
    let roots = explorer.roots(start).map_err(|obstacle| *obstacle)?;
    let layers = explorer.search(horizon).map_err(|obstacle| *obstacle)?;
    let Explorer { machine, graph, mut tables, factors, .. } = explorer;
    let between = tables[1..].iter().rev().flat_map(Table::values).copied().collect();
    let Machine { circuit, asked, reals, weights, .. } = machine;
    let (code, ticks) = (code.clone(), tables.swap_remove(0));
    let mdp = Mdp { graph, circuit, factors, between, code, ticks, layers, asked, reals, roots };
    Ok((mdp, Weights(weights)))
}

type Outcome<T = ()> = Result<T, Box<Obstacle>>;

struct Explorer<'a> {
    code: &'a Code,
    budget: &'a Budget,
    machine: Machine<'a>,
    graph: Graph,
    /// For each point, the nodes there.
    tables: Vec<Table>,
    key: Vec<u64>,
    /// The point and number of each node in the middle of a tick that is still to be run.
    between: Vec<(u32, usize)>,
    /// The node being run; none in `init`.
    node: Option<u32>,
    /// The number of the state whose tick is being run.
    tick: Option<usize>,
    factors: u32,
}

/// The way from a node's start to the present place in its tree.
#[derive(Clone, Copy)]
struct Path {
    weight: Weight,
    draws: u32,
    /// The product of the sizes of its forks.
    breadth: u64,
}

const START: Path = Path { weight: ONE, draws: 0, breadth: 1 };

impl Explorer<'_> {
    fn roots(&mut self, start: Start<'_>) -> Outcome<Vec<Node>> {
        match start {
            Start::Initial => {
                self.follow(self.code.init, START)?;
                Ok(self.tables[0].values().iter().copied().map(Node).collect())
            }
            Start::States(states) => {
                let mut root = |state: &Vec<i64>| {
                    self.machine.registers[..state.len()].copy_from_slice(state);
                    Node(self.node_at(0))
                };
                Ok(states.iter().map(&mut root).collect())
            }
        }
    }

    /// Gives the number of states known as each tick begins.
    fn search(&mut self, horizon: Option<u32>) -> Outcome<Vec<usize>> {
        let (mut layers, mut done) = (Vec::new(), 0);
        while done < self.tables[0].len()
            && horizon.is_none_or(|last| layers.len() <= last as usize)
        {
            let end = self.tables[0].len();
            layers.push(end);
            for number in std::mem::replace(&mut done, end)..end {
                self.tick = Some(number);
                self.expand(0, number)?;
                while let Some((point, number)) = self.between.pop() {
                    self.expand(point, number)?;
                }
            }
        }
        Ok(layers)
    }

    fn expand(&mut self, point: u32, number: usize) -> Outcome {
        let (table, point) = (&self.tables[point as usize], &self.code.points[point as usize]);
        unpack(&point.fields, table.key(number), &mut self.machine.registers);
        self.machine.trail.clear();
        self.graph.open(table.values()[number]);
        self.node = Some(table.values()[number]);
        self.follow(point.resume, START)
    }

    fn follow(&mut self, mut address: u32, path: Path) -> Outcome {
        loop {
            let (point, after) = match self.machine.run(address) {
                Ok(Pause::Fork(point, after)) => (point, after),
                Ok(Pause::Next) => return self.suspend(0, path),
                Ok(Pause::Exit(End::Goal)) => return self.arrive(GOAL, path),
                Ok(Pause::Exit(End::Miss)) => return self.arrive(MISS, path),
                Ok(Pause::Exit(End::Excluded)) => return self.poll(),
                Err(failure) => return Err(self.fault(*failure)),
            };
            address = match &self.code.points[point as usize].fork {
                Fork::None => after,
                &Fork::Any { register, min, max } => {
                    let Some(path) = self.choice(point, max.abs_diff(min) + 1, path)? else {
                        return self.suspend(point, path);
                    };
                    let old = self.machine.registers[register as usize];
                    self.machine.trail.push((register, old));
                    if min < max {
                        return (min..=max).try_for_each(|value| {
                            self.machine.registers[register as usize] = value;
                            self.branch(after, path)
                        });
                    }
                    self.machine.registers[register as usize] = min;
                    after
                }
                Fork::Choose { arms, otherwise } => {
                    let is_open =
                        |this: &Self, arm: &(u32, u32)| this.machine.registers[arm.0 as usize] != 0;
                    let count = arms.iter().filter(|arm| is_open(self, arm)).count();
                    if count > 1 {
                        let Some(path) = self.choice(point, count as u64, path)? else {
                            return self.suspend(point, path);
                        };
                        return arms.iter().try_for_each(|arm| match is_open(self, arm) {
                            true => self.branch(arm.1, path),
                            false => Ok(()),
                        });
                    }
                    arms.iter().find(|arm| is_open(self, arm)).map_or(*otherwise, |arm| arm.1)
                }
                Fork::Random { oracle, arms } => {
                    let draw = self.machine.draw(*oracle);
                    let draw = draw.map_err(|failure: Failure| self.fault(*failure))?;
                    match self.machine.arms(draw) {
                        [(only, _)] => arms[*only as usize],
                        _ => return self.draw(point, draw, arms, path),
                    }
                }
            };
        }
    }

    /// The path below a choice among this many options, unless the choice must become a node.
    fn choice(&mut self, point: u32, count: u64, path: Path) -> Outcome<Option<Path>> {
        if count == 1 {
            return Ok(Some(path));
        }
        if let Some(span) = self.code.points[point as usize].forbidden {
            return Err(Box::new(Obstacle::Choice { span, place: self.place() }));
        }
        Ok(self.widened(path, count).filter(|_| path.draws == 0))
    }

    fn widened(&self, path: Path, count: u64) -> Option<Path> {
        let breadth = path.breadth.saturating_mul(count);
        let fits = path.breadth == 1 || breadth <= MOST_PATHS || self.node.is_none();
        fits.then_some(Path { breadth, ..path })
    }

    fn draw(&mut self, point: u32, draw: usize, addresses: &[u32], path: Path) -> Outcome {
        let count = self.machine.arms(draw).len();
        let Some(below) = self.widened(path, count as u64) else {
            return self.suspend(point, path);
        };
        self.factors = self.factors.max(path.draws + 1);
        for at in 0..count {
            let (arm, weight) = self.machine.arms(draw)[at];
            let weight = self.machine.circuit.gate(Gate::Product(path.weight, weight));
            self.branch(addresses[arm as usize], Path { weight, draws: path.draws + 1, ..below })?;
        }
        self.finish(path);
        Ok(())
    }

    #[inline]
    fn branch(&mut self, address: u32, path: Path) -> Outcome {
        let length = self.machine.trail.len();
        self.follow(address, path)?;
        self.machine.rewind(length);
        Ok(())
    }

    #[inline]
    fn suspend(&mut self, point: u32, path: Path) -> Outcome {
        let target = self.node_at(point);
        self.arrive(target, path)
    }

    #[inline]
    fn arrive(&mut self, target: u32, path: Path) -> Outcome {
        if self.node.is_some() {
            self.graph.add_edge(Edge { target, weight: path.weight });
            self.finish(path);
        }
        self.poll()
    }

    /// Everything below this place in the tree has been followed.
    #[inline]
    fn finish(&mut self, path: Path) {
        if let (0, Some(node)) = (path.draws, self.node) {
            self.graph.close_choice(node);
        }
    }

    #[inline]
    fn poll(&self) -> Outcome {
        let fits = self.graph.edge_count() + self.graph.node_count() < MOST_EDGES;
        let checked = if fits { self.budget.check() } else { Err(Stop::Memory) };
        checked.map_err(|stop| Box::new(stop.into()))
    }

    #[inline]
    fn node_at(&mut self, point: u32) -> u32 {
        pack(&self.code.points[point as usize].fields, &self.machine.registers, &mut self.key);
        let table = &mut self.tables[point as usize];
        table.get(&self.key).unwrap_or_else(|| {
            let node = self.graph.add_node();
            if point != 0 {
                self.between.push((point, table.len()));
            }
            table.insert(&self.key, node);
            node
        })
    }

    fn fault(&self, (fault, message): (Arc<Fault>, String)) -> Box<Obstacle> {
        Box::new(Obstacle::Fault { fault, message, place: self.place() })
    }

    fn place(&self) -> Place {
        let state = self.machine.registers[..self.code.variables].to_vec();
        let (fields, mut began) = (&self.code.points[0].fields, state.clone());
        if let Some(number) = self.tick {
            unpack(fields, self.tables[0].key(number), &mut began);
        }
        let value = |register: u32| (VarId(register), began[register as usize]);
        Place { tick: fields.iter().map(|field| value(field.register)).collect(), state }
    }
}
