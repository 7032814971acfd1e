//! From a request to an intention, and its removal.

use agentc_base::Span;
use agentc_rules::{Block, Domain, ExprId, Request, Sort, Statement, VarId, Wait};
use agentc_semantics::typed::{Directive, Goals};
use indexmap::IndexMap;

use super::control::{Position, Status};
use super::{Caller, Writer, status};
use crate::build::stand_in::Traits;

use crate::build::{blocks, checks, words};
use crate::expr::{self, types};
use crate::{Fallible, Scope};

/// A `request`, a `suspend` or a `cancel`, with values for its parameters.
struct Instance<'p> {
    written: &'p Directive,
    scope: Scope<'p>,
}

impl<'p> Writer<'_, 'p> {
    pub(super) fn cancellations(&mut self) -> Fallible<Block> {
        let (mut readings, mut changes) = (Vec::new(), Vec::new());
        for cancel in &self.instances(&self.goals().cancellations)? {
            let holds = self.trigger(cancel)?;
            for (applies, at) in self.targets(cancel, holds, &mut readings)? {
                let absent = Status::Absent.of(self.control.intentions[at].status);
                let idle = self.is_at(absent);
                let conditions = [self.settled(applies, &mut readings), self.not(idle)];
                let body = self.tell_and_go(
                    format!("cancels {}", self.name(at)),
                    absent,
                    cancel.written.span,
                );
                changes.extend(self.change(conditions, cancel, body));
            }
        }
        readings.extend(changes);
        Ok(readings)
    }

    /// The statements that receive the requests, and each request for readers.
    pub(super) fn requests(&mut self) -> Fallible<(Block, Vec<Request>)> {
        let (mut readings, mut changes, mut all) = (Vec::new(), Vec::new(), Vec::new());
        let requests = self.instances(&self.goals().requests)?;
        // Each condition, with the bit that holds its value when the agent last read it.
        let mut earlier = IndexMap::new();
        for (position, request) in requests.iter().enumerate() {
            let (holds, span) = (self.trigger(request)?, request.written.span);
            if !earlier.contains_key(&holds) {
                let name = format!("condition of request {}", position + 1);
                let var = self.variable(&name, Domain::Bool, span)?;
                earlier.insert(holds, (var, span));
            }
            let (bit, _) = earlier[&holds];
            let was_false = self.is_at(Position { var: bit, value: 0 });
            let fires = self.all([holds, was_false]);
            for (applies, at) in self.targets(request, fires, &mut readings)? {
                let status = self.control.intentions[at].status;
                let applies = self.settled(applies, &mut readings);
                let conditions = [applies, self.is_at(Status::Absent.of(status))];
                let (received, body) = self.receipt(at, bit, applies, span);
                all.push(received);
                changes.extend(self.change(conditions, request, body));
            }
        }
        for (at, intention) in self.control.intentions.iter().enumerate() {
            let (Some(bit), span) = (intention.asked, intention.span) else { continue };
            let (made, is_absent) =
                (self.cx.read(bit), self.is_at(Status::Absent.of(intention.status)));
            let (received, body) = self.receipt(at, bit, made, span);
            changes.extend(blocks::only_if(self.all([made, is_absent]), body, "", span));
            changes.push(self.clear(bit, span));
            all.push(received);
        }
        for (holds, (var, span)) in earlier {
            let value = self.settled(holds, &mut readings);
            changes.push(Statement::Assign { var, value, span });
        }
        readings.extend(changes);
        Ok((readings, all))
    }

    /// A request for an intention, and the statements that receive it.
    fn receipt(&mut self, at: usize, bit: VarId, made: ExprId, span: Span) -> (Request, Block) {
        let (goal, status) = (self.name(at), self.control.intentions[at].status);
        let received =
            blocks::step(self.cx, self.agent, format!("receives the request {goal}"), span);
        let body = vec![Statement::Note(received), self.go(Status::Requested.of(status), span)];
        (Request { goal, bit, made, received, span }, body)
    }

    /// The moves that adopt, commit to, post and drop each requested goal.
    pub(super) fn intentions(&mut self) -> Fallible<()> {
        let control = self.control;
        let mut suspensions = vec![Vec::new(); control.intentions.len()];
        let mut checks = Vec::new();
        let declared = self.instances(&self.goals().suspensions)?;
        for suspend in &declared {
            let holds = self.trigger(suspend)?;
            for (applies, at) in self.targets(suspend, holds, &mut checks)? {
                suspensions[at].push((applies, suspend));
            }
        }
        self.checks.extend(checks);
        for (at, (intention, reasons)) in control.intentions.iter().zip(suspensions).enumerate() {
            let (name, span, place) =
                (self.name(at), intention.span, |it: Status| it.of(intention.status));
            self.intention = at;
            let suspended = self.cx.model.exprs.or(reasons.iter().map(|it| it.0));
            let active = self.not(suspended);
            for (from, open, option, told, to) in [
                (Status::Requested, ExprId::TRUE, "adopt", "adopts the goal", Status::Desired),
                (Status::Desired, ExprId::TRUE, "commit to", "commits to", Status::Committed),
                (Status::Succeeded, active, "drop", "drops the achieved goal", Status::Absent),
                (Status::Failed, active, "drop", "drops the failed goal", Status::Absent),
            ] {
                let guard = self.at_and(place(from), open);
                let body = self.tell_and_go(format!("{told} {name}"), place(to), span);
                self.offer(guard, format!("{option} {name}"), body, span);
            }
            let posted = &control.frames[&intention.frame].goals[&intention.goal];
            let values =
                intention.arguments.iter().zip(&control.library.goals[intention.goal].domains);
            let exprs = &mut self.cx.model.exprs;
            let arguments: Vec<ExprId> =
                values.map(|(&value, domain)| exprs.value(value, domain.sort())).collect();
            let mut body = self.post(posted, &arguments, span)?;
            body.push(self.go(place(Status::Pursued), span));
            let guard = self.at_and(place(Status::Committed), active);
            self.offer(guard, format!("begin {name}"), body, span);

            // A cancellation changes only the status, so the frames' moves must look at it.
            let waiting = place(Status::Pursued);
            let open = self.at_and(waiting, active);
            let [on_success, on_failure] = [Status::Succeeded, Status::Failed].map(place);
            let caller = Caller { waiting, open, on_success, on_failure };
            self.callers.entry(intention.frame).or_default().push(caller);

            for (condition, suspend) in reasons {
                let held_up =
                    [Status::Committed, Status::Pursued, Status::Succeeded, Status::Failed];
                let places = held_up.map(|status| self.is_at(place(status))).into();
                let text =
                    format!("suspends {name} while `{}` holds", self.condition_words(suspend));
                let span = suspend.written.span;
                self.waits.push(Wait { places, condition, ends_when: false, text, span });
            }
        }
        Ok(())
    }

    fn instances(&mut self, declared: &'p [Directive]) -> Fallible<Vec<Instance<'p>>> {
        let (scope, mut all) = (self.cx.minds[self.agent.index()].scope.clone(), Vec::new());
        for written in declared {
            let instances = types::instances(self.cx, &written.parameters, &scope, written.span)?;
            all.extend(instances.into_iter().map(|it| Instance { written, scope: it.scope }));
        }
        Ok(all)
    }

    pub(super) fn name(&self, intention: usize) -> String {
        let intention = &self.control.intentions[intention];
        self.control.library.goals[intention.goal].with(&intention.arguments)
    }

    pub(super) fn goals(&self) -> &'p Goals {
        &self.cx.minds[self.agent.index()].family.goals
    }

    fn trigger(&mut self, directive: &Instance<'p>) -> Fallible<ExprId> {
        expr::when(self.cx, &directive.written.when, &directive.scope)
    }

    /// The intentions to which it can apply, each with its condition. Arguments are read only if it fires.
    fn targets(
        &mut self,
        directive: &Instance<'p>,
        fires: ExprId,
        checks: &mut Block,
    ) -> Fallible<Vec<(ExprId, usize)>> {
        let (scope, goal, from) =
            (&directive.scope, &directive.written.goal, self.cx.checks.mark());
        let arguments = expr::arguments(self.cx, &goal.arguments, scope, expr::value_or_none)?;
        let meant = status::intentions_meant(self.cx, self.agent, self.control, goal, &arguments)?;
        checks::only_under(self.cx, from, fires);
        checks::flush(self.cx, checks);
        Ok(meant.into_iter().map(|(is_meant, at)| (self.all([fires, is_meant]), at)).collect())
    }

    fn change(&mut self, conditions: [ExprId; 2], directive: &Instance<'p>, body: Block) -> Block {
        let (guard, span) = (self.all(conditions), directive.written.span);
        blocks::only_if(guard, body, &self.condition_words(directive), span)
    }

    fn condition_words(&mut self, directive: &Instance<'p>) -> String {
        let when = directive.written.when.as_ref();
        when.map_or(String::new(), |when| words::of(self.cx, when.span, &directive.scope))
    }

    /// Reads a plan predicate before any status changes, so that the order of declarations does not matter.
    fn settled(&mut self, value: ExprId, readings: &mut Block) -> ExprId {
        if !self.reads_status(value) {
            return value;
        }
        let (local, read) = self.cx.local("condition", Sort::Bool);
        readings.push(Statement::Let { local, value });
        read
    }

    fn reads_status(&mut self, value: ExprId) -> bool {
        let is_status = |var| self.control.intentions.iter().any(|it| it.status == var);
        self.cx.traits(value).any(Traits::MIND)
            && self.cx.model.exprs.variables([value]).into_iter().any(is_status)
    }
}
