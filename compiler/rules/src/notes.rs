//! What the rules tell a reader of a run. None of it has an effect.

use agentc_base::Span;

use crate::{ActionId, AgentId, BehaviourId, ExprId, NoteId, VarId};

#[derive(Clone, Debug)]
pub struct Note {
    pub agent: AgentId,
    pub kind: NoteKind,
    /// A phrase with the agent as its subject: `does goto(p1)`, `chooses the plan for pause`.
    pub text: String,
    /// The goal that is posted, or whose plan is chosen, completed or lacking.
    pub goal: Option<Goal>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Goal {
    /// `deliver`
    pub declared_name: String,
    /// `deliver(north)`, unless its arguments have too many values to be named.
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    /// A `do` of a program.
    Does(ActionId),
    /// A `do` of a plan, which succeeds because the action's guard holds in this tick.
    PlanDoes(ActionId),
    /// A behaviour's response, by its position, is performed.
    Responds(BehaviourId, usize),
    /// The agent begins to look for a plan.
    PostsGoal,
    /// Every choice of one written plan has that plan's span.
    ChoosesPlan,
    /// Any other step of the plans.
    Step,
    /// The agent has filled this slot of its outbox.
    Sends(usize),
    /// What is in this slot of the sender's outbox comes to the agent's inbox.
    Arrives { sender: AgentId, slot: usize, is_lost: bool },
}

/// Where an agent's messages are to be read.
#[derive(Clone, Debug, Default)]
pub struct Mail {
    pub received: Option<VarId>,
    /// The messages of a tick fill the first slots, in the order of sending.
    pub outbox: Vec<Slot>,
    pub addresses: Vec<Address>,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub message: VarId,
    /// Holds a position in [`Mail::addresses`], if there are several.
    pub address: Option<VarId>,
}

/// What follows the `to` of a `send`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub name: String,
    pub agents: Vec<AgentId>,
}

/// What can hold up one agent's plans, for readers. No statement runs when a step is not offered or
/// a request is ignored, so no [`Note`] can tell of it.
#[derive(Clone, Debug)]
pub struct Agenda {
    pub agent: AgentId,
    /// Of the `Choose` among the steps of its plans, which is where the waits are read.
    pub choice: Span,
    pub waits: Vec<Wait>,
    pub requests: Vec<Request>,
}

/// An `await`, or a `suspend` of one intention.
#[derive(Clone, Debug)]
pub struct Wait {
    /// It matters only while one of these holds.
    pub places: Vec<ExprId>,
    pub condition: ExprId,
    /// The value of the condition that lets the plan go on.
    pub ends_when: bool,
    /// A phrase with the agent as its subject: ``waits at `await green` ``.
    pub text: String,
    pub span: Span,
}

/// A `request` for one intention.
#[derive(Clone, Debug)]
pub struct Request {
    /// `deliver(north)`
    pub goal: String,
    /// Holds the value of its condition, and is written after all requests have applied.
    pub bit: VarId,
    /// Whether it is made, as read just before `bit` is written.
    pub made: ExprId,
    /// What is noted unless it is ignored.
    pub received: NoteId,
    pub span: Span,
}
