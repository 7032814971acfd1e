//! Says why a trace is impossible or ambiguous, and where it departs from the actor.

use std::collections::BTreeSet;

use agentc_base::{Code, Diagnostic};
use agentc_report::intention::Discard;
use agentc_rules::{ActionId, ExprId, Role, State, VarId};

use super::settle::differing;
use super::{MOST_STATES, Own, Replay, States, Tick};
use crate::intention::problem::{Problem, either, either_value};
use crate::intention::scene::read_by;

impl Replay<'_> {
    /// None of these ticks leads to the row.
    pub(super) fn impossible_row(&mut self, row: usize, ticks: &[Tick]) -> Problem {
        let (model, recording) = (self.model, self.recording);
        let (mut possible, anything) = (States::default(), vec![None; model.variables.len()]);
        for tick in ticks {
            match self.act(&tick.finished, &anything) {
                Ok(states) if possible.len() <= MOST_STATES => possible.extend(states),
                Ok(_) => break,
                Err(problem) => return problem,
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
        let message = format!("{} cannot follow from the tick before it", recording.name_row(row));
        let mut error = Diagnostic::new(Code::ImpossibleTrace, message);
        if let Some((var, value)) = cell {
            let (name, shown) = (&model[var].name, model[var].domain.show(value));
            error = error.help(if never(&(var, value)) {
                let values =
                    either_value(model, var, possible.iter().map(|state| state[var.index()]));
                format!("`{name}` is {shown}, but can only be {values}")
            } else {
                format!("`{name}` can be {shown}, but not together with the row's other values")
            });
        }
        let actor = &model[self.replayer.scene.intention.actor].name;
        let error =
            error.help(format!("every alternative of `{actor}` that fits the trace was tried"));
        Problem::discard(Discard::Impossible, recording.at(error, row, cell.map(|cell| cell.0)))
    }

    /// No decisions fit the row.
    pub(super) fn impossible_decision(&self, row: usize) -> Problem {
        let (model, place) = (self.model, self.recording.name_row(row));
        let actor = &model[self.replayer.scene.intention.actor];
        let (message, var) = match self.misfit {
            Some((var, found)) => {
                let (name, found) = (&model[var].name, model[var].domain.show(found));
                (format!("{place} is impossible: the rules make `{name}` {found} there"), Some(var))
            }
            None => (
                format!("what `{}` does in {place} is not among its alternatives", actor.name),
                actor.actions.first().map(|&action| model[action].performs),
            ),
        };
        let error = Diagnostic::new(Code::ImpossibleTrace, message)
            .help("a row shows what each agent has just decided; the effects show in the next row");
        Problem::discard(Discard::Impossible, self.recording.at(error, row, var))
    }

    /// So many states fit the last layer that the search is given up.
    pub(super) fn too_many(&self) -> Problem {
        let last = self.layers.len() - 1;
        let states = |row: usize| self.layers[row].states.iter().collect::<Vec<_>>();
        let var = differing(&states(last), self.model.var_ids()).unwrap_or(VarId(0));
        let is_open = |row: &usize| differing(&states(*row), [var].into_iter()).is_some();
        let first = (0..last).rev().take_while(is_open).last().unwrap_or(last);
        self.ambiguous(first, var, &states(first))
    }

    /// The ways through a row differ on whether a condition holds.
    pub(super) fn ambiguous_condition(&self, row: usize, condition: ExprId) -> Problem {
        let finished: Vec<&State> =
            self.layers[row].ticks.iter().map(|tick| &tick.finished).collect();
        let read = self.model.exprs.variables([condition]).into_iter();
        self.ambiguous(row, differing(&finished, read).unwrap_or(VarId(0)), &finished)
    }

    pub(super) fn ambiguous(&self, row: usize, var: VarId, states: &[&State]) -> Problem {
        let (model, recording) = (self.model, self.recording);
        let values = either_value(model, var, states.iter().map(|state| state[var.index()]));
        let place = recording.name_row(row);
        let message = format!(
            "the trace does not settle `{}` at {place}: it could be {values}",
            model[var].name
        );
        let source = self.source_of(var);
        let column = match model[source].agent {
            Some(agent) if !model[source].is_declared() => &model[agent].name,
            _ => &model[source].name,
        };
        let help = match recording.column(source) {
            None => format!("add a column `{column}`"),
            Some(_) if recording.rows[row].line.is_none() => format!("add a row for tick {row}"),
            Some(_) => format!("fill in the unknown cells of the column `{column}`"),
        };
        let error = Diagnostic::new(Code::OpenValue, message).help(help);
        Problem::discard(Discard::Ambiguous, recording.at(error, row, Some(source)))
    }

    /// For a latch, a variable that it remembers and that the trace leaves open somewhere.
    fn source_of(&self, var: VarId) -> VarId {
        let Some(next) = self.model[var].next else { return var };
        let read: BTreeSet<VarId> = read_by(self.model, vec![next]).into_iter().collect();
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
