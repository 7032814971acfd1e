//! The rules of one case as a single sequence of operations.
//!
//! Variables, their values `before`, and locals all become slots, which an expression reads as
//! `Var`. A variable's slot has the variable's own number. Unlike a flat `Program`, this keeps each
//! local in a slot, since running code gains by working a value out once.

use agentc_base::Span;
use agentc_flat::{
    Branch, Ending, Op, Requirement, Takes, Terms, VarSet, sections, slice, specialise,
};
use agentc_rules::{Check, Expr, ExprId, Exprs, Model, Phase, Role, Sort, Stage, Statement, VarId};
use rustc_hash::FxHashMap;

use super::{Choices, Task};

pub type Slot = VarId;

pub struct Process {
    pub terms: Terms,
    pub sorts: Vec<Sort>,
    /// Each variable's value before `init`.
    pub start: Vec<i64>,
    pub keep: Vec<VarId>,
    pub init: Vec<Op>,
    pub tick: Vec<Op>,
}

/// The slots whose values can still matter.
pub struct Liveness {
    pub at_start: VarSet,
    /// At each choice of the tick, from the last written to the first.
    pub at_choices: Vec<VarSet>,
}

impl Process {
    pub fn new(task: &Task<'_>) -> Self {
        let model = task.model;
        let variables = model.variables.iter().map(|variable| variable.domain.sort());
        let locals = model.locals.iter().map(|local| local.sort);
        let sorts: Vec<Sort> = variables.clone().chain(variables).chain(locals).collect();
        let mut start: Vec<i64> = model.variables.iter().map(|v| *v.values().start()).collect();
        start[..task.case.len()].copy_from_slice(task.case);
        let mut builder =
            Builder { task, model, exprs: model.exprs.clone(), done: FxHashMap::default() };
        let mut init = Vec::new();
        if let Choices::All = task.choices {
            builder.phases(&[Phase::Init], &mut init);
        }
        let tick = builder.tick();
        let mut terms = Terms::new(builder.exprs);
        let case: Vec<_> = (0..sorts.len()).map(|slot| task.case.get(slot).copied()).collect();
        let [init, tick] = [init, tick].map(|ops| specialise(&mut terms, &ops, case.clone()));
        Self { terms, sorts, start, keep: task.keep.to_vec(), init, tick }
    }

    /// Removes what cannot affect the question in this tick or a later one.
    pub fn slice(&mut self) -> Liveness {
        let mut at_start = VarSet::new(self.sorts.len(), self.keep.iter().copied());
        loop {
            let tick = slice(&mut self.terms, &self.tick, &at_start);
            // No local outlasts its phase, even where the branches that set and read it hide that.
            let variables = tick.live.iter().filter(|slot| slot.index() < self.start.len());
            if variables.filter(|&var| at_start.insert(var)).count() == 0 {
                self.init = slice(&mut self.terms, &self.init, &at_start).ops;
                self.tick = tick.ops;
                return Liveness { at_start, at_choices: tick.at_choices };
            }
        }
    }
}

struct Builder<'a> {
    task: &'a Task<'a>,
    model: &'a Model,
    exprs: Exprs,
    done: FxHashMap<ExprId, ExprId>,
}

