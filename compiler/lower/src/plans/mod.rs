//! Plans as finite control.
//!
//! CAN, as Archibald, Calder, Sevegnani and Xu execute it (SEKE 2022), rewrites a term
//! for each intention. Listing the terms would multiply the branches of a `parallel`, and inlining
//! subgoals would multiply the places that achieve them, so a term is stored in parts:
//!
//! - an *intention* has a status, from requested to succeeded or failed;
//! - a *thread* is an intention or a branch of a `parallel`. Without recursion, it works on each goal
//!   at most once at a time;
//! - so a thread has one *frame* for each goal that it can reach, with a counter, the arguments and a
//!   bit for each plan tried. Goals that loop into one another share a frame.
//!
//! A step is one choice among all the moves. A move that fails sets its frame to `recovering`, and the
//! frames then look for a backup from the innermost outwards. Last, a sweep from the outermost inwards
//! clears each frame that nothing waits for any more, so that equal terms are equal states.

mod control;
mod frame;
mod library;
mod reading;
mod requests;
mod steps;

use std::rc::Rc;

use agentc_base::Span;
use agentc_rules::{
    Agenda, AgentId, Arm, Block, ExprId, Goal, Note, NoteId, NoteKind, Statement, VarId, Wait,
};
use agentc_semantics::Builtin;
use rustc_hash::FxHashMap;

use self::control::{Control, FrameKey, Place, Status};
use super::guard::Guard;
use super::statement::{arm, branch};
use super::{Fallible, Lowerer};

const PREDICATES: [Builtin; 5] =
    [Builtin::Requested, Builtin::Desires, Builtin::Pursues, Builtin::Succeeded, Builtin::Failed];

#[derive(Default)]
pub(super) struct Plans<'p>(FxHashMap<AgentId, Rc<Control<'p>>>);

/// Writes one agent's step.
struct Writer<'a, 'p> {
    lowerer: &'a mut Lowerer<'p>,
    agent: AgentId,
    control: &'a Control<'p>,
    /// Of the conditions that decide which moves are possible.
    checks: Block,
    moves: Vec<Arm>,
    waits: Vec<Wait>,
    /// The outermost first, as are the sweeps.
    recoveries: Vec<Block>,
    sweeps: Block,
    callers: FxHashMap<FrameKey, Vec<Caller>>,
}

/// An intention or an `achieve` that waits for a frame.
struct Caller {
    waiting: Place,
    /// Nothing around it blocks the frame's moves or ends its attempt.
    open: ExprId,
    on_success: Place,
    on_failure: Place,
}

impl<'p> Lowerer<'p> {
    /// Declares an agent's control variables. Its percepts are not lowered yet.
    pub(super) fn declare_plans(&mut self, agent: AgentId) -> Fallible<()> {
        if let Some(library) = self.plan_library(agent)? {
            let control = self.lay_out_control(agent, library)?;
            self.plans.0.insert(agent, Rc::new(control));
        }
        Ok(())
    }

    /// Step (3) of the agent's `inf`. For an interleaved agent the caller runs it only while awake.
    pub(super) fn plan_step(&mut self, agent: AgentId) -> Fallible<Block> {
        let Some(control) = self.plans.0.get(&agent).cloned() else { return Ok(Vec::new()) };
        let mut writer = Writer {
            lowerer: self,
            agent,
            control: &control,
            checks: Vec::new(),
            moves: Vec::new(),
            waits: Vec::new(),
            recoveries: Vec::new(),
            sweeps: Vec::new(),
            callers: FxHashMap::default(),
        };
        writer.note_unused_plans();
        let mut block = writer.cancellations()?;
        writer.intentions()?;
        let Some(first) = control.intentions.first() else { return Ok(Vec::new()) };
        for (&key, frame) in &control.frames {
            writer.frame(key, frame)?;
        }
        let (receipts, requests) = writer.requests()?;
        block.extend(writer.checks);
        block.push(Statement::Choose {
            arms: writer.moves,
            otherwise: Vec::new(),
            span: first.span,
        });
        block.extend(writer.recoveries.into_iter().rev().flatten());
        block.extend(writer.sweeps);
        block.extend(receipts);
        let agenda = Agenda { agent, choice: first.span, waits: writer.waits, requests };
        self.model.agendas.push(agenda);
        Ok(block)
    }

