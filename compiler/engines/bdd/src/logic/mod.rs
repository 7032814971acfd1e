//! Queries and their witnesses, on top of a [`System`](crate::System).

mod coarse;
mod graph;
mod lasso;
mod route;
mod search;
mod tableau;
mod ticks;

pub use coarse::Coarse;
pub use search::Bdds;
