//! Finds why a trace is impossible or ambiguous, and where it departs from the actor.

use std::collections::BTreeSet;

use agentc_report::intention::Discard;
use agentc_rules::{ActionId, ExprId, Role, State, VarId};

use super::settle::differing;
use super::{MOST_STATES, Own, Replay, States, Tick};
use crate::intention::setback::Setback;

use crate::words::{TraceMistake, either};

impl Replay<'_> {
    /// None of these ticks leads to the row.
    pub(super) fn impossible_row(&mut self, row: usize, ticks: &[Tick]) -> Setback {
        let (model, recording) = (self.model, self.recording);
        let (mut possible, anything) = (States::default(), vec![None; model.variables.len()]);
        for tick in ticks {
            match self.act(&tick.finished, &anything) {
                Ok(states) if possible.len() <= MOST_STATES => possible.extend(states),
                Ok(_) => break,
                Err(setback) => return setback,
            }
        }
        let cells =
            recording.rows[row].values.iter().filter(|cell| model[cell.0].role == Role::World);
        let misses = |state: &State| -> Vec<(VarId, i64)> {
            cells.clone().copied().filter(|(var, value)| state[var.index()] != *value).collect()
        };
        let is_complete = possible.len() <= MOST_STATES;
        let closest = possible.iter().map(misses).min_by_key(Vec::len).filter(|_| is_complete);
        let never =
            |cell: &(VarId, i64)| possible.iter().all(|state| state[cell.0.index()] != cell.1);
        let cell =
            closest.and_then(|cells| cells.iter().copied().find(never).or(cells.first().copied()));
        let blamed = cell.map(|(var, value)| {
            (&model[var], value, possible.iter().map(|state| state[var.index()]).collect())
        });
        let actor = &model[self.replayer.scene.intention.actor].name;
        let error = TraceMistake::NoStep { row: recording.tick(row), actor, cell: blamed };
        Setback::discard(Discard::Impossible, recording.at(error, row, cell.map(|cell| cell.0)))
    }

    /// No decisions fit the row.
    pub(super) fn impossible_decision(&self, row: usize) -> Setback {
        let (model, place) = (self.model, self.recording.tick(row));
        let actor = &model[self.replayer.scene.intention.actor];
        let (error, var) = match self.misfit {
            Some((var, found)) => {
                (TraceMistake::OtherValue { row: place, variable: &model[var], found }, Some(var))
            }
            None => (
                TraceMistake::OtherAction { row: place, actor: &actor.name },
                actor.actions.first().map(|&action| model[action].performs),
            ),
        };
        Setback::discard(Discard::Impossible, self.recording.at(error, row, var))
    }

    /// So many states fit the last layer that the search is given up.
    pub(super) fn too_many(&self) -> Setback {
        let last = self.layers.len() - 1;
        let states = |row: usize| self.layers[row].states.iter().collect::<Vec<_>>();
        let var = differing(&states(last), self.model.var_ids()).unwrap_or(VarId(0));
        let is_open = |row: &usize| differing(&states(*row), [var].into_iter()).is_some();
        let first = (0..last).rev().take_while(is_open).last().unwrap_or(last);
        self.ambiguous(first, var, &states(first))
    }

    /// The ways through a row differ on whether a condition holds.
    pub(super) fn ambiguous_condition(&self, row: usize, condition: ExprId) -> Setback {
        let finished: Vec<&State> =
            self.layers[row].ticks.iter().map(|tick| &tick.finished).collect();
        let read = self.model.exprs.variables([condition]).into_iter();
        self.ambiguous(row, differing(&finished, read).unwrap_or(VarId(0)), &finished)
    }

    pub(super) fn ambiguous(&self, row: usize, var: VarId, states: &[&State]) -> Setback {
        let (model, recording) = (self.model, self.recording);
        let values = states.iter().map(|state| state[var.index()]).collect();
        let source = self.source_of(var);
        let column = match model[source].agent {
            Some(agent) if !model[source].is_declared() => &model[agent].name,
            _ => &model[source].name,
        };
        let (variable, has_column) = (&model[var], recording.column(source).is_some());
        let error =
            TraceMistake::Open { row: recording.tick(row), variable, values, column, has_column };
        Setback::discard(Discard::Ambiguous, recording.at(error, row, Some(source)))
    }

    /// For a latch, a variable that it remembers and that the trace leaves open somewhere.
    fn source_of(&self, var: VarId) -> VarId {
        let Some(next) = self.model[var].next else { return var };
        let read = self.model.read_by([next]);
        let plain = || read.iter().copied().filter(|&var| self.model[var].next.is_none());
        let open = self.layers.iter().find_map(|layer| {
            differing(&layer.ticks.iter().map(|tick| &tick.finished).collect::<Vec<_>>(), plain())
        });
        open.unwrap_or(var)
    }

    pub(super) fn departure_text(&self, ticks: &[&Tick]) -> String {
        let model = self.model;
        let names = |actions: BTreeSet<Option<ActionId>>| {
            let name =
                |action: Option<ActionId>| action.map_or("nothing", |action| &model[action].name);
            either(actions.into_iter().map(|action| name(action).to_owned()).collect())
        };
        let mut own = BTreeSet::new();
        for tick in ticks {
            match tick.departure {
                Some(Own::Value(var, value)) => {
                    let (name, shown) = (&model[var].name, |value| model[var].domain.show(value));
                    let recorded = shown(tick.finished[var.index()]);
                    return format!(
                        "it would make {name} {}, but the trace has {recorded}",
                        shown(value)
                    );
                }
                Some(Own::Action(action)) => drop(own.insert(action)),
                None => {}
            }
        }
        let needed = names(ticks.iter().map(|tick| tick.action).collect());
        format!("it would do {}, but the trace needs {needed}", names(own))
    }
}
