//! The rules as straight-line programs over variables alone.
//!
//! [`sections()`] puts the blocks of a tick in order. They become operations in two forms: a [`Program`]
//! for the engines that decide formulas, and [`Slotted`] for probabilities and the exporters.
//! [`prune()`] and [`slice()`] remove operations, and [`propagate()`] and [`specialise`] fold constants.
//!
//! A relation between two states has no room for a local, for `before(x)` or for latches that are
//! stored all at once. So in a [`Program`] each of these becomes a plain assignment, with a temporary
//! copy of any variable that is overwritten while its old value is still wanted:
//!
//! ```text
//! let s = a or b; a := s; b := s;      becomes      t := a; a := t or b; b := t or b;
//! ```
//!
//! The choices of a program are those of the rules, in the same order and with the same options.

mod coarsen;
mod cone;
mod fingerprint;
mod flatten;
mod propagate;
mod prune;
mod sections;
mod slotted;
mod translate;
mod var_set;

use std::sync::Arc;

use agentc_base::Span;
use agentc_rules::{Domain, Expr, ExprId, Exprs, Fault, Phase, VarId};
use rustc_hash::FxHashMap;

pub use cone::Influence;
pub use fingerprint::Fingerprint;
pub use propagate::{propagate, specialise};
pub use prune::{Pruned, confine, prune, slice};
pub use sections::{Section, sections};
pub use slotted::{Holds, Slotted};
pub use translate::Translate;
pub use var_set::VarSet;

#[derive(Clone)]
pub struct Program {
    /// The model's expressions, with the same ids, and more.
    pub exprs: Exprs,
    /// The model's variables, then the temporaries.
    pub slots: Vec<Slot>,
    /// It first gives every variable but the params its least value.
    pub init: Vec<Op>,
    /// `act` up to the turn of the events.
    pub before_turn: Vec<Op>,
    /// Nothing, or just a choice between no event and each event in order.
    pub turn: Vec<Op>,
    pub after_turn: Vec<Op>,
    pub obs: Vec<Op>,
    pub inf: Vec<Op>,
}

#[derive(Clone)]
pub struct Slot {
    pub domain: Domain,
    /// For a temporary that holds an old value, the model's variable whose value it is.
    pub copy_of: Option<VarId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Assign(VarId, ExprId),
    Any(VarId, Site),
    Assume(ExprId),
    Require(Requirement),
    /// Nothing reads these before they are written again, so a set need not tell their values apart.
    Forget(Vec<VarId>),
    Branch(Branch),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub takes: Takes,
    pub arms: Vec<(ExprId, Vec<Op>)>,
    /// Runs only if no guard holds.
    pub otherwise: Vec<Op>,
    pub site: Site,
}

/// Where a choice was written. It is only for the reader, so all sites are equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site(pub Span);

impl PartialEq for Site {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Ends the run unless it holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    pub holds: ExprId,
    /// The fault's offender over slots, where a reader wants the fault's words. Not in a [`Program`].
    pub offender: Option<ExprId>,
    pub ending: Ending,
}

/// A [`Program`] has only faults.
#[derive(Clone, Debug)]
pub enum Ending {
    Fault(Arc<Fault>),
    /// The run has come to what a question asks about.
    Goal,
    /// It no longer can.
    Miss,
}

impl PartialEq for Ending {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Ending::Fault(one), Ending::Fault(other)) => one.span == other.span,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Requirement {
    pub fn exprs(&self) -> impl Iterator<Item = ExprId> + use<> {
        std::iter::once(self.holds).chain(self.offender)
    }
}

/// Which of the arms whose guards hold. A [`Program`] has only `First` and `Any`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    First,
    Any,
    /// There must not be several. It matters even if no arm does, and the span is that of the choice.
    Only(Span),
    /// One at random: each guard is a weight.
    Weighted,
}

impl Program {
    pub fn phases(&self, phases: &[Phase]) -> Vec<&Op> {
        let parts = |phase: &Phase| match phase {
            Phase::Init => vec![&self.init],
            Phase::Act => vec![&self.before_turn, &self.turn, &self.after_turn],
            Phase::Obs => vec![&self.obs],
            Phase::Inf => vec![&self.inf],
        };
        phases.iter().flat_map(parts).flatten().collect()
    }

    /// The choice of an event, whose arm `k + 1` is event `k`.
    pub fn events(&self) -> Option<&Branch> {
        if let Some(Op::Branch(branch)) = self.turn.last() { Some(branch) } else { None }
    }
}

impl Branch {
    /// One that was written nowhere, and does nothing if no guard holds.
    pub fn new(takes: Takes, arms: Vec<(ExprId, Vec<Op>)>) -> Self {
        Self { takes, arms, otherwise: Vec::new(), site: Site::default() }
    }

    pub fn bodies(&self) -> impl Iterator<Item = &Vec<Op>> {
        self.arms.iter().map(|(_, body)| body).chain([&self.otherwise])
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Op>> {
        self.arms.iter_mut().map(|(_, body)| body).chain([&mut self.otherwise])
    }

    /// Whether it may always do nothing.
    pub fn may_skip(&self) -> bool {
        self.takes == Takes::Any
            && self.arms.iter().any(|(guard, body)| *guard == ExprId::TRUE && body.is_empty())
    }
}

impl Op {
    /// Visits it and every operation inside it, in order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Op)) {
        visit(self);
        if let Op::Branch(branch) = self {
            branch.bodies().flatten().for_each(|op| op.walk(visit));
        }
    }

    /// Whether it may have several options itself.
    pub fn is_choice(&self) -> bool {
        matches!(self, Op::Any(..)) || matches!(self, Op::Branch(it) if it.takes != Takes::First)
    }

    /// Whether it or an operation inside it passes the test.
    pub fn contains(&self, test: &impl Fn(&Op) -> bool) -> bool {
        test(self)
            || matches!(self, Op::Branch(branch) if branch.bodies().flatten().any(|op| op.contains(test)))
    }

    pub fn for_each_written(&self, mut visit: impl FnMut(VarId)) {
        self.walk(&mut |op| {
            if let Op::Assign(var, _) | Op::Any(var, _) = op {
                visit(*var);
            }
        });
    }

    /// Visits the expressions that it evaluates itself, not those of the operations inside it.
    pub fn for_each_expr(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            Op::Assign(_, id) | Op::Assume(id) => visit(*id),
            Op::Require(requirement) => requirement.exprs().for_each(visit),
            Op::Branch(branch) => branch.arms.iter().for_each(|(guard, _)| visit(*guard)),
            Op::Any(..) | Op::Forget(_) => {}
        }
    }

    /// The number of operations in it.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }
}

/// Expressions that can be added to, with a memory of what each reads.
pub struct Terms {
    pub exprs: Exprs,
    reads: FxHashMap<ExprId, Arc<[VarId]>>,
}

impl Terms {
    pub fn new(exprs: Exprs) -> Self {
        Self { exprs, reads: FxHashMap::default() }
    }

    pub fn reads(&mut self, id: ExprId) -> Arc<[VarId]> {
        let exprs = &self.exprs;
        let find = || match exprs[id] {
            Expr::Var(var) => [var].into(),
            _ => exprs.variables([id]).into(),
        };
        self.reads.entry(id).or_insert_with(find).clone()
    }
}
