//! Formulas about other ticks: the past, TTL, CTL, LTL, phases, knowledge and probability.
//!
//! `past`, `timed` and `logic` lower their operators to stand-ins. `settle` compiles those about
//! the past to latches, and `unfold` gives the others to questions.

pub mod games;
pub mod logic;
pub mod memory;
pub mod moments;
pub mod past;
pub mod phases;
pub mod reward;
pub mod settle;
pub mod timed;
pub mod ttl;
pub mod unfold;
