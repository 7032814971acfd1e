//! The mistakes that lowering finds, and the faults that it has the rules check for: as facts, and
//! the words for each.

mod anywhere;
mod faults;
mod options;
mod out_of_place;

use agentc_base::{Diagnostic, Span};

pub use self::anywhere::{Kept, Mistake};
pub use self::faults::{Hazard, Target};
pub use self::options::{BadOption, Takes};
pub use self::out_of_place::OutOfPlace;

pub type Fallible<T> = Result<T, Box<Failure>>;

#[derive(Debug)]
pub enum Failure {
    Mistake(Mistake, Span),
    OutOfPlace(OutOfPlace, Span),
    BadOption(BadOption),
}

impl Failure {
    pub fn diagnostic(self) -> Diagnostic {
        match self {
            Self::Mistake(mistake, span) => mistake.diagnostic(span),
            Self::OutOfPlace(mistake, span) => mistake.diagnostic(span),
            Self::BadOption(mistake) => mistake.diagnostic(),
        }
    }
}

impl Mistake {
    pub fn at<T>(self, span: Span) -> Fallible<T> {
        Err(Box::new(Failure::Mistake(self, span)))
    }
}

impl OutOfPlace {
    pub fn at<T>(self, span: Span) -> Fallible<T> {
        Err(Box::new(Failure::OutOfPlace(self, span)))
    }
}
