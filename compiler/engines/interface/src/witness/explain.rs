//! Follows a formula down to the run that shows its value.
//!
//! One run can show one existential operator after another, as in `EF (p and EG q)`. Where a formula
//! needs several runs at once, the first is shown and the rest are named in remarks.

use std::cell::Cell;

use agentc_rules::{AgentId, Path};

use super::facts::Fact;
use super::replay::Replay;
use super::{LONGEST, Remark, Subject, Witness};
use crate::query::modality::Position;
use crate::{Allowance, Checker, Error, Limit, Move, Node, NodeId, Result, Run, Set, Step, Ticks};

pub(super) struct Explainer<'a, T: Ticks> {
    checker: &'a Checker<'a, T>,
    case: &'a Case<'a, T::Set>,
    allowance: Allowance,
    /// The end of the walk. Before the first move it is every initial state that may begin it.
    here: T::Set,
    moves: Vec<Move<T::Point>>,
    ending: Ending<T::Point>,
    /// In the order of the walk.
    claims: Vec<Claim>,
    /// Whether the first claim only restates the question, which is worth saying if nothing else is.
    restates: bool,
    related: Vec<(String, Witness)>,
}

pub(super) struct Case<'a, S> {
    pub values: &'a [i64],
    pub states: S,
}

enum Ending<P> {
    Open,
    Fault,
    /// With the node that holds all along it.
    Loop(Vec<Move<P>>, Option<NodeId>),
}

/// What the walk shows after the move at this position.
struct Claim {
    position: usize,
    fact: Fact,
}

impl<'a, T: Ticks> Explainer<'a, T> {
    pub fn new(
        checker: &'a Checker<'a, T>,
        here: T::Set,
        case: &'a Case<'a, T::Set>,
        effort: u64,
    ) -> Self {
        let (moves, claims, restates, related) = Default::default();
        let (ending, allowance) = (Ending::Open, Allowance { effort, detoured: Cell::default() });
        Self { checker, case, allowance, here, moves, ending, claims, restates, related }
    }

    /// Extends the walk to show that the node has this value at its present end.
    pub fn explain(&mut self, node: NodeId, truth: bool, place: Position) -> Result<()> {
        let checker = self.checker;
        let states = &checker.universe.states;
        match (checker.query.node(node), truth) {
            (Node::Condition(..), _) => self.claim(Fact::Value(node, truth)),
            (Node::Labelled(_, inner), _) => {
                self.restates |= self.moves.is_empty()
                    && self.claims.is_empty()
                    && self.needs_a_run(node, truth);
                self.claim(Fact::Value(node, truth));
                self.explain(*inner, truth, place)?;
            }
            (Node::Not(inner), _) => self.explain(*inner, !truth, place)?,
            (Node::Or(all), true) | (Node::And(all), false) => {
                self.explain_one(all, truth, place)?
            }
            (Node::Or(all), false) | (Node::And(all), true) => {
                self.explain_all(all, truth, place)?
            }
            (Node::Until { stay: None, goal }, false) => {
                self.say_of(
                    *goal,
                    "no run from here makes this true",
                    "no run from here makes this false",
                );
            }
            (Node::Fair, false) => {
                self.claim(Fact::Said("no fair run starts here".to_owned(), None))
            }
            (Node::Fair | Node::FaultsAtStart | Node::Matches(..) | Node::Can(..), true)
            | (_, false) => {}
            (Node::Faulting, true) => self.ending = Ending::Fault,
            (Node::Next(goal), true) => {
                self.step(Step::Tick, &checker.value(*goal)?)?;
                self.explain(*goal, true, place)?;
            }
            (Node::Until { stay, goal }, true) => {
                self.go_to(&checker.staying(*stay)?, &checker.value(*goal)?)?;
                self.explain(*goal, true, place)?;
            }
            (Node::Within(ticks, goal), true) => {
                let grow = |set: &T::Set| Ok(set.or(&checker.before(set, states)?));
                let rings = self.rings(checker.value(*goal)?, 1, *ticks as usize, grow)?;
                rings.iter().rev().skip(1).try_for_each(|ring| self.step(Step::Tick, ring))?;
                self.explain(*goal, true, place)?;
            }
            (Node::Throughout { ticks, stay, last }, true) => self.stay(*ticks, *stay, *last)?,
            (Node::Always(stay), true) => {
                self.say_of(*stay, "true from here on, for ever", "never true from here on");
                self.go_round(None, &checker.value(*stay)?, Some(*stay))?;
            }
            (Node::Run(formula), true) => {
                self.go_round(
                    Some(Run { formula, value: &|node| checker.value(node) }),
                    states,
                    None,
                )?;
            }
            (Node::Possibly(path, goal), true) => self.follow(path, *goal, place)?,
            (Node::Alike(agents, inner), true) => {
                self.settle()?;
                let others = checker.alike(agents, &self.here)?.and(&checker.value(*inner)?);
                self.relate(agents, &self.here.clone(), &others, Some(*inner))?;
            }
            (Node::Chained(agents, inner), true) => self.chain(agents, *inner)?,
        }
        Ok(())
    }

