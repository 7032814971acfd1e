//! A query on one run of a given length, which may end in a loop.
//!
//! Each node gets a literal for each tick, which implies that the node holds there. A fixpoint takes two
//! passes, of which the first gives its value at the start of the loop (Latvala, Biere, Heljanko and
//! Junttila, 2004). Tick `t` is in the latches of step `t + 1`.

use agentc_engine::{Limit, Ltl, Node, NodeId, Problem, Request, Result};
use agentc_rules::ExprId;
use rustc_hash::FxHashMap;

use crate::aig::{Aig, Lit};
use crate::circuit::Circuit;
use crate::unrolling::Unrolling;

/// For each tick.
type Values = Vec<Lit>;

pub(crate) struct Lasso<'a> {
    problem: &'a Problem<'a>,
    request: &'a Request<'a>,
    circuit: &'a mut Circuit,
    unrolling: &'a mut Unrolling,
    ticks: usize,
    /// Whether each tick is the one that follows the last. At most one is, and then the loop is fair.
    entries: Values,
    known: FxHashMap<(NodeId, bool), Values>,
}

impl<'a> Lasso<'a> {
    /// That the goal holds at tick 0 of a run of so many ticks.
    pub fn encode(
        problem: &'a Problem<'a>,
        request: &'a Request<'a>,
        circuit: &'a mut Circuit,
        unrolling: &'a mut Unrolling,
        goal: NodeId,
        ticks: usize,
    ) -> Result<Lit> {
        let (known, entries) = (FxHashMap::default(), vec![Lit::FALSE; ticks]);
        let mut lasso = Self { problem, request, circuit, unrolling, ticks, entries, known };
        if needs_a_loop(request) {
            lasso.close()?;
        }
        Ok(lasso.node(goal, true)?[0])
    }

    fn aig(&mut self) -> &mut Aig {
        &mut self.unrolling.aig
    }

    fn along(&mut self, lit: Lit) -> Values {
        (1..=self.ticks).map(|step| self.unrolling.at(self.circuit, step, lit)).collect()
    }

    fn close(&mut self) -> Result<()> {
        let variables = self.problem.variables(&self.request.slice(), || Ok(Vec::new()))?;
        let latches: Vec<Lit> =
            variables.iter().flat_map(|var| self.circuit.bits[var.index()].clone()).collect();
        let mut state = |step| {
            Vec::from_iter(latches.iter().map(|&it| self.unrolling.at(self.circuit, step, it)))
        };
        let mut states: Vec<_> = (1..=self.ticks + 1).map(&mut state).collect();
        let (after, aig) = (states.pop().unwrap_or_default(), &mut self.unrolling.aig);
        let (mut inside, mut has_entered) = (Values::new(), Lit::FALSE);
        for (entry, state) in self.entries.iter_mut().zip(&states) {
            let ways = [aig.leaf(), !has_entered, aig.equal(state, &after)];
            *entry = aig.all(ways);
            has_entered = aig.or(has_entered, *entry);
            inside.push(has_entered);
        }
        let mut demands = Vec::new();
        if self.request.reads_fairness() {
            for fairness in &self.problem.model.fairness {
                let both = self.circuit.conditions(
                    self.problem,
                    &[fairness.when.unwrap_or(ExprId::TRUE), fairness.holds],
                )?;
                let [when, then] =
                    [both[0], both[1]].map(|condition| self.recurs(condition, &inside));
                demands.push(self.aig().or(!when, then));
            }
            for (_, starved) in self.circuit.starved.clone() {
                demands.push(self.recurs(!starved, &inside));
            }
        }
        let is_fair = self.aig().all(demands);
        self.entries = self.both(&self.entries.clone(), &vec![is_fair; self.ticks]);
        Ok(())
    }

    fn recurs(&mut self, lit: Lit, inside: &[Lit]) -> Lit {
        let values = self.along(lit);
        let seen = self.both(&values, inside);
        self.aig().any(seen)
    }

    fn both(&mut self, a: &[Lit], b: &[Lit]) -> Values {
        a.iter().zip(b).map(|(&a, &b)| self.aig().and(a, b)).collect()
    }

    fn join(&mut self, is_and: bool, all: &[Values]) -> Values {
        let ticks = 0..self.ticks;
        ticks
            .map(|tick| self.aig().all(all.iter().map(|each| each[tick].is(is_and))).is(is_and))
            .collect()
    }

    /// At the tick after the last.
    fn beyond(&mut self, values: &[Lit]) -> Lit {
        let ways = self.both(&self.entries.clone(), values);
        self.aig().any(ways)
    }

    fn next(&mut self, values: &[Lit]) -> Values {
        values[1..].iter().copied().chain([self.beyond(values)]).collect()
    }

