//! The evidence of several runs together.
//!
//! The runs share the params that no log gives, such as the theory. A param that has a column, such
//! as a dose, is each run's own; where a run leaves it unknown, its likeliest value counts.

use agentc_rules::{Model, Variable};
use rustc_hash::FxHashMap;

use super::{Fit, LogReport, RunReport};
use crate::{Case, Value, value_of};

/// The runs' groups of cases may cut each other into no more groups than this.
const MOST_POOLED: usize = 1 << 16;
const MOST_COLUMNS: u64 = 8;

pub struct Pool {
    /// The params that are each run's own.
    pub per_run: Vec<String>,
    /// Disjoint groups of cases of the shared params, the best supported first. `None` if they are
    /// too many.
    pub groups: Option<Vec<(Case, Support)>>,
    /// Each combination of the shared params that tell some groups apart, unless they are too many
    /// for the columns of a table.
    pub columns: Option<Vec<Case>>,
}

/// What all the runs say of a group of cases, in order of merit.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Support {
    RuledOut,
    Unknown,
    Possible,
    /// The sum of the runs' log-likelihoods.
    Likely(f64),
}

/// One group of one run, with the run's position.
type Entry<'r> = (usize, &'r (Case, Fit));

impl Pool {
    /// There is none unless there are several runs.
    pub fn of(model: &Model, logs: &[LogReport]) -> Option<Self> {
        let runs: Vec<&RunReport> = logs.iter().flat_map(|log| &log.runs).collect();
        if runs.len() < 2 {
            return None;
        }
        let is_given = |name: &String| runs.iter().any(|run| value_of(&run.given, name).is_some());
        let (own, shared): (Vec<_>, Vec<_>) =
            model.params().map(|param| &model[param]).partition(|it| is_given(&it.name));
        let entries =
            runs.iter().enumerate().flat_map(|(at, run)| allowed(run).map(move |it| (at, it)));
        let mut pending = vec![(Case::new(), &shared[..], entries.collect::<Vec<Entry<'_>>>())];
        let mut groups = Vec::new();
        while groups.len() + pending.len() <= MOST_POOLED
            && let Some((case, params, entries)) = pending.pop()
        {
            let Some((param, rest)) = params.split_first() else {
                groups.push((case, total(&entries, runs.len())));
                continue;
            };
            let mut parts = FxHashMap::<_, Vec<_>>::default();
            for entry @ (_, (group, _)) in entries {
                parts.entry(value_of(group, &param.name)).or_default().push(entry);
            }
            let any = parts.remove(&None).unwrap_or_default();
            if parts.is_empty() {
                pending.push((case, rest, any));
                continue;
            }
            for value in param.values().rev().take(MOST_POOLED + 1) {
                let value = Value::of(&param.domain, value);
                let part =
                    parts.get(&Some(&value)).into_iter().flatten().chain(&any).copied().collect();
                pending.push(([&case[..], &[(param.name.clone(), value)]].concat(), rest, part));
            }
        }
        groups.sort_by(|a, b| b.1.partial_cmp(&a.1).unwrap_or(std::cmp::Ordering::Equal));
        let per_run = own.iter().map(|param| param.name.clone()).collect();
        let (groups, columns) = (pending.is_empty().then_some(groups), columns(&shared, &runs));
        Some(Self { per_run, groups, columns })
    }

    /// A run's fit in a case that has each shared param which tells its groups apart.
    pub fn fit<'r>(run: &'r RunReport, case: &Case) -> Option<&'r Fit> {
        allowed(run).filter(|(group, _)| agree(group, case)).map(|(_, fit)| fit).reduce(better)
    }

    /// Likewise, for all the runs.
    pub fn support(&self, case: &Case) -> Support {
        let group = self.groups.iter().flatten().find(|(group, _)| agree(group, case));
        group.map_or(Support::Unknown, |(_, support)| *support)
    }

    /// The greatest log-likelihood, if every group that is not ruled out has one.
    pub fn best_likelihood(&self) -> Option<f64> {
        let groups = self.groups.as_ref()?;
        let Support::Likely(best) = groups.first()?.1 else { return None };
        groups
            .iter()
            .all(|(_, it)| matches!(it, Support::Likely(_) | Support::RuledOut))
            .then_some(best)
    }
}

impl Support {
    pub fn of(fit: &Fit) -> Self {
        match fit {
            Fit::Likely(value) => Self::Likely(*value),
            Fit::Possible(_) => Self::Possible,
            Fit::RuledOut { .. } => Self::RuledOut,
            Fit::Faulty { .. } | Fit::Unknown(_) => Self::Unknown,
        }
    }
}

fn columns(shared: &[&Variable], runs: &[&RunReport]) -> Option<Vec<Case>> {
    let groups = || runs.iter().flat_map(|run| &run.fits);
    let splits = |name: &str| groups().any(|(case, _)| value_of(case, name).is_some());
    let mut cases = vec![Case::new()];
    for param in shared.iter().filter(|param| splits(&param.name)) {
        let count = param.values().start().abs_diff(*param.values().end()) + 1;
        if count.saturating_mul(cases.len() as u64) > MOST_COLUMNS {
            return None;
        }
        let extended = |case: &Case| -> Vec<Case> {
            let pair = |value| vec![(param.name.clone(), Value::of(&param.domain, value))];
            param.values().map(|value| [case.clone(), pair(value)].concat()).collect()
        };
        cases = cases.iter().flat_map(extended).collect();
    }
    Some(cases)
}

fn agree(a: &Case, b: &Case) -> bool {
    a.iter().all(|(name, own)| value_of(b, name).is_none_or(|other| other == own))
}

/// The groups that agree with the run's own columns.
fn allowed(run: &RunReport) -> impl Iterator<Item = &(Case, Fit)> {
    run.fits.iter().filter(|(case, _)| agree(case, &run.given))
}

/// The fit that counts, of two for different values of a run's own params. One without a
/// likelihood might be the likelier.
fn better<'r>(a: &'r Fit, b: &'r Fit) -> &'r Fit {
    let rank = |fit: &Fit| match fit {
        Fit::RuledOut { at, .. } => (0, at.tick as f64),
        Fit::Likely(value) => (1, *value),
        Fit::Faulty { .. } | Fit::Unknown(_) => (2, 0.0),
        Fit::Possible(_) => (3, 0.0),
    };
    if rank(b) > rank(a) { b } else { a }
}

fn total(entries: &[Entry<'_>], runs: usize) -> Support {
    let mut fits = vec![None; runs];
    for &(run, (_, fit)) in entries {
        fits[run] = Some(better(fits[run].unwrap_or(fit), fit));
    }
    let each = fits.into_iter().map(|fit| fit.map_or(Support::RuledOut, Support::of));
    each.fold(Support::Likely(0.0), |all, next| match (all, next) {
        (Support::Likely(a), Support::Likely(b)) => Support::Likely(a + b),
        _ if next < all => next,
        _ => all,
    })
}