    pub fn go_to(&mut self, within: &T::Set, target: &T::Set) -> Result<()> {
        let [within, target] = [within, target].map(|set| set.and(&self.case.states));
        let way = self.checker.system.route(&self.here, &within, &target, &self.allowance)?;
        self.extend(way.ok_or(Error::Lost)?);
        Ok(())
    }

    /// Replays the walk, and confirms and words its claims.
    pub fn finish(mut self) -> Result<Witness> {
        self.settle()?;
        let mut replay = Replay::new(self.checker.system, self.case.values);
        let mut remarks: Vec<Remark> = Vec::new();
        let mut claims = self.claims.iter().peekable();
        for (position, next) in self.moves.iter().enumerate() {
            replay.take(next)?;
            while let Some(claim) = claims.next_if(|claim| claim.position == position) {
                let tick = replay.tick();
                if let Some((text, span)) = self.checker.query.confirm(&claim.fact, &replay)?
                    && !remarks.iter().any(|said| said.tick == tick && said.text == text)
                {
                    remarks.push(Remark { tick, text, span });
                }
            }
        }
        match &self.ending {
            Ending::Open => {}
            Ending::Fault => replay.fault(Step::Tick)?,
            Ending::Loop(cycle, stay) => replay.go_round(cycle, |replay| {
                let plain = stay.and_then(|stay| self.checker.query.plain(stay, true));
                plain.map_or(Ok(()), |(node, truth)| {
                    self.checker.query.confirm(&Fact::Value(node, truth), replay).map(drop)
                })
            })?,
        }
        if self.restates && remarks.len() > 1 {
            remarks.remove(0);
        }
        let mut witness = Witness { remarks, related: self.related, ..replay.finish() };
        witness.shows_phases = self.checker.query.has(|node| matches!(node, Node::Possibly(..)));
        witness.subject = Subject::of(self.checker.query);
        if self.allowance.detoured.get() {
            let note =
                "This run may not be the shortest: the search for that one passed its budget.";
            witness.notes.push(note.to_owned());
        }
        Ok(witness)
    }

    fn explain_one(&mut self, all: &[NodeId], truth: bool, place: Position) -> Result<()> {
        for &node in all {
            let narrowed = if self.moves.is_empty() {
                self.here.and(&self.checker.at_start(node, truth)?)
            } else if truth {
                self.here.and(&self.checker.value_at(node, place)?)
            } else {
                self.here.minus(&self.checker.value_at(node, place)?)
            };
            if !narrowed.is_empty() {
                self.here = narrowed;
                return self.explain(node, truth, place);
            }
        }
        Err(Error::Lost)
    }

    fn explain_all(&mut self, all: &[NodeId], truth: bool, place: Position) -> Result<()> {
        let shown = all.iter().copied().find(|&node| self.needs_a_run(node, truth));
        for &node in all.iter().filter(|&&node| Some(node) != shown) {
            if !self.needs_a_run(node, truth) {
                self.explain(node, truth, place)?;
            } else if let Some((node, truth)) = self.checker.query.plain(node, truth) {
                self.claim(Fact::Value(node, truth));
            }
        }
        shown.map_or(Ok(()), |node| self.explain(node, truth, place))
    }

    fn needs_a_run(&self, node: NodeId, truth: bool) -> bool {
        match self.checker.query.node(node) {
            Node::Labelled(_, inner) => self.needs_a_run(*inner, truth),
            Node::Not(inner) => self.needs_a_run(*inner, !truth),
            Node::And(all) | Node::Or(all) => all.iter().any(|&each| self.needs_a_run(each, truth)),
            Node::Condition(..)
            | Node::Fair
            | Node::Alike(..)
            | Node::Chained(..)
            | Node::Matches(..)
            | Node::Can(..) => false,
            Node::FaultsAtStart
            | Node::Faulting
            | Node::Next(_)
            | Node::Until { .. }
            | Node::Always(_)
            | Node::Within(..)
            | Node::Throughout { .. }
            | Node::Run(_)
            | Node::Possibly(..) => truth,
        }
    }

