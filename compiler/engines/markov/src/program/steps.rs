//! The rules of one case as a single sequence of operations.
//!
//! Variables, their values `before`, and locals all become slots, which an expression reads as
//! `Var`. A variable's slot has the variable's own number. Unlike a flat `Program`, this keeps each
//! local in a slot, since running code gains by working a value out once.

use agentc_base::Span;
use agentc_flat::{
    Branch, Ending, Op, Requirement, Takes, Terms, VarSet, sections, slice, specialise,
};
use agentc_rules::{
    Check, Expr, ExprId, Exprs, Model, Phase, Reward, Role, Sort, Stage, Statement, VarId,
};
use rustc_hash::FxHashMap;

use super::{Choices, Task};

pub type Slot = VarId;

pub struct Process {
    pub terms: Terms,
    pub sorts: Vec<Sort>,
    /// Each variable's value before `init`.
    pub start: Vec<i64>,
    pub keep: Vec<VarId>,
    /// The slot for what a tick earns, and for a late reward the one that is false in tick 0.
    pub earned: Option<Slot>,
    pub started: Option<Slot>,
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
        let mut builder = Builder {
            task,
            model,
            exprs: model.exprs.clone(),
            sorts,
            earned: None,
            started: None,
            done: FxHashMap::default(),
        };
        let mut init = Vec::new();
        if let Choices::All = task.choices {
            builder.phases(&[Phase::Init], &mut init);
        }
        let tick = builder.tick();
        let Builder { exprs, sorts, earned, started, .. } = builder;
        let mut terms = Terms::new(exprs);
        let case: Vec<_> = (0..sorts.len()).map(|slot| task.case.get(slot).copied()).collect();
        let [init, tick] = [init, tick].map(|ops| specialise(&mut terms, &ops, case.clone()));
        Self { terms, sorts, start, keep: task.keep.to_vec(), earned, started, init, tick }
    }

    /// Removes what cannot affect the question in this tick or a later one.
    pub fn slice(&mut self) -> Liveness {
        let mut at_start = VarSet::new(self.sorts.len(), self.keep.iter().copied());
        loop {
            let mut wanted = at_start.clone();
            wanted.extend(self.earned);
            let tick = slice(&mut self.terms, &self.tick, &wanted);
            // No local outlasts its phase, even where the branches that set and read it hide that.
            let variables = tick
                .live
                .iter()
                .filter(|&slot| slot.index() < 2 * self.start.len() || Some(slot) == self.started);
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
    sorts: Vec<Sort>,
    earned: Option<Slot>,
    started: Option<Slot>,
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
        let (mut at_latches, mut at_end) = (Vec::new(), Vec::new());
        if let Some(reward) = task.reward {
            let roots = reward.checks.iter().map(|check| check.holds).chain([reward.value]);
            let now = |id| if let Expr::Var(var) = self.model.exprs[id] { Some(var) } else { None };
            let read = Vec::from_iter(self.model.exprs.closure(roots).into_iter().filter_map(now));
            let earning = self.earn(reward);
            if read.iter().all(|var| var.index() < task.case.len()) {
                at_latches = earning;
            } else if read.iter().all(|&var| self.is_written_by_act(var)) {
                at_end = earning;
            } else {
                let (started, has_started) = self.fresh(Sort::Bool);
                late.push(Op::Branch(Branch {
                    takes: Takes::First,
                    arms: vec![(has_started, earning)],
                    otherwise: Vec::new(),
                }));
                (self.started, at_end) = (Some(started), vec![Op::Assign(started, ExprId::TRUE)]);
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
        self.store_latches(&mut ops);
        ops.append(&mut at_latches);
        self.phases(&[Phase::Act], &mut ops);
        ops.append(&mut at_end);
        ops
    }

    fn is_settled_by_act(&self, expr: ExprId) -> bool {
        self.model.exprs.variables([expr]).into_iter().all(|var| self.is_written_by_act(var))
    }

    /// Or never written.
    fn is_written_by_act(&self, var: VarId) -> bool {
        self.model[var].next.is_some()
            || matches!(self.model[var].role, Role::World | Role::Happens | Role::Param { .. })
    }

    fn fresh(&mut self, sort: Sort) -> (Slot, ExprId) {
        self.sorts.push(sort);
        let slot = VarId(self.sorts.len() as u32 - 1);
        (slot, self.exprs.var(slot, sort))
    }

    fn earn(&mut self, reward: &Reward) -> Vec<Op> {
        let mut ops = Vec::new();
        for check in &reward.checks {
            let requirement = self.requirement(check);
            let holds = self.hoist(requirement.holds, &mut ops, &mut FxHashMap::default());
            ops.push(Op::Require(Requirement { holds, ..requirement }));
        }
        let value = self.expr(reward.value);
        let value = self.hoist(value, &mut ops, &mut FxHashMap::default());
        let (earned, _) = self.fresh(self.exprs.sort(value));
        self.earned = Some(earned);
        ops.push(Op::Assign(earned, value));
        ops
    }

    /// Gives a slot to each condition on whole numbers that selects among fractions. An oracle then reads
    /// those few truth values, and not all that the conditions read.
    fn hoist(
        &mut self,
        root: ExprId,
        ops: &mut Vec<Op>,
        slots: &mut FxHashMap<ExprId, ExprId>,
    ) -> ExprId {
        for id in self.exprs.closure([root]) {
            if let (&Expr::If(condition, ..), Sort::Real) = (&self.exprs[id], self.exprs.sort(id))
                && !slots.contains_key(&condition)
                && !matches!(self.exprs[condition], Expr::Var(_))
            {
                let (slot, read) = self.fresh(Sort::Bool);
                ops.push(Op::Assign(slot, condition));
                slots.insert(condition, read);
            }
        }
        if slots.is_empty() {
            root
        } else {
            self.exprs.rewrite(root, |_, id| slots.get(&id).copied())
        }
    }

    fn phases(&mut self, phases: &[Phase], ops: &mut Vec<Op>) {
        for section in sections(self.model, phases) {
            match (section.stage, self.task.choices) {
                // Each event that may wait is a choice of its own, so that the obstacle names it.
                (Stage::Event, Choices::Only { .. }) => {
                    for event in self.model.events.iter().filter(|event| !event.urgent) {
                        ops.push(obstacle(self.expr(event.guard), event.span));
                    }
                    ops.extend(self.block(if self.model.may_idle.is_some() {
                        &section.block
                    } else {
                        &[]
                    }));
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
                Statement::Random { .. } => {
                    let mut draw = self.branch(Takes::Weighted, statement);
                    // A graph that is to be weighed again needs its conditions among the weights.
                    if let (Op::Branch(branch), Choices::All) = (&mut draw, self.task.choices) {
                        let slots = &mut FxHashMap::default();
                        branch
                            .arms
                            .iter_mut()
                            .for_each(|(weight, _)| *weight = self.hoist(*weight, &mut ops, slots));
                    }
                    ops.push(draw);
                }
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
            ops.push(Op::Require(self.requirement(check)));
        }
    }

    fn requirement(&mut self, check: &Check) -> Requirement {
        let offender = check.fault.offender.as_ref().map(|offender| self.expr(offender.value));
        Requirement {
            holds: self.expr(check.holds),
            offender,
            ending: Ending::Fault(check.fault.clone()),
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
