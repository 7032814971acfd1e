//! Threads with stacks deep enough for recursion over a chain of 100,000 operators.

use std::num::NonZero;

use crate::memory;
use crate::mistakes::{Mistake, Outcome};

/// Only the pages that are touched cost memory.
const STACK: u64 = 512 << 20;
const LEAST_STACK: u64 = 16 << 20;

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Runs compiler work on a rayon pool of `threads` large stacks; with 0, one for each core.
pub fn run(threads: usize, work: impl FnOnce() -> Outcome + Send) -> Outcome {
    let wanted = if threads == 0 { cores() } else { threads } as u64;
    // Under `ulimit -v` the stacks share a quarter of the space, and fewer threads are better than
    // shallow ones.
    let space = memory::address_space().map_or(u64::MAX, |limit| limit / 4);
    let stack = space.clamp(LEAST_STACK, STACK);
    let threads = wanted.min(space / stack).max(1);
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads as usize).stack_size(stack as usize);
    let pool = pool.build().map_err(|error| Mistake::NoThread { error: &error }.worded())?;
    pool.install(work)
}
