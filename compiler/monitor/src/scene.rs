//! The present row as a state, and the ways to fill its unknown cells.
//!
//! Any value fills an unknown cell, whatever the rules of the world say. A percept alone is tied to
//! the rest of its row: `unreliably` gives the true value or nothing.

use agentc_rules::{ExprId, Model, Role, Statement, VarId};
use rustc_hash::FxHashMap;

use super::cases::Cases;
use super::execute::{Executor, Stuck, Way};
use super::partial::Partial;
use super::slice::slice;
use super::tick::Cells;

/// No more fillings than this are tried for one cell.
const MOST_FILLINGS: usize = 4096;

pub(super) struct Scene<'m> {
    pub model: &'m Model,
    pub state: Partial,
    /// Every variable but the params and the latches.
    cells: Vec<VarId>,
    /// For each percept that has been needed, the part of `obs` that decides it, and all that this writes.
    senses: FxHashMap<VarId, (Vec<Statement>, Vec<VarId>)>,
}

/// Values for some variables that were open.
pub(super) type Filling = Vec<(VarId, i64)>;

pub(super) enum Unfilled {
    Param(VarId),
    TooMany,
}

/// The latches that some conditions depend on.
pub(super) struct Memory {
    pub latches: Vec<(VarId, ExprId)>,
    /// For each param, a value if neither the conditions nor any filling depends on it.
    unread: Vec<Option<i64>>,
}

impl<'m> Scene<'m> {
    pub fn new(model: &'m Model) -> Self {
        let cells =
            model.var_ids().filter(|&var| model[var].next.is_none() && !model.is_param(var));
        let state = Partial::origin(model, &Cases::all(model));
        Self { model, state, cells: cells.collect(), senses: FxHashMap::default() }
    }

    pub fn show(&mut self, cells: &Cells) {
        self.cells.iter().for_each(|&var| self.state.put(self.model, var, cells[var.index()]));
    }

    /// Makes every cell unknown.
    pub fn blank(&mut self) {
        self.cells.iter().for_each(|&var| self.state.put(self.model, var, None));
    }

    /// The ways to give an open variable a value.
    pub fn fillings(&mut self, var: VarId) -> Result<Vec<Filling>, Unfilled> {
        let model = self.model;
        if let Role::Percept | Role::Awake = model[var].role {
            let perceived = self.perceive(var)?;
            if !perceived.is_empty() {
                return Ok(perceived);
            }
        }
        if model[var].domain.size() > MOST_FILLINGS as u64 || model[var].domain.is_real() {
            return Err(Unfilled::TooMany);
        }
        Ok(model[var].domain.values().map(|value| vec![(var, value)]).collect())
    }

    /// Empty if the percepts that the log does give are impossible.
    fn perceive(&mut self, var: VarId) -> Result<Vec<Filling>, Unfilled> {
        let model = self.model;
        let (block, written) =
            self.senses.entry(var).or_insert_with(|| slice(model, &model.obs, var));
        let mut start = self.state.clone();
        written.iter().for_each(|&var| start.set(var, model[var].domain.bounds().0));
        let mut ways = vec![Way::from(start)];
        let mut executor = Executor::new(model, MOST_FILLINGS);
        let outcome = executor
            .run(block, &mut ways)
            .and_then(|()| executor.settle(&mut ways, |state| state.get(var).map(drop).ok_or(var)));
        outcome.map_err(|stuck| match stuck {
            Stuck::Param(param) => Unfilled::Param(param),
            Stuck::TooManyWays => Unfilled::TooMany,
        })?;
        let agrees = |way: &&Way| {
            let differ = |&var: &VarId| {
                way.state.get(var).zip(self.state.get(var)).is_some_and(|(a, b)| a != b)
            };
            !written.iter().any(differ)
        };
        let news = |way: &Way| {
            let open = self.cells.iter().filter(|&&var| self.state.get(var).is_none());
            open.filter_map(|&var| Some((var, way.state.get(var)?))).collect()
        };
        let mut all: Vec<Filling> = ways.iter().filter(agrees).map(news).collect();
        all.sort_unstable();
        all.dedup();
        Ok(all)
    }

    /// Does some work with a filling in place.
    pub fn with<T>(&mut self, filling: &Filling, work: impl FnOnce(&mut Self) -> T) -> T {
        filling.iter().for_each(|&(var, value)| self.state.set(var, value));
        let result = work(self);
        filling.iter().for_each(|&(var, _)| self.state.put(self.model, var, None));
        result
    }
}

impl Memory {
    pub fn of(model: &Model, mut roots: Vec<ExprId>) -> Self {
        let latches = model.latches_of(roots.iter().copied()).into_iter();
        let latches = Vec::from_iter(latches.filter_map(|var| Some((var, model[var].next?))));
        roots.extend(latches.iter().map(|&(_, next)| next));
        roots.extend(Statement::evaluated(&model.obs));
        let read = model.exprs.variables(roots);
        let unread =
            |param| read.binary_search(&param).is_err().then(|| *model[param].values().start());
        Self { latches, unread: model.params().map(unread).collect() }
    }

    /// Puts the scene in these cases. It is read faster with the params that do not matter closed.
    pub fn enter(&self, cases: &Cases, scene: &mut Scene<'_>) {
        for ((param, value), unread) in (0..).map(VarId).zip(&cases.0).zip(&self.unread) {
            scene.state.put(scene.model, param, value.or(*unread));
        }
    }

    pub fn initial(&self, model: &Model) -> Vec<Option<i64>> {
        self.latches.iter().map(|(var, _)| Some(model[*var].domain.bounds().0)).collect()
    }

    pub fn load(&self, values: &[Option<i64>], scene: &mut Scene<'_>) {
        for ((var, _), value) in self.latches.iter().zip(values) {
            scene.state.put(scene.model, *var, *value);
        }
    }

    /// Each latch's next value, or a variable on which that depends.
    pub fn next<'a>(&'a self, scene: &'a Scene<'_>) -> impl Iterator<Item = Result<i64, VarId>> {
        self.latches.iter().map(|(var, next)| scene.state.stored(scene.model, *var, *next))
    }
}
