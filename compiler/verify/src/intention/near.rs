//! Draws a trace near the recorded one.
//!
//! The alternatives get a counter of rows, so that `original(x)` is a look-up. Their runs on which
//! `near` holds in every row, and the outcome in some, are then the paths to an MDP's goal.

use agentc_base::Budget;
use agentc_markov::{Program, Task};
use agentc_rules::{Domain, Evaluator, Expr, ExprId, Model, Part, Role, State, VarId, Variable};
use rustc_hash::FxHashMap;

use super::draw::Dice;
use super::recording::Recording;
use super::scene::Scene;
use super::setback::{Attempt, Setback};
use super::shapes::{Shapes, Ticket};
use crate::words::{IntentionMistake, show_values};

/// The most values that are tried for row 0.
pub(crate) const MOST_TRIES: usize = 2_000_000;

/// How often the recorded trace itself may come up before it counts as the only one.
const MOST_REPEATS: usize = 64;

pub struct Neighbourhood<'a> {
    pub scene: &'a Scene<'a>,
    pub near: &'a Part,
    /// The recorded ticks, and the model whose states they are.
    pub recorded: (&'a Model, &'a [State]),
    pub shapes: &'a Shapes,
    pub budget: &'a Budget,
}

pub struct Neighbour {
    pub recording: Recording,
    pub starts: Vec<State>,
    /// Where it first differs from the recorded trace.
    pub text: String,
}

