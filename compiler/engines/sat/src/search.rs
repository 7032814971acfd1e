//! The methods take turns at each goal. A run settles its own case, and a proof all that are left.

use std::sync::{Arc, Mutex};

use agentc_base::lock;
use agentc_engine::{
    CaseSet, Cases, Counted, Engine, Error, Invariant, Limit, Node, NodeId, Paths, Problem,
    Request, Result, Search, Verdict, Witness, unless_spent,
};

use crate::aig::Lit;
use crate::bounded::{Bounded, Task};
use crate::circuit::Circuit;
use crate::ic3::{Finding, Ic3};
use crate::induction::{Induction, Lemmas};
use crate::solver::Meter;

/// Where nothing could prove that there is no run, it looks for none with more ticks than this.
const MOST_TICKS: usize = 64;
/// What building the circuit counts for, by the expression.
const EFFORT_PER_EXPRESSION: u64 = 16;

#[derive(Clone)]
pub struct Sat<'s> {
    problem: &'s Problem<'s>,
    cases: &'s Cases<'s>,
    shared: Arc<Mutex<Option<Result<Shared>>>>,
}

/// What all the queries of a model have in common.
struct Shared {
    circuit: Circuit,
    lemmas: Lemmas,
    meter: Meter,
}

struct SatSearch<'s> {
    engine: Sat<'s>,
    request: Request<'s>,
    /// The shared one, with this query's conditions. It is dropped at the verdict.
    circuit: Option<Circuit>,
    goals: Vec<Goal>,
}

struct Goal {
    node: NodeId,
    open: CaseSet,
    witnesses: Vec<Witness>,
    /// Dropped once every case is settled.
    methods: Option<Methods>,
}

struct Methods {
    /// The length of a run beyond which the goal cannot look.
    horizon: Option<usize>,
    target: Option<Lit>,
    bounded: Bounded,
    induction: Induction,
    ic3: Ic3,
    /// IC3 has found that a run exists, and waits for the bounded search to find it.
    awaits_a_run: bool,
    meters: [Meter; 3],
}

impl<'s> Sat<'s> {
    pub fn new(problem: &'s Problem<'s>, cases: &'s Cases<'s>) -> Self {
        Self { problem, cases, shared: Arc::default() }
    }

    fn with_shared<T>(
        &self,
        request: &Request<'_>,
        work: impl FnOnce(&mut Shared) -> Result<T>,
    ) -> Result<T> {
        let problem = self.problem;
        let mut shared = lock(&self.shared);
        let shared = shared.get_or_insert_with(|| {
            let mut circuit = Circuit::new(problem)?;
            Ok(Shared {
                lemmas: Lemmas::new(problem, &mut circuit, request)?,
                circuit,
                meter: Meter::default(),
            })
        });
        work(shared.as_mut().map_err(|error| error.clone())?)
    }
}

impl<'s> Engine<'s> for Sat<'s> {
    fn ask(&self, request: &Request<'s>) -> Result<Box<dyn Search + 's>> {
        if request.query.has(|node| matches!(node, Node::Possibly(..))) {
            return Err(Limit::Modality.into());
        } else if request.query.has(Node::is_knowledge) || !request.only_asks_for_runs() {
            return Err(Limit::NotOneRun.into());
        }
        Ok(Box::new(SatSearch {
            engine: self.clone(),
            request: request.clone(),
            circuit: None,
            goals: Vec::new(),
        }))
    }

    fn count_states(&self, _: &CaseSet, _: u64) -> Result<Counted> {
        Err(Limit::States.into())
    }
}

impl Search for SatSearch<'_> {
    fn advance(&mut self, effort: u64) -> Result<Option<Verdict>> {
        let Sat { problem, cases, .. } = self.engine;
        if effort < EFFORT_PER_EXPRESSION * problem.program.exprs.count() as u64 {
            return Ok(None);
        }
        let lemmas = self.prepare(effort)?;
        let (request, Some(circuit)) = (&self.request, &mut self.circuit) else {
            return Err(Error::Lost);
        };
        let invariant = circuit.aig.all(lemmas.into_iter().chain([circuit.in_domain]));
        for goal in &mut self.goals {
            goal.advance(
                Task { problem, cases, request, goal: goal.node },
                circuit,
                invariant,
                effort,
            )?;
        }
        if self.goals.iter().any(|goal| goal.methods.is_some()) {
            return Ok(None);
        }
        let met = self.goals.iter().map(|goal| request.cases.minus(&goal.open)).collect();
        let nodes = self.circuit.take().map_or(0, |circuit| circuit.aig.nodes.len());
        Ok(Some(Verdict {
            met,
            effort,
            nodes,
            has_several_starts: false,
            is_fair_everywhere: false,
        }))
    }

    fn examine(&self, _: u64, work: &mut dyn FnMut(&dyn Paths) -> Result<()>) -> Result<()> {
        work(self)
    }
}

