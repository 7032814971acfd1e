//! The states that satisfy each node of a query.

use std::cell::RefCell;

use agentc_rules::{AgentId, ExprId, Path};
use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::modality::{Lengths, Place};
use super::query::{Node, NodeId, Query};
use super::tableau::{RunFormula, Tableau};
use crate::{Error, Result, Set, Step, System};

/// The states over which formulas are evaluated. No tick leads out of them.
#[derive(Clone)]
pub(super) struct Universe {
    pub initial: Set,
    pub states: Set,
    /// Whether every one of them is reachable.
    pub is_exact: bool,
    /// Those from which a fair run starts, if that is known. It may be wrong about unreachable ones.
    pub fair: Option<Set>,
    /// Whether each case has a single initial state.
    pub has_one_start: bool,
}

/// What is known of one query in one universe. It outlives an attempt that runs out of effort.
#[derive(Default)]
pub(super) struct Values {
    sets: RefCell<FxHashMap<(NodeId, Place), Set>>,
    probes: RefCell<FxHashMap<NodeId, Probe>>,
}

/// A breadth-first search for a goal, which leaves each case as soon as it is met there.
#[derive(Clone)]
struct Probe {
    frontier: Set,
    seen: Set,
    met: Set,
}

#[derive(Clone, Copy)]
pub struct Checker<'a, 's> {
    pub system: &'a System<'s>,
    pub(super) query: &'a Query<'a>,
    pub(super) universe: &'a Universe,
    pub(super) values: &'a Values,
}

/// The sets through which a modality's program passes on its way to the goal.
pub(super) struct Stages {
    pub lengths: Lengths,
    /// After each number of phases in the lead, the states that can still succeed. The last is at the cycle.
    pub lead: Vec<Set>,
    /// After each number of phases in the cycle, the states that can succeed in this round.
    pub cycle: Vec<Set>,
}

impl<'a, 's> Checker<'a, 's> {
    /// The cases in which some initial state gives the node this truth value.
    pub fn cases_with(&self, node: NodeId, truth: bool) -> Result<Set> {
        match (self.query.node(node), truth) {
            (Node::Labelled(_, inner), _) => self.cases_with(*inner, truth),
            (Node::Not(inner), _) => self.cases_with(*inner, !truth),
            (Node::Or(all), true) | (Node::And(all), false) => {
                self.union(all.iter().map(|&each| self.cases_with(each, truth)))
            }
            (Node::Until { stay: None, goal }, true) if self.is_explored_for(*goal) => {
                self.cases_reaching(*goal)
            }
            _ => self.system.cases(&self.at_start(node, truth)?),
        }
    }

    /// The reachable states, or in an inexact universe all the states, that satisfy the node.
    pub(super) fn value(&self, node: NodeId) -> Result<Set> {
        self.value_at(node, Place::TICK)
    }