    /// The values of all of the agent's plan predicates, for knowledge.
    pub(super) fn plan_view(&mut self, agent: AgentId) -> Vec<ExprId> {
        let Some(control) = self.plans.0.get(&agent).cloned() else { return Vec::new() };
        let pairs =
            control.intentions.iter().flat_map(|it| PREDICATES.map(|each| (it.status, each)));
        pairs.map(|(status, predicate)| self.has_status(status, predicate)).collect()
    }

    /// `requested`, `desires`, `pursues`, `succeeded` or `failed`, over control variables.
    pub(super) fn plan_predicate(
        &mut self,
        agent: AgentId,
        predicate: Builtin,
        goal: &str,
        arguments: &[ExprId],
        span: Span,
    ) -> Fallible<ExprId> {
        let control = self.plans.0.get(&agent).cloned().unwrap_or_default();
        let mut cases = Vec::new();
        for (meant, at) in self.intentions_meant(agent, &control, goal, arguments, span)? {
            let holds = self.has_status(control.intentions[at].status, predicate);
            cases.push(self.model.exprs.and([meant, holds]));
        }
        Ok(self.model.exprs.or(cases))
    }

    fn has_status(&mut self, status: VarId, predicate: Builtin) -> ExprId {
        let statuses: &[Status] = match predicate {
            Builtin::Requested => &[Status::Requested],
            Builtin::Desires => &[Status::Desired],
            Builtin::Succeeded => &[Status::Succeeded],
            Builtin::Failed => &[Status::Failed],
            _ => &[Status::Committed, Status::Pursued],
        };
        let cases: Vec<ExprId> = statuses.iter().map(|it| self.is_at(it.of(status))).collect();
        self.model.exprs.or(cases)
    }

    fn is_at(&mut self, place: Place) -> ExprId {
        let counter = self.read(place.var);
        self.model.exprs.equals(counter, place.value)
    }
}

impl Writer<'_, '_> {
    fn all(&mut self, conditions: impl IntoIterator<Item = ExprId>) -> ExprId {
        self.lowerer.model.exprs.and(conditions)
    }

    fn not(&mut self, condition: ExprId) -> ExprId {
        self.lowerer.model.exprs.not(condition)
    }

    fn at_and(&mut self, place: Place, condition: ExprId) -> ExprId {
        let at = self.lowerer.is_at(place);
        self.all([at, condition])
    }

    fn go(&mut self, place: Place, span: Span) -> Statement {
        let model = &mut self.lowerer.model;
        let value =
            model.exprs.value(place.value, model.variables[place.var.index()].domain.sort());
        Statement::Assign { var: place.var, value, span }
    }

    fn clear(&mut self, var: VarId, span: Span) -> Statement {
        self.go(Place { var, value: self.lowerer.model[var].domain.bounds().0 }, span)
    }

    fn note_step(&mut self, text: String, span: Span) -> NoteId {
        self.lowerer.note(Note { agent: self.agent, kind: NoteKind::Step, text, goal: None, span })
    }

    /// The phrase is followed by the goal's name.
    fn note_goal(&mut self, kind: NoteKind, phrase: &str, goal: Goal, span: Span) -> Statement {
        let text = format!("{phrase} {}", goal.name);
        Statement::Note(self.lowerer.note(Note {
            agent: self.agent,
            kind,
            text,
            goal: Some(goal),
            span,
        }))
    }

    /// Tells of a step, and moves on.
    fn tell_and_go(&mut self, text: String, place: Place, span: Span) -> Block {
        vec![Statement::Note(self.note_step(text, span)), self.go(place, span)]
    }

    fn offer(&mut self, guard: ExprId, text: String, body: Block, span: Span) {
        if guard != ExprId::FALSE {
            self.moves.push(Arm { guard, body, text: text.into(), span });
        }
    }

    /// The pending checks, for expressions that are read only under a condition.
    fn checks_under(&mut self, condition: ExprId) -> Block {
        let mut block = Vec::new();
        self.lowerer.protect(0, &mut Guard::of(condition));
        self.lowerer.flush(&mut block);
        block
    }
}

/// The first of these blocks whose condition holds. The arms have no text, so traces do not mention them.
fn first_of(cases: Vec<(ExprId, Block)>, otherwise: Block, span: Span) -> Block {
    branch(cases.into_iter().map(|(guard, body)| arm(guard, body, "", span)).collect(), otherwise)
}

/// One of these blocks, whose conditions leave no doubt.
fn one_of(mut cases: Vec<(ExprId, Block)>, span: Span) -> Block {
    let last = cases.pop().map(|(_, body)| body);
    first_of(cases, last.unwrap_or_default(), span)
}
