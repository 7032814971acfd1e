//! A slice of the rules as three short programs, for the engines that run or unroll them.
//!
//! A tick has a narrow point, the *cut* between `act` and `obs`, where percepts and decisions have had
//! their effect and are about to be replaced. What happens in the middle of a tick and matters to a
//! question is left in *signals*: slots that are false when a tick begins.

use agentc_flat::{Op, Terms, VarSet, propagate, prune};
use agentc_rules::{Coding, Domain, EventId, ExprId, Exprs, Phase, Sort, VarId};

use crate::Problem;

pub struct Sliced {
    pub exprs: Exprs,
    /// Of the program's slots, and then of the signals.
    pub domains: Vec<Domain>,
    pub codings: Vec<Coding>,
    /// The state, in ascending order.
    pub variables: Vec<VarId>,
    /// The part of the state that matters at the cut.
    pub cut: VarSet,
    /// For each fair event, the signal that it was enabled at its turn and did not happen.
    pub starved: Vec<(EventId, VarId)>,
    /// The signal that a check failed.
    pub fault: Option<VarId>,
    /// With every choice of the rules.
    pub whole: Legs,
    /// With only what can affect the state or a signal.
    pub kept: Legs,
}

pub struct Legs {
    /// From a case to the cut.
    pub start: Vec<Op>,
    /// From a tick to the cut.
    pub act: Vec<Op>,
    /// From the cut to a tick.
    pub decide: Vec<Op>,
}

/// Which signals are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signals {
    pub starvation: bool,
    pub faults: bool,
}

impl Sliced {
    /// Nothing outside the variables may affect them or the signals.
    pub fn new(problem: &Problem<'_>, variables: Vec<VarId>, signals: Signals) -> Self {
        let (model, program) = (problem.model, &problem.program);
        let mut terms = Terms::new(program.exprs.clone());
        let mut domains: Vec<Domain> = program.slots.iter().map(|it| it.domain.clone()).collect();
        let mut signal = || {
            domains.push(Domain::Bool);
            VarId(domains.len() as u32 - 1)
        };
        let events = (0..model.events.len() as u32).map(EventId);
        let fair = events.filter(|&event| signals.starvation && model[event].fair);
        let starved: Vec<_> = fair.map(|event| (event, signal())).collect();
        let fault = signals.faults.then(signal);

        let mut leg = |phases: &[Phase]| {
            let mut ops = Vec::new();
            for op in program.phases(phases) {
                let is_turn = program.turn.last().is_some_and(|turn| std::ptr::eq(turn, op));
                let op = signal_faults(&mut terms.exprs, op.clone(), fault);
                ops.extend(signal_starvation(op, if is_turn { &starved } else { &[] }));
            }
            propagate(&mut terms, &Vec::from_iter(&ops), vec![None; domains.len()])
        };
        let [start, act, decide] =
            [&[Phase::Init][..], &[Phase::Act], &[Phase::Obs, Phase::Inf]].map(&mut leg);

        let state = VarSet::new(domains.len(), variables.iter().copied());
        let mut keep = |ops: &[Op], wanted: &VarSet| {
            let mut wanted = wanted.clone();
            wanted.extend(starved.iter().map(|(_, signal)| *signal).chain(fault));
            prune(&mut terms, &Vec::from_iter(ops), &wanted)
        };
        let decision = keep(&decide, &state);
        let cut = state.minus(&state.minus(&decision.live));
        let kept =
            Legs { start: keep(&start, &cut).ops, act: keep(&act, &cut).ops, decide: decision.ops };
        let (exprs, whole) = (terms.exprs, Legs { start, act, decide });
        let codings = Coding::of_slots(domains.iter(), model.params().count());
        Self { exprs, domains, codings, variables, cut, starved, fault, whole, kept }
    }

    /// The variables that decide whether a tick faults, for [`Problem::variables`].
    pub fn behind_faults(problem: &Problem<'_>) -> Vec<VarId> {
        let sliced = Self::new(problem, Vec::new(), Signals { starvation: false, faults: true });
        let mut terms = Terms::new(sliced.exprs.clone());
        let tick = Vec::from_iter(sliced.whole.act.iter().chain(&sliced.whole.decide));
        let ops = prune(&mut terms, &tick, &VarSet::new(sliced.domains.len(), sliced.fault)).ops;
        let mentioned = sliced.mentioned(&ops);
        mentioned.iter().take_while(|var| var.index() < problem.program.slots.len()).collect()
    }

    /// The slots that these operations read or write.
    pub fn mentioned<'a>(&self, ops: impl IntoIterator<Item = &'a Op>) -> VarSet {
        let (mut slots, mut roots) = (VarSet::new(self.domains.len(), []), Vec::new());
        for op in ops {
            op.for_each_written(|var| _ = slots.insert(var));
            op.walk(&mut |op| op.for_each_expr(|id| roots.push(id)));
        }
        slots.extend(self.exprs.variables(roots));
        slots
    }
}

impl Legs {
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.start.iter().chain(&self.act).chain(&self.decide)
    }
}

fn signal_faults(exprs: &mut Exprs, mut op: Op, fault: Option<VarId>) -> Op {
    match (&mut op, fault) {
        (Op::Require(requirement), Some(fault)) => {
            let ways = [exprs.var(fault, Sort::Bool), exprs.not(requirement.holds)];
            return Op::Assign(fault, exprs.or(ways));
        }
        // A fault ends the run, so nothing after it can rule the run out.
        (Op::Assume(holds), Some(fault)) => {
            let ways = [exprs.var(fault, Sort::Bool), *holds];
            *holds = exprs.or(ways);
        }
        (Op::Branch(branch), Some(_)) => {
            for body in branch.bodies_mut() {
                *body = body.drain(..).map(|op| signal_faults(exprs, op, fault)).collect();
            }
        }
        _ => {}
    }
    op
}

/// Arm `k + 1` of the turn is event `k`.
fn signal_starvation(mut turn: Op, starved: &[(EventId, VarId)]) -> Vec<Op> {
    let mut ops = Vec::new();
    if let Op::Branch(events) = &mut turn {
        for &(event, signal) in starved {
            let (guard, body) = &mut events.arms[event.index() + 1];
            ops.push(Op::Assign(signal, *guard));
            body.push(Op::Assign(signal, ExprId::FALSE));
        }
    }
    ops.push(turn);
    ops
}
