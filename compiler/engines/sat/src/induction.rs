//! Proofs by induction over several steps (Sheeran, Singh and Stålmarck, 2000), and the lemmas that help them.

use agentc_engine::{Problem, Query, Request, Result};

use crate::aig::Lit;
use crate::circuit::Circuit;
use crate::solver::Meter;
use crate::unrolling::{Start, Unrolling};

pub(crate) struct Induction {
    unrolling: Unrolling,
    /// How many steps without the target it assumes.
    pub depth: usize,
}

impl Induction {
    pub fn new(problem: &Problem<'_>) -> Self {
        Self { unrolling: Unrolling::new(Start::Anywhere, &problem.budget), depth: 0 }
    }

    /// Whether `depth` steps without the target are always followed by one more. If not, it goes deeper.
    pub fn step(
        &mut self,
        circuit: &Circuit,
        invariant: Lit,
        target: Lit,
        meter: &Meter,
    ) -> Result<bool> {
        let unrolling = &mut self.unrolling;
        let known = unrolling.at(circuit, self.depth, invariant);
        unrolling.assert(known);
        let steps = 0..=self.depth;
        let assumed = Vec::from_iter(
            steps.map(|step| unrolling.at(circuit, step, target).is(step == self.depth)),
        );
        let fails = unrolling.solve(&assumed, meter)?;
        self.depth += usize::from(fails);
        Ok(!fails)
    }
}

/// The model's own invariants that are inductive together (Flanagan and Leino's Houdini, 2001). That
/// money is conserved, say, is what shows that no account overflows.
pub(crate) struct Lemmas {
    candidates: Vec<Lit>,
    unrolling: Unrolling,
    /// How many of the candidates are known to survive a step from all of them.
    confirmed: usize,
}

impl Lemmas {
    /// Adds the candidates to the circuit. Each is true while the circuit has not begun.
    pub fn new(problem: &Problem<'_>, circuit: &mut Circuit, like: &Request<'_>) -> Result<Self> {
        let mut candidates = Vec::new();
        let claims = problem.model.questions.iter().filter(|it| !it.kind.wants_a_run());
        for query in claims.filter_map(|question| Query::for_question(problem.model, question)) {
            let goal = query.goals()[0];
            let request = Request { query: query.into(), is_fair_everywhere: true, ..like.clone() };
            candidates.extend(circuit.target(problem, &request, goal, true)?.map(|target| !target));
        }
        Ok(Self {
            candidates,
            unrolling: Unrolling::new(Start::Anywhere, &problem.budget),
            confirmed: 0,
        })
    }

    /// Drops candidates until the rest are inductive.
    pub fn prove(&mut self, circuit: &Circuit, meter: &Meter) -> Result<()> {
        while let Some(&candidate) = self.candidates.get(self.confirmed) {
            let known = self.candidates.iter().chain([&circuit.in_domain]);
            let mut assumed = Vec::from_iter(known.map(|&lit| self.unrolling.at(circuit, 0, lit)));
            assumed.push(!self.unrolling.at(circuit, 1, candidate));
            if self.unrolling.solve(&assumed, meter)? {
                self.candidates.remove(std::mem::take(&mut self.confirmed));
            } else {
                self.confirmed += 1;
            }
        }
        Ok(())
    }

    /// None while they are still being sought.
    pub fn proven(&self) -> &[Lit] {
        if self.confirmed == self.candidates.len() { &self.candidates } else { &[] }
    }
}
