//! Runs whose choices are made by chance, or by a person.

mod session;
mod start;

use agentc_base::{Budget, Diagnostic};
use agentc_report::trace::{Tick, Trace};
use agentc_rules::{Chooser, Decision, Halt, Model, Options, Phase, Real, exactly, nearest_double};
use num_traits::ToPrimitive;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::trace::{Reasons, Recorder};

pub use session::{Prompt, Session, View};
pub(crate) use start::MOST_DRAWS;

/// Follows the weights of `random`, and takes the options of any other choice equally often. Its
/// generator gives the same numbers on every platform.
pub struct Dice(ChaCha8Rng);

/// A run without an end, unless it meets a fault.
pub struct Simulation<'m> {
    recorder: Recorder<'m>,
    dice: Dice,
    /// The answers for `init`, until it has run.
    start: std::vec::IntoIter<u64>,
    ended: bool,
}

impl Dice {
    /// Each `stream` of a seed is a sequence of its own.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stream);
        Self(generator)
    }

    /// One of a thousand evenly spaced values, so that it is short to write.
    pub fn between(&mut self, [least, most]: [f64; 2]) -> f64 {
        let share = Real::new(self.below(1000).into(), 1000.into());
        nearest_double(&(exactly(least) + (exactly(most) - exactly(least)) * share))
    }

    fn below(&mut self, count: u64) -> u64 {
        self.0.gen_range(0..count)
    }
}

impl Chooser for Dice {
    fn choose(&mut self, decision: &Decision<'_, '_>) -> Option<u64> {
        let arms = match &decision.options {
            Options::Random(arms) => arms,
            Options::Real(_) => return Some(self.between([0.0, 1.0]).to_bits()),
            _ => return Some(self.below(decision.count)),
        };
        let mut left: f64 = self.0.r#gen();
        let drawn = arms.iter().position(|(_, weight)| {
            left -= weight.to_f64().unwrap_or(0.0);
            left < 0.0
        });
        Some(drawn.map_or(decision.count - 1, |position| position as u64))
    }
}

impl<'m> Simulation<'m> {
    /// The dice also pick the case.
    pub fn new(
        model: &'m Model,
        mut dice: Dice,
        reasons: Reasons,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        let (case, start) = start::draw(model, &[], &mut dice, budget)?;
        let recorder = Recorder::new(model, &case, reasons);
        Ok(Self { recorder, dice, start: start.into_iter(), ended: false })
    }

    /// The trace without any tick.
    pub fn heading(&self) -> Trace {
        self.recorder.heading()
    }

    /// The state after the last tick.
    pub fn state(&self) -> &[i64] {
        self.recorder.state()
    }
}

impl Iterator for Simulation<'_> {
    type Item = Tick;

    fn next(&mut self) -> Option<Tick> {
        if self.ended {
            return None;
        }
        let outcome: Result<(), Halt> = self.recorder.phases().into_iter().try_for_each(|phase| {
            if phase == Phase::Init {
                self.recorder.run_phase(phase, &mut |_: &Decision<'_, '_>| self.start.next())
            } else {
                self.recorder.run_phase(phase, &mut self.dice)
            }
        });
        self.ended = outcome.is_err();
        Some(self.recorder.take_tick())
    }
}
