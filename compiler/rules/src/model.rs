//! The form of the executable rules.
//!
//! A state gives each [`Variable`] a value. Tick 0 is `init`, `obs` and `inf`; each later tick is
//! `act`, `obs` and `inf`. [`Phase::stages`](crate::Phase::stages) tells what each of them runs.
//! `init` starts from any case of the params, with every other variable at its least value.
//!
//! All memory of the past is in latches, which hold what earlier ticks left behind. So `once(p)` is
//! the expression `p or m`, and that same expression is the `next` of the latch `m`.

use std::sync::Arc;

use agentc_base::{Code, Diagnostic, Sources, Span};
use rustc_hash::FxHashMap;

use crate::{ExprId, Exprs, LogMapping, Part, Question, Sort};

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub exprs: Exprs,
    /// Params come first, in order of declaration.
    pub variables: Vec<Variable>,
    pub locals: Vec<Local>,
    pub init: Block,
    /// Where `init` declarations narrow the initial values.
    pub init_spans: Vec<Span>,
    pub actions: Vec<Action>,
    pub event_checks: Block,
    pub events: Vec<Event>,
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
    pub log_mappings: Vec<LogMapping>,
    pub extras: Vec<Extra>,
    pub sources: Sources,
    /// If a def's argument might leave its parameter's range: the same rules, with a check of
    /// [`FaultKind::DefArgument`] wherever such an argument is evaluated.
    pub with_argument_checks: Option<Arc<Model>>,
}

#[derive(Clone, Debug)]
pub enum Recollection {
    /// That the agent has observed this, and for a `since` nothing to the contrary: `food[p1]`.
    Sight(String),
    /// Any other formula about the past: `once(hungry, 3)`.
    Formula(String),
}

/// An expression given from outside, over a finished tick.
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
    /// A latch that rules read.
    Memory,
    /// A latch that holds a behaviour's obligations.
    Preparation,
    /// A latch that only questions and fairness conditions read, so a search may leave it out.
    Monitor,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    Bool,
    Range { min: i64, max: i64 },
    Enum(Arc<[String]>),
}

impl Domain {
    pub fn bounds(&self) -> (i64, i64) {
        match self {
            Domain::Bool => (0, 1),
            Domain::Range { min, max } => (*min, *max),
            Domain::Enum(values) => (0, values.len() as i64 - 1),
        }
    }

    pub fn values(&self) -> std::ops::RangeInclusive<i64> {
        let (min, max) = self.bounds();
        min..=max
    }

    pub fn size(&self) -> u64 {
        let (min, max) = self.bounds();
        max.abs_diff(min) + 1
    }

    pub fn bits(&self) -> u32 {
        u64::BITS - (self.size() - 1).leading_zeros()
    }

    pub fn sort(&self) -> Sort {
        let (min, max) = self.bounds();
        if *self == Domain::Bool { Sort::Bool } else { Sort::Int { min, max } }
    }

    /// A value as the language writes it.
    pub fn show(&self, value: i64) -> String {
        match self {
            Domain::Bool => (value != 0).to_string(),
            Domain::Range { .. } => value.to_string(),
            Domain::Enum(values) => {
                values.get(value as usize).cloned().unwrap_or_else(|| value.to_string())
            }
        }
    }
}

/// A value that lasts for one phase. A `Let` gives it a value before anything reads it.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    pub sort: Sort,
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub enum Statement {
    /// The bounds of the value's sort lie within the variable's domain.
    Assign {
        var: VarId,
        value: ExprId,
        span: Span,
    },
    /// Any value of its domain.
    Any {
        var: VarId,
        span: Span,
    },
    Let {
        local: LocalId,
        value: ExprId,
    },
    /// The first arm whose guard holds.
    If {
        arms: Vec<Arm>,
        otherwise: Block,
    },
    /// Any arm whose guard holds, and `otherwise` only if none does.
    Choose {
        arms: Vec<Arm>,
        otherwise: Block,
        span: Span,
    },
    /// Each arm's `guard` is its weight. Earlier checks prove that the weights are a distribution.
    Random {
        arms: Vec<Arm>,
        span: Span,
    },
    /// A fault, which ends the run, unless the check holds.
    Require(Check),
    /// Discards the run unless this holds. Only in `init`.
    Assume(ExprId),
    /// Changes nothing; tells a reader of the run what happened here.
    Note(NoteId),
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub guard: ExprId,
    pub body: Block,
    /// The condition or the option in words: `room == hall`, `c = 3`, `skip`, `plan pause`.
    pub text: Arc<str>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub holds: ExprId,
    pub fault: Arc<Fault>,
}

#[derive(Clone, Debug)]
pub struct Fault {
    /// A sentence, or its start if there is an offender.
    pub message: String,
    pub offender: Option<Offender>,
    pub kind: FaultKind,
    pub span: Span,
}

