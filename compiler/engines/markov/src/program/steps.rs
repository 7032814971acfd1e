//! The rules of one case as a single sequence of operations, with the exits and the reward of a question.

use agentc_base::Span;
use agentc_flat::{
    Branch, Ending, Holds, Op, Requirement, Site, Slotted, Takes, Terms, Translate, VarSet, slice,
    specialise,
};
use agentc_rules::{Expr, ExprId, Machine, Model, Phase, Reward, Role, Sort, Stage, VarId};
use rustc_hash::FxHashMap;

use super::{Choices, Task};

pub type Slot = VarId;

pub struct Process {
    pub terms: Terms,
    holds: Vec<Holds>,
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
        let start = Machine::new(model, task.case).state;
        let mut builder = Builder {
            task,
            model,
            rules: Slotted::new(model, |_| true),
            earned: None,
            started: None,
        };
        let mut init = Vec::new();
        if let Choices::All = task.choices {
            builder.phases(&[Phase::Init], &mut init);
        }
        let tick = builder.tick();
        let Builder { rules, earned, started, .. } = builder;
        let (holds, sorts): (Vec<Holds>, Vec<Sort>) = rules.slots.into_iter().unzip();
        let mut terms = Terms::new(rules.exprs);
        let case: Vec<_> = (0..sorts.len()).map(|slot| task.case.get(slot).copied()).collect();
        let [init, tick] = [init, tick].map(|ops| specialise(&mut terms, &ops, case.clone()));
        Self { terms, holds, sorts, start, keep: task.keep.to_vec(), earned, started, init, tick }
    }

    /// Removes what cannot affect the question in this tick or a later one.
    pub fn slice(&mut self) -> Liveness {
        let mut at_start = VarSet::new(self.sorts.len(), self.keep.iter().copied());
        loop {
            let mut wanted = at_start.clone();
            wanted.extend(self.earned);
            let tick = slice(&mut self.terms, &self.tick, &wanted);
            // No local outlasts its phase, even where the branches that set and read it hide that.
            let variables = tick.live.iter().filter(|&slot| {
                matches!(self.holds[slot.index()], Holds::Variable(_) | Holds::Before(_))
                    || Some(slot) == self.started
            });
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
    rules: Slotted<'a>,
    earned: Option<Slot>,
    started: Option<Slot>,
}

impl Builder<'_> {
    fn tick(&mut self) -> Vec<Op> {
        let task = self.task;
        // What no decision can change is tested first, so that a settled tick needs no decision.
        let (mut ops, mut late) = (Vec::new(), Vec::new());
        if let Choices::Only { checks, .. } = task.choices {
            for check in checks {
                let early = self.is_settled_by_act(check.holds);
                if early { &mut ops } else { &mut late }
                    .push(Op::Require(self.rules.requirement(check)));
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
                late.push(Op::Branch(Branch::new(Takes::First, vec![(has_started, earning)])));
                (self.started, at_end) = (Some(started), vec![Op::Assign(started, ExprId::TRUE)]);
            }
        }
        let (goal, stay) = (self.rules.expr(task.goal), self.rules.expr(task.stay));
        let exits = [
            (task.goal, self.rules.exprs.not(goal), Ending::Goal),
            (task.stay, stay, Ending::Miss),
        ];
        for (asked, holds, ending) in exits {
            let early = late.is_empty() && self.is_settled_by_act(asked);
            let exit = Op::Require(Requirement { holds, offender: None, ending });
            if early { &mut ops } else { &mut late }.push(exit);
        }
        self.phases(&[Phase::Obs, Phase::Inf], &mut ops);
        ops.append(&mut late);
        for (stage, own) in self.rules.stages(&[Phase::Act]) {
            self.stage(stage, own, &mut ops);
            if stage == Stage::Latches {
                ops.append(&mut at_latches);
            }
        }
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
        let slot = self.rules.add(Holds::Other, sort);
        (slot, self.rules.read(slot))
    }

    fn earn(&mut self, reward: &Reward) -> Vec<Op> {
        let mut ops = Vec::new();
        for check in &reward.checks {
            let requirement = self.rules.requirement(check);
            let holds = self.hoist(requirement.holds, &mut ops, &mut FxHashMap::default());
            ops.push(Op::Require(Requirement { holds, ..requirement }));
        }
        let value = self.rules.expr(reward.value);
        let value = self.hoist(value, &mut ops, &mut FxHashMap::default());
        let (earned, _) = self.fresh(self.rules.exprs.sort(value));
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
        for id in self.rules.exprs.closure([root]) {
            if let (&Expr::If(condition, ..), Sort::Real) =
                (&self.rules.exprs[id], self.rules.exprs.sort(id))
                && !slots.contains_key(&condition)
                && !matches!(self.rules.exprs[condition], Expr::Var(_))
            {
                let (slot, read) = self.fresh(Sort::Bool);
                ops.push(Op::Assign(slot, condition));
                slots.insert(condition, read);
            }
        }
        if slots.is_empty() {
            root
        } else {
            self.rules.exprs.rewrite(root, |_, id| slots.get(&id).copied())
        }
    }

    fn phases(&mut self, phases: &[Phase], ops: &mut Vec<Op>) {
        self.rules.stages(phases).into_iter().for_each(|(stage, own)| self.stage(stage, own, ops));
    }

    fn stage(&mut self, stage: Stage, own: Vec<Op>, ops: &mut Vec<Op>) {
        // Each event that may wait is a choice of its own, so that the obstacle names it.
        if let (Stage::Event, Choices::Only { .. }) = (stage, self.task.choices) {
            for event in self.model.events.iter().filter(|event| !event.urgent) {
                ops.push(obstacle(self.rules.expr(event.guard), event.span));
            }
            if self.model.may_idle.is_none() {
                return;
            }
        }
        self.adapt(own, ops);
    }

    /// Keeps the checks and forbids the choices that the task says to.
    fn adapt(&mut self, block: Vec<Op>, ops: &mut Vec<Op>) {
        let is_free = matches!(self.task.choices, Choices::All);
        for op in block {
            match op {
                Op::Require(_) if is_free => {}
                Op::Any(var, Site(span)) if self.is_forbidden(span) => {
                    let (domain, exprs) = (&self.model[var].domain, &mut self.rules.exprs);
                    ops.push(obstacle(exprs.truth(domain.size() > 1), span));
                    ops.push(Op::Assign(var, exprs.value(domain.bounds().0, domain.sort())));
                }
                Op::Branch(mut branch) => {
                    branch.bodies_mut().for_each(|body| self.adapt(std::mem::take(body), body));
                    if branch.takes == Takes::Any && self.is_forbidden(branch.site.0) {
                        branch.takes = Takes::Only(branch.site.0);
                    }
                    // A graph that is to be weighed again needs its conditions among the weights.
                    if branch.takes == Takes::Weighted && is_free {
                        let slots = &mut FxHashMap::default();
                        for (weight, _) in &mut branch.arms {
                            *weight = self.hoist(*weight, ops, slots);
                        }
                    }
                    ops.push(Op::Branch(branch));
                }
                op => ops.push(op),
            }
        }
    }

    fn is_forbidden(&self, span: Span) -> bool {
        matches!(self.task.choices, Choices::Only { free, .. } if free != span)
    }
}

/// A forbidden choice that has two options where the condition holds.
fn obstacle(condition: ExprId, span: Span) -> Op {
    let arms = vec![(ExprId::TRUE, Vec::new()), (condition, Vec::new())];
    Op::Branch(Branch::new(Takes::Only(span), arms))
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
