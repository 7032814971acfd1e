//! Chooses how to evaluate a query.
//!
//! Within the reachable states a fixpoint may be far smaller than over all states, or the reachable
//! states may be the one set that is too large. Nothing tells which beforehand, so both are tried in
//! rounds of growing effort. Effort is counted in operations on a system that serves one query alone,
//! so the winner, and with it every witness, is the same however the threads are scheduled.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use agentc_rules::{ExprId, Role, VarId};
use rustc_hash::FxHashMap;

use super::checker::{Checker, Universe, Values};
use super::query::{Node, Query, declares_fairness};
use crate::{Error, Result, Scope, Set, Space, Statistics, System};

/// The operations that each strategy may spend in the first round. Every round doubles them.
const FIRST_EFFORT: u64 = 1 << 16;

/// Answers the queries of one model, on any number of threads.
pub struct Solver<'s> {
    space: &'s Space<'s>,
    cases: Set,
    fair: Fair,
    explorations: Mutex<FxHashMap<Origin, Shared<Exploration<'s>>>>,
}

/// The variables of a system, and its initial states.
type Origin = (Vec<VarId>, Set);

type Shared<T> = Arc<Mutex<T>>;

/// The reachable states from which a fair run starts.
enum Fair {
    NotKnown,
    All,
    Only(Set),
}

/// The search for the reachable states of one slice.
enum Exploration<'s> {
    NotBegun,
    Unfinished { system: Box<System<'s>>, next_round: u32 },
    Finished { states: Set, round: u32 },
}

/// A query with the cases that meet its goals, and all that its witnesses need.
pub struct Solution<'s> {
    pub query: Query<'s>,
    /// For each goal, the cases in which some initial state satisfies it.
    pub met: Vec<Set>,
    /// About how many operations that took.
    pub effort: u64,
    pub statistics: Statistics,
    space: &'s Space<'s>,
    slice: Slice,
    universe: Universe,
    values: Values,
}

/// A [`Scope`] that owns its expressions.
enum Slice {
    Whole(Vec<ExprId>),
    Cone(Vec<ExprId>),
    Faults,
}

impl<'s> Solver<'s> {
    /// `cases` is a set of any system of the space.
    pub fn new(space: &'s Space<'s>, cases: Set) -> Self {
        let fair = if declares_fairness(space.model) { Fair::NotKnown } else { Fair::All };
        Self { space, cases, fair, explorations: Mutex::default() }
    }

    /// From now on only these cases are searched.
    pub fn narrow(&mut self, cases: Set) {
        self.cases = cases;
    }

