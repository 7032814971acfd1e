//! Runs the rules one phase at a time. It is plain rather than fast: the engines are tested against
//! it, and every trace is replayed through it.

use agentc_base::Span;
use num_traits::Signed;

use crate::evaluate::Number;
use crate::{
    ActionId, AgentId, Arm, Evaluator, EventId, ExprId, Fault, FaultKind, LocalId, Model, NoteId,
    Real, Statement, VarId,
};

/// Indexed by [`VarId`].
pub type State = Vec<i64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Phase {
    Init,
    Act,
    Obs,
    Inf,
}

impl Phase {
    pub const FIRST_TICK: [Phase; 3] = [Phase::Init, Phase::Obs, Phase::Inf];
    pub const LATER_TICK: [Phase; 3] = [Phase::Act, Phase::Obs, Phase::Inf];

    /// What it runs, in order.
    pub fn stages(self, model: &Model) -> impl Iterator<Item = Stage> + use<> {
        let (actions, agents) = (model.actions.len() as u32, model.agents.len() as u32);
        let (first, effects, decisions, last): (&[Stage], _, _, &[Stage]) = match self {
            Phase::Init => (&[Stage::Init], 0, 0, &[]),
            Phase::Act if model.events.is_empty() => {
                (&[Stage::Latches], actions, 0, &[Stage::Delivery, Stage::EveryTick])
            }
            Phase::Act => (
                &[Stage::Latches],
                actions,
                0,
                &[Stage::Delivery, Stage::EventChecks, Stage::Event, Stage::EveryTick],
            ),
            Phase::Obs => (&[Stage::Obs], 0, 0, &[]),
            Phase::Inf => (&[], 0, agents, &[Stage::TickChecks]),
        };
        (first.iter().copied())
            .chain((0..effects).map(|action| Stage::Effect(ActionId(action))))
            .chain((0..decisions).map(|agent| Stage::Decision(AgentId(agent))))
            .chain(last.iter().copied())
    }

    /// As the language writes it.
    pub fn name(self) -> &'static str {
        match self {
            Phase::Init => "init",
            Phase::Act => "act",
            Phase::Obs => "obs",
            Phase::Inf => "inf",
        }
    }
}

/// A part of a phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Init,
    /// Every latch gets its `next`, all at once.
    Latches,
    Effect(ActionId),
    Delivery,
    EventChecks,
    /// At most one event whose guard holds.
    Event,
    EveryTick,
    Obs,
    Decision(AgentId),
    TickChecks,
}

impl Stage {
    /// Its statements. The latches and the choice of an event are not written as statements.
    pub fn block(self, model: &Model) -> Option<&[Statement]> {
        Some(match self {
            Stage::Latches | Stage::Event => return None,
            Stage::Init => &model.init,
            Stage::Effect(action) => &model[action].effect,
            Stage::Delivery => &model.delivery,
            Stage::EventChecks => &model.event_checks,
            Stage::EveryTick => &model.every_tick,
            Stage::Obs => &model.obs,
            Stage::Decision(agent) => &model[agent].decide,
            Stage::TickChecks => &model.tick_checks,
        })
    }
}

/// Settles each choice of a run.
pub trait Chooser {
    /// The position of an option, or `None` to abandon the run. It is asked only where there are
    /// at least two options.
    fn choose(&mut self, decision: &Decision<'_, '_>) -> Option<u64>;
}

impl<F: FnMut(&Decision<'_, '_>) -> Option<u64>> Chooser for F {
    fn choose(&mut self, decision: &Decision<'_, '_>) -> Option<u64> {
        self(decision)
    }
}

/// Makes the choices of one way after another, depth first.
#[derive(Default)]
pub struct EveryWay {
    /// Each choice's position, and its number of options.
    choices: Vec<(u64, u64)>,
    next: usize,
}

impl Chooser for EveryWay {
    fn choose(&mut self, decision: &Decision<'_, '_>) -> Option<u64> {
        if self.next == self.choices.len() {
            self.choices.push((0, decision.count));
        }
        self.next += 1;
        Some(self.choices[self.next - 1].0)
    }
}

impl EveryWay {
    /// Moves to the start of the next way, if there is one.
    pub fn advance(&mut self) -> bool {
        self.next = 0;
        while self.choices.pop_if(|(position, count)| *position + 1 == *count).is_some() {}
        self.choices.last_mut().map(|(position, _)| *position += 1).is_some()
    }
}

