//! The rules as a transition system with one step for each tick.
//!
//! `act` gives the world's next values. What `obs` and `inf` then work out from those alone is a
//! definition and costs no state; the choices that they make are free variables of the tick.
//!
//! SMV asks each question of every initial state, but a `reach` needs only one. Where that matters,
//! where tick 0 overwrites a value that it chose, or where `act` changes what `obs` and `inf` go on
//! from, runs begin one step before tick 0.

use agentc_flat::sections;
use agentc_rules::{
    Domain, Expr, ExprId, Exprs, Model, Phase, QuestionKind, Role, Stage, Statement, VarId,
};

use super::execute::Executor;

pub(super) struct Symbol {
    pub name: String,
    pub domain: Domain,
    pub kind: Kind,
    /// The first index of its array or agent.
    pub index: Option<i64>,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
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
fn act(model: &Model, executor: &mut Executor<'_>) -> Vec<ExprId> {
    executor.start(|exprs, var| left(model, exprs, var));
    let mut fair_steps = Vec::new();
    for section in sections(model, &[Phase::Act]) {
        match section.stage {
            Stage::Latches => {
                let next = |var: VarId| Some((var, executor.term(model[var].next?)));
                let stored: Vec<_> = model.var_ids().filter_map(next).collect();
                stored.into_iter().for_each(|(var, value)| executor.values[var.index()] = value);
            }
            Stage::Event => fair_steps = event(model, executor),
            _ => executor.run(&section.block),
        }
    }
    fair_steps
}

/// The choice of an event is an input with the events' names. Gives the fair events' conditions.
fn event(model: &Model, executor: &mut Executor<'_>) -> Vec<ExprId> {
    let events: Vec<_> = model.events.iter().filter(|event| event.guard != ExprId::FALSE).collect();
    let names = std::iter::once("no event".to_owned())
        .chain(events.iter().map(|event| format!("event {}", event.name)));
    let pick = executor.choose("event".to_owned(), Domain::Enum(names.collect()), None);
    let (mut arms, mut fair_steps) = (Vec::new(), Vec::new());
    let guards = Vec::from_iter(events.iter().map(|event| executor.term(event.guard)));
    let exprs = &mut executor.exprs;
    let picks =
        Vec::from_iter((1..=events.len() as i64).map(|position| exprs.equals(pick, position)));
    // Where the input picks no enabled event, the first urgent one happens.
    let valid = Vec::from_iter(
        picks.iter().zip(&guards).map(|(&picked, &guard)| exprs.and([picked, guard])),
    );
    let mut is_taken = model.may_idle.map_or(ExprId::TRUE, |_| exprs.or(valid));
    for ((event, guard), mut picked) in events.into_iter().zip(guards).zip(picks) {
        if event.urgent {
            picked = exprs.implies(is_taken, picked);
            is_taken = exprs.or([is_taken, guard]);
        }
        arms.push((exprs.and([picked, guard]), &event.body[..]));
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

fn needs_a_step_before(model: &Model) -> bool {
    let (mut chooses, mut chooses_mind) = (false, false);
    for section in sections(model, &Phase::FIRST_TICK) {
        Statement::walk(&section.block, &mut |statement| {
            chooses |= matches!(
                statement,
                Statement::Any { .. } | Statement::Choose { .. } | Statement::Random { .. }
            );
        });
    }
    Statement::walk(&model.init, &mut |statement| {
        chooses_mind |=
            matches!(statement, Statement::Any { var, .. } if model[*var].role != Role::World);
    });
    chooses_mind
        || chooses && model.questions.iter().any(|question| question.kind == QuestionKind::Reach)
}

impl System {
    pub fn of(model: &Model) -> Self {
        let mut executor = Executor::new(model);
        let (fault, started) = (executor.fault(), VarId(executor.assumed() as u32));
        let fair_steps = act(model, &mut executor);
        let mut acted = executor.values.clone();
        let is_set_by_act =
            |var: VarId| matches!(model[var].role, Role::World) || model[var].next.is_some();
        let early = needs_a_step_before(model)
            || model.var_ids().any(|var| {
                !is_set_by_act(var) && acted[var.index()] != left(model, &mut executor.exprs, var)
            });

        executor.start(|exprs, var| least(model, exprs, var));
        for statement in &model.init {
            match *statement {
                Statement::Any { var, .. } if !early => {
                    executor.values[var.index()] = executor.exprs.var(var, model[var].domain.sort())
                }
                _ => executor.run(std::slice::from_ref(statement)),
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
        sections(model, &[Phase::Obs, Phase::Inf]).iter().for_each(|it| executor.run(&it.block));

        let Executor { mut exprs, choices, values: decided, .. } = executor;
        let looks_back = looks_back(&exprs);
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

/// For each term, whether it reads the tick that is left.
fn looks_back(exprs: &Exprs) -> Vec<bool> {
    let mut all: Vec<bool> = Vec::with_capacity(exprs.count());
    for id in (0..exprs.count() as u32).map(ExprId) {
        let mut looks = matches!(exprs[id], Expr::Before(_));
        exprs[id].for_each_operand(|operand| looks |= all[operand.0 as usize]);
        all.push(looks);
    }
    all
}
