//! Finds the state at each row of a trace.
//!
//! The rules run forwards from row 0 under every alternative, and the ways that the next row rules
//! out are dropped; `settle` then drops those that later rows rule out. The actor's own decision
//! runs on each way too, which keeps its memory and shows where the trace departs from it.

mod blame;
mod settle;
mod start;

use agentc_base::Budget;
use agentc_rules::{
    ActionId, Chooser, Decision, Evaluator, EveryWay, Halt, Machine, Model, Options, Phase, Role,
    Stage, State, Statement, VarId,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::recording::Recording;
use super::scene::Scene;
use super::setback::{Attempt, Setback};

type ActStep<'a> = (Stage, Option<&'a [Statement]>, Vec<VarId>);

pub use settle::Run;

/// Past this many states that fit one row, the trace is ambiguous whatever later rows say.
const MOST_STATES: usize = 4096;

type States = IndexSet<State, FxBuildHasher>;

/// What replaying needs to know of a scene, whatever the case and the trace.
pub struct Replayer<'a> {
    scene: &'a Scene<'a>,
    budget: &'a Budget,
    /// The stages of `act`, one statement at a time where they have statements. With each, the
    /// variables that no later one writes, so that a way is dropped as soon as it misses the next row.
    act: Vec<ActStep<'a>>,
    /// The variables that carry nothing from one tick to the next.
    transient: Vec<VarId>,
}

/// The states that fit one row before anybody decides, and the ways in which its tick can end.
struct Layer {
    states: States,
    ticks: Vec<Tick>,
}

struct Tick {
    from: usize,
    finished: State,
    action: Option<ActionId>,
    departure: Option<Own>,
    outcome: bool,
    score: bool,
    /// In the next layer.
    next: Vec<usize>,
}

/// What the actor itself would have decided instead.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Own {
    Action(Option<ActionId>),
    Value(VarId, i64),
}

struct Replay<'a> {
    replayer: &'a Replayer<'a>,
    model: &'a Model,
    recording: &'a Recording,
    machine: Machine<'a>,
    layers: Vec<Layer>,
    /// Why a way through the present row ended: the first fault, and the first cell that the
    /// agents could not have given.
    fault: Option<Setback>,
    misfit: Option<(VarId, i64)>,
    /// Whether the outcome may have happened, after which the actor need not have a decision.
    is_over: bool,
}

impl<'a> Replayer<'a> {
    pub fn new(scene: &'a Scene<'a>, budget: &'a Budget) -> Self {
        let model = &scene.own;
        let mut act = Vec::new();
        for stage in Phase::Act.stages(model) {
            match stage.block(model) {
                Some(block) => act.extend(block.chunks(1).map(|it| (stage, Some(it), Vec::new()))),
                None => act.push((stage, None, Vec::new())),
            }
        }
        let mut last_write = FxHashMap::default();
        for (at, (_, statement, _)) in act.iter().enumerate() {
            let written = Statement::written(statement.unwrap_or_default());
            last_write.extend(written.map(|var| (var, at)));
        }
        for var in model.with_role(Role::World) {
            act[last_write.get(&var).copied().unwrap_or(0)].2.push(var);
        }
        let mut transient = scene.idle_latches();
        let is_fresh = |role| matches!(role, Role::Percept | Role::Awake | Role::Performs(_));
        transient.extend(model.var_ids().filter(|&var| is_fresh(model[var].role)));
        Self { scene, budget, act, transient }
    }

    /// The run that a trace records, from one of these states.
    pub fn replay(&'a self, recording: &'a Recording, starts: Vec<State>) -> Attempt<Run<'a>> {
        let mut replay = Replay::new(self, recording);
        let mut states: States = starts.into_iter().collect();
        let mut allowance = 64 * (MOST_STATES + recording.rows.len());
        for row in 0..recording.rows.len() {
            allowance = allowance.saturating_sub(states.len());
            replay.layers.push(Layer { states, ticks: Vec::new() });
            if allowance == 0 || replay.layers[row].states.len() > MOST_STATES {
                return Err(replay.too_many());
            }
            states = replay.advance(row)?;
        }
        Run::new(replay)
    }
}