    fn stay(&mut self, ticks: u32, stay: NodeId, last: NodeId) -> Result<()> {
        let (checker, ticks) = (self.checker, ticks as usize);
        if ticks > LONGEST {
            return Err(Limit::RunLength.into());
        }
        let span =
            format!("here and in the next {ticks} tick{}", if ticks == 1 { "" } else { "s" });
        self.say_of(stay, &format!("true {span}"), &format!("false {span}"));
        let within = checker.value(stay)?;
        let mut rings = vec![checker.value(last)?];
        for left in 1..ticks {
            let settled = left > 1 && rings[left - 1] == rings[left - 2];
            let last = &rings[left - 1];
            rings.push(if settled { last.clone() } else { checker.before(last, &within)? });
        }
        rings.iter().take(ticks).rev().try_for_each(|ring| self.step(Step::Tick, ring))
    }

    fn go_round(
        &mut self,
        run: Option<Run<'_, T::Set>>,
        within: &T::Set,
        stay: Option<NodeId>,
    ) -> Result<()> {
        let within = within.and(&self.case.states);
        let found = self.checker.system.lasso(&self.here, &within, run, &self.allowance)?;
        self.extend(found.stem);
        self.ending = Ending::Loop(found.cycle, stay);
        Ok(())
    }

    /// Steps through the program of a modality to a stop at which the goal holds.
    fn follow(&mut self, path: &Path, goal: NodeId, start: Position) -> Result<()> {
        let checker = self.checker;
        let stages = checker.stages(path, goal, start)?;
        if self.follow_stretch(&stages.lengths.lead, &stages.lead, goal, start)? {
            return Ok(());
        }
        let states = &checker.universe.states;
        match stages.lengths.cycle.len() / 3 {
            1 => self.go_to(states, &stages.cycle[0])?,
            ticks => {
                let earlier = |set: &T::Set| checker.before(set, states);
                let rings = self.rings(stages.cycle[0].clone(), ticks.max(1), LONGEST, earlier)?;
                rings.iter().rev().skip(1).try_for_each(|ring| self.step(Step::Tick, ring))?;
            }
        }
        let stopped =
            self.follow_stretch(&stages.lengths.cycle, &stages.cycle, goal, Position::TICK)?;
        if stopped { Ok(()) } else { Err(Error::Lost) }
    }

    /// Whether it came to the goal, rather than to the end of the stretch.
    fn follow_stretch(
        &mut self,
        stops: &[bool],
        sets: &[T::Set],
        goal: NodeId,
        start: Position,
    ) -> Result<bool> {
        for (length, &may_stop) in stops.iter().enumerate() {
            let place = start.after(length);
            if may_stop {
                let arrived = self.here.and(&self.checker.value_at(goal, place)?);
                if !arrived.is_empty() {
                    self.here = arrived;
                    return self.explain(goal, true, place).map(|()| true);
                }
            }
            self.step(Step::Phase(place.next_phase()), &sets[length + 1])?;
        }
        Ok(false)
    }

    /// Shows a shortest chain of ticks, each alike to the last for some agent, that ends in the node.
    fn chain(&mut self, agents: &[AgentId], inner: NodeId) -> Result<()> {
        let checker = self.checker;
        self.settle()?;
        let widen = |set: &T::Set| {
            agents
                .iter()
                .try_fold(set.clone(), |all, agent| Ok(all.or(&checker.alike(&[*agent], set)?)))
        };
        let rings = self.rings(checker.value(inner)?.and(&self.case.states), 1, LONGEST, widen)?;
        if rings.len() == 1 && !self.needs_a_run(inner, true) {
            return self.explain(inner, true, Position::TICK);
        }
        let mut link = self.here.clone();
        for (left, ring) in rings.iter().enumerate().rev().skip(1) {
            let mut confused = None;
            for agent in agents {
                let others = checker.alike(&[*agent], &link)?.and(ring);
                if !others.is_empty() {
                    confused = Some((*agent, others));
                    break;
                }
            }
            let (agent, others) = confused.ok_or(Error::Lost)?;
            link = self.relate(&[agent], &link, &others, (left == 0).then_some(inner))?;
        }
        Ok(())
    }

