//! Chooses how to evaluate a query.
//!
//! Within the reachable states a fixpoint may be far smaller than over all states, or the reachable
//! states may be the one set that is too large. Nothing tells which beforehand, so both are tried in
//! rounds of growing effort. Effort is counted in operations on a system that serves one query alone,
//! so the winner, and with it every witness, is the same however the threads are scheduled.

use std::sync::{Arc, OnceLock};

use agentc_engine::{
    CaseSet, Checker, Counted, Engine, Node, Paths, Request, Search, StateCounts, Universe, Values,
    Verdict,
};

use super::explore::{Explorations, Explored};
use super::{FIRST_EFFORT, effort};
use crate::encode::limited;
use crate::space::Ordered;
use crate::{Error, Result, Set, Slice, Space, System};

#[derive(Clone)]
pub struct Bdds<'s> {
    space: &'s Space<'s>,
    /// The states from which a fair run starts, once a query has asked just that.
    fair: Arc<OnceLock<(Ordered<'s>, Set)>>,
    explorations: Explorations<'s>,
}

struct BddSearch<'s> {
    engine: Bdds<'s>,
    request: Request<'s>,
    next_round: u32,
    least_states: u64,
    /// In the first order, and in that of the reachable states if it is another. They are dropped at the
    /// verdict, since their tables are large.
    system: Option<System<'s>>,
    moved: Option<System<'s>>,
    /// Over all states, and over the reachable ones. After the verdict only the winner is left.
    wide: Option<Strategy<'s>>,
    exact: Option<Strategy<'s>>,
}

struct Strategy<'s> {
    space: Ordered<'s>,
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
            moved: None,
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
        let Explored { states, count } =
            self.explorations.first_with_states(&system, &initial, round)?;
        let Some((space, states)) = states else { return Ok(Counted::AtLeast(count)) };
        let system = system.again_in(space)?;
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
            self.system = Some(system);
            if matches!(outcome, Ok(Some(_))) {
                (self.system, self.moved) = (None, None);
            }
            outcome
        })
    }

    fn least_states(&self) -> u64 {
        self.least_states
    }

    fn examine(&self, effort: u64, work: &mut dyn FnMut(&dyn Paths) -> Result<()>) -> Result<()> {
        let winner = self.exact.as_ref().or(self.wide.as_ref()).ok_or(Error::Lost)?;
        let system =
            &System::new(self.engine.space, &self.request.slice())?.again_in(winner.space)?;
        winner.checker(system, &self.request).examine(effort, work)
    }
}

impl<'s> BddSearch<'s> {
    fn round(&mut self, system: &System<'s>) -> Result<Option<Verdict>> {
        let (request, effort) = (&self.request, effort(self.next_round));
        let wide = match &mut self.wide {
            Some(wide) => wide,
            none => none.insert(self.engine.strategy(system, request)?),
        };
        let Explored { states, count } =
            self.engine.explorations.after(system, &wide.universe.initial, self.next_round)?;
        self.least_states = count;
        if let Some((space, states)) = states
            && !self.exact.as_ref().is_some_and(|exact| exact.space.is(space))
        {
            let over_all = if space.is(wide.space) {
                wide.universe.clone()
            } else {
                self.engine.strategy(self.moved.insert(system.again_in(space)?), request)?.universe
            };
            self.exact =
                Some(Strategy::over(space, Universe { states, is_exact: true, ..over_all }));
        }
        let only_exact = request.query.has(Node::is_knowledge);
        let attempt = |strategy: &Strategy<'s>, effort| {
            let system =
                self.moved.as_ref().filter(|it| it.space.is(strategy.space)).unwrap_or(system);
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

impl<'s> Strategy<'s> {
    fn over(space: Ordered<'s>, universe: Universe<Set>) -> Self {
        Self { space, universe, values: Values::default() }
    }

    fn checker<'a>(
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
        Self { space, fair: Arc::default(), explorations: Explorations::default() }
    }

    /// Over every valuation in the cases, which is all that a backward search needs.
    fn strategy(&self, system: &System<'s>, request: &Request<'_>) -> Result<Strategy<'s>> {
        let model = self.space.model;
        let states = system.adopt(&system.space.set_of(&request.cases))?;
        let initial = system.initial()?.and(&states);
        let cases = system.count(&initial, |var| model.is_param(var))?;
        let has_one_start = cases == system.count(&initial, |_| true)?;
        let fair = match self.fair.get().filter(|(space, _)| space.is(system.space)) {
            _ if request.is_fair_everywhere => Some(states.clone()),
            fair => fair.map(|(_, fair)| system.adopt(fair)).transpose()?,
        };
        Ok(Strategy::over(
            system.space,
            Universe { initial, states, is_exact: false, fair, has_one_start },
        ))
    }

    fn verdict(
        &self,
        checker: &Checker<'_, System<'s>>,
        met: Vec<CaseSet>,
        effort: u64,
    ) -> Result<Verdict> {
        let (universe, fair) = (checker.universe, checker.fair_states()?);
        let is_fair_everywhere = fair.as_ref() == Some(&universe.states);
        fair.into_iter().for_each(|fair| _ = self.fair.set((checker.system.space, fair)));
        let (nodes, has_several_starts) = (checker.system.peak_nodes(), !universe.has_one_start);
        Ok(Verdict { met, effort, nodes, has_several_starts, is_fair_everywhere })
    }
}
