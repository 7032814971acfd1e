//! The two models of a question of intention.
//!
//! In both, the actor decides at the start of `tick_checks`, which changes nothing because no agent's
//! decision reads another's. Under the alternatives it chooses freely, and so could profit by what
//! others have drawn; there the agents that are declared after it still decide after it. If anything
//! else reads its variables, its program still runs to keep them, and only its actions are replaced.

use std::sync::Arc;

use agentc_base::Span;
use agentc_markov::{Choices, Obstacle, Program, Task};
use agentc_report::intention::Discard;
use agentc_rules::{
    ActionId, ActorFault, AgentId, Arm, Block, Check, Expr, ExprId, Fault, FaultKind, Intention,
    Model, Phase, Question, Role, Sort, State, Statement, VarId,
};
use rustc_hash::FxHashSet;

use super::setback::Setback;
use crate::policy::actions::Table;
use crate::words::IntentionMistake;

pub struct Scene<'a> {
    pub intention: &'a Intention,
    /// Of the question's name, which also stands for the actor's free choice.
    pub span: Span,
    pub alternatives: Model,
    /// The actor makes its own decisions. Its expressions extend those of `alternatives`.
    pub own: Model,
    /// How many of the `tick_checks` of `own` are the actor's decision.
    decision: usize,
    pub runs_program: bool,
    /// Doing nothing and each action, with the condition under which it is an alternative.
    pub options: Vec<(Option<ActionId>, ExprId)>,
    checks: Vec<Check>,
    table: Option<&'a Table>,
    /// The variables that can matter when the actor is free.
    shared: FxHashSet<VarId>,
}

impl<'a> Scene<'a> {
    pub fn new(
        model: &Model,
        question: &Question,
        intention: &'a Intention,
        table: Option<&'a Table>,
    ) -> Self {
        let (actor, span) = (intention.actor, question.span);
        let mut alternatives = Model { questions: Vec::new(), ..model.clone() };
        let program = std::mem::take(&mut alternatives.agents[actor.0 as usize].decide);
        let is_original = |part: &Expr| matches!(part, Expr::Before(_));
        let mut checks = question.checks.clone();
        checks.retain(|check| !model.exprs.contains(check.holds, is_original));
        let options = options(&mut alternatives, intention);

        let asked = (checks.iter().map(|check| check.holds))
            .chain(options.iter().map(|option| option.1))
            .chain(intention.near.iter().map(|near| near.expr))
            .chain([intention.outcome]);
        let mut roots = exprs_of_tick(&alternatives);
        roots.extend(asked);
        let mut mind = FxHashSet::from_iter(Statement::written(&program));
        mind.retain(|&var| !matches!(model[var].role, Role::Performs(_)));
        let mut shared = read_by(&alternatives, roots.clone());
        let mind_is_read = !shared.is_disjoint(&mind);
        if mind_is_read {
            roots.extend(Statement::evaluated(&program));
            shared = read_by(&alternatives, roots);
        }

        let mut own = alternatives.clone();
        let needs_mind = |table: &Table| {
            let mut roots = table.keys(&mut own);
            roots.push(intention.score);
            mind_is_read || !read_by(&own, roots).is_disjoint(&mind)
        };
        let runs_program = table.is_none_or(needs_mind);
        let mut decision = if runs_program { program.clone() } else { Vec::new() };
        decision.extend(table.iter().flat_map(|table| table.decide(&mut own, actor, &options)));
        decision.push(among_alternatives(&mut own, intention, &options, span));
        own.tick_checks.splice(0..0, decision);
        let decision = own.tick_checks.len() - model.tick_checks.len();

        let mut choice = if mind_is_read { program } else { Vec::new() };
        choice.extend(model.perform_nothing(actor, span));
        let option = |&(action, open): &(Option<ActionId>, ExprId)| {
            Arm::plain(open, action.iter().map(|&it| model.perform(it, span)).collect(), span)
        };
        let otherwise = vec![require(ExprId::FALSE, ActorFault::NoAlternative, span)];
        choice.push(Statement::Choose {
            arms: options.iter().map(option).collect(),
            otherwise,
            span,
        });
        choice.extend(take_later_decisions(&mut alternatives, actor, &options));
        alternatives.tick_checks.splice(0..0, choice);

        Self {
            intention,
            span,
            alternatives,
            own,
            decision,
            runs_program,
            options,
            checks,
            table,
            shared,
        }
    }

