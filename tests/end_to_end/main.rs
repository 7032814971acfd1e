//! Tests of the real executable.
#![allow(clippy::unwrap_used, clippy::panic)]

mod checks;
mod cli;
mod compatibility;
mod editor;
mod experiments;
mod exports;
mod formatting;
mod intention;
mod judgement;
mod language;
mod logs;
mod manual;
mod plans;
mod scale;
mod simulate;
mod speed;
mod strategies;
mod structure;
mod support;
mod talk;
mod traces;
