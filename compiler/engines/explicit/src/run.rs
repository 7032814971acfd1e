//! A run that another engine found, as a graph of its own. What is true of some run of that graph is
//! true of some run of the model, so the checker confirms the goal there, and explains it as usual.

use std::sync::Arc;

use agentc_engine::{
    Cases, Error, NodeId, Problem, Request, Result, Signals, Slice, Sliced, Step, Witness,
};
use agentc_rules::{EventId, State};

use crate::code::Kind;
use crate::edges::{Node, Point};
use crate::graph::{Graph, Rules};
use crate::search::Evaluation;
use crate::ticks::System;

/// For each tick. A state that comes again closes a loop.
#[derive(Default)]
pub struct Run {
    pub states: Vec<State>,
    pub starved: Vec<Vec<EventId>>,
    pub faults: Vec<bool>,
}

/// The answers that repeat the choices of the tick with this number, from a state that agrees with
/// the run on the query's slice.
pub type Answers<'a> = dyn Fn(usize, Step, &[i64]) -> Vec<u64> + 'a;

pub fn explain(
    problem: &Problem<'_>,
    cases: &Cases<'_>,
    request: &Request<'_>,
    goal: NodeId,
    run: &Run,
    answers: &Answers<'_>,
) -> Result<Witness> {
    let (model, slice) = (problem.model, request.slice());
    let variables = problem.variables(&slice, || Ok(model.var_ids().collect()))?;
    let signals = Signals { starvation: matches!(slice, Slice::Whole(_)), faults: false };
    let mut rules = Rules::new(Sliced::new(problem, variables, signals), model.params().count());
    rules.has_cuts = false;
    let (rules, case) = (Arc::new(rules), run.states[0][..model.params().count()].to_vec());
    let (mut graph, packing) =
        (Graph::new(rules.clone(), std::slice::from_ref(&case)), &rules.packing);

    let mut edges: Vec<(Node, Point)> = Vec::new();
    for (state, starved) in run.states.iter().zip(&run.starved) {
        let mut packed = packing.pack(state);
        for (_, signal) in rules.sliced.starved.iter().filter(|(event, _)| starved.contains(event))
        {
            packing.field(*signal).write(&mut packed, 1);
        }
        let node = graph.states.add(&packing.projected(&packed, Kind::Tick));
        let label = graph.labels.add(&packed[packing.label.clone()]);
        edges.push((edges.last().map_or(0, |(_, last)| last.node), Point { node, label }));
    }
    graph.ticks.grow(graph.nodes());
    graph.ticks.insert_range(1..);
    let faulting = edges.iter().zip(&run.faults).filter(|(_, faults)| **faults);
    graph.faulting = faulting.map(|((from, _), _)| *from).collect();
    for node in 0..graph.nodes() as Node {
        let mut targets =
            edges.iter().filter(|(from, _)| *from == node).map(|(_, to)| *to).collect();
        graph.edges.expand(&mut targets, !packing.label.is_empty());
    }

    let choices = |step, from: &[i64], to: Option<&Point>| {
        let kind = if step == Step::First { Kind::Origin } else { Kind::Tick };
        let here = graph.states.find(&packing.projected(&packing.pack(from), kind));
        let fits = |tick: &usize| {
            let ((source, point), faults) = (edges[*tick], run.faults[*tick]);
            Some(source) == here
                && to.map_or(faults, |to| {
                    to.node == point.node && [0, point.label].contains(&to.label)
                })
        };
        (0..edges.len()).find(fits).map(|tick| answers(tick, step, from))
    };
    let evaluation =
        Evaluation::new(&System::new(problem, cases, &graph), request, Arc::new(graph.clone()))?;
    let system = System::new(problem, cases, &graph).steered_by(&choices);
    let mut witness = None;
    evaluation.checker(&system, request).examine(u64::MAX, &mut |paths| {
        witness = Some(paths.witness(goal, true, &case)?);
        Ok(())
    })?;
    witness.ok_or(Error::Lost)
}
