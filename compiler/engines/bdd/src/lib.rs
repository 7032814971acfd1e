//! Rules as BDDs: sets of states, images and fixpoints, and the logics on top of them.
//!
//! A [`Space`] fixes the bits of a model's variables and is shared between threads. A [`System`] is
//! the model's ticks, whole or sliced, for one thread. A [`Set`] is a biodivine BDD, and means the
//! same in every system of its space.

mod encode;
mod error;
mod layout;
pub mod logic;
mod memo;
mod order;
mod plain;
mod set;
mod space;
mod system;
mod table;

pub use error::{Error, Result};
pub use set::Set;
pub use space::{Engine, Space};
pub use system::{Scope, Statistics, Step, System};
