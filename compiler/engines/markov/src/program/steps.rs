//! The rules of one case as a single sequence of steps.
//!
//! Variables, their values `before`, and locals all become slots, which an expression reads as
//! `Var`. A variable's slot has the variable's own number.

use std::sync::Arc;

use agentc_base::Span;
use agentc_rules::{Arm, Check, Expr, ExprId, Exprs, Fault, Model, Role, Sort, Statement, VarId};
use rustc_hash::FxHashMap;

use super::{Choices, End, Task};

pub type Slot = VarId;

pub struct Process {
    pub exprs: Exprs,
    pub sorts: Vec<Sort>,
    /// Each variable's value before `init`.
    pub start: Vec<i64>,
    pub keep: Vec<VarId>,
    pub init: Vec<Step>,
    pub tick: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Set(Slot, ExprId),
    /// With the span of a choice that is forbidden.
    Any(Slot, Option<Span>),
    Branch(Branch),
    Require(Requirement),
    /// Ends the run if the condition holds.
    Exit(ExprId, End),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub kind: Kind,
    pub arms: Vec<(ExprId, Vec<Step>)>,
    pub otherwise: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    If,
    /// With the span of a choice that is forbidden.
    Choose(Option<Span>),
    /// With what must hold of the weights.
    Random(Vec<Requirement>),
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub holds: ExprId,
    /// The fault's own, over slots.
    pub offender: Option<ExprId>,
    pub fault: Arc<Fault>,
}

impl PartialEq for Requirement {
    fn eq(&self, other: &Self) -> bool {
        (self.holds, self.fault.span) == (other.holds, other.fault.span)
    }
}

impl Requirement {
    pub fn exprs(&self) -> impl Iterator<Item = ExprId> + use<> {
        std::iter::once(self.holds).chain(self.offender)
    }
}

impl Branch {
    pub fn bodies(&mut self) -> impl Iterator<Item = &mut Vec<Step>> {
        self.arms.iter_mut().map(|(_, body)| body).chain([&mut self.otherwise])
    }

    /// Those that it evaluates itself.
    pub fn exprs(&self) -> impl Iterator<Item = ExprId> {
        let checks = if let Kind::Random(checks) = &self.kind { &checks[..] } else { &[] };
        self.arms.iter().map(|(guard, _)| *guard).chain(checks.iter().flat_map(Requirement::exprs))
    }
}

impl Process {
    pub fn new(task: &Task<'_>) -> Self {
        let model = task.model;
        let variables = model.variables.iter().map(|variable| variable.domain.sort());
        let locals = model.locals.iter().map(|local| local.sort);
        let mut start: Vec<i64> = model.variables.iter().map(|v| *v.values().start()).collect();
        start[..task.case.len()].copy_from_slice(task.case);
        let mut builder = Builder {
            task,
            model,
            exprs: model.exprs.clone(),
            sorts: variables.clone().chain(variables).chain(locals).collect(),
            done: FxHashMap::default(),
        };
        let init = match task.choices {
            Choices::All => builder.block(&model.init),
            Choices::Only { .. } => Vec::new(),
        };
        let tick = builder.tick();
        let keep = task.keep.to_vec();
        Self { exprs: builder.exprs, sorts: builder.sorts, start, keep, init, tick }
    }
}

struct Builder<'a> {
    task: &'a Task<'a>,
    model: &'a Model,
    exprs: Exprs,
    sorts: Vec<Sort>,
    done: FxHashMap<ExprId, ExprId>,
}

