//! Chooses how to evaluate a query.
//!
//! Within the reachable states a fixpoint may be far smaller than over all states, or the reachable
//! states may be the one set that is too large. Nothing tells which beforehand, so both are tried in
//! rounds of growing effort. Effort is counted in operations on a system that serves one query alone,
//! so the winner, and with it every witness, is the same however the threads are scheduled.

use std::sync::{Arc, Mutex, OnceLock};

use agentc_base::lock;
use agentc_engine::{
    CaseSet, Checker, Counted, Engine, Node, Paths, Request, Search, StateCounts, Universe, Values,
    Verdict,
};
use agentc_rules::{Role, VarId};
use rustc_hash::FxHashMap;

use crate::encode::limited;
use crate::{Error, Result, Set, Slice, Space, System};

/// The operations that each strategy may spend in the first round. Every round doubles them.
const FIRST_EFFORT: u64 = 1 << 16;

#[derive(Clone)]
pub struct Bdds<'s> {
    space: &'s Space<'s>,
    /// The states from which a fair run starts, once a query has asked just that.
    fair: Arc<OnceLock<Set>>,
    explorations: Shared<FxHashMap<Origin, Shared<Exploration<'s>>>>,
}

/// The variables of a system, and its initial states.
type Origin = (Vec<VarId>, Set);

type Shared<T> = Arc<Mutex<T>>;

/// The search for the reachable states of one slice.
enum Exploration<'s> {
    NotBegun,
    Unfinished { system: Box<System<'s>>, next_round: u32, found: u64 },
    Finished { states: Set, round: u32, count: u64 },
}

/// What a query sees of that search.
struct Explored {
    states: Option<Set>,
    /// At least so many states are reachable.
    count: u64,
}

struct BddSearch<'s> {
    engine: Bdds<'s>,
    request: Request<'s>,
    next_round: u32,
    least_states: u64,
    /// Dropped at the verdict, since its tables are large.
    system: Option<System<'s>>,
    /// Over all states, and over the reachable ones. After the verdict only the winner is left.
    wide: Option<Strategy>,
    exact: Option<Strategy>,
}

struct Strategy {
    universe: Universe<Set>,
    values: Values<Set>,
}

impl<'s> Engine<'s> for Bdds<'s> {
    fn ask(&self, request: &Request<'s>) -> Result<Box<dyn Search + 's>> {
        let (engine, request) = (self.clone(), request.clone());
        Ok(Box::new(BddSearch {
            engine,
            request,
            next_round: 0,
            least_states: 0,
            system: None,
            wide: None,
            exact: None,
        }))
    }

    fn count_states(&self, cases: &CaseSet, most: u64) -> Result<Counted> {
        Ok(limited(most, || self.count(cases, most).map(Some))?.unwrap_or(Counted::AtLeast(0)))
    }
}

impl Bdds<'_> {
    fn count(&self, cases: &CaseSet, most: u64) -> Result<Counted> {
        let (model, slice) = (self.space.model, Slice::Whole(Vec::new()));
        let system = System::new(self.space, &slice)?;
        let initial = system.initial()?.and(cases.diagram());
        let round = (most / FIRST_EFFORT).max(1).ilog2();
        let Explored { states, count } = self.explore(&slice, &system, &initial, round)?;
        let Some(states) = states else { return Ok(Counted::AtLeast(count)) };
        let declared = system.count(&states, |var| model[var].is_declared())?;
        let with_memory = if system.variables().iter().all(|&var| model[var].is_declared()) {
            declared.clone()
        } else {
            system.count(&states, |_| true)?
        };
        Ok(Counted::Exactly(StateCounts { declared, with_memory, nodes: states.nodes() }))
    }
}

impl Search for BddSearch<'_> {
    fn advance(&mut self, most: u64) -> Result<Option<Verdict>> {
        limited(most, || {
            let new = || System::new(self.engine.space, &self.request.slice());
            let system = self.system.take().map_or_else(new, Ok)?;
            let mut outcome = Ok(None);
            while effort(self.next_round) <= most && matches!(outcome, Ok(None)) {
                outcome = self.round(&system);
                self.next_round += 1;
            }
            self.system = Some(system).filter(|_| !matches!(outcome, Ok(Some(_))));
            outcome
        })
    }

    fn least_states(&self) -> u64 {
        self.least_states
    }

    fn examine(&self, effort: u64, work: &mut dyn FnMut(&dyn Paths) -> Result<()>) -> Result<()> {
        let system = &System::new(self.engine.space, &self.request.slice())?;
        let winner = self.exact.as_ref().or(self.wide.as_ref()).ok_or(Error::Lost)?;
        winner.checker(system, &self.request).examine(effort, work)
    }
}

