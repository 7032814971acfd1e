//! The rules as a transition system with one step for each tick.
//!
//! `act` gives the world's next values. What `obs` and `inf` then work out from those alone is a
//! definition and costs no state; the choices that they make are free variables of the tick.
//!
//! SMV asks each question of every initial state, but a `reach` needs only one. Where that matters,
//! where tick 0 overwrites a value that it chose, or where `act` changes what `obs` and `inf` go on
//! from, runs begin one step before tick 0.

use agentc_flat::{Branch, Op};
use agentc_rules::{Domain, Expr, ExprId, Exprs, Model, QuestionKind, Role, Stage, VarId};

use super::execute::{Executor, Stages};

pub(super) struct Symbol {
    pub name: String,
    pub domain: Domain,
    pub kind: Kind,
    /// The first index of its array or agent.
    pub index: Option<i64>,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// A slot that lasts for part of a tick, and so is in no term.
    Passing,
    Unused,
    Frozen,
    Input,
    Defined(ExprId),
    /// Free where a term is missing.
    State {
        init: Option<ExprId>,
        next: Option<ExprId>,
    },
}

pub(super) struct System {
    pub exprs: Exprs,
    /// Indexed by [`VarId`].
    pub symbols: Vec<Symbol>,
    /// Whether a tick has been reached; a constant unless runs begin before tick 0.
    pub started: ExprId,
    /// Of an initial state, or of the step to tick 0 if there is one.
    pub assumed: ExprId,
    /// Of a step.
    pub fault: ExprId,
    /// For each fair event, a condition on a step.
    pub fair_steps: Vec<ExprId>,
}

/// A variable in the tick that is left.
fn left(model: &Model, exprs: &mut Exprs, var: VarId) -> ExprId {
    match model[var].role {
        Role::Param { .. } => exprs.var(var, model[var].domain.sort()),
        _ => exprs.before(var, model[var].domain.sort()),
    }
}

/// The terms that `act` gives, and the fair events' conditions.
fn act(model: &Model, executor: &mut Executor<'_>, stages: &Stages) -> Vec<ExprId> {
    executor.start(|exprs, var| left(model, exprs, var));
    let mut fair_steps = Vec::new();
    for (stage, ops) in stages {
        match (stage, &ops[..]) {
            (Stage::Event, [Op::Branch(choice)]) => fair_steps = event(model, executor, choice),
            _ => executor.run(ops),
        }
    }
    fair_steps
}

fn ops(stages: &Stages) -> impl Iterator<Item = &Op> + Clone {
    stages.iter().flat_map(|(_, ops)| ops)
}

/// The choice of an event is an input with the events' names. Gives the fair events' conditions.
fn event(model: &Model, executor: &mut Executor<'_>, choice: &Branch) -> Vec<ExprId> {
    let events = model.events.iter().zip(&choice.arms[1..]);
    let events = Vec::from_iter(events.filter(|(event, _)| event.guard != ExprId::FALSE));
    let names = std::iter::once("no event".to_owned())
        .chain(events.iter().map(|(event, _)| format!("event {}", event.name)));
    let pick = executor.choose("event".to_owned(), Domain::Enum(names.collect()), None);
    let (mut arms, mut fair_steps) = (Vec::new(), Vec::new());
    let guards = Vec::from_iter(events.iter().map(|(_, (guard, _))| executor.term(*guard)));
    let exprs = &mut executor.exprs;
    let picks =
        Vec::from_iter((1..=events.len() as i64).map(|position| exprs.equals(pick, position)));
    // Where the input picks no enabled event, the first urgent one happens.
    let valid = Vec::from_iter(
        picks.iter().zip(&guards).map(|(&picked, &guard)| exprs.and([picked, guard])),
    );
    let mut is_taken = model.may_idle.map_or(ExprId::TRUE, |_| exprs.or(valid));
    for (((event, (_, body)), guard), mut picked) in events.into_iter().zip(guards).zip(picks) {
        if event.urgent {
            picked = exprs.implies(is_taken, picked);
            is_taken = exprs.or([is_taken, guard]);
        }
        arms.push((exprs.and([picked, guard]), &body[..]));
        fair_steps.extend(event.fair.then(|| exprs.implies(guard, picked)));
    }
    executor.one_of(&arms);
    fair_steps
}

fn least(model: &Model, exprs: &mut Exprs, var: VarId) -> ExprId {
    let domain = &model[var].domain;
    match model[var].role {
        Role::Param { .. } => exprs.var(var, domain.sort()),
        _ => exprs.value(domain.bounds().0, domain.sort()),
    }
}

fn needs_a_step_before(model: &Model, init: &Stages, obs_and_inf: &Stages) -> bool {
    let chooses = ops(init).chain(ops(obs_and_inf)).any(|op| op.contains(&Op::is_choice));
    let is_of_a_mind = |op: &Op| matches!(op, Op::Any(var, _) if model[*var].role != Role::World);
    let chooses_mind = ops(init).any(|op| op.contains(&is_of_a_mind));
    chooses_mind
        || chooses && model.questions.iter().any(|question| question.kind == QuestionKind::Reach)
}

