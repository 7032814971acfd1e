//! Fills in the unknown cells of the world that its own rules settle.

use agentc_rules::{Model, Role, VarId};

use super::cases::Cases;
use super::execute::{Executor, Way, slice};
use super::partial::{Partial, is_param};
use super::tick::{Cells, Rules, Ticks};

const MOST_WAYS: usize = 4096;

pub(super) struct Inferrer<'m> {
    model: &'m Model,
    ticks: Ticks<'m>,
    world: Vec<VarId>,
}

impl<'m> Inferrer<'m> {
    pub fn new(model: &'m Model) -> Self {
        let world = model.var_ids().filter(|&var| model[var].role == Role::World).collect();
        Self { model, ticks: Ticks::new(model, Rules::World), world }
    }

    pub fn start(&self) -> Vec<Way> {
        vec![Way { state: Partial::origin(self.model, &Cases::all(self.model)), weight: 0.0 }]
    }

    /// Adds the cells on which all the ways through the rows so far agree, in all cases. Where there
    /// is no way or there are too many, it starts afresh from what this row alone says.
    pub fn fill(&self, ways: &mut Vec<Way>, tick: u64, logged: &Cases, cells: &mut Cells) {
        let model = self.model;
        for (param, value) in model.params().filter_map(|at| Some((at, logged.0[at.index()]?))) {
            ways.retain(|way| way.state.get(param).is_none_or(|own| own == value));
            ways.iter_mut().for_each(|way| way.state.set(param, value));
        }
        let mut executor = Executor::new(model, MOST_WAYS);
        executor.merges_cases = true;
        if !matches!(self.ticks.advance(&mut executor, ways, tick, cells), Ok(None)) {
            *ways = self.start();
            for var in model.var_ids().filter(|&var| !is_param(model, var)) {
                ways[0].state.put(model, var, cells[var.index()]);
            }
        }
        for &var in &self.world {
            cells[var.index()] = cells[var.index()].or_else(|| agreed(ways, var));
        }
    }
}

/// The value that a variable starts with, if it has the same in every run.
pub(super) fn initial_value(model: &Model, var: VarId) -> Option<i64> {
    let mut ways = vec![Way { state: Partial::origin(model, &Cases::all(model)), weight: 0.0 }];
    let mut executor = Executor::new(model, MOST_WAYS);
    executor.merges_cases = true;
    executor.run(&slice(model, &model.init, var).0, &mut ways).ok()?;
    agreed(&ways, var)
}

fn agreed(ways: &[Way], var: VarId) -> Option<i64> {
    let value = ways.first()?.state.get(var)?;
    ways.iter().all(|way| way.state.get(var) == Some(value)).then_some(value)
}