impl BddSearch<'_> {
    fn round(&mut self, system: &System<'_>) -> Result<Option<Verdict>> {
        let (request, effort) = (&self.request, effort(self.next_round));
        let wide = match &mut self.wide {
            Some(wide) => wide,
            none => none.insert(Strategy::over(self.engine.universe(system, request)?)),
        };
        let initial = &wide.universe.initial;
        if self.exact.is_none() {
            let Explored { states, count } =
                self.engine.explore(&request.slice(), system, initial, self.next_round)?;
            self.least_states = count;
            let exact = |states| Universe { states, is_exact: true, ..wide.universe.clone() };
            self.exact = states.map(exact).map(Strategy::over);
        }
        let only_exact = request.query.has(Node::is_knowledge);
        let attempt = |strategy: &Strategy, effort| {
            let checker = strategy.checker(system, request);
            let met = system.attempt(effort, || checker.met())?;
            met.map(|met| self.engine.verdict(&checker, met, effort)).transpose()
        };
        if let Some(verdict) =
            self.exact.as_ref().map(|it| attempt(it, effort)).transpose()?.flatten()
        {
            self.wide = None;
            return Ok(Some(verdict));
        } else if only_exact {
            return Ok(None);
        } else if let Some(verdict) =
            attempt(wide, effort / if self.exact.is_some() { 4 } else { 1 })?
        {
            self.exact = None;
            return Ok(Some(verdict));
        } else if self.exact.is_some() {
            return Ok(None);
        }
        let (checker, mut goals) = (wide.checker(system, request), request.query.goals().iter());
        system.attempt(effort / 4, || goals.try_for_each(|&goal| checker.probe(goal)))?;
        Ok(None)
    }
}

impl Strategy {
    fn over(universe: Universe<Set>) -> Self {
        Self { universe, values: Values::default() }
    }

    fn checker<'a, 's>(
        &'a self,
        system: &'a System<'s>,
        request: &'a Request<'_>,
    ) -> Checker<'a, System<'s>> {
        system.confine(self.universe.is_exact);
        Checker { system, query: &request.query, universe: &self.universe, values: &self.values }
    }
}

impl<'s> Bdds<'s> {
    pub fn new(space: &'s Space<'s>) -> Self {
        Self { space, fair: Arc::default(), explorations: Arc::default() }
    }

    /// Every valuation in the cases, which is all that a backward search needs.
    fn universe(&self, system: &System<'_>, request: &Request<'_>) -> Result<Universe<Set>> {
        let model = self.space.model;
        let states = system.adopt(request.cases.diagram())?;
        let initial = system.initial()?.and(&states);
        let cases = system.count(&initial, |var| matches!(model[var].role, Role::Param { .. }))?;
        let has_one_start = cases == system.count(&initial, |_| true)?;
        let fair = match self.fair.get() {
            _ if request.is_fair_everywhere => Some(states.clone()),
            fair => fair.map(|fair| system.adopt(fair)).transpose()?,
        };
        Ok(Universe { initial, states, is_exact: false, fair, has_one_start })
    }

    fn verdict(
        &self,
        checker: &Checker<'_, System<'_>>,
        met: Vec<CaseSet>,
        effort: u64,
    ) -> Result<Verdict> {
        let (universe, fair) = (checker.universe, checker.fair_states()?);
        let is_fair_everywhere = fair.as_ref() == Some(&universe.states);
        fair.into_iter().for_each(|fair| _ = self.fair.set(fair));
        let (nodes, has_several_starts) = (checker.system.peak_nodes(), !universe.has_one_start);
        Ok(Verdict { met, effort, nodes, has_several_starts, is_fair_everywhere })
    }

    /// The reachable states, if they can be found by the end of this round. All the queries with
    /// the same variables share one search, and each sees it only as far as its own round.
    fn explore(
        &self,
        slice: &Slice,
        like: &System<'_>,
        initial: &Set,
        last_round: u32,
    ) -> Result<Explored> {
        let key = (like.variables().to_vec(), initial.clone());
        let fresh = || Arc::new(Mutex::new(Exploration::NotBegun));
        let shared = lock(&self.explorations).entry(key).or_insert_with(fresh).clone();
        let mut exploration = lock(&shared);
        loop {
            match &mut *exploration {
                Exploration::NotBegun => {
                    let system = Box::new(System::new(self.space, slice)?);
                    *exploration = Exploration::Unfinished { system, next_round: 0, found: 0 };
                }
                Exploration::Finished { states, round, count } => {
                    let states = (*round <= last_round).then(|| states.clone());
                    return Ok(Explored { states, count: *count });
                }
                Exploration::Unfinished { next_round, found, .. } if *next_round > last_round => {
                    return Ok(Explored { states: None, count: *found });
                }
                Exploration::Unfinished { system, next_round, found } => {
                    let round = *next_round;
                    let search = || system.forward(initial, &system.all());
                    let states = system.attempt(effort(round) * 2, search)?;
                    *next_round += 1;
                    let Some(states) = states else {
                        *found = system.found_so_far()?;
                        continue;
                    };
                    let count = system.count(&states, |_| true)?.try_into().unwrap_or(u64::MAX);
                    *exploration = Exploration::Finished { states, round, count };
                }
            }
        }
    }
}

fn effort(round: u32) -> u64 {
    FIRST_EFFORT.saturating_mul(2_u64.saturating_pow(round))
}