    /// The initial states that give the node this truth value. It spares the backward search of an
    /// outermost `EF` where the reachable states settle it.
    pub(super) fn at_start(&self, node: NodeId, truth: bool) -> Result<Set> {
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
    pub(super) fn probe(&self, node: NodeId) -> Result<()> {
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
            let met = probe.met.or(&system.cases(&probe.frontier.and(&target))?);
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
    fn cases_reaching(&self, goal: NodeId) -> Result<Set> {
        let probed = self.values.probes.borrow().get(&goal).map(|probe| probe.met.clone());
        probed.map_or_else(|| self.system.cases(&self.value(goal)?), Ok)
    }

    pub(super) fn value_at(&self, node: NodeId, place: Place) -> Result<Set> {
        if let Some(known) = self.values.sets.borrow().get(&(node, place)) {
            return Ok(known.clone());
        }
        let value = self.compute(node, place)?;
        self.values.sets.borrow_mut().insert((node, place), value.clone());
        Ok(value)
    }

    fn compute(&self, node: NodeId, place: Place) -> Result<Set> {
        let system = self.system;
        let states = &self.states_at(place);
        Ok(match self.query.node(node) {
            Node::Condition(expr, _) => system.condition(*expr)?.and(states),
            Node::Labelled(_, inner) => self.value_at(*inner, place)?,
            Node::Not(inner) => states.minus(&self.value_at(*inner, place)?),
            Node::And(all) => self.meet(states, all, |each| self.value_at(each, place))?,
            Node::Or(all) => self.union(all.iter().map(|&each| self.value_at(each, place)))?,
            Node::Possibly(path, goal) => self.stages(path, *goal, place)?.lead.swap_remove(0),
            _ if place != Place::TICK => {
                return Err(Error::TooLarge("only conditions and modalities hold between ticks"));
            }
            Node::Faulting => system.faulting(Step::Tick)?.and(states),
            Node::Fair => match &self.universe.fair {
                Some(fair) => fair.and(states),
                None => self.graph().always(states)?,
            },
            Node::Next(goal) => self.before(&self.value(*goal)?, states)?,
            Node::Until { stay, goal } => {
                let goal = self.value(*goal)?;
                if goal.is_empty() || goal == *states {
                    return Ok(goal);
                }
                system.backward(&goal, &self.staying(*stay)?)?
            }
            Node::Always(stay) => self.graph().always(&self.value(*stay)?)?,
            Node::Within(ticks, goal) => {
                let grow = |set: &Set| Ok(set.or(&self.before(set, states)?));
                repeat(self.value(*goal)?, *ticks, grow)?
            }
            Node::Throughout { ticks, stay, last } => {
                let stay = self.value(*stay)?;
                repeat(self.value(*last)?, *ticks, |set| self.before(set, &stay))?
            }
            Node::Run(run) => {
                let tableau = self.tableau(run)?;
                let fair = Graph { system, tableau: Some(&tableau) }.always(states)?;
                system.project(&fair.and(&tableau.claims), |_| true)?
            }
            Node::Alike(agents, inner) => self.alike(agents, &self.value(*inner)?)?,
            Node::Chained(agents, inner) => repeat(self.value(*inner)?, u32::MAX, |set| {
                agents.iter().try_fold(set.clone(), |set, agent| self.alike(&[*agent], &set))
            })?,
        })
    }

    pub(super) fn graph(&self) -> Graph<'a, 's> {
        Graph { system: self.system, tableau: None }
    }

    pub(super) fn tableau(&self, run: &RunFormula) -> Result<Tableau> {
        Tableau::new(self.system, run, &|node| self.value(node))
    }

    pub(super) fn staying(&self, stay: Option<NodeId>) -> Result<Set> {
        stay.map_or_else(|| Ok(self.universe.states.clone()), |stay| self.value(stay))
    }

    /// The states of `within` that have a next tick in the set.
    pub(super) fn before(&self, set: &Set, within: &Set) -> Result<Set> {
        self.system.preimage_within(Step::Tick, set, within)
    }

    /// The reachable ticks that these agents together cannot tell from one of the set.
    pub(super) fn alike(&self, agents: &[AgentId], set: &Set) -> Result<Set> {
        if !self.universe.is_exact {
            return Err(Error::TooLarge("knowledge needs the reachable states"));
        }
        let views = agents.iter().flat_map(|&agent| &self.query.model[agent].view);
        let view: Vec<ExprId> = views.copied().collect();
        Ok(self.system.alike(set, &view)?.and(&self.universe.states))
    }

    pub(super) fn stages(&self, path: &Path, goal: NodeId, start: Place) -> Result<Stages> {
        let lengths = Lengths::of(path, start)?;
        let cycle = self.unwind(&lengths.cycle, goal, Place::TICK, self.system.none())?;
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
    fn unwind(&self, stops: &[bool], goal: NodeId, start: Place, last: Set) -> Result<Vec<Set>> {
        let mut sets = vec![last; stops.len() + 1];
        for (length, &may_stop) in stops.iter().enumerate().rev() {
            let place = start.after(length);
            let mut set = sets[length + 1].clone();
            if !set.is_empty() {
                set = self.system.preimage(Step::Phase(place.next_phase()), &set)?;
                set = set.and(&self.states_at(place));
            }
            sets[length] = if may_stop { set.or(&self.value_at(goal, place)?) } else { set };
        }
        Ok(sets)
    }

    fn states_at(&self, place: Place) -> Set {
        if place == Place::TICK { self.universe.states.clone() } else { self.system.all() }
    }

    fn union(&self, mut sets: impl Iterator<Item = Result<Set>>) -> Result<Set> {
        sets.try_fold(self.system.none(), |all, set| Ok(all.or(&set?)))
    }

    /// Leaves the later nodes unevaluated once nothing is left.
    fn meet(
        &self,
        whole: &Set,
        nodes: &[NodeId],
        value: impl Fn(NodeId) -> Result<Set>,
    ) -> Result<Set> {
        nodes.iter().try_fold(whole.clone(), |all, &node| {
            Ok(if all.is_empty() { all } else { all.and(&value(node)?) })
        })
    }
}

/// Applies a step so many times, or until it changes nothing.
fn repeat(mut set: Set, times: u32, step: impl Fn(&Set) -> Result<Set>) -> Result<Set> {
    for _ in 0..times {
        let next = step(&set)?;
        if next == set {
            break;
        }
        set = next;
    }
    Ok(set)
}
