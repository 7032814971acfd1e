//! The safety questions as a circuit in the binary AIGER format (Biere, 2007).

use agentc_engine::{Cases, Invariant, Problem, Query, Request, Result};
use agentc_rules::{Model, Question};

use crate::aig::Lit;
use crate::circuit::Circuit;

/// The file, and the questions that are not in it. Each other question has an output, which can be
/// raised just if a `check` or a `query` fails, or a `reach` or a `refute` holds. A last one tells of a fault.
pub fn aiger<'m>(problem: &Problem<'m>, cases: &Cases<'_>) -> Result<(Vec<u8>, Vec<&'m Question>)> {
    let (model, mut circuit) = (problem.model, Circuit::new(problem)?);
    let is_fair_everywhere = !model.declares_fairness();
    let (mut outputs, mut left_out) = (Vec::new(), Vec::new());
    for question in &model.questions {
        let target = Query::for_question(model, question).map(|query| {
            let goal = query.goals()[0];
            let request =
                Request { query: query.into(), cases: cases.all(), is_fair_everywhere, stage: 0 };
            circuit.target(problem, &request, goal, true)
        });
        match target.transpose()?.flatten() {
            Some(target) => outputs.push((question.name.clone(), target)),
            None => left_out.push(question),
        }
    }
    outputs.extend((circuit.fault != Lit::FALSE).then(|| ("a fault".to_owned(), circuit.fault)));
    Ok((write(model, &circuit, true, &outputs), left_out))
}

/// For a solved query whose goal is met in no case: the circuit with that goal as its output, and an
/// inductive invariant as a circuit whose inputs are the other's latches. `None` unless it is of safety.
pub fn certificate(
    problem: &Problem<'_>,
    cases: &Cases<'_>,
    request: &Request<'_>,
    name: &str,
    invariant: impl FnOnce() -> Result<Invariant>,
) -> Result<Option<[Vec<u8>; 2]>> {
    let (model, mut circuit) = (problem.model, Circuit::new(problem)?);
    let Some(target) = circuit.target(problem, request, request.query.goals()[0], true)? else {
        return Ok(None);
    };
    let parts = [invariant()?, cases.condition(&cases.all())]
        .map(|it| circuit.embed(&it, |_, latch| latch));
    let of_ticks = circuit.aig.all(parts);
    let invariant = circuit.aig.or(!circuit.begun, of_ticks);
    let invariant = circuit.aig.and(circuit.in_domain, invariant);
    let files = [(true, name, target), (false, "invariant", invariant)];
    Ok(Some(
        files.map(|(steps, name, lit)| write(model, &circuit, steps, &[(name.to_owned(), lit)])),
    ))
}

/// Without `steps`, the latches are the inputs.
fn write(model: &Model, circuit: &Circuit, steps: bool, outputs: &[(String, Lit)]) -> Vec<u8> {
    let nodes = &circuit.aig.nodes;
    let is_input =
        |node: &usize| steps && nodes[*node].is_none() && !circuit.next.contains_key(node);
    let leaves =
        Vec::from_iter((1..nodes.len()).filter(is_input).chain(circuit.next.keys().copied()));
    let next = Vec::from_iter(circuit.next.values().copied().filter(|_| steps));
    let wires = || next.iter().copied().chain(outputs.iter().map(|(_, output)| *output));
    let (gates, mut numbers) = (circuit.aig.cone(wires()), vec![0; nodes.len()]);
    let order = leaves.iter().chain(gates.iter().map(|(node, _)| node));
    order.zip(1..).for_each(|(&node, number)| numbers[node] = number);
    let number = |lit: Lit| 2 * numbers[lit.node()] + u32::from(lit.is_negated());

    let counts = [
        leaves.len() + gates.len(),
        leaves.len() - next.len(),
        next.len(),
        outputs.len(),
        gates.len(),
    ];
    let mut text = format!("aig {}\n", counts.map(|count| count.to_string()).join(" "));
    text.extend(wires().map(|lit| format!("{}\n", number(lit))));
    let mut bytes = text.into_bytes();
    for (node, [a, b]) in gates {
        let (low, high) = (number(a).min(number(b)), number(a).max(number(b)));
        for mut delta in [2 * numbers[node] - high, high - low] {
            while delta >= 0x80 {
                bytes.push(delta as u8 | 0x80);
                delta >>= 7;
            }
            bytes.push(delta as u8);
        }
    }
    let mut latches = vec!["has begun".to_owned()];
    for (variable, bits) in model.variables.iter().zip(&circuit.bits) {
        latches.extend((0..bits.len()).map(|bit| format!("{} bit {bit}", variable.name)));
    }
    let latches =
        latches.iter().enumerate().map(|(at, name)| (if steps { 'l' } else { 'i' }, at, name));
    for (kind, at, name) in
        latches.chain(outputs.iter().enumerate().map(|(at, it)| ('o', at, &it.0)))
    {
        bytes.extend(format!("{kind}{at} {}\n", name.escape_debug()).bytes());
    }
    bytes
}
