//! The tree of a file.
//!
//! Positions are kept apart from meaning. A node holds a [`Loc`], an index into its own
//! declaration's table of ranges, so an edit to one declaration leaves every other [`Item`] equal.
//! Expressions live in an arena and operator chains are flat, so the depth of a tree is bounded by
//! the limit on nesting.

use std::sync::Arc;

use agentc_base::TextRange;

pub use agentc_base::Path;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct File {
    pub declarations: Vec<Declaration>,
    pub comments: Vec<TextRange>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub item: Arc<Item>,
    /// Indexed by [`Loc`].
    pub ranges: Arc<[TextRange]>,
}

impl Declaration {
    pub fn range(&self, loc: Loc) -> TextRange {
        self.ranges.get(loc.0 as usize).copied().unwrap_or_default()
    }
}

/// No two names of an item share one, so it also identifies a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loc(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExprId(pub u32);

/// The text is empty where half-typed source lacks a name, which the parser has reported.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub text: String,
    pub loc: Loc,
}

/// A string literal, without its quotes and escapes.
pub type Text = Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub doc: Option<String>,
    pub kind: ItemKind,
    pub loc: Loc,
    /// Indexed by [`ExprId`].
    pub exprs: Vec<Expr>,
    /// The names that half-typed source lacks, in ascending order.
    pub gaps: Vec<Loc>,
}

impl std::ops::Index<ExprId> for Item {
    type Output = Expr;
    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    /// `import std.memory;`
    ImportLibrary(Vec<Name>),
    ImportFile(Text),
    /// With indices it is a table.
    Const {
        name: Name,
        indices: Vec<Parameter>,
        value: ExprId,
    },
    /// `type Cell = record { x: 0..3, y: 0..3 };`
    Record {
        name: Name,
        fields: Vec<Parameter>,
    },
    Message {
        name: Name,
        parameters: Vec<Parameter>,
    },
    Type {
        name: Name,
        ty: Type,
    },
    Param {
        name: Name,
        ty: Type,
    },
    Def(Def),
    Procedure(Procedure),
    World(Vec<Member>),
    Fairness {
        holds: ExprId,
        when: Option<ExprId>,
    },
    Agent(Agent),
    Question {
        kind: QuestionKind,
        name: Name,
        indices: Vec<Parameter>,
        formula: ExprId,
    },
    Inquiry {
        kind: Inquiry,
        name: Name,
        fields: Vec<Field>,
    },
    Measure(Measure),
    Log {
        name: Name,
        columns: Vec<LogColumn>,
    },
    Error,
}

/// `measure speed: median(rt) when correct by coherence;`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Measure {
    pub name: Name,
    pub aggregate: Name,
    pub value: ExprId,
    pub when: Option<ExprId>,
    pub by: Vec<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QuestionKind {
    Check,
    Reach,
    Query,
    Refute,
}

