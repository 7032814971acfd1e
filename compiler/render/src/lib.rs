//! Results in the forms that people and tools read.

pub mod diagnostics;
pub mod html;
pub mod intention;
pub mod judgement;
pub mod junit;
pub mod monitor;
pub mod report;
pub mod style;
pub mod trace;
