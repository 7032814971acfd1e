//! Runs the interpreter and notes what a reader wants to know of each tick.

use agentc_base::Span;
use agentc_engine::Witness;
use agentc_report::Value;
use agentc_report::trace::{Activity, Cell, Explained, Line, Reason, Remark, Tick, Trace};
use agentc_rules::{
    ActionId, AgentId, Chooser, Decision, Evaluator, Halt, Happening, Machine, Model, Options,
    Phase, Recollection, Role, Stage, State, VarId, show_roughly,
};
use rustc_hash::FxHashMap;

use super::decisions::Decisions;
use super::grounds::Grounds;
use super::obligations::Obligations;
use super::post::Post;
use super::races::Race;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reasons {
    Given,
    Omitted,
}

/// Hands out one tick at a time, and keeps nothing that grows with the length of the run.
pub struct Recorder<'m> {
    machine: Machine<'m>,
    reasons: Reasons,
    /// The variables of the trace.
    shown: Vec<VarId>,
    perceiving: Vec<VarId>,
    /// The state at the last [`Recorder::take_tick`].
    previous: Option<State>,
    /// For each agent, what it perceived when it was last awake.
    percepts: Vec<Vec<Option<i64>>>,
    /// For each agent, the latches that hold something for longer than a fixed delay.
    memories: Vec<Vec<VarId>>,
    grounds: Grounds<'m>,
    decisions: Decisions<'m>,
    /// The actions of the last `inf` that were steps of plans, each with its `do`.
    planned: FxHashMap<ActionId, Span>,
    obligations: Obligations,
    post: Post,
    number: usize,
    tick: Tick,
    activities: Vec<Activity>,
}

/// Replays a witness through the interpreter. The error says why it is not a run.
pub fn replay(model: &Model, witness: &Witness) -> Result<Trace, String> {
    let fits = |(var, value): (VarId, &i64)| model[var].domain.values().contains(value);
    if witness.case.len() != model.params().count() || !model.params().zip(&witness.case).all(fits)
    {
        return Err("it does not give each param one of its values".to_owned());
    }
    let mut recorder = Recorder::new(model, &witness.case, Reasons::Given);
    let mut trace = recorder.heading();
    let mut loop_start = None;
    for (number, phases) in witness.phases.chunks(3).enumerate() {
        if trace.ticks.last().is_some_and(|tick| tick.fault.is_some()) {
            return Err(format!("it goes on after the fault in tick {}", number - 1));
        }
        for ((phase, answers), expected) in phases.iter().zip(recorder.phases()) {
            if *phase != expected {
                return Err(format!("the phases of tick {number} are out of order"));
            }
            let mut answers = answers.iter().copied();
            match recorder.run_phase(*phase, &mut |_: &Decision<'_, '_>| answers.next()) {
                Ok(()) if answers.next().is_none() => {}
                Err(Halt::Fault { .. }) => break,
                Err(Halt::Excluded) => return Err("`init` rules out its start".to_owned()),
                Ok(()) | Err(Halt::Abandoned) => {
                    return Err(format!(
                        "its choices do not fit `{}` in tick {number}",
                        phase.name()
                    ));
                }
            }
        }
        trace.ticks.push(recorder.take_tick());
        if witness.loop_to == Some(number) {
            loop_start = Some(recorder.state().to_vec());
        }
    }
    if let Some(tick) = witness.loop_to {
        let complete = trace.ticks.last().is_some_and(|tick| tick.cut_at.is_none());
        let start = loop_start.filter(|_| complete);
        if !start.is_some_and(|start| can_follow(model, recorder.state(), &start)) {
            return Err(format!("tick {tick} cannot follow its last tick"));
        }
    }
    for &agentc_engine::Remark { tick, ref text, span } in &witness.remarks {
        let at = tick.min(trace.ticks.len().saturating_sub(1));
        let remark = || Remark { tick, text: text.clone(), span };
        trace.ticks.get_mut(at).into_iter().for_each(|it| it.remarks.push(remark()));
    }
    let (loop_to, notes) = (witness.loop_to, witness.notes.clone());
    Ok(Trace { loop_to, notes, show_phases: witness.shows_phases, ..trace })
}

