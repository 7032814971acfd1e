//! The form of the executable rules.
//!
//! A state gives each [`Variable`] a value. Tick 0 is `init`, `obs` and `inf`; each later tick is
//! `act`, `obs` and `inf`. [`Phase::stages`](crate::Phase::stages) tells what each of them runs.
//! `init` starts from any case of the params, with every other variable at its least value.
//!
//! All memory of the past is in latches, which hold what earlier ticks left behind. So `once(p)` is
//! the expression `p or m`, and that same expression is the `next` of the latch `m`.

use std::sync::Arc;

use agentc_base::{Sources, Span};
use rustc_hash::FxHashMap;

use crate::{
    Agenda, Block, Check, Coalition, Continuous, Domain, ExprId, Exprs, Local, LogMapping, Mail,
    Measure, Note, Part, Question,
};

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub exprs: Exprs,
    /// Params come first, in order of declaration.
    pub variables: Vec<Variable>,
    pub continuous: Vec<Continuous>,
    pub locals: Vec<Local>,
    pub init: Block,
    /// Where `init` declarations narrow the initial values.
    pub init_spans: Vec<Span>,
    pub actions: Vec<Action>,
    /// Puts what was sent in the last tick into the inboxes.
    pub delivery: Block,
    pub event_checks: Block,
    pub events: Vec<Event>,
    /// If some event can be urgent: where a tick may have no event although one is enabled.
    pub may_idle: Option<ExprId>,
    pub every_tick: Block,
    pub obs: Block,
    pub agents: Vec<Agent>,
    pub tick_checks: Block,
    /// What each latch that can hold something for ever, or for a span of ticks, keeps.
    pub recollections: FxHashMap<VarId, Recollection>,
    pub fairness: Vec<Fairness>,
    pub behaviours: Vec<Behaviour>,
    pub notes: Vec<Note>,
    pub agendas: Vec<Agenda>,
    pub questions: Vec<Question>,
    pub coalitions: Vec<Coalition>,
    /// The variables that [`Model::copy_minds`] has copied, each with its copy.
    pub mind_copies: FxHashMap<VarId, VarId>,
    pub measures: Vec<Measure>,
    pub log_mappings: Vec<LogMapping>,
    pub extras: Vec<Extra>,
    pub sources: Sources,
    /// If a def's argument might leave its parameter's range: the same rules, with a check of
    /// [`FaultKind::DefArgument`] wherever such an argument is evaluated.
    pub with_argument_checks: Option<Arc<Model>>,
    /// Whether it is the [finite part](Self::finite_part) of another.
    pub is_partial: bool,
    /// Whether `--policy` has narrowed its choices.
    pub has_policy: bool,
    /// The variables and actions of that other which it leaves out.
    pub left_out: Vec<String>,
    /// Indexed by [`ExprId`]; empty without reals.
    pub inexact: Vec<bool>,
}

#[derive(Clone, Debug)]
pub enum Recollection {
    /// That the agent has observed this, and for a `since` nothing to the contrary: `food[p1]`.
    Sight(String),
    /// Any other formula about the past: `once(hungry, 3)`.
    Formula(String),
}

/// An expression of any type over a finished tick, such as one given from outside.
#[derive(Clone, Debug)]
pub struct Extra {
    pub part: Part,
    /// The words for its values, unless it is a number.
    pub names: Option<Domain>,
    /// What must hold for it to have a value.
    pub checks: Vec<Check>,
}

