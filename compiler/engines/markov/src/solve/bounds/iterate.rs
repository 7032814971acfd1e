//! Gauss-Seidel iteration on a core, from both sides, with leaps.
//!
//! A sweep depends on the old values only at the cells that are read before they are written. If a sweep
//! from any guess raises all of those, its result lies below the solution, and if it lowers them, above.
//! So a bound may leap to wherever its slowest part seems to be heading, at the cost of one sweep.

use std::ops::Range;

use agentc_base::Stop;

use super::Bounds;
use crate::solve::row::{Pair, greater};

/// The sweeps between two looks at the bounds' progress.
const LEAST_STRIDE: u64 = 8;
const MOST_STRIDE: u64 = 512;
/// How much of the way that seems to be left a leap covers.
const BOLDNESS: [f64; 2] = [0.9, 0.5];

pub struct Iteration {
    core: Range<u32>,
    /// For each of its cells, whether a sweep reads its old value.
    feeds_back: Vec<bool>,
    stride: u64,
    /// How far each side moved in the last stride, unless it has leapt since.
    moved: [Option<f64>; 2],
    /// While a sum has no upper bound: the values under rows that each earn a bonus, and that bonus.
    inflated: Option<(Vec<f64>, f64)>,
}

impl Iteration {
    pub fn new(bounds: &Bounds<'_>, core: Range<u32>) -> Self {
        let (mut feeds_back, mut bonus) = (vec![false; core.len()], f64::MIN_POSITIVE);
        for cell in core.clone() {
            for edge in bounds.plan.cells.all_edges(cell) {
                if (cell..core.end).contains(&edge.target) {
                    feeds_back[(edge.target - core.start) as usize] = true;
                } else if edge.target < core.start {
                    bonus = greater(
                        bonus,
                        bounds.means.weights[edge.weight as usize]
                            * bounds.values[edge.target as usize][1],
                    );
                }
            }
        }
        let inflated = bounds.plan.is_sum.then(|| (vec![0.0; core.len()], bonus));
        Self { core, feeds_back, stride: LEAST_STRIDE, moved: [None; 2], inflated }
    }

    /// Makes about so many sweeps, or fewer if the bounds come close enough. Tells whether they still move.
    pub fn run(
        &mut self,
        bounds: &mut Bounds<'_>,
        mut sweeps: u64,
        wanted: f64,
    ) -> Result<bool, Stop> {
        while sweeps > 0 {
            sweeps = sweeps.saturating_sub(self.stride);
            if self.inflated.is_some() {
                self.seek_upper_bound(bounds)?;
                continue;
            }
            let earlier = self.values(bounds).to_vec();
            for done in 1..=self.stride {
                bounds.budget.check()?;
                if !self
                    .core
                    .clone()
                    .fold(false, |moved, cell| bounds.narrow(cell, bounds.step(cell)) | moved)
                {
                    return Ok(false);
                } else if done % 4 == 0 && bounds.width(self.core.clone()) <= wanted {
                    return Ok(true);
                }
            }
            self.extrapolate(bounds, earlier);
        }
        Ok(true)
    }

    fn values<'b>(&self, bounds: &'b mut Bounds<'_>) -> &'b mut [Pair] {
        &mut bounds.values[self.core.start as usize..self.core.end as usize]
    }

    /// With a bonus in every row the values rise to a limit at which the true rows lower them.
    fn seek_upper_bound(&mut self, bounds: &mut Bounds<'_>) -> Result<(), Stop> {
        let Some((mut inflated, bonus)) = self.inflated.take() else { return Ok(()) };
        let swap = |values: &mut [Pair], inflated: &mut [f64]| {
            values
                .iter_mut()
                .zip(inflated)
                .for_each(|(own, other)| std::mem::swap(&mut own[1], other))
        };
        swap(self.values(bounds), &mut inflated);
        for _ in 0..self.stride {
            bounds.budget.check()?;
            for cell in self.core.clone() {
                let [lower, upper] = bounds.step(cell);
                bounds.values[cell as usize] =
                    [greater(lower, bounds.values[cell as usize][0]), upper + bonus];
            }
        }
        swap(self.values(bounds), &mut inflated);
        let is_bounded = self.values(bounds).iter().all(|value| value[1].is_finite());
        if !self.leap(bounds, |at, [lower, _]| [lower, inflated[at]])[1] && !is_bounded {
            self.inflated = Some((inflated, bonus));
        }
        Ok(())
    }

    /// As in Aitken's method, the ratio of two strides' moves tells how far there is still to go.
    fn extrapolate(&mut self, bounds: &mut Bounds<'_>, mut moves: Vec<Pair>) {
        moves
            .iter_mut()
            .zip(&*self.values(bounds))
            .for_each(|(old, new)| *old = [new[0] - old[0], new[1] - old[1]]);
        let totals = [0, 1].map(|side| moves.iter().map(|it| it[side].abs()).sum::<f64>());
        let earlier = std::mem::replace(&mut self.moved, totals.map(Some));
        let ratios = [0, 1].map(|side| {
            earlier[side]
                .map(|before| totals[side] / before)
                .filter(|ratio| (0.3..1.0).contains(ratio))
        });
        let mut left = ratios.map(|ratio| ratio.map_or(0.0, |it| it / (1.0 - it)));
        for boldness in BOLDNESS {
            if left == [0.0; 2] {
                return;
            }
            let held = self.leap(bounds, |at, value| {
                [0, 1].map(|side| value[side] + boldness * left[side] * moves[at][side])
            });
            for side in [0, 1].into_iter().filter(|&side| held[side] && ratios[side].is_some()) {
                (left[side], self.moved[side]) = (0.0, None);
            }
        }
        if left != [0.0; 2] && self.stride < MOST_STRIDE {
            (self.stride, self.moved) = (2 * self.stride, [None; 2]);
        }
    }

    /// Sweeps from a guess, and keeps the result for each side that this proves. Tells which.
    fn leap(&self, bounds: &mut Bounds<'_>, guess: impl Fn(usize, Pair) -> Pair) -> [bool; 2] {
        let (proven, mut holds) = (self.values(bounds).to_vec(), [true; 2]);
        self.values(bounds)
            .iter_mut()
            .enumerate()
            .for_each(|(at, value)| *value = guess(at, *value).map(|it| greater(it, 0.0)));
        for (cell, &feeds_back) in self.core.clone().zip(&self.feeds_back) {
            let new = bounds.step(cell);
            let old = std::mem::replace(&mut bounds.values[cell as usize], new);
            holds = [
                holds[0] && (!feeds_back || new[0] >= old[0]),
                holds[1] && (!feeds_back || new[1] <= old[1]),
            ];
        }
        for (cell, old) in self.core.clone().zip(proven) {
            let new = std::mem::replace(&mut bounds.values[cell as usize], old);
            bounds.narrow(cell, [0, 1].map(|side| if holds[side] { new[side] } else { old[side] }));
        }
        holds
    }
}
