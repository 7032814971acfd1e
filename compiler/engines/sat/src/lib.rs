//! The engine that asks a SAT solver about the rules as a circuit.
//!
//! Its cost depends on how deep a run is and how hard the arithmetic, and not on the number of states.
//! `bounded` finds runs and lassos. `induction` and `ic3` prove that no tick has some condition.

mod aig;
mod aiger;
mod bounded;
mod circuit;
mod ic3;
mod induction;
mod lasso;
mod search;
mod solver;
mod unrolling;

pub use aiger::{aiger, certificate};
pub use search::Sat;
