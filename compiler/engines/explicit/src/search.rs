//! Explores as far as the effort allows, and evaluates a query on what it has.
//!
//! A goal that only asks for runs is met in the whole graph if it is met in a part, so a shallow
//! counterexample needs no more than that part.

use std::sync::{Arc, Mutex, OnceLock};

use agentc_base::lock;
use agentc_engine::{
    CaseSet, Cases, Checker, Counted, Engine, Error, Limit, Node, Paths, Problem, Request, Result,
    Search, Signals, Slice, Sliced, StateCounts, Ticks, Universe, Values, Verdict,
};
use agentc_rules::VarId;
use rustc_hash::FxHashMap;

use crate::Store;
use crate::explore::Explorer;
use crate::graph::{Graph, Rules};
use crate::ticks::{States, System};

/// The steps of the machine in one unit of effort.
const STEPS_PER_EFFORT: u64 = 32;
const MOST_CASES: u64 = 1 << 20;
/// What listing one case costs.
const EFFORT_PER_CASE: u64 = 64;
/// A part of a graph is evaluated again when it has grown so many times.
const GROWTH: usize = 4;
/// The effort that an evaluation may always have, for each node and edge.
const PASSES: u64 = 4;

#[derive(Clone)]
pub struct Explicit<'s> {
    problem: &'s Problem<'s>,
    cases: &'s Cases<'s>,
    threads: usize,
    most_bytes: usize,
    behind_faults: Arc<OnceLock<Vec<VarId>>>,
    explorations: Shared<FxHashMap<Subject, Shared<Exploration>>>,
    /// Each complete graph, with the stage that first used it.
    complete: Shared<Vec<(u64, Subject, Arc<Graph>)>>,
}

type Shared<T> = Arc<Mutex<T>>;

/// What one graph is of. All the queries with the same share it.
type Subject = (Vec<VarId>, Signals, CaseSet);

#[derive(Default)]
struct Exploration {
    graph: Option<Result<Arc<Graph>>>,
    spent: u64,
    limit: u64,
}

struct ExplicitSearch<'s> {
    engine: Explicit<'s>,
    request: Request<'s>,
    subject: Option<Subject>,
    /// A complete graph from an earlier stage, which has all that the query needs.
    inherited: Option<Arc<Graph>>,
    /// The nodes of the graph at the last evaluation.
    evaluated: usize,
    /// Kept once the graph is complete, or has given the verdict.
    evaluation: Option<Evaluation>,
}

pub(crate) struct Evaluation {
    graph: Arc<Graph>,
    universe: Universe<States>,
    values: Values<States>,
}

impl<'s> Engine<'s> for Explicit<'s> {
    fn ask(&self, request: &Request<'s>) -> Result<Box<dyn Search + 's>> {
        if request.query.has(|node| matches!(node, Node::Possibly(..))) {
            return Err(Limit::Modality.into());
        }
        let (engine, request) = (self.clone(), request.clone());
        Ok(Box::new(ExplicitSearch {
            inherited: engine.inherit(&request)?,
            engine,
            request,
            subject: None,
            evaluated: 0,
            evaluation: None,
        }))
    }

    fn count_states(&self, cases: &CaseSet, effort: u64) -> Result<Counted> {
        let graph = self.explore(&self.subject(&Slice::Whole(Vec::new()), cases)?, effort)?;
        let Some(graph) = graph.filter(|graph| graph.is_complete()) else {
            return Ok(Counted::AtLeast(0));
        };
        let (model, rules) = (self.problem.model, &graph.rules);
        let variables = rules.sliced.variables.iter().copied();
        let mask = rules.packing.mask(variables.filter(|&var| model[var].is_declared()));
        let (mut declared, mut key) = (Store::new(mask.len()), mask.clone());
        for state in graph.ticks.ones().map(|node| graph.states.state(node as u32)) {
            (0..mask.len()).for_each(|at| key[at] = state[at] & mask[at]);
            declared.add(&key);
        }
        let (declared, with_memory) = (declared.count().into(), graph.ticks.count_ones(..).into());
        Ok(Counted::Exactly(StateCounts { declared, with_memory, nodes: graph.nodes() }))
    }
}

