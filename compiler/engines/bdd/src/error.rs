//! Why a symbolic computation gave no answer.

use agentc_base::Stop;

pub type Result<T> = std::result::Result<T, Error>;

/// Either way the verdict is `unknown`, and the text is its reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    Stopped(Stop),
    /// The model has no exact encoding of a workable size, for this reason.
    TooLarge(&'static str),
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        Error::Stopped(stop)
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Error::Stopped(stop) => stop.fmt(f),
            Error::TooLarge(reason) => f.write_str(reason),
        }
    }
}

impl std::error::Error for Error {}
