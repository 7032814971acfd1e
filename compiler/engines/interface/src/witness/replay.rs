//! Runs the interpreter along a walk, and confirms that it is where the walk says.

use agentc_rules::{
    Decision, Evaluator, Halt, Happening, Machine, Options, Phase, Role, State, VarId,
};
use rustc_hash::FxHashMap;

use super::Witness;
use crate::{Error, Move, Result, Step, Ticks};

/// A loop of a slice is repeated until the whole model repeats too, but for no more ticks than this.
const LONGEST_UNROLLING: usize = 5_000;

pub(super) struct Replay<'a, T> {
    system: &'a T,
    machine: Machine<'a>,
    witness: Witness,
    /// The ticks begun so far.
    ticks: usize,
    /// For each event, whether it has happened or been disabled at its turn since this was cleared.
    served: Vec<bool>,
}

/// For each event, whether the move serves it. The system must be the whole model.
pub fn served_events<T: Ticks>(
    system: &T,
    from: &[i64],
    next: &Move<T::Point>,
) -> Result<Vec<bool>> {
    let mut replay = Replay::new(system, from);
    replay.take(next)?;
    match next.step {
        Step::Serving(event) if !replay.served[event.index()] => Err(Error::Lost),
        _ => Ok(replay.served),
    }
}

impl<'a, T: Ticks> Replay<'a, T> {
    /// The state begins with these values.
    pub fn new(system: &'a T, values: &[i64]) -> Self {
        let (model, case) = (system.model(), values.to_vec());
        let mut machine = Machine::new(model, values);
        machine.happenings = model.events.iter().any(|event| event.fair).then(Vec::new);
        let (witness, served) =
            (Witness { case, ..Witness::default() }, vec![false; model.events.len()]);
        Self { system, machine, witness, ticks: 0, served }
    }

    pub fn tick(&self) -> usize {
        self.ticks.saturating_sub(1)
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(&self.machine.model.exprs, &self.machine.state)
    }

    pub fn take(&mut self, next: &Move<T::Point>) -> Result<()> {
        let answers = self
            .system
            .choices(next.step, &self.machine.state, Some(&next.to))?
            .ok_or(Error::Lost)?;
        let arrived = self.run(next.step, answers).is_ok()
            && self.system.is_at(&next.to, &self.machine.state);
        if arrived { Ok(()) } else { Err(Error::Lost) }
    }

    pub fn fault(&mut self, step: Step) -> Result<()> {
        let answers = self.system.choices(step, &self.machine.state, None)?.ok_or(Error::Lost)?;
        if matches!(self.run(step, answers), Err(Halt::Fault { .. })) {
            Ok(())
        } else {
            Err(Error::Lost)
        }
    }

    /// Goes round a loop until the whole state repeats, calling `visit` at each tick of the first round.
    pub fn go_round(
        &mut self,
        cycle: &[Move<T::Point>],
        mut visit: impl FnMut(&Self) -> Result<()>,
    ) -> Result<()> {
        let model = self.machine.model;
        let first = self.tick();
        let mut rounds = FxHashMap::from_iter([(self.lasting_state(), first)]);
        let mut seen = vec![(false, false); model.fairness.len()];
        self.served.fill(false);
        for next in cycle {
            self.take(next)?;
            visit(self)?;
            let mut evaluator = self.evaluator();
            for (fairness, (when, holds)) in model.fairness.iter().zip(&mut seen) {
                *when |= fairness.when.is_none_or(|when| evaluator.holds(when));
                *holds |= evaluator.holds(fairness.holds);
            }
        }
        let starved =
            model.events.iter().zip(&self.served).any(|(event, served)| event.fair && !served);
        if starved || seen.contains(&(true, false)) {
            return Err(Error::Lost);
        }
        while self.tick() - first < LONGEST_UNROLLING.max(cycle.len() + 1) {
            if let Some(earlier) = rounds.insert(self.lasting_state(), self.tick()) {
                self.witness.loop_to = Some(earlier + 1);
                return Ok(());
            }
            cycle.iter().try_for_each(|next| self.take(next))?;
        }
        let (from, to) = (first + 1, first + cycle.len());
        let note = format!(
            "Ticks {from} to {to} repeat for ever in all that the question depends on. Other variables take too long to repeat for the whole loop to be shown."
        );
        let shown = self.witness.phases.len() - 3 * (self.tick() - to);
        self.witness.phases.truncate(shown);
        self.witness.notes.push(note);
        Ok(())
    }

    pub fn finish(self) -> Witness {
        Witness { last_state: self.machine.state, ..self.witness }
    }

    /// The state without the monitors of other questions.
    fn lasting_state(&self) -> State {
        let model = self.machine.model;
        let own = self.system.variables();
        let counts =
            |var: &VarId| model[*var].role != Role::Monitor || own.binary_search(var).is_ok();
        model.var_ids().filter(counts).map(|var| self.machine.state[var.index()]).collect()
    }

    fn run(&mut self, step: Step, answers: Vec<u64>) -> std::result::Result<(), Halt> {
        let mut answers = answers.into_iter();
        for &phase in step.phases() {
            let mut given = Vec::new();
            let outcome = self.machine.run_phase(phase, &mut |_: &Decision<'_, '_>| {
                answers.next().inspect(|&answer| given.push(answer))
            });
            self.ticks += usize::from(matches!(phase, Phase::Init | Phase::Act));
            self.witness.phases.push((phase, given));
            self.note_served_events(phase);
            outcome?;
        }
        Ok(())
    }

    /// A turn at which no event is enabled leaves no happening, and serves them all.
    fn note_served_events(&mut self, phase: Phase) {
        let Some(happenings) = &mut self.machine.happenings else { return };
        let mut passed_over = Vec::new();
        for happening in happenings.drain(..) {
            if let Happening::Chose { options: Options::Event(enabled), position } = happening {
                let others = (0..).zip(enabled).filter(|(at, _)| *at != position);
                passed_over.extend(others.filter_map(|(_, event)| Some(event?.index())));
            }
        }
        for (event, served) in self.served.iter_mut().enumerate() {
            *served |= phase == Phase::Act && passed_over.binary_search(&event).is_err();
        }
    }
}