    /// The actor's decision, and the checks that follow it.
    pub fn end_of_inf(&self) -> (&[Statement], &[Statement]) {
        self.own.tick_checks.split_at(self.decision)
    }

    /// The case with its least value for each param that only the actor's mind reads. Cases that
    /// are then equal have the same alternatives.
    pub fn world_of(&self, case: &[i64]) -> Vec<i64> {
        let value = |(param, &value): (VarId, &i64)| match self.shared.contains(&param) {
            true => value,
            false => *self.own[param].values().start(),
        };
        self.own.params().zip(case).map(value).collect()
    }

    /// The latches that neither model, nor `score`, can read.
    pub fn idle_latches(&self) -> Vec<VarId> {
        let mut roots = exprs_of_tick(&self.own);
        roots.push(self.intention.score);
        let read = read_by(&self.own, roots);
        let is_idle = |var: &VarId| !read.contains(var) && !self.shared.contains(var);
        self.own.var_ids().filter(|&var| self.own[var].next.is_some()).filter(is_idle).collect()
    }

    /// The runs of one of its models that come to the outcome.
    pub fn task<'t>(&'t self, model: &'t Model, case: &'t [i64]) -> Task<'t> {
        let choices = Choices::Only { free: self.span, checks: &self.checks };
        let (stay, goal) = (ExprId::TRUE, self.intention.outcome);
        Task { model, case, stay, goal, reward: None, choices, keep: &[] }
    }

    pub fn program(&self, model: &Model, case: &[i64]) -> Program {
        Program::new(&self.task(model, case))
    }

    pub fn explain(&self, obstacle: Obstacle, case: &[i64]) -> Setback {
        match obstacle {
            Obstacle::Stopped(stop) => stop.into(),
            Obstacle::Choice { span, place } => self.choice(span, &place.tick),
            Obstacle::Fault { fault, message, mut place } => {
                place.state[..case.len()].copy_from_slice(case);
                for &(var, value) in &place.tick {
                    if self.own.variables.get(var.index()).is_some_and(|v| v.role == Role::World) {
                        place.state[var.index()] = value;
                    }
                }
                self.fault(&message, fault.kind, fault.span, &place.tick, &place.state)
            }
        }
    }

    /// A choice that is not the actor's free one, in a tick that began with these values.
    pub fn choice(&self, span: Span, tick: &[(VarId, i64)]) -> Setback {
        Setback::error(
            IntentionMistake::OpenChoice { question: self.span, start: (&self.own, tick) }.at(span),
        )
    }

    pub fn fault(
        &self,
        message: &str,
        kind: FaultKind,
        span: Span,
        tick: &[(VarId, i64)],
        state: &State,
    ) -> Setback {
        let (actor, start) = (&self.own[self.intention.actor], (&self.own, tick));
        let allowed = self.intention.allowed.as_ref().map_or(self.span, |allowed| allowed.span);
        match (kind, self.table) {
            (FaultKind::Actor(ActorFault::HoleInPolicy), Some(table)) => {
                Setback::error(table.hole(&self.own, state))
            }
            (FaultKind::Actor(ActorFault::NoAlternative), _) => Setback::error(
                IntentionMistake::NoAlternative { actor: &actor.name, start }.at(allowed),
            ),
            (FaultKind::Actor(fault), table) => {
                let actions = actor.actions.iter().map(|&action| &self.own[action]);
                let done: Vec<_> =
                    actions.filter(|done| state[done.performs.index()] != 0).collect();
                let span = match fault {
                    ActorFault::SeveralActions => actor.span,
                    ActorFault::GuardIsFalse => done.first().map_or(actor.span, |done| done.span),
                    _ => allowed,
                };
                let error = IntentionMistake::NotAnAlternative { actor, done: &done, fault, start }
                    .at(span);
                Setback::error(match table {
                    Some(table) => table.at_row_for(error, &self.own, state),
                    None => error,
                })
            }
            _ => {
                let (question, actor) = (self.span, &actor.name);
                let error = IntentionMistake::Fault { fault: message, question, actor, start };
                Setback::discard(Discard::Faulty, error.at(span))
            }
        }
    }
}

