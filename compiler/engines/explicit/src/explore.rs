//! Grows a graph breadth first, on several threads.
//!
//! The threads work out the successors of consecutive nodes and look them up. One thread then numbers
//! the new ones in order, so the graph, and how far an effort takes it, do not depend on the threads.

use std::ops::Range;

use agentc_base::Budget;
use agentc_engine::{Limit, Result};

use crate::Store;
use crate::code::{End, Kind, Machine};
use crate::edges::{Node, Point};
use crate::graph::Graph;

/// The nodes that a thread takes at a time, when it is alone and when it is not.
const BATCH: usize = 64;
const SHARED_BATCH: usize = 4096;
/// A thread ends its batch once the successors take this many words.
const BATCH_WORDS: usize = 1 << 20;
/// The most words for the successors of one node.
const MOST_WORDS: usize = 1 << 25;
const MOST_EDGES: usize = 1 << 31;
/// The successors between looks at the budget, within one node.
const STRIDE: usize = 1 << 12;
/// A helping thread's stack, and the depth of expressions for which that surely suffices.
const STACK: usize = 16 << 20;
const SHALLOW: usize = 2_000;

pub(crate) struct Explorer<'a> {
    pub budget: &'a Budget,
    pub threads: usize,
    pub most_bytes: usize,
}

/// The successors of some consecutive nodes.
#[derive(Default)]
struct Batch {
    /// For each successor, its stored words and its label's.
    words: Vec<u64>,
    known: Vec<Option<Node>>,
    nodes: Vec<Expansion>,
    /// What ended it before its last node, unless that was its size.
    shortfall: Option<Shortfall>,
}

struct Expansion {
    successors: usize,
    steps: u64,
    faults: bool,
}

enum Shortfall {
    Steps,
    /// One node had too many successors, as this many steps showed.
    Words(u64),
}

impl Explorer<'_> {
    /// Expands nodes in order while `spent` stays within the limit.
    pub fn explore(&self, graph: &mut Graph, spent: &mut u64, limit: u64) -> Result<()> {
        let rules = graph.rules.clone();
        graph.reversed.take();
        let threads = if rules.kept.code.terms.depth <= SHALLOW { self.threads } else { 1 };
        let worker = || (Machine::new(&rules.kept.code), Batch::default());
        let mut workers: Vec<_> = std::iter::repeat_with(worker).take(threads.max(1)).collect();
        let mut is_spent = false;
        while !(is_spent || graph.is_complete()) {
            let (first, left) = (graph.edges.expanded(), limit.saturating_sub(*spent));
            let waiting = graph.nodes() - first;
            let (count, size) = match waiting / workers.len() {
                share if workers.len() > 1 && share >= 8 * BATCH => {
                    (workers.len(), share.min(SHARED_BATCH))
                }
                _ => (1, waiting.min(BATCH)),
            };
            let most_words = MOST_WORDS.min(self.most_bytes / 32);
            let (seen, workers) = (&*graph, &mut workers[..count]);
            let work = |at: usize, (machine, batch): &mut (Machine<'_>, Batch)| {
                batch.fill(
                    seen,
                    machine,
                    first + at * size..first + (at + 1) * size,
                    (left, most_words),
                    self.budget,
                );
            };
            match workers {
                [alone] => work(0, alone),
                _ => in_parallel(workers, &work),
            }
            self.budget.check()?;
            for (_, batch) in workers {
                is_spent = !batch.merge(graph, spent, limit, self.most_bytes)?;
                if is_spent || batch.nodes.len() < size {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// A thread that cannot be started leaves its batch empty.
fn in_parallel<'c>(
    workers: &mut [(Machine<'c>, Batch)],
    work: &(impl Fn(usize, &mut (Machine<'c>, Batch)) + Sync),
) {
    std::thread::scope(|scope| {
        for (at, worker) in workers.iter_mut().enumerate().rev() {
            worker.1.clear();
            if at == 0 {
                work(at, worker);
            } else {
                let thread = std::thread::Builder::new().stack_size(STACK);
                let _may_fail = thread.spawn_scoped(scope, move || work(at, worker));
            }
        }
    });
}

impl Batch {
    fn clear(&mut self) {
        self.words.clear();
        self.known.clear();
        self.nodes.clear();
        self.shortfall = None;
    }

    fn fill(
        &mut self,
        graph: &Graph,
        machine: &mut Machine<'_>,
        nodes: Range<usize>,
        (steps, most_words): (u64, usize),
        budget: &Budget,
    ) {
        let (rules, packing) = (&*graph.rules, &graph.rules.packing);
        self.clear();
        machine.memory.steps = 0;
        for node in nodes {
            let from = graph.states.state(node as Node);
            let (kind, began, first) = (Kind::of(from), machine.memory.steps, self.words.len());
            let (next, mut successors, mut faults) = (rules.kind_after(kind), 0, false);
            let end = machine.run(rules.kept.entries[kind as usize], from, steps, |state| {
                packing.project(state, next, &mut self.words);
                self.words.extend(state[packing.label.clone()].iter().copied());
                faults |= rules.has_faulted(state);
                successors += 1;
                usize::is_multiple_of(successors, STRIDE)
                    && (self.words.len() - first > most_words || budget.check().is_err())
            });
            if end != End::Exhausted {
                self.shortfall = Some(if end == End::Found {
                    Shortfall::Words(machine.memory.steps - began)
                } else {
                    Shortfall::Steps
                });
                self.words.truncate(first);
                break;
            }
            self.nodes.push(Expansion { successors, steps: machine.memory.steps - began, faults });
            if self.words.len() > BATCH_WORDS {
                break;
            }
        }
        for part in self.words.chunks(BATCH * packing.label.end) {
            let states = || part.chunks_exact(packing.label.end).map(|it| &it[..packing.stored]);
            graph.states.warm(states());
            self.known.extend(states().map(|state| graph.states.find(state)));
        }
    }

    /// Whether the limit leaves room for more.
    fn merge(
        &self,
        graph: &mut Graph,
        spent: &mut u64,
        limit: u64,
        most_bytes: usize,
    ) -> Result<bool> {
        let (label, has_labels) = (graph.rules.packing.label.clone(), graph.has_labels());
        let mut successors = self.words.chunks_exact(label.end).zip(&self.known);
        let mut points = Vec::new();
        for expansion in &self.nodes {
            let node = graph.edges.expanded();
            if *spent + expansion.steps > limit {
                return Ok(false);
            } else if graph.states.bytes() + graph.edges.bytes() > most_bytes
                || graph.nodes() > Store::CAPACITY / 2
                || graph.edges.count() > MOST_EDGES
            {
                return Err(Limit::States.into());
            }
            *spent += expansion.steps;
            let is_labelled = has_labels && graph.ticks[node];
            for (words, known) in successors.by_ref().take(expansion.successors) {
                let node = known.unwrap_or_else(|| {
                    let node = graph.states.add(&words[..label.start]);
                    graph.ticks.grow(graph.states.count());
                    graph.ticks.set(node as usize, Kind::of(words) == Kind::Tick);
                    node
                });
                let label = if is_labelled { graph.labels.add(&words[label.clone()]) } else { 0 };
                points.push(Point { node, label });
            }
            graph.edges.expand(&mut points, has_labels);
            graph.faulting.extend(expansion.faults.then_some(node as Node));
        }
        match self.shortfall {
            None => Ok(true),
            Some(Shortfall::Steps) => Ok(false),
            Some(Shortfall::Words(steps)) if *spent + steps > limit => Ok(false),
            Some(Shortfall::Words(_)) => Err(Limit::States.into()),
        }
    }
}