impl SatSearch<'_> {
    /// Gives the lemmas, or none while they are still being sought.
    fn prepare(&mut self, effort: u64) -> Result<Vec<Lit>> {
        let (problem, request) = (self.engine.problem, &self.request);
        if self.circuit.is_none() {
            let circuit =
                self.circuit.insert(self.engine.with_shared(request, |it| Ok(it.circuit.clone()))?);
            for &node in request.query.goals() {
                let target = circuit.target(problem, request, node, true)?;
                let is_of_tick_0 = matches!(request.query.node(node), Node::FaultsAtStart)
                    || circuit.tick(problem, request, node)?.is_some();
                let methods = Methods {
                    horizon: is_of_tick_0.then_some(1),
                    target: target.filter(|_| !is_of_tick_0),
                    bounded: Bounded::new(problem),
                    induction: Induction::new(problem),
                    ic3: Ic3::new(&problem.budget),
                    awaits_a_run: false,
                    meters: Default::default(),
                };
                self.goals.push(Goal {
                    node,
                    open: request.cases.clone(),
                    witnesses: Vec::new(),
                    methods: Some(methods),
                });
            }
        }
        if self.goals.iter().flat_map(|goal| &goal.methods).all(|it| it.target.is_none()) {
            return Ok(Vec::new());
        }
        self.engine.with_shared(request, |Shared { circuit, lemmas, meter }| {
            // A second try within one limit would make the lemmas depend on how many queries ask.
            if meter.limit.replace(effort.max(meter.limit.get())) < effort {
                unless_spent(lemmas.prove(circuit, meter))?;
            }
            Ok(lemmas.proven().to_vec())
        })
    }
}

impl Goal {
    fn advance(
        &mut self,
        task: Task<'_>,
        circuit: &mut Circuit,
        invariant: Lit,
        effort: u64,
    ) -> Result<()> {
        let Some(methods) = &mut self.methods else { return Ok(()) };
        for (meter, share) in methods.meters.iter().zip([2, 4, 4]) {
            meter.limit.set(effort / share);
        }
        let [bounded, induction, ic3] = &methods.meters;
        let is_settled = loop {
            let open = circuit.among(task.cases, &self.open);
            if self.open.is_empty()
                || methods.horizon.is_some_and(|most| methods.bounded.ticks > most)
            {
                break true;
            } else if methods.target.is_none() && methods.bounded.ticks > MOST_TICKS {
                return Err(Limit::NoShortRun.into());
            }
            if let Some(target) = methods.target.filter(|_| !methods.awaits_a_run) {
                let target = circuit.aig.and(target, open);
                // The steps before the bounded search's next one are known to miss the target.
                let mut is_proven = Some(false);
                while is_proven == Some(false) && methods.induction.depth <= methods.bounded.ticks {
                    is_proven = unless_spent(
                        methods.induction.step(circuit, invariant, target, induction),
                    )?;
                }
                if is_proven == Some(true) {
                    break true;
                }
            }
            match unless_spent(methods.bounded.step(task, circuit, open, bounded))? {
                Some(None) => {}
                Some(Some(witness)) => {
                    self.open =
                        self.open.minus(&task.cases.of_all([witness.case.clone()].into_iter()));
                    self.witnesses.push(witness);
                    methods.awaits_a_run = false;
                }
                None => {
                    let Some(target) = methods.target.filter(|_| !methods.awaits_a_run) else {
                        break false;
                    };
                    let target = circuit.aig.and(target, open);
                    let finding = unless_spent(methods.ic3.run(circuit, invariant, target, ic3))?;
                    methods.awaits_a_run = finding == Some(Finding::Reachable);
                    break finding == Some(Finding::Unreachable);
                }
            }
        };
        self.methods.take_if(|_| is_settled);
        Ok(())
    }
}

impl Paths for SatSearch<'_> {
    fn witness(&self, goal: NodeId, truth: bool, case: &[i64]) -> Result<Witness> {
        self.cheap_witness(goal, case)?.filter(|_| truth).ok_or(Error::Lost)
    }

    fn cheap_witness(&self, goal: NodeId, case: &[i64]) -> Result<Option<Witness>> {
        let mut all = self.goals.iter().filter(|it| it.node == goal).flat_map(|it| &it.witnesses);
        Ok(all.find(|witness| witness.case == case).cloned())
    }

    /// A proof by induction over more than one step gives none, so IC3 then makes its own.
    fn invariant(&self, goal: NodeId) -> Result<Invariant> {
        let (Sat { problem, cases, .. }, meter) = (&self.engine, &Meter::default());
        meter.limit.set(u64::MAX);
        let mut circuit = self.engine.with_shared(&self.request, |it| Ok(it.circuit.clone()))?;
        let lemmas =
            self.engine.with_shared(&self.request, |it| Ok(it.lemmas.proven().to_vec()))?;
        let known = circuit.aig.all(lemmas.into_iter().chain([circuit.in_domain]));
        let target = circuit.target(problem, &self.request, goal, true)?.ok_or(Error::Lost)?;
        let open = circuit.among(cases, &self.request.cases);
        let (target, mut induction) = (circuit.aig.and(target, open), Induction::new(problem));
        let mut proof = !target;
        if !(induction.step(&circuit, known, target, meter)?
            || induction.step(&circuit, known, target, meter)?)
        {
            let mut ic3 = Ic3::new(&problem.budget);
            if ic3.run(&circuit, known, target, meter)? == Finding::Reachable {
                return Err(Error::Lost);
            }
            proof = ic3.invariant(&mut circuit);
        }
        let invariant = circuit.aig.and(known, proof);
        Ok(circuit.extract(invariant))
    }

    fn unmet(&self, _: NodeId) -> Result<Option<CaseSet>> {
        Ok(None)
    }
}
