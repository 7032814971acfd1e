//! Why a search gave no answer. The verdict is then `unknown`, and the error's text is its reason.

use crate::Stop;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    Stopped(Stop),
    /// The work that was allowed is spent. With more, the search can go on.
    OutOfEffort,
    Beyond(Limit),
    /// An engine and the interpreter disagree about a run.
    Lost,
}

/// What an engine cannot do, however long it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    StateBits,
    NumberBits,
    PowerOperands,
    RunLength,
    ModalityLength,
    BetweenTicks,
    States,
    Automaton,
    Modality,
    Gates,
    NotOneRun,
    NoShortRun,
    HiddenFault,
    Groups,
    Reals,
    Protocols,
    Choices,
    Strategies,
}

/// `None` in place of [`Error::OutOfEffort`].
pub fn unless_spent<T>(result: Result<T>) -> Result<Option<T>> {
    if let Err(Error::OutOfEffort) = result { Ok(None) } else { result.map(Some) }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        Error::Stopped(stop)
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Error::Beyond(limit)
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Error::Stopped(stop) => stop.fmt(f),
            Error::OutOfEffort => f.write_str("the search is too long"),
            Error::Beyond(limit) => f.write_str(limit.reason()),
            Error::Lost => f.write_str("the run could not be replayed, which is a fault in agentc"),
        }
    }
}

impl std::error::Error for Error {}

impl Limit {
    fn reason(self) -> &'static str {
        match self {
            Limit::StateBits => "the model and its question need over 32,766 bits",
            Limit::NumberBits => "a number in the rules needs over 8,192 bits",
            Limit::PowerOperands => {
                "the operands of a `pow` or a like function take over 65,536 values"
            }
            Limit::RunLength => "the run has more than 200,000 ticks",
            Limit::ModalityLength => "the program of a modality takes too many phases to repeat",
            Limit::BetweenTicks => "only conditions and modalities hold between ticks",
            Limit::States => "there are too many states to list",
            Limit::Automaton => "the automaton of this linear-time formula is too large",
            Limit::Modality => "only `--engine bdd` answers a question with a phase modality",
            Limit::Gates => "the rules need a circuit of over 16 million gates",
            Limit::NotOneRun => "`--engine sat` answers only a question that one run can settle",
            Limit::NoShortRun => {
                "no run of up to 64 ticks settles it, and `--engine sat` proves only invariants"
            }
            Limit::HiddenFault => {
                "the hidden states are too many to list, and some lead to a fault"
            }
            Limit::Reals => "the hidden states are too many to list, and some are real numbers",
            Limit::Protocols => "the protocols lead to too many sets of states to list",
            Limit::Choices => "the choices are too many to list",
            Limit::Strategies => "the strategies are too many to try",
            Limit::Groups => "the cases fall into too many groups; narrow them with `--set`",
        }
    }
}