    pub fn solve(&self, query: Query<'s>) -> Result<Solution<'s>> {
        self.solve_within(query, u64::MAX)?.ok_or(Error::TooLarge("the search is too long"))
    }

    /// Gives up after about this many operations.
    pub fn solve_within(&self, query: Query<'s>, most: u64) -> Result<Option<Solution<'s>>> {
        let slice = self.slice(&query);
        let system = slice.system(self.space)?;
        let wide = self.universe(&system)?;
        let only_exact = query.has(is_knowledge);
        let (exact_values, wide_values) = (Values::default(), Values::default());
        for round in (0..u64::BITS).take_while(|&round| effort(round) <= most) {
            let effort = effort(round);
            let evaluate = |universe: &Universe, values: &Values, effort: u64| {
                let checker = Checker { system: &system, query: &query, universe, values };
                let goals = query.goals().iter();
                system
                    .attempt(effort, || goals.map(|&goal| checker.cases_with(goal, true)).collect())
            };
            let finish = |query, slice, met, universe, values| {
                let (space, statistics) = (self.space, system.statistics());
                Ok(Some(Solution {
                    query,
                    met,
                    effort,
                    statistics,
                    space,
                    slice,
                    universe,
                    values,
                }))
            };
            if let Some(states) = self.explore(&slice, &system, &wide, Some(round))? {
                let exact = Universe { states, is_exact: true, ..wide.clone() };
                if let Some(met) =
                    evaluate(&exact, &exact_values, if only_exact { most } else { effort })?
                {
                    return finish(query, slice, met, exact, exact_values);
                }
            }
            if only_exact {
                continue;
            } else if let Some(met) = evaluate(&wide, &wide_values, effort)? {
                return finish(query, slice, met, wide, wide_values);
            }
            let checker =
                Checker { system: &system, query: &query, universe: &wide, values: &wide_values };
            system.attempt(effort / 4, || {
                query.goals().iter().try_for_each(|&goal| checker.probe(goal))
            })?;
        }
        Ok(None)
    }

    /// The initial states from which no fair run starts, with their system, if there are any. What
    /// this finds out about fairness serves all later queries.
    pub fn unfair_starts(&mut self) -> Result<Option<(System<'s>, Set)>> {
        if !matches!(self.fair, Fair::NotKnown) {
            return Ok(None);
        }
        let mut query = Query::new(self.space.model);
        let node = query.has_fair_run();
        query.ask(node);
        let solution = self.solve(query)?;
        let fair = solution.examine(|checker| checker.value(node))?;
        let unfair = solution.universe.initial.minus(&fair);
        self.fair = if fair == solution.universe.states { Fair::All } else { Fair::Only(fair) };
        if unfair.is_empty() {
            Ok(None)
        } else {
            Ok(Some((solution.slice.system(self.space)?, unfair)))
        }
    }

    /// Whether a fair run is known to start from every reachable state.
    pub fn is_fair_everywhere(&self) -> bool {
        matches!(self.fair, Fair::All)
    }

    /// The reachable states without the questions' monitors, and their system. Ask only when no query
    /// is to come, as this skips the rounds.
    pub fn reachable(&self) -> Result<(System<'s>, Set)> {
        let slice = Slice::Whole(Vec::new());
        let system = slice.system(self.space)?;
        let states = self.explore(&slice, &system, &self.universe(&system)?, None)?;
        Ok((system, states.ok_or(Error::TooLarge("the search is too long"))?))
    }

    fn slice(&self, query: &Query<'_>) -> Slice {
        let model = self.space.model;
        let constrained = !model.fairness.is_empty() || model.events.iter().any(|event| event.fair);
        let reads_fairness = query.has(|node| match node {
            Node::Fair => !matches!(self.fair, Fair::All),
            node => constrained && matches!(node, Node::Always(_) | Node::Run(_)),
        });
        let mut roots = query.roots();
        if reads_fairness {
            let conditions = model.fairness.iter();
            roots.extend(conditions.flat_map(|each| each.when.into_iter().chain([each.holds])));
        }
        roots.sort_unstable();
        roots.dedup();
        if query.has(|node| matches!(node, Node::Faulting)) {
            Slice::Faults
        } else if reads_fairness || query.has(is_knowledge) {
            Slice::Whole(roots)
        } else {
            Slice::Cone(roots)
        }
    }

    /// Every valuation in the solver's cases, which is all that a backward search needs.
    fn universe(&self, system: &System<'_>) -> Result<Universe> {
        let model = self.space.model;
        let states = system.adopt(&self.cases)?;
        let initial = system.initial()?.and(&states);
        let cases = system.count(&initial, |var| matches!(model[var].role, Role::Param { .. }))?;
        let has_one_start = cases == system.count(&initial, |_| true)?;
        let fair = match &self.fair {
            Fair::NotKnown => None,
            Fair::All => Some(states.clone()),
            Fair::Only(fair) => Some(system.adopt(fair)?),
        };
        Ok(Universe { initial, states, is_exact: false, fair, has_one_start })
    }

    /// The reachable states, if they can be found by the end of this round. All the queries with
    /// the same variables share one search, and each sees it only as far as its own round.
    fn explore(
        &self,
        slice: &Slice,
        like: &System<'_>,
        wide: &Universe,
        last_round: Option<u32>,
    ) -> Result<Option<Set>> {
        let key = (like.variables().to_vec(), wide.initial.clone());
        let fresh = || Arc::new(Mutex::new(Exploration::NotBegun));
        let shared = lock(&self.explorations).entry(key).or_insert_with(fresh).clone();
        let mut exploration = lock(&shared);
        let is_due = |round: u32| last_round.is_none_or(|last| round <= last);
        loop {
            match &mut *exploration {
                Exploration::NotBegun => {
                    let system = Box::new(slice.system(self.space)?);
                    *exploration = Exploration::Unfinished { system, next_round: 0 };
                }
                Exploration::Finished { states, round } => {
                    return Ok(is_due(*round).then(|| states.clone()));
                }
                Exploration::Unfinished { next_round, .. } if !is_due(*next_round) => {
                    return Ok(None);
                }
                Exploration::Unfinished { system, next_round } => {
                    let round = *next_round;
                    let share = last_round.map_or(u64::MAX, |_| effort(round + 1));
                    *next_round += 1;
                    let search = || system.forward(&wide.initial, &system.all());
                    if let Some(states) = system.attempt(share, search)? {
                        *exploration = Exploration::Finished { states, round };
                    }
                }
            }
        }
    }
}

impl<'s> Solution<'s> {
    /// Goes on with the query, as for witnesses. A solution keeps no system, whose tables are large.
    pub fn examine<T>(&self, work: impl FnOnce(Checker<'_, 's>) -> Result<T>) -> Result<T> {
        let system = &self.slice.system(self.space)?;
        work(Checker { system, query: &self.query, universe: &self.universe, values: &self.values })
    }

    /// Whether the initial states of a case may differ in anything that the query depends on.
    pub fn has_several_starts(&self) -> bool {
        !self.universe.has_one_start
    }
}

impl Slice {
    fn system<'s>(&self, space: &'s Space<'s>) -> Result<System<'s>> {
        let scope = match self {
            Slice::Whole(roots) => Scope::Whole(roots),
            Slice::Cone(roots) => Scope::Cone(roots),
            Slice::Faults => Scope::Faults,
        };
        System::new(space, scope)
    }
}

fn effort(round: u32) -> u64 {
    FIRST_EFFORT.saturating_mul(2_u64.saturating_pow(round))
}

fn is_knowledge(node: &Node<'_>) -> bool {
    matches!(node, Node::Alike(..) | Node::Chained(..))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
