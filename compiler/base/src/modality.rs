//! The one piece of syntax that the rules keep as it was written.

/// The program of a phase modality.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Path {
    Obs,
    Inf,
    Act,
    Any,
    Sequence(Vec<Path>),
    Either(Vec<Path>),
    Repeat(Box<Path>),
}