/// A question that is made of fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Inquiry {
    Intention,
    Judgement,
    Experiment,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Also `bool`, `int` and `real`.
    Named(Name),
    Range(ExprId, ExprId),
    /// The `loc` of the braces identifies the enum.
    Enum {
        values: Vec<Name>,
        loc: Loc,
    },
    Optional(Box<Type>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub name: Name,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Def {
    pub name: Name,
    /// A first parameter `self`, which is not among `parameters`.
    pub receiver: Option<Name>,
    pub parameters: Vec<Parameter>,
    pub body: ExprId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Procedure {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Agent {
    pub schedule: Schedule,
    pub name: Name,
    pub indices: Vec<Parameter>,
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Schedule {
    EveryTick,
    Interleaved,
    FairInterleaved,
}

/// Part of a world or an agent. One in the wrong place is reported when names are resolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub doc: Option<String>,
    pub kind: MemberKind,
    pub loc: Loc,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MemberKind {
    Var(Var),
    Init(ExprId),
    Event {
        fair: bool,
        urgent: bool,
        rule: Guarded,
    },
    EveryTick(Block),
    Sees {
        targets: Vec<Seen>,
        reliability: Reliability,
        when: Option<ExprId>,
    },
    Action(Guarded),
    Believes(Ascription),
    Intends(Ascription),
    Behaviour(Behaviour),
    Program(Block),
    Def(Def),
    Procedure(Procedure),
    Request(Directive),
    Suspend(Directive),
    Cancel(Directive),
    /// `is_fallback` is for an `else plan`.
    Plan {
        rule: Guarded,
        is_fallback: bool,
    },
    /// `schedule fair;`
    Schedule(Name),
    /// `inbox 3 lossy;`
    Inbox {
        size: ExprId,
        manners: Vec<Name>,
    },
    Handler(Handler),
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Directive {
    pub parameters: Vec<Parameter>,
    pub goal: Invocation,
    pub when: Option<ExprId>,
}

/// `on bid(who, price) { .. }`. Without names, it ignores the arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handler {
    pub message: Name,
    pub names: Vec<Name>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Var {
    pub name: Name,
    pub indices: Vec<Parameter>,
    pub ty: Type,
    /// `None` is `any`.
    pub initial: Option<ExprId>,
}

/// An event, an action or a plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Guarded {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub when: Option<ExprId>,
    pub body: Block,
}

/// `screen`, `x[i]`, `food[p: Place]` or `near(i, j: Id)`. A name bound here is in scope in the `when`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Seen {
    pub name: Name,
    /// Empty for a whole array.
    pub arguments: Vec<SeenArgument>,
    /// Whether the arguments are in round brackets.
    pub called: bool,
    pub loc: Loc,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SeenArgument {
    Every(Parameter),
    One(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reliability {
    Reliable,
    Noisy,
    /// With the chance of a sighting, if it has one.
    Unreliable(Option<ExprId>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ascription {
    pub parameters: Vec<Parameter>,
    pub statement: ExprId,
    pub when: Option<ExprId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Behaviour {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub form: BehaviourForm,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BehaviourForm {
    Short { when: ExprId, responses: Vec<Response> },
    Long(ExprId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Response {
    pub action: Invocation,
    pub delay: Delay,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Delay {
    Exactly(ExprId),
    Window(ExprId, ExprId),
    AtLeast(ExprId),
}

/// An action, a goal, a message or a procedure, with its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    pub name: Name,
    pub arguments: Vec<ExprId>,
    pub loc: Loc,
}

/// `name: a, b;` in an intention, a judgement or an experiment. A file name is an [`ExprKind::Text`], a `vary`
/// entry an [`ExprKind::In`], and a word such as `positive` an [`ExprKind::Name`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Name,
    pub values: Vec<ExprId>,
    pub loc: Loc,
}

/// `target: "Header" from 1 after 1 { "L" => left, "R" => right };`, where each part after the
/// headers is optional. The target is `run`, `tick`, `keep`, `ignore`, a param, a variable or an
/// agent, and only `run` and `ignore` take several headers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LogColumn {
    pub target: ExprId,
    pub headers: Vec<Text>,
    pub kept: Option<Kept>,
    /// How its times are written.
    pub format: Option<Text>,
    /// The number of the first tick.
    pub from: Option<ExprId>,
    /// How many ticks after its row the model has the value; negative for before.
    pub after: Option<ExprId>,
    /// The meaning of a code is a value, an action, `nothing` or `unknown`.
    pub codes: Vec<(Text, ExprId)>,
    pub loc: Loc,
}

/// `in {"Left", "Right"}`, or `not in ..`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kept {
    pub is_negated: bool,
    pub cells: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub loc: Loc,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Statement {
    pub kind: StatementKind,
    pub loc: Loc,
}

/// Those after `Error` stand only in plans.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StatementKind {
    /// The target is a variable or a cell, or a field of one. A value of `None` is `any`.
    Assign {
        target: ExprId,
        value: Option<ExprId>,
    },
    Let {
        name: Name,
        value: ExprId,
    },
    Call(Invocation),
    If(Arms),
    For(Loop),
    Maybe(Block),
    Choose(Arms),
    /// With its `else`.
    ChooseValue(Loop, Option<Block>),
    Random(Arms),
    /// With its weight.
    RandomValue(Loop, Option<ExprId>),
    Do(Invocation),
    Send {
        message: Invocation,
        to: ExprId,
    },
    Request(Invocation),
    Error,
    Achieve {
        goal: Invocation,
        until: Option<ExprId>,
        unless: Option<ExprId>,
    },
    Test(ExprId),
    Await(ExprId),
    Parallel(Vec<Block>),
    While(ExprId, Block),
    Atomic(Block),
}

/// Blocks, each after its condition or its weight.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Arms {
    pub arms: Vec<(ExprId, Block)>,
    pub otherwise: Option<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    pub binders: Binders,
    pub body: Block,
}

/// `i in T, j in T where i != j`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binders {
    pub each: Vec<(Name, Binder)>,
    pub filter: Option<ExprId>,
}

/// What follows `in`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// A type, or `time`.
    Named(Name),
    Range(ExprId, ExprId),
    Set(Vec<ExprId>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub kind: ExprKind,
    pub loc: Loc,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Bool(bool),
    /// Its digits.
    Integer(String),
    /// Its digits and point.
    Decimal(String),
    Text(String),
    Name(Name),
    Brackets(ExprId),
    /// The cells of a table or of an array, in order.
    List(Vec<ExprId>),
    /// `mouse.aim`, `Place.p1`, `cell.x`, or the callee of `mouse.observed(e)`.
    Member {
        owner: ExprId,
        name: Name,
    },
    Index {
        array: ExprId,
        indices: Vec<ExprId>,
    },
    /// Also `AU`, `EU`, `always`, `once` and the other built-in functions.
    Call {
        callee: ExprId,
        arguments: Vec<ExprId>,
    },
    At {
        formula: ExprId,
        time: ExprId,
    },
    Negate(ExprId),
    /// One level of precedence, applied from the left.
    Arithmetic {
        first: ExprId,
        rest: Vec<(Operator, ExprId)>,
    },
    Compare(ExprId, Comparison, ExprId),
    In(ExprId, Domain),
    Not(ExprId),
    Ctl(CtlOperator, ExprId),
    /// `[path] formula`
    Necessarily(Path, ExprId),
    /// `<path> formula`
    Possibly(Path, ExprId),
    Since(ExprId, ExprId),
    Until(ExprId, ExprId),
    And(Vec<ExprId>),
    Or(Vec<ExprId>),
    /// Groups to the right.
    Implies(Vec<ExprId>),
    Iff(Vec<ExprId>),
    If {
        arms: Vec<(ExprId, ExprId)>,
        otherwise: ExprId,
    },
    Quantified {
        quantifier: Quantifier,
        binders: Binders,
        body: ExprId,
    },
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Binder {
    In(Domain),
    /// `t2 < t`, over time.
    Compared(Comparison, ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    Forall,
    Exists,
    Count,
    Sum,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Div,
    Mod,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CtlOperator {
    Ag,
    Af,
    Ax,
    Eg,
    Ef,
    Ex,
}

impl Reliability {
    pub fn chance(self) -> Option<ExprId> {
        if let Self::Unreliable(chance) = self { chance } else { None }
    }
}
