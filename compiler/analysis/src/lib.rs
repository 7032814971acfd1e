//! Answers to questions: checks, intention, judgement and logs.

pub mod checks;
mod context;
pub mod intention;
pub mod judgement;
pub mod log;
pub mod monitor;
pub mod probability;
pub mod report;
pub mod simulate;
pub mod trace;

pub use context::{Context, Engine, Files, Options, Readable, Relower};