/// The value that a fault's sentence names.
#[derive(Clone, Debug)]
pub struct Offender {
    pub value: ExprId,
    /// The sentence after the value.
    pub rest: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    EndsTheRun,
    /// Worth a warning only. See [`Model::with_argument_checks`].
    DefArgument,
    /// Only in the models that a question of intention builds.
    Actor(ActorFault),
}

/// How an actor's decision can fail to be one of its alternatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActorFault {
    HoleInPolicy,
    NoAlternative,
    SeveralActions,
    GuardIsFalse,
    NotAllowed,
}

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
    /// From its first keyword on.
    pub declaration: Span,
    pub span: Span,
}

/// One agent, or one member of a family.
#[derive(Clone, Debug)]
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

impl Model {
    pub fn var_ids(&self) -> impl Iterator<Item = VarId> + use<> {
        (0..self.variables.len() as u32).map(VarId)
    }

    pub fn params(&self) -> impl Iterator<Item = VarId> {
        self.var_ids().take_while(|&var| matches!(self[var].role, Role::Param { .. }))
    }

    /// Every block of statements, in no particular order.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        [&self.init, &self.event_checks, &self.every_tick, &self.obs, &self.tick_checks]
            .into_iter()
            .chain(self.actions.iter().map(|action| &action.effect))
            .chain(self.events.iter().map(|event| &event.body))
            .chain(self.agents.iter().map(|agent| &agent.decide))
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let Self { init, event_checks, every_tick, obs, tick_checks, .. } = self;
        [init, event_checks, every_tick, obs, tick_checks]
            .into_iter()
            .chain(self.actions.iter_mut().map(|action| &mut action.effect))
            .chain(self.events.iter_mut().map(|event| &mut event.body))
            .chain(self.agents.iter_mut().map(|agent| &mut agent.decide))
    }

    /// The latches on which these expressions depend, directly or through other latches, in ascending order.
    pub fn latches_of(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<VarId> {
        let mut found = std::collections::BTreeSet::new();
        let mut pending: Vec<ExprId> = roots.into_iter().collect();
        while !pending.is_empty() {
            for var in self.exprs.variables(std::mem::take(&mut pending)) {
                pending.extend(self[var].next.filter(|_| found.insert(var)));
            }
        }
        found.into_iter().collect()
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

    /// Whether it is a param, a world variable or an agent's `var`, which are what `states` counts.
    pub fn is_declared(&self) -> bool {
        matches!(self.role, Role::Param { .. } | Role::World | Role::Agent)
    }
}

impl Statement {
    /// Visits each statement of a block and of the blocks inside it, in order.
    pub fn walk<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
        for statement in block {
            visit(statement);
            let (arms, otherwise) = statement.branches();
            arms.iter().for_each(|arm| Self::walk(&arm.body, visit));
            Self::walk(otherwise, visit);
        }
    }

    /// The variables that a block may write, with repeats.
    pub fn written(block: &[Statement]) -> Vec<VarId> {
        let mut written = Vec::new();
        Self::walk(block, &mut |statement| {
            if let Statement::Assign { var, .. } | Statement::Any { var, .. } = statement {
                written.push(*var);
            }
        });
        written
    }

    /// Its arms and its `otherwise`, which are empty for a simple statement.
    pub fn branches(&self) -> (&[Arm], &[Statement]) {
        match self {
            Statement::If { arms, otherwise } | Statement::Choose { arms, otherwise, .. } => {
                (arms, otherwise)
            }
            Statement::Random { arms, .. } => (arms, &[]),
            Statement::Assign { .. }
            | Statement::Any { .. }
            | Statement::Let { .. }
            | Statement::Require(_)
            | Statement::Assume(_)
            | Statement::Note(_) => (&[], &[]),
        }
    }

    /// Visits the expressions that it evaluates itself, not those of the blocks inside it.
    pub fn for_each_expr(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            Statement::Assign { value, .. }
            | Statement::Let { value, .. }
            | Statement::Assume(value) => visit(*value),
            Statement::Require(check) => visit(check.holds),
            Statement::If { arms, .. }
            | Statement::Choose { arms, .. }
            | Statement::Random { arms, .. } => {
                arms.iter().for_each(|arm| visit(arm.guard));
            }
            Statement::Any { .. } | Statement::Note(_) => {}
        }
    }
}

impl Fault {
    /// Its sentence, with these words for the offender's value.
    pub fn describe(&self, show: impl FnOnce(ExprId) -> String) -> String {
        match &self.offender {
            Some(Offender { value, rest }) => format!("{}{}{rest}", self.message, show(*value)),
            None => self.message.clone(),
        }
    }

    /// The warning for a check of [`FaultKind::DefArgument`] that can fail.
    pub fn as_warning(&self) -> Diagnostic {
        Diagnostic::new(Code::ArgumentOutOfRange, &self.message)
            .label(self.span, "the def gets this value as it is")
            .help("widen the parameter's type, or guard the use with `and`, `->` or `if`")
    }
}
