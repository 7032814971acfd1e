//! Answers to questions: checks, probabilities, intention and judgement; and simulation.

mod aiger;
pub mod checks;
mod context;
mod experiment;
mod game;
pub mod intention;
pub mod judgement;
pub mod policy;
pub mod probability;
pub mod simulate;
pub mod trace;
mod wording;
mod words;

pub use aiger::aiger;
pub use context::{Context, Keeping, Relower};
pub use wording::Wording;
