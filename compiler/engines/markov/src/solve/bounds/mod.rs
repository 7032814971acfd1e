//! A plan in doubles, with a proven lower and upper bound for each cell.
//!
//! Three methods take turns on a core, each with more work than the time before: iteration from
//! both sides, which suits a core that mixes fast; guessing bounds by elimination and checking
//! them; and policy iteration in fractions, for which no core mixes too slowly.

mod anderson;
mod iterate;
mod packed;

use std::ops::Range;

use agentc_base::{Budget, Stop};
use agentc_rules::{Extreme, Real};

use super::USUAL;
use super::arithmetic::{Doubles, Work};
use super::exact::Exact;
use super::plan::{History, INFINITY, Plan, UNIT, ZERO};
use super::policy::System;
use super::row::{Means, Pair, best, greater, lesser};
use crate::mdp::graph::Graph;
use crate::{Interval, Weights};
use iterate::Iteration;

/// Bounds this close are enough when closer ones do not come easily.
const ACCEPTABLE: f64 = 4e-7;
const FIRST_TURN: u64 = 1 << 20;
/// From a turn this long, closer bounds do not count as coming easily.
const PATIENCE: u64 = 1 << 28;
/// Nor do they where a sweep of all cores costs this much. In one such core, elimination seldom pays.
const LARGE: u64 = 1 << 16;

pub fn values(
    plan: &Plan,
    weights: &Weights,
    cells: &[u32],
    precision: f64,
    budget: &Budget,
) -> Result<Vec<Pair>, Stop> {
    let end = cells.iter().map(|cell| cell + 1).fold(INFINITY + 1, u32::max);
    let worst = cells.iter().fold(History::default(), |a, &b| a.worst(plan.history[b as usize]));
    let means = Means::new(&plan.gates, weights, plan.factors, plan.is_sum);
    if !means.is_sound() {
        return Ok(vec![[0.0, means.ceiling]; cells.len()]);
    }
    let mut solver = Bounds {
        plan,
        weights,
        budget,
        values: vec![[0.0, means.ceiling]; plan.cells.node_count()],
        means,
        share: 1.0 / f64::from(worst.cores.max(1)),
    };
    solver.values[ZERO as usize] = [0.0; 2];
    solver.values[UNIT as usize] = [1.0; 2];
    solver.values[INFINITY as usize] = [f64::INFINITY; 2];
    let edges = plan
        .cores
        .iter()
        .flat_map(Range::clone)
        .map(|cell| plan.cells.all_edges(cell).len() as u64);
    let precision =
        if 3 * edges.sum::<u64>() > LARGE && precision >= USUAL { ACCEPTABLE } else { precision };
    let mut next = INFINITY + 1;
    for core in plan.cores.iter().take_while(|core| core.start < end) {
        solver.pass(next..core.start);
        solver.core(core.clone(), precision)?;
        next = core.end;
    }
    solver.pass(next..end);
    budget.check()?;
    let interval = |&cell: &u32| {
        let [lower, upper] = solver.values[cell as usize];
        let error = 2.0 * f64::from(plan.history[cell as usize].roundings) * f64::EPSILON;
        [lower * (1.0 - error), lesser(upper * (1.0 + error), solver.means.ceiling)]
    };
    Ok(cells.iter().map(interval).collect())
}

