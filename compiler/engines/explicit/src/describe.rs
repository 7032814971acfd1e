//! A set of listed states as a decision diagram.

use agentc_engine::Invariant;
use agentc_rules::{Coding, VarId};
use fixedbitset::FixedBitSet;

use crate::edges::Node;
use crate::graph::Graph;

pub(crate) fn describe(graph: &Graph, set: &FixedBitSet) -> Invariant {
    let sliced = &graph.rules.sliced;

    let bits = |&var: &VarId| {
        let coding = &sliced.codings[var.index()];
        (0..coding.bits()).rev().map(move |bit| (var, coding, bit))
    };
    let bits: Vec<_> = sliced.variables.iter().flat_map(bits).collect();
    let mut invariant = Invariant::default();
    invariant.root = split(graph, set.ones().map(|it| it as Node).collect(), &bits, &mut invariant);
    invariant
}

fn split(
    graph: &Graph,
    nodes: Vec<Node>,
    bits: &[(VarId, &Coding, u32)],
    into: &mut Invariant,
) -> usize {
    let Some((&(var, coding, bit), rest)) = bits.split_first().filter(|_| !nodes.is_empty()) else {
        return usize::from(!nodes.is_empty());
    };
    let field = graph.rules.packing.field(var);
    let is_low = |&node: &Node| coding.code(field.read(graph.states.state(node))) >> bit & 1 == 0;
    let (low, high) = nodes.into_iter().partition(is_low);
    let sides = [low, high].map(|side| split(graph, side, rest, into));
    into.choose_by(var, bit, sides)
}
