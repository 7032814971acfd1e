//! The runs of one case as a graph with a vertex for every choice and draw, by the reference interpreter.

use std::collections::VecDeque;

use agentc_base::Budget;
use agentc_base::search::{Error, Limit, Result};
use agentc_engine::Problem;
use agentc_markov::{GOAL, MISS, Vertex};
use agentc_rules::{
    AgentId, Decision, Evaluator, ExprId, Halt, Machine, Model, Options, Phase, Role, Stage, State,
    Statement, VarId,
};
use indexmap::IndexSet;
use num_traits::Zero;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::sites::{self, Column, Moment, Site, Source, is_fleeting};

/// A run goes on while `stay` holds, until `goal` does.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub stay: ExprId,
    pub goal: ExprId,
    pub reward: Option<ExprId>,
    /// In a game, the agents whose choices a policy makes, and whether each goes by its own view.
    pub coalition: Option<(&'a [AgentId], bool)>,
    pub most: usize,
}

pub struct Graph {
    pub model: Model,
    pub vertices: Vec<Vertex>,
    /// For each vertex, the choice that a policy makes there.
    pub choices: Vec<Option<Box<Choice>>>,
    pub sites: Vec<Site>,
    pub columns: Vec<Column>,
    /// For each site, the columns that its choice may depend on.
    pub keys: Vec<Vec<usize>>,
}

pub struct Choice {
    pub site: usize,
    /// For each successor, its position among all the site's options.
    pub options: Vec<u64>,
    /// Of the site's keys.
    pub values: Vec<i64>,
    /// Choices that look the same to the chooser have the same number.
    pub look: Option<usize>,
}

pub const ROOT: u32 = 2;

/// The start of a stretch of a tick.
struct Start {
    stretch: usize,
    state: State,
    /// After tick 0, the values that the reward reads `before`.
    earlier: Option<Vec<i64>>,
}

struct Builder<'g> {
    graph: &'g Graph,
    plan: Plan<'g>,
    machine: Machine<'g>,
    /// `init`, `obs`, each decision, and `act`.
    stretches: Vec<Vec<Stage>>,
    relevant: Vec<VarId>,
    /// The addresses of the choices and draws that can affect those.
    matters: FxHashSet<usize>,
    site_at: FxHashMap<usize, usize>,
    earlier: Vec<VarId>,
    known: FxHashMap<Vec<i64>, u32>,
    pending: VecDeque<(u32, Start)>,
    looks: IndexSet<Vec<i64>, FxBuildHasher>,
    vertices: Vec<(Vertex, Option<Box<Choice>>)>,
    budget: &'g Budget,
}

impl Graph {
    pub fn new(mut model: Model, case: &[i64], plan: Plan<'_>, budget: &Budget) -> Result<Self> {
        let mut roots =
            model.exprs.variables([plan.stay, plan.goal].into_iter().chain(plan.reward));
        let copies = if plan.coalition.is_some() { model.copy_minds() } else { Vec::new() };
        let columns = sites::columns(&mut model);
        if let Some((agents, true)) = plan.coalition {
            let seen = columns
                .iter()
                .filter(|column| agents.iter().any(|&agent| is_in_view(&model, agent, column)));
            roots.extend(model.exprs.variables(seen.map(|column| column.expr)));
        }
        let (relevant, matters) = relevant(&model, roots, &copies, budget);
        let sites = sites::sites(&model);
        let keys = sites.iter().map(|site| keys(&model, site, &columns, &relevant, plan)).collect();
        let mut graph =
            Self { model, vertices: Vec::new(), choices: Vec::new(), sites, columns, keys };
        // The addresses of statements in the heap do not change as the model moves.
        (graph.vertices, graph.choices) =
            Builder::new(&graph, plan, relevant, matters, budget).run(case)?.into_iter().unzip();
        Ok(graph)
    }
}

/// Whether it is one of the agent's percepts, or of its variables as they are before it decides.
fn is_in_view(model: &Model, agent: AgentId, column: &Column) -> bool {
    match column.source {
        Source::Percept(owner) => owner == agent,
        Source::Now(var) if model[var].agent == Some(agent) => match model[var].role {
            Role::Monitor => model.mind_copies.values().any(|&copy| copy == var),
            role => matches!(role, Role::Agent | Role::Received),
        },
        Source::Now(_) | Source::Before | Source::Local(_) => false,
    }
}

