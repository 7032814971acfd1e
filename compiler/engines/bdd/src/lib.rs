//! Rules as BDDs: sets of states, images and fixpoints, and the logics on top of them.
//!
//! A [`Space`] fixes the bits of a model's variables and is shared between threads. A [`System`] is
//! the model's ticks, whole or sliced, for one thread. A [`Set`] is a biodivine BDD, and means the
//! same in every system of its space that has the same order of bits. One that a system gives holds
//! only values within the domains of that system's variables and leaves the others free, so it passes
//! on through [`System::adopt`].

mod encode;
mod logic;
mod memo;
mod order;
mod plain;
mod space;
mod start;
mod system;

use agentc_engine::{Error, Limit, Result};
pub use agentc_engine::{Slice, Step};
pub use agentc_kernel::Set;
pub use logic::{Bdds, Coarse};
pub use space::{Operators, Space};
pub use start::random_start;
pub use system::System;
