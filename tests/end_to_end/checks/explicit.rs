//! Explicit search: the interpreter lists every state of one case, and formulas are evaluated on
//! that graph from their definitions. It shares nothing with the symbolic engine.

use std::collections::{BTreeSet, HashMap};

use agentc_rules::{Evaluator, ExprId, Happening, Machine, Model, Options, Phase, Role, State};

use super::graph::{Graph, States, and, not, or};
use super::specification::formula::{Formula, Path};

/// A case with more states than this, counting those between ticks, is too slow to compare.
const MOST_STATES: usize = 600;

pub enum Exploration<'m> {
    Sound(Box<Explicit<'m>>),
    /// With the first tick in which a fault can happen.
    Faulty(usize),
    TooLarge,
}

pub struct Explicit<'m> {
    model: &'m Model,
    atoms: &'m [ExprId],
    pub states: Vec<State>,
    /// For each state, the number of phases since a tick, and the ticks before it on a shortest run.
    places: Vec<usize>,
    depths: Vec<usize>,
    /// To the end of the next phase, with the events that this serves.
    phases: Vec<Vec<(usize, u64)>>,
    /// States between ticks have no edges in it.
    ticks: Graph,
    pub initial: Vec<usize>,
    pub fair: States,
}

pub fn explore<'m>(model: &'m Model, atoms: &'m [ExprId], case: &[i64]) -> Exploration<'m> {
    let mut machine = Machine::new(model, &[]);
    machine.happenings = Some(Vec::new());
    machine.state[..case.len()].copy_from_slice(case);
    let (mut found, mut depths) = (indexmap::IndexSet::<(State, usize)>::new(), Vec::new());
    let Some(first) = outcomes(&mut machine, &Phase::FIRST_TICK) else {
        return Exploration::Faulty(0);
    };
    found.extend(first.into_iter().map(|(state, _)| (state, 0)));
    depths.resize(found.len(), 0);
    let (initial, mut phases) = ((0..found.len()).collect(), Vec::new());
    while let Some((state, place)) = found.get_index(phases.len()).cloned() {
        let depth = depths[phases.len()] + usize::from(place == 0);
        machine.state = state;
        let Some(next) = outcomes(&mut machine, &[Phase::LATER_TICK[place]]) else {
            return Exploration::Faulty(depth);
        };
        let edge = |(state, served)| (found.insert_full((state, (place + 1) % 3)).0, served);
        phases.push(next.into_iter().map(edge).collect::<Vec<_>>());
        depths.resize(found.len(), depth);
        if found.len() > MOST_STATES {
            return Exploration::TooLarge;
        }
    }
    let (states, places) = found.into_iter().unzip();
    let (ticks, fair) = Default::default();
    let mut explicit =
        Explicit { model, atoms, states, places, depths, phases, ticks, initial, fair };
    explicit.ticks = explicit.tick_graph();
    explicit.fair = explicit.ticks.always(&explicit.at_ticks());
    Exploration::Sound(explicit.into())
}

/// Each outcome with the events that happened or were disabled, or `None` if one is a fault.
fn outcomes(machine: &mut Machine<'_>, phases: &[Phase]) -> Option<BTreeSet<(State, u64)>> {
    let (mut all, mut is_sound) = (BTreeSet::new(), true);
    machine.for_each_outcome(phases, |end, outcome| {
        let mut served = u64::MAX;
        for happening in end.happenings.iter().flatten() {
            if let Happening::Chose { options: Options::Event(enabled), position } = happening {
                let passed_over = (0..).zip(enabled).filter(|(at, _)| at != position);
                passed_over
                    .filter_map(|(_, event)| *event)
                    .for_each(|event| served &= !(1 << event.0));
            }
        }
        all.insert((end.state.clone(), served));
        is_sound &= outcome.is_ok();
        is_sound
    });
    is_sound.then_some(all)
}