macro_rules! ids {
    ($($id:ident: $field:ident of $item:ty),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for Model {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}

ids!(
    VarId: variables of Variable,
    LocalId: locals of Local,
    ActionId: actions of Action,
    EventId: events of Event,
    AgentId: agents of Agent,
    BehaviourId: behaviours of Behaviour,
    NoteId: notes of Note
);

#[derive(Clone, Debug)]
pub struct Variable {
    /// Unique and readable: `food[p1]`, `robot[2].aim`, `mouse.performs(goto(p1))`, `once(broken)`.
    pub name: String,
    /// What the cells of one array, or of one declaration in a family, share: `food`, `robot.aim`.
    pub array: String,
    /// The agent's indices, then the cell's or the action's own.
    pub indices: Vec<Index>,
    pub domain: Domain,
    pub role: Role,
    pub agent: Option<AgentId>,
    /// For a latch, its value in the next tick as an expression over this one. No statement writes a latch.
    pub next: Option<ExprId>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    pub domain: Domain,
    pub value: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Never written. `fixed` is the value that `--set` gave it; the rules then do not read it.
    Param {
        fixed: Option<i64>,
    },
    /// An open param with decimal ends. Never written, and no part of a case.
    Continuous,
    World,
    /// An agent's `var`.
    Agent,
    /// Written afresh by every `obs`.
    Percept,
    /// Whether an interleaved agent is awake. Written afresh by every `obs`; at most one is true.
    Awake,
    /// Written afresh by every `inf`.
    Performs(ActionId),
    /// The control state of plans.
    Control,
    /// A slot of an inbox.
    Inbox,
    /// The message that an agent took. Written afresh by every `obs`.
    Received,
    /// What an agent sends, and to whom. Written afresh by every `inf`.
    Outbox,
    /// Whether an event happened. Written afresh by every `act`.
    Happens,
    /// A latch that rules read.
    Memory,
    /// A latch that holds a behaviour's obligations.
    Preparation,
    /// A latch or a copy that only questions and fairness conditions read, so a search may leave it out.
    Monitor,
}

/// One action with its arguments. The instances of one declaration share its span.
#[derive(Clone, Debug)]
pub struct Action {
    pub agent: AgentId,
    /// `goto`
    pub declared_name: String,
    /// `goto(p1)`
    pub name: String,
    pub performs: VarId,
    /// Over the present world.
    pub guard: ExprId,
    /// Does nothing unless the action is performed and its guard holds.
    pub effect: Block,
    pub span: Span,
}

/// One event with its arguments. The instances of one declaration share its span, and those whose
/// guard is false outright are kept.
#[derive(Clone, Debug)]
pub struct Event {
    /// Its name without the arguments.
    pub declared_name: String,
    pub name: String,
    pub guard: ExprId,
    pub body: Block,
    /// A fair run has infinitely many `act` phases in which it happens or its guard is false at its turn.
    pub fair: bool,
    pub urgent: bool,
    /// From its first keyword on.
    pub declaration: Span,
    pub span: Span,
}

/// One agent, or one member of a family.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    /// `mouse`, `robot[2]`
    pub name: String,
    /// For an interleaved agent.
    pub awake: Option<VarId>,
    pub percepts: Vec<Percept>,
    pub actions: Vec<ActionId>,
    /// Clears its `performs` variables, then decides. It writes only the agent's own variables and
    /// reads no other agent's.
    pub decide: Block,
    /// Two ticks of a case in which all of these are equal are alike to it.
    pub view: Vec<ExprId>,
    pub phrases: Vec<Phrase>,
    pub mail: Mail,
    /// From its first keyword on.
    pub declaration: Span,
    pub span: Span,
}

/// A condition in the specification's own words.
#[derive(Clone, Debug)]
pub struct Phrase {
    pub expr: ExprId,
    /// `observed(food[p1])`
    pub text: String,
    /// The operand, if the whole is one `observed`: `food[p1]`.
    pub sight: Option<String>,
    /// What that operand denies, if it is a `not`.
    pub denied: Option<String>,
}

/// A percept has variables of its own only where it is not a function of the world, or where a
/// question looks between the phases.
#[derive(Clone, Debug)]
pub struct Percept {
    /// `food[p1]`, or a seen def
    pub name: String,
    /// A seen def's is the bounds of its value.
    pub domain: Domain,
    pub sensed: ExprId,
    /// Meaningful only where `sensed` holds.
    pub value: ExprId,
    pub span: Span,
}

/// In a fair run, if `when` holds at infinitely many ticks, so does `holds`.
#[derive(Clone, Debug)]
pub struct Fairness {
    pub when: Option<ExprId>,
    pub holds: ExprId,
    pub origin: FairnessOrigin,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FairnessOrigin {
    Declared,
    Awake,
    /// An `after n..` is met at last.
    Obligation,
    /// `schedule fair`
    Schedule,
}

/// One behaviour with its arguments, for readers: its rules are already in the latches and in `decide`.
/// The instances of one declaration share its span.
#[derive(Clone, Debug)]
pub struct Behaviour {
    pub agent: AgentId,
    /// `return_to_food`
    pub declared_name: String,
    /// `return_to_food(p1)`
    pub name: String,
    /// Over a finished tick.
    pub condition: ExprId,
    pub responses: Vec<Response>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Response {
    pub action: ActionId,
    /// Whether a finished tick creates this obligation: the condition, and that the arguments select this action.
    pub arises: ExprId,
    pub earliest: u32,
    pub latest: Option<u32>,
    /// Whether a finished tick leaves such an obligation unmet.
    pub prepared: ExprId,
}

impl Fairness {
    pub fn conditions(&self) -> impl Iterator<Item = ExprId> + use<> {
        self.when.into_iter().chain([self.holds])
    }
}

impl Response {
    /// As it is written after `after`.
    pub fn delay(&self) -> String {
        match self.latest {
            Some(latest) if latest == self.earliest => latest.to_string(),
            Some(latest) => format!("{}..{latest}", self.earliest),
            None => format!("{}..", self.earliest),
        }
    }
}

impl Role {
    /// Whether only the rules can tell its value, since no record of a run need have it.
    pub fn is_hidden(self) -> bool {
        matches!(self, Role::Control | Role::Inbox | Role::Received | Role::Outbox | Role::Happens)
    }
}

impl Variable {
    /// The values that it can have: its domain's, or the one that `--set` gave a param.
    pub fn values(&self) -> std::ops::RangeInclusive<i64> {
        if let Role::Param { fixed: Some(value) } = self.role {
            value..=value
        } else {
            self.domain.values()
        }
    }

    /// `food[p1] = true`
    pub fn with_value(&self, value: i64) -> String {
        format!("{} = {}", self.name, self.domain.show(value))
    }

    /// Whether it is a param, a world variable or an agent's `var`, which are what `states` counts.
    pub fn is_declared(&self) -> bool {
        matches!(self.role, Role::Param { .. } | Role::World | Role::Agent)
    }
}
