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
mod flow;
mod frame;
mod layout;
mod library;
mod reading;
mod requests;
mod schedule;
mod status;
mod steps;

pub(super) use self::control::Control;
pub use self::status::{has_goal, request, view};

use std::rc::Rc;

use agentc_base::Span;
use agentc_rules::{
    Agenda, AgentId, Arm, Block, ExprId, Goal, Note, NoteKind, Statement, VarId, Wait,
};
use rustc_hash::FxHashMap;

use self::control::{FrameKey, Position};
use crate::build::{blocks, checks};
use crate::{Context, Fallible};

/// Writes one agent's step.
struct Writer<'a, 'p> {
    cx: &'a mut Context<'p>,
    agent: AgentId,
    control: &'a Control<'p>,
    /// Of the conditions that decide which moves are possible.
    checks: Block,
    /// Each with its intention.
    moves: Vec<(usize, Arm)>,
    /// The one whose moves are being written.
    intention: usize,
    waits: Vec<Wait>,
    /// The outermost first, as are the sweeps.
    recoveries: Vec<Block>,
    sweeps: Block,
    callers: FxHashMap<FrameKey, Vec<Caller>>,
}

/// An intention or an `achieve` that waits for a frame.
struct Caller {
    waiting: Position,
    /// Nothing around it blocks the frame's moves or ends its attempt.
    open: ExprId,
    on_success: Position,
    on_failure: Position,
}

/// Declares an agent's control variables. Its percepts are not lowered yet.
pub(super) fn declare(cx: &mut Context, agent: AgentId) -> Fallible<()> {
    if let Some(library) = library::read(cx, agent)? {
        cx.minds[agent.index()].control = Rc::new(layout::lay_out(cx, agent, library)?);
    }
    Ok(())
}

/// The last part of the agent's `inf`. For an interleaved agent the caller runs it only while awake,
/// and `resets` in every tick.
pub(super) fn step(cx: &mut Context, agent: AgentId, resets: &mut Block) -> Fallible<Block> {
    let control = &cx.minds[agent.index()].control.clone();
    let (checks, moves, waits, recoveries, sweeps, callers) = Default::default();
    let mut writer = Writer {
        cx,
        agent,
        control,
        checks,
        moves,
        intention: 0,
        waits,
        recoveries,
        sweeps,
        callers,
    };
    writer.note_unused_plans();
    let mut block = writer.cancellations()?;
    writer.intentions()?;
    let Some(first) = control.intentions.first() else { return Ok(Vec::new()) };
    for (&key, frame) in &control.frames {
        writer.frame(key, frame)?;
    }
    let (receipts, requests) = writer.requests()?;
    block.append(&mut writer.checks);
    let arms = writer.schedule(&mut block, resets)?;
    block.push(Statement::Choose { arms, otherwise: Vec::new(), span: first.span });
    block.extend(writer.recoveries.into_iter().rev().flatten());
    block.extend(writer.sweeps);
    block.extend(receipts);
    let agenda = Agenda { agent, choice: first.span, waits: writer.waits, requests };
    cx.model.agendas.push(agenda);
    Ok(block)
}

impl Writer<'_, '_> {
    fn is_at(&mut self, position: Position) -> ExprId {
        position.holds(self.cx)
    }

    fn all(&mut self, conditions: impl IntoIterator<Item = ExprId>) -> ExprId {
        self.cx.model.exprs.and(conditions)
    }

    fn not(&mut self, condition: ExprId) -> ExprId {
        self.cx.model.exprs.not(condition)
    }

    fn at_and(&mut self, place: Position, condition: ExprId) -> ExprId {
        let at = self.is_at(place);
        self.all([at, condition])
    }

    fn go(&mut self, place: Position, span: Span) -> Statement {
        place.enter(self.cx, span)
    }

    fn clear(&mut self, var: VarId, span: Span) -> Statement {
        blocks::clear(self.cx, var, span)
    }

    fn tell(&mut self, text: String, span: Span) -> Statement {
        blocks::tell(self.cx, self.agent, NoteKind::Step, text, span)
    }

    /// The phrase is followed by the goal's name.
    fn note_goal(&mut self, kind: NoteKind, phrase: &str, goal: Goal, span: Span) -> Statement {
        let text = format!("{phrase} {}", goal.name);
        let note = Note { agent: self.agent, kind, text, goal: Some(goal), span };
        Statement::Note(blocks::note(self.cx, note))
    }

    /// Tells of a step, and moves on.
    fn tell_and_go(&mut self, text: String, place: Position, span: Span) -> Block {
        vec![self.tell(text, span), self.go(place, span)]
    }

    fn offer(&mut self, guard: ExprId, text: String, body: Block, span: Span) {
        if guard != ExprId::FALSE {
            self.moves.push((self.intention, Arm { guard, body, text: text.into(), span }));
        }
    }

    /// The pending checks, for expressions that are read only under a condition.
    fn checks_under(&mut self, condition: ExprId) -> Block {
        let mut block = Vec::new();
        checks::only_under(self.cx, 0, condition);
        checks::flush(self.cx, &mut block);
        block
    }
}

/// The first of these blocks whose condition holds. The arms have no text, so traces do not mention them.
fn first_of(cases: Vec<(ExprId, Block)>, otherwise: Block, span: Span) -> Block {
    let arms = cases.into_iter().map(|(guard, body)| Arm::plain(guard, body, span));
    blocks::branch(arms.collect(), otherwise)
}

/// One of these blocks, whose conditions leave no doubt.
fn one_of(mut cases: Vec<(ExprId, Block)>, span: Span) -> Block {
    let last = cases.pop().map(|(_, body)| body);
    first_of(cases, last.unwrap_or_default(), span)
}
