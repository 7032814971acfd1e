//! Explicit state graphs, and whether two of them are alike to every CTL formula.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use agentc_rules::{Machine, Model, Phase};

/// Node 0 stands before tick 0.
pub struct Graph {
    labels: Vec<Vec<bool>>,
    successors: Vec<Vec<usize>>,
}

impl Graph {
    /// `next` gives the initial states for `None`. There is no graph if it would pass `limit` states.
    pub fn explore<S: Clone + Eq + Hash>(
        limit: usize,
        mut next: impl FnMut(Option<&S>) -> Vec<S>,
        label: impl Fn(&S) -> Vec<bool>,
    ) -> Option<Self> {
        let (mut states, mut numbers) = (vec![None], HashMap::new());
        let mut graph = Graph { labels: vec![Vec::new()], successors: Vec::new() };
        while graph.successors.len() < states.len() {
            let found = next(states[graph.successors.len()].as_ref());
            let number = |state| {
                *numbers.entry(state).or_insert_with_key(|state: &S| {
                    graph.labels.push(label(state));
                    states.push(Some(state.clone()));
                    states.len() - 1
                })
            };
            let successors = found.into_iter().map(number).collect();
            graph.successors.push(successors);
            if states.len() > limit {
                return None;
            }
        }
        Some(graph)
    }

    /// Of a model without params, labelled by its questions. A fault leads to a node without a label.
    pub fn of(model: &Model, limit: usize) -> Option<Self> {
        let (mut machine, probes) = (Machine::new(model, &[]), super::probes(model));
        let next = |state: Option<&Vec<i64>>| {
            if state.is_some_and(Vec::is_empty) {
                return Vec::new();
            }
            state.inspect(|state| machine.state.clone_from(state));
            let phases = if state.is_some() { Phase::LATER_TICK } else { Phase::FIRST_TICK };
            let mut found = Vec::new();
            machine.for_each_outcome(&phases, |end, outcome| {
                found.push(outcome.map_or(Vec::new(), |()| end.state.clone()));
                true
            });
            found
        };
        Self::explore(limit, next, |state| {
            if state.is_empty() { Vec::new() } else { super::read(model, &probes, state) }
        })
    }

    /// Whether some state has the label at this position.
    pub fn reaches(&self, probe: usize) -> bool {
        self.labels.iter().any(|label| label.get(probe) == Some(&true))
    }

    pub fn has_fault(&self) -> bool {
        self.labels[1..].iter().any(Vec::is_empty)
    }

    pub fn states(&self) -> usize {
        self.labels.len() - 1
    }

    /// Refines one partition of both graphs' nodes until it is stable or parts their starts.
    pub fn is_bisimilar_to(&self, other: &Graph) -> bool {
        let offset = self.labels.len();
        let shifted = other.successors.iter().map(|all| all.iter().map(|it| it + offset).collect());
        let successors: Vec<Vec<usize>> = self.successors.iter().cloned().chain(shifted).collect();
        let mut classes = numbered(self.labels.iter().chain(&other.labels));
        while classes[0] == classes[offset] {
            let reached =
                |all: &Vec<usize>| all.iter().map(|&it| classes[it]).collect::<BTreeSet<_>>();
            let finer = numbered(classes.iter().zip(successors.iter().map(reached)));
            if finer == classes {
                return true;
            }
            classes = finer;
        }
        false
    }
}

/// Numbers equal keys alike, in order of first appearance.
fn numbered<K: Eq + Hash>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |key| {
        let fresh = numbers.len();
        *numbers.entry(key).or_insert(fresh)
    };
    keys.map(number).collect()
}
