//! Questions, in the terms of the rules. Past statements are already expressions over latches.

use std::path::PathBuf;

use agentc_base::{Aggregate, Span};

use crate::{AgentId, Check, ExprId, Extra, Game, LocalId, Model, Real, VarId};

#[derive(Clone, Debug)]
pub struct Question {
    /// `served[0]`
    pub name: String,
    /// `served`
    pub declared_name: String,
    pub kind: QuestionKind,
    pub body: Body,
    /// The question fails in a case where one of these is false at a reachable tick.
    pub checks: Vec<Check>,
    /// The left side of each written `->` that is a plain condition, joined over the values of
    /// enclosing quantifiers. One that is never true deserves a warning.
    pub antecedents: Vec<Part>,
    /// The left sides that say more than that: about runs, about knowledge, or about tick 0.
    pub premises: Vec<Premise>,
    /// Why no engine can answer it, in the finite part of a model. Its body then means nothing.
    pub beyond: Option<String>,
    /// Of its name.
    pub span: Span,
}

impl Question {
    /// Unless it is of another kind than branching or linear.
    pub fn formula(&self) -> Option<&Formula> {
        if let Body::Branching(it) | Body::Linear(it) = &self.body { Some(it) } else { None }
    }

    /// Its probabilities and expected sums.
    pub fn terms(&self) -> &[Probability] {
        if let Body::Probability { terms, .. } = &self.body { terms } else { &[] }
    }

    /// All that it reads of a tick. An intention also reads what its actor does.
    pub fn conditions(&self) -> Vec<ExprId> {
        let mut all = match &self.body {
            Body::Branching(formula) | Body::Linear(formula) => formula.conditions(),
            Body::Sentence(ttl) => ttl.conditions(),
            Body::Probability { terms, value } => {
                terms.iter().flat_map(Probability::conditions).chain([*value]).collect()
            }
            Body::Intention(it) => vec![it.outcome, it.score],
            Body::Judgement(it) => {
                let parts =
                    it.assumptions.iter().chain(&it.evidence).chain(&it.asks).chain([&it.blame]);
                let higher = it.higher.iter().map(|higher| higher.broken);
                parts.map(|part| part.expr).chain([it.broken, it.ends]).chain(higher).collect()
            }
            Body::KnowsHow(game) => game.aim.conditions(),
            Body::Experiment(it) => it.observed.iter().map(|seen| seen.part.expr).collect(),
        };
        all.extend(self.checks.iter().map(|check| check.holds));
        all
    }
}

/// The left side of a written `->`, joined over the values of enclosing quantifiers.
#[derive(Clone, Debug)]
pub struct Premise {
    pub formula: Formula,
    /// No operator about time encloses the implication, so it is read at tick 0 alone.
    pub at_start: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum QuestionKind {
    Check,
    Reach,
    Query,
    /// It holds where its formula fails.
    Refute,
    Intention,
    Judgement,
    Experiment,
}

impl QuestionKind {
    /// Whether it holds by a run that shows something, and so makes no claim about every run.
    pub fn wants_a_run(self) -> bool {
        matches!(self, Self::Reach | Self::Refute)
    }
}

#[derive(Clone, Debug)]
pub enum Body {
    /// No linear-time operator occurs. It is asked of the initial states, or by `reach` of some tick.
    Branching(Formula),
    /// Some linear-time operator occurs, none under another logic's, and no CTL operator occurs outside
    /// knowledge. It is asked of every fair run.
    Linear(Formula),
    /// A TTL sentence that only a recorded log can settle. Its `now` is tick 0.
    Sentence(Ttl),
    /// `value` reads params and the terms' locals: a number for a `query`, or a truth value.
    Probability {
        terms: Vec<Probability>,
        value: ExprId,
    },
    Intention(Box<Intention>),
    Judgement(Box<Judgement>),
    Experiment(Experiment),
    KnowsHow(Game),
}

/// A condition with the words and place in which the user wrote it.
#[derive(Clone, Debug)]
pub struct Part {
    pub expr: ExprId,
    /// With the values of bound names: `not (stage[i] == eating), for i = 2`.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Formula {
    /// `conjuncts`, if there are any, together mean `expr`, and tell which part failed.
    State {
        expr: ExprId,
        conjuncts: Vec<Part>,
    },
    /// Means `formula`; names a conjunct, a quantified element or a modality. Without text, it is
    /// what a TTL sentence asks of one tick.
    Labelled {
        text: String,
        span: Span,
        formula: Box<Formula>,
    },
    Not(Box<Formula>),
    And(Vec<Formula>),
    /// `p -> q` is `Or[Not(p), q]`.
    Or(Vec<Formula>),
    Iff(Box<Formula>, Box<Formula>),
    /// CTL: on some fair run, and on every fair run.
    Exists(Box<Temporal>),
    Forall(Box<Temporal>),
    /// LTL.
    Linear(Box<Temporal>),
    /// LTL: at one of the ticks `now..now + n`.
    Within(u32, Box<Formula>),
    /// `[path] p` and `<path> p`. Where the path can end between ticks, `p` holds only conditions
    /// without latches of the past, connectives and further modalities.
    Necessarily(Path, Box<Formula>),
    Possibly(Path, Box<Formula>),
    /// `a.knows(p)` is what `a` alone knows in a distributed way.
    Distributed(Vec<AgentId>, Box<Formula>),
    Common(Vec<AgentId>, Box<Formula>),
    /// With a position in [`Model::coalitions`](crate::Model::coalitions).
    Can(usize, Box<Temporal>),
    /// It stands only at the top of a question, which then has a [`Body::KnowsHow`].
    KnowsHow(Game),
}

#[derive(Clone, Debug)]
pub enum Temporal {
    Next(Formula),
    Eventually(Formula),
    Always(Formula),
    Until(Formula, Formula),
}

pub use agentc_base::Path;

impl Formula {
    pub fn state(expr: ExprId) -> Self {
        Formula::State { expr, conjuncts: Vec::new() }
    }

