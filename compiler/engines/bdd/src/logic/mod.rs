//! Queries and their witnesses, on top of a [`System`](crate::System).

mod coarse;
mod explore;
mod graph;
mod lasso;
mod route;
mod search;
mod tableau;
mod ticks;

pub use coarse::Coarse;
pub use search::Bdds;

/// The operations that each strategy may spend in the first round. Every round doubles them.
const FIRST_EFFORT: u64 = 1 << 16;

fn effort(round: u32) -> u64 {
    FIRST_EFFORT.saturating_mul(2_u64.saturating_pow(round))
}
