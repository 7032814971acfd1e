//! Groups of cases. A param is split only when something reads it, so most never are.

use agentc_report::{Case, Value};
use agentc_rules::{Model, VarId};

/// How many groups one run may be split into, for each subject and for its fit.
pub(super) const MOST_GROUPS: usize = 4096;

/// For each param its value, or `None` for any.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cases(pub Vec<Option<i64>>);

impl Cases {
    pub fn all(model: &Model) -> Self {
        let only = |param: VarId| {
            let values = model[param].values();
            (values.start() == values.end()).then_some(*values.start())
        };
        Self(model.params().map(only).collect())
    }

    /// `None` also for a variable that is no param.
    pub fn value(&self, var: VarId) -> Option<i64> {
        *self.0.get(var.index())?
    }

    pub fn with(&self, param: VarId, value: i64) -> Self {
        let mut narrower = self.clone();
        narrower.0[param.index()] = Some(value);
        narrower
    }

    /// The cases in both.
    pub fn meet(&self, other: &Self) -> Option<Self> {
        let both = self.0.iter().zip(&other.0).map(|pair| match pair {
            (Some(a), Some(b)) if a != b => None,
            (a, b) => Some(a.or(*b)),
        });
        both.collect::<Option<_>>().map(Self)
    }

    /// Whether each of its cases is in one of the groups.
    pub fn lies_within(&self, model: &Model, groups: &[&Cases]) -> bool {
        let near: Vec<&Cases> =
            groups.iter().copied().filter(|group| self.meet(group).is_some()).collect();
        let narrowing = |group: &Cases| {
            model.params().find(|at| self.0[at.index()].is_none() && group.0[at.index()].is_some())
        };
        match near.iter().map(|group| narrowing(group)).min() {
            None => false,
            Some(None) => true,
            Some(Some(param)) => {
                model[param].values().all(|value| self.with(param, value).lies_within(model, &near))
            }
        }
    }

    /// Without the params that have the same value in `known`.
    pub fn beyond(&self, known: &Self) -> Self {
        Self(self.0.iter().zip(&known.0).map(|(own, known)| own.filter(|_| own != known)).collect())
    }

    pub fn named(&self, model: &Model) -> Case {
        let fixed = model.params().zip(&self.0).filter_map(|(param, value)| {
            Some((model[param].name.clone(), Value::of(&model[param].domain, (*value)?)))
        });
        fixed.collect()
    }
}

/// Takes each group through a row. `follow` is told how many values a param may have for the group to
/// be split by it, and its error is a param by which the group must be split first.
pub(super) fn follow_each<G: Clone>(
    model: &Model,
    groups: &mut Vec<G>,
    cases: fn(&mut G) -> &mut Cases,
    mut follow: impl FnMut(&mut G, u64) -> Result<(), VarId>,
) {
    let mut at = 0;
    while at < groups.len() {
        let room = MOST_GROUPS.saturating_sub(groups.len()) as u64;
        let Err(param) = follow(&mut groups[at], room) else {
            at += 1;
            continue;
        };
        let mut part = groups[at].clone();
        let parts = model[param].values().map(|value| {
            cases(&mut part).0[param.index()] = Some(value);
            part.clone()
        });
        groups.splice(at..=at, parts);
    }
}

/// Joins groups that have the same result and together make up `whole`, or a part of it that one
/// more param marks off.
pub(super) fn joined<T: PartialEq>(whole: &Cases, mut groups: Vec<(Cases, T)>) -> Vec<(Cases, T)> {
    if groups.windows(2).all(|pair| pair[0].1 == pair[1].1) {
        return groups.pop().map(|(_, result)| (whole.clone(), result)).into_iter().collect();
    }
    let splits = |&at: &usize| {
        whole.0[at].is_none() && groups.iter().all(|(cases, _)| cases.0[at].is_some())
    };
    let Some(at) = (0..whole.0.len()).find(splits) else { return groups };
    let mut parts = std::collections::BTreeMap::<_, Vec<_>>::new();
    for group in groups {
        parts.entry(group.0.0[at].unwrap_or(0)).or_default().push(group);
    }
    let part = |(value, groups)| joined(&whole.with(VarId(at as u32), value), groups);
    parts.into_iter().flat_map(part).collect()
}
