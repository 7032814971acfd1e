//! Policy iteration on one core, with each policy's chain solved by elimination.

use std::ops::Range;

use super::arithmetic::Arithmetic;
use super::eliminate::{Extent, Row, eliminate};
use super::plan::{Plan, UNIT};
use crate::mdp::circuit::Weight;

/// A core with its weights and its surroundings as numbers.
pub struct System<N> {
    /// For each of the core's cells, its rows.
    pub rows: Vec<Vec<Row<N>>>,
    /// The values of the targets that come after the core's own.
    pub outside: Vec<N>,
    /// The one of those whose entries are gains.
    gain: Option<u32>,
}

impl<N: Clone> System<N> {
    pub fn new(
        plan: &Plan,
        core: Range<u32>,
        mut weight: impl FnMut(Weight) -> Option<N>,
        value: impl Fn(u32) -> Option<N>,
    ) -> Option<Self> {
        let mut exits = rustc_hash::FxHashMap::default();
        let mut system = Self { rows: Vec::new(), outside: Vec::new(), gain: None };
        for (owner, cell) in (0..).zip(core.clone()) {
            let mut rows = Vec::new();
            for choice in plan.cells.choices(cell) {
                let mut entries = Vec::new();
                for edge in plan.cells.edges(choice) {
                    let target = if core.contains(&edge.target) {
                        edge.target - core.start
                    } else if let Some(&known) = exits.get(&edge.target) {
                        known
                    } else {
                        let fresh = (core.len() + system.outside.len()) as u32;
                        system.outside.push(value(edge.target)?);
                        *exits.entry(edge.target).or_insert(fresh)
                    };
                    entries.push((target, weight(edge.weight)?));
                }
                rows.push(Row { owner, entries });
            }
            system.rows.push(rows);
        }
        system.gain = exits.get(&UNIT).copied().filter(|_| plan.is_sum);
        Some(system)
    }

    /// Changes the policy where it would never leave the core.
    fn make_proper(&self, policy: &mut [usize]) {
        let (mut users, mut exits) = (vec![Vec::new(); self.rows.len()], Vec::new());
        for (at, row) in self.rows.iter().flat_map(|rows| rows.iter().enumerate()) {
            for (target, _) in row.entries.iter().filter(|(target, _)| Some(*target) != self.gain) {
                users
                    .get_mut(*target as usize)
                    .unwrap_or(&mut exits)
                    .push((row.owner as usize, at));
            }
        }
        let (mut leaves, mut others) = (vec![false; self.rows.len()], Vec::new());
        while let Some(((node, row), may_change)) =
            exits.pop().zip(Some(false)).or_else(|| others.pop().zip(Some(true)))
        {
            if row != policy[node] && !may_change {
                others.push((node, row));
            } else if !std::mem::replace(&mut leaves[node], true) {
                policy[node] = row;
                exits.append(&mut users[node]);
            }
        }
    }

    /// The values of a policy on which no row is `better`, starting from the one given.
    pub fn optimise<A: Arithmetic<Number = N>>(
        &self,
        arithmetic: &mut A,
        policy: &mut [usize],
        better: impl Fn(&N, &N) -> bool,
    ) -> Option<Vec<N>> {
        let count = self.rows.len();
        self.make_proper(policy);
        let mut values = vec![self.outside.first()?.clone(); count];
        values.extend_from_slice(&self.outside);
        loop {
            let chain = self.rows.iter().zip(&*policy).map(|(rows, &at)| rows[at].clone());
            let reduced =
                eliminate(arithmetic, count, chain.collect(), self.gain, Extent::Complete)?;
            for row in reduced.eliminated.iter().rev() {
                values[row.owner as usize] = mean(arithmetic, row, &values)?;
            }
            let mut improved = false;
            for (rows, chosen) in self.rows.iter().zip(&mut *policy).filter(|(r, _)| r.len() > 1) {
                let mut best = mean(arithmetic, &rows[*chosen], &values)?;
                for (at, row) in rows.iter().enumerate() {
                    let value = mean(arithmetic, row, &values)?;
                    if better(&value, &best) {
                        (*chosen, best, improved) = (at, value, true);
                    }
                }
            }
            if !improved {
                values.truncate(count);
                return Some(values);
            }
        }
    }
}

fn mean<A: Arithmetic>(
    arithmetic: &mut A,
    row: &Row<A::Number>,
    values: &[A::Number],
) -> Option<A::Number> {
    arithmetic.go_on()?;
    row.entries.iter().fold(None, |sum, (target, weight)| {
        let term = arithmetic.multiply(weight, &values[*target as usize]);
        Some(sum.map_or(term.clone(), |sum| arithmetic.add(&sum, &term)))
    })
}