    /// Adds a run to one of the `others`, which the agents cannot tell from `tick`, and gives that one.
    fn relate(
        &mut self,
        agents: &[AgentId],
        tick: &T::Set,
        others: &T::Set,
        inner: Option<NodeId>,
    ) -> Result<T::Set> {
        let checker = self.checker;
        if let Some(inner) = inner.filter(|&inner| !self.needs_a_run(inner, true))
            && *others == self.here
        {
            self.explain(inner, true, Position::TICK)?;
            return Ok(others.clone());
        }
        let different = others.minus(tick);
        let start = checker.universe.initial.and(&self.case.states);
        let mut other = Explainer::new(checker, start, self.case, self.allowance.effort);
        other.go_to(
            &checker.universe.states,
            if different.is_empty() { others } else { &different },
        )?;
        let (end, there) = (other.here.clone(), other.tick());
        inner.map_or(Ok(()), |inner| other.explain(inner, true, Position::TICK))?;
        let names: Vec<&str> =
            agents.iter().map(|&agent| checker.query.model[agent].name.as_str()).collect();
        let who = names.join(" and ") + if names.len() > 1 { " together" } else { "" };
        let compared = if *tick == self.here {
            format!("tick {} of the enclosing run", self.tick())
        } else {
            "the last tick of the run before".to_owned()
        };
        let title = format!("{who} cannot tell tick {there} of this run from {compared}");
        self.related.push((title, other.finish()?));
        Ok(end)
    }

    /// Grows a set at most so many times, until after a whole number of rounds it meets the end of the
    /// walk, which is narrowed to it.
    fn rings(
        &mut self,
        first: T::Set,
        round: usize,
        most: usize,
        grow: impl Fn(&T::Set) -> Result<T::Set>,
    ) -> Result<Vec<T::Set>> {
        let mut rings = vec![first];
        for steps in 0..=most.min(LONGEST) {
            if steps % round == 0 && rings[steps].intersects(&self.here) {
                self.here = self.here.and(&rings[steps]);
                return Ok(rings);
            }
            rings.push(grow(&rings[steps])?);
        }
        Err(Limit::RunLength.into())
    }

    fn step(&mut self, step: Step, into: &T::Set) -> Result<()> {
        let system = self.checker.system;
        let to = system.point(&system.image(step, &self.here)?.and(into)).ok_or(Error::Lost)?;
        if self.moves.is_empty() {
            self.here = system.preimage(step, &system.singleton(&to), &self.here)?;
            self.settle()?;
        }
        self.here = system.singleton(&to);
        self.moves.push(Move { step, to });
        Ok(())
    }

    /// Picks the initial state, if that is still open.
    fn settle(&mut self) -> Result<()> {
        if self.moves.is_empty() {
            self.extend(vec![self.checker.system.point(&self.here).ok_or(Error::Lost)?]);
        }
        Ok(())
    }

    /// Appends a way that starts at the end of the walk.
    fn extend(&mut self, way: Vec<T::Point>) {
        let known = usize::from(!self.moves.is_empty());
        if let Some(end) = way.last().filter(|_| way.len() > known) {
            self.here = self.checker.system.singleton(end);
        }
        for to in way.into_iter().skip(known) {
            self.moves.push(Move {
                step: if self.moves.is_empty() { Step::First } else { Step::Tick },
                to,
            });
        }
    }

    fn tick(&self) -> usize {
        let begins_a_tick = |each: &&Move<T::Point>| {
            matches!(
                each.step,
                Step::Tick | Step::Serving(_) | Step::Phase(agentc_rules::Phase::Act)
            )
        };
        self.moves.iter().filter(begins_a_tick).count()
    }

    fn claim(&mut self, fact: Fact) {
        self.claims.push(Claim { position: self.moves.len().saturating_sub(1), fact });
    }

    /// Remarks on a node in the user's words, with one opening if it stands for them and another if
    /// for their negation.
    fn say_of(&mut self, node: NodeId, affirmed: &str, denied: &str) {
        if let Some((node, truth)) = self.checker.query.plain(node, true)
            && let Some((text, span)) = self.checker.query.words(node)
        {
            self.claim(Fact::Said(
                format!("{}: {text}", if truth { affirmed } else { denied }),
                Some(span),
            ));
        }
    }
}
