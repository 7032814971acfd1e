//! Looks for a run that meets a goal, with more ticks each time. Without a loop, the first is a shortest one.

use agentc_engine::{Cases, NodeId, Problem, Request, Result, Step, Witness};
use agentc_explicit::{Run, explain};

use crate::aig::Lit;
use crate::circuit::Circuit;
use crate::lasso::{Lasso, needs_a_loop};
use crate::solver::Meter;
use crate::unrolling::{Start, Unrolling};

pub(crate) struct Bounded {
    unrolling: Unrolling,
    /// The length to try next. For a goal without a loop, no shorter run meets it in an open case.
    pub ticks: usize,
    /// The goal on a run of that length.
    goal: Option<Lit>,
}

/// What a search for one goal is about.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub problem: &'a Problem<'a>,
    pub cases: &'a Cases<'a>,
    pub request: &'a Request<'a>,
    pub goal: NodeId,
}

impl Bounded {
    pub fn new(problem: &Problem<'_>) -> Self {
        Self { unrolling: Unrolling::new(Start::Reset, &problem.budget), ticks: 1, goal: None }
    }

    /// Tries the present length, in the cases in which `open` holds. Without a run it goes on to the next.
    pub fn step(
        &mut self,
        task: Task<'_>,
        circuit: &mut Circuit,
        open: Lit,
        meter: &Meter,
    ) -> Result<Option<Witness>> {
        meter.charge(circuit.aig.nodes.len() / 8 + 8 * self.ticks)?;
        let unrolling = &mut self.unrolling;
        let goal = match self.goal {
            Some(goal) => goal,
            None => *self.goal.insert(Lasso::encode(
                task.problem,
                task.request,
                circuit,
                unrolling,
                task.goal,
                self.ticks,
            )?),
        };
        let assumed =
            [unrolling.at(circuit, 1, circuit.begun), unrolling.at(circuit, 0, open), goal];
        if unrolling.solve(&assumed, meter)? {
            return self.witness(task, circuit, meter).map(Some);
        }
        // The open cases only become fewer, so this stays true.
        unrolling.solver.add(&unrolling.aig, assumed.map(|lit| !lit));
        // A loop can be unrolled, so one length stands for all the shorter ones.
        let stride = if needs_a_loop(task.request) { self.ticks } else { 1 };
        (self.ticks, self.goal) = (self.ticks + stride, None);
        Ok(None)
    }

    /// The circuit is run on the solver's inputs. The checker then confirms the goal on that one run,
    /// and the interpreter the run.
    fn witness(&self, task: Task<'_>, circuit: &Circuit, meter: &Meter) -> Result<Witness> {
        let problem = task.problem;
        let raised = |step| {
            let leaves =
                self.unrolling.leaves(circuit, step).into_iter().filter(|leaf| !leaf.is_negated());
            Vec::from_iter(leaves.map(Lit::node).filter(|node| !circuit.next.contains_key(node)))
        };
        let inputs: Vec<_> = (0..=self.ticks).map(raised).collect();
        let mut run = Run::default();
        for inputs in &inputs {
            let step = circuit.step(problem, run.states.last().map(Vec::as_slice), inputs);
            let starved = circuit.starved.iter().filter(|(_, starved)| starved.value(&step));
            run.starved.push(starved.map(|(event, _)| *event).collect());
            run.faults.push(circuit.fault.value(&step));
            run.states.push(circuit.state_after(problem, &step));
        }
        meter.spent.set(meter.spent.get() + (inputs.len() * circuit.aig.nodes.len()) as u64);
        let mut witness =
            explain(problem, task.cases, task.request, task.goal, &run, &|tick, step, from| {
                circuit.answers(&circuit.step(
                    problem,
                    (step != Step::First).then_some(from),
                    &inputs[tick],
                ))
            })?;
        if needs_a_loop(task.request) && witness.loop_to.is_none() {
            witness.notes.push(
                "This run may not be the shortest: it was found as part of a fair one.".to_owned(),
            );
        }
        Ok(witness)
    }
}
