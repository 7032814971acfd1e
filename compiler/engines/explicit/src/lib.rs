//! The engine that lists states one by one.
//!
//! `code` compiles a tick to instructions that work on a packed state, `explore` runs them breadth
//! first into a [`graph`], and the checker's sets are bit sets over that graph. Its cost is linear in
//! the reachable states, however tangled the variables are.

mod climb;
mod code;
mod components;
mod cycles;
mod describe;
mod edges;
mod explore;
mod graph;
mod product;
mod run;
mod search;
mod steer;
mod store;
mod ticks;

pub use climb::Climber;
pub use components::for_each_component;
pub use run::{Answers, Run, explain};
pub use search::Explicit;
pub use store::Store;
