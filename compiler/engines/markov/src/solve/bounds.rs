//! A plan in doubles, with a proven lower and upper bound for each cell.
//!
//! Three methods take turns on a core, each with more work than the time before: iteration from
//! both sides, which suits a core that mixes fast; guessing bounds by elimination and checking
//! them; and policy iteration in fractions, for which no core mixes too slowly.

use std::ops::Range;

use agentc_base::{Budget, Stop};
use agentc_rules::{Extreme, Real};

use super::arithmetic::{Doubles, Work};
use super::exact::Exact;
use super::plan::{History, Plan};
use super::policy::System;
use super::row::{Means, Pair, best, greater, lesser};
use crate::mdp::graph::{GOAL, MISS};
use crate::{Interval, Weights};

/// Bounds this close are enough when closer ones do not come easily.
const ACCEPTABLE: f64 = 4e-7;
const FIRST_TURN: u64 = 1 << 20;
/// From a turn this long, closer bounds do not count as coming easily.
const PATIENCE: u64 = 1 << 28;

pub fn values(
    plan: &Plan,
    weights: &Weights,
    cells: &[u32],
    precision: f64,
    budget: &Budget,
) -> Result<Vec<Interval>, Stop> {
    let end = cells.iter().map(|cell| cell + 1).fold(GOAL + 1, u32::max);
    let worst = cells.iter().fold(History::default(), |a, &b| a.worst(plan.history[b as usize]));
    let mut solver = Bounds {
        plan,
        weights,
        budget,
        means: Means::new(&plan.gates, weights, plan.factors),
        values: vec![[0.0, 1.0]; plan.cells.node_count()],
        share: 1.0 / f64::from(worst.cores.max(1)),
    };
    solver.values[MISS as usize] = [0.0; 2];
    solver.values[GOAL as usize] = [1.0; 2];
    let mut next = GOAL + 1;
    for core in plan.cores.iter().take_while(|core| core.start < end) {
        solver.pass(next..core.start);
        solver.core(core.clone(), precision)?;
        next = core.end;
    }
    solver.pass(next..end);
    budget.check()?;
    let interval = |&cell: &u32| {
        let [lower, upper] = solver.values[cell as usize];
        let error = 2.0 * plan.history[cell as usize].roundings as f64 * f64::EPSILON;
        Interval::between(lower * (1.0 - error), lesser(upper * (1.0 + error), 1.0))
    };
    Ok(cells.iter().map(interval).collect())
}

struct Bounds<'a> {
    plan: &'a Plan,
    weights: &'a Weights,
    budget: &'a Budget,
    means: Means,
    values: Vec<Pair>,
    /// Each core's share of the distance between the bounds.
    share: f64,
}

