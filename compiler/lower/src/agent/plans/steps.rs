//! The moves of a plan's statements.

use agentc_base::Span;
use agentc_rules::{ActionId, Block, ExprId, NoteKind, VarId, Wait};
use agentc_semantics::typed::{Assignment, Expr, Mention, StepKind};

use super::control::{Frame, FrameKey, Inner, Position, Posted, Sequence, Step};
use super::reading::PlanScope;
use super::{Caller, Writer, first_of, one_of};
use crate::build::select::{Array, Selection};
use crate::build::{blocks, checks, variables, words};
use crate::expr::names;
use crate::{Context, Fallible, Target, statement};

#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a, 'p> {
    pub frame: &'a Frame<'p>,
    pub posted: &'a Posted<'p>,
    pub scope: &'a PlanScope<'p>,
    /// Nothing further out blocks these statements or ends their attempt.
    pub open: ExprId,
    /// Every `parallel` around them is under way. A branch's counter cannot tell, as it rests at its first step.
    pub running: ExprId,
}

/// One statement, with where it goes on success.
pub(super) struct Site<'a, 'p> {
    pub around: &'a Surroundings<'a, 'p>,
    pub at: Position,
    pub next: Position,
    /// Those before its first block, if it has steps inside.
    pub words: String,
    pub span: Span,
}

impl Site<'_, '_> {
    pub fn words_of(&self, cx: &Context, span: Span) -> String {
        words::of(cx, span, &self.around.scope.names)
    }
}

