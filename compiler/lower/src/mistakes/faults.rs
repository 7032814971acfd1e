//! What can go wrong in a run.

use agentc_base::Span;
use agentc_rules::{ExprId, Fault, FaultKind, Offender};

/// An expression among the facts is the value that the message shows.
pub enum Hazard<'a> {
    DivisionByZero,
    NoExtreme,
    NoPositiveWeight,
    /// With the words for what is read.
    ReadsNone(String),
    GivesNone(Target<'a>),
    Outside(ExprId, Target<'a>, (i64, i64)),
    NotWhole(ExprId),
    NotAChance(ExprId),
    NegativeWeight(ExprId),
    WeightsOverOne(ExprId),
    WeightsNotOne(ExprId),
    NegativeReward(ExprId),
    Exp(ExprId),
    Ln(ExprId),
    Sqrt(ExprId),
    Power(ExprId),
    InboxFull {
        from: &'a str,
        to: &'a str,
    },
    DefArgument {
        name: &'a str,
        min: i64,
        max: i64,
    },
}

impl Hazard<'_> {
    pub fn at(self, span: Span) -> Fault {
        let kind = FaultKind::EndsTheRun;
        let plain = |message: &str| Fault { message: message.into(), offender: None, kind, span };
        let of = |start: &str, value, rest: &str| Fault {
            offender: Some(Offender { value, rest: rest.into() }),
            ..plain(start)
        };
        match self {
            Self::DivisionByZero => plain("division by zero"),
            Self::NoExtreme => plain("there is no value to take the least or greatest of"),
            Self::NoPositiveWeight => plain("no value has a positive weight"),
            Self::ReadsNone(words) => plain(&format!("`{words}` is none")),
            Self::GivesNone(target) => {
                let (start, rest) = target.words();
                plain(&format!("{}{rest} is none", start.trim_end()))
            }
            Self::Outside(value, target, (min, max)) => {
                let (start, rest) = target.words();
                of(start, value, &format!("{rest} is outside {min}..{max}"))
            }
            Self::NotWhole(value) => of("", value, " is not a whole number"),
            Self::NotAChance(value) => of("the chance ", value, " is not between 0 and 1"),
            Self::NegativeWeight(value) => of("the weight ", value, " is negative"),
            Self::WeightsOverOne(sum) => of("the weights sum to ", sum, ", which is more than 1"),
            Self::WeightsNotOne(sum) => of("the weights sum to ", sum, ", not to 1"),
            Self::NegativeReward(value) => of("the reward ", value, " is negative"),
            Self::Exp(value) => of("`exp` of ", value, " is too large"),
            Self::Ln(value) => of("`ln` of ", value, " is not a number"),
            Self::Sqrt(value) => of("`sqrt` of ", value, " is not a number"),
            Self::Power(to) => of("this power with exponent ", to, " is undefined or too large"),
            Self::InboxFull { from, to } => {
                plain(&format!("a message from {from} finds the inbox of {to} full"))
            }
            Self::DefArgument { name, min, max } => {
                let message = format!("the argument for `{name}` can be outside {min}..{max}");
                Fault { kind: FaultKind::DefArgument, ..plain(&message) }
            }
        }
    }
}

/// What a value must fit.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    IndexOf(&'a str),
    ArgumentOf(&'a str),
    Parameter(&'a str),
    Initial(&'a str),
    Assigned(&'a str),
    /// By a step of a plan.
    Stepped(&'a str),
    Field {
        name: &'a str,
        record: &'a str,
    },
    /// A domain that was made to hold it.
    Room,
}

impl Target<'_> {
    /// Those before and after the value.
    fn words(self) -> (&'static str, String) {
        match self {
            Self::IndexOf(name) => ("the index ", format!(" of `{name}`")),
            Self::ArgumentOf(name) => ("the argument ", format!(" of `{name}`")),
            Self::Parameter(name) => ("the argument ", format!(" for `{name}`")),
            Self::Initial(name) => ("the initial value ", format!(" of `{name}`")),
            Self::Assigned(name) => ("the value ", format!(" for `{name}`")),
            Self::Stepped(name) => ("the value ", format!(" of `{name}`")),
            Self::Field { name, record } => ("the value ", format!(" for `{name}` of `{record}`")),
            Self::Room => ("", String::new()),
        }
    }
}
