//! Runs the interpreter along a walk, and confirms that it is where the walk says.

use agentc_rules::{
    Decision, Evaluator, Halt, Happening, Machine, Options, Phase, Role, State, VarId,
};
use rustc_hash::FxHashMap;

use super::{LOST, Move, Witness};
use crate::{Result, Set, Step, System};

/// A loop of a slice is repeated until the whole model repeats too, but for no more ticks than this.
const LONGEST_UNROLLING: usize = 5_000;

pub(super) struct Replay<'a, 's> {
    system: &'a System<'s>,
    machine: Machine<'a>,
    witness: Witness,
    /// The ticks begun so far.
    ticks: usize,
    /// For each event, whether it has happened or been disabled at its turn since this was cleared.
    served: Vec<bool>,
}

/// For each event, whether the move serves it. The system must be the whole model.
pub(super) fn served_events(system: &System<'_>, from: &Set, next: &Move) -> Result<Vec<bool>> {
    let mut replay = Replay::new(system, from)?;
    replay.machine.state = system.pick(from).ok_or(LOST)?;
    replay.take(next)?;
    match next.step {
        Step::Serving(event) if !replay.served[event.index()] => Err(LOST),
        _ => Ok(replay.served),
    }
}

impl<'a, 's> Replay<'a, 's> {
    /// Stands before `init`, in the first case of the set.
    pub fn new(system: &'a System<'s>, cases: &Set) -> Result<Self> {
        let model = system.space.model;
        let mut case = system.pick(cases).ok_or(LOST)?;
        case.truncate(model.params().count());
        let mut machine = Machine::new(model);
        machine.state[..case.len()].copy_from_slice(&case);
        machine.happenings = model.events.iter().any(|event| event.fair).then(Vec::new);
        let (witness, served) =
            (Witness { case, ..Witness::default() }, vec![false; model.events.len()]);
        Ok(Self { system, machine, witness, ticks: 0, served })
    }

    pub fn tick(&self) -> usize {
        self.ticks.saturating_sub(1)
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(&self.machine.model.exprs, &self.machine.state)
    }

    pub fn take(&mut self, next: &Move) -> Result<()> {
        let answers = self.system.choices(next.step, &self.machine.state, &next.to)?.ok_or(LOST)?;
        let arrived = self.run(next.step, answers).is_ok()
            && self.system.contains(&next.to, &self.machine.state);
        if arrived { Ok(()) } else { Err(LOST) }
    }

    pub fn fault(&mut self, step: Step) -> Result<()> {
        let answers = self.system.choices_to_fault(step, &self.machine.state)?.ok_or(LOST)?;
        if matches!(self.run(step, answers), Err(Halt::Fault { .. })) { Ok(()) } else { Err(LOST) }
    }

    /// Goes round a loop until the whole state repeats, calling `visit` at each tick of the first round.
    pub fn go_round(
        &mut self,
        cycle: &[Move],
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
            return Err(LOST);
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
        let phases = match &step {
            Step::First => &Phase::FIRST_TICK,
            Step::Tick | Step::Serving(_) => &Phase::LATER_TICK,
            Step::Phase(phase) => std::slice::from_ref(phase),
        };
        let mut answers = answers.into_iter();
        for &phase in phases {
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
                let others = (1..).zip(enabled).filter(|(at, _)| *at != position);
                passed_over.extend(others.map(|(_, event)| event.index()));
            }
        }
        for (event, served) in self.served.iter_mut().enumerate() {
            *served |= phase == Phase::Act && passed_over.binary_search(&event).is_err();
        }
    }
}
