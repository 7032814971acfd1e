//! Sets of cases, and their division into the groups of a report.

use std::ops::ControlFlow;

use agentc_bdd::{Result, Scope, Set, Space, System};
use agentc_report::{Case, Unlisted, Value, Verdict};
use agentc_rules::{ExprId, Model, Role, VarId};
use num_bigint::BigUint;

/// With more groups than this, a listing is cut short.
pub(super) const MOST_GROUPS: usize = 1 << 16;

/// How many of its first groups such a listing keeps.
const GROUPS_WHEN_CUT: usize = 1000;

/// Sets of values of the params. They mean the same to every `Cases` of a space.
pub(crate) struct Cases<'s> {
    system: System<'s>,
}

/// The cases that give some params these values, which are in order of declaration.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Group(Vec<(VarId, i64)>);

/// The groups of some disjoint sets. A number is the position of one of the sets.
#[derive(Default)]
pub(super) struct Listing {
    /// Each set that is not empty has at least one, even if the listing is cut short.
    pub groups: Vec<(Group, usize)>,
    /// How many cases are in no group, for each set that has such cases.
    pub unlisted: Vec<(usize, BigUint)>,
}

impl<'s> Cases<'s> {
    pub fn new(space: &'s Space<'s>) -> Result<Self> {
        Ok(Self { system: System::new(space, Scope::Cone(&[]))? })
    }

    pub fn all(&self) -> Set {
        self.system.all()
    }

    pub fn none(&self) -> Set {
        self.system.none()
    }

    /// The cases that have a member in a set of any system.
    pub fn of(&self, states: &Set) -> Result<Set> {
        self.system.cases(&self.system.adopt(states)?)
    }

    /// The condition reads only params.
    pub fn satisfying(&self, condition: ExprId) -> Result<Set> {
        self.system.condition(condition)
    }

    pub fn count(&self, set: &Set) -> Result<BigUint> {
        self.system.count(set, |var| matches!(self.model()[var].role, Role::Param { .. }))
    }

    pub fn members(&self, group: &Group) -> Set {
        self.system.values(&group.0)
    }

    /// The first case of a set, as a group of its own.
    pub fn first(&self, set: &Set) -> Option<Group> {
        self.system.pick(set).map(|state| Group::of_case(self.model(), &state))
    }

    /// All the groups of disjoint sets or, if they are too many, the first ones and the first of each set.
    pub(super) fn list(&self, classes: &[Set]) -> Result<Listing> {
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
            let listed: BigUint = own.map(|(group, _)| group.size(self.model())).sum();
            let rest = self.count(set)? - listed;
            unlisted.extend((rest != BigUint::ZERO).then_some((class, rest)));
        }
        groups[GROUPS_WHEN_CUT..].sort();
        Ok(Listing { groups, unlisted })
    }

    /// The first `most` groups of disjoint sets, each with the position of its set, and whether they
    /// are all. It splits on the params in order of declaration, and only where they matter.
    pub fn split_some(&self, classes: &[Set], most: usize) -> Result<(Vec<(Group, usize)>, bool)> {
        let mut groups = Vec::new();
        let keep = |values: &[_], class| groups.push((Group(values.to_vec()), class));
        let complete = self.visit(classes, most, keep)?;
        Ok((groups, complete))
    }

    /// Visits at most that many groups, and says whether they were all.
    fn visit(
        &self,
        classes: &[Set],
        most: usize,
        mut each: impl FnMut(&[(VarId, i64)], usize),
    ) -> Result<bool> {
        let mut found = 0;
        self.system.for_each_group(classes, |values, class| {
            found += 1;
            if found > most {
                return ControlFlow::Break(());
            }
            each(values, class);
            ControlFlow::Continue(())
        })?;
        Ok(found <= most)
    }

    fn model(&self) -> &'s Model {
        self.system.space.model
    }
}

impl Listing {
    /// The counts as a report has them, given each set's verdict.
    pub fn counts(&self, verdict: impl Fn(usize) -> Verdict) -> Unlisted {
        self.unlisted.iter().map(|(class, count)| (verdict(*class), count.clone())).collect()
    }
}

impl Group {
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

    /// As a report names it, with the params that `--set` fixed.
    pub fn params(&self, model: &Model) -> Case {
        let named = |param: VarId| {
            let variable = &model[param];
            let fixed = if let Role::Param { fixed } = variable.role { fixed } else { None };
            Some((variable.name.clone(), Value::of(&variable.domain, fixed.or(self.value(param))?)))
        };
        model.params().filter_map(named).collect()
    }

    /// `, for mind = motivated, swap = true`, or nothing if it names no param.
    pub fn suffix(&self, model: &Model) -> String {
        let params = self.params(model);
        let named: Vec<_> =
            params.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        if named.is_empty() { String::new() } else { format!(", for {}", named.join(", ")) }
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