pub struct Decision<'m, 's> {
    pub options: Options<'m>,
    pub count: u64,
    /// The state so far.
    pub state: &'s [i64],
    /// In `act`, the tick just ended.
    pub before: &'s [i64],
    pub locals: &'s [Number],
    /// `None` for the choice of an event.
    pub statement: Option<&'m Statement>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Options<'m> {
    /// The variable's values, ascending.
    Any(VarId),
    /// Any double, by its bits.
    Real(VarId),
    /// The arms whose guards hold.
    Choose(Vec<&'m Arm>),
    /// The arms of positive weight.
    Random(Vec<(&'m Arm, Real)>),
    /// No event, unless urgency forbids that, then those that are enabled.
    Event(Vec<Option<EventId>>),
}

/// What a phase did, in order.
#[derive(Clone, Debug)]
pub enum Happening<'m> {
    /// The guards of the `Choose` with this span were read, even if none holds.
    Weighed(Span),
    /// Also where there was a single option.
    Chose {
        options: Options<'m>,
        position: u64,
    },
    /// An arm of an `If` or a choice begins, until the matching `Left`. `taken` is `None` for `otherwise`.
    Entered {
        statement: &'m Statement,
        taken: Option<usize>,
    },
    Left,
    Wrote {
        var: VarId,
        value: i64,
        /// The expression that gave the value, unless it was chosen.
        source: Option<ExprId>,
        span: Span,
    },
    /// A `Let` has run. No other gives this local a value in the same phase.
    Bound {
        local: LocalId,
        value: ExprId,
    },
    Noted(NoteId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    Fault {
        message: String,
        kind: FaultKind,
        span: Span,
    },
    /// An `init` declaration rules the run out.
    Excluded,
    Abandoned,
}

pub struct Machine<'m> {
    pub model: &'m Model,
    pub state: State,
    /// Filled only if it is `Some`.
    pub happenings: Option<Vec<Happening<'m>>>,
    before: State,
    locals: Vec<Number>,
    /// The one in hand.
    statement: Option<&'m Statement>,
}

impl<'m> Machine<'m> {
    /// The first variables have these values, and the others their least. `Init` needs the params'.
    pub fn new(model: &'m Model, values: &[i64]) -> Self {
        let others = model.variables[values.len()..].iter().map(|it| *it.values().start());
        let state: State = values.iter().copied().chain(others).collect();
        let least =
            |local: &crate::Local| Number::Int(local.sort.bounds().map_or(0, |(min, _)| min));
        let locals = model.locals.iter().map(least).collect();
        Self { model, before: state.clone(), state, happenings: None, locals, statement: None }
    }

    pub fn run_phases(&mut self, phases: &[Phase], chooser: &mut dyn Chooser) -> Result<(), Halt> {
        phases.iter().try_for_each(|&phase| self.run_phase(phase, chooser))
    }

    pub fn run_phase(&mut self, phase: Phase, chooser: &mut dyn Chooser) -> Result<(), Halt> {
        phase.stages(self.model).try_for_each(|stage| self.run_stage(stage, chooser))
    }

    pub fn run_stage(&mut self, stage: Stage, chooser: &mut dyn Chooser) -> Result<(), Halt> {
        match stage.block(self.model) {
            Some(block) => self.run(block, chooser),
            None if stage == Stage::Event => self.run_event(chooser),
            None => {
                self.store_latches();
                Ok(())
            }
        }
    }

    /// Calls `visit` with the end of every way through these phases from the present state, which
    /// is restored afterwards. Ways that `init` excludes are left out. Stops when `visit` gives false.
    pub fn for_each_outcome(
        &mut self,
        phases: &[Phase],
        mut visit: impl FnMut(&Self, Result<(), Halt>) -> bool,
    ) {
        let (start, mut ways) = (self.state.clone(), EveryWay::default());
        loop {
            let outcome = self.run_phases(phases, &mut ways);
            let go_on = outcome == Err(Halt::Excluded) || visit(self, outcome);
            self.state.clone_from(&start);
            self.happenings.iter_mut().for_each(Vec::clear);
            if !(go_on && ways.advance()) {
                return;
            }
        }
    }

    fn store_latches(&mut self) {
        self.before.clone_from(&self.state);
        let mut finished = Evaluator::new(&self.model.exprs, &self.before);
        for (value, variable) in self.state.iter_mut().zip(&self.model.variables) {
            if let Some(next) = variable.next {
                *value = finished.stored(&variable.domain, next);
            }
        }
    }

    fn run_event(&mut self, chooser: &mut dyn Chooser) -> Result<(), Halt> {
        let model = self.model;
        let Some(first) = model.events.first() else { return Ok(()) };
        self.statement = None;
        let mut evaluator = self.evaluator();
        let events = (0..model.events.len() as u32).map(EventId);
        let mut open =
            Vec::from_iter(events.filter(|&event| evaluator.holds(model[event].guard)).map(Some));
        if open.is_empty() || model.may_idle.is_none_or(|it| evaluator.holds(it)) {
            open.insert(0, None);
        }
        let position =
            self.pick(open.len() as u64, Options::Event(open.clone()), first.span, chooser)?;
        open[position as usize].map_or(Ok(()), |event| self.run(&model[event].body, chooser))
    }

    /// Indexed by [`LocalId`].
    pub fn locals(&self) -> &[Number] {
        &self.locals
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::after(&self.model.exprs, &self.state, &self.before).with_locals(&self.locals)
    }

    pub fn run(&mut self, block: &'m [Statement], chooser: &mut dyn Chooser) -> Result<(), Halt> {
        block.iter().try_for_each(|statement| self.step(statement, chooser))
    }

    fn step(&mut self, statement: &'m Statement, chooser: &mut dyn Chooser) -> Result<(), Halt> {
        self.statement = Some(statement);
        let mut evaluator = self.evaluator();
        match statement {
            Statement::Assign { var, value: source, span } => {
                let variable = &self.model[*var];
                let value = evaluator.stored(&variable.domain, *source);
                if variable.domain.is_real() && !f64::from_bits(value.cast_unsigned()).is_finite() {
                    let Fault { message, kind, span, .. } =
                        Fault::no_double(&format!("the value for `{}`", variable.name), *span);
                    return Err(Halt::Fault { message, kind, span });
                }
                self.write(*var, value, Some(*source), *span);
            }
            Statement::Any { var, span } if self.model[*var].domain.is_real() => {
                let bits = self.pick(u64::MAX, Options::Real(*var), *span, chooser)?;
                self.write(*var, bits.cast_signed(), None, *span);
            }
            Statement::Any { var, span } => {
                let domain = &self.model[*var].domain;
                let position = self.pick(domain.size(), Options::Any(*var), *span, chooser)?;
                self.write(*var, domain.bounds().0 + position as i64, None, *span);
            }
            Statement::Let { local, value } => {
                self.locals[local.index()] = evaluator.number(*value);
                self.record(Happening::Bound { local: *local, value: *value });
            }
            Statement::If { arms, .. } => {
                let taken = arms.iter().position(|arm| evaluator.holds(arm.guard));
                self.enter(statement, taken, chooser)?;
            }
            Statement::Choose { arms, span, .. } => {
                let open: Vec<usize> =
                    (0..arms.len()).filter(|&at| evaluator.holds(arms[at].guard)).collect();
                self.record(Happening::Weighed(*span));
                let options = Options::Choose(open.iter().map(|&at| &arms[at]).collect());
                let taken = match open.len() as u64 {
                    0 => None,
                    count => Some(open[self.pick(count, options, *span, chooser)? as usize]),
                };
                self.enter(statement, taken, chooser)?;
            }
            Statement::Random { arms, span } => {
                let weights = arms.iter().map(|arm| (arm, evaluator.real(arm.guard))).enumerate();
                let (open, options): (Vec<usize>, Vec<_>) =
                    weights.filter(|(_, arm)| arm.1.is_positive()).unzip();
                let position =
                    self.pick(open.len() as u64, Options::Random(options), *span, chooser)?;
                self.enter(statement, Some(open[position as usize]), chooser)?;
            }
            Statement::Require(check) if !evaluator.holds(check.holds) => {
                return Err(Halt::Fault {
                    message: evaluator.describe(&check.fault),
                    kind: check.fault.kind,
                    span: check.fault.span,
                });
            }
            Statement::Assume(condition) if !evaluator.holds(*condition) => {
                return Err(Halt::Excluded);
            }
            Statement::Require(_) | Statement::Assume(_) => {}
            Statement::Note(note) => self.record(Happening::Noted(*note)),
        }
        Ok(())
    }

    fn enter(
        &mut self,
        statement: &'m Statement,
        taken: Option<usize>,
        chooser: &mut dyn Chooser,
    ) -> Result<(), Halt> {
        let (arms, otherwise) = statement.branches();
        let body = taken.map_or(otherwise, |at| &arms[at].body);
        if !body.is_empty() {
            self.record(Happening::Entered { statement, taken });
            self.run(body, chooser)?;
            self.record(Happening::Left);
        }
        Ok(())
    }

    fn pick(
        &mut self,
        count: u64,
        options: Options<'m>,
        span: Span,
        chooser: &mut dyn Chooser,
    ) -> Result<u64, Halt> {
        let Self { state, before, locals, statement, .. } = self;
        let decision =
            Decision { options, count, state, before, locals, statement: *statement, span };
        let position = if count == 1 { Some(0) } else { chooser.choose(&decision) };
        let position = position.filter(|&position| position < count).ok_or(Halt::Abandoned)?;
        let options = decision.options;
        self.record(Happening::Chose { options, position });
        Ok(position)
    }

    fn write(&mut self, var: VarId, value: i64, source: Option<ExprId>, span: Span) {
        self.state[var.index()] = value;
        self.record(Happening::Wrote { var, value, source, span });
    }

    fn record(&mut self, happening: Happening<'m>) {
        if let Some(happenings) = &mut self.happenings {
            happenings.push(happening);
        }
    }
}
