//! From rules to code that is fast to run.
//!
//! The code takes a state just before `obs` through `obs`, `inf` and the next `act`, and leaves
//! early if the finished tick settles the question. Cutting the run there keeps percepts and
//! actions out of the state, and is where a recorded row is valued: before anybody decides.

mod code;
mod compile;
mod dispatch;
mod oracle;
mod separate;
mod steps;

use agentc_base::{Key, Span};
use agentc_flat::Fingerprint;
use agentc_rules::{Check, ExprId, Exprs, Model, Reward, VarId};

pub(crate) use code::{Code, End, Field, Fork, Op, Register};
pub(crate) use oracle::{Answer, Oracle, Reals};

/// The runs of one case on which `stay until goal` holds.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub model: &'a Model,
    /// Every param's value.
    pub case: &'a [i64],
    pub stay: ExprId,
    pub goal: ExprId,
    /// Then `stay` is true.
    pub reward: Option<&'a Reward>,
    pub choices: Choices<'a>,
    /// Variables that belong to the state even if the question does not depend on them.
    pub keep: &'a [VarId],
}

#[derive(Clone, Copy)]
pub enum Choices<'a> {
    /// The model's own runs, which are known to be free of faults.
    All,
    /// Runs that nobody has searched, so faults are looked for, and so are failures of `checks` at
    /// a finished tick. A nondeterministic choice is an obstacle unless it has the span `free`.
    Only { free: Span, checks: &'a [Check] },
}

pub struct Program {
    pub(crate) code: Code,
    pub(crate) exprs: Exprs,
    pub(crate) oracles: Vec<Oracle>,
    /// Whether a tick's reward waits for its decisions, and so falls after the cut.
    pub earns_late: bool,
}

impl Program {
    pub fn new(task: &Task<'_>) -> Self {
        let mut process = steps::Process::new(task);
        separate::separate_weights(&mut process);
        let live = process.slice();
        compile::compile(process, &live)
    }

    /// Tasks with one key have the same runs.
    pub fn fingerprint(task: &Task<'_>) -> Key {
        let mut process = steps::Process::new(task);
        process.slice();
        let describe = |slot: VarId| (process.sorts[slot.index()], process.start.get(slot.index()));
        let mut print = Fingerprint::new(&process.terms.exprs, &describe);
        for slot in [process.earned, process.started] {
            print.add(slot.is_some());
            slot.into_iter().for_each(|slot| print.slot(slot));
        }
        print.block(&process.init);
        print.block(&process.tick);
        print.key()
    }

    /// The variables whose values before `obs` can matter, in ascending order.
    pub fn state_variables(&self) -> impl Iterator<Item = VarId> {
        let registers = self.code.points[0].fields.iter().map(|field| VarId(field.register));
        registers.filter(|var| var.index() < self.code.variables)
    }
}
