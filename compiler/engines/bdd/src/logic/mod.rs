//! Queries and their witnesses, on top of a [`System`](crate::System).

mod graph;
mod lasso;
mod route;
mod search;
mod tableau;
mod ticks;

pub use search::Bdds;