/// Those of the agents after the actor, unless `allowed` needs them made first.
fn take_later_decisions(
    model: &mut Model,
    actor: AgentId,
    options: &[(Option<ActionId>, ExprId)],
) -> Block {
    let read = model.exprs.variables(options.iter().map(|option| option.1));
    let needed: FxHashSet<AgentId> = read.into_iter().filter_map(|var| model[var].agent).collect();
    let later = (0..).map(AgentId).zip(&mut model.agents).skip(actor.index() + 1);
    later
        .filter(|(id, _)| !needed.contains(id))
        .flat_map(|(_, agent)| std::mem::take(&mut agent.decide))
        .collect()
}

fn options(model: &mut Model, intention: &Intention) -> Vec<(Option<ActionId>, ExprId)> {
    let allowed = intention.allowed.as_ref().map_or(ExprId::TRUE, |allowed| allowed.expr);
    let Model { exprs, variables, actions, agents, .. } = model;
    let own = &agents[intention.actor.0 as usize].actions;
    let option = |chosen: Option<ActionId>| {
        let allowed =
            exprs.replace_variables(allowed, |exprs, var| match variables[var.index()].role {
                Role::Performs(action) if actions[action.index()].agent == intention.actor => {
                    Some(exprs.truth(chosen == Some(action)))
                }
                _ => None,
            });
        let guard = chosen.map(|action| actions[action.index()].guard);
        (chosen, exprs.and(guard.into_iter().chain([allowed])))
    };
    [None].into_iter().chain(own.iter().copied().map(Some)).map(option).collect()
}

/// A fault unless what the actor has just decided is one of the options.
fn among_alternatives(
    model: &mut Model,
    intention: &Intention,
    options: &[(Option<ActionId>, ExprId)],
    span: Span,
) -> Statement {
    let (mut done, mut enabled) = (Vec::new(), Vec::new());
    for action in options.iter().filter_map(|option| option.0) {
        let (performs, guard) = (model[action].performs, model[action].guard);
        let performs = model.exprs.var(performs, Sort::Bool);
        done.push(performs);
        enabled.push(model.exprs.implies(performs, guard));
    }
    let exprs = &mut model.exprs;
    let (count, one) = (exprs.sum(done), exprs.int(1));
    let allowed = intention.allowed.as_ref().map_or(ExprId::TRUE, |allowed| allowed.expr);
    let conditions = [exprs.at_most(count, one), exprs.and(enabled), allowed];
    let some_option = exprs.or(options.iter().map(|option| option.1));
    let reasons = conditions.iter().zip([
        ActorFault::SeveralActions,
        ActorFault::GuardIsFalse,
        ActorFault::NotAllowed,
    ]);
    let mut faults = vec![require(some_option, ActorFault::NoAlternative, span)];
    faults.extend(reasons.map(|(&holds, fault)| require(holds, fault, span)));
    Statement::If {
        arms: vec![Arm::plain(exprs.and(conditions), Vec::new(), span)],
        otherwise: faults,
    }
}

pub fn require(holds: ExprId, fault: ActorFault, span: Span) -> Statement {
    let kind = FaultKind::Actor(fault);
    let fault = Arc::new(Fault { message: String::new(), offender: None, kind, span });
    Statement::Require(Check { holds, fault })
}

/// What the rules evaluate after `init`. An event that is not urgent would be a choice, so its body never runs.
pub fn exprs_of_tick(model: &Model) -> Vec<ExprId> {
    let urgent = model.events.iter().filter(|event| event.urgent).map(|event| &event.body[..]);
    let stages = Phase::LATER_TICK.into_iter().flat_map(|phase| phase.stages(model));
    let blocks = stages.filter_map(|stage| stage.block(model)).chain(urgent);
    model
        .events
        .iter()
        .map(|event| event.guard)
        .chain(blocks.flat_map(Statement::evaluated))
        .collect()
}

fn read_by(model: &Model, roots: Vec<ExprId>) -> FxHashSet<VarId> {
    model.read_by(roots).into_iter().collect()
}
