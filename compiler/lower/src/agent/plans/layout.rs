//! Declares the control variables, and gives each statement its places.

use std::collections::BTreeMap;

use agentc_base::Span;
use agentc_rules::{AgentId, Domain, ExprId, Index, Role, VarId};
use agentc_semantics::typed::{self, Binders, Loop, Name, Parameter, StepKind};
use indexmap::IndexMap;

use super::control::{
    Candidate, Control, Frame, FrameKey, Inner, Intention, Nested, Position, Posted, STATUSES,
    Sequence, Step, width,
};
use super::library::{GoalId, Library};
use super::reading::{self, Argument, PlanScope};
use crate::build::select;
use crate::build::variables::{self, Naming};
use crate::context::NESTING_LIMIT;
use crate::expr::{self, constant, quantifier, types};
use crate::mistakes::Failure;
use crate::{Binding, Context, Fallible, Mistake, OutOfPlace, Reader, Scope};

/// Declares each thread's variables together, since they change together.
struct Layout<'a, 'p> {
    cx: &'a mut Context<'p>,
    agent: AgentId,
    library: &'a Library<'p>,
    frames: BTreeMap<FrameKey, Frame<'p>>,
    threads: usize,
    /// The position of the intention in hand, and its arguments.
    intention: usize,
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

/// What a block's statements can know before any run.
#[derive(Clone)]
struct Setting<'p> {
    group: usize,
    names: Scope<'p>,
    bound: Vec<(&'p Name, Binding<'p>)>,
}

/// The first request for a goal, and whether a statement may make one.
type Requests = IndexMap<(GoalId, Vec<i64>), (Span, bool)>;

pub(super) fn lay_out<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    library: Library<'p>,
) -> Fallible<Control<'p>> {
    let requested = requested_goals(cx, agent, &library)?;
    let (frames, threads, indices) = Default::default();
    let mut layout =
        Layout { cx, agent, library: &library, frames, threads, intention: 0, indices };
    let lay_out =
        |((goal, arguments), (span, is_asked))| layout.intention(goal, arguments, is_asked, span);
    let intentions = requested.into_iter().map(lay_out).collect::<Fallible<_>>()?;
    let frames = layout.frames;
    Ok(Control { library, intentions, frames })
}

/// An argument that is not constant may have any value.
fn requested_goals<'p>(
    cx: &mut Context<'p>,
    agent: AgentId,
    library: &Library<'p>,
) -> Fallible<Requests> {
    let (family, scope) = (cx.minds[agent.index()].family, cx.minds[agent.index()].scope.clone());
    let mut all = Vec::new();
    for request in &family.goals.requests {
        let instances = types::instances(cx, &request.parameters, &scope, request.span)?;
        all.extend(instances.into_iter().map(|it| (&request.goal, it.scope, request.span, false)));
    }
    all.extend(family.goals.asked.iter().map(|goal| (goal, scope.clone(), goal.span, true)));
    let mut requested = Requests::new();
    for (mention, scope, span, is_statement) in all {
        let goal = library.goal_of(mention);
        let domains = &library.goals[goal].domains;
        let known = reading::constant_arguments(cx, mention, domains, &scope);
        let narrowed = |(domain, known): (&Domain, Option<i64>)| {
            known.map_or(domain.clone(), |value| Domain::Range { min: value, max: value })
        };
        let possible: Vec<Domain> = domains.iter().zip(known).map(narrowed).collect();
        let count = select::combination_count(&possible);
        cx.reserve_bits(count, span)?;
        for position in 0..count {
            let arguments =
                select::combination(&possible, position).iter().map(|it| it.value).collect();
            requested.entry((goal, arguments)).or_insert((span, false)).1 |= is_statement;
        }
    }
    Ok(requested)
}

