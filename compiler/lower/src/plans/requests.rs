//! From a request to an intention, and its removal.

use agentc_base::{Code, Span};
use agentc_rules::{AgentId, Block, Domain, ExprId, Request, Role, Statement, Wait};
use agentc_syntax::ast::{self, MemberKind};

use super::control::{Control, Place, Status};
use super::{Caller, Writer};
use crate::guard::Guard;
use crate::scope::{Reader, Scope};
use crate::statement::only_if;
use crate::traits::Traits;
use crate::{Fallible, Lowerer, error};

/// A `request`, `suspend` or `cancel`.
#[derive(Clone, Copy)]
struct Directive<'p> {
    goal: &'p ast::Invocation,
    when: Option<ast::ExprId>,
    span: Span,
}

impl<'p> Lowerer<'p> {
    /// The intentions that a goal with these arguments can be, each with the condition under which it is.
    pub(super) fn intentions_meant(
        &mut self,
        agent: AgentId,
        control: &Control<'p>,
        name: &str,
        arguments: &[ExprId],
        span: Span,
    ) -> Fallible<Vec<(ExprId, usize)>> {
        let owner = &self.model[agent].name;
        let found = control.library.goals.get_full(name);
        let Some((id, _, goal)) = found.filter(|it| it.2.domains.len() == arguments.len()) else {
            let message = format!("`{owner}` has no goal `{name}` with these arguments");
            return error(
                Code::UnfitExpression,
                message,
                span,
                "",
                "use this def only with agents that have it",
            );
        };
        if control.intentions.iter().all(|intention| intention.goal != id) {
            let help = format!(
                "add `request {name}{};` or name the requested goal that leads to it; \
                 a subgoal has no status of its own",
                if arguments.is_empty() { "" } else { "(..)" }
            );
            return error(
                Code::GoalNeverRequested,
                format!("`{owner}` never requests `{name}`"),
                span,
                "not a requested goal",
                help,
            );
        }
        self.spend(control.intentions.len() as u64, span)?;
        let narrow = |(&value, domain)| {
            self.narrow(value, domain, span, || {
                ["the argument ".to_owned(), format!(" of `{name}`")]
            })
        };
        let arguments: Vec<ExprId> = arguments.iter().zip(&goal.domains).map(narrow).collect();
        let exprs = &mut self.model.exprs;
        let mut meant = Vec::new();
        for (at, intention) in control.intentions.iter().enumerate().filter(|it| it.1.goal == id) {
            let pairs = arguments.iter().zip(&intention.arguments);
            let tests: Vec<ExprId> =
                pairs.map(|(&given, &value)| exprs.equals(given, value)).collect();
            meant.extend(Some((exprs.and(tests), at)).filter(|it| it.0 != ExprId::FALSE));
        }
        Ok(meant)
    }
}

