//! The control variables, and what each of their values stands for.

use std::collections::BTreeMap;

use agentc_base::{Code, Span};
use agentc_rules::{AgentId, Domain, Index, Role, VarId};
use agentc_syntax::ast::{self, MemberKind, StatementKind};
use rustc_hash::FxHashSet;

use super::library::{GoalId, Library};
use super::reading::{Argument, PlanScope};
use crate::select::{combination, combination_count};
use crate::{Fallible, Lowerer, NESTING_LIMIT, error};

#[derive(Default)]
pub(super) struct Control<'p> {
    pub library: Library<'p>,
    pub intentions: Vec<Intention>,
    /// Each comes after all that call it.
    pub frames: BTreeMap<FrameKey, Frame<'p>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct FrameKey {
    thread: usize,
    group: usize,
}

/// A value of a counter or a status.
#[derive(Clone, Copy)]
pub(super) struct Place {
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
    pub choosing: Place,
    /// Its plan has just failed. No step ends here.
    pub recovering: Place,
    /// Its plan has no step left.
    pub finished: Place,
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
    pub end: Place,
}

/// A statement, whose [`width`] places begin with `at`.
pub(super) struct Step<'p> {
    pub statement: &'p ast::Statement,
    pub at: Place,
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
    pub fn of(self, var: VarId) -> Place {
        Place { var, value: self as i64 }
    }
}

impl Place {
    pub fn plus(self, places: i64) -> Self {
        Self { value: self.value + places, ..self }
    }
}

impl Sequence<'_> {
    /// Where the step at this position begins, or the end.
    pub fn place(&self, position: usize) -> Place {
        self.steps.get(position).map_or(self.end, |step| step.at)
    }
}

/// An `achieve` is about to post its goal, or waits for it. With `until`, it may also be about to
/// begin an attempt, which comes first; with `unless`, about to fail, which comes last.
fn width(statement: &ast::Statement) -> i64 {
    match statement.kind {
        StatementKind::Achieve { unless: Some(_), .. } => 4,
        StatementKind::Achieve { until: Some(_), .. } => 3,
        StatementKind::Achieve { .. } => 2,
        _ => 1,
    }
}

fn places(block: &ast::Block) -> i64 {
    block.statements.iter().map(width).sum()
}

/// Declares each thread's variables together, since they change together.
struct Layout<'a, 'p> {
    lowerer: &'a mut Lowerer<'p>,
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

impl<'p> Lowerer<'p> {
    pub(super) fn lay_out_control(
        &mut self,
        agent: AgentId,
        library: Library<'p>,
    ) -> Fallible<Control<'p>> {
        let requested = self.requested_goals(agent, &library)?;
        let mut layout = Layout {
            lowerer: self,
            agent,
            library: &library,
            frames: BTreeMap::new(),
            threads: 0,
            indices: Vec::new(),
        };
        let lay_out = |(goal, arguments, span)| layout.intention(goal, arguments, span);
        let intentions = requested.into_iter().map(lay_out).collect::<Fallible<_>>()?;
        let frames = layout.frames;
        Ok(Control { library, intentions, frames })
    }

