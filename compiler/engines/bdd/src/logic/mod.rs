//! The logics and their witnesses, on top of a [`System`](crate::System).
//!
//! Every question becomes a [`Query`]: goals in one existential logic, each of which asks in which
//! cases some initial state satisfies it. A failed `check` is a goal that is met, so counterexamples,
//! the runs of a `reach` and the stories of a judgement are all a [`Witness`] of a goal.

mod checker;
mod graph;
mod linear;
mod modality;
mod query;
mod solver;
mod tableau;
mod witness;

pub use checker::Checker;
pub use modality::idle_modalities;
pub use query::{NodeId, Query};
pub use solver::{Solution, Solver};
pub use witness::{Remark, Witness};
