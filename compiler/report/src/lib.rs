//! Answers as plain data, which stand without the model and can cross from one process to another.

mod answer;
pub mod experiment;
mod file;
pub mod fit;
pub mod intention;
pub mod judgement;
pub mod measure;
pub mod monitor;
mod options;
mod outline;
mod simulation;
pub mod store;
pub mod trace;
pub mod worker;

pub use answer::*;
pub use file::{Fate, FileReport, Status, Warnings};
pub use options::{Engine, Invocation, Options, Policies, Unused};
pub use outline::{Declaration, Heading, Outline, Param, Setting, count_cases, values_in};
pub use simulation::SimulationReport;