impl Search for ExplicitSearch<'_> {
    fn advance(&mut self, effort: u64) -> Result<Option<Verdict>> {
        let Some(evaluation) = self.evaluation(effort)? else { return Ok(None) };
        let (request, graph) = (&self.request, &evaluation.graph);
        let system = &self.engine.system(graph);
        let checker = evaluation.checker(system, request);
        let is_exact = graph.is_complete() || self.is_about_the_start();
        // Finding the graph cost far more than this.
        let passes = PASSES * (graph.edges.count() + graph.nodes()) as u64;
        let met = system.attempt(effort.max(passes), || checker.met())?;
        let mut verdict = None;
        if let Some(met) = met.filter(|met| is_exact || met.iter().all(|it| *it == request.cases)) {
            verdict = Some(Verdict {
                met,
                effort,
                nodes: graph.nodes(),
                has_several_starts: is_exact && !evaluation.universe.has_one_start,
                is_fair_everywhere: graph.is_complete()
                    && checker.fair_states()? == Some(system.all()),
            });
        }
        if verdict.is_some() || graph.is_complete() {
            self.evaluation = Some(evaluation);
        }
        Ok(verdict)
    }

    fn has_a_head_start(&self) -> bool {
        self.inherited.is_some()
    }

    fn examine(&self, effort: u64, work: &mut dyn FnMut(&dyn Paths) -> Result<()>) -> Result<()> {
        let evaluation = self.evaluation.as_ref().ok_or(Error::Lost)?;
        evaluation
            .checker(&self.engine.system(&evaluation.graph), &self.request)
            .examine(effort, work)
    }
}

impl ExplicitSearch<'_> {
    fn is_about_the_start(&self) -> bool {
        let is_of_a_tick = |node: &Node<'_>| {
            matches!(
                node,
                Node::FaultsAtStart
                    | Node::Condition(..)
                    | Node::Labelled(..)
                    | Node::Not(_)
                    | Node::And(_)
                    | Node::Or(_)
            )
        };
        !self.request.query.has(|node| !is_of_a_tick(node))
    }

    /// Of the graph that this effort gives, if that is worth evaluating.
    fn evaluation(&mut self, effort: u64) -> Result<Option<Evaluation>> {
        if self.evaluation.is_some() {
            return Ok(self.evaluation.take());
        }
        let (engine, request) = (&self.engine, &self.request);
        if let Some(graph) = &self.inherited {
            return Evaluation::new(&engine.system(graph), request, graph.clone()).map(Some);
        }
        let subject = match &mut self.subject {
            Some(subject) => subject,
            none => none.insert(engine.subject(&slice(request), &request.cases)?),
        };
        let Some(graph) = engine.explore(subject, effort)? else { return Ok(None) };
        if graph.is_complete() {
            lock(&engine.complete).push((request.stage, subject.clone(), graph.clone()));
        }
        let may_suffice =
            || graph.nodes() >= GROWTH * self.evaluated && request.only_asks_for_runs();
        if !(graph.is_complete()
            || graph.has_begun() && (self.is_about_the_start() || may_suffice()))
        {
            return Ok(None);
        }
        self.evaluated = graph.nodes();
        let system = engine.system(&graph);
        Evaluation::new(&system, request, graph.clone()).map(Some)
    }
}

fn slice(request: &Request<'_>) -> Slice {
    let is_of_faults = request.query.has(|node| matches!(node, Node::FaultsAtStart));
    if is_of_faults { Slice::Faults } else { request.slice() }
}

impl Evaluation {
    pub fn new(system: &System<'_>, request: &Request<'_>, graph: Arc<Graph>) -> Result<Self> {
        let (initial, states) = (system.initial()?, system.all());
        let has_one_start = initial.0.count_ones(..) == system.origins(&initial).0.count_ones(..);
        let fair = request.is_fair_everywhere.then(|| states.clone());
        let universe = Universe { initial, states, is_exact: true, fair, has_one_start };
        Ok(Self { graph, universe, values: Values::default() })
    }

    pub fn checker<'a, 'g>(
        &'a self,
        system: &'a System<'g>,
        request: &'a Request<'_>,
    ) -> Checker<'a, System<'g>> {
        Checker { system, query: &request.query, universe: &self.universe, values: &self.values }
    }
}