impl Bounds<'_> {
    #[inline]
    fn step(&self, cell: u32) -> Pair {
        best(&self.plan.cells, cell, self.plan.extreme, |edges| self.means.of(edges, &self.values))
    }

    fn pass(&mut self, cells: Range<u32>) {
        for cell in cells {
            self.values[cell as usize] = self.step(cell);
        }
    }

    fn width(&self, cells: impl Iterator<Item = u32>) -> f64 {
        let width = |cell| self.values[cell as usize][1] - self.values[cell as usize][0];
        cells.map(width).fold(0.0, greater)
    }

    fn core(&mut self, core: Range<u32>, precision: f64) -> Result<(), Stop> {
        let targets = || core.clone().flat_map(|c| self.plan.cells.all_edges(c)).map(|e| e.target);
        let inherited = self.width(targets().filter(|target| !core.contains(target)));
        let (wanted, enough) =
            (inherited + precision * self.share, inherited + ACCEPTABLE * self.share);
        let sweep_cost = 3 * targets().count() as u64;
        let (mut turn, mut moving, mut guessed) = (FIRST_TURN.max(32 * sweep_cost), true, false);
        let mut policy = vec![0; core.len()];
        loop {
            let before = self.width(core.clone());
            for _ in 0..turn / sweep_cost {
                self.budget.check()?;
                moving = moving && self.sweep(core.clone());
                if !moving || self.width(core.clone()) <= wanted {
                    break;
                }
            }
            let width = self.width(core.clone());
            if width <= wanted || width <= enough && (!moving || guessed || turn >= PATIENCE) {
                return Ok(());
            }
            let mixes_fast = moving && width < before / 16.0;
            if !mixes_fast && !guessed {
                guessed = self.guess(core.clone(), &mut policy, turn).is_some();
            }
            if guessed && self.width(core.clone()) <= enough {
                return Ok(());
            }
            if !mixes_fast && (guessed || !moving || turn >= PATIENCE) && turn < 4 * Work::EXACT {
                self.in_fractions(core.clone(), &mut policy, turn, inherited);
            }
            if !moving && turn >= Work::EXACT {
                return Ok(());
            }
            turn = turn.saturating_mul(4);
        }
    }

    /// Tells whether any bound moved.
    fn sweep(&mut self, core: Range<u32>) -> bool {
        core.fold(false, |moved, cell| self.narrow(cell, self.step(cell)) | moved)
    }

    #[inline]
    fn narrow(&mut self, cell: u32, [lower, upper]: Pair) -> bool {
        let old = self.values[cell as usize];
        self.values[cell as usize] = [greater(lower, old[0]), lesser(upper, old[1])];
        self.values[cell as usize] != old
    }

    /// Solves the core with a tiny leak from every row to a value of -1, and again to a value of 2.
    /// The first solution is raised by a step and the second lowered, by more than rounding can
    /// hide. The equations have one solution, so checking that proves them to be bounds on it.
    fn guess(&mut self, core: Range<u32>, policy: &mut [usize], work: u64) -> Option<()> {
        let mut doubles = Doubles(Work { left: work, budget: self.budget });
        let cells = core.start as usize..core.end as usize;
        let sign = if self.plan.extreme == Extreme::Max { 1.0 } else { -1.0 };
        for (side, beyond) in [(0, -1.0), (1, 2.0)] {
            for leak in [4e-15, 3e-14, 3e-13, 1e-11] {
                let weight = |weight| Some(self.means.weights[weight as usize]);
                let value = |cell| Some(self.values[cell as usize][side]);
                let mut system = System::new(self.plan, core.clone(), weight, value)?;
                let sink = (core.len() + system.outside.len()) as u32;
                system.outside.push(beyond);
                system.rows.iter_mut().flatten().for_each(|row| row.entries.push((sink, leak)));
                let better = |a: &f64, b: &f64| sign * (a - b) > leak / 4.0;
                let guess = system.optimise(&mut doubles, policy, better)?;

                let proven = self.values[cells.clone()].to_vec();
                for (value, guess) in self.values[cells.clone()].iter_mut().zip(guess) {
                    value[side] = guess.clamp(0.0, 1.0);
                }
                let holds = core.clone().all(|cell| {
                    let (old, new) = (self.values[cell as usize][side], self.step(cell)[side]);
                    if side == 0 { new >= old } else { new <= old }
                });
                if holds {
                    core.clone().zip(proven).for_each(|(cell, old)| _ = self.narrow(cell, old));
                    break;
                }
                self.values[cells.clone()].copy_from_slice(&proven);
            }
        }
        Some(())
    }

    /// Solves it for the lower bounds outside. The upper ones can add no more than `inherited`.
    fn in_fractions(&mut self, core: Range<u32>, policy: &mut [usize], work: u64, inherited: f64) {
        let work = Work { left: work, budget: self.budget };
        let mut exact = Exact::new(&self.plan.gates, self.weights, work);
        let outside = |cell| Real::from_float(self.values[cell as usize][0]);
        let Some(values) = exact.core(self.plan, core.clone(), policy, outside) else { return };
        // The exact weights are not the rounded ones whose equations these bounds enclose.
        let error = 4.0 * self.plan.history[core.start as usize].roundings as f64 * f64::EPSILON;
        for (cell, value) in core.zip(values) {
            let (lower, upper) = Interval::exactly(value).ends();
            self.narrow(cell, [lower * (1.0 - error), (upper + inherited) * (1.0 + error)]);
        }
    }
}
