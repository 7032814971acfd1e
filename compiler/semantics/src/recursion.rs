//! Cycles among defs, procedures, consts, types and the guards of events.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use crate::check::check;
use crate::database::{Db, Item, Specification};
use crate::imports::layout;
use crate::mistakes::Mistake;
use crate::outline::Entity;
use crate::problem::{Place, Problem};

/// What each definition in the item refers to. Most edits leave it unchanged.
#[salsa::tracked]
pub(crate) fn references<'db>(
    db: &'db dyn Db,
    specification: Specification,
    item: Item<'db>,
) -> Vec<(Entity<'db>, Entity<'db>)> {
    check(db, specification, item).references.clone()
}

#[salsa::tracked]
pub(crate) fn recursion<'db>(db: &'db dyn Db, specification: Specification) -> Vec<Problem<'db>> {
    let mut entities = indexmap::IndexSet::with_hasher(FxBuildHasher);
    let mut graph = DiGraphMap::<usize, ()>::new();
    for &item in &layout(db, specification).items {
        for &(from, to) in references(db, specification, item) {
            graph.add_edge(entities.insert_full(from).0, entities.insert_full(to).0, ());
        }
    }
    let mut problems = Vec::new();
    for mut component in kosaraju_scc(&graph) {
        component.sort_unstable();
        let first = component[0];
        if component.len() == 1 && !graph.contains_edge(first, first) {
            continue;
        }
        let closes = |node| graph.contains_edge(node, first);
        let shortest = astar(&graph, first, closes, |_| 1, |_| 0).map(|(_, path)| path);
        let link = |node: usize| (entities[node].name(db), Place::Name(entities[node]));
        let cycle = shortest.unwrap_or(component).into_iter().map(link).collect();
        problems.push(Mistake::Recursion { cycle }.at(Place::Name(entities[first])));
    }
    problems
}
