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
    /// Visits each statement of a block and of the blocks inside it, in order.
    pub fn walk<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
        for statement in block {
            visit(statement);
            let (arms, otherwise) = statement.branches();
            arms.iter().for_each(|arm| Self::walk(&arm.body, visit));
            Self::walk(otherwise, visit);
        }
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
