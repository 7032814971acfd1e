//! The statements of the rules, and the faults that they check for.

use std::sync::Arc;

use agentc_base::{Code, Diagnostic, Span};

use crate::{ExprId, LocalId, NoteId, Sort, VarId};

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

impl Statement {
    /// Each statement of a block and of the blocks inside it, in order.
    pub fn all(block: &[Statement]) -> impl Iterator<Item = &Statement> {
        let (mut rest, mut later) = (block.iter(), Vec::new());
        std::iter::from_fn(move || {
            while rest.len() == 0 {
                rest = later.pop()?;
            }
            let statement = rest.next()?;
            for body in statement.bodies().rev().filter(|body| !body.is_empty()) {
                later.push(std::mem::replace(&mut rest, body.iter()));
            }
            Some(statement)
        })
    }

    /// Itself, as a block.
    pub fn alone(&self) -> &[Statement] {
        std::slice::from_ref(self)
    }

    /// The body of each arm, and then its `otherwise`.
    pub fn bodies(&self) -> impl DoubleEndedIterator<Item = &[Statement]> {
        let (arms, otherwise) = self.branches();
        arms.iter().map(|arm| &arm.body[..]).chain([otherwise])
    }

    /// The blocks directly inside it.
    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let (arms, otherwise) = match self {
            Statement::If { arms, otherwise } | Statement::Choose { arms, otherwise, .. } => {
                (&mut arms[..], Some(otherwise))
            }
            Statement::Random { arms, .. } => (&mut arms[..], None),
            _ => (&mut [][..], None),
        };
        arms.iter_mut().map(|arm| &mut arm.body).chain(otherwise)
    }

    /// The variables that a block may write, with repeats.
    pub fn written(block: &[Statement]) -> impl Iterator<Item = VarId> {
        Self::all(block).filter_map(Self::target)
    }

    /// The expressions that a block may evaluate, with repeats.
    pub fn evaluated(block: &[Statement]) -> impl Iterator<Item = ExprId> {
        Self::all(block).flat_map(Self::exprs)
    }

    /// The variable that it writes itself.
    pub fn target(&self) -> Option<VarId> {
        if let Self::Assign { var, .. } | Self::Any { var, .. } = *self { Some(var) } else { None }
    }

    /// Whether it may have several options, none of which is left to chance.
    pub fn is_choice(&self) -> bool {
        matches!(self, Self::Any { .. } | Self::Choose { .. })
    }

    pub fn is_draw(&self) -> bool {
        matches!(self, Self::Random { .. })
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

    /// The expressions that it evaluates itself, not those of the blocks inside it.
    pub fn exprs(&self) -> impl Iterator<Item = ExprId> {
        let own = match *self {
            Self::Assign { value, .. } | Self::Let { value, .. } | Self::Assume(value) => {
                Some(value)
            }
            Self::Require(Check { holds, .. }) => Some(holds),
            _ => None,
        };
        own.into_iter().chain(self.branches().0.iter().map(|arm| arm.guard))
    }
}

impl Arm {
    /// One of the compiler's own, which has no words.
    pub fn plain(guard: ExprId, body: Block, span: Span) -> Self {
        Self { guard, body, text: Arc::default(), span }
    }
}

impl Fault {
    /// For a value that is too large for a double, or is not a number.
    pub fn no_double(what: &str, span: Span) -> Self {
        Self {
            message: format!("{what} is too large, or not a number"),
            offender: None,
            kind: FaultKind::EndsTheRun,
            span,
        }
    }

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
