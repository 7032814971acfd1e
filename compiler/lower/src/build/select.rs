//! Arrays of things, and choosing among their entries by indices that may vary.

use std::sync::Arc;

use agentc_base::Span;
use agentc_rules::{Block, Domain, ExprId, Exprs, Index};
use agentc_semantics::typed::Name;

use crate::build::optional::{self, Parts};
use crate::build::{blocks, checks};
use crate::{Context, Fallible, Mistake, Target};

/// Consecutive variables, agents or actions: one for each combination of indices, the last index moving fastest.
#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub first: u32,
    pub domains: Vec<Domain>,
    /// Whether its indices are arguments, in round brackets.
    pub is_called: bool,
}

impl Array {
    pub fn indexed(name: &Name, first: usize, domains: Vec<Domain>) -> Self {
        Self { name: name.text.clone(), first: first as u32, domains, is_called: false }
    }

    pub fn called(name: &str, first: usize, domains: Vec<Domain>) -> Self {
        Self { name: name.to_owned(), first: first as u32, domains, is_called: true }
    }

    pub fn entries(&self) -> std::ops::Range<u32> {
        self.first..self.first + combination_count(&self.domains) as u32
    }
}

/// The entries that some indices can stand for.
pub struct Selection {
    /// Each index that is not constant, with its bounds.
    varying: Vec<(ExprId, i64, i64)>,
    /// Never empty.
    pub entries: Vec<u32>,
}

impl Selection {
    pub fn one(entry: u32) -> Self {
        Self { varying: Vec::new(), entries: vec![entry] }
    }

    /// The value of the selected entry, given a value for each.
    pub fn pick(&self, exprs: &mut Exprs, mut values: Vec<ExprId>) -> ExprId {
        for &(index, min, max) in self.varying.iter().rev() {
            let (position, rows) =
                (exprs.plus(index, -min), values.chunks((max - min + 1) as usize));
            values = rows.map(|row| exprs.select(position, row.to_vec())).collect();
        }
        values[0]
    }

    /// Each entry, with the condition under which it is the selected one.
    pub fn alternatives(&self, exprs: &mut Exprs) -> Vec<(ExprId, u32)> {
        let mut conditions = vec![ExprId::TRUE];
        for &(index, min, max) in &self.varying {
            let tests: Vec<ExprId> = (min..=max).map(|value| exprs.equals(index, value)).collect();
            let pairs =
                conditions.iter().flat_map(|&so_far| tests.iter().map(move |&test| [so_far, test]));
            conditions = pairs.map(|pair| exprs.and(pair)).collect();
        }
        conditions.into_iter().zip(self.entries.iter().copied()).collect()
    }
}

pub fn combination_count(domains: &[Domain]) -> u64 {
    domains.iter().fold(1, |count: u64, domain| count.saturating_mul(domain.size()))
}

/// The combination at this position.
pub fn combination(domains: &[Domain], mut position: u64) -> Vec<Index> {
    let digit = |domain: &Domain| {
        let value = domain.bounds().0 + (position % domain.size()) as i64;
        position /= domain.size();
        Index { domain: domain.clone(), value }
    };
    let mut indices: Vec<Index> = domains.iter().rev().map(digit).collect();
    indices.reverse();
    indices
}

/// `food[p1]`, or the bare name if there are no indices.
pub fn cell_name(name: &str, indices: &[Index]) -> String {
    instance_name(name, indices, ['[', ']'])
}

/// `goto(p1)`, or the bare name if there are no arguments.
pub fn call_name(name: &str, arguments: &[Index]) -> String {
    instance_name(name, arguments, ['(', ')'])
}

fn instance_name(name: &str, indices: &[Index], [open, close]: [char; 2]) -> String {
    let values: Vec<String> = indices.iter().map(|index| index.domain.show(index.value)).collect();
    if values.is_empty() {
        name.to_owned()
    } else {
        format!("{name}{open}{}{close}", values.join(", "))
    }
}

/// Checks each index against its domain.
pub fn entries(cx: &mut Context, array: &Array, indices: &[(ExprId, Span)]) -> Fallible<Selection> {
    let target = if array.is_called { Target::ArgumentOf } else { Target::IndexOf };
    let (mut selection, target) = (Selection::one(0), target(&array.name));
    for (domain, &(index, span)) in array.domains.iter().zip(indices) {
        let index = checks::narrow(cx, index, domain, span, target);
        let (min, max) = cx.model.exprs.sort(index).bounds().unwrap_or(domain.bounds());
        let (least, size) = (domain.bounds().0, domain.size() as u32);
        if min < max {
            cx.spend(selection.entries.len() as u64 * (max.abs_diff(min) + 1), span)?;
            selection.varying.push((index, min, max));
        }
        let extend =
            |&entry: &u32| (min..=max).map(move |value| entry * size + (value - least) as u32);
        selection.entries = selection.entries.iter().flat_map(extend).collect();
    }
    selection.entries.iter_mut().for_each(|entry| *entry += array.first);
    Ok(selection)
}

/// Lowers something for each entry, and gives the selected entry's value. Only its checks apply.
pub fn value<'p>(
    cx: &mut Context<'p>,
    selection: &Selection,
    mut lower: impl FnMut(&mut Context<'p>, u32) -> Fallible<ExprId>,
) -> Fallible<ExprId> {
    let (mut values, mut all) = (Vec::with_capacity(selection.entries.len()), None);
    for (position, &entry) in selection.entries.iter().enumerate() {
        let from = cx.checks.mark();
        values.push(lower(cx, entry)?);
        if cx.checks.mark() > from {
            let all = all.get_or_insert_with(|| selection.alternatives(&mut cx.model.exprs));
            checks::only_under(cx, from, all[position].0);
        }
    }
    Ok(selection.pick(&mut cx.model.exprs, values))
}

/// Runs the block of the selected entry.
pub fn run(
    cx: &mut Context,
    selection: &Selection,
    span: Span,
    mut lower: impl FnMut(&mut Context, u32) -> Block,
) -> Block {
    let text: Arc<str> = "the indices select it".into();
    let alternatives = selection.alternatives(&mut cx.model.exprs).into_iter();
    let arms =
        alternatives.map(|(guard, entry)| blocks::arm(guard, lower(cx, entry), text.clone(), span));
    blocks::branch(arms.collect(), Vec::new())
}

/// Each combination of constants that some values can be, with the condition under which they are.
pub fn valuations(
    cx: &mut Context,
    values: &[ExprId],
    span: Span,
) -> Fallible<Vec<(ExprId, Vec<ExprId>)>> {
    let mut all = vec![(ExprId::TRUE, Vec::new())];
    for &value in values {
        let Parts { is_none, plain } = optional::split(cx, value);
        let mut constants = Vec::from_iter((is_none != ExprId::FALSE).then(|| optional::none(cx)));
        if let Some(plain) = plain {
            let sort = cx.model.exprs.sort(plain);
            match sort.bounds() {
                _ if cx.model.exprs.is_constant(plain) => constants.push(plain),
                Some((min, max)) => {
                    cx.spend((max.abs_diff(min) + 1).saturating_mul(all.len() as u64 * 3), span)?;
                    constants
                        .extend((min..=max).map(|constant| cx.model.exprs.value(constant, sort)));
                }
                None => return Mistake::EndlessArgument.at(span),
            }
        }
        for (selected, chosen) in std::mem::take(&mut all) {
            for &constant in &constants {
                let equal = optional::equal(cx, value, constant);
                all.push((
                    cx.model.exprs.and([selected, equal]),
                    [&chosen[..], &[constant]].concat(),
                ));
            }
        }
    }
    Ok(all)
}