impl<'a> Replay<'a> {
    fn new(replayer: &'a Replayer<'a>, recording: &'a Recording) -> Self {
        let model = &replayer.scene.own;
        let (machine, (layers, fault, misfit, is_over)) =
            (Machine::new(model, &[]), Default::default());
        Self { replayer, model, recording, machine, layers, fault, misfit, is_over }
    }

    /// Finishes the tick of a row, and gives the states that fit the next one.
    fn advance(&mut self, row: usize) -> Attempt<States> {
        (self.fault, self.misfit) = (None, None);
        let mut ticks = Vec::new();
        for from in 0..self.layers[row].states.len() {
            let state = self.layers[row].states[from].clone();
            self.finish_tick(row, from, &state, &mut ticks)?;
        }
        if ticks.is_empty() {
            return Err(self.fault.take().unwrap_or_else(|| self.impossible_decision(row)));
        }
        self.is_over |= ticks.iter().any(|tick| tick.outcome);
        let mut states = States::default();
        if let Some(next) = self.recording.rows.get(row + 1) {
            let mut wanted = vec![None; self.model.variables.len()];
            next.values.iter().for_each(|&(var, value)| wanted[var.index()] = Some(value));
            for tick in &mut ticks {
                if states.len() <= MOST_STATES {
                    let found = self.act(&tick.finished, &wanted)?;
                    tick.next =
                        found.into_iter().map(|state| states.insert_full(state).0).collect();
                }
            }
            if states.is_empty() {
                return Err(self
                    .fault
                    .take()
                    .unwrap_or_else(|| self.impossible_row(row + 1, &ticks)));
            }
        }
        self.layers[row].ticks = ticks;
        Ok(states)
    }

    fn finish_tick(
        &mut self,
        row: usize,
        from: usize,
        state: &State,
        ticks: &mut Vec<Tick>,
    ) -> Attempt<()> {
        let (scene, model) = (self.replayer.scene, self.model);
        let (actor, (_, checks)) = (scene.intention.actor, scene.end_of_inf());
        let cells = &self.recording.rows[row].values;
        let mut ways = IndexSet::<_, FxBuildHasher>::default();
        for (mut decided, is_own) in self.decide(state, row + 1 == self.recording.rows.len())? {
            let mut departure = None;
            let mut fits = true;
            for &(var, value) in cells {
                let found = decided[var.index()];
                match model[var].role {
                    _ if found == value => {}
                    Role::Performs(action) if model[action].agent == actor => {}
                    Role::Agent if model[var].agent == Some(actor) => {
                        departure = departure.or(Some(Own::Value(var, found)));
                        decided[var.index()] = value;
                    }
                    _ => (fits, self.misfit) = (false, self.misfit.or(Some((var, found)))),
                }
            }
            let performs = |action: ActionId| model[action].performs;
            let own =
                model[actor].actions.iter().copied().find(|&a| decided[performs(a).index()] != 0);
            for &(action, open) in scene.options.iter().filter(|_| fits) {
                let is_recorded = cells.iter().all(|&(var, value)| match model[var].role {
                    Role::Performs(done) if model[done].agent == actor => {
                        (value != 0) == (action == Some(done))
                    }
                    _ => true,
                });
                let is_open = Evaluator::new(&model.exprs, &decided).holds(open);
                if is_recorded && (is_open || !is_own && action.is_none()) {
                    let mut finished = decided.clone();
                    own.iter().for_each(|&own| finished[performs(own).index()] = 0);
                    action.iter().for_each(|&action| finished[performs(action).index()] = 1);
                    let departure = departure.filter(|_| scene.runs_program);
                    let departure = (own != action).then_some(Own::Action(own)).or(departure);
                    ways.insert((finished, action, departure.filter(|_| is_own)));
                }
            }
        }
        for (finished, action, departure) in ways {
            if !self.ends(&finished, |machine, chooser| machine.run(checks, chooser))?.is_empty() {
                let mut evaluator = Evaluator::new(&model.exprs, &finished);
                let [outcome, score] =
                    [scene.intention.outcome, scene.intention.score].map(|id| evaluator.holds(id));
                let next = Vec::new();
                ticks.push(Tick { from, finished, action, departure, outcome, score, next });
            }
        }
        Ok(())
    }

