//! Fills in the unknown cells that the rules settle.

use agentc_logs::Column;
use agentc_rules::{Model, Role, VarId};

use super::cases::Cases;
use super::data::column_of;
use super::execute::{Executor, Way};
use super::partial::Partial;
use super::slice::slice;
use super::tick::{Cells, Rules, Ticks};
use crate::subject::judged_conditions;

const MOST_WAYS: usize = 4096;

pub(super) struct Inferrer<'m> {
    model: &'m Model,
    ticks: Ticks<'m>,
    inferred: Vec<VarId>,
}

impl<'m> Inferrer<'m> {
    /// The world's cells, by its own rules alone.
    pub fn of_world(model: &'m Model) -> Self {
        Self::new(model, Rules::World, |role| role == Role::World)
    }

    /// The states of the goals, the messages and the events, if something that is judged reads them.
    pub fn of_plans(model: &'m Model) -> Option<Self> {
        let read = model.read_by(judged_conditions(model));
        let reads_plans = read.into_iter().any(|var| model[var].role.is_hidden());
        reads_plans.then(|| Self::new(model, Rules::All, Role::is_hidden))
    }

    /// Whatever the measures read that has no column.
    pub fn of_measures(model: &'m Model, columns: &[Column]) -> Option<Self> {
        let has_column = |&var: &VarId| model.is_param(var) || column_of(columns, var).is_some();
        let inferred = super::measures::inputs(model);
        (!inferred.iter().all(has_column)).then(|| Self {
            model,
            ticks: Ticks::new(model, Rules::All),
            inferred,
        })
    }

    fn new(model: &'m Model, rules: Rules, is_inferred: fn(Role) -> bool) -> Self {
        let inferred = model.var_ids().filter(|&var| is_inferred(model[var].role)).collect();
        Self { model, ticks: Ticks::new(model, rules), inferred }
    }

    pub fn start(&self) -> Vec<Way> {
        vec![Way::from(Partial::origin(self.model, &Cases::all(self.model)))]
    }

    /// Adds the cells on which all the ways through the rows so far agree, in all cases. Where there
    /// is no way, there are too many, or a fault hides some, it starts afresh from what this row alone says.
    pub fn fill(&self, ways: &mut Vec<Way>, tick: u64, logged: &Cases, cells: &mut Cells) {
        let model = self.model;
        for (param, value) in model.params().filter_map(|at| Some((at, logged.0[at.index()]?))) {
            ways.retain(|way| way.state.get(param).is_none_or(|own| own == value));
            ways.iter_mut().for_each(|way| way.state.set(param, value));
        }
        let mut executor = Executor::new(model, MOST_WAYS);
        executor.merges_cases = true;
        let mut mishaps = Vec::new();
        let outcome = self.ticks.advance(&mut executor, ways, tick, cells, &mut mishaps);
        if !matches!(outcome, Ok(None)) || !mishaps.is_empty() {
            *ways = self.start();
            for var in model.var_ids().filter(|&var| !model.is_param(var)) {
                ways[0].state.put(model, var, cells[var.index()]);
            }
        }
        for &var in &self.inferred {
            cells[var.index()] = cells[var.index()].or_else(|| agreed(ways, var));
        }
    }
}

/// A column that runs late says nothing of tick 0, where its variable is as declared.
pub(super) fn late_starts(model: &Model, columns: &[Column]) -> Vec<(VarId, i64)> {
    let late = columns.iter().filter(|column| column.shift > 0).flat_map(|it| &it.variables);
    let late = late.filter(|&&var| model[var].role == Role::World);
    late.filter_map(|&var| Some((var, initial_value(model, var)?))).collect()
}

/// The value that a variable starts with, if it has the same in every run.
fn initial_value(model: &Model, var: VarId) -> Option<i64> {
    let mut ways = vec![Way::from(Partial::origin(model, &Cases::all(model)))];
    let mut executor = Executor::new(model, MOST_WAYS);
    executor.merges_cases = true;
    executor.run(&slice(model, &model.init, var).0, &mut ways).ok()?;
    agreed(&ways, var)
}

pub(super) fn agreed(ways: &[Way], var: VarId) -> Option<i64> {
    let value = ways.first()?.state.get(var)?;
    ways.iter().all(|way| way.state.get(var) == Some(value)).then_some(value)
}
