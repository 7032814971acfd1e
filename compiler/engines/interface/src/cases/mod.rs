//! Sets of cases, and their division into the groups of a report.

mod groups;
mod minimal;

use std::ops::ControlFlow;
use std::sync::Arc;

use agentc_base::Budget;
use agentc_kernel::{Layout, reduce, variable};
use agentc_rules::{Model, Role, VarId};
use num_bigint::BigUint;

use crate::{Invariant, Result};

/// With more groups than this, a listing is cut short.
pub const MOST_GROUPS: usize = 1 << 16;

/// How many of its first groups such a listing keeps.
const GROUPS_WHEN_CUT: usize = 1000;

/// The cases of one model.
#[derive(Clone)]
pub struct Cases<'m> {
    model: &'m Model,
    layout: Arc<Layout>,
    all: CaseSet,
    budget: Budget,
}

/// Values of the params, within their domains. There may be far too many to list, so it is a diagram.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CaseSet(agentc_kernel::Set);

/// The cases that give some params these values, which are in order of declaration.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group(Vec<(VarId, i64)>);

/// The groups of some disjoint sets. A number is the position of one of the sets.
#[derive(Default)]
pub struct Listing {
    /// Each set that is not empty has at least one, even if the listing is cut short.
    pub groups: Vec<(Group, usize)>,
    /// How many cases are in no group, for each set that has such cases.
    pub unlisted: Vec<(usize, BigUint)>,
}

impl CaseSet {
    /// The diagram mentions params only.
    pub fn from_diagram(diagram: agentc_kernel::Set) -> Self {
        Self(diagram)
    }

    pub fn diagram(&self) -> &agentc_kernel::Set {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(self.0.and(&other.0))
    }

    pub fn or(&self, other: &Self) -> Self {
        Self(self.0.or(&other.0))
    }

    pub fn minus(&self, other: &Self) -> Self {
        Self(self.0.minus(&other.0))
    }

    pub fn intersects(&self, other: &Self) -> bool {
        self.0.intersects(&other.0)
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.0.is_subset(&other.0)
    }
}

impl<'m> Cases<'m> {
    pub fn new(model: &'m Model, layout: Arc<Layout>, all: CaseSet, budget: &Budget) -> Self {
        Self { model, layout, all, budget: budget.clone() }
    }

    pub fn all(&self) -> CaseSet {
        self.all.clone()
    }

    pub fn none(&self) -> CaseSet {
        CaseSet(self.layout.constant(false).into())
    }

    pub fn count(&self, set: &CaseSet) -> BigUint {
        let bits = self.layout.bits_of_all(self.model.params()).len();
        set.0.0.exact_cardinality() >> (usize::from(self.layout.levels()) - bits)
    }

    pub fn members(&self, group: &Group) -> CaseSet {
        let literals = group.0.iter().flat_map(|&(var, value)| self.layout.literals(var, value));
        self.all.and(&CaseSet(self.layout.cube(literals.collect()).into()))
    }

    /// Every param's value in the first case of a set, in order of declaration.
    pub fn first(&self, set: &CaseSet) -> Option<Vec<i64>> {
        let mut rest = Some(set).filter(|set| !set.is_empty())?.0.clone();
        let mut least = |level| {
            let lower = rest.0.var_restrict(variable(level), false);
            let must_rise = lower.is_false();
            rest =
                if must_rise { rest.0.var_restrict(variable(level), true) } else { lower }.into();
            must_rise
        };
        Some(self.model.params().map(|param| self.layout.decode(param, &mut least)).collect())
    }

    /// Every param's value in each case, in order.
    pub fn each(&self, set: &CaseSet) -> Result<Vec<Vec<i64>>> {
        let (groups, _) = self.split_some(std::slice::from_ref(set), usize::MAX)?;
        Ok(groups.iter().flat_map(|(group, _)| group.cases(self.model)).collect())
    }

    pub fn of_all(&self, cases: impl Iterator<Item = Vec<i64>>) -> CaseSet {
        let each = cases.map(|case| self.members(&Group::of_case(self.model, &case)));
        reduce(each.collect(), |a, b| a.or(&b)).unwrap_or_else(|| self.none())
    }

    pub fn condition(&self, set: &CaseSet) -> Invariant {
        Invariant::of_diagram(&self.layout, &set.0)
    }