    /// The ends of `obs` and of every decision, each with whether the actor's own is in it. Where
    /// the trace is over, it may have none.
    fn decide(&mut self, state: &State, is_last: bool) -> Attempt<Vec<(State, bool)>> {
        let (scene, model) = (self.replayer.scene, self.model);
        let mut all = Vec::new();
        let others = self.ends(state, |machine, chooser| {
            // The actor's decision is among the checks of the scene's model.
            (Phase::Obs.stages(model).chain(Phase::Inf.stages(model)))
                .take_while(|&stage| stage != Stage::TickChecks)
                .try_for_each(|stage| machine.run_stage(stage, chooser))
        })?;
        for state in others {
            let decided =
                self.ends(&state, |machine, chooser| machine.run(scene.end_of_inf().0, chooser))?;
            let has_happened =
                || Evaluator::new(&model.exprs, &state).holds(scene.intention.outcome);
            if decided.is_empty() && (is_last || self.is_over || has_happened()) {
                self.fault = None;
                all.push((state, false));
            }
            all.extend(decided.into_iter().map(|state| (state, true)));
        }
        Ok(all)
    }

    /// The ends of `act` that have the wanted values.
    fn act(&mut self, finished: &State, wanted: &[Option<i64>]) -> Attempt<States> {
        let (replayer, model) = (self.replayer, self.model);
        self.ends(finished, |machine, chooser| {
            for (stage, statement, settled) in &replayer.act {
                match statement {
                    Some(statement) => machine.run(statement, chooser)?,
                    None => machine.run_stage(*stage, chooser)?,
                }
                let misses = |var: &VarId| {
                    wanted[var.index()].is_some_and(|value| value != machine.state[var.index()])
                };
                if settled.iter().any(misses) {
                    return Err(Halt::Excluded);
                }
            }
            replayer
                .transient
                .iter()
                .for_each(|&var| machine.state[var.index()] = *model[var].values().start());
            Ok(())
        })
    }

    /// The states in which `run` can end, or more than `MOST_STATES` of them. Only `random` may choose.
    fn ends(
        &mut self,
        start: &State,
        run: impl Fn(&mut Machine<'a>, &mut dyn Chooser) -> Result<(), Halt>,
    ) -> Attempt<States> {
        let (scene, model) = (self.replayer.scene, self.model);
        let world = || -> Vec<_> {
            let variables =
                model.var_ids().filter(|&var| matches!(model[var].role, Role::World | Role::Agent));
            variables.map(|var| (var, start[var.index()])).collect()
        };
        let (mut found, mut ways) = (States::default(), EveryWay::default());
        loop {
            self.replayer.budget.check()?;
            self.machine.state.clone_from(start);
            let mut open = None;
            let ended = run(&mut self.machine, &mut |decision: &Decision<'_, '_>| {
                open = match &decision.options {
                    Options::Random(_) => return ways.choose(decision),
                    Options::Event(events) => {
                        events.iter().flatten().next().map(|&event| model[event].span)
                    }
                    Options::Any(_) | Options::Real(_) | Options::Choose(_) => Some(decision.span),
                };
                None
            });
            match ended {
                Ok(()) => drop(found.insert(self.machine.state.clone())),
                Err(Halt::Abandoned) => {
                    return Err(scene.choice(open.unwrap_or(scene.span), &world()));
                }
                Err(Halt::Fault { message, kind, span }) if self.fault.is_none() => {
                    self.fault =
                        Some(scene.fault(&message, kind, span, &world(), &self.machine.state));
                }
                Err(Halt::Fault { .. } | Halt::Excluded) => {}
            }
            if found.len() > MOST_STATES || !ways.advance() {
                return Ok(found);
            }
        }
    }
}
