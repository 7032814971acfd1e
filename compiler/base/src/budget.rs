//! How a long computation is told to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use serde::{Deserialize, Serialize};

/// A shared signal, raised by whoever watches the clock and the memory, and polled by the engines.
#[derive(Clone, Debug, Default)]
pub struct Budget(Arc<AtomicU8>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Time = 1,
    Memory = 2,
    Interrupted = 3,
}

impl Budget {
    pub fn stop(&self, why: Stop) {
        self.0.store(why as u8, Ordering::Relaxed);
    }

    #[inline]
    pub fn check(&self) -> Result<(), Stop> {
        match self.0.load(Ordering::Relaxed) {
            0 => Ok(()),
            1 => Err(Stop::Time),
            2 => Err(Stop::Memory),
            _ => Err(Stop::Interrupted),
        }
    }
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Stop::Time => "the time limit was reached",
            Stop::Memory => "the memory limit was reached",
            Stop::Interrupted => "interrupted",
        })
    }
}