    pub fn unlabelled(&self) -> &Self {
        if let Formula::Labelled { formula, .. } = self { formula.unlabelled() } else { self }
    }

    /// Its expression, if it is a plain condition.
    pub fn plain(&self) -> Option<ExprId> {
        if let Formula::State { expr, .. } = self.unlabelled() { Some(*expr) } else { None }
    }

    pub fn operands(&self) -> Vec<&Formula> {
        match self {
            Formula::State { .. } | Formula::KnowsHow(_) => Vec::new(),
            Formula::Labelled { formula: a, .. }
            | Formula::Not(a)
            | Formula::Within(_, a)
            | Formula::Necessarily(_, a)
            | Formula::Possibly(_, a)
            | Formula::Distributed(_, a)
            | Formula::Common(_, a) => vec![a],
            Formula::And(all) | Formula::Or(all) => all.iter().collect(),
            Formula::Iff(a, b) => vec![a, b],
            Formula::Exists(temporal)
            | Formula::Forall(temporal)
            | Formula::Linear(temporal)
            | Formula::Can(_, temporal) => match &**temporal {
                Temporal::Next(a) | Temporal::Eventually(a) | Temporal::Always(a) => vec![a],
                Temporal::Until(a, b) => vec![a, b],
            },
        }
    }

    /// Itself and every formula inside it, from left to right.
    pub fn parts(&self) -> impl Iterator<Item = &Formula> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|part| pending.extend(part.operands().into_iter().rev()))
        })
    }

    /// Whether one of its parts passes the test.
    pub fn contains(&self, test: &impl Fn(&Formula) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.contains(test))
    }

    pub fn has_linear_time(&self) -> bool {
        self.contains(&|it| matches!(it, Self::Linear(_) | Self::Within(..)))
    }

    pub fn has_phases(&self) -> bool {
        self.contains(&|it| matches!(it, Self::Necessarily(..) | Self::Possibly(..)))
    }

    pub fn has_strategies(&self) -> bool {
        self.contains(&|it| matches!(it, Self::Can(..)))
    }

    /// The agents whose knowledge it speaks of, with repeats.
    pub fn knowers(&self) -> impl Iterator<Item = AgentId> {
        self.parts().flat_map(|part| match part {
            Self::Distributed(agents, _) | Self::Common(agents, _) => agents.clone(),
            _ => Vec::new(),
        })
    }

    /// Its plain conditions, from left to right.
    pub fn conditions(&self) -> Vec<ExprId> {
        let own =
            |part: &Self| if let Self::State { expr, .. } = part { Some(*expr) } else { None };
        self.parts().filter_map(own).collect()
    }
}

/// First-order logic over the ticks of a run. Time variables are never negative.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ttl {
    Const(bool),
    /// The condition holds at that tick; false before tick 0.
    At(ExprId, Term),
    AtMost(Term, Term),
    Not(Box<Ttl>),
    And(Vec<Ttl>),
    Or(Vec<Ttl>),
    Iff(Box<Ttl>, Box<Ttl>),
    /// Both bounds are included, and `forall` is `not exists not`. No enclosing binder has the same number.
    Exists {
        time: u32,
        from: Option<Term>,
        to: Option<Term>,
        body: Box<Ttl>,
    },
}

impl Ttl {
    /// Its own times, and the formulas directly inside it.
    pub fn pieces(&self) -> (Vec<Term>, Vec<&Ttl>) {
        match self {
            Ttl::Const(_) => (Vec::new(), Vec::new()),
            Ttl::At(_, term) => (vec![*term], Vec::new()),
            Ttl::AtMost(a, b) => (vec![*a, *b], Vec::new()),
            Ttl::Not(a) => (Vec::new(), vec![a]),
            Ttl::And(all) | Ttl::Or(all) => (Vec::new(), all.iter().collect()),
            Ttl::Iff(a, b) => (Vec::new(), vec![a, b]),
            Ttl::Exists { from, to, body, .. } => {
                (from.iter().chain(to).copied().collect(), vec![body])
            }
        }
    }