/// The variables that can affect the roots, with the addresses of the statements that can. Every guard of
/// such a choice counts, since it decides what may be picked.
fn relevant(
    model: &Model,
    mut roots: Vec<VarId>,
    copies: &[(VarId, VarId)],
    budget: &Budget,
) -> (Vec<VarId>, FxHashSet<usize>) {
    let problem = Problem::new(model, budget);
    roots.extend(model.exprs.variables(model.assumptions()));
    loop {
        let (cone, mut matters, mut read) = (problem.cone(roots), FxHashSet::default(), Vec::new());
        let writes = |block: &[Statement]| {
            Statement::written(block).any(|var| cone.binary_search(&var).is_ok())
        };
        if model.events.iter().any(|event| writes(&event.body)) {
            matters.insert(0);
            read.extend(model.events.iter().map(|event| event.guard).chain(model.may_idle));
        }
        let forks = model.statements().filter(|it| it.is_choice() || it.is_draw());
        for statement in forks.filter(|it| writes(it.alone())) {
            matters.insert(std::ptr::from_ref(statement).addr());
            read.extend(statement.exprs());
        }
        roots = model.exprs.variables(read);
        roots.extend(
            copies.iter().filter(|(var, _)| cone.binary_search(var).is_ok()).map(|(_, copy)| copy),
        );
        if roots.iter().all(|var| cone.binary_search(var).is_ok()) {
            return (cone, matters);
        }
        roots.extend(cone);
    }
}

fn keys(
    model: &Model,
    site: &Site,
    columns: &[Column],
    relevant: &[VarId],
    plan: Plan<'_>,
) -> Vec<usize> {
    let is_known = |column: &Column| match (plan.coalition, site.moment, column.source) {
        (None, ..) | (.., Source::Local(_) | Source::Percept(_)) => true,
        (Some((_, by_view)), Moment::Decision(agent), Source::Now(var)) => {
            let is_undecided = !by_view
                && !matches!(
                    model[var].role,
                    Role::Agent | Role::Control | Role::Performs(_) | Role::Outbox
                );
            is_undecided || model[var].agent == Some(agent)
        }
        _ => false,
    };
    let is_relevant = |column: &Column| {
        model.exprs.variables([column.expr]).iter().all(|var| relevant.binary_search(var).is_ok())
    };
    (0..columns.len())
        .filter(|&at| {
            site.can_read(model, &columns[at])
                && is_known(&columns[at])
                && is_relevant(&columns[at])
        })
        .collect()
}

impl<'g> Builder<'g> {
    fn new(
        graph: &'g Graph,
        plan: Plan<'g>,
        relevant: Vec<VarId>,
        matters: FxHashSet<usize>,
        budget: &'g Budget,
    ) -> Self {
        let model = &graph.model;
        // The coalition decides first, so that it cannot see what the others choose.
        let mut agents = Vec::from_iter(model.agent_ids());
        agents.sort_by_key(|agent| plan.coalition.is_some_and(|(own, _)| !own.contains(agent)));
        let decisions = agents.into_iter().map(|agent| vec![Stage::Decision(agent)]);
        let stretches = [vec![Stage::Init], vec![Stage::Obs]]
            .into_iter()
            .chain(decisions)
            .chain([Phase::Act.stages(model).collect()])
            .collect();
        let earlier = model.exprs.read_before(plan.reward);
        let site_at = graph.sites.iter().enumerate().map(|(at, site)| (site.address, at)).collect();
        let (known, pending, looks, vertices) = Default::default();
        Self {
            graph,
            plan,
            machine: Machine::new(model, &[]),
            stretches,
            relevant,
            matters,
            site_at,
            earlier,
            known,
            pending,
            looks,
            vertices,
            budget,
        }
    }

    fn run(mut self, case: &[i64]) -> Result<Vec<(Vertex, Option<Box<Choice>>)>> {
        let state = Machine::new(&self.graph.model, case).state;
        self.vertices.resize_with(ROOT as usize, Default::default);
        self.vertex_at(Start { stretch: 0, state, earlier: None });
        while let Some((vertex, start)) = self.pending.pop_front() {
            let next = self.follow(&start, &mut Vec::new())?;
            self.vertices[vertex as usize].0.successors.extend(next);
        }
        Ok(self.vertices)
    }

    /// The vertex for what comes after these picks, each with whether it was drawn. `init` may exclude it.
    fn follow(&mut self, start: &Start, picks: &mut Vec<(u64, bool)>) -> Result<Option<u32>> {
        self.budget.check()?;
        if self.vertices.len() > self.plan.most {
            return Err(Limit::Choices.into());
        }
        let (mut given, mut met) = (picks.iter(), None);
        let Self { machine, matters, graph, site_at, looks, plan, .. } = self;
        let mut chooser = |decision: &Decision<'_, '_>| {
            let address = decision.statement.map_or(0, |it| std::ptr::from_ref(it).addr());
            let pick = if matters.contains(&address) {
                given.next().map(|(pick, _)| *pick)
            } else {
                Some(0)
            };
            if pick.is_none() {
                let chances = if let Options::Random(arms) = &decision.options {
                    arms.iter().map(|(_, it)| it.clone()).collect()
                } else {
                    Vec::new()
                };
                let choice = site_at
                    .get(&address)
                    .and_then(|&site| choice(graph, *plan, site, decision, picks, looks));
                met = Some((decision.count, chances, choice));
            }
            pick
        };
        machine.state.clone_from(&start.state);
        let ending = self.stretches[start.stretch]
            .iter()
            .try_for_each(|&stage| machine.run_stage(stage, &mut chooser));
        let (count, chances, mut choice) = match (ending, met) {
            (Ok(()), _) => return Ok(Some(self.after(start))),
            (Err(Halt::Excluded), _) => return Ok(None),
            (Err(Halt::Abandoned), Some(met)) => met,
            (Err(_), _) => return Err(Error::Lost),
        };
        let mut successors = Vec::new();
        for pick in 0..count {
            picks.push((pick, !chances.is_empty()));
            successors.push(self.follow(start, picks)?);
            picks.pop();
        }
        let mut is_kept = successors.iter().map(Option::is_some);
        choice
            .iter_mut()
            .for_each(|choice| choice.options.retain(|_| is_kept.next() == Some(true)));
        let successors = Vec::from_iter(successors.into_iter().flatten());
        Ok((!successors.is_empty())
            .then(|| self.add(Vertex { successors, chances, gain: None }, choice)))
    }

