//! The equations of a core, laid out for sweeping them thousands of times.
//!
//! A sweep depends on the old values only at the cells that are read before they are written. If a sweep
//! from any guess raises all of those, its result lies below the solution, and if it lowers them, above.

use std::ops::Range;

use agentc_rules::Extreme;

use super::Bounds;
use crate::solve::row::{Pair, greater, lesser};

pub struct Packed {
    /// For each cell, its number of rows.
    cells: Vec<u32>,
    /// For each row, what it gets from outside the core, and its number of entries.
    rows: Vec<(Pair, u32)>,
    entries: Vec<(f64, u32)>,
    longest_row: usize,
    /// Whether a sweep reads the cell's old value.
    pub feeds_back: Vec<bool>,
}

impl Packed {
    pub fn new(bounds: &Bounds<'_>, core: Range<u32>) -> Self {
        let (graph, feeds_back) = (&bounds.plan.cells, vec![false; core.len()]);
        let mut packed = Self {
            cells: Vec::new(),
            rows: Vec::new(),
            entries: Vec::new(),
            longest_row: 0,
            feeds_back,
        };
        for cell in core.clone() {
            packed.cells.push(graph.choices(cell).len() as u32);
            for edges in graph.choices(cell).map(|choice| graph.edges(choice)) {
                let (mut outside, first) = ([0.0; 2], packed.entries.len());
                for edge in edges {
                    let weight = bounds.means.weights[edge.weight as usize];
                    if core.contains(&edge.target) {
                        packed.entries.push((weight, edge.target - core.start));
                        packed.feeds_back[(edge.target - core.start) as usize] |=
                            edge.target >= cell;
                    } else {
                        outside = [0, 1].map(|side| {
                            outside[side] + weight * bounds.values[edge.target as usize][side]
                        });
                    }
                }
                packed.rows.push((outside, (packed.entries.len() - first) as u32));
                packed.longest_row = packed.longest_row.max(edges.len());
            }
        }
        packed
    }

    /// Tells for each side whether it has settled and proves its result. The nudge only makes a proof harder,
    /// and a bound looser.
    pub fn sweep(&self, bounds: &Bounds<'_>, values: &mut [Pair], nudge: f64) -> [bool; 2] {
        match bounds.plan.extreme {
            Extreme::Min => self.sweep_by(bounds, values, nudge, (f64::INFINITY, lesser)),
            Extreme::Max => self.sweep_by(bounds, values, nudge, (0.0, greater)),
        }
    }

    fn sweep_by(
        &self,
        bounds: &Bounds<'_>,
        values: &mut [Pair],
        nudge: f64,
        (worst, better): (f64, impl Fn(f64, f64) -> f64),
    ) -> [bool; 2] {
        let (mut rows, mut entries, mut holds) = (self.rows.iter(), self.entries.iter(), [true; 2]);
        for (cell, (&count, &feeds_back)) in self.cells.iter().zip(&self.feeds_back).enumerate() {
            let mut best = [worst; 2];
            for &(mut sum, length) in rows.by_ref().take(count as usize) {
                for &(weight, target) in entries.by_ref().take(length as usize) {
                    let value = values[target as usize];
                    sum = [sum[0] + weight * value[0], sum[1] + weight * value[1]];
                }
                best = [better(sum[0], best[0]), better(sum[1], best[1])];
            }
            let (old, new) = (values[cell], bounds.means.widened(best, self.longest_row));
            let (gaps, nudge) = (
                [new[0] - old[0], old[1] - new[1]],
                f64::from(u8::from(feeds_back)) * nudge * bounds.scale(new[0]),
            );
            holds = [0, 1].map(|side| {
                holds[side] & (!feeds_back | (gaps[side] >= 0.0) & (gaps[side] <= 2.0 * nudge))
            });
            values[cell] = [greater(new[0] - nudge, 0.0), new[1] + nudge];
        }
        holds
    }
}
