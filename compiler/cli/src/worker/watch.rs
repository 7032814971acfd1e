//! The clock, the memory and the signals that the workers of one command share.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use agentc_base::{Budget, Diagnostic, Stop, lock};
use agentc_report::worker::Limits;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::memory;

pub struct Watch {
    started: Instant,
    limits: Limits,
    /// Looked up when it is first needed, which a short run never comes to.
    default_memory: OnceLock<Option<u64>>,
    /// The bytes that each running worker held when last seen.
    held: Mutex<BTreeMap<u32, u64>>,
    cancel: Budget,
    interrupted: Arc<AtomicBool>,
    over: Arc<AtomicBool>,
}

impl Watch {
    pub fn new(limits: Limits, cancel: Budget) -> Self {
        Watch {
            started: Instant::now(),
            limits,
            default_memory: OnceLock::new(),
            held: Mutex::default(),
            cancel,
            interrupted: Arc::default(),
            over: Arc::default(),
        }
    }

    pub fn memory_limit(&self) -> Option<u64> {
        self.limits.memory.or_else(|| *self.default_memory.get_or_init(memory::default_limit))
    }

    /// Until this is dropped, Ctrl-C and `kill` stop the workers and leave the command to report.
    pub fn catching_signals(self) -> Self {
        for signal in [SIGINT, SIGTERM] {
            // Without a handler the signal ends the command, and the workers follow it.
            let _ = flag::register_conditional_default(signal, self.over.clone());
            let _ = flag::register(signal, self.interrupted.clone());
        }
        self
    }

    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    pub fn cancel(&self) {
        self.cancel.stop(Stop::Interrupted);
    }

    /// Whether all work must stop.
    pub fn check(&self) -> Result<(), Stop> {
        if self.interrupted.load(Ordering::Relaxed) {
            return Err(Stop::Interrupted);
        }
        if self.limits.time.is_some_and(|limit| self.started.elapsed() >= limit) {
            return Err(Stop::Time);
        }
        self.cancel.check()
    }

    /// The warning that the limit on memory which was asked for does nothing, if that is so.
    pub fn warning(&self) -> Option<Diagnostic> {
        self.limits.memory.and_then(|_| memory::unmeasured(std::process::id()))
    }

    /// Whether this worker must go: together they hold too much, and it holds the most.
    pub fn is_too_large(&self, worker: u32) -> bool {
        let limit = self.memory_limit();
        let (Some(limit), Some(bytes)) = (limit, memory::held_by(worker)) else { return false };
        let mut held = lock(&self.held);
        held.insert(worker, bytes);
        held.values().sum::<u64>() > limit && held.values().all(|&other| other <= bytes)
    }

    pub fn forget(&self, worker: u32) {
        lock(&self.held).remove(&worker);
    }

    pub fn megabytes_held(&self) -> u64 {
        lock(&self.held).values().sum::<u64>() >> 20
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        // After a signal the report is still to be written, and `timeout` sends its signal twice.
        self.over.store(!self.interrupted.load(Ordering::Relaxed), Ordering::SeqCst);
    }
}