impl<'p> Writer<'_, 'p> {
    /// The last of them leads to `end`.
    pub(super) fn sequence(
        &mut self,
        steps: &[Step<'p>],
        end: Position,
        around: &Surroundings<'_, 'p>,
    ) -> Fallible<()> {
        let mut scope = around.scope.clone();
        for (position, step) in steps.iter().enumerate() {
            let (at, span) = (step.at, step.statement.span);
            let (own, mut heading) = (scope.with(&step.bound), span);
            if let Inner::Blocks(blocks) = &step.inner {
                heading.range.end = blocks.first().map_or(span.range.end, |it| it.span.range.start);
            }
            let words = words::heading(self.cx, heading, &own.names);
            let next = steps.get(position + 1).map_or(end, |it| it.at);
            let around = &Surroundings { scope: &own, ..*around };
            self.step(step, &Site { around, at, next, words, span }, &mut scope)?;
        }
        Ok(())
    }

    /// A `let` changes the scope of the `later` steps.
    fn step(
        &mut self,
        step: &Step<'p>,
        site: &Site<'_, 'p>,
        later: &mut PlanScope<'p>,
    ) -> Fallible<()> {
        let (around, span) = (site.around, site.span);
        let mut guard = self.at_and(site.at, around.open);
        let body = match (&step.statement.kind, &step.inner) {
            (StepKind::Do(action), _) => self.perform(action, site)?,
            (StepKind::Assign(Assignment { variable, fields, value }), _) if fields.is_empty() => {
                self.assign(variable, value.as_ref(), site)?
            }
            (StepKind::Assign(assignment), _) => {
                let told = Some(format!("sets `{}`", site.words));
                self.at_once(told, site, |cx, scope| {
                    statement::assign(cx, assignment, scope, span)
                })?
            }
            (StepKind::Atomic(block), _) => {
                let told = Some("takes an `atomic` step".to_owned());
                self.at_once(told, site, |cx, scope| statement::block(cx, block, scope))?
            }
            (StepKind::Statement(it), _) => self.at_once(None, site, |cx, scope| {
                let mut block = Vec::new();
                statement::lower(cx, it, &mut scope.clone(), &mut block).map(|()| block)
            })?,
            (StepKind::Let(name, value), _) => {
                let body;
                (body, *later) = self.keep(name, value, step.last, site)?;
                body
            }
            (StepKind::While(condition, _), Inner::Blocks(body)) => {
                self.repeat(condition, &body[0], site)?
            }
            (StepKind::Branch(written), Inner::Blocks(blocks)) => {
                self.branch(written, blocks, site)?
            }
            // The layout has unrolled every `for`, and given the others their blocks.
            (StepKind::For(_) | StepKind::While(..) | StepKind::Branch(_), _) => return Ok(()),
            (StepKind::Test(condition), _) => self.test(condition, site)?,
            (StepKind::Await(condition), _) => {
                let (condition, words) = self.deciding(condition, guard, site)?;
                let (places, text) = (vec![guard], format!("waits at `{}`", site.words));
                self.waits.push(Wait { places, condition, ends_when: true, text, span });
                guard = self.all([guard, condition]);
                self.pass(format!("need not wait, since `{words}` holds"), site)
            }
            (StepKind::Achieve { goal, until: None, unless: None }, &Inner::Subgoal(callee)) => {
                let (waiting, open) = (site.at.plus(1), around.open);
                let (on_success, on_failure) = (site.next, around.posted.recovering);
                let caller = Caller { waiting, open, on_success, on_failure };
                return self.call(goal, callee, site.at, caller, site);
            }
            (StepKind::Achieve { goal, until, unless }, &Inner::Subgoal(callee)) => {
                return self.pursue(goal, callee, until.as_ref(), unless.as_ref(), site);
            }
            (StepKind::Achieve { goal, .. }, _) => {
                let (arguments, mut body) = self.goal_arguments(goal, site)?;
                let new = &around.frame.goals[&self.control.library.goal_of(goal)];
                body.extend(self.replace(around.posted, new, arguments, span)?);
                body
            }
            (StepKind::Parallel(_), inner) => {
                let branches = if let Inner::Branches(all) = inner { &all[..] } else { &[] };
                return self.parallel(branches, guard, site);
            }
        };
        self.offer(guard, site.words.clone(), body, span);
        Ok(())
    }

    /// Tells of the step, and moves on to the next.
    pub(super) fn pass(&mut self, text: String, site: &Site<'_, 'p>) -> Block {
        self.tell_and_go(text, site.next, site.span)
    }

    fn fail(&mut self, text: String, site: &Site<'_, 'p>) -> Block {
        self.tell_and_go(text, site.around.posted.recovering, site.span)
    }

    /// A condition that is read to find the possible moves, when `reached` holds; and its words.
    fn deciding(
        &mut self,
        condition: &'p Expr,
        reached: ExprId,
        site: &Site<'_, 'p>,
    ) -> Fallible<(ExprId, String)> {
        let holds = site.around.scope.read(self.cx, condition)?;
        let checks = self.checks_under(reached);
        self.checks.extend(checks);
        Ok((holds, site.words_of(self.cx, condition.span)))
    }

    /// The agent's own array that a step names, and the entries that it can mean.
    fn select(
        &mut self,
        mention: &'p Mention,
        site: &Site<'_, 'p>,
    ) -> Fallible<(Array, Selection)> {
        let (array, scope) =
            (variables::array(self.cx, Some(self.agent), mention)?, site.around.scope);
        let selection =
            names::selected(self.cx, &array, mention, |cx, index| scope.read_or_none(cx, index))?;
        Ok((array, selection))
    }

    fn perform(&mut self, action: &'p Mention, site: &Site<'_, 'p>) -> Fallible<Block> {
        let (_, selection) = self.select(action, site)?;
        let (mut block, mut cases) = (self.checks_under(ExprId::TRUE), Vec::new());
        for (selected, id) in selection.alternatives(&mut self.cx.model.exprs) {
            let id = ActionId(id);
            let (name, guard) = (self.cx.model[id].name.clone(), self.cx.model[id].guard);
            let mut body = crate::agent::guard_checks(self.cx, id);
            let mut done = blocks::perform(self.cx, id, NoteKind::PlanDoes(id), site.span);
            done.push(self.go(site.next, site.span));
            let refused = self.fail(format!("cannot do {name}, whose guard is false"), site);
            body.extend(first_of(vec![(guard, done)], refused, site.span));
            cases.push((selected, body));
        }
        block.extend(one_of(cases, site.span));
        Ok(block)
    }

    fn assign(
        &mut self,
        target: &'p Mention,
        value: Option<&'p Expr>,
        site: &Site<'_, 'p>,
    ) -> Fallible<Block> {
        let ((array, cells), span) = (self.select(target, site)?, site.span);
        let domain = self.cx.model[VarId(array.first)].domain.clone();
        let narrowed = |written| -> Fallible<_> {
            let value = site.around.scope.read_or_none(self.cx, written)?;
            Ok(checks::narrow(self.cx, value, &domain, written.span, Target::Stepped(&array.name)))
        };
        let value = value.map(narrowed).transpose()?;
        let write = |(selected, cell)| (selected, vec![blocks::write(VarId(cell), value, span)]);
        let mut block = self.checks_under(ExprId::TRUE);
        let cases = cells.alternatives(&mut self.cx.model.exprs).into_iter().map(write);
        block.extend(one_of(cases.collect(), span));
        block.extend(self.pass(format!("sets `{}`", site.words), site));
        Ok(block)
    }

    fn test(&mut self, condition: &'p Expr, site: &Site<'_, 'p>) -> Fallible<Block> {
        let holds = site.around.scope.read(self.cx, condition)?;
        let mut block = self.checks_under(ExprId::TRUE);
        let passed = self.pass(format!("passes `{}`", site.words), site);
        let failed = self.fail(format!("fails `{}`", site.words), site);
        block.extend(first_of(vec![(holds, passed)], failed, site.span));
        Ok(block)
    }

    /// With their checks.
    fn goal_arguments(
        &mut self,
        goal: &'p Mention,
        site: &Site<'_, 'p>,
    ) -> Fallible<(Vec<ExprId>, Block)> {
        let library = &self.control.library;
        let domains = &library.goals[library.goal_of(goal)].domains;
        let target = Target::ArgumentOf(&goal.name);
        let read = |it: &'p Expr| Ok((site.around.scope.read_or_none(self.cx, it)?, it.span));
        let given: Vec<_> = goal.arguments.iter().map(read).collect::<Fallible<_>>()?;
        let narrow = |((value, span), domain)| checks::narrow(self.cx, value, domain, span, target);
        let arguments = given.into_iter().zip(domains).map(narrow).collect();
        Ok((arguments, self.checks_under(ExprId::TRUE)))
    }

    /// The move that posts a subgoal and begins to wait for it.
    fn call(
        &mut self,
        goal: &'p Mention,
        callee: FrameKey,
        from: Position,
        caller: Caller,
        site: &Site<'_, 'p>,
    ) -> Fallible<()> {
        let posted = &self.control.frames[&callee].goals[&self.control.library.goal_of(goal)];
        let (arguments, mut body) = self.goal_arguments(goal, site)?;
        body.extend(self.post(posted, &arguments, site.span)?);
        body.push(self.go(caller.waiting, site.span));
        let guard = self.at_and(from, caller.open);
        let words = site.words_of(self.cx, goal.span);
        self.offer(guard, format!("achieve {words}"), body, site.span);
        self.callers.entry(callee).or_default().push(caller);
        Ok(())
    }

    /// CAN's declarative goal. One that has not started takes the same steps as one whose attempt has
    /// ended, so they share a place.
    fn pursue(
        &mut self,
        goal: &'p Mention,
        callee: FrameKey,
        until: Option<&'p Expr>,
        unless: Option<&'p Expr>,
        site: &Site<'_, 'p>,
    ) -> Fallible<()> {
        let ([ready, posting, waiting, giving_up], span) =
            ([0, 1, 2, 3].map(|it| site.at.plus(it)), site.span);
        let name = site.words_of(self.cx, goal.span);
        let counter = self.cx.read(site.at.var);
        let under_way = self.cx.model.exprs.within(counter, ready.value, waiting.value);
        let mut open = site.around.open;
        for (condition, option, told, to) in [
            (until, "stop", "stops pursuing", site.next),
            (unless, "give up", "gives up", giving_up),
        ] {
            let Some(condition) = condition else { continue };
            let reached = self.all([under_way, open]);
            let (holds, words) = self.deciding(condition, reached, site)?;
            let guard = self.all([reached, holds]);
            let body = self.tell_and_go(format!("{told} {name}, since `{words}` holds"), to, span);
            self.offer(guard, format!("{option} {name}"), body, span);
            let lacking = self.not(holds);
            open = self.all([open, lacking]);
        }
        if unless.is_some() {
            let guard = self.at_and(giving_up, site.around.open);
            let body = self.fail(format!("fails `{}`", site.words), site);
            self.offer(guard, format!("fail {name}"), body, span);
        }
        let guard = self.at_and(ready, open);
        let body = self.tell_and_go(format!("begins an attempt at {name}"), posting, span);
        self.offer(guard, format!("attempt {name}"), body, span);
        let caller = Caller { waiting, open, on_success: ready, on_failure: ready };
        self.call(goal, callee, posting, caller, site)
    }

    fn parallel(
        &mut self,
        branches: &[Sequence<'p>],
        open: ExprId,
        site: &Site<'_, 'p>,
    ) -> Fallible<()> {
        let running = self.at_and(site.at, site.around.running);
        let outside = self.not(running);
        let resets = branches.iter().map(|branch| self.clear(branch.end.var, site.span)).collect();
        self.sweeps.extend(blocks::only_if(outside, resets, "", site.span));
        let (mut conditions, around) =
            (vec![open], &Surroundings { open, running, ..*site.around });
        for branch in branches {
            self.sequence(&branch.steps, branch.end, around)?;
            conditions.push(self.is_at(branch.end));
        }
        let guard = self.all(conditions);
        let body = self.pass("has finished every branch of `parallel`".to_owned(), site);
        self.offer(guard, "join the branches".to_owned(), body, site.span);
        Ok(())
    }
}
