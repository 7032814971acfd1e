//! A breadth-first search over protocols.
//!
//! All that matters of a protocol so far is the states to which it can have led under each value, and
//! which pairs of them can have looked the same all along. It separates once no pair is left. There
//! are finitely many such positions, so the search ends.

use std::collections::BTreeSet;
use std::rc::Rc;

use agentc_base::search::{Limit, Result};
use agentc_base::{Budget, listed};
use agentc_report::experiment::Step;
use agentc_rules::{Domain, Experiment, Extra, Model, Number, show_number};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::moves::{Graph, Outcome, for_each_move};

/// How many states and pairs may be worked out in all.
const MOST_WORK: usize = 50_000_000;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    /// Sorted.
    states: [Vec<u32>; 2],
    /// Pairs of positions in those lists.
    alike: Vec<[u32; 2]>,
}

/// The outcomes of each state, under each of the two values.
type Futures = [Vec<Rc<[Outcome]>>; 2];

struct Search<'m> {
    graph: Graph<'m>,
    budget: &'m Budget,
    /// Each with the one before it, and the picks between them.
    reached: IndexMap<Position, (Option<usize>, Vec<String>), FxBuildHasher>,
    found: Option<usize>,
    work: usize,
}

/// `None` if no protocol of any length separates the values.
pub fn shortest(
    model: &Model,
    experiment: &Experiment,
    values: [i64; 2],
    budget: &Budget,
) -> Result<Option<Vec<Step>>> {
    let mut search = Search {
        graph: Graph::new(model, experiment, budget),
        budget,
        reached: IndexMap::default(),
        found: None,
        work: 0,
    };
    let others = Vec::from_iter(model.open_params().filter(|&param| param != experiment.between));
    let mut case = Vec::from_iter(model.params().map(|param| *model[param].values().start()));
    loop {
        let mut first = |value| {
            case[experiment.between.index()] = value;
            search.graph.first(&case).map(|outcomes| vec![outcomes])
        };
        let futures = [first(values[0])?, first(values[1])?];
        let settings = others.iter().map(|&param| model[param].with_value(case[param.index()]));
        search.expand(&futures, &[[0, 0]], None, &Vec::from_iter(settings))?;
        if !model.next_case(&others, &mut case) {
            break;
        }
    }
    let mut next = 0;
    while let Some((position, _)) =
        search.reached.get_index(next).filter(|_| search.found.is_none())
    {
        let Position { states: [a, b], alike } = position.clone();
        let mut after = |states: Vec<u32>| {
            states.into_iter().map(|state| search.graph.after(state)).collect::<Result<_>>()
        };
        let futures = [after(a)?, after(b)?];
        search.expand(&futures, &alike, Some(next), &[])?;
        next += 1;
    }
    let Some(found) = search.found else { return Ok(None) };
    let path = Vec::from_iter(std::iter::successors(Some(found), |&at| search.reached[at].0));
    let step = |at: usize| {
        let (position, (_, picks)) = search.reached.get_index(at)?;
        let predictions = position
            .states
            .each_ref()
            .map(|states| predictions(&search.graph, &experiment.observed, states));
        Some(Step { deeds: picks.clone(), predictions })
    };
    Ok(path.into_iter().rev().map(step).collect())
}

impl Search<'_> {
    /// Adds the position after each move.
    fn expand(
        &mut self,
        futures: &Futures,
        alike: &[[u32; 2]],
        from: Option<usize>,
        settings: &[String],
    ) -> Result<()> {
        let (mut owners, mut outcomes) = (Vec::new(), Vec::new());
        for (side, states) in futures.iter().enumerate() {
            for (state, own) in states.iter().enumerate() {
                owners.extend(own.iter().map(|_| (side, state)));
                outcomes.extend(own.iter());
            }
        }
        for_each_move(&outcomes, &mut |picks, taken| {
            self.budget.check()?;
            let mut ends = futures.each_ref().map(|states| vec![BTreeSet::new(); states.len()]);
            taken.iter().for_each(|&at| ends[owners[at].0][owners[at].1].extend(outcomes[at].end));
            if self.found.is_some() || ends.iter().flatten().any(BTreeSet::is_empty) {
                return Ok(());
            }
            self.work += outcomes.len();
            let position = self.position(&ends, alike)?;
            let (is_apart, entry) = (position.alike.is_empty(), self.reached.entry(position));
            self.found = is_apart.then(|| entry.index());
            let words = picks.iter().filter_map(|pick| pick.words.as_deref()).map(str::to_owned);
            entry.or_insert_with(|| (from, settings.iter().cloned().chain(words).collect()));
            Ok(())
        })
    }

    /// `ends` are the states to which each earlier one can lead.
    fn position(&mut self, ends: &[Vec<BTreeSet<u32>>; 2], alike: &[[u32; 2]]) -> Result<Position> {
        let states = ends
            .each_ref()
            .map(|all| Vec::from_iter(BTreeSet::from_iter(all.iter().flatten().copied())));
        let places =
            states.each_ref().map(|all| FxHashMap::from_iter(all.iter().copied().zip(0..)));
        let mut pairs = Vec::new();
        for &[a, b] in alike {
            let (a, b) = (&ends[0][a as usize], &ends[1][b as usize]);
            self.work += a.len() * b.len();
            if self.work > MOST_WORK {
                return Err(Limit::Protocols.into());
            }
            let both = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
            pairs.extend(
                both.filter(|(a, b)| self.graph.sight(**a).0 == self.graph.sight(**b).0)
                    .map(|(a, b)| [places[0][a], places[1][b]]),
            );
        }
        pairs.sort_unstable();
        pairs.dedup();
        Ok(Position { states, alike: pairs })
    }
}

/// Words for what can be observed in these states. A truth value that is surely false has none.
fn predictions(graph: &Graph<'_>, observed: &[Extra], states: &[u32]) -> Vec<String> {
    let words = |(at, Extra { part, names, .. }): (usize, &Extra)| {
        let values =
            IndexSet::<&Number>::from_iter(states.iter().map(|&state| &graph.sight(state).1[at]));
        let show = |value: &&Number| match (value, names) {
            (Number::Int(value), Some(names)) => names.show(*value),
            (Number::Int(value), None) => value.to_string(),
            (Number::Real(value), _) => show_number(value),
        };
        match (names, values.len()) {
            (Some(Domain::Bool), 1) => (*values[0] != Number::Int(0)).then(|| part.text.clone()),
            (Some(Domain::Bool), _) => Some(format!("perhaps {}", part.text)),
            _ => Some(format!("{} = {}", part.text, listed(values.iter().map(show), "or", 6))),
        }
    };
    observed.iter().enumerate().filter_map(words).collect()
}