impl<'p> Layout<'_, 'p> {
    fn intention(
        &mut self,
        goal: GoalId,
        arguments: Vec<i64>,
        is_asked: bool,
        span: Span,
    ) -> Fallible<Intention> {
        let name = self.library.goals[goal].with(&arguments);
        self.indices = self.library.goals[goal].indices(&arguments);
        let statuses = Domain::Enum(STATUSES.map(String::from).into());
        let status = self.declare(format!("status of {name}"), statuses, span)?;
        let asked = is_asked
            .then(|| self.declare(format!("request for {name}"), Domain::Bool, span))
            .transpose()?;
        let mut thread = self.thread(name, 0);
        let frame = self.call(&mut thread, goal, arguments.iter().copied().map(Some).collect());
        self.frames_of(thread)?;
        self.intention += 1;
        Ok(Intention { goal, arguments, status, asked, frame, span })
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
        let mut prepared = Vec::new();
        for &id in members {
            let arguments = self.arguments(thread, id, agreed)?;
            let mut usable = Vec::new();
            let goal = &library.goals[id];
            for (at, &plan) in goal.plans.iter().enumerate() {
                self.cx.spend(8, plan.span)?;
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
                    usable.push((at, scope));
                }
            }
            prepared.push((id, arguments, usable));
        }
        let first = &library.goals[members[0]];
        let (name, span) =
            (format!("step of {} in {}", first.name, thread.name), first.plans[0].span);
        let counter = self.counter(name, span)?;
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
                let setting = Setting { group, names: scope.names.clone(), bound: Vec::new() };
                let steps = self.steps(thread, &plan.body, &setting, &mut free)?;
                let body = Sequence { steps, end: finished };
                candidates.push(Candidate { plan: at, scope, tried, body });
            }
            let span = goal.plans[0].name.span;
            let posted =
                Posted { goal: id, arguments, candidates, choosing, recovering, finished, span };
            goals.insert(id, posted);
        }
        self.cx.widen(counter, Domain::Range { min: 0, max: free.value - 1 })?;
        Ok(Frame { counter, intention: self.intention, goals, span })
    }

    /// It is widened once its places are known.
    fn counter(&mut self, name: String, span: Span) -> Fallible<VarId> {
        self.declare(name, Domain::Range { min: 0, max: 0 }, span)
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

    /// Takes their places from `free` on.
    fn steps(
        &mut self,
        thread: &mut Thread,
        block: &'p typed::Block<typed::Step>,
        setting: &Setting<'p>,
        free: &mut Position,
    ) -> Fallible<Vec<Step<'p>>> {
        let (mut steps, mut own) = (Vec::new(), Vec::new());
        for statement in &block.statements {
            self.cx.spend(width(statement) as u64 * 8, statement.span)?;
            if let StepKind::For(each) = &statement.kind {
                for round in self.rounds(each, setting, statement.span)? {
                    steps.extend(self.steps(thread, &each.body, &round, free)?);
                }
                continue;
            }
            let at = std::mem::replace(free, free.plus(width(statement)));
            let inner = self.inner(thread, statement, setting, free)?;
            own.push(steps.len());
            steps.push(Step { statement, at, inner, bound: setting.bound.clone(), last: 0 });
        }
        own.into_iter().for_each(|at| steps[at].last = free.value - 1);
        Ok(steps)
    }

    fn inner(
        &mut self,
        thread: &mut Thread,
        statement: &'p typed::Step,
        setting: &Setting<'p>,
        free: &mut Position,
    ) -> Fallible<Inner<'p>> {
        let blocks = match &statement.kind {
            StepKind::Achieve { goal: posted, .. } => {
                let id = self.library.goal_of(posted);
                let goal = &self.library.goals[id];
                if goal.group == setting.group {
                    return Ok(Inner::Loop);
                }
                let known =
                    reading::constant_arguments(self.cx, posted, &goal.domains, &setting.names);
                return Ok(Inner::Subgoal(self.call(thread, id, known)));
            }
            StepKind::Parallel(branches) => {
                let branches = branches.iter().map(|branch| self.branch(thread, branch, setting));
                return Ok(Inner::Branches(branches.collect::<Fallible<_>>()?));
            }
            StepKind::Branch(branching) => branching.blocks(),
            StepKind::While(_, body) => vec![body],
            _ => return Ok(Inner::Nothing),
        };
        let nested = |block: &'p typed::Block<_>| {
            let steps = self.steps(thread, block, setting, free)?;
            Ok(Nested { steps, last: free.value - 1, span: block.span })
        };
        blocks.into_iter().map(nested).collect::<Fallible<_>>().map(Inner::Blocks)
    }

    /// A `for` is unrolled.
    fn rounds(
        &mut self,
        each: &'p Loop<typed::Step>,
        outer: &Setting<'p>,
        span: Span,
    ) -> Fallible<Vec<Setting<'p>>> {
        let (from, cx) = (self.cx.checks.mark(), &mut *self.cx);
        let (Binders { each: names, filter }, scope) =
            (&each.binders, outer.names.by(Reader::Constant));
        let all = quantifier::combinations(cx, &each.binders, &scope, span, &mut |_, _, _| Ok(()));
        let all = all.and_then(|all| quantifier::filtered(cx, all, filter, expr::condition));
        let all = all.or_else(|failure| match *failure {
            Failure::Mistake(Mistake::NotConstant, at)
            | Failure::OutOfPlace(OutOfPlace::NotAValue { .. }, at) => Mistake::VaryingLoop.at(at),
            _ => Err(failure),
        })?;
        constant::refuse_faults(cx, from)?;
        let mut rounds = Vec::new();
        for round in all.into_iter().filter(|round| round.present != ExprId::FALSE) {
            let own = round.scope.bindings().take(names.len());
            let own = Vec::from_iter(own.map(|(name, it)| (name, it.clone())));
            let is_constant = |(_, it): &(_, Binding)| match it {
                Binding::Value(value, _) => constant::is_constant(cx, *value),
                _ => false,
            };
            if round.present != ExprId::TRUE || !own.iter().all(is_constant) {
                return Mistake::VaryingLoop
                    .at(filter.as_ref().map_or(names[0].0.span, |it| it.span));
            }
            let bound = outer.bound.iter().cloned().chain(own.into_iter().rev()).collect();
            rounds.push(Setting { names: round.scope.read_like(&outer.names), bound, ..*outer });
        }
        Ok(rounds)
    }

    fn branch(
        &mut self,
        parent: &mut Thread,
        block: &'p typed::Block<typed::Step>,
        setting: &Setting<'p>,
    ) -> Fallible<Sequence<'p>> {
        let span = block.span;
        if parent.depth == NESTING_LIMIT {
            return Mistake::ParallelTooDeep.at(span);
        }
        parent.branches += 1;
        let mut thread =
            self.thread(format!("{}/{}", parent.name, parent.branches), parent.depth + 1);
        self.cx.spend(8, span)?;
        let var = self.counter(format!("step of branch {}", thread.name), span)?;
        let mut end = Position { var, value: 0 };
        let steps = self.steps(&mut thread, block, setting, &mut end)?;
        self.cx.widen(end.var, Domain::Range { min: 0, max: end.value })?;
        self.frames_of(thread)?;
        Ok(Sequence { steps, end })
    }
}