    /// `goal or (stay and next it)`: the least solution, or with `may_wait` the greatest.
    fn until(&mut self, stay: &[Lit], goal: &[Lit], may_wait: bool) -> Values {
        let (mut values, mut later) = (goal.to_vec(), Lit::of(may_wait));
        for _ in 0..2 {
            for tick in (0..self.ticks).rev() {
                let goes_on = self.aig().and(stay[tick], later);
                later = self.aig().or(goal[tick], goes_on);
                values[tick] = later;
            }
            later = self.beyond(&values);
        }
        values
    }

    /// `now` joined with the next tick's value, so many times over, beginning with `last`.
    fn repeat(&mut self, times: u32, is_and: bool, now: &Values, last: Values) -> Values {
        (0..self.ticks.min(times as usize)).fold(last, |later, _| {
            let next = self.next(&later);
            self.join(is_and, &[now.clone(), next])
        })
    }

    fn loops(&mut self) -> Values {
        vec![self.beyond(&vec![Lit::TRUE; self.ticks]); self.ticks]
    }

    fn node(&mut self, id: NodeId, truth: bool) -> Result<Values> {
        if let Some(known) = self.known.get(&(id, truth)) {
            return Ok(known.clone());
        }
        let (request, ticks) = (self.request, self.ticks);
        let values = match (request.query.node(id), truth) {
            (Node::Labelled(_, inner), _) => self.node(*inner, truth)?,
            (Node::Not(inner), _) => self.node(*inner, !truth)?,
            (joint @ (Node::And(all) | Node::Or(all)), _) => {
                let all =
                    all.iter().map(|&each| self.node(each, truth)).collect::<Result<Vec<_>>>()?;
                self.join(matches!(joint, Node::And(_)) == truth, &all)
            }
            (Node::FaultsAtStart, true) => {
                vec![self.unrolling.at(self.circuit, 0, self.circuit.fault); ticks]
            }
            (Node::Fair, true) if !request.is_fair_everywhere => self.loops(),
            (Node::Next(goal), true) => {
                let goal = self.node(*goal, true)?;
                self.next(&goal)
            }
            (Node::Until { stay, goal }, true) => {
                let stay = stay.map_or(Ok(vec![Lit::TRUE; ticks]), |stay| self.node(stay, true))?;
                let goal = self.node(*goal, true)?;
                self.until(&stay, &goal, false)
            }
            (Node::Always(stay), true) => {
                let stay = self.node(*stay, true)?;
                self.until(&stay, &vec![Lit::FALSE; ticks], true)
            }
            (Node::Within(times, goal), true) => {
                let goal = self.node(*goal, true)?;
                self.repeat(*times, false, &goal, goal.clone())
            }
            (Node::Throughout { ticks, stay, last }, true) => {
                let (stay, last) = (self.node(*stay, true)?, self.node(*last, true)?);
                self.repeat(*ticks, true, &stay, last)
            }
            (Node::Run(run), true) => {
                let (formula, loops) = (self.formula(&run.formula)?, self.loops());
                self.both(&formula, &loops)
            }
            _ => {
                let tick = self.circuit.tick(self.problem, request, id)?.ok_or(Limit::NotOneRun)?;
                self.along(tick.is(truth))
            }
        };
        self.known.insert((id, truth), values.clone());
        Ok(values)
    }

    /// Exact on a run that loops.
    fn formula(&mut self, formula: &Ltl) -> Result<Values> {
        Ok(match formula {
            Ltl::Tick(node) => self.node(*node, true)?,
            Ltl::Not(inner) => self.formula(inner)?.into_iter().map(|lit| !lit).collect(),
            Ltl::And(all) => {
                let all = all.iter().map(|each| self.formula(each)).collect::<Result<Vec<_>>>()?;
                self.join(true, &all)
            }
            Ltl::Iff(a, b) => {
                let (a, b) = (self.formula(a)?, self.formula(b)?);
                a.into_iter().zip(b).map(|(a, b)| !self.aig().xor(a, b)).collect()
            }
            Ltl::Next { inner, .. } => {
                let inner = self.formula(inner)?;
                self.next(&inner)
            }
            Ltl::Until { stay, goal, .. } => {
                let (stay, goal) = (self.formula(stay)?, self.formula(goal)?);
                self.until(&stay, &goal, false)
            }
            Ltl::Within { ticks, goal, .. } => {
                let goal = self.formula(goal)?;
                self.repeat(*ticks, false, &goal, goal.clone())
            }
        })
    }
}

pub(crate) fn needs_a_loop(request: &Request<'_>) -> bool {
    request.reads_fairness()
        || request.query.has(|node| matches!(node, Node::Always(_) | Node::Run(_)))
}