/// Apart from its caller, its loop keeps everything in registers.
#[inline(never)]
fn pass<const IS_MAX: bool>(graph: &Graph, means: &Means, values: &mut [Pair], cells: Range<u32>) {
    let extreme = if IS_MAX { Extreme::Max } else { Extreme::Min };
    for cell in cells {
        values[cell as usize] = best(graph, cell, extreme, |edges| means.of(edges, values));
    }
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
    #[inline(always)]
    fn step(&self, cell: u32) -> Pair {
        best(
            &self.plan.cells,
            cell,
            self.plan.extreme,
            #[inline(always)]
            |edges| self.means.of(edges, &self.values),
        )
    }

    fn pass(&mut self, cells: Range<u32>) {
        match self.plan.extreme {
            Extreme::Min => pass::<false>(&self.plan.cells, &self.means, &mut self.values, cells),
            Extreme::Max => pass::<true>(&self.plan.cells, &self.means, &mut self.values, cells),
        }
    }

    /// For a sum, it is relative to the value plus 1. No mean of cells is then wider than they are.
    fn width(&self, cells: impl Iterator<Item = u32>) -> f64 {
        let width = |[lower, upper]: Pair| (upper - lower) / self.scale(lower);
        cells.map(|cell| width(self.values[cell as usize])).fold(0.0, greater)
    }

    #[inline]
    fn scale(&self, value: f64) -> f64 {
        if self.plan.is_sum { value + 1.0 } else { 1.0 }
    }

    fn core(&mut self, core: Range<u32>, precision: f64) -> Result<(), Stop> {
        let targets = || core.clone().flat_map(|c| self.plan.cells.all_edges(c)).map(|e| e.target);
        let inherited = self.width(targets().filter(|target| !core.contains(target)));
        let sweep_cost = 3 * targets().count() as u64;
        // Every run leaves the core, so a value is a mean of the exits' and of what is earned on the way.
        let exits = targets().filter(|it| !(core.contains(it) || self.plan.is_sum && *it == UNIT));
        let [least, most] = exits
            .map(|it| self.values[it as usize])
            .fold([f64::INFINITY, 0.0], |a, b| [lesser(a[0], b[0]), greater(a[1], b[1])]);
        self.values[core.start as usize..core.end as usize]
            .fill([least, if self.plan.is_sum { f64::INFINITY } else { most }]);
        let (wanted, enough) =
            (inherited + precision * self.share, inherited + ACCEPTABLE * self.share);
        let mut iteration = Iteration::new(core.clone(), inherited, wanted);
        let (mut turn, mut moving, mut guessed) = (FIRST_TURN.max(32 * sweep_cost), true, false);
        let mut policy = vec![0; core.len()];
        loop {
            let before = self.width(core.clone());
            moving = moving && iteration.run(self, turn / sweep_cost)?;
            let width = self.width(core.clone());
            if width <= wanted || width <= enough && (!moving || guessed || turn >= PATIENCE) {
                return Ok(());
            }
            let mixes_fast = moving && width < before / 16.0;
            if !mixes_fast
                && !guessed
                && (sweep_cost <= LARGE || turn > 4096 * sweep_cost || !moving)
            {
                guessed = self
                    .guess(
                        core.clone(),
                        &mut policy,
                        if sweep_cost > LARGE || precision > USUAL { turn / 16 } else { turn },
                    )
                    .is_some();
            }
            if guessed && self.width(core.clone()) <= enough {
                return Ok(());
            }
            if !mixes_fast
                && (guessed || !moving || turn >= PATIENCE && sweep_cost <= LARGE)
                && turn < 4 * Work::EXACT
            {
                self.in_fractions(core.clone(), &mut policy, turn, inherited);
            }
            if !moving && turn >= Work::EXACT {
                return Ok(());
            }
            turn = turn.saturating_mul(4);
        }
    }

    #[inline]
    fn narrow(&mut self, cell: u32, [lower, upper]: Pair) -> bool {
        let old = self.values[cell as usize];
        self.values[cell as usize] = [greater(lower, old[0]), lesser(upper, old[1])];
        self.values[cell as usize] != old
    }

    /// Solves the core with a tiny leak from every row to a value below all others, and again to one above.
    /// The first solution is raised by a step and the second lowered, by more than rounding can
    /// hide. The equations have one solution, so checking that proves them to be bounds on it.
    fn guess(&mut self, core: Range<u32>, policy: &mut [usize], work: u64) -> Option<()> {
        let mut doubles = Doubles(Work { left: work, budget: self.budget });
        let cells = core.start as usize..core.end as usize;
        let sign = if self.plan.extreme == Extreme::Max { 1.0 } else { -1.0 };
        for side in [0, 1] {
            let greatest =
                self.values[cells.clone()].iter().map(|value| value[0]).fold(0.0, greater);
            let beyond = if side == 0 { -1.0 } else { 2.0 * self.scale(greatest) };
            for leak in [4e-15, 3e-14, 3e-13, 1e-11] {
                let weight = |weight| Some(self.means.weights[weight as usize]);
                let value = |cell| Some(self.values[cell as usize][side]);
                let mut system = System::new(self.plan, core.clone(), weight, value)?;
                let sink = (core.len() + system.outside.len()) as u32;
                system.outside.push(beyond);
                system.rows.iter_mut().flatten().for_each(|row| row.entries.push((sink, leak)));
                let better = |a: &f64, b: &f64| sign * (a - b) > leak / 4.0 * self.scale(b.abs());
                let guess = system.optimise(&mut doubles, policy, better)?;

                let proven = self.values[cells.clone()].to_vec();
                for (value, guess) in self.values[cells.clone()].iter_mut().zip(guess) {
                    value[side] = guess.clamp(0.0, self.means.ceiling);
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
        let error =
            4.0 * f64::from(self.plan.history[core.start as usize].roundings) * f64::EPSILON;
        for (cell, value) in core.zip(values) {
            let (lower, upper) = Interval::exactly(value).ends();
            self.narrow(
                cell,
                [lower * (1.0 - error), (upper + inherited * self.scale(upper)) * (1.0 + error)],
            );
        }
    }
}
