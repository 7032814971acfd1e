//! The states that satisfy each node of a query.

use std::cell::RefCell;

use agentc_rules::{AgentId, ExprId, Path};
use rustc_hash::FxHashMap;

use crate::query::modality::{Lengths, Position};
use crate::{CaseSet, Error, Forced, Limit, Node, NodeId, Query, Result, Run, Set, Step, Ticks};

/// The states over which formulas are evaluated. No tick leads out of them.
#[derive(Clone)]
pub struct Universe<S> {
    pub initial: S,
    pub states: S,
    /// Whether every one of them is reachable.
    pub is_exact: bool,
    /// Those from which a fair run starts, if that is known. It may be wrong about unreachable ones.
    pub fair: Option<S>,
    /// Whether each case has a single initial state.
    pub has_one_start: bool,
}

/// What is known of one query in one universe. It outlives an attempt that runs out of effort.
pub struct Values<S> {
    sets: RefCell<FxHashMap<(NodeId, Position), S>>,
    probes: RefCell<FxHashMap<NodeId, Probe<S>>>,
}

/// A breadth-first search for a goal, which leaves each case as soon as it is met there.
#[derive(Clone)]
struct Probe<S> {
    frontier: S,
    seen: S,
    met: S,
}

pub struct Checker<'a, T: Ticks> {
    pub system: &'a T,
    pub query: &'a Query<'a>,
    pub universe: &'a Universe<T::Set>,
    pub values: &'a Values<T::Set>,
}

impl<S> Default for Values<S> {
    fn default() -> Self {
        Self { sets: RefCell::default(), probes: RefCell::default() }
    }
}

/// The sets through which a modality's program passes on its way to the goal.
pub(crate) struct Stages<S> {
    pub lengths: Lengths,
    /// After each number of phases in the lead, the states that can still succeed. The last is at the cycle.
    pub lead: Vec<S>,
    /// After each number of phases in the cycle, the states that can succeed in this round.
    pub cycle: Vec<S>,
}