impl Neighbourhood<'_> {
    /// `starts` are the states in which the recorded trace can begin.
    pub fn draw(
        &self,
        case: &[i64],
        mut starts: Vec<State>,
        dice: &mut Dice,
        ticket: Ticket,
    ) -> Attempt<Neighbour> {
        let (scene, original) = (self.scene, self.original());
        let base = &scene.alternatives;
        let world = Vec::from_iter(base.with_role(Role::World));
        let differs = |state: &State, row: usize| {
            let was = |var: &VarId| original[var.index()].get(row).copied();
            let cells = world
                .iter()
                .filter(|var| was(var).is_some_and(|value| value != state[var.index()]));
            cells.map(|&var| (var, state[var.index()])).collect::<Vec<_>>()
        };
        // Of the initial values that the trace leaves open, those that it turned out to have.
        if starts.iter().any(|start| differs(start, 0).is_empty()) {
            starts.retain(|start| differs(start, 0).is_empty());
        }
        let is_other_mind = |var: &VarId| {
            base[*var].role == Role::Agent && base[*var].agent != Some(scene.intention.actor)
        };
        let minds: Vec<VarId> = base.var_ids().filter(is_other_mind).collect();

        let (model, near, stay, goal) = self.counting_model(&original);
        let (keep, case) = ([&world[..], &minds].concat(), scene.world_of(case));
        let program = Program::new(&Task { stay, goal, keep: &keep, ..scene.task(&model, &case) });
        let roots = self.first_rows(&model, near, &starts)?;
        let fitted = self.shapes.fit(&program, &roots, ticket, self.budget);
        let fitted = fitted.map_err(|obstacle| scene.explain(obstacle, &case))?;
        for _ in 0..MOST_REPEATS {
            let Some(states) = fitted.walk(|| dice.fraction(), self.budget)? else { break };
            let changed = states.iter().enumerate().map(|(row, state)| (row, differs(state, row)));
            let changed: Vec<_> = changed.filter(|(_, cells)| !cells.is_empty()).collect();
            let text = match changed.first() {
                Some((row, cells)) => {
                    let (count, cells) = (changed.len(), show_values(base, cells.iter().copied()));
                    format!(
                        "a trace that differs in {count} of its rows, first at tick {row} with {cells}"
                    )
                }
                None if scene.intention.vary.is_empty() => continue,
                None => "the recorded trace".to_owned(),
            };
            let cells = |variables: &[VarId], row: usize| -> Vec<_> {
                let state = states.get(row).into_iter();
                state
                    .flat_map(|state| variables.iter().map(|&var| (var, state[var.index()])))
                    .collect()
            };
            // A row shows an agent's variables as the next tick finds them.
            let rows =
                (0..states.len()).map(|row| [cells(&world, row), cells(&minds, row + 1)].concat());
            for (var, value) in cells(&keep, 0) {
                starts.iter_mut().for_each(|start| start[var.index()] = value);
            }
            return Ok(Neighbour {
                recording: Recording::drawn(self.near.span, rows),
                starts,
                text,
            });
        }
        Err(Setback::NoNearTrace)
    }

    /// For each variable, its value in each recorded row; none if the recorded model lacks it.
    fn original(&self) -> Vec<Vec<i64>> {
        let (model, ticks) = self.recorded;
        let positions: FxHashMap<&str, usize> =
            model.variables.iter().enumerate().map(|(at, var)| (var.name.as_str(), at)).collect();
        let column = |variable: &Variable| match positions.get(variable.name.as_str()) {
            Some(&at) => ticks.iter().map(|tick| tick[at]).collect(),
            None => Vec::new(),
        };
        self.scene.alternatives.variables.iter().map(column).collect()
    }

    /// The model, and in its terms `near` and the `stay` and `goal` of the runs to draw from.
    fn counting_model(&self, original: &[Vec<i64>]) -> (Model, ExprId, ExprId, ExprId) {
        let (mut model, last) = (self.scene.alternatives.clone(), self.recorded.1.len() as i64 - 1);
        let mut add =
            |domain| model.add_variable(String::new(), domain, Role::Memory, self.near.span);
        let [(counter, row), (latch, earlier)] =
            [Domain::Range { min: 0, max: last }, Domain::Bool].map(&mut add);
        let exprs = &mut model.exprs;
        let reached = exprs.or([earlier, self.scene.intention.outcome]);
        let (following, end) = (exprs.plus(row, 1), exprs.int(last));
        let following = exprs.binary(Expr::Min, following, end);
        let near = exprs.substitute(self.near.expr, |exprs, leaf| match exprs[leaf] {
            Expr::Before(var) => {
                let sort = exprs.sort(leaf);
                let values =
                    original[var.index()].iter().map(|&value| exprs.value(value, sort)).collect();
                exprs.select(row, values)
            }
            _ => leaf,
        });
        let (is_last, is_earlier) = (exprs.equal(row, end), exprs.less(row, end));
        let (stay, goal) = (exprs.and([is_earlier, near]), exprs.and([is_last, near, reached]));
        model.variables[counter.index()].next = Some(following);
        model.variables[latch.index()].next = Some(reached);
        (model, near, stay, goal)
    }

    /// The starts, with any values that `near` allows for the world's variables that it mentions.
    fn first_rows(&self, model: &Model, near: ExprId, starts: &[State]) -> Attempt<Vec<State>> {
        let conjuncts =
            if let Expr::And(all) = &model.exprs[near] { all.to_vec() } else { vec![near] };
        let is_decided_later = |var: &VarId| {
            !matches!(model[*var].role, Role::World | Role::Param { .. })
                && model[*var].next.is_none()
        };
        let reads = conjuncts.into_iter().map(|id| (id, model.exprs.variables([id])));
        let conjuncts: Vec<_> =
            reads.filter(|(_, read)| !read.iter().any(is_decided_later)).collect();
        let mut free = model.exprs.variables([near]);
        free.retain(|&var| model[var].role == Role::World);
        let mut rows: Vec<State> =
            starts.iter().map(|start| [&start[..], &[0, 0]].concat()).collect();
        let mut tries = 0;
        for (at, &var) in free.iter().enumerate() {
            let is_due = |read: &[VarId]| {
                read.contains(&var) && !free[at + 1..].iter().any(|later| read.contains(later))
            };
            let due: Vec<ExprId> =
                conjuncts.iter().filter(|(_, read)| is_due(read)).map(|each| each.0).collect();
            tries =
                rows.len().saturating_mul(model[var].domain.size() as usize).saturating_add(tries);
            if tries > MOST_TRIES {
                return Err(Setback::error(IntentionMistake::TooManyStarts.at(self.near.span)));
            }
            for mut row in std::mem::take(&mut rows) {
                self.budget.check()?;
                for value in model[var].values() {
                    row[var.index()] = value;
                    if due.iter().all(|&id| Evaluator::new(&model.exprs, &row).holds(id)) {
                        rows.push(row.clone());
                    }
                }
            }
        }
        rows.sort_unstable();
        rows.dedup();
        Ok(rows)
    }
}
