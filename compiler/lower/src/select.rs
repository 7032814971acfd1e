//! Families of things, and choosing among them by indices that may vary.

use agentc_base::Span;
use agentc_rules::{Domain, ExprId, Index};

use super::{Fallible, Lowerer};

/// Consecutive variables, agents or actions: one for each combination of indices, the last index moving fastest.
#[derive(Clone)]
pub(super) struct Table {
    pub name: String,
    pub first: u32,
    pub domains: Vec<Domain>,
}

/// The entries that some indices can stand for.
pub(super) struct Selection {
    /// Each index that is not constant, with its bounds.
    varying: Vec<(ExprId, i64, i64)>,
    /// Never empty.
    pub entries: Vec<u32>,
}

pub(super) fn combination_count(domains: &[Domain]) -> u64 {
    domains.iter().fold(1, |count: u64, domain| count.saturating_mul(domain.size()))
}

/// The combination at this position.
pub(super) fn combination(domains: &[Domain], mut position: u64) -> Vec<Index> {
    let digit = |domain: &Domain| {
        let value = domain.bounds().0 + (position % domain.size()) as i64;
        position /= domain.size();
        Index { domain: domain.clone(), value }
    };
    let mut indices: Vec<Index> = domains.iter().rev().map(digit).collect();
    indices.reverse();
    indices
}

/// `food[p1]` or `goto(p1)`, or the bare name if there are no indices.
pub(super) fn instance_name(name: &str, indices: &[Index], [open, close]: [char; 2]) -> String {
    let values: Vec<String> = indices.iter().map(|index| index.domain.show(index.value)).collect();
    if values.is_empty() {
        name.to_owned()
    } else {
        format!("{name}{open}{}{close}", values.join(", "))
    }
}

impl Table {
    pub fn entries(&self) -> std::ops::Range<u32> {
        self.first..self.first + combination_count(&self.domains) as u32
    }
}

impl Selection {
    pub fn one(entry: u32) -> Self {
        Self { varying: Vec::new(), entries: vec![entry] }
    }
}

impl Lowerer<'_> {
    /// Checks each index against its domain. `what` is "index" or "argument".
    pub(super) fn select(
        &mut self,
        table: &Table,
        indices: &[(ExprId, Span)],
        what: &str,
    ) -> Fallible<Selection> {
        let mut selection = Selection::one(0);
        for (domain, &(index, span)) in table.domains.iter().zip(indices) {
            let index = self.narrow(index, domain, span, || {
                [format!("the {what} "), format!(" of `{}`", table.name)]
            });
            let (min, max) = self.model.exprs.sort(index).bounds().unwrap_or(domain.bounds());
            let (least, size) = (domain.bounds().0, domain.size() as u32);
            if min < max {
                self.spend(selection.entries.len() as u64 * (max.abs_diff(min) + 1), span)?;
                selection.varying.push((index, min, max));
            }
            let extend =
                |&entry: &u32| (min..=max).map(move |value| entry * size + (value - least) as u32);
            selection.entries = selection.entries.iter().flat_map(extend).collect();
        }
        selection.entries.iter_mut().for_each(|entry| *entry += table.first);
        Ok(selection)
    }

    /// The value of the selected entry, given a value for each.
    pub(super) fn selected(&mut self, selection: &Selection, mut values: Vec<ExprId>) -> ExprId {
        let exprs = &mut self.model.exprs;
        for &(index, min, max) in selection.varying.iter().rev() {
            let position = exprs.plus(index, -min);
            values = values
                .chunks((max - min + 1) as usize)
                .map(|row| exprs.select(position, row.to_vec()))
                .collect();
        }
        values[0]
    }

    /// Each entry, with the condition under which it is the selected one.
    pub(super) fn alternatives(&mut self, selection: &Selection) -> Vec<(ExprId, u32)> {
        let exprs = &mut self.model.exprs;
        let mut conditions = vec![ExprId::TRUE];
        for &(index, min, max) in &selection.varying {
            let tests: Vec<ExprId> = (min..=max).map(|value| exprs.equals(index, value)).collect();
            let pairs =
                conditions.iter().flat_map(|&so_far| tests.iter().map(move |&test| [so_far, test]));
            conditions = pairs.map(|pair| exprs.and(pair)).collect();
        }
        conditions.into_iter().zip(selection.entries.iter().copied()).collect()
    }

    /// Lowers something for each entry, and gives the selected entry's value. Only its checks apply.
    pub(super) fn for_selected(
        &mut self,
        selection: &Selection,
        mut lower: impl FnMut(&mut Self, u32) -> Fallible<ExprId>,
    ) -> Fallible<ExprId> {
        let mut values = Vec::with_capacity(selection.entries.len());
        let mut alternatives = None;
        for (position, &entry) in selection.entries.iter().enumerate() {
            let from = self.pending.len();
            values.push(lower(self, entry)?);
            if self.pending.len() > from {
                let condition =
                    alternatives.get_or_insert_with(|| self.alternatives(selection))[position].0;
                self.protect(from, &mut super::guard::Guard::of(condition));
            }
        }
        Ok(self.selected(selection, values))
    }
}
