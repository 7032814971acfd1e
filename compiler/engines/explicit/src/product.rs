//! A graph in step with an automaton for a linear-time formula.
//!
//! A state of the automaton is what the rest of a run still owes. It is built only as far as the graph
//! leads it, and knows the conditions of a tick before it branches, which keeps it small (after Gerth,
//! Peled, Vardi and Wolper, 1995). A run is accepted if it puts off no `until` for ever.

use std::collections::BTreeMap;
use std::sync::Arc;

use agentc_engine::{Limit, Ltl, NodeId, Result};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::Store;
use crate::edges::{Edges, Node, Point};
use crate::graph::Graph;

/// The most ways in which one tick may meet a state of the automaton.
const MOST_WAYS: usize = 1 << 10;
/// The nodes between calls of `charge`.
const STRIDE: usize = 1 << 10;

/// Negation stands only on conditions. Operands are positions in the automaton's list.
enum Formula {
    Condition(usize, bool),
    All(Vec<usize>),
    Any(Vec<usize>),
    Next(usize),
    Until(usize, usize),
    Release(usize, usize),
    Within(u32, usize),
    Throughout(u32, usize),
}

/// Formulas that are owed, each with a weight, of which a greater one asks more: the ticks that a
/// `Within` has waited, those that a `Throughout` has left, and 1 for an `Until` that was put off.
type Debts = BTreeMap<usize, u32>;

#[derive(Default)]
pub(crate) struct Automaton {
    formulas: Vec<Formula>,
    known: FxHashMap<(*const Ltl, bool), usize>,
    /// What it asks of single ticks.
    pub conditions: IndexSet<NodeId>,
    states: IndexSet<Debts>,
}

pub(crate) struct Product {
    /// A state of the automaton and a node of the graph in one word. The starts come first.
    pairs: Store,
    pub edges: Edges,
}

impl Automaton {
    pub fn new(formula: &Ltl) -> Self {
        let mut automaton = Self::default();
        let root = automaton.add(formula, true);
        automaton.states.insert([(root, automaton.first_weight(root))].into());
        automaton
    }

    fn add(&mut self, formula: &Ltl, truth: bool) -> usize {
        if let Some(&known) = self.known.get(&(formula, truth)) {
            return known;
        }
        let made = match formula {
            Ltl::Tick(node) => Formula::Condition(self.conditions.insert_full(*node).0, truth),
            Ltl::Not(inner) => return self.add(inner, !truth),
            Ltl::And(all) => {
                let all = all.iter().map(|each| self.add(each, truth)).collect();
                if truth { Formula::All(all) } else { Formula::Any(all) }
            }
            Ltl::Iff(a, b) => Formula::Any(Vec::from([true, false].map(|first| {
                let both = vec![self.add(a, first), self.add(b, first == truth)];
                self.formulas.push(Formula::All(both));
                self.formulas.len() - 1
            }))),
            Ltl::Next { inner, .. } => Formula::Next(self.add(inner, truth)),
            Ltl::Until { stay, goal, .. } => {
                let make = if truth { Formula::Until } else { Formula::Release };
                make(self.add(stay, truth), self.add(goal, truth))
            }
            Ltl::Within { ticks, goal, .. } => {
                let make = if truth { Formula::Within } else { Formula::Throughout };
                make(*ticks, self.add(goal, truth))
            }
        };
        self.formulas.push(made);
        self.known.insert((formula, truth), self.formulas.len() - 1);
        self.formulas.len() - 1
    }

    fn first_weight(&self, formula: usize) -> u32 {
        if let Formula::Throughout(ticks, _) = self.formulas[formula] { ticks } else { 0 }
    }

    /// The states after a tick at which these conditions hold.
    fn successors(&mut self, state: usize, holds: &dyn Fn(usize) -> bool) -> Result<Arc<[u32]>> {
        let mut ways = vec![Debts::new()];
        for (&formula, &weight) in &self.states[state] {
            ways = both(&ways, &self.ways(formula, weight, holds)?)?;
        }
        Ok(ways.into_iter().map(|debts| self.states.insert_full(debts).0 as u32).collect())
    }

    /// What is left to later ticks, for each way in which this tick can meet a debt.
    fn ways(
        &self,
        formula: usize,
        weight: u32,
        holds: &dyn Fn(usize) -> bool,
    ) -> Result<Vec<Debts>> {
        let now = |&inner: &usize| self.ways(inner, self.first_weight(inner), holds);
        let later = |weight| vec![Debts::from([(formula, weight)])];
        Ok(match &self.formulas[formula] {
            Formula::Condition(at, truth) => {
                Vec::from_iter((holds(*at) == *truth).then(Debts::new))
            }
            Formula::All(all) => {
                all.iter().try_fold(vec![Debts::new()], |a, b| both(&a, &now(b)?))?
            }
            Formula::Any(all) => all.iter().try_fold(Vec::new(), |a, b| either(a, now(b)?))?,
            Formula::Next(inner) => vec![[(*inner, self.first_weight(*inner))].into()],
            Formula::Until(stay, goal) => either(now(goal)?, both(&now(stay)?, &later(1))?)?,
            Formula::Release(end, stay) => both(&now(stay)?, &either(now(end)?, later(0))?)?,
            Formula::Within(ticks, goal) if weight < *ticks => {
                either(now(goal)?, later(weight + 1))?
            }
            Formula::Throughout(_, stay) if weight > 0 => both(&now(stay)?, &later(weight - 1))?,
            Formula::Within(_, last) | Formula::Throughout(_, last) => now(last)?,
        })
    }
}