/// Whether a tick can lead from one state to the other, apart from the latches that only questions
/// read. It is false only if a complete search finds no way.
fn can_follow(model: &Model, last: &[i64], target: &[i64]) -> bool {
    let mut machine = Machine::new(model, last);
    let matters = |var: &VarId| model[*var].role != Role::Monitor;
    let (mut tries, mut found) = (0, false);
    machine.for_each_outcome(&Phase::LATER_TICK, |end, outcome| {
        let same = |var: VarId| end.state[var.index()] == target[var.index()];
        tries += 1;
        found = tries > 1000 || outcome.is_ok() && model.var_ids().filter(matters).all(same);
        !found
    });
    found
}

/// The variables that [`Trace::variables`] describes.
pub(super) fn shown(model: &Model) -> impl Iterator<Item = VarId> {
    model.with_role(Role::World).chain(model.with_role(Role::Agent))
}

impl<'m> Recorder<'m> {
    pub fn new(model: &'m Model, case: &[i64], reasons: Reasons) -> Self {
        let mut machine = Machine::new(model, case);
        machine.happenings = Some(Vec::new());
        let of = |role| model.with_role(role);
        let mut memories = vec![Vec::new(); model.agents.len()];
        for var in of(Role::Memory) {
            if let Some(agent) = model[var].agent
                && model.exprs.variables(model[var].next).contains(&var)
            {
                memories[agent.index()].push(var);
            }
        }
        Self {
            machine,
            reasons,
            shown: shown(model).collect(),
            perceiving: of(Role::Percept)
                .chain(of(Role::Awake))
                .chain(of(Role::Received))
                .collect(),
            previous: None,
            percepts: model.agents.iter().map(|agent| vec![None; agent.percepts.len()]).collect(),
            memories,
            grounds: Grounds::new(model),
            decisions: Decisions::new(model),
            planned: FxHashMap::default(),
            obligations: Obligations::new(model),
            post: Post::default(),
            number: 0,
            tick: Tick::default(),
            activities: Vec::new(),
        }
    }

    /// The trace without any tick.
    pub fn heading(&self) -> Trace {
        let model = self.machine.model;
        let cell = |&var: &VarId| {
            let variable = &model[var];
            Cell {
                name: variable.name.clone(),
                array: variable.array.clone(),
                indices: variable
                    .indices
                    .iter()
                    .map(|at| Value::of(&at.domain, at.value))
                    .collect(),
                agent: variable.agent.map(AgentId::index),
                asked_about: false,
            }
        };
        let continuous = model
            .continuous
            .iter()
            .filter_map(|it| Some((it.name.clone(), Value::Real(it.open.err()?.to_bits()))));
        Trace {
            case: model
                .params()
                .map(|var| (model[var].name.clone(), self.value(var)))
                .chain(continuous)
                .collect(),
            variables: self.shown.iter().map(cell).collect(),
            agents: model.agents.iter().map(|agent| agent.name.clone()).collect(),
            percepts: self.perceiving.iter().map(|&var| model[var].name.clone()).collect(),
            ..Trace::default()
        }
    }

    pub fn state(&self) -> &[i64] {
        &self.machine.state
    }

    /// The phases of the tick that is to be recorded next.
    pub fn phases(&self) -> [Phase; 3] {
        if self.number == 0 { Phase::FIRST_TICK } else { Phase::LATER_TICK }
    }

    /// After an error the tick can still be taken, but the run cannot go on.
    pub fn run_phase(&mut self, phase: Phase, chooser: &mut dyn Chooser) -> Result<(), Halt> {
        self.tick.cut_at = Some(phase);
        let outcome = match phase {
            Phase::Init => self.machine.run_phase(phase, chooser),
            Phase::Act => self.act(chooser),
            Phase::Obs => self.machine.run_phase(phase, chooser).map(|()| self.note_percepts()),
            Phase::Inf => self.decide(chooser),
        };
        self.take_happenings();
        if let Err(Halt::Fault { message, span, .. }) = &outcome {
            self.tick.fault = Some(Line { text: message.clone(), span: *span });
        }
        outcome
    }

