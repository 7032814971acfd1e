//! Cycles among defs, procedures, consts, types and the guards of events.

use agentc_base::Code;
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use crate::check::check;
use crate::database::{Db, Item, Specification};
use crate::imports::layout;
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
        let cycle: Vec<_> = shortest.into_iter().flatten().map(|node| entities[node]).collect();
        problems.push(describe(db, &cycle));
    }
    problems
}

fn describe<'db>(db: &'db dyn Db, cycle: &[Entity<'db>]) -> Problem<'db> {
    const MOST: usize = 10;
    let first = cycle.first().map_or("", |entity| entity.name(db));
    let mut names: Vec<&str> = cycle.iter().take(MOST).map(|entity| entity.name(db)).collect();
    names.extend((cycle.len() > MOST).then_some(".."));
    names.push(first);
    let message = format!("`{first}` is defined in terms of itself: {}", names.join(" -> "));
    let mut problem = Problem::new(Code::SelfReference, message).help(
        "definitions are expanded where they are used, so none may recurse; \
         a quantifier or a `for` loop can often take its place",
    );
    for (&entity, &next) in cycle.iter().zip(cycle.iter().cycle().skip(1)).take(MOST) {
        problem = problem.label(Place::Name(entity), format!("uses `{}`", next.name(db)));
    }
    problem
}
