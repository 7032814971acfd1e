//! The states from which a program can fault or meet a goal, worked out backwards from its end.
//!
//! Most checks are ruled out by the guards around them. Their set is then empty at once, and the
//! statements before them are never encoded.

use std::sync::Arc;

use agentc_engine::bits::Gates as _;
use agentc_flat::{Op, Requirement};
use agentc_rules::{Phase, VarId};
use biodivine_lib_bdd::Bdd;

use super::{Step, System};
use crate::encode::{Encoder, Gates, openings, relation};
use crate::space::Ordered;
use crate::{Result, Set};
use agentc_kernel::Direction;

impl System<'_> {
    /// The states from which the step can fault; for `First` they lie in `origin`. It builds no
    /// relation where no `Require` can fail. Needs the whole model or the slice of the faults.
    pub fn faulting(&self, step: Step) -> Result<Set> {
        let faulting = match step {
            Step::Tick => faulting_tick(self.space)?,
            _ => faulting(self.space, &mut self.encoder(), step.phases())?,
        };
        Ok(Set(faulting).and(&self.sources(step)))
    }
}

pub(super) fn faulting_tick(space: Ordered<'_>) -> Result<Arc<Bdd>> {
    if let Some(known) = space.order.faulting.get() {
        return Ok(known.clone());
    }
    let mut encoder = space.encoder();
    let found = faulting(space, &mut encoder, &Phase::LATER_TICK)?;
    Ok(space.order.faulting.get_or_init(|| found).clone())
}

fn faulting(space: Ordered<'_>, encoder: &mut Encoder<'_>, phases: &[Phase]) -> Result<Arc<Bdd>> {
    let gates = space.gates();
    let mut backwards = Backwards { encoder, gates, faults: Faults::Sought };
    let mut ops = space.program.phases(phases).into_iter().rev();
    let goal =
        ops.try_fold(Goal::new(gates, gates.constant(false)), |goal, op| backwards.op(op, &goal))?;
    let temporaries = goal.support.iter().filter(|var| var.index() >= space.model.variables.len());
    Ok(backwards.op(&Op::Forget(temporaries.copied().collect()), &goal)?.states)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Faults {
    /// A fault meets every goal.
    Sought,
    Avoided,
}

#[derive(Clone)]
pub(super) struct Goal {
    pub states: Arc<Bdd>,
    support: Arc<[VarId]>,
}

impl Goal {
    pub fn new(gates: Gates<'_>, states: impl Into<Arc<Bdd>>) -> Self {
        let states = states.into();
        Self { support: gates.layout.support(&states).into(), states }
    }

    fn reads(&self, var: &VarId) -> bool {
        self.support.binary_search(var).is_ok()
    }
}

pub(super) struct Backwards<'a, 's> {
    pub encoder: &'a mut Encoder<'s>,
    pub gates: Gates<'a>,
    pub faults: Faults,
}

impl Backwards<'_, '_> {
    /// The states from which some way through the operation meets the goal.
    pub fn op(&mut self, op: &Op, goal: &Goal) -> Result<Goal> {
        let (gates, states) = (self.gates, &*goal.states);
        let matters = |op: &Op| match op {
            Op::Assign(var, _) | Op::Any(var, _) => goal.reads(var),
            Op::Forget(vars) => vars.iter().any(|var| goal.reads(var)),
            Op::Require(_) if self.faults == Faults::Sought => true,
            Op::Assume(_) | Op::Require(_) => !states.is_false(),
            Op::Branch(_) => false,
        };
        if !op.contains(&matters) {
            return Ok(goal.clone());
        }
        let before = match op {
            Op::Require(Requirement { holds, .. }) if self.faults == Faults::Sought => {
                let reads = self.encoder.terms.reads(*holds);
                let possible = self.encoder.within_domains(reads.iter().copied())?;
                gates.or(states, &gates.and_not(&possible, &*self.encoder.condition(*holds)?))
            }
            Op::Assume(holds) | Op::Require(Requirement { holds, .. }) => {
                gates.and(states, &*self.encoder.condition(*holds)?)
            }
            Op::Assign(..) | Op::Any(..) | Op::Forget(_) => {
                let relation = relation(self.encoder, std::slice::from_ref(op))?;
                gates.image(&relation, Direction::Backward, states, &mut |_| Ok(()))?
            }
            Op::Branch(branch) => {
                let mut arms = Vec::new();
                for body in branch.bodies() {
                    arms.push(
                        body.iter().try_rfold(goal.clone(), |goal, op| self.op(op, &goal))?.states,
                    );
                }
                if arms.iter().all(|arm| *arm == goal.states) {
                    return Ok(goal.clone());
                }
                // The arms that leave the goal as it is share one conjunction with it.
                let (mut idle, mut ways) = (Vec::new(), Vec::new());
                for (opening, arm) in openings(self.encoder, branch)?.iter().zip(&arms) {
                    if !Arc::ptr_eq(arm, &goal.states) {
                        ways.push(gates.and(opening, arm));
                    } else if !states.is_false() {
                        idle.push((**opening).clone());
                    }
                }
                ways.push(gates.and(&gates.any(idle), states));
                gates.any(ways)
            }
        };
        gates.check()?;
        Ok(Goal::new(gates, before))
    }
}
