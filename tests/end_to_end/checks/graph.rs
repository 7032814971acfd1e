//! Fair runs in an explicit graph, by strongly connected components.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::explicit::fixpoint;

pub type States = Vec<bool>;

#[derive(Default)]
pub struct Graph {
    /// Each with a bit for every event that it serves.
    pub edges: Vec<Vec<(usize, u64)>>,
    /// A fair run that visits the first set infinitely often also visits the second.
    pub demands: Vec<(States, States)>,
    pub fair_events: u64,
}

impl Graph {
    pub fn next(&self, goal: &States) -> States {
        self.edges.iter().map(|edges| edges.iter().any(|edge| goal[edge.0])).collect()
    }

    pub fn until(&self, stay: &States, goal: &States) -> States {
        fixpoint(goal.clone(), |set| or(set, &and(stay, &self.next(set))))
    }

    /// Where a fair run can stay in the set for ever.
    pub fn always(&self, stay: &States) -> States {
        let mut cycling = vec![false; stay.len()];
        self.mark_fair_cycles(
            &(0..stay.len()).filter(|&at| stay[at]).collect::<Vec<_>>(),
            &mut cycling,
        );
        self.until(stay, &cycling)
    }

    fn mark_fair_cycles(&self, part: &[usize], cycling: &mut States) {
        let mut graph = DiGraphMap::<usize, ()>::new();
        for &from in part {
            for &(to, _) in
                self.edges[from].iter().filter(|edge| part.binary_search(&edge.0).is_ok())
            {
                graph.add_edge(from, to, ());
            }
        }
        for mut component in kosaraju_scc(&graph) {
            component.sort_unstable();
            let inner = component.iter().flat_map(|&from| &self.edges[from]);
            let inner = inner.filter(|edge| component.binary_search(&edge.0).is_ok());
            let served = inner.map(|edge| edge.1).reduce(|a, b| a | b);
            if served.is_none_or(|served| served & self.fair_events != self.fair_events) {
                continue;
            }
            let meets = |set: &States| component.iter().any(|&at| set[at]);
            match self.demands.iter().find(|(when, holds)| meets(when) && !meets(holds)) {
                Some((when, _)) => {
                    component.retain(|&at| !when[at]);
                    self.mark_fair_cycles(&component, cycling);
                }
                None => component.iter().for_each(|&at| cycling[at] = true),
            }
        }
    }
}

pub fn not(a: &States) -> States {
    a.iter().map(|a| !a).collect()
}

pub fn and(a: &States, b: &States) -> States {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}

pub fn or(a: &States, b: &States) -> States {
    a.iter().zip(b).map(|(a, b)| a | b).collect()
}