impl Builder<'_> {
    fn tick(&mut self) -> Vec<Op> {
        let task = self.task;
        // What no decision can change is tested first, so that a settled tick needs no decision.
        let (mut ops, mut late) = (Vec::new(), Vec::new());
        if let Choices::Only { checks, .. } = task.choices {
            for check in checks {
                let early = self.is_settled_by_act(check.holds);
                self.require(check, if early { &mut ops } else { &mut late });
            }
        }
        let (goal, stay) = (self.expr(task.goal), self.expr(task.stay));
        let exits =
            [(task.goal, self.exprs.not(goal), Ending::Goal), (task.stay, stay, Ending::Miss)];
        for (asked, holds, ending) in exits {
            let early = late.is_empty() && self.is_settled_by_act(asked);
            let exit = Op::Require(Requirement { holds, offender: None, ending });
            if early { &mut ops } else { &mut late }.push(exit);
        }
        self.phases(&[Phase::Obs, Phase::Inf], &mut ops);
        ops.append(&mut late);
        self.phases(&[Phase::Act], &mut ops);
        ops
    }

    fn is_settled_by_act(&self, expr: ExprId) -> bool {
        self.model.exprs.variables([expr]).into_iter().all(|var| {
            let variable = &self.model[var];
            variable.next.is_some() || matches!(variable.role, Role::World | Role::Param { .. })
        })
    }

    fn phases(&mut self, phases: &[Phase], ops: &mut Vec<Op>) {
        for section in sections(self.model, phases) {
            match (section.stage, self.task.choices) {
                (Stage::Latches, _) => self.store_latches(ops),
                // Each event is a choice of its own, so that the obstacle names it.
                (Stage::Event, Choices::Only { .. }) => {
                    for event in &self.model.events {
                        ops.push(obstacle(self.expr(event.guard), event.span));
                    }
                }
                _ => ops.extend(self.block(&section.block)),
            }
        }
    }

    fn store_latches(&mut self, ops: &mut Vec<Op>) {
        let (model, count) = (self.model, self.model.variables.len() as u32);
        for var in model.var_ids().skip(self.task.case.len()) {
            ops.push(Op::Assign(
                VarId(count + var.0),
                self.exprs.var(var, model[var].domain.sort()),
            ));
        }
        for var in model.var_ids() {
            let Some(next) = model[var].next else { continue };
            let next = self.exprs.substitute(next, |exprs, leaf| match exprs[leaf] {
                Expr::Var(read) if model[read].next.is_some() => {
                    exprs.var(VarId(count + read.0), exprs.sort(leaf))
                }
                _ => leaf,
            });
            ops.push(Op::Assign(var, next));
        }
    }

    fn block(&mut self, block: &[Statement]) -> Vec<Op> {
        let (locals, mut ops) = (2 * self.model.variables.len() as u32, Vec::new());
        for statement in block {
            match *statement {
                Statement::Assign { var, value, .. } => ops.push(Op::Assign(var, self.expr(value))),
                Statement::Let { local, value } => {
                    ops.push(Op::Assign(VarId(locals + local.0), self.expr(value)));
                }
                Statement::Any { var, span } if self.is_forbidden(span) => {
                    let domain = &self.model[var].domain;
                    ops.push(obstacle(self.exprs.truth(domain.size() > 1), span));
                    ops.push(Op::Assign(var, self.exprs.value(domain.bounds().0, domain.sort())));
                }
                Statement::Any { var, .. } => ops.push(Op::Any(var)),
                Statement::If { .. } => ops.push(self.branch(Takes::First, statement)),
                Statement::Choose { span, .. } => {
                    let takes =
                        if self.is_forbidden(span) { Takes::Only(span) } else { Takes::Any };
                    ops.push(self.branch(takes, statement));
                }
                Statement::Random { .. } => ops.push(self.branch(Takes::Weighted, statement)),
                Statement::Require(ref check) => self.require(check, &mut ops),
                Statement::Assume(holds) => ops.push(Op::Assume(self.expr(holds))),
                Statement::Note(_) => {}
            }
        }
        ops
    }

    fn branch(&mut self, takes: Takes, statement: &Statement) -> Op {
        let (arms, otherwise) = statement.branches();
        let arms = arms.iter().map(|arm| (self.expr(arm.guard), self.block(&arm.body))).collect();
        Op::Branch(Branch { takes, arms, otherwise: self.block(otherwise) })
    }

    fn require(&mut self, check: &Check, ops: &mut Vec<Op>) {
        if let Choices::Only { .. } = self.task.choices {
            ops.push(Op::Require(Requirement {
                holds: self.expr(check.holds),
                offender: check.fault.offender.as_ref().map(|offender| self.expr(offender.value)),
                ending: Ending::Fault(check.fault.clone()),
            }));
        }
    }

    fn is_forbidden(&self, span: Span) -> bool {
        matches!(self.task.choices, Choices::Only { free, .. } if free != span)
    }

    fn expr(&mut self, id: ExprId) -> ExprId {
        let (params, count) = (self.task.case.len(), self.model.variables.len() as u32);
        let slot = |exprs: &mut Exprs, leaf: ExprId| match exprs[leaf] {
            Expr::Before(var) if var.index() < params => exprs.var(var, exprs.sort(leaf)),
            Expr::Before(var) => exprs.var(VarId(count + var.0), exprs.sort(leaf)),
            Expr::Local(local) => exprs.var(VarId(2 * count + local.0), exprs.sort(leaf)),
            _ => leaf,
        };
        *self.done.entry(id).or_insert_with(|| self.exprs.substitute(id, slot))
    }
}

/// A forbidden choice that has two options where the condition holds.
fn obstacle(condition: ExprId, span: Span) -> Op {
    let arms = vec![(ExprId::TRUE, Vec::new()), (condition, Vec::new())];
    Op::Branch(Branch { takes: Takes::Only(span), arms, otherwise: Vec::new() })
}

/// The checks of faults with which the operations begin, and the `random` that follows them at once.
pub fn checked_draw(ops: &[Op]) -> Option<(Vec<Requirement>, &Branch)> {
    let checks = ops.iter().map_while(|op| match op {
        Op::Require(check @ Requirement { ending: Ending::Fault(_), .. }) => Some(check),
        _ => None,
    });
    let Op::Branch(branch) = ops.get(checks.clone().count())? else { return None };
    (branch.takes == Takes::Weighted).then(|| (checks.cloned().collect(), branch))
}