impl Explicit<'_> {
    pub fn at_ticks(&self) -> States {
        self.places.iter().map(|&place| place == 0).collect()
    }

    /// The distinct valuations of the declared variables.
    pub fn count(&self) -> usize {
        let declared = |state: &State| {
            let values = self.model.variables.iter().zip(state);
            values.filter(|(variable, _)| variable.is_declared()).map(|(_, value)| *value).collect()
        };
        let ticks = self.states.iter().zip(self.at_ticks()).filter(|(_, is_tick)| *is_tick);
        ticks.map(|(state, _)| declared(state)).collect::<BTreeSet<Vec<i64>>>().len()
    }

    /// The first tick in the set from which a fair run goes on.
    pub fn distance(&self, goal: &States) -> Option<usize> {
        let arrivals = (0..self.states.len()).filter(|&at| goal[at] && self.fair[at]);
        arrivals.map(|at| self.depths[at]).min()
    }

    /// A linear-time formula holds where every fair run satisfies it.
    pub fn value(&self, formula: &Formula) -> States {
        let (ticks, fair, all) = (&self.ticks, &self.fair, &self.at_ticks());
        let until = |stay: &States, goal: &States| ticks.until(stay, &and(goal, fair));
        match formula {
            _ if is_linear(formula) => not(&self.some_run_violates(formula)),
            Formula::Atom(atom) => self.condition(self.atoms[*atom]),
            Formula::Reach(goal) => until(all, &self.value(goal)),
            Formula::Unary(name, a) => match (*name, self.value(a)) {
                ("not", a) => not(&a),
                ("EX", a) => ticks.next(&and(&a, fair)),
                ("AX", a) => not(&ticks.next(&and(&not(&a), fair))),
                ("EF", a) => until(all, &a),
                ("AG", a) => not(&until(all, &not(&a))),
                ("EG", a) => ticks.always(&a),
                ("AF", a) => not(&ticks.always(&not(&a))),
                _ => panic!("{name}"),
            },
            Formula::Binary(name, a, b) => match (*name, self.value(a), self.value(b)) {
                ("EU", a, b) => until(&a, &b),
                ("AU", a, b) => {
                    not(&or(&until(&not(&b), &not(&or(&a, &b))), &ticks.always(&not(&b))))
                }
                (_, a, b) => a.iter().zip(b).map(|(&a, b)| connect(name, a, b)).collect(),
            },
            Formula::Knowledge("common", agents, a) => fixpoint(self.value(a), |known| {
                agents
                    .iter()
                    .fold(known.clone(), |all, &agent| and(&all, &self.known(&[agent], known)))
            }),
            Formula::Knowledge(_, agents, a) => self.known(agents, &self.value(a)),
            Formula::Possibly(path, a) => self.possibly(path, &self.value(a)),
            Formula::Necessarily(path, a) => not(&self.possibly(path, &not(&self.value(a)))),
            Formula::Within(..) => unreachable!(),
        }
    }

    pub fn condition(&self, expr: ExprId) -> States {
        self.states
            .iter()
            .map(|state| Evaluator::new(&self.model.exprs, state).holds(expr))
            .collect()
    }

    fn tick_graph(&self) -> Graph {
        let after_act = |&(acted, served): &(usize, u64)| {
            let decided = self.phases[acted].iter().flat_map(|&(seen, _)| &self.phases[seen]);
            decided.map(move |&(end, _)| (end, served))
        };
        let edges = self.phases.iter().zip(self.at_ticks()).map(|(acts, is_tick)| {
            let all: BTreeSet<_> = acts.iter().filter(|_| is_tick).flat_map(after_act).collect();
            all.into_iter().collect()
        });
        let demands = self.model.fairness.iter();
        let demands = demands.map(|each| {
            (self.condition(each.when.unwrap_or(ExprId::TRUE)), self.condition(each.holds))
        });
        let events =
            self.model.events.iter().enumerate().map(|(at, event)| u64::from(event.fair) << at);
        Graph { edges: edges.collect(), demands: demands.collect(), fair_events: events.sum() }
    }

    fn known(&self, agents: &[usize], fact: &States) -> States {
        let view = |state: &State| {
            let mut evaluator = Evaluator::new(&self.model.exprs, state);
            let percepts = agents.iter().flat_map(|&agent| &self.model.agents[agent].percepts);
            let mut view: Vec<_> = percepts
                .map(|p| evaluator.holds(p.sensed).then(|| evaluator.int(p.value)))
                .collect();
            for (variable, value) in self.model.variables.iter().zip(state) {
                let is_own = variable.agent.is_some_and(|agent| agents.contains(&agent.index()));
                if is_own && matches!(variable.role, Role::Agent | Role::Performs(_)) {
                    view.push(Some(*value));
                }
            }
            // The plan predicates are known only to the lowering.
            let rest = agents.iter().flat_map(|&agent| &self.model.agents[agent].view);
            let of_plans = |expr: &&ExprId| {
                self.model
                    .exprs
                    .variables([**expr])
                    .iter()
                    .any(|&var| self.model[var].role == Role::Control)
            };
            view.extend(rest.filter(of_plans).map(|&expr| Some(evaluator.int(expr))));
            view
        };
        let views: Vec<_> = self.states.iter().map(view).collect();
        let doubts = (0..views.len()).filter(|&at| self.places[at] == 0 && !fact[at]);
        let doubts: BTreeSet<_> = doubts.map(|at| &views[at]).collect();
        views.iter().map(|view| !doubts.contains(view)).collect()
    }

    fn possibly(&self, path: &Path, goal: &States) -> States {
        match path {
            Path::Phase(name) => {
                let fits =
                    |at: usize| *name == "any" || *name == ["act", "obs", "inf"][self.places[at]];
                (0..goal.len())
                    .map(|at| fits(at) && self.phases[at].iter().any(|edge| goal[edge.0]))
                    .collect()
            }
            Path::Sequence(parts) => {
                parts.iter().rfold(goal.clone(), |goal, part| self.possibly(part, &goal))
            }
            Path::Either(a, b) => or(&self.possibly(a, goal), &self.possibly(b, goal)),
            Path::Repeat(inner) => {
                fixpoint(goal.clone(), |set| or(set, &self.possibly(inner, set)))
            }
        }
    }

    /// Pairs each tick with what is still owed, by unfolding the negated formula one tick at a time.
    /// A run is accepted if no `until` is put off for ever (Gerth, Peled, Vardi and Wolper).
    fn some_run_violates(&self, formula: &Formula) -> States {
        let mut terms = Terms::default();
        let root = terms.of(self, formula, false);
        let mut nodes = indexmap::IndexSet::<(usize, Owed)>::new();
        let mut ways = HashMap::new();
        let mut enter =
            |at: usize, due: &BTreeSet<usize>, nodes: &mut indexmap::IndexSet<_>| -> Vec<usize> {
                let fresh = || terms.unfold(at, due.iter().copied().collect(), Owed::default());
                let ways = ways.entry((at, due.clone())).or_insert_with(fresh);
                ways.iter().map(|owed| nodes.insert_full((at, owed.clone())).0).collect()
            };
        let starts: Vec<_> =
            self.initial.iter().map(|&at| (at, enter(at, &[root].into(), &mut nodes))).collect();
        let mut product = Graph { fair_events: self.ticks.fair_events, ..Graph::default() };
        while let Some((at, owed)) = nodes.get_index(product.edges.len()).cloned() {
            let mut edges = Vec::new();
            for &(to, served) in &self.ticks.edges[at] {
                edges.extend(
                    enter(to, &owed.next, &mut nodes).into_iter().map(|node| (node, served)),
                );
            }
            product.edges.push(edges);
        }
        let lift = |set: &States| nodes.iter().map(|(at, _)| set[*at]).collect();
        product.demands =
            self.ticks.demands.iter().map(|(when, holds)| (lift(when), lift(holds))).collect();
        let all = vec![true; nodes.len()];
        for term in nodes.iter().flat_map(|(_, owed)| &owed.put_off).collect::<BTreeSet<_>>() {
            product.demands.push((
                all.clone(),
                nodes.iter().map(|(_, owed)| !owed.put_off.contains(term)).collect(),
            ));
        }
        let (accepted, mut violated) = (product.always(&all), vec![false; self.states.len()]);
        for (at, entries) in starts {
            violated[at] = entries.iter().any(|&node| accepted[node]);
        }
        violated
    }
}

