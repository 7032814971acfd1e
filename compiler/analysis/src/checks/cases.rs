//! Sets of cases, and their division into the groups of a report.

use agentc_rules::{ExprId, Model, Role, VarId};
use agentc_symbolic::{Result, Scope, Set, Space, System};
use num_bigint::BigUint;

use crate::report::{Case, Value};

/// Sets of values of the params. They mean the same to every `Cases` of a space.
pub(crate) struct Cases<'s> {
    system: System<'s>,
}

/// The cases that give some params these values, which are in order of declaration.
#[derive(Clone, Default)]
pub(crate) struct Group(Vec<(VarId, i64)>);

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
        group
            .0
            .iter()
            .fold(self.all(), |set, &(var, value)| set.and(&self.system.value(var, value)))
    }

    /// The first case of a set, as a group of its own.
    pub fn first(&self, set: &Set) -> Option<Group> {
        self.system.pick(set).map(|state| Group::of_case(self.model(), &state))
    }

    /// Divides disjoint sets into groups, each with the position of its set. It splits on the params
    /// in order of declaration, and only where they matter. `None` if there are more than `most`.
    pub fn split(&self, classes: &[Set], most: usize) -> Result<Option<Vec<(Group, usize)>>> {
        let (groups, complete) = self.split_some(classes, most)?;
        Ok(complete.then_some(groups))
    }

    /// The first `most` of those groups, and whether they are all.
    pub fn split_some(&self, classes: &[Set], most: usize) -> Result<(Vec<(Group, usize)>, bool)> {
        let classes = classes.iter().cloned().enumerate().filter(|(_, set)| !set.is_empty());
        let mut splitter = Splitter { cases: self, path: Vec::new(), groups: Vec::new(), most };
        let complete = splitter.descend(classes.collect(), VarId(0))?;
        Ok((splitter.groups, complete))
    }

    fn model(&self) -> &'s Model {
        self.system.space.model
    }

    fn freeing(&self, set: &Set, param: VarId) -> Result<Set> {
        self.system.project(set, |var| var != param)
    }
}

struct Splitter<'a, 's> {
    cases: &'a Cases<'s>,
    path: Vec<(VarId, i64)>,
    groups: Vec<(Group, usize)>,
    most: usize,
}

impl Splitter<'_, '_> {
    /// No class is empty, or depends on a param before `from`. False once there are too many groups.
    fn descend(&mut self, classes: Vec<(usize, Set)>, from: VarId) -> Result<bool> {
        let cases = self.cases;
        let Some(param) = self.first_that_matters(&classes, from)? else {
            let fits = self.groups.len() + classes.len() <= self.most;
            let groups = classes.iter().map(|(class, _)| (Group(self.path.clone()), *class));
            self.groups.extend(groups.filter(|_| fits));
            return Ok(fits);
        };
        let mut left = classes.iter().fold(cases.none(), |all, (_, set)| all.or(set));
        left = cases.system.project(&left, |var| var == param)?;
        while let Some(state) = cases.system.pick(&left) {
            let value = state[param.index()];
            let chosen = cases.system.value(param, value);
            left = left.minus(&chosen);
            let mut narrowed = Vec::new();
            for (class, set) in classes.iter().filter(|(_, set)| set.intersects(&chosen)) {
                narrowed.push((*class, cases.freeing(&set.and(&chosen), param)?));
            }
            self.path.push((param, value));
            if !self.descend(narrowed, VarId(param.0 + 1))? {
                return Ok(false);
            }
            self.path.pop();
        }
        Ok(true)
    }

    fn first_that_matters(&self, classes: &[(usize, Set)], from: VarId) -> Result<Option<VarId>> {
        let all = self.cases.all();
        for param in self.cases.model().params().skip(from.index()) {
            for (_, set) in classes.iter().filter(|(_, set)| *set != all) {
                if self.cases.freeing(set, param)? != *set {
                    return Ok(Some(param));
                }
            }
        }
        Ok(None)
    }
}

impl Group {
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