fn both(first: &[Debts], second: &[Debts]) -> Result<Vec<Debts>> {
    let joined = |(a, b): (&Debts, &Debts)| {
        let mut all = a.clone();
        b.iter().for_each(|(&formula, &weight)| {
            all.entry(formula).and_modify(|own| *own = weight.max(*own)).or_insert(weight);
        });
        all
    };
    either(Vec::new(), first.iter().flat_map(|a| second.iter().map(move |b| (a, b))).map(joined))
}

/// Keeps no way that asks more than another.
fn either(mut ways: Vec<Debts>, more: impl IntoIterator<Item = Debts>) -> Result<Vec<Debts>> {
    let asks_less =
        |a: &Debts, b: &Debts| a.iter().all(|(formula, own)| b.get(formula) >= Some(own));
    for way in more {
        if !ways.iter().any(|other| asks_less(other, &way)) {
            ways.retain(|other| !asks_less(&way, other));
            ways.push(way);
        }
        if ways.len() > MOST_WAYS {
            return Err(Limit::Automaton.into());
        }
    }
    Ok(ways)
}

impl Product {
    /// `conditions` are the automaton's. `charge` is told of the work, and may end it.
    pub fn new(
        graph: &Graph,
        automaton: &mut Automaton,
        conditions: &[Arc<FixedBitSet>],
        starts: &FixedBitSet,
        charge: impl Fn(usize) -> Result<()>,
    ) -> Result<Self> {
        let (mut pairs, mut edges) = (Store::new(1), Edges::new());
        starts.ones().for_each(|node| _ = pairs.add(&[node as u64]));
        // A state of the automaton and the conditions of a tick, with the states that follow.
        let mut key = vec![0; 1 + conditions.len().div_ceil(64)];
        let (mut keys, mut moves) = (Store::new(key.len()), Vec::<Arc<[u32]>>::new());
        let (mut points, mut work) = (Vec::new(), 0);
        while edges.expanded() < pairs.count() {
            let pair = pairs.state(edges.expanded() as Node)[0];
            let (state, node) = ((pair >> 32) as u32, pair as Node);
            let mut next = std::slice::from_ref(&state);
            if graph.ticks[node as usize] {
                let holds = |at: usize| conditions[at][node as usize];
                key.fill(0);
                key[0] = state.into();
                (0..conditions.len())
                    .for_each(|at| key[1 + at / 64] |= u64::from(holds(at)) << (at % 64));
                let number = keys.add(&key) as usize;
                if number == moves.len() {
                    moves.push(automaton.successors(state as usize, &holds)?);
                    work += automaton.formulas.len() * (4 + moves[number].len().pow(2));
                }
                next = &moves[number];
            }
            for (&state, to) in
                next.iter().flat_map(|state| graph.edges.from(node).map(move |to| (state, to)))
            {
                points.push(Point {
                    node: pairs.add(&[u64::from(state) << 32 | u64::from(to.node)]),
                    ..to
                });
            }
            work += 1 + points.len();
            edges.expand(&mut points, graph.has_labels());
            if work > STRIDE {
                charge(std::mem::take(&mut work))?;
            }
            if pairs.count() > Store::CAPACITY / 2 || edges.count() > Store::CAPACITY {
                return Err(Limit::States.into());
            }
        }
        Ok(Self { pairs, edges })
    }

    pub fn nodes(&self) -> usize {
        self.pairs.count()
    }

    /// In the graph.
    pub fn node(&self, pair: Node) -> Node {
        self.pairs.state(pair)[0] as Node
    }

    /// The pairs whose node is in a set of the graph.
    pub fn lift(&self, set: &FixedBitSet) -> FixedBitSet {
        self.select(|pair| set[pair as Node as usize])
    }

    /// For each `until`, the pairs that have not just put it off.
    pub fn acceptance(&self, automaton: &Automaton) -> impl Iterator<Item = FixedBitSet> {
        let formulas = automaton.formulas.iter().enumerate();
        formulas.filter(|(_, formula)| matches!(formula, Formula::Until(..))).map(|(until, _)| {
            let accepts: Vec<_> =
                automaton.states.iter().map(|it| it.get(&until) != Some(&1)).collect();
            self.select(|pair| accepts[(pair >> 32) as usize])
        })
    }

    fn select(&self, test: impl Fn(u64) -> bool) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.nodes());
        set.extend((0..self.nodes()).filter(|&at| test(self.pairs.state(at as Node)[0])));
        set
    }
}
