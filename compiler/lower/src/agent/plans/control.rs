//! The control variables, and what each of their values stands for.

use std::collections::BTreeMap;

use agentc_base::Span;
use agentc_rules::{AgentId, Domain, ExprId, Index, Role, VarId};
use agentc_semantics::typed::{self, Parameter, StepKind};
use rustc_hash::FxHashSet;

use super::library::{GoalId, Library};
use super::reading::{self, Argument, PlanScope};
use crate::build::select;
use crate::build::variables::{self, Naming};
use crate::context::NESTING_LIMIT;
use crate::{Context, Fallible, Mistake};

#[derive(Default)]
pub struct Control<'p> {
    pub(super) library: Library<'p>,
    pub(super) intentions: Vec<Intention>,
    /// Each comes after all that call it.
    pub(super) frames: BTreeMap<FrameKey, Frame<'p>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct FrameKey {
    thread: usize,
    group: usize,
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

const STATUSES: [&str; 7] =
    ["absent", "requested", "desired", "committed", "pursued", "succeeded", "failed"];

pub(super) struct Frame<'p> {
    /// 0 while nothing waits for the frame.
    pub counter: VarId,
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
}

pub(super) enum Inner<'p> {
    Nothing,
    Subgoal(FrameKey),
    /// An `achieve` that replaces its own plan.
    Loop,
    /// Each has its own counter, which rests at its first step.
    Branches(Vec<Sequence<'p>>),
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

    pub fn plus(self, places: i64) -> Self {
        Self { value: self.value + places, ..self }
    }
}

impl Sequence<'_> {
    /// Where the step at this position begins, or the end.
    pub fn place(&self, position: usize) -> Position {
        self.steps.get(position).map_or(self.end, |step| step.at)
    }
}

/// An `achieve` is about to post its goal, or waits for it. With `until`, it may also be about to
/// begin an attempt, which comes first; with `unless`, about to fail, which comes last.
fn width(statement: &typed::Step) -> i64 {
    match statement.kind {
        StepKind::Achieve { unless: Some(_), .. } => 4,
        StepKind::Achieve { until: Some(_), .. } => 3,
        StepKind::Achieve { .. } => 2,
        _ => 1,
    }
}

fn places(block: &typed::Block<typed::Step>) -> i64 {
    block.statements.iter().map(width).sum()
}

/// Declares each thread's variables together, since they change together.
struct Layout<'a, 'p> {
    cx: &'a mut Context<'p>,
    agent: AgentId,
    library: &'a Library<'p>,
    frames: BTreeMap<FrameKey, Frame<'p>>,
    threads: usize,
    /// Of the intention in hand.
    indices: Vec<Index>,
}

struct Thread {
    id: usize,
    name: String,
    depth: u32,
    branches: usize,
    /// The groups that it calls and has no frame for yet, with each argument on which all calls agree.
    called: BTreeMap<usize, Vec<Option<i64>>>,
}

pub(super) fn lay_out<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    library: Library<'p>,
) -> Fallible<Control<'p>> {
    let requested = requested_goals(cx, agent, &library)?;
    let (frames, threads, indices) = Default::default();
    let mut layout = Layout { cx, agent, library: &library, frames, threads, indices };
    let lay_out = |(goal, arguments, span)| layout.intention(goal, arguments, span);
    let intentions = requested.into_iter().map(lay_out).collect::<Fallible<_>>()?;
    let frames = layout.frames;
    Ok(Control { library, intentions, frames })
}

