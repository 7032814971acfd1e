//! Copies of a circuit for consecutive steps, made only as far as they are asked about.

use agentc_base::Budget;
use agentc_engine::Result;

use crate::aig::{Aig, Lit};
use crate::circuit::Circuit;
use crate::solver::{Meter, Solver};

pub(crate) struct Unrolling {
    pub aig: Aig,
    pub solver: Solver,
    /// For each step, the copy of each of the circuit's nodes.
    steps: Vec<Vec<Option<Lit>>>,
    start: Start,
}

#[derive(PartialEq)]
pub(crate) enum Start {
    Reset,
    Anywhere,
}

impl Unrolling {
    pub fn new(start: Start, budget: &Budget) -> Self {
        Self { aig: Aig::new(), solver: Solver::new(budget), steps: Vec::new(), start }
    }

    pub fn at(&mut self, circuit: &Circuit, step: usize, lit: Lit) -> Lit {
        self.steps.resize_with(self.steps.len().max(step + 1), || vec![Some(Lit::FALSE)]);
        let mut pending = vec![(step, lit)];
        loop {
            if let Some(copy) = self.copy(step, lit) {
                return copy;
            }
            let (step, node) = (pending[pending.len() - 1].0, pending[pending.len() - 1].1.node());
            let needed = |step, lit| self.copy(step, lit).ok_or((step, lit));
            let copy = match circuit.aig.nodes[node] {
                Some([a, b]) => needed(step, a)
                    .and_then(|a| Ok((a, needed(step, b)?)))
                    .map(|(a, b)| self.aig.and(a, b)),
                None => match circuit.next.get(&node) {
                    Some(&next) if step > 0 => needed(step - 1, next),
                    Some(_) if self.start == Start::Reset => Ok(Lit::FALSE),
                    _ => Ok(self.aig.leaf()),
                },
            };
            match copy {
                Err(operand) => pending.push(operand),
                Ok(copy) => {
                    self.steps[step].resize(circuit.aig.nodes.len(), None);
                    self.steps[step][node] = Some(copy);
                    pending.pop();
                }
            }
        }
    }

    pub fn assert(&mut self, lit: Lit) {
        self.solver.add(&self.aig, [lit]);
    }

    pub fn solve(&mut self, assumed: &[Lit], meter: &Meter) -> Result<bool> {
        self.solver.solve(&self.aig, assumed, meter)
    }

    /// After a solution, the leaves of one step that have a value, each as the literal that is true.
    pub fn leaves(&self, circuit: &Circuit, step: usize) -> Vec<Lit> {
        let nodes = 1..self.steps.get(step).map_or(0, Vec::len);
        let leaves = nodes
            .filter(|&node| circuit.aig.nodes[node].is_none())
            .map(|node| Lit(2 * node as u32));
        leaves
            .filter_map(|leaf| Some(leaf.is(self.solver.value(self.copy(step, leaf)?)?)))
            .collect()
    }

    fn copy(&self, step: usize, lit: Lit) -> Option<Lit> {
        Some((*self.steps[step].get(lit.node())?)?.is(!lit.is_negated()))
    }
}
