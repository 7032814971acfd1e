//! The values of `vary`. Each draw has its own stream of ChaCha8, so it depends only on the seed and
//! its number, on any machine.

use agentc_rules::{Draw, Real, Variation, show_number};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A continuous range is cut into this many steps, so that `--set` can repeat a draw exactly.
const STEPS: u64 = 1_000_000;

#[derive(Clone)]
pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64, draw: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(draw);
        Self(generator)
    }

    /// A value with its text.
    pub fn value(&mut self, variation: &Variation) -> (Real, String) {
        let value = match &variation.values {
            Draw::Integers(min, max) => Real::from_integer(
                (i128::from(*min) + i128::from(self.up_to(max.abs_diff(*min)))).into(),
            ),
            Draw::Continuous(min, max) => {
                min + (max - min) * Real::new(self.up_to(STEPS).into(), STEPS.into())
            }
            Draw::OneOf(values) => {
                let at = self.up_to(values.len().saturating_sub(1) as u64);
                return values.get(at as usize).cloned().unwrap_or_default();
            }
        };
        let text = show_number(&value);
        (value, text)
    }

    /// From 0 up to 1.
    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn up_to(&mut self, last: u64) -> u64 {
        let mask = u64::MAX.checked_shr(last.leading_zeros()).unwrap_or(0);
        loop {
            let value = self.0.next_u64() & mask;
            if value <= last {
                return value;
            }
        }
    }
}