impl System {
    pub fn of(model: &Model) -> Self {
        let (mut executor, [init, acting, obs, inf]) = Executor::new(model);
        let obs_and_inf = [obs, inf].concat();
        let (fault, started) = (executor.fault(), VarId(executor.assumed() as u32));
        let fair_steps = act(model, &mut executor, &acting);
        let mut acted = executor.values[..=started.index()].to_vec();
        let is_set_by_act =
            |var: VarId| matches!(model[var].role, Role::World) || model[var].next.is_some();
        let early = needs_a_step_before(model, &init, &obs_and_inf)
            || model.var_ids().any(|var| {
                !is_set_by_act(var) && acted[var.index()] != left(model, &mut executor.exprs, var)
            });

        executor.start(|exprs, var| least(model, exprs, var));
        for op in ops(&init) {
            match *op {
                Op::Any(var, _) if !early => {
                    executor.values[var.index()] = executor.exprs.var(var, model[var].domain.sort())
                }
                _ => executor.run([op]),
            }
        }
        let initial = executor.values.clone();
        let was_started =
            if early { executor.exprs.before(started, Domain::Bool.sort()) } else { ExprId::TRUE };
        for (acted, &initial) in acted.iter_mut().zip(&initial) {
            *acted = executor.exprs.if_else(was_started, *acted, initial);
        }

        executor.start(|exprs, var| {
            if is_set_by_act(var) {
                exprs.var(var, model[var].domain.sort())
            } else {
                acted[var.index()]
            }
        });
        executor.choices_are_inputs = false;
        executor.run(ops(&obs_and_inf));

        let Executor { mut exprs, choices, values: decided, .. } = executor;
        let looks_back = exprs.containing(|node, _| matches!(node, Expr::Before(_)));
        let mut derived = |next: ExprId, floor: ExprId, first_fault: ExprId| match looks_back
            [next.0 as usize]
            || first_fault != ExprId::FALSE
        {
            false => Kind::Defined(next),
            true if early => Kind::State { init: Some(floor), next: Some(next) },
            true => {
                let init = exprs.substitute(next, |exprs, leaf| {
                    if let Expr::Before(var) = exprs[leaf] { initial[var.index()] } else { leaf }
                });
                Kind::State {
                    init: Some(if first_fault == ExprId::FALSE {
                        init
                    } else {
                        exprs.or([first_fault, init])
                    }),
                    next: Some(next),
                }
            }
        };
        let faulted = derived(
            decided[fault],
            ExprId::FALSE,
            if early { ExprId::FALSE } else { initial[fault] },
        );
        let mut kinds: Vec<Kind> = model
            .var_ids()
            .map(|var| derived(decided[var.index()], ExprId::FALSE, ExprId::FALSE))
            .collect();
        for (var, kind) in model.var_ids().zip(&mut kinds) {
            let (floor, first) = (least(model, &mut exprs, var), initial[var.index()]);
            *kind = match (model[var].role, *kind) {
                (Role::Param { fixed: Some(_) }, _) => Kind::Unused,
                // NuSMV makes a constant of such a variable, and then refuses to assign to it.
                _ if model[var].domain.size() == 1 => {
                    Kind::Defined(exprs.int(model[var].domain.bounds().0))
                }
                (Role::Param { fixed: None }, _) => Kind::Frozen,
                _ if is_set_by_act(var) => {
                    let init = if early {
                        Some(floor)
                    } else {
                        (exprs[first] != Expr::Var(var)).then_some(first)
                    };
                    Kind::State { init, next: Some(acted[var.index()]) }
                }
                (_, Kind::State { next, .. }) if early => Kind::State { init: Some(floor), next },
                (_, kind) => kind,
            };
        }

        let index = |var: VarId| {
            model[var].indices.first().map(|index| index.value - index.domain.bounds().0)
        };
        let declared = |(var, kind): (VarId, Kind)| Symbol {
            name: model[var].name.clone(),
            domain: model[var].domain.clone(),
            kind,
            index: index(var),
        };
        let mut symbols: Vec<Symbol> = model.var_ids().zip(kinds).map(declared).collect();
        let flag = |name: &str, kind| Symbol {
            name: name.to_owned(),
            domain: Domain::Bool,
            kind,
            index: None,
        };
        let is_sound = matches!(faulted, Kind::Defined(ExprId::FALSE));
        symbols.push(flag("fault in this tick", if is_sound { Kind::Unused } else { faulted }));
        symbols.push(flag(
            "started",
            if early {
                Kind::State { init: Some(ExprId::FALSE), next: Some(ExprId::TRUE) }
            } else {
                Kind::Unused
            },
        ));
        symbols.resize_with(decided.len(), || flag("", Kind::Passing));
        symbols.extend(choices.into_iter().map(|choice| Symbol {
            kind: if choice.is_input {
                Kind::Input
            } else {
                Kind::State { init: None, next: None }
            },
            index: choice.near.and_then(index),
            name: choice.name,
            domain: choice.domain,
        }));

        let in_tick = if is_sound {
            ExprId::FALSE
        } else {
            exprs.before(VarId(fault as u32), Domain::Bool.sort())
        };
        let in_tick = exprs.and([was_started, in_tick]);
        let not_yet = exprs.not(was_started);
        Self {
            started: if early { exprs.var(started, Domain::Bool.sort()) } else { ExprId::TRUE },
            assumed: if early {
                exprs.implies(not_yet, initial[started.index()])
            } else {
                initial[started.index()]
            },
            fault: exprs.or([in_tick, acted[fault]]),
            exprs,
            symbols,
            fair_steps,
        }
    }
}