/// Linear-time formulas with negation only on conditions. Operands are positions in the list.
#[derive(Default)]
struct Terms(Vec<Term>);

enum Term {
    Tick(States),
    And(usize, usize),
    Or(usize, usize),
    Next(usize),
    Until(usize, usize),
    Release(usize, usize),
}

#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Owed {
    next: BTreeSet<usize>,
    put_off: BTreeSet<usize>,
}

impl Terms {
    fn of(&mut self, model: &Explicit<'_>, formula: &Formula, truth: bool) -> usize {
        let both = |a, b, truth| if truth { Term::And(a, b) } else { Term::Or(a, b) };
        let term = match formula {
            _ if !is_linear(formula) => {
                Term::Tick(model.value(formula).iter().map(|&v| v == truth).collect())
            }
            Formula::Unary("not", a) => return self.of(model, a, !truth),
            Formula::Within(0, a) => return self.of(model, a, truth),
            Formula::Within(ticks, a) => {
                let later = Formula::Unary("next", Formula::Within(ticks - 1, a.clone()).into());
                both(self.of(model, a, truth), self.of(model, &later, truth), !truth)
            }
            Formula::Unary("next", a) => Term::Next(self.of(model, a, truth)),
            Formula::Unary(name, a) => {
                let is_until = (*name == "eventually") == truth;
                self.0.push(Term::Tick(vec![is_until; model.states.len()]));
                let (stay, goal) = (self.0.len() - 1, self.of(model, a, truth));
                if is_until { Term::Until(stay, goal) } else { Term::Release(stay, goal) }
            }
            Formula::Binary("<->", a, b) => {
                let implies = |a: &Formula, b: &Formula| {
                    Formula::Binary("->", a.clone().into(), b.clone().into())
                };
                both(
                    self.of(model, &implies(a, b), truth),
                    self.of(model, &implies(b, a), truth),
                    truth,
                )
            }
            Formula::Binary(name, a, b) => {
                let (a, b) =
                    (self.of(model, a, truth != (*name == "->")), self.of(model, b, truth));
                match *name {
                    "until" if truth => Term::Until(a, b),
                    "until" => Term::Release(a, b),
                    _ => both(a, b, truth == (*name == "and")),
                }
            }
            _ => unreachable!(),
        };
        self.0.push(term);
        self.0.len() - 1
    }