impl<'p> Writer<'_, 'p> {
    pub(super) fn cancellations(&mut self) -> Fallible<Block> {
        let (mut readings, mut changes) = (Vec::new(), Vec::new());
        for cancel in self.directives(|kind| match kind {
            MemberKind::Cancel { goal, when } => Some((goal, Some(*when))),
            _ => None,
        }) {
            let holds = self.trigger(&cancel)?;
            for (applies, at) in self.targets(&cancel, holds, &mut readings)? {
                let absent = Status::Absent.of(self.control.intentions[at].status);
                let idle = self.lowerer.is_at(absent);
                let conditions = [self.settled(applies, &mut readings), self.not(idle)];
                let body =
                    self.tell_and_go(format!("cancels {}", self.name(at)), absent, cancel.span);
                changes.extend(self.change(conditions, &cancel, body));
            }
        }
        readings.extend(changes);
        Ok(readings)
    }

    /// The statements that receive the requests, and each request for readers.
    pub(super) fn requests(&mut self) -> Fallible<(Block, Vec<Request>)> {
        let (mut readings, mut changes, mut all) = (Vec::new(), Vec::new(), Vec::new());
        let requests = self.directives(|kind| match kind {
            MemberKind::Request { goal, when } => Some((goal, *when)),
            _ => None,
        });
        // Each condition, with the bit that holds its value when the agent last read it.
        let mut earlier = indexmap::IndexMap::new();
        for (position, request) in requests.iter().enumerate() {
            let (holds, span) = (self.trigger(request)?, request.span);
            if !earlier.contains_key(&holds) {
                let name = format!("condition of request {}", position + 1);
                let var = self.lowerer.declare(
                    Some(self.agent),
                    &name,
                    &name,
                    &[],
                    Domain::Bool,
                    Role::Control,
                    span,
                )?;
                earlier.insert(holds, (var, span));
            }
            let (bit, _) = earlier[&holds];
            let was_false = self.lowerer.is_at(Place { var: bit, value: 0 });
            let fires = self.all([holds, was_false]);
            for (applies, at) in self.targets(request, fires, &mut readings)? {
                let status = self.control.intentions[at].status;
                let applies = self.settled(applies, &mut readings);
                let conditions = [applies, self.lowerer.is_at(Status::Absent.of(status))];
                let goal = self.name(at);
                let received = self.note_step(format!("receives the request {goal}"), span);
                let body =
                    vec![Statement::Note(received), self.go(Status::Requested.of(status), span)];
                all.push(Request { goal, bit, made: applies, received, span });
                changes.extend(self.change(conditions, request, body));
            }
        }
        for (holds, (var, span)) in earlier {
            changes.push(Statement::Assign {
                var,
                value: self.settled(holds, &mut readings),
                span,
            });
        }
        readings.extend(changes);
        Ok((readings, all))
    }

    /// The moves that adopt, commit to, post and drop each requested goal.
    pub(super) fn intentions(&mut self) -> Fallible<()> {
        let control = self.control;
        let mut suspensions = vec![Vec::new(); control.intentions.len()];
        let mut checks = Vec::new();
        for suspend in self.directives(|kind| match kind {
            MemberKind::Suspend { goal, when } => Some((goal, Some(*when))),
            _ => None,
        }) {
            let holds = self.trigger(&suspend)?;
            for (applies, at) in self.targets(&suspend, holds, &mut checks)? {
                suspensions[at].push((applies, suspend));
            }
        }
        self.checks.extend(checks);
        for (at, (intention, reasons)) in control.intentions.iter().zip(suspensions).enumerate() {
            let (name, span, place) =
                (self.name(at), intention.span, |it: Status| it.of(intention.status));
            let suspended = self.lowerer.model.exprs.or(reasons.iter().map(|it| it.0));
            let active = self.not(suspended);
            for (from, open, option, deed, to) in [
                (Status::Requested, ExprId::TRUE, "adopt", "adopts the goal", Status::Desired),
                (Status::Desired, ExprId::TRUE, "commit to", "commits to", Status::Committed),
                (Status::Succeeded, active, "drop", "drops the achieved goal", Status::Absent),
                (Status::Failed, active, "drop", "drops the failed goal", Status::Absent),
            ] {
                let guard = self.at_and(place(from), open);
                let body = self.tell_and_go(format!("{deed} {name}"), place(to), span);
                self.offer(guard, format!("{option} {name}"), body, span);
            }
            let posted = &control.frames[&intention.frame].goals[&intention.goal];
            let values =
                intention.arguments.iter().zip(&control.library.goals[intention.goal].domains);
            let exprs = &mut self.lowerer.model.exprs;
            let arguments: Vec<ExprId> =
                values.map(|(&value, domain)| exprs.value(value, domain.sort())).collect();
            let mut body = self.post(posted, &arguments, span)?;
            body.push(self.go(place(Status::Pursued), span));
            let guard = self.at_and(place(Status::Committed), active);
            self.offer(guard, format!("begin {name}"), body, span);

            // A cancellation changes only the status, so the frames' moves must look at it.
            let waiting = place(Status::Pursued);
            let open = self.at_and(waiting, active);
            let caller = Caller {
                waiting,
                open,
                on_success: place(Status::Succeeded),
                on_failure: place(Status::Failed),
            };
            self.callers.entry(intention.frame).or_default().push(caller);

            for (condition, suspend) in reasons {
                let held_up =
                    [Status::Committed, Status::Pursued, Status::Succeeded, Status::Failed];
                let places = held_up.map(|status| self.lowerer.is_at(place(status))).into();
                let text =
                    format!("suspends {name} while `{}` holds", self.condition_words(&suspend));
                self.waits.push(Wait {
                    places,
                    condition,
                    ends_when: false,
                    text,
                    span: suspend.span,
                });
            }
        }
        Ok(())
    }

    fn scope(&self) -> Scope<'p> {
        self.lowerer.minds[self.agent.index()].scope.clone()
    }

    fn name(&self, intention: usize) -> String {
        let intention = &self.control.intentions[intention];
        self.control.library.goals[intention.goal].with(&intention.arguments)
    }

    fn directives(
        &self,
        parts: impl Fn(&'p MemberKind) -> Option<(&'p ast::Invocation, Option<ast::ExprId>)>,
    ) -> Vec<Directive<'p>> {
        let mind = &self.lowerer.minds[self.agent.index()];
        let directive = |member: &'p ast::Member| {
            parts(&member.kind).map(|(goal, when)| Directive {
                goal,
                when,
                span: mind.scope.span(member.loc),
            })
        };
        mind.members.iter().filter_map(directive).collect()
    }

    fn trigger(&mut self, directive: &Directive<'p>) -> Fallible<ExprId> {
        self.lowerer.when(directive.when, &self.scope(), Reader::Agent(self.agent))
    }

    /// The intentions to which it can apply, each with its condition. Arguments are read only if it fires.
    fn targets(
        &mut self,
        directive: &Directive<'p>,
        fires: ExprId,
        checks: &mut Block,
    ) -> Fallible<Vec<(ExprId, usize)>> {
        let (scope, goal, from) = (self.scope(), directive.goal, self.lowerer.pending.len());
        let read = |&argument| self.lowerer.value(argument, &scope, Reader::Agent(self.agent));
        let arguments: Vec<ExprId> = goal.arguments.iter().map(read).collect::<Fallible<_>>()?;
        let span = scope.span(goal.loc);
        let meant = self.lowerer.intentions_meant(
            self.agent,
            self.control,
            &goal.name.text,
            &arguments,
            span,
        )?;
        self.lowerer.protect(from, &mut Guard::of(fires));
        self.lowerer.flush(checks);
        Ok(meant.into_iter().map(|(is_meant, at)| (self.all([fires, is_meant]), at)).collect())
    }

    fn change(&mut self, conditions: [ExprId; 2], directive: &Directive<'p>, body: Block) -> Block {
        let (guard, span) = (self.all(conditions), directive.span);
        only_if(guard, body, &self.condition_words(directive), span)
    }

    fn condition_words(&mut self, directive: &Directive<'p>) -> String {
        directive.when.map(|when| self.lowerer.words(when, &self.scope())).unwrap_or_default()
    }

    /// Reads a plan predicate before any status changes, so that the order of declarations does not matter.
    fn settled(&mut self, value: ExprId, readings: &mut Block) -> ExprId {
        if !self.reads_status(value) {
            return value;
        }
        let (local, read) = self.lowerer.local("condition", agentc_rules::Sort::Bool);
        readings.push(Statement::Let { local, value });
        read
    }

    fn reads_status(&mut self, value: ExprId) -> bool {
        let is_status = |var| self.control.intentions.iter().any(|it| it.status == var);
        self.lowerer.traits(value).any(Traits::MIND)
            && self.lowerer.model.exprs.variables([value]).into_iter().any(is_status)
    }
}
