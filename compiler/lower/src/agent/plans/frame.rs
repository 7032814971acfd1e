//! A goal's own steps: posting it, choosing a plan, falling back on another, and ending.

use agentc_base::Span;
use agentc_rules::{Arm, Block, Domain, ExprId, Goal, NoteKind, Statement, VarId};
use agentc_semantics::typed::Guarded;
use rustc_hash::FxHashSet;

use super::control::{Candidate, Frame, FrameKey, Position, Posted};
use super::reading::Argument;
use super::steps::Surroundings;
use super::{Caller, Writer, one_of};
use crate::Fallible;
use crate::build::{blocks, select, words};

/// With more combinations of stored arguments than this, a note names the goal alone.
const MOST_NAMES: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    First,
    Backup,
}

impl<'p> Writer<'_, 'p> {
    /// All of the frame's callers have been written.
    pub(super) fn frame(&mut self, key: FrameKey, frame: &Frame<'p>) -> Fallible<()> {
        self.intention = frame.intention;
        let callers = self.callers.remove(&key).unwrap_or_default();
        let open = match &callers[..] {
            [first, rest @ ..] if rest.iter().all(|it| it.open == first.open) => first.open,
            _ => {
                let cases: Vec<_> =
                    callers.iter().map(|it| self.at_and(it.waiting, it.open)).collect();
                self.cx.model.exprs.or(cases)
            }
        };
        self.sweep(frame, &callers);
        for posted in frame.goals.values() {
            let (name, span) = (self.control.library.goals[posted.goal].name, posted.span);
            let guard = self.at_and(posted.choosing, open);
            let body = self.choose_plan(posted, Choice::First, &callers)?;
            self.offer(guard, format!("choose a plan for {name}"), body, span);

            let guard = self.at_and(posted.finished, open);
            let mut body = self.tell_of(posted, NoteKind::Step, "completes the plan for", span)?;
            body.extend(self.resume(&callers, |caller| caller.on_success, span)?);
            self.offer(guard, format!("complete {name}"), body, span);

            let guard = self.is_at(posted.recovering);
            let body = self.choose_plan(posted, Choice::Backup, &callers)?;
            self.recoveries.push(blocks::only_if(guard, body, "", span));

            for Candidate { body, scope, .. } in &posted.candidates {
                let around = &Surroundings { frame, posted, scope, open, running: ExprId::TRUE };
                self.sequence(&body.steps, body.end, around)?;
            }
        }
        Ok(())
    }

    fn sweep(&mut self, frame: &Frame<'p>, callers: &[Caller]) {
        let idle = Position { var: frame.counter, value: 0 };
        let places = callers.iter().map(|caller| caller.waiting).chain([idle]);
        let reasons: Vec<ExprId> = places.map(|place| self.is_at(place)).collect();
        let kept = self.cx.model.exprs.or(reasons);
        let owned = frame.goals.values().flat_map(|posted| tried(posted).chain(stored(posted)));
        let body = owned.chain([frame.counter]).map(|var| self.clear(var, frame.span)).collect();
        let abandoned = self.not(kept);
        self.sweeps.extend(blocks::only_if(abandoned, body, "", frame.span));
    }

    fn choose_plan(
        &mut self,
        posted: &Posted<'p>,
        choice: Choice,
        callers: &[Caller],
    ) -> Fallible<Block> {
        let goal = &self.control.library.goals[posted.goal];
        let (mut block, mut arms) = (Vec::new(), Vec::new());
        // The first plan of the chain in hand, and that none of its plans so far can be chosen.
        let (mut chain, mut is_unclaimed) = (0, ExprId::TRUE);
        for candidate in &posted.candidates {
            let first = goal.fallbacks[..=candidate.plan].iter().rposition(|is| !is).unwrap_or(0);
            if std::mem::replace(&mut chain, first) != first {
                is_unclaimed = ExprId::TRUE;
            }
            let untried = match (choice, candidate.tried) {
                (Choice::First, _) => ExprId::TRUE,
                (Choice::Backup, Some(var)) => self.is_at(Position { var, value: 0 }),
                (Choice::Backup, None) => continue,
            };
            let untried = self.all([is_unclaimed, untried]);
            let Guarded { ref when, span, .. } = *goal.plans[candidate.plan];
            let which = self.plan_name(posted.goal, candidate.plan);
            let (mut context, mut text) = (ExprId::TRUE, format!("{which} for {}", goal.name));
            if let Some(when) = when {
                context = candidate.scope.read(self.cx, when)?;
                block.extend(self.checks_under(untried));
                text +=
                    &format!(", when {}", words::of(self.cx, when.span, &candidate.scope.names));
            }
            let verb = if choice == Choice::First { "chooses" } else { "falls back on" };
            let mut body =
                self.tell_of(posted, NoteKind::ChoosesPlan, &format!("{verb} {which} for"), span)?;
            body.extend(candidate.tried.map(|var| self.go(Position { var, value: 1 }, span)));
            body.push(self.go(candidate.body.start(), span));
            let guard = self.all([untried, context]);
            arms.push(Arm { guard, body, text: text.into(), span });
            if goal.fallbacks.get(candidate.plan + 1) == Some(&true) {
                let is_passed = self.not(guard);
                is_unclaimed = self.all([is_unclaimed, is_passed]);
            }
        }
        let lack = if choice == Choice::First {
            "has no plan that applies to"
        } else {
            "has no backup for"
        };
        let mut otherwise = self.tell_of(posted, NoteKind::Step, lack, posted.span)?;
        otherwise.extend(self.resume(callers, |caller| caller.on_failure, posted.span)?);
        if arms.is_empty() {
            return Ok(otherwise);
        }
        block.push(Statement::Choose { arms, otherwise, span: posted.span });
        Ok(block)
    }

    fn plan_name(&self, goal: usize, plan: usize) -> String {
        match self.control.library.goals[goal].plans.len() {
            1 => "the plan".to_owned(),
            count => format!("plan {} of {count}", plan + 1),
        }
    }

    /// Moves on whichever caller is waiting.
    fn resume(
        &mut self,
        callers: &[Caller],
        to: impl Fn(&Caller) -> Position,
        span: Span,
    ) -> Fallible<Block> {
        self.cx.spend(callers.len() as u64, span)?;
        let case = |caller: &Caller| (self.is_at(caller.waiting), vec![self.go(to(caller), span)]);
        Ok(one_of(callers.iter().map(case).collect(), span))
    }

    /// Stores the arguments, which lie within their domains, and leaves the choice of a plan to the next step.
    pub(super) fn post(
        &mut self,
        posted: &Posted<'p>,
        arguments: &[ExprId],
        span: Span,
    ) -> Fallible<Block> {
        let mut block = Vec::new();
        for (argument, &value) in posted.arguments.iter().zip(arguments) {
            if let Argument::Stored(var) = *argument {
                block.push(Statement::Assign { var, value, span });
            }
        }
        block.push(self.go(posted.choosing, span));
        block.extend(self.tell_of(posted, NoteKind::PostsGoal, "looks for a plan for", span)?);
        Ok(block)
    }

    /// Posts a goal in place of another of the same frame, whose backups are forgotten.
    pub(super) fn replace(
        &mut self,
        old: &Posted<'p>,
        new: &Posted<'p>,
        mut arguments: Vec<ExprId>,
        span: Span,
    ) -> Fallible<Block> {
        let mut block = Vec::new();
        // Each may read the variables that the earlier ones overwrite.
        for argument in arguments.iter_mut().skip(1) {
            let (local, read) = self.cx.local("argument", self.cx.model.exprs.sort(*argument));
            block.push(Statement::Let { local, value: std::mem::replace(argument, read) });
        }
        block.extend(self.post(new, &arguments, span)?);
        let stale = tried(old).chain(stored(old).filter(|_| old.goal != new.goal));
        block.extend(stale.map(|var| self.clear(var, span)));
        Ok(block)
    }

    /// A note whose text ends with the goal and its present arguments.
    fn tell_of(
        &mut self,
        posted: &Posted<'p>,
        kind: NoteKind,
        phrase: &str,
        span: Span,
    ) -> Fallible<Block> {
        let goal = &self.control.library.goals[posted.goal];
        let possible = |(argument, domain): (&Argument, &Domain)| match *argument {
            Argument::Fixed(value) => Domain::Range { min: value, max: value },
            Argument::Stored(_) => domain.clone(),
        };
        let domains: Vec<Domain> =
            posted.arguments.iter().zip(&goal.domains).map(possible).collect();
        let count = select::combination_count(&domains);
        let named = |name| Goal { declared_name: goal.name.to_owned(), name };
        if count > MOST_NAMES {
            return Ok(vec![self.note_goal(kind, phrase, named(goal.name.to_owned()), span)]);
        }
        self.cx.spend(count, span)?;
        let mut cases = Vec::new();
        for position in 0..count {
            let values: Vec<i64> =
                select::combination(&domains, position).iter().map(|it| it.value).collect();
            let mut tests = Vec::new();
            for (argument, &value) in posted.arguments.iter().zip(&values) {
                if let Argument::Stored(var) = *argument {
                    tests.push(self.is_at(Position { var, value }));
                }
            }
            let note = self.note_goal(kind, phrase, named(goal.with(&values)), span);
            cases.push((self.all(tests), vec![note]));
        }
        Ok(one_of(cases, span))
    }

    /// A plan that no request can lead to gets a note that no rule makes, so that it is found never to fire.
    pub(super) fn note_unused_plans(&mut self) {
        let control = self.control;
        let posted = control.frames.values().flat_map(|frame| frame.goals.values());
        let used: FxHashSet<_> = posted
            .flat_map(|it| it.candidates.iter().map(|candidate| (it.goal, candidate.plan)))
            .collect();
        for (id, goal) in control.library.goals.values().enumerate() {
            for at in (0..goal.plans.len()).filter(|&at| !used.contains(&(id, at))) {
                let phrase = format!("chooses {} for", self.plan_name(id, at));
                let named =
                    Goal { declared_name: goal.name.to_owned(), name: goal.name.to_owned() };
                self.note_goal(NoteKind::ChoosesPlan, &phrase, named, goal.plans[at].span);
            }
        }
    }
}

fn tried(posted: &Posted<'_>) -> impl Iterator<Item = VarId> {
    posted.candidates.iter().filter_map(|candidate| candidate.tried)
}

fn stored(posted: &Posted<'_>) -> impl Iterator<Item = VarId> {
    posted.arguments.iter().filter_map(|argument| match *argument {
        Argument::Fixed(_) => None,
        Argument::Stored(var) => Some(var),
    })
}