impl<'s> Explicit<'s> {
    /// It gives up on a graph of more than `most_bytes`.
    pub fn new(
        problem: &'s Problem<'s>,
        cases: &'s Cases<'s>,
        threads: usize,
        most_bytes: usize,
    ) -> Self {
        let (behind_faults, explorations, complete) = Default::default();
        Self { problem, cases, threads, most_bytes, behind_faults, explorations, complete }
    }

    fn system<'a>(&'a self, graph: &'a Graph) -> System<'a> {
        System::new(self.problem, self.cases, graph)
    }

    fn variables(&self, slice: &Slice) -> Result<Vec<VarId>> {
        let faults =
            || Ok(self.behind_faults.get_or_init(|| Sliced::behind_faults(self.problem)).clone());
        self.problem.variables(slice, faults)
    }

    /// The smallest complete graph of an earlier stage on which the query can be evaluated.
    fn inherit(&self, request: &Request<'_>) -> Result<Option<Arc<Graph>>> {
        let mut known = lock(&self.complete).clone();
        known.retain(|(stage, (.., cases), _)| *stage < request.stage && *cases == request.cases);
        if known.is_empty() {
            return Ok(None);
        }
        let slice = slice(request);
        let needed = self.variables(&slice)?;
        known.retain(|(_, (variables, signals, _), _)| {
            let has_signals = match slice {
                Slice::Whole(_) => signals.starvation,
                Slice::Faults => signals.faults,
                Slice::Cone(_) => true,
            };
            has_signals && needed.iter().all(|var| variables.binary_search(var).is_ok())
        });
        known.sort_by_key(|(_, (variables, signals, _), graph)| {
            (graph.nodes(), variables.clone(), signals.faults, signals.starvation)
        });
        Ok(known.into_iter().next().map(|(.., graph)| graph))
    }

    /// A slice that has nearly all of the model becomes the whole, so that more queries share a graph.
    fn subject(&self, slice: &Slice, cases: &CaseSet) -> Result<Subject> {
        let model = self.problem.model;
        let (own, whole) = (self.variables(slice)?, self.variables(&slice.widened())?);
        let bits = |all: &[VarId]| all.iter().map(|&var| model[var].domain.bits()).sum::<u32>();
        let is_whole = 8 * bits(&own) >= 7 * bits(&whole);
        let signals = Signals { starvation: is_whole, faults: true };
        let mut subject = (if is_whole { whole } else { own }, signals, cases.clone());
        subject.1.faults =
            matches!(slice, Slice::Faults) || lock(&self.explorations).contains_key(&subject);
        Ok(subject)
    }

    /// As far as this effort, or the greatest that any query has had, takes it.
    fn explore(&self, subject: &Subject, effort: u64) -> Result<Option<Arc<Graph>>> {
        let (problem, (variables, signals, cases)) = (self.problem, subject);
        let count =
            u64::try_from(self.cases.count(cases)).ok().filter(|&count| count <= MOST_CASES);
        if count.ok_or(Limit::States)? * EFFORT_PER_CASE > effort {
            return Ok(None);
        }
        let shared = lock(&self.explorations).entry(subject.clone()).or_default().clone();
        let Exploration { graph, spent, limit } = &mut *lock(&shared);
        let outcome = graph.get_or_insert_with(|| {
            let sliced = Sliced::new(problem, variables.clone(), *signals);
            let rules = Rules::new(sliced, problem.model.params().count());
            Ok(Arc::new(Graph::new(Arc::new(rules), &self.cases.each(cases)?)))
        });
        let steps = effort.saturating_mul(STEPS_PER_EFFORT);
        if let Ok(graph) = outcome
            && !graph.is_complete()
            && steps > *limit
        {
            *limit = steps;
            let explorer = Explorer {
                budget: &problem.budget,
                threads: self.threads,
                most_bytes: self.most_bytes,
            };
            if let Err(error) = explorer.explore(Arc::make_mut(graph), spent, steps) {
                *outcome = Err(error);
            }
        }
        outcome.clone().map(Some)
    }
}
