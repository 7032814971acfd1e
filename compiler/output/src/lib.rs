//! Results and rules in the forms that people and tools read.

pub mod export;
pub mod intention;
pub mod judgement;
pub mod monitor;
pub mod trace;
