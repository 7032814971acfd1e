//! Delay lines that carry related values, laid side by side.
//!
//! `previously(p, n)` and `after n` are shift registers. If two are fed by the same facts, each cell of
//! one says much about the cell of the same age in the other. With one line above the other, a diagram
//! must carry all n cells across; side by side, it carries one or two.

use std::collections::BTreeMap;

use agentc_rules::Model;
use petgraph::unionfind::UnionFind;

use super::positions;

/// A shorter line costs little wherever it is.
const LEAST_LENGTH: usize = 5;
/// A fact that feeds more lines than this says little about any, and each line's own cells are related too.
const MOST_LINES: usize = 6;

/// The order with the cells of related lines together by age, where the first of them stood.
pub(super) fn side_by_side(
    model: &Model,
    order: Vec<usize>,
    neighbours: &[Vec<usize>],
) -> Vec<usize> {
    let lines = lines(model);
    let mut fed: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (number, line) in lines.iter().enumerate() {
        let sources = neighbours[line[0]].iter().filter(|&at| !line.contains(at));
        let near = sources.flat_map(|source| neighbours[*source].iter().chain([source]));
        near.for_each(|&at| fed.entry(at).or_default().push(number));
    }
    let mut related = UnionFind::new(lines.len());
    for readers in fed.values_mut() {
        readers.dedup();
        if readers.len() <= MOST_LINES {
            readers.iter().for_each(|&line| _ = related.union(readers[0], line));
        }
    }
    let mut bundles: BTreeMap<usize, Vec<&Vec<usize>>> = BTreeMap::new();
    (0..)
        .zip(&lines)
        .for_each(|(number, line)| bundles.entry(related.find_mut(number)).or_default().push(line));
    let position = positions(&order, neighbours.len());
    let mut places: Vec<_> = position.iter().map(|&place| (place, 0)).collect();
    for bundle in bundles.values().filter(|bundle| (2..=MOST_LINES).contains(&bundle.len())) {
        let first = bundle.iter().map(|line| position[line[0]]).min().unwrap_or(0);
        for (age, &at) in bundle.iter().flat_map(|line| line.iter().enumerate()) {
            places[at] = (first, age);
        }
    }
    let mut order = order;
    order.sort_by_key(|&at| places[at]);
    order
}

/// The latches of each long line, the youngest first. A cell reads the latch that was declared just before it.
fn lines(model: &Model) -> Vec<Vec<usize>> {
    let mut all: Vec<Vec<usize>> = Vec::new();
    for var in model.var_ids().filter(|&var| model[var].next.is_some()) {
        let reads = model.exprs.variables(model[var].next);
        let follows = |line: &&mut Vec<usize>| {
            !reads.contains(&var) && reads.iter().any(|read| line.last() == Some(&read.index()))
        };
        match all.last_mut().filter(follows) {
            Some(line) => line.push(var.index()),
            None => all.push(vec![var.index()]),
        }
    }
    all.retain(|line| line.len() >= LEAST_LENGTH);
    all
}
