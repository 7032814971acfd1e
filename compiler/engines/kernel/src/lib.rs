//! Images and fixpoints on BDDs. It knows which bits a variable has, and nothing of rules or questions.
//!
//! A [`Set`] is a biodivine BDD. A [`Relation`] is joined into [`Clusters`], which a [`Table`] applies.

mod layout;
mod relation;
mod set;
mod sift;
mod table;
#[cfg(test)]
mod tests;

pub use layout::{Layout, Level, swap_levels, variable};
pub use relation::{Piece, Relation};
pub use set::{Set, reduce};
pub use sift::Ordering;
pub use table::{
    Blueprint, Clusterer, Clusters, Direction, EMPTY, FULL, Grain, Outcome, Pace, Root, Schedule,
    Table,
};