    /// The ways to satisfy these terms at a tick.
    fn unfold(&self, at: usize, mut due: Vec<usize>, owed: Owed) -> BTreeSet<Owed> {
        let Some(term) = due.pop() else { return [owed].into() };
        let way = |now: &[usize], next: Option<usize>, put_off: Option<usize>| {
            let mut owed = owed.clone();
            owed.next.extend(next);
            owed.put_off.extend(put_off);
            self.unfold(at, [&due, now].concat(), owed)
        };
        match self.0[term] {
            Term::Tick(ref holds) if holds[at] => way(&[], None, None),
            Term::Tick(_) => BTreeSet::new(),
            Term::And(a, b) => way(&[a, b], None, None),
            Term::Or(a, b) => &way(&[a], None, None) | &way(&[b], None, None),
            Term::Next(a) => way(&[], Some(a), None),
            Term::Until(a, b) => &way(&[b], None, None) | &way(&[a], Some(term), Some(term)),
            Term::Release(a, b) => &way(&[a, b], None, None) | &way(&[b], Some(term), None),
        }
    }
}

pub fn is_linear(formula: &Formula) -> bool {
    match formula {
        Formula::Unary("always" | "eventually" | "next", _)
        | Formula::Binary("until", ..)
        | Formula::Within(..) => true,
        Formula::Unary(_, a) => is_linear(a),
        Formula::Binary(_, a, b) => is_linear(a) || is_linear(b),
        _ => false,
    }
}

pub fn connect(connective: &str, a: bool, b: bool) -> bool {
    match connective {
        "and" => a && b,
        "or" => a || b,
        "->" => !a || b,
        "<->" => a == b,
        _ => panic!("{connective}"),
    }
}

pub fn fixpoint(mut set: States, step: impl Fn(&States) -> States) -> States {
    loop {
        let next = step(&set);
        if next == set {
            return set;
        }
        set = next;
    }
}