    /// Where the machine has come to, at the end of a stretch.
    fn after(&mut self, from: &Start) -> u32 {
        let (model, mut state, act) =
            (&self.graph.model, self.machine.state.clone(), self.stretches.len() - 1);
        if from.stretch == act {
            model
                .var_ids()
                .filter(|&var| is_fleeting(model, var))
                .for_each(|var| state[var.index()] = model[var].domain.bounds().0);
            let earlier = Some(self.earlier.iter().map(|var| from.state[var.index()]).collect());
            let earlier = self.plan.reward.and(earlier);
            return self.vertex_at(Start { stretch: 1, state, earlier });
        } else if from.stretch + 1 < act {
            let (stretch, earlier) = (from.stretch + 1, from.earlier.clone());
            return self.vertex_at(Start { stretch, state, earlier });
        }
        let mut before = state.clone();
        self.earlier
            .iter()
            .zip(from.earlier.iter().flatten())
            .for_each(|(var, value)| before[var.index()] = *value);
        let mut evaluator = Evaluator::after(&model.exprs, &state, &before);
        let gain = self
            .plan
            .reward
            .filter(|_| from.earlier.is_some())
            .map(|it| evaluator.real(it))
            .filter(|it| !it.is_zero());
        let next = match (evaluator.holds(self.plan.goal), evaluator.holds(self.plan.stay)) {
            (true, _) => GOAL,
            (_, false) => MISS,
            _ => self.vertex_at(Start { stretch: act, state, earlier: None }),
        };
        gain.map_or(next, |gain| {
            self.add(
                Vertex { successors: vec![next], chances: Vec::new(), gain: Some(gain.into()) },
                None,
            )
        })
    }

    fn vertex_at(&mut self, start: Start) -> u32 {
        let values = self
            .relevant
            .iter()
            .map(|var| start.state[var.index()])
            .chain(start.earlier.iter().flatten().copied());
        let key = [start.stretch as i64, start.earlier.is_some().into()]
            .into_iter()
            .chain(values)
            .collect();
        *self.known.entry(key).or_insert_with(|| {
            self.pending.push_back((self.vertices.len() as u32, start));
            self.vertices.push(Default::default());
            self.vertices.len() as u32 - 1
        })
    }

    fn add(&mut self, vertex: Vertex, choice: Option<Box<Choice>>) -> u32 {
        self.vertices.push((vertex, choice));
        self.vertices.len() as u32 - 1
    }
}

/// `None` if it is the opponent's.
fn choice(
    graph: &Graph,
    plan: Plan<'_>,
    site: usize,
    decision: &Decision<'_, '_>,
    picks: &[(u64, bool)],
    looks: &mut IndexSet<Vec<i64>, FxBuildHasher>,
) -> Option<Box<Choice>> {
    let (model, keys) = (&graph.model, graph.keys[site].iter().map(|&at| &graph.columns[at]));
    let viewer = match (plan.coalition, graph.sites[site].moment) {
        (None, _) => None,
        (Some((agents, by_view)), Moment::Decision(agent)) if agents.contains(&agent) => {
            by_view.then_some(agent)
        }
        _ => return None,
    };
    let options: Vec<u64> = match (&decision.options, decision.statement) {
        (Options::Event(open), _) => {
            open.iter().map(|event| event.map_or(0, |it| u64::from(it.0) + 1)).collect()
        }
        (Options::Choose(open), Some(statement)) => open
            .iter()
            .filter_map(|arm| Some(statement.branches().0.element_offset(arm)? as u64))
            .collect(),
        _ => (0..decision.count.min(plan.most as u64)).collect(),
    };
    let mut evaluator = Evaluator::after(&model.exprs, decision.state, decision.before)
        .with_locals(decision.locals);
    let values = Vec::from_iter(keys.clone().map(|column| evaluator.int(column.expr)));
    let look = viewer.map(|agent| {
        let mut look = vec![site as i64, options.len() as i64];
        let seen = keys.zip(&values).filter(|(column, _)| is_in_view(model, agent, column));
        look.extend(seen.map(|(_, value)| *value));
        look.extend(options.iter().map(|&it| it as i64));
        look.extend(picks.iter().filter(|it| it.1).map(|it| it.0 as i64));
        looks.insert_full(look).0
    });
    Some(Box::new(Choice { site, options, values, look }))
}
