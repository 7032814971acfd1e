//! The choices that take the interpreter from one state into a set.
//!
//! The known state folds most of the rules away. What is left is run forwards on values, and at each
//! choice the precondition of the remainder tells which options can still succeed.

use std::sync::Arc;

use agentc_engine::bits::Gates as _;
use agentc_flat::{Branch, Op, Requirement, Slot, Takes, Terms, propagate};
use agentc_rules::{Evaluator, EventId, ExprId, VarId};

use super::precondition::{Backwards, Faults, Goal};
use super::{Step, System};
use crate::{Result, Set};
use agentc_kernel::variable;

impl System<'_> {
    /// The answers for a `Chooser`, in order, that take the interpreter from a state of the whole model
    /// into the set by this step; the least such list. The set may be a slice's. Its spares count as free.
    pub fn choices(&self, step: Step, from: &[i64], into: &Set) -> Result<Option<Vec<u64>>> {
        self.steer(step, from, into, Faults::Avoided)
    }

    /// The answers that take the interpreter from this state to a fault within the step.
    pub fn choices_to_fault(&self, step: Step, from: &[i64]) -> Result<Option<Vec<u64>>> {
        self.steer(step, from, &self.none(), Faults::Sought)
    }

    fn steer(
        &self,
        step: Step,
        from: &[i64],
        into: &Set,
        faults: Faults,
    ) -> Result<Option<Vec<u64>>> {
        let (program, gates) = (&self.space.program, self.space.gates());
        let encoder = &mut *self.encoder();
        let mut ops = program.phases(step.phases());
        let serving;
        if let (Step::Serving(event), Some(events)) = (step, program.events()) {
            serving = serve(&mut encoder.terms, events, event);
            ops[program.before_turn.len()] = &serving;
        }
        let temporaries = program.slots[from.len()..].iter().map(|slot| slot.domain.bounds().0);
        let state: Vec<i64> = from.iter().copied().chain(temporaries).collect();
        let ops = propagate(&mut encoder.terms, &ops, state.iter().copied().map(Some).collect());
        let backwards = Backwards { encoder, gates, faults };
        let mut run = Steering {
            backwards,
            slots: &program.slots,
            state,
            trail: Vec::new(),
            answers: Vec::new(),
        };
        let end = run.block(&ops, &Goal::new(gates, Arc::clone(&into.0)))?;
        Ok((end != End::Missed).then_some(run.answers))
    }
}

/// The turn of the events, in which the others may be chosen only while this one is disabled.
fn serve(terms: &mut Terms, events: &Branch, event: EventId) -> Op {
    let mut events = events.clone();
    let own = event.index() + 1;
    let disabled = terms.exprs.not(events.arms[own].0);
    for (_, (_, body)) in events.arms.iter_mut().enumerate().filter(|(at, _)| *at != own) {
        body.insert(0, Op::Assume(disabled));
    }
    Op::Branch(events)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Met,
    /// In a fault that was sought.
    Faulted,
    Missed,
}

struct Steering<'a, 's> {
    backwards: Backwards<'a, 's>,
    slots: &'a [Slot],
    state: Vec<i64>,
    /// Each write, with the value before it.
    trail: Vec<(VarId, i64)>,
    answers: Vec<u64>,
}

fn chooses(op: &Op) -> bool {
    op.contains(&|op| matches!(op, Op::Any(..) | Op::Branch(Branch { takes: Takes::Any, .. })))
}

impl Steering<'_, '_> {
    fn block(&mut self, ops: &[Op], goal: &Goal) -> Result<End> {
        // For each operation that chooses, from the last, the goal just after it.
        let mut goals = Vec::new();
        let first = ops.iter().position(chooses).unwrap_or(ops.len());
        let mut after = goal.clone();
        for (at, op) in ops.iter().enumerate().skip(first).rev() {
            if chooses(op) {
                goals.push(after.clone());
            }
            if at > first {
                after = self.backwards.op(op, &after)?;
            }
        }
        let gates = self.backwards.gates;
        let anything = Goal::new(gates, gates.constant(true));
        for op in ops {
            let after = if chooses(op) { goals.pop() } else { None };
            match self.op(op, after.as_ref().unwrap_or(&anything))? {
                End::Met => {}
                end => return Ok(end),
            }
        }
        Ok(if gates.layout.admits(&goal.states, &self.state) { End::Met } else { End::Missed })
    }

    fn op(&mut self, op: &Op, goal: &Goal) -> Result<End> {
        match op {
            Op::Assign(var, value) => self.write(*var, self.evaluator().int(*value)),
            Op::Any(var, _) => return Ok(self.any(*var, goal)),
            Op::Assume(holds) | Op::Require(Requirement { holds, .. }) if self.holds(*holds) => {}
            Op::Require(_) if self.backwards.faults == Faults::Sought => return Ok(End::Faulted),
            Op::Assume(_) | Op::Require(_) => return Ok(End::Missed),
            Op::Forget(_) => {}
            Op::Branch(branch) => return self.branch(branch, goal),
        }
        Ok(End::Met)
    }

    fn branch(&mut self, branch: &Branch, goal: &Goal) -> Result<End> {
        self.backwards.gates.check()?;
        let mut evaluator = self.evaluator();
        let open = branch.arms.iter().filter(|(guard, _)| evaluator.holds(*guard));
        let open: Vec<_> =
            open.take(if branch.takes == Takes::First { 1 } else { usize::MAX }).collect();
        if open.len() < 2 {
            return self.block(open.first().map_or(&branch.otherwise, |(_, body)| body), goal);
        }
        let (writes, answers) = (self.trail.len(), self.answers.len());
        for (position, (_, body)) in open.into_iter().enumerate() {
            self.answers.push(position as u64);
            match self.block(body, goal)? {
                End::Missed => self.answers.truncate(answers),
                end => return Ok(end),
            }
            for (var, old) in self.trail.drain(writes..).rev() {
                self.state[var.index()] = old;
            }
        }
        Ok(End::Missed)
    }

    /// Settles the bits one by one, since a domain may be too large to try each value.
    fn any(&mut self, var: VarId, goal: &Goal) -> End {
        let layout = self.backwards.gates.layout;
        let others = layout.support(&goal.states).into_iter().filter(|&other| other != var);
        let known = others.flat_map(|other| layout.literals(other, self.state[other.index()]));
        let known: Vec<_> = known.map(|(level, bit)| (variable(level), bit)).collect();
        let possible = self.backwards.encoder.in_domain(var, self.backwards.gates.variable(var));
        let mut fitting = goal.states.restrict(&known).and(&possible);
        if fitting.is_false() {
            return End::Missed;
        }
        let value = layout.decode(var, |level| {
            let must_rise = fitting.var_restrict(variable(level), false).is_false();
            fitting = fitting.var_restrict(variable(level), must_rise);
            must_rise
        });
        let domain = &self.slots[var.index()].domain;
        self.answers.extend((domain.size() > 1).then(|| value.abs_diff(domain.bounds().0)));
        self.write(var, value);
        End::Met
    }

    fn write(&mut self, var: VarId, value: i64) {
        self.trail.push((var, std::mem::replace(&mut self.state[var.index()], value)));
    }

    fn holds(&self, condition: ExprId) -> bool {
        self.evaluator().holds(condition)
    }

    fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(&self.backwards.encoder.terms.exprs, &self.state)
    }
}