impl Builder<'_> {
    fn tick(&mut self) -> Vec<Step> {
        let (model, task) = (self.model, self.task);
        // What no decision can change is tested first, so that a settled tick needs no decision.
        let (mut steps, mut late) = (Vec::new(), Vec::new());
        if let Choices::Only { checks, .. } = task.choices {
            for check in checks {
                let early = self.is_settled_by_act(check.holds);
                self.require(check, if early { &mut steps } else { &mut late });
            }
        }
        let (goal, stay) = (self.expr(task.goal), self.expr(task.stay));
        let early = late.is_empty() && self.is_settled_by_act(task.goal);
        if early { &mut steps } else { &mut late }.push(Step::Exit(goal, End::Goal));
        let early = early && self.is_settled_by_act(task.stay);
        if early { &mut steps } else { &mut late }
            .push(Step::Exit(self.exprs.not(stay), End::Miss));

        self.extend(&model.obs, &mut steps);
        model.agents.iter().for_each(|agent| self.extend(&agent.decide, &mut steps));
        self.extend(&model.tick_checks, &mut steps);
        steps.append(&mut late);
        self.store_latches(&mut steps);
        model.actions.iter().for_each(|action| self.extend(&action.effect, &mut steps));
        self.events(&mut steps);
        self.extend(&model.every_tick, &mut steps);
        steps
    }

    fn is_settled_by_act(&self, expr: ExprId) -> bool {
        self.model.exprs.variables([expr]).into_iter().all(|var| {
            let variable = &self.model[var];
            variable.next.is_some() || matches!(variable.role, Role::World | Role::Param { .. })
        })
    }

    fn store_latches(&mut self, steps: &mut Vec<Step>) {
        let count = self.model.variables.len() as u32;
        for var in self.model.var_ids().skip(self.task.case.len()) {
            let now = self.exprs.var(var, self.sorts[var.index()]);
            steps.push(Step::Set(VarId(count + var.0), now));
        }
        for var in self.model.var_ids() {
            let Some(next) = self.model[var].next else { continue };
            let next = self.exprs.substitute(next, |exprs, leaf| match exprs[leaf] {
                Expr::Var(read) if self.model[read].next.is_some() => {
                    exprs.before(read, exprs.sort(leaf))
                }
                _ => leaf,
            });
            steps.push(Step::Set(var, self.expr(next)));
        }
    }

    fn events(&mut self, steps: &mut Vec<Step>) {
        let model = self.model;
        self.extend(&model.event_checks, steps);
        // Each event is a choice of its own where choices are forbidden, so that the obstacle names it.
        if let Choices::Only { .. } = self.task.choices {
            for event in &model.events {
                let arms = vec![(ExprId::TRUE, Vec::new()), (self.expr(event.guard), Vec::new())];
                let kind = Kind::Choose(Some(event.span));
                steps.push(Step::Branch(Branch { kind, arms, otherwise: Vec::new() }));
            }
        } else {
            let mut arms = vec![(ExprId::TRUE, Vec::new())];
            for event in &model.events {
                arms.push((self.expr(event.guard), self.block(&event.body)));
            }
            let kind = Kind::Choose(None);
            steps.push(Step::Branch(Branch { kind, arms, otherwise: Vec::new() }));
        }
    }

    fn block(&mut self, block: &[Statement]) -> Vec<Step> {
        let mut steps = Vec::new();
        self.extend(block, &mut steps);
        steps
    }

    fn extend(&mut self, block: &[Statement], steps: &mut Vec<Step>) {
        let locals = 2 * self.model.variables.len() as u32;
        for statement in block {
            match statement {
                Statement::Assign { var, value, .. } => {
                    steps.push(Step::Set(*var, self.expr(*value)));
                }
                Statement::Let { local, value } => {
                    steps.push(Step::Set(VarId(locals + local.0), self.expr(*value)));
                }
                Statement::Any { var, span } => steps.push(Step::Any(*var, self.forbidden(*span))),
                Statement::If { arms, otherwise } => self.branch(Kind::If, arms, otherwise, steps),
                Statement::Choose { arms, otherwise, span } => {
                    self.branch(Kind::Choose(self.forbidden(*span)), arms, otherwise, steps);
                }
                Statement::Random { arms, .. } => {
                    self.branch(Kind::Random(Vec::new()), arms, &[], steps);
                }
                Statement::Require(check) => self.require(check, steps),
                Statement::Assume(holds) => {
                    let holds = self.expr(*holds);
                    steps.push(Step::Exit(self.exprs.not(holds), End::Excluded));
                }
                Statement::Note(_) => {}
            }
        }
    }

    fn branch(&mut self, kind: Kind, arms: &[Arm], otherwise: &[Statement], steps: &mut Vec<Step>) {
        let (mut kept, mut otherwise) = (Vec::new(), otherwise);
        for arm in arms {
            let guard = self.expr(arm.guard);
            if guard == ExprId::TRUE && kind == Kind::If {
                otherwise = &arm.body;
                break;
            }
            if self.exprs.as_int(guard) != Some(0) {
                kept.push((guard, self.block(&arm.body)));
            }
        }
        if kept.is_empty() {
            return self.extend(otherwise, steps);
        }
        steps.push(Step::Branch(Branch { kind, arms: kept, otherwise: self.block(otherwise) }));
    }

    fn require(&mut self, check: &Check, steps: &mut Vec<Step>) {
        if let Choices::Only { .. } = self.task.choices
            && self.expr(check.holds) != ExprId::TRUE
        {
            steps.push(Step::Require(Requirement {
                holds: self.expr(check.holds),
                offender: check.fault.offender.as_ref().map(|offender| self.expr(offender.value)),
                fault: check.fault.clone(),
            }));
        }
    }

    fn forbidden(&self, span: Span) -> Option<Span> {
        matches!(self.task.choices, Choices::Only { free, .. } if free != span).then_some(span)
    }

    fn expr(&mut self, id: ExprId) -> ExprId {
        if let Some(&done) = self.done.get(&id) {
            return done;
        }
        let (case, count) = (self.task.case, self.model.variables.len() as u32);
        let done = self.exprs.substitute(id, |exprs, leaf| {
            let sort = exprs.sort(leaf);
            match exprs[leaf] {
                Expr::Var(var) | Expr::Before(var) if var.index() < case.len() => {
                    exprs.value(case[var.index()], sort)
                }
                Expr::Before(var) => exprs.var(VarId(count + var.0), sort),
                Expr::Local(local) => exprs.var(VarId(2 * count + local.0), sort),
                _ => leaf,
            }
        });
        self.done.insert(id, done);
        done
    }
}