    /// Sorted.
    pub fn conditions(&self) -> Vec<ExprId> {
        let mut all: Vec<ExprId> = self.pieces().1.into_iter().flat_map(Ttl::conditions).collect();
        if let Ttl::At(condition, _) = self {
            all.push(*condition);
        }
        all.sort_unstable();
        all.dedup();
        all
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub base: Moment,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    Start,
    Now,
    Bound(u32),
}

/// The least or greatest probability of `stay until goal`, or of its negation, which is how
/// `always(p)` is put: `not (true until not p)`. With a reward, it is an expected sum instead.
#[derive(Clone, Debug)]
pub struct Probability {
    pub local: LocalId,
    pub extreme: Extreme,
    pub negated: bool,
    pub stay: ExprId,
    pub goal: ExprId,
    /// The last tick at which the goal counts.
    pub within: Option<u32>,
    pub reward: Option<Reward>,
    pub span: Span,
}

/// What each tick after the first earns. In it, `Before(x)` is `x` at the previous tick.
#[derive(Clone, Debug)]
pub struct Reward {
    pub value: ExprId,
    pub checks: Vec<Check>,
}

impl Probability {
    pub fn conditions(&self) -> impl Iterator<Item = ExprId> {
        let reward = self
            .reward
            .iter()
            .flat_map(|it| it.checks.iter().map(|check| check.holds).chain([it.value]));
        [self.stay, self.goal].into_iter().chain(reward)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extreme {
    Min,
    Max,
}

#[derive(Clone, Debug)]
pub struct Intention {
    pub actor: AgentId,
    pub outcome: ExprId,
    pub trace: FileName,
    pub score: ExprId,
    pub allowed: Option<Part>,
    pub policy: Option<FileName>,
    /// The lower and upper quotient, and the agency; the lowering has checked their order.
    pub thresholds: [Real; 3],
    /// `agency: positive`
    pub positive_agency: bool,
    pub what_if: Vec<WhatIf>,
    pub vary: Vec<Variation>,
    /// In it, `Before(x)` is `original(x)`: the variable in the same row of the recorded trace.
    pub near: Option<Part>,
    /// `sampling: high_agency`
    pub high_agency: bool,
    pub batch: u32,
    pub limit: u32,
    /// `intentional`, `unintentional` or `undecided`
    pub expect: Option<String>,
}

/// As written, so relative to the file of its span.
#[derive(Clone, Debug)]
pub struct FileName {
    pub path: String,
    pub span: Span,
}

impl Model {
    pub fn path_of(&self, name: &FileName) -> PathBuf {
        std::path::Path::new(self.sources.path(name.span)).with_file_name("").join(&name.path)
    }

    /// The logs and policy tables that its questions read.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let mut names = Vec::new();
        for question in &self.questions {
            match &question.body {
                Body::Intention(it) => {
                    let others = it.what_if.iter().flat_map(|what_if| &what_if.trace);
                    names.extend(others.chain(&it.policy).chain([&it.trace]));
                }
                Body::Judgement(it) => names.extend(&it.own_runs),
                _ => {}
            }
        }
        names.into_iter().map(|name| self.path_of(name)).collect()
    }
}

/// Other values for consts, for [`Settings::counterfactual`](crate::Settings), or another trace, or both.
#[derive(Clone, Debug)]
pub struct WhatIf {
    pub consts: Vec<(String, Real)>,
    pub trace: Option<FileName>,
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variation {
    /// Of a const.
    pub name: String,
    pub values: Draw,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Draw {
    Integers(i64, i64),
    Continuous(Real, Real),
    /// Each with its text.
    OneOf(Vec<(Real, String)>),
}

#[derive(Clone, Debug)]
pub struct Judgement {
    /// `once(not norm)`
    pub broken: ExprId,
    pub norm: Part,
    /// These and `blame` read only params.
    pub assumptions: Vec<Part>,
    pub blame: Part,
    pub ends: ExprId,
    /// With that of `--evidence`.
    pub evidence: Vec<Part>,
    pub asks: Vec<Part>,
    /// The log of the judge's own conduct.
    pub own_runs: Option<FileName>,
    pub higher: Option<Higher>,
    /// `unexplained`, `excused`, `culpable`, `justified` or `open`
    pub expect: Option<String>,
}

/// A norm that outranks a judgement's own.
#[derive(Clone, Debug)]
pub struct Higher {
    pub actor: AgentId,
    pub norm: Part,
    /// `once(not norm)`
    pub broken: ExprId,
}

#[derive(Clone, Debug)]
pub struct Experiment {
    /// A param.
    pub between: VarId,
    pub observed: Vec<Extra>,
    /// `separable` or `inseparable`
    pub expect: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Measure {
    pub name: String,
    pub aggregate: Aggregate,
    pub value: Part,
    /// It also says that no operand is `none` or undefined.
    pub when: ExprId,
    pub by: Vec<Extra>,
    /// Where this is false, the operand of a past operator has no value.
    pub remembers: ExprId,
    /// Of its name.
    pub span: Span,
}

impl Measure {
    pub fn conditions(&self) -> impl Iterator<Item = ExprId> {
        [self.value.expr, self.when, self.remembers]
            .into_iter()
            .chain(self.by.iter().map(|it| it.part.expr))
    }
}
