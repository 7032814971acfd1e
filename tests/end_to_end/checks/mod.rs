//! `check`, `reach` and `query` in every logic, faults and warnings.

mod axioms;
mod engines;
mod examples;
pub mod explicit;
pub mod graph;
pub mod harness;
mod misleading;
mod properties;
#[path = "../../generate/specification.rs"]
pub mod specification;
mod verdicts;
mod warnings;
