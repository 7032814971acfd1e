//! Results in the forms that people and tools read.

pub mod diagnostics;
pub mod experiment;
pub mod figures;
pub mod fit;
pub mod html;
pub mod intention;
pub mod judgement;
pub mod junit;
pub mod measures;
pub mod monitor;
pub mod policy;
pub mod report;
pub mod style;
mod tidy;
pub mod trace;