    /// An argument that is not constant may have any value.
    fn requested_goals(
        &mut self,
        agent: AgentId,
        library: &Library<'p>,
    ) -> Fallible<Vec<(GoalId, Vec<i64>, Span)>> {
        let mind = &self.minds[agent.index()];
        let (members, scope) = (mind.members, mind.scope.clone());
        let (mut requested, mut seen) = (Vec::new(), FxHashSet::default());
        for member in members {
            let MemberKind::Request { goal: invocation, .. } = &member.kind else { continue };
            let (goal, span) = (library.goal_of(invocation), scope.span(member.loc));
            let domains = &library.goals[goal].domains;
            let known = self.constant_arguments(invocation, domains, &scope);
            let narrowed = |(domain, known): (&Domain, Option<i64>)| {
                known.map_or(domain.clone(), |value| Domain::Range { min: value, max: value })
            };
            let possible: Vec<Domain> = domains.iter().zip(known).map(narrowed).collect();
            let count = combination_count(&possible);
            self.reserve_bits(count, span)?;
            for position in 0..count {
                let arguments: Vec<i64> =
                    combination(&possible, position).iter().map(|it| it.value).collect();
                if seen.insert((goal, arguments.clone())) {
                    requested.push((goal, arguments, span));
                }
            }
        }
        Ok(requested)
    }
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
        self.lowerer.declare(
            Some(self.agent),
            &name,
            &array,
            &self.indices,
            domain,
            Role::Control,
            span,
        )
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
            for (at, &(plan, span)) in library.goals[id].plans.iter().enumerate() {
                self.lowerer.spend(places(&plan.body) as u64 * 8 + 8, span)?;
                let scope = self.lowerer.plan_scope(
                    self.agent,
                    plan,
                    &library.goals[id].domains,
                    &arguments,
                );
                if plan
                    .when
                    .and_then(|context| self.lowerer.constant_in_plan(context, &scope.names))
                    != Some(0)
                {
                    last += places(&plan.body);
                    usable.push((at, scope));
                }
            }
            last += 3;
            prepared.push((id, arguments, usable));
        }
        let first = &library.goals[members[0]];
        let (name, span) = (format!("step of {} in {}", first.name, thread.name), first.plans[0].1);
        let counter = self.declare(name, Domain::Range { min: 0, max: last }, span)?;
        let (mut goals, mut free) = (BTreeMap::new(), Place { var: counter, value: 1 });
        for (id, arguments, usable) in prepared {
            let goal = &library.goals[id];
            let [choosing, recovering, finished] = [0, 1, 2].map(|offset| free.plus(offset));
            free = free.plus(3);
            let (mut candidates, has_backups) = (Vec::new(), usable.len() > 1);
            for (at, scope) in usable {
                let (plan, span) = goal.plans[at];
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
            let span = self.lowerer.minds[self.agent.index()].scope.span(goal.plans[0].0.name.loc);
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
        let (plan, span) = goal.plans[0];
        let argument = |(at, (parameter, domain)): (usize, (&ast::Parameter, &Domain))| {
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
        block: &'p ast::Block,
        scope: &PlanScope<'p>,
        mut at: Place,
    ) -> Fallible<Vec<Step<'p>>> {
        let mut steps = Vec::new();
        for statement in &block.statements {
            let inner = match &statement.kind {
                StatementKind::Achieve { goal: invocation, .. } => {
                    let id = self.library.goal_of(invocation);
                    let goal = &self.library.goals[id];
                    if goal.group == group {
                        Inner::Loop
                    } else {
                        let known = self.lowerer.constant_arguments(
                            invocation,
                            &goal.domains,
                            &scope.names,
                        );
                        Inner::Subgoal(self.call(thread, id, known))
                    }
                }
                StatementKind::Parallel(branches) => {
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
        block: &'p ast::Block,
        scope: &PlanScope<'p>,
    ) -> Fallible<Sequence<'p>> {
        let span = scope.names.span(block.loc);
        if parent.depth == NESTING_LIMIT {
            let message = "`parallel` passes the limit of 256 levels of nesting";
            return error(
                Code::ParallelTooDeep,
                message,
                span,
                "this is one level too deep",
                "merge some of the branches",
            );
        }
        parent.branches += 1;
        let mut thread =
            self.thread(format!("{}/{}", parent.name, parent.branches), parent.depth + 1);
        let last = places(block);
        self.lowerer.spend(last as u64 * 8 + 8, span)?;
        let var = self.declare(
            format!("step of branch {}", thread.name),
            Domain::Range { min: 0, max: last },
            span,
        )?;
        let steps = self.steps(&mut thread, group, block, scope, Place { var, value: 0 })?;
        self.frames_of(thread)?;
        Ok(Sequence { steps, end: Place { var, value: last } })
    }
}
