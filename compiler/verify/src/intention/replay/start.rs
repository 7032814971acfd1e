//! The states in which a trace can begin: the initial ones, overridden by row 0.

use agentc_report::intention::Discard;
use agentc_rules::{Block, EveryWay, Machine, Role, State, Statement, VarId};

use super::{Layer, MOST_STATES, Replay, Replayer, States};
use crate::intention::recording::Recording;
use crate::intention::setback::{Attempt, Setback};
use crate::words::{TraceMistake, Why};

impl<'a> Replayer<'a> {
    pub fn starts(&'a self, recording: &'a Recording, case: &[i64]) -> Attempt<Vec<State>> {
        let model = &self.scene.own;
        let cells = recording.rows.iter().flat_map(|row| &row.values);
        if let Some(&cell) = cells
            .into_iter()
            .find(|(var, value)| case.get(var.index()).is_some_and(|own| own != value))
        {
            return Err(Setback::OtherCase(Why::TraceHas(model, cell).to_string()));
        }
        let given = |role: Role| -> Vec<(VarId, i64)> {
            let cells = recording.rows[0].values.iter().copied();
            cells.filter(|(var, _)| model[*var].role == role).collect()
        };
        let (mut fixed, minds) = (given(Role::World), given(Role::Agent));
        let mut replay = Replay::new(self, recording);
        let starts = replay.initial_states(case, &fixed)?;
        // A row shows an agent's variables after it has decided, so they override the initial
        // values only if no decision leads to them from there.
        for start in starts.iter().filter(|_| !minds.is_empty()) {
            let fits =
                |state: &State| minds.iter().all(|&(var, value)| state[var.index()] == value);
            if replay.decide(start, true)?.iter().any(|(state, _)| fits(state)) {
                return Ok(starts);
            }
        }
        fixed.extend(&minds);
        if minds.is_empty() { Ok(starts) } else { replay.initial_states(case, &fixed) }
    }
}

impl Replay<'_> {
    fn initial_states(&mut self, case: &[i64], fixed: &[(VarId, i64)]) -> Attempt<Vec<State>> {
        let model = self.model;
        let is_fixed = |var: VarId| fixed.iter().any(|cell| cell.0 == var);
        // An `init` declaration narrows only the values that are left open.
        let mut init = model.init.clone();
        retain(&mut init, &|statement| match statement {
            Statement::Assume(holds) => {
                let read = model.exprs.variables([*holds]);
                read.into_iter().any(|var| var.index() >= case.len() && !is_fixed(var))
            }
            Statement::Assign { var, .. } | Statement::Any { var, .. } => !is_fixed(*var),
            _ => true,
        });
        let mut machine = Machine::new(model, case);
        fixed.iter().for_each(|&(var, value)| machine.state[var.index()] = value);
        let (start, mut states, mut ways) =
            (machine.state.clone(), States::default(), EveryWay::default());
        loop {
            self.replayer.budget.check()?;
            machine.state.clone_from(&start);
            if machine.run(&init, &mut ways).is_ok() {
                states.insert(machine.state.clone());
            }
            if states.len() > MOST_STATES {
                self.layers = vec![Layer { states, ticks: Vec::new() }];
                return Err(self.too_many());
            }
            if !ways.advance() {
                break;
            }
        }
        if states.is_empty() {
            let error = TraceMistake::NoStart { row: self.recording.tick(0) };
            return Err(Setback::discard(Discard::Impossible, self.recording.at(error, 0, None)));
        }
        Ok(states.into_iter().collect())
    }
}

fn retain(block: &mut Block, keep: &impl Fn(&Statement) -> bool) {
    block.retain(keep);
    block.iter_mut().flat_map(Statement::blocks_mut).for_each(|body| retain(body, keep));
}
