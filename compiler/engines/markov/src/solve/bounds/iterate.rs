//! Gauss-Seidel iteration on a core, from both sides.
//!
//! The bounds need not creep. Each side solves equations that are nudged its way, by whatever means, and
//! once its residual is smaller than the nudge, a sweep proves it.

use std::ops::Range;

use agentc_base::Stop;

use super::Bounds;
use super::anderson::Anderson;
use super::packed::Packed;
use crate::solve::row::{Pair, greater, lesser};

/// A core that mixes fast needs no more than these.
const PLAIN_SWEEPS: u64 = 8;
/// The sweeps between two guesses.
const LEAST_STRIDE: u64 = 8;
const MOST_STRIDE: u64 = 1 << 9;
/// After so many guesses that are no better than the best, the stride doubles.
const MOST_IDLE: u32 = 40;
/// The first nudge suits a core in which a run feeds back up to about half so many times.
const SLOWNESS: f64 = 8192.0;
/// Rounding would hide a smaller one.
const LEAST_NUDGE: f64 = 1e-14;

pub struct Iteration {
    core: Range<u32>,
    plain_sweeps: u64,
    search: Option<Search>,
    /// The part of the width that the core's surroundings cause, and the width to aim at.
    inherited: f64,
    wanted: f64,
}

struct Search {
    equations: Packed,
    guesses: Vec<Pair>,
    nudge: f64,
    stride: u64,
    sides: [Side; 2],
}

#[derive(Default)]
struct Side {
    anderson: Anderson,
    least_move: Option<f64>,
    idle: u32,
    is_proven: bool,
}

impl Iteration {
    pub fn new(core: Range<u32>, inherited: f64, wanted: f64) -> Self {
        Self { core, plain_sweeps: 0, search: None, inherited, wanted }
    }

    /// Makes about so many sweeps, or fewer if the bounds come close enough. Tells whether they still move.
    pub fn run(&mut self, bounds: &mut Bounds<'_>, mut sweeps: u64) -> Result<bool, Stop> {
        let (core, room) = (self.core.clone(), self.wanted - self.inherited);
        while sweeps > 0 && bounds.width(core.clone()) > self.wanted {
            if let Some(mut search) = self.search.take() {
                sweeps = sweeps.saturating_sub(search.stride);
                let is_found = search.advance(bounds, core.clone())?;
                let is_last =
                    is_found && search.nudge <= LEAST_NUDGE || search.stride > MOST_STRIDE;
                if is_found {
                    let ratio = room / (bounds.width(core.clone()) - self.inherited);
                    search.nudge = greater(search.nudge * lesser(ratio, 1.0) / 1.5, LEAST_NUDGE);
                    search.sides = Default::default();
                }
                self.search = (!is_last).then_some(search);
            } else if self.plain_sweeps == PLAIN_SWEEPS {
                let guesses =
                    core.clone().map(|cell| [bounds.values[cell as usize][0]; 2]).collect();
                let (equations, nudge) =
                    (Packed::new(bounds, core.clone()), greater(room / SLOWNESS, LEAST_NUDGE));
                self.search = Some(Search {
                    equations,
                    guesses,
                    nudge,
                    stride: LEAST_STRIDE,
                    sides: Default::default(),
                });
                self.plain_sweeps += 1;
            } else {
                bounds.budget.check()?;
                let has_moved = core
                    .clone()
                    .fold(false, |moved, cell| bounds.narrow(cell, bounds.step(cell)) | moved);
                if !has_moved && self.plain_sweeps > PLAIN_SWEEPS {
                    return Ok(false);
                }
                (self.plain_sweeps, sweeps) = (self.plain_sweeps + 1, sweeps - 1);
            }
        }
        Ok(true)
    }
}

impl Search {
    /// Makes a stride and a new guess. Tells whether both sides are proven.
    fn advance(&mut self, bounds: &mut Bounds<'_>, core: Range<u32>) -> Result<bool, Stop> {
        let starts = [0, 1].map(|side| Vec::from_iter(self.feedback(side).map(|it| *it)));
        for _ in 0..self.stride {
            bounds.budget.check()?;
            let holds = self.equations.sweep(bounds, &mut self.guesses, self.nudge);
            for side in [0, 1].into_iter().filter(|&side| holds[side]) {
                if !std::mem::replace(&mut self.sides[side].is_proven, true) {
                    for (cell, guess) in core.clone().zip(&self.guesses) {
                        bounds.narrow(
                            cell,
                            if side == 0 { [guess[0], f64::INFINITY] } else { [0.0, guess[1]] },
                        );
                    }
                }
            }
            if self.sides.iter().all(|side| side.is_proven) {
                return Ok(true);
            }
        }
        for (side, start) in starts.into_iter().enumerate() {
            if self.sides[side].is_proven {
                continue;
            }
            let (result, own) =
                (self.feedback(side).map(|it| *it).collect(), &mut self.sides[side]);
            let (guess, moved) = own.anderson.next(start, result);
            own.idle += 1;
            if own.least_move.is_none_or(|least| moved < least) {
                (own.least_move, own.idle) = (Some(moved), 0);
            }
            self.feedback(side)
                .zip(guess)
                .filter(|(_, new)| new.is_finite())
                .for_each(|(old, new)| *old = greater(new, 0.0));
        }
        if self.sides.iter().any(|side| side.idle > MOST_IDLE) {
            self.stride *= 2;
            self.sides
                .iter_mut()
                .for_each(|side| *side = Side { is_proven: side.is_proven, ..Side::default() });
        }
        Ok(false)
    }

    fn feedback(&mut self, side: usize) -> impl Iterator<Item = &mut f64> {
        self.guesses
            .iter_mut()
            .zip(&self.equations.feeds_back)
            .filter(|(_, it)| **it)
            .map(move |(guess, _)| &mut guess[side])
    }
}