impl<T: Ticks> Checker<'_, T> {
    /// For each goal, the cases in which some initial state satisfies it.
    pub fn met(&self) -> Result<Vec<CaseSet>> {
        let met = |&goal: &NodeId| match self.query.node(goal) {
            Node::FaultsAtStart => self.system.cases_faulting_at_start(),
            _ => self.system.cases_of(&self.cases_with(goal, true)?),
        };
        self.query.goals().iter().map(met).collect()
    }

    /// The states from which a fair run starts, if the query's goal is just that none does.
    pub fn fair_states(&self) -> Result<Option<T::Set>> {
        match self.query.node(self.query.goals()[0]) {
            Node::Not(fair) if matches!(self.query.node(*fair), Node::Fair) => {
                self.value(*fair).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Every state of the cases in which some initial state gives the node this truth value.
    pub(crate) fn cases_with(&self, node: NodeId, truth: bool) -> Result<T::Set> {
        match (self.query.node(node), truth) {
            (Node::Labelled(_, inner), _) => self.cases_with(*inner, truth),
            (Node::Not(inner), _) => self.cases_with(*inner, !truth),
            (Node::Or(all), true) | (Node::And(all), false) => {
                self.union(all.iter().map(|&each| self.cases_with(each, truth)))
            }
            (Node::Until { stay: None, goal }, true) if self.is_explored_for(*goal) => {
                self.cases_reaching(*goal)
            }
            _ => self.system.whole_cases(&self.at_start(node, truth)?),
        }
    }

    /// The reachable states, or in an inexact universe all the states, that satisfy the node.
    pub fn value(&self, node: NodeId) -> Result<T::Set> {
        self.value_at(node, Position::TICK)
    }

    /// The initial states that give the node this truth value. It spares the backward search of an
    /// outermost `EF` where the reachable states settle it.
    pub(crate) fn at_start(&self, node: NodeId, truth: bool) -> Result<T::Set> {
        let initial = &self.universe.initial;
        let satisfying = match (self.query.node(node), truth) {
            (Node::Labelled(_, inner), _) => return self.at_start(*inner, truth),
            (Node::Not(inner), _) => return self.at_start(*inner, !truth),
            (Node::Or(all), true) | (Node::And(all), false) => {
                return self.union(all.iter().map(|&each| self.at_start(each, truth)));
            }
            (Node::Or(all), false) | (Node::And(all), true) => {
                return self.meet(initial, all, |each| self.at_start(each, truth));
            }
            (Node::Until { stay: None, goal }, _)
                if self.universe.has_one_start && self.is_explored_for(*goal) =>
            {
                self.cases_reaching(*goal)?
            }
            _ => self.value(node)?,
        };
        Ok(if truth { initial.and(&satisfying) } else { initial.minus(&satisfying) })
    }

    /// Searches forwards for the goal of each outermost `EF`. This finds a shallow counterexample in
    /// a model too deep for any fixpoint.
    pub fn probe(&self, node: NodeId) -> Result<()> {
        let goal = match self.query.node(node) {
            Node::Labelled(_, inner) | Node::Not(inner) => return self.probe(*inner),
            Node::And(all) | Node::Or(all) => return all.iter().try_for_each(|&a| self.probe(a)),
            Node::Until { stay: None, goal } => *goal,
            _ => return Ok(()),
        };
        let (system, initial, target) = (self.system, &self.universe.initial, self.value(goal)?);
        let start =
            || Probe { frontier: initial.clone(), seen: initial.clone(), met: system.none() };
        let mut probe = self.values.probes.borrow().get(&goal).cloned().unwrap_or_else(start);
        while !probe.frontier.is_empty() {
            let met = probe.met.or(&system.whole_cases(&probe.frontier.and(&target))?);
            let frontier =
                system.image(Step::Tick, &probe.frontier.minus(&met))?.minus(&probe.seen);
            probe = Probe { seen: probe.seen.or(&frontier), frontier, met };
            self.values.probes.borrow_mut().insert(goal, probe.clone());
        }
        Ok(())
    }

    fn is_explored_for(&self, goal: NodeId) -> bool {
        self.universe.is_exact
            || self.values.probes.borrow().get(&goal).is_some_and(|probe| probe.frontier.is_empty())
    }

    /// Only where the model [is explored](Self::is_explored_for).
    fn cases_reaching(&self, goal: NodeId) -> Result<T::Set> {
        let probed = self.values.probes.borrow().get(&goal).map(|probe| probe.met.clone());
        probed.map_or_else(|| self.system.whole_cases(&self.value(goal)?), Ok)
    }

    pub(crate) fn value_at(&self, node: NodeId, place: Position) -> Result<T::Set> {
        if let Some(known) = self.values.sets.borrow().get(&(node, place)) {
            return Ok(known.clone());
        }
        let value = self.compute(node, place)?;
        self.values.sets.borrow_mut().insert((node, place), value.clone());
        Ok(value)
    }

    fn compute(&self, node: NodeId, place: Position) -> Result<T::Set> {
        let system = self.system;
        let states = &self.states_at(place);
        Ok(match self.query.node(node) {
            Node::Condition(expr, _) => system.condition(*expr)?.and(states),
            Node::Labelled(_, inner) => self.value_at(*inner, place)?,
            Node::Not(inner) => states.minus(&self.value_at(*inner, place)?),
            Node::And(all) => self.meet(states, all, |each| self.value_at(each, place))?,
            Node::Or(all) => self.union(all.iter().map(|&each| self.value_at(each, place)))?,
            Node::Possibly(path, goal) => self.stages(path, *goal, place)?.lead.swap_remove(0),
            _ if place != Position::TICK => return Err(Limit::BetweenTicks.into()),
            Node::FaultsAtStart => return Err(Error::Lost),
            Node::Faulting => system.faulting()?.and(states),
            Node::Fair => match &self.universe.fair {
                Some(fair) => fair.and(states),
                None => system.endless(states, None)?,
            },
            Node::Next(goal) => self.before(&self.value(*goal)?, states)?,
            Node::Until { stay, goal } => {
                let goal = self.value(*goal)?;
                if goal.is_empty() || goal == *states {
                    return Ok(goal);
                }
                system.backward(&goal, &self.staying(*stay)?)?
            }
            Node::Always(stay) => system.endless(&self.value(*stay)?, None)?,
            Node::Within(ticks, goal) => {
                let grow = |set: &T::Set| Ok(set.or(&self.before(set, states)?));
                repeat(self.value(*goal)?, *ticks, grow)?
            }
            Node::Throughout { ticks, stay, last } => {
                let stay = self.value(*stay)?;
                repeat(self.value(*last)?, *ticks, |set| self.before(set, &stay))?
            }
            Node::Run(formula) => {
                system.endless(states, Some(Run { formula, value: &|node| self.value(node) }))?
            }
            Node::Matches(view, inner) => system.alike(&self.value(*inner)?, view)?.and(states),
            Node::Can(views, forced) => self.can(views, *forced)?,
            Node::Alike(agents, inner) => self.alike(agents, &self.value(*inner)?)?,
            Node::Chained(agents, inner) => repeat(self.value(*inner)?, u32::MAX, |set| {
                agents.iter().try_fold(set.clone(), |set, agent| self.alike(&[*agent], &set))
            })?,
        })
    }

    fn can(&self, views: &[Vec<ExprId>], forced: Forced) -> Result<T::Set> {
        let (states, none) = (&self.universe.states, self.system.none());
        let some = |set: &T::Set, view| self.system.alike(set, view).map(|it| it.and(states));
        let force = |set: T::Set| -> Result<T::Set> {
            views.chunks(2).rev().try_fold(set, |set, pair| {
                some(&states.minus(&some(&states.minus(&set), &pair[1])?), &pair[0])
            })
        };
        let surely_into = |set: &T::Set, within: &T::Set| {
            self.before(&states.minus(set), within).map(|it| within.minus(&it))
        };
        let (stay, goal, start) = match forced {
            Forced::Next(p) => return force(surely_into(&force(self.value(p)?)?, states)?),
            Forced::Always(p) => (self.value(p)?, none, states.clone()),
            Forced::Until(p, q) => (self.value(p)?, self.value(q)?, none),
        };
        repeat(start, u32::MAX, |won| force(goal.or(&surely_into(won, &stay)?)))
    }

    pub(crate) fn staying(&self, stay: Option<NodeId>) -> Result<T::Set> {
        stay.map_or_else(|| Ok(self.universe.states.clone()), |stay| self.value(stay))
    }

    /// The states of `within` that have a next tick in the set.
    pub(crate) fn before(&self, set: &T::Set, within: &T::Set) -> Result<T::Set> {
        self.system.preimage(Step::Tick, set, within)
    }

    /// The ticks that these agents together cannot tell from one of the set. The universe must be exact.
    pub(crate) fn alike(&self, agents: &[AgentId], set: &T::Set) -> Result<T::Set> {
        let views = agents.iter().flat_map(|&agent| &self.query.model[agent].view);
        let view: Vec<ExprId> = views.copied().collect();
        Ok(self.system.alike(set, &view)?.and(&self.universe.states))
    }

    pub(crate) fn stages(
        &self,
        path: &Path,
        goal: NodeId,
        start: Position,
    ) -> Result<Stages<T::Set>> {
        let lengths = Lengths::of(path, start)?;
        let cycle = self.unwind(&lengths.cycle, goal, Position::TICK, self.system.none())?;
        let states = &self.universe.states;
        let at_cycle = match lengths.cycle.len() / 3 {
            0 => self.system.none(),
            1 => self.system.backward(&cycle[0], states)?,
            ticks => repeat(cycle[0].clone(), u32::MAX, |set| {
                Ok(set.or(&repeat(set.clone(), ticks as u32, |set| self.before(set, states))?))
            })?,
        };
        let lead = self.unwind(&lengths.lead, goal, start, at_cycle)?;
        Ok(Stages { lengths, lead, cycle })
    }

    /// For each number of phases, the states that meet the goal at a later stop, or `last` after them all.
    fn unwind(
        &self,
        stops: &[bool],
        goal: NodeId,
        start: Position,
        last: T::Set,
    ) -> Result<Vec<T::Set>> {
        let mut sets = vec![last; stops.len() + 1];
        for (length, &may_stop) in stops.iter().enumerate().rev() {
            let place = start.after(length);
            let mut set = sets[length + 1].clone();
            if !set.is_empty() {
                set = self.system.preimage(
                    Step::Phase(place.next_phase()),
                    &set,
                    &self.states_at(place),
                )?;
            }
            sets[length] = if may_stop { set.or(&self.value_at(goal, place)?) } else { set };
        }
        Ok(sets)
    }

    fn states_at(&self, place: Position) -> T::Set {
        if place == Position::TICK { self.universe.states.clone() } else { self.system.all() }
    }

    fn union(&self, mut sets: impl Iterator<Item = Result<T::Set>>) -> Result<T::Set> {
        sets.try_fold(self.system.none(), |all, set| Ok(all.or(&set?)))
    }

    /// Leaves the later nodes unevaluated once nothing is left.
    fn meet(
        &self,
        whole: &T::Set,
        nodes: &[NodeId],
        value: impl Fn(NodeId) -> Result<T::Set>,
    ) -> Result<T::Set> {
        nodes.iter().try_fold(whole.clone(), |all, &node| {
            Ok(if all.is_empty() { all } else { all.and(&value(node)?) })
        })
    }
}

/// Applies a step so many times, or until it changes nothing.
fn repeat<S: Set>(mut set: S, times: u32, step: impl Fn(&S) -> Result<S>) -> Result<S> {
    for _ in 0..times {
        let next = step(&set)?;
        if next == set {
            break;
        }
        set = next;
    }
    Ok(set)
}