    pub fn first_of(&self, group: &Group) -> Vec<i64> {
        let least = |param| group.value(param).unwrap_or(*self.model[param].values().start());
        self.model.params().map(least).collect()
    }

    /// All the groups of disjoint sets or, if they are too many, the first ones and the first of each set.
    pub fn list(&self, classes: &[CaseSet]) -> Result<Listing> {
        let (mut groups, complete) = self.split_some(classes, GROUPS_WHEN_CUT)?;
        if complete {
            return Ok(Listing { groups, unlisted: Vec::new() });
        } else if self.visit(classes, MOST_GROUPS, |_, _| {})? {
            let (groups, _) = self.split_some(classes, MOST_GROUPS)?;
            return Ok(Listing { groups, unlisted: Vec::new() });
        }
        let mut unlisted = Vec::new();
        for (class, set) in classes.iter().enumerate() {
            if groups.iter().all(|(_, listed)| *listed != class) {
                let (first, _) = self.split_some(std::slice::from_ref(set), 1)?;
                groups.extend(first.into_iter().map(|(group, _)| (group, class)));
            }
            let own = groups.iter().filter(|(_, listed)| *listed == class);
            let listed: BigUint = own.map(|(group, _)| group.size(self.model)).sum();
            let rest = self.count(set) - listed;
            unlisted.extend((rest != BigUint::ZERO).then_some((class, rest)));
        }
        groups[GROUPS_WHEN_CUT..].sort();
        Ok(Listing { groups, unlisted })
    }

    /// The first `most` groups of disjoint sets, each with the position of its set, and whether they
    /// are all. It splits on the params in order of declaration, and only where they matter.
    pub fn split_some(
        &self,
        classes: &[CaseSet],
        most: usize,
    ) -> Result<(Vec<(Group, usize)>, bool)> {
        let mut groups = Vec::new();
        let keep = |values: &[_], class| groups.push((Group(values.to_vec()), class));
        let complete = self.visit(classes, most, keep)?;
        Ok((groups, complete))
    }

    /// Visits at most that many groups, and says whether they were all.
    fn visit(
        &self,
        classes: &[CaseSet],
        most: usize,
        mut each: impl FnMut(&[(VarId, i64)], usize),
    ) -> Result<bool> {
        let mut found = 0;
        self.for_each_group(classes, |values, class| {
            found += 1;
            if found > most {
                return ControlFlow::Break(());
            }
            each(values, class);
            ControlFlow::Continue(())
        })?;
        Ok(found <= most)
    }
}

impl Listing {
    /// The counts of the unlisted cases, given each set's verdict.
    pub fn counts<V>(&self, verdict: impl Fn(usize) -> V) -> Vec<(V, BigUint)> {
        self.unlisted.iter().map(|(class, count)| (verdict(*class), count.clone())).collect()
    }
}

impl Group {
    /// The params are in order of declaration.
    pub fn of(values: Vec<(VarId, i64)>) -> Self {
        Self(values)
    }

    /// How many cases it has.
    fn size(&self, model: &Model) -> BigUint {
        let is_free = |&param: &VarId| {
            model[param].role == Role::Param { fixed: None } && self.value(param).is_none()
        };
        model.params().filter(is_free).map(|param| model[param].domain.size()).product()
    }

    /// The state begins with the params.
    pub fn of_case(model: &Model, state: &[i64]) -> Self {
        Group(model.params().map(|param| (param, state[param.index()])).collect())
    }

    /// The values that name it, with those that `--set` fixed.
    pub fn named(&self, model: &Model) -> impl Iterator<Item = (VarId, i64)> {
        model.params().filter_map(|param| {
            let fixed = if let Role::Param { fixed } = model[param].role { fixed } else { None };
            Some((param, fixed.or(self.value(param))?))
        })
    }

    /// Every param's value in each of its cases, in order.
    pub fn cases(&self, model: &Model) -> Vec<Vec<i64>> {
        model.params().fold(vec![Vec::new()], |begun, param| {
            let values = self.value(param).map_or(model[param].values(), |value| value..=value);
            let extended = |case: Vec<i64>| values.clone().map(move |v| [&case[..], &[v]].concat());
            begun.into_iter().flat_map(extended).collect()
        })
    }

    fn value(&self, param: VarId) -> Option<i64> {
        self.0.binary_search_by_key(&param, |(var, _)| *var).ok().map(|at| self.0[at].1)
    }
}