    /// Ends the tick whose phases have run.
    pub fn take_tick(&mut self) -> Tick {
        let mut tick = std::mem::take(&mut self.tick);
        let state = &self.machine.state;
        let changed = |var: VarId| {
            self.previous.as_ref().is_none_or(|old| old[var.index()] != state[var.index()])
        };
        let changes = self.shown.iter().enumerate().filter(|(_, var)| changed(**var));
        tick.changes = changes.map(|(at, &var)| (at, self.value(var))).collect();
        tick.mail = std::mem::take(&mut self.post.passages);
        tick.percepts = self.perceiving.iter().map(|&var| self.value(var)).collect();
        tick.agents = self.activities.drain(..).filter(|activity| !activity.is_idle()).collect();
        self.previous = Some(state.clone());
        self.number += 1;
        tick
    }

    fn value(&self, var: VarId) -> Value {
        Value::of(&self.machine.model[var].domain, self.machine.state[var.index()])
    }

    fn take_happenings(&mut self) -> Vec<Happening<'m>> {
        let happenings = self.machine.happenings.replace(Vec::new()).unwrap_or_default();
        self.post.follow(self.machine.model, &self.machine.state, &happenings);
        happenings
    }

    fn act(&mut self, chooser: &mut dyn Chooser) -> Result<(), Halt> {
        let outcome = self.change_world(chooser);
        let model = self.machine.model;
        for happening in self.take_happenings() {
            let Happening::Chose { options, position } = happening else { continue };
            match options {
                Options::Event(open) if let Some(event) = open[position as usize] => {
                    let event = &model[event];
                    self.tick.event = Some(Line { text: event.name.clone(), span: event.span });
                }
                Options::Random(arms) if arms.len() > 1 => {
                    let (arm, weight) = &arms[position as usize];
                    let text = format!("an outcome of probability {}", show_roughly(weight));
                    self.tick.chances.push(Line { text, span: arm.span });
                }
                Options::Event(_)
                | Options::Random(_)
                | Options::Any(_)
                | Options::Real(_)
                | Options::Choose(_) => {}
            }
        }
        outcome
    }

    /// Watches `act`, to see each action's guard at its turn and what the world then undoes.
    fn change_world(&mut self, chooser: &mut dyn Chooser) -> Result<(), Halt> {
        let model = self.machine.model;
        let Some(old) = &self.previous else { return Ok(()) };
        let (mut race, mut moved) = (Race::new(model, self.number - 1, old), None);
        for stage in Phase::Act.stages(model) {
            let Stage::Effect(id) = stage else {
                if stage != Stage::Latches && moved.is_none() {
                    let differs =
                        |var: &&VarId| old[var.index()] != self.machine.state[var.index()];
                    let changed = self.shown.iter().filter(differs);
                    moved = Some(changed.map(|&var| (var, self.value(var))).collect::<Vec<_>>());
                }
                self.machine.run_stage(stage, chooser)?;
                continue;
            };
            if race.is_entered_by(&model[id]) && !self.machine.evaluator().holds(model[id].guard) {
                self.tick.blocked.push(race.loss(id, self.planned.get(&id).copied()));
            }
            let earlier = self.machine.happenings.as_ref().map_or(0, Vec::len);
            self.machine.run_stage(stage, chooser)?;
            self.machine.happenings.iter().for_each(|all| race.follow(id, &all[earlier..]));
        }
        let undone = moved
            .into_iter()
            .flatten()
            .filter(|(var, _)| old[var.index()] == self.machine.state[var.index()]);
        self.tick.undone =
            undone.map(|(var, value)| format!("{} = {value}", model[var].name)).collect();
        Ok(())
    }

    fn note_percepts(&mut self) {
        let (model, state) = (self.machine.model, &self.machine.state);
        self.post.take(model, state);
        let mut evaluator = Evaluator::new(&model.exprs, state);
        for (at, agent) in model.agents.iter().enumerate() {
            let woke = agent.awake.map(|var| state[var.index()] != 0);
            let mut activity =
                Activity { agent: at, woke: woke == Some(true), ..Activity::default() };
            let percepts = agent.percepts.iter().zip(&mut self.percepts[at]);
            for (percept, old) in percepts.filter(|_| woke != Some(false)) {
                let new = evaluator.holds(percept.sensed).then(|| evaluator.int(percept.value));
                if std::mem::replace(old, new) != new {
                    let value = new.map(|value| Value::of(&percept.domain, value));
                    activity.observed.push((percept.name.clone(), value));
                }
            }
            self.activities.push(activity);
        }
    }

    fn decide(&mut self, chooser: &mut dyn Chooser) -> Result<(), Halt> {
        let model = self.machine.model;
        let mut deciding = self.machine.state.clone();
        let mut calls = Vec::new();
        self.planned.clear();
        for stage in Phase::Inf.stages(model) {
            let Stage::Decision(agent) = stage else {
                self.note_decisions(std::mem::take(&mut calls));
                self.machine.run_stage(stage, chooser)?;
                continue;
            };
            let outcome = self.machine.run_stage(stage, chooser);
            let happenings = self.take_happenings();
            let grounds = (self.reasons == Reasons::Given).then_some(&mut self.grounds);
            let read = self.decisions.read(
                &self.machine,
                agent,
                &happenings,
                &mut deciding,
                self.number,
                grounds,
            );
            self.activities[agent.index()].steps = read.steps;
            self.activities[agent.index()].sent = read.sent;
            self.tick.notes.extend(read.notes);
            self.planned.extend(read.planned);
            calls.extend(read.calls);
            outcome?;
        }
        if self.reasons == Reasons::Given {
            self.grounds.store_latches(&self.machine.state, self.number);
        }
        self.tick.cut_at = None;
        Ok(())
    }

    /// Notes what the agents prepare, do and remember, once all have decided.
    fn note_decisions(&mut self, calls: Vec<(ActionId, Reason)>) {
        let (model, state) = (self.machine.model, &self.machine.state);
        let grounds = (self.reasons == Reasons::Given).then_some(&self.grounds);
        let review = self.obligations.review(model, state, self.number, grounds);
        for (agent, action) in review.prepared {
            self.activities[agent.index()].prepared.push(action);
        }
        let mut reasons = FxHashMap::<_, Vec<_>>::default();
        for (action, reason) in review.met.into_iter().chain(calls) {
            reasons.entry(action).or_default().push(reason);
        }
        for (agent, activity) in model.agents.iter().zip(&mut self.activities) {
            let performed =
                agent.actions.iter().filter(|&&id| state[model[id].performs.index()] != 0);
            activity.actions.extend(performed.map(|id| Explained {
                text: model[*id].name.clone(),
                span: model[*id].span,
                reasons: reasons.remove(id).unwrap_or_default(),
            }));
        }
        self.note_memory();
    }

    /// Notes the latches that this tick sets or clears. A counter that merely moves is not news.
    fn note_memory(&mut self) {
        let (model, state) = (self.machine.model, &self.machine.state);
        let mut evaluator = Evaluator::new(&model.exprs, state);
        for (latches, activity) in self.memories.iter().zip(&mut self.activities) {
            for &var in latches {
                let latch = &model[var];
                let (old, new) =
                    (state[var.index()], latch.next.map_or(0, |next| evaluator.int(next)));
                let blank = latch.domain.bounds().0;
                if (old == blank) == (new == blank) {
                    continue;
                }
                let text = match model.recollections.get(&var) {
                    Some(Recollection::Sight(sight)) => format!("seeing {sight}"),
                    Some(Recollection::Formula(formula)) => formula.clone(),
                    None => latch.name.clone(),
                };
                let list =
                    if new == blank { &mut activity.forgot } else { &mut activity.remembered };
                list.push(Line { text, span: latch.span });
            }
        }
    }
}
