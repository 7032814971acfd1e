//! The moves of a plan's statements.

use agentc_base::Span;
use agentc_rules::{ActionId, Block, ExprId, NoteKind, Statement, VarId, Wait};
use agentc_syntax::ast::{self, StatementKind};

use super::control::{Frame, FrameKey, Inner, Place, Posted, Sequence, Step};
use super::reading::PlanScope;
use super::{Caller, Writer, first_of, one_of};
use crate::Fallible;
use crate::call::Reference;
use crate::statement::only_if;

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
struct Site<'a, 'p> {
    around: &'a Surroundings<'a, 'p>,
    at: Place,
    next: Place,
    words: String,
    span: Span,
}

impl<'p> Writer<'_, 'p> {
    pub(super) fn sequence(
        &mut self,
        sequence: &Sequence<'p>,
        around: &Surroundings<'_, 'p>,
    ) -> Fallible<()> {
        for (position, step) in sequence.steps.iter().enumerate() {
            let (names, loc) = (&around.scope.names, step.statement.loc);
            let words = self.lowerer.words_at(loc, names).trim_end_matches([';', ' ']).to_owned();
            self.step(
                step,
                &Site {
                    around,
                    at: step.at,
                    next: sequence.place(position + 1),
                    words,
                    span: names.span(loc),
                },
            )?;
        }
        Ok(())
    }

    fn step(&mut self, step: &Step<'p>, site: &Site<'_, 'p>) -> Fallible<()> {
        let (around, span) = (site.around, site.span);
        let mut guard = self.at_and(site.at, around.open);
        let body = match (&step.statement.kind, &step.inner) {
            (StatementKind::Do(action), _) => self.perform(action, site)?,
            (StatementKind::Assign { target, value }, _) => self.assign(*target, *value, site)?,
            (StatementKind::Test(condition), _) => self.test(*condition, site)?,
            (StatementKind::Await(condition), _) => {
                let (holds, words) = self.deciding(*condition, guard, site)?;
                let text = format!("waits at `{}`", site.words);
                self.waits.push(Wait {
                    places: vec![guard],
                    condition: holds,
                    ends_when: true,
                    text,
                    span,
                });
                guard = self.all([guard, holds]);
                self.tell_and_go(format!("need not wait, since `{words}` holds"), site.next, span)
            }
            (StatementKind::Achieve { goal, until, unless }, &Inner::Subgoal(callee)) => {
                return match until.or(*unless) {
                    Some(_) => self.pursue(goal, callee, *until, *unless, site),
                    None => {
                        let (waiting, on_failure) = (site.at.plus(1), around.posted.recovering);
                        let caller = Caller {
                            waiting,
                            open: around.open,
                            on_success: site.next,
                            on_failure,
                        };
                        self.call(goal, callee, site.at, caller, site)
                    }
                };
            }
            (StatementKind::Achieve { goal, .. }, _) => {
                let (arguments, mut body) = self.goal_arguments(goal, site)?;
                let new = &around.frame.goals[&self.control.library.goal_of(goal)];
                body.extend(self.replace(around.posted, new, arguments, span)?);
                body
            }
            (_, Inner::Branches(branches)) => return self.parallel(branches, guard, site),
            _ => {
                return crate::misplaced(span, "this statement", "a plan cannot take it as a step");
            }
        };
        self.offer(guard, site.words.clone(), body, span);
        Ok(())
    }

    fn fail(&mut self, text: String, site: &Site<'_, 'p>) -> Block {
        self.tell_and_go(text, site.around.posted.recovering, site.span)
    }

    /// A condition that is read to find the possible moves, when `reached` holds; and its words.
    fn deciding(
        &mut self,
        condition: ast::ExprId,
        reached: ExprId,
        site: &Site<'_, 'p>,
    ) -> Fallible<(ExprId, String)> {
        let holds = self.lowerer.read_in_plan(condition, site.around.scope)?;
        let checks = self.checks_under(reached);
        self.checks.extend(checks);
        Ok((holds, self.lowerer.words(condition, &site.around.scope.names)))
    }

    fn read_all(
        &mut self,
        exprs: &[ast::ExprId],
        site: &Site<'_, 'p>,
    ) -> Fallible<Vec<(ExprId, Span)>> {
        let scope = site.around.scope;
        exprs
            .iter()
            .map(|&expr| Ok((self.lowerer.read_in_plan(expr, scope)?, scope.names.span_of(expr))))
            .collect()
    }

    fn perform(&mut self, action: &ast::Invocation, site: &Site<'_, 'p>) -> Fallible<Block> {
        let table = self.lowerer.action_table(self.agent, &action.name, site.span)?;
        let arguments = self.read_all(&action.arguments, site)?;
        let selection = self.lowerer.select(&table, &arguments, "argument")?;
        let (mut block, mut cases) = (self.checks_under(ExprId::TRUE), Vec::new());
        for (selected, id) in self.lowerer.alternatives(&selection) {
            let id = ActionId(id);
            let (name, guard) = (self.lowerer.model[id].name.clone(), self.lowerer.model[id].guard);
            let checks = self.lowerer.minds[self.agent.index()].guard_checks.get(&id);
            let mut body: Block =
                checks.into_iter().flatten().cloned().map(Statement::Require).collect();
            let mut done = self.lowerer.perform(id, NoteKind::PlanDoes(id), site.span);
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
        target: ast::ExprId,
        value: Option<ast::ExprId>,
        site: &Site<'_, 'p>,
    ) -> Fallible<Block> {
        let (scope, span) = (site.around.scope, site.span);
        let target = Reference::of(target, &scope.names)?;
        let table = self.lowerer.agent_table(self.agent, target)?;
        let indices = self.read_all(target.arguments, site)?;
        let cells = self.lowerer.select(&table, &indices, "index")?;
        let domain = self.lowerer.model[VarId(table.first)].domain.clone();
        let narrowed = |expr| -> Fallible<_> {
            let value = self.lowerer.read_in_plan(expr, scope)?;
            let subject = || ["the value ".to_owned(), format!(" of `{}`", table.name)];
            Ok(self.lowerer.narrow(value, &domain, scope.names.span_of(expr), subject))
        };
        let value = value.map(narrowed).transpose()?;
        let write = |(selected, cell)| {
            let var = VarId(cell);
            (
                selected,
                vec![value.map_or(Statement::Any { var, span }, |value| Statement::Assign {
                    var,
                    value,
                    span,
                })],
            )
        };
        let mut block = self.checks_under(ExprId::TRUE);
        block.extend(one_of(
            self.lowerer.alternatives(&cells).into_iter().map(write).collect(),
            span,
        ));
        block.extend(self.tell_and_go(format!("sets `{}`", site.words), site.next, span));
        Ok(block)
    }

    fn test(&mut self, condition: ast::ExprId, site: &Site<'_, 'p>) -> Fallible<Block> {
        let holds = self.lowerer.read_in_plan(condition, site.around.scope)?;
        let mut block = self.checks_under(ExprId::TRUE);
        let passed = self.tell_and_go(format!("passes `{}`", site.words), site.next, site.span);
        let failed = self.fail(format!("fails `{}`", site.words), site);
        block.extend(first_of(vec![(holds, passed)], failed, site.span));
        Ok(block)
    }

    /// With their checks.
    fn goal_arguments(
        &mut self,
        goal: &ast::Invocation,
        site: &Site<'_, 'p>,
    ) -> Fallible<(Vec<ExprId>, Block)> {
        let library = &self.control.library;
        let domains = &library.goals[library.goal_of(goal)].domains;
        let subject = || ["the argument ".to_owned(), format!(" of `{}`", goal.name.text)];
        let given = self.read_all(&goal.arguments, site)?;
        let narrow = |((value, span), domain)| self.lowerer.narrow(value, domain, span, subject);
        let arguments = given.into_iter().zip(domains).map(narrow).collect();
        Ok((arguments, self.checks_under(ExprId::TRUE)))
    }

    /// The move that posts a subgoal and begins to wait for it.
    fn call(
        &mut self,
        goal: &ast::Invocation,
        callee: FrameKey,
        from: Place,
        caller: Caller,
        site: &Site<'_, 'p>,
    ) -> Fallible<()> {
        let control = self.control;
        let (arguments, mut body) = self.goal_arguments(goal, site)?;
        body.extend(self.post(
            &control.frames[&callee].goals[&control.library.goal_of(goal)],
            &arguments,
            site.span,
        )?);
        body.push(self.go(caller.waiting, site.span));
        let guard = self.at_and(from, caller.open);
        let words = self.lowerer.words_at(goal.loc, &site.around.scope.names);
        self.offer(guard, format!("achieve {words}"), body, site.span);
        self.callers.entry(callee).or_default().push(caller);
        Ok(())
    }

    /// CAN's declarative goal. One that has not started takes the same steps as one whose attempt has
    /// ended, so they share a place.
    fn pursue(
        &mut self,
        goal: &ast::Invocation,
        callee: FrameKey,
        until: Option<ast::ExprId>,
        unless: Option<ast::ExprId>,
        site: &Site<'_, 'p>,
    ) -> Fallible<()> {
        let ([ready, posting, waiting, giving_up], span) =
            ([0, 1, 2, 3].map(|it| site.at.plus(it)), site.span);
        let name = self.lowerer.words_at(goal.loc, &site.around.scope.names);
        let counter = self.lowerer.read(site.at.var);
        let under_way = self.lowerer.model.exprs.within(counter, ready.value, waiting.value);
        let mut open = site.around.open;
        for (condition, option, deed, to) in [
            (until, "stop", "stops pursuing", site.next),
            (unless, "give up", "gives up", giving_up),
        ] {
            let Some(condition) = condition else { continue };
            let reached = self.all([under_way, open]);
            let (holds, words) = self.deciding(condition, reached, site)?;
            let guard = self.all([reached, holds]);
            let body = self.tell_and_go(format!("{deed} {name}, since `{words}` holds"), to, span);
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
        self.call(
            goal,
            callee,
            posting,
            Caller { waiting, open, on_success: ready, on_failure: ready },
            site,
        )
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
        self.sweeps.extend(only_if(outside, resets, "", site.span));
        let mut conditions = vec![open];
        for branch in branches {
            self.sequence(branch, &Surroundings { open, running, ..*site.around })?;
            conditions.push(self.lowerer.is_at(branch.end));
        }
        let guard = self.all(conditions);
        let body = self.tell_and_go(
            "has finished every branch of `parallel`".to_owned(),
            site.next,
            site.span,
        );
        self.offer(guard, "join the branches".to_owned(), body, site.span);
        Ok(())
    }
}
