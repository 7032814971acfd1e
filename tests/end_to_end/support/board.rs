//! Random tables over a few places, as specifications and as numbers.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const PLACES: usize = 5;

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// So many numbers below a bound.
    pub fn table(&mut self, length: usize, bound: usize) -> Vec<usize> {
        (0..length).map(|_| self.0.gen_range(0..bound)).collect()
    }

    pub fn places(&mut self, chance: f64) -> Vec<bool> {
        (0..PLACES).map(|_| self.0.gen_bool(chance)).collect()
    }

    /// For each place, so many successors, most of which repeat the one before.
    pub fn moves(&mut self, each: usize) -> Vec<usize> {
        let mut table = self.table(PLACES * each, PLACES);
        for at in (1..table.len()).filter(|at| at % 2 == 1 && self.0.gen_bool(0.6)) {
            table[at] = table[at - 1];
        }
        table
    }
}

/// The entry of a table, as an expression.
pub fn entry(table: &[usize], index: &str) -> String {
    let arms = table
        .iter()
        .enumerate()
        .skip(1)
        .map(|(at, value)| format!("if {index} == {at} {{ {value} }} else "));
    format!("({}{{ {} }})", String::from_iter(arms), table[0])
}

/// That `s` is one of the places.
pub fn among(places: &[bool]) -> String {
    format!(
        "(false{})",
        String::from_iter((0..PLACES).filter(|&at| places[at]).map(|at| format!(" or s == {at}")))
    )
}

/// Applies the step until nothing changes.
pub fn fixpoint(start: bool, step: impl Fn(usize, &[bool]) -> bool) -> Vec<bool> {
    (0..=PLACES)
        .fold(vec![start; PLACES], |set, _| (0..PLACES).map(|place| step(place, &set)).collect())
}