/// An argument that is not constant may have any value.
fn requested_goals<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    library: &Library<'p>,
) -> Fallible<Vec<(GoalId, Vec<i64>, Span)>> {
    let (family, scope) = (cx.minds[agent.index()].family, cx.minds[agent.index()].scope.clone());
    let (mut requested, mut seen) = (Vec::new(), FxHashSet::default());
    for request in &family.goals.requests {
        let (goal, span) = (library.goal_of(&request.goal), request.span);
        let domains = &library.goals[goal].domains;
        let known = reading::constant_arguments(cx, &request.goal, domains, &scope);
        let narrowed = |(domain, known): (&Domain, Option<i64>)| {
            known.map_or(domain.clone(), |value| Domain::Range { min: value, max: value })
        };
        let possible: Vec<Domain> = domains.iter().zip(known).map(narrowed).collect();
        let count = select::combination_count(&possible);
        cx.reserve_bits(count, span)?;
        for position in 0..count {
            let arguments: Vec<i64> =
                select::combination(&possible, position).iter().map(|it| it.value).collect();
            if seen.insert((goal, arguments.clone())) {
                requested.push((goal, arguments, span));
            }
        }
    }
    Ok(requested)
}

impl<'p> Layout<'_, 'p> {
    fn intention(&mut self, goal: GoalId, arguments: Vec<i64>, span: Span) -> Fallible<Intention> {
        let name = self.library.goals[goal].with(&arguments);
        self.indices = self.library.goals[goal].indices(&arguments);
        let statuses = Domain::Enum(STATUSES.map(String::from).into());
        let status = self.declare(format!("status of {name}"), statuses, span)?;
        let mut thread = self.thread(name, 0);
        let frame = self.call(&mut thread, goal, arguments.iter().copied().map(Some).collect());
        self.frames_of(thread)?;
        Ok(Intention { goal, arguments, status, frame, span })
    }

    fn declare(&mut self, name: String, domain: Domain, span: Span) -> Fallible<VarId> {
        let array = format!("control at {}", span.range.start);
        let naming = Naming { name: &name, array: &array, indices: &self.indices };
        variables::declare(self.cx, Some(self.agent), naming, domain, Role::Control, span)
    }

    fn thread(&mut self, name: String, depth: u32) -> Thread {
        self.threads += 1;
        Thread { id: self.threads, name, depth, branches: 0, called: BTreeMap::new() }
    }

    fn call(&self, thread: &mut Thread, goal: GoalId, arguments: Vec<Option<i64>>) -> FrameKey {
        let group = self.library.goals[goal].group;
        let agreed = thread.called.entry(group).or_insert_with(|| arguments.clone());
        agreed
            .iter_mut()
            .zip(arguments)
            .for_each(|(old, new)| *old = old.filter(|&it| new == Some(it)));
        FrameKey { thread: thread.id, group }
    }

    /// A group is laid out after all that call it, so every call of it is known by then.
    fn frames_of(&mut self, mut thread: Thread) -> Fallible<()> {
        while let Some((group, agreed)) = thread.called.pop_first() {
            let agreed = if self.library.groups[group].loops { Vec::new() } else { agreed };
            let frame = self.frame(&mut thread, group, &agreed)?;
            self.frames.insert(FrameKey { thread: thread.id, group }, frame);
        }
        Ok(())
    }

    fn frame(
        &mut self,
        thread: &mut Thread,
        group: usize,
        agreed: &[Option<i64>],
    ) -> Fallible<Frame<'p>> {
        let library = self.library;
        let members = &library.groups[group].goals;
        let (mut prepared, mut last) = (Vec::new(), 0);
        for &id in members {
            let arguments = self.arguments(thread, id, agreed)?;
            let mut usable = Vec::new();
            let goal = &library.goals[id];
            for (at, &plan) in goal.plans.iter().enumerate() {
                self.cx.spend(places(&plan.body) as u64 * 8 + 8, plan.span)?;
                let scope = PlanScope::new(
                    self.cx,
                    self.agent,
                    &plan.parameters,
                    &goal.domains,
                    &arguments,
                );
                let context = plan.when.as_ref();
                if context.and_then(|it| reading::if_constant(self.cx, it, &scope.names)) != Some(0)
                {
                    last += places(&plan.body);
                    usable.push((at, scope));
                }
            }
            last += 3;
            prepared.push((id, arguments, usable));
        }
        let first = &library.goals[members[0]];
        let (name, span) =
            (format!("step of {} in {}", first.name, thread.name), first.plans[0].span);
        let counter = self.declare(name, Domain::Range { min: 0, max: last }, span)?;
        let (mut goals, mut free) = (BTreeMap::new(), Position { var: counter, value: 1 });
        for (id, arguments, usable) in prepared {
            let goal = &library.goals[id];
            let [choosing, recovering, finished] = [0, 1, 2].map(|offset| free.plus(offset));
            free = free.plus(3);
            let (mut candidates, has_backups) = (Vec::new(), usable.len() > 1);
            for (at, scope) in usable {
                let (plan, span) = (goal.plans[at], goal.plans[at].span);
                let name = format!("tried plan {} for {} in {}", at + 1, goal.name, thread.name);
                let tried =
                    has_backups.then(|| self.declare(name, Domain::Bool, span)).transpose()?;
                let steps = self.steps(thread, group, &plan.body, &scope, free)?;
                free = free.plus(places(&plan.body));
                candidates.push(Candidate {
                    plan: at,
                    scope,
                    tried,
                    body: Sequence { steps, end: finished },
                });
            }
            let span = goal.plans[0].name.span;
            goals.insert(
                id,
                Posted { goal: id, arguments, candidates, choosing, recovering, finished, span },
            );
        }
        Ok(Frame { counter, goals, span })
    }

    fn arguments(
        &mut self,
        thread: &Thread,
        id: GoalId,
        agreed: &[Option<i64>],
    ) -> Fallible<Vec<Argument>> {
        let goal = &self.library.goals[id];
        let (plan, span) = (goal.plans[0], goal.plans[0].span);
        let argument = |(at, (parameter, domain)): (usize, (&Parameter, &Domain))| {
            if let Some(&Some(value)) = agreed.get(at) {
                return Ok(Argument::Fixed(value));
            }
            let name = format!("{} of {} in {}", parameter.name.text, goal.name, thread.name);
            self.declare(format!("argument {name}"), domain.clone(), span).map(Argument::Stored)
        };
        plan.parameters.iter().zip(&goal.domains).enumerate().map(argument).collect()
    }

    fn steps(
        &mut self,
        thread: &mut Thread,
        group: usize,
        block: &'p typed::Block<typed::Step>,
        scope: &PlanScope<'p>,
        mut at: Position,
    ) -> Fallible<Vec<Step<'p>>> {
        let mut steps = Vec::new();
        for statement in &block.statements {
            let inner = match &statement.kind {
                StepKind::Achieve { goal: posted, .. } => {
                    let id = self.library.goal_of(posted);
                    let goal = &self.library.goals[id];
                    if goal.group == group {
                        Inner::Loop
                    } else {
                        let known = reading::constant_arguments(
                            self.cx,
                            posted,
                            &goal.domains,
                            &scope.names,
                        );
                        Inner::Subgoal(self.call(thread, id, known))
                    }
                }
                StepKind::Parallel(branches) => {
                    let branches =
                        branches.iter().map(|branch| self.branch(thread, group, branch, scope));
                    Inner::Branches(branches.collect::<Fallible<_>>()?)
                }
                _ => Inner::Nothing,
            };
            steps.push(Step { statement, at, inner });
            at = at.plus(width(statement));
        }
        Ok(steps)
    }

    fn branch(
        &mut self,
        parent: &mut Thread,
        group: usize,
        block: &'p typed::Block<typed::Step>,
        scope: &PlanScope<'p>,
    ) -> Fallible<Sequence<'p>> {
        let span = block.span;
        if parent.depth == NESTING_LIMIT {
            return Mistake::ParallelTooDeep.at(span);
        }
        parent.branches += 1;
        let mut thread =
            self.thread(format!("{}/{}", parent.name, parent.branches), parent.depth + 1);
        let last = places(block);
        self.cx.spend(last as u64 * 8 + 8, span)?;
        let var = self.declare(
            format!("step of branch {}", thread.name),
            Domain::Range { min: 0, max: last },
            span,
        )?;
        let steps = self.steps(&mut thread, group, block, scope, Position { var, value: 0 })?;
        self.frames_of(thread)?;
        Ok(Sequence { steps, end: Position { var, value: last } })
    }
}
