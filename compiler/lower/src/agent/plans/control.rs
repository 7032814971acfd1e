//! The control variables, and what each of their values stands for.

use std::collections::BTreeMap;

use agentc_base::Span;
use agentc_rules::{ExprId, Statement, VarId};
use agentc_semantics::typed::{self, Name, StepKind};

use super::library::{GoalId, Library};
use super::reading::{Argument, PlanScope};
use crate::{Binding, Context};

#[derive(Default)]
pub struct Control<'p> {
    pub(super) library: Library<'p>,
    pub(super) intentions: Vec<Intention>,
    /// Each comes after all that call it.
    pub(super) frames: BTreeMap<FrameKey, Frame<'p>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct FrameKey {
    pub thread: usize,
    pub group: usize,
}

/// A value of a counter or a status.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub var: VarId,
    pub value: i64,
}

/// A goal that can be requested, with its arguments.
pub(super) struct Intention {
    pub goal: GoalId,
    pub arguments: Vec<i64>,
    pub status: VarId,
    /// Raised by a `request` statement, until the requests of that tick are received.
    pub asked: Option<VarId>,
    pub frame: FrameKey,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(super) enum Status {
    Absent,
    Requested,
    Desired,
    /// An intention whose goal is not posted yet.
    Committed,
    Pursued,
    Succeeded,
    Failed,
}

pub(super) const STATUSES: [&str; 7] =
    ["absent", "requested", "desired", "committed", "pursued", "succeeded", "failed"];

pub(super) struct Frame<'p> {
    /// 0 while nothing waits for the frame.
    pub counter: VarId,
    /// The position of the intention for which it works.
    pub intention: usize,
    pub goals: BTreeMap<GoalId, Posted<'p>>,
    pub span: Span,
}

/// A goal as one thread works on it.
pub(super) struct Posted<'p> {
    pub goal: GoalId,
    pub arguments: Vec<Argument>,
    /// Without those whose context is false outright.
    pub candidates: Vec<Candidate<'p>>,
    pub choosing: Position,
    /// Its plan has just failed. No step ends here.
    pub recovering: Position,
    /// Its plan has no step left.
    pub finished: Position,
    pub span: Span,
}

pub(super) struct Candidate<'p> {
    /// Its position among the goal's plans.
    pub plan: usize,
    pub scope: PlanScope<'p>,
    /// A goal's only plan needs none.
    pub tried: Option<VarId>,
    pub body: Sequence<'p>,
}

pub(super) struct Sequence<'p> {
    pub steps: Vec<Step<'p>>,
    pub end: Position,
}

/// A statement, whose [`width`] places begin with `at`.
pub(super) struct Step<'p> {
    pub statement: &'p typed::Step,
    pub at: Position,
    pub inner: Inner<'p>,
    /// The names of the `for` loops around it, with their values in its round.
    pub bound: Vec<(&'p Name, Binding<'p>)>,
    /// The last place of its block.
    pub last: i64,
}

/// A block of a branching statement or a `while`. Its places follow those of that statement.
pub(super) struct Nested<'p> {
    pub steps: Vec<Step<'p>>,
    pub last: i64,
    pub span: Span,
}

pub(super) enum Inner<'p> {
    Nothing,
    Subgoal(FrameKey),
    /// An `achieve` that replaces its own plan.
    Loop,
    /// Each has its own counter, which rests at its first step.
    Branches(Vec<Sequence<'p>>),
    Blocks(Vec<Nested<'p>>),
}

impl Status {
    pub fn of(self, var: VarId) -> Position {
        Position { var, value: self as i64 }
    }
}

impl Position {
    pub fn holds(self, cx: &mut Context) -> ExprId {
        let counter = cx.read(self.var);
        cx.model.exprs.equals(counter, self.value)
    }

    pub fn enter(self, cx: &mut Context, span: Span) -> Statement {
        let sort = cx.model[self.var].domain.sort();
        Statement::Assign { var: self.var, value: cx.model.exprs.value(self.value, sort), span }
    }

    pub fn plus(self, places: i64) -> Self {
        Self { value: self.value + places, ..self }
    }
}

impl Sequence<'_> {
    pub fn start(&self) -> Position {
        self.steps.first().map_or(self.end, |step| step.at)
    }
}

impl Nested<'_> {
    /// `end` is where it leads.
    pub fn start(&self, end: Position) -> Position {
        self.steps.first().map_or(end, |step| step.at)
    }
}

/// An `achieve` is about to post its goal, or waits for it. With `until`, it may also be about to
/// begin an attempt, which comes first; with `unless`, about to fail, which comes last.
pub(super) fn width(statement: &typed::Step) -> i64 {
    match statement.kind {
        StepKind::Achieve { unless: Some(_), .. } => 4,
        StepKind::Achieve { until: Some(_), .. } => 3,
        StepKind::Achieve { .. } => 2,
        _ => 1,
    }
}
