//! Which option to take, in a graph that has a vertex for every choice.

use agentc_base::{Budget, Stop};
use agentc_rules::{Extreme, Real};

use super::block::starts;
use super::plan::Plan;
use super::{REFINED, bounds};
use crate::Weights;
use crate::mdp::circuit::{ONE, SharedCircuit};
use crate::mdp::graph::{Edge, GOAL, Graph, MISS};

/// Options count as equally good within each of these in turn, until a way to the goal is among them.
const TOLERANCES: [f64; 6] = [0.0, 1e-13, 1e-11, 1e-9, 1e-7, 1e-5];

/// The first two vertices are [`MISS`] and [`GOAL`], and have no successor.
#[derive(Default)]
pub struct Vertex {
    pub successors: Vec<u32>,
    /// For a draw, one for each successor.
    pub chances: Vec<Real>,
    pub gain: Option<Box<Real>>,
}

/// The vertices that lead to some others, each by one of its options or by all of them.
pub struct Attractor<'g> {
    vertices: &'g [Vertex],
    /// Each vertex that leads to another, with the option's position; and where each one's users begin.
    users: Vec<(u32, u32)>,
    firsts: Vec<u32>,
    /// The order in which they joined, from 1; 0 for the others.
    pub ranks: Vec<u32>,
    /// The option that made each one join.
    pub options: Vec<u32>,
}

impl<'g> Attractor<'g> {
    pub fn new(vertices: &'g [Vertex]) -> Self {
        let firsts =
            starts(vertices.len() as u32, vertices.iter().flat_map(|it| &it.successors).copied());
        let (mut users, mut free) = (vec![(0, 0); firsts[vertices.len()] as usize], firsts.clone());
        for (from, vertex) in (0..).zip(vertices) {
            for (option, &to) in (0..).zip(&vertex.successors) {
                users[free[to as usize] as usize] = (from, option);
                free[to as usize] += 1;
            }
        }
        Self {
            vertices,
            users,
            firsts,
            ranks: vec![0; vertices.len()],
            options: vec![0; vertices.len()],
        }
    }

    pub fn has(&self, vertex: u32) -> bool {
        self.ranks[vertex as usize] != 0
    }

    /// Starts afresh from these vertices. Only the options that are `allowed` count.
    pub fn grow(
        &mut self,
        mut members: Vec<u32>,
        needs_all: impl Fn(u32) -> bool,
        allowed: impl Fn(u32, u32) -> bool,
    ) -> Vec<u32> {
        let count = |(at, vertex): (u32, &Vertex)| {
            if needs_all(at) {
                (0..vertex.successors.len() as u32).filter(|&it| allowed(at, it)).count()
            } else {
                1
            }
        };
        let (mut missing, mut done) = (Vec::from_iter((0..).zip(self.vertices).map(count)), 0);
        self.ranks.fill(0);
        (1..).zip(&members).for_each(|(rank, &member)| self.ranks[member as usize] = rank);
        while let Some(&next) = members.get(done) {
            done += 1;
            for &(user, option) in &self.users
                [self.firsts[next as usize] as usize..self.firsts[next as usize + 1] as usize]
            {
                if self.ranks[user as usize] == 0 && allowed(user, option) {
                    missing[user as usize] -= 1;
                    if missing[user as usize] == 0 {
                        members.push(user);
                        (self.ranks[user as usize], self.options[user as usize]) =
                            (members.len() as u32, option);
                    }
                }
            }
        }
        members
    }
}

/// For each vertex, an option that attains the extreme, or `None` where any will do.
pub fn optimal_choices(
    vertices: &[Vertex],
    extreme: Extreme,
    is_sum: bool,
    budget: &Budget,
) -> Result<Vec<Option<u32>>, Stop> {
    let (values, is_max) = (values(vertices, extreme, is_sum, budget)?, extreme == Extreme::Max);
    let worth = |vertex: u32, option: u32| {
        values[vertices[vertex as usize].successors[option as usize] as usize]
    };
    let options = |vertex: u32| 0..vertices[vertex as usize].successors.len() as u32;
    let is_choice = |vertex: u32| vertices[vertex as usize].chances.is_empty();
    let best = |vertex: u32| {
        options(vertex).reduce(|a, b| {
            if worth(vertex, a) != worth(vertex, b)
                && (worth(vertex, b) > worth(vertex, a)) == is_max
            {
                b
            } else {
                a
            }
        })
    };
    let all = 0..vertices.len() as u32;
    let (bests, mut attractor) = (Vec::from_iter(all.clone().map(best)), Attractor::new(vertices));
    let is_near = |vertex: u32, option: u32, tolerance: f64| {
        let (own, best) =
            (worth(vertex, option), worth(vertex, bests[vertex as usize].unwrap_or(option)));
        own == best || (own - best).abs() <= tolerance * best.min(own)
    };
    let mut choices = Vec::from_iter(all.clone().map(|at| {
        bests[at as usize].filter(|_| !options(at).all(|it| is_near(at, it, TOLERANCES[1])))
    }));
    let mut members = vec![GOAL];
    if is_max != is_sum {
        // An option that only waits is as good as any other, so these must come nearer to the goal.
        for tolerance in TOLERANCES {
            let is_hopeful =
                |at: u32| values[at as usize] != if is_sum { f64::INFINITY } else { 0.0 };
            members = attractor.grow(
                members,
                |_| false,
                |at, option| is_hopeful(at) && (!is_choice(at) || is_near(at, option, tolerance)),
            );
        }
    } else if is_sum {
        attractor.grow(members, is_choice, |_, _| true);
        members = all.filter(|&at| !attractor.has(at)).collect();
        for &at in &members {
            attractor.options[at as usize] = options(at)
                .find(|&it| !attractor.has(vertices[at as usize].successors[it as usize]))
                .unwrap_or(0);
        }
        members = attractor.grow(members, |_| false, |_, _| true);
    }
    members.into_iter().for_each(|at| choices[at as usize] = Some(attractor.options[at as usize]));
    Ok(choices)
}

fn values(
    vertices: &[Vertex],
    extreme: Extreme,
    is_sum: bool,
    budget: &Budget,
) -> Result<Vec<f64>, Stop> {
    let (mut graph, mut shared) = (Graph::new(), SharedCircuit::new());
    for vertex in &vertices[graph.node_count()..] {
        let node = graph.add_node();
        graph.open(node);
        for (at, &target) in vertex.successors.iter().enumerate() {
            graph.add_edge(Edge {
                target,
                weight: vertex.chances.get(at).map_or(ONE, |chance| shared.name(chance)),
            });
            vertex
                .gain
                .iter()
                .for_each(|gain| graph.add_edge(Edge { target: MISS, weight: shared.name(gain) }));
            if vertex.chances.is_empty() || at + 1 == vertex.chances.len() {
                graph.close_choice(node);
            }
        }
    }
    let plan = Plan::new(&graph, shared.circuit, 1, (extreme, is_sum), budget)?;
    let bounds =
        bounds::values(&plan, &Weights(shared.weights), &plan.cell_of, REFINED * 1e4, budget)?;
    let unit = |(cell, [lower, upper]): (&u32, [f64; 2])| {
        if *cell == super::plan::UNIT { 1.0 } else { lower.midpoint(upper) }
    };
    Ok(plan.cell_of.iter().zip(bounds).map(unit).collect())
}
