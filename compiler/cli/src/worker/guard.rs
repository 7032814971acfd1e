//! Limits for the commands that work in their own process.

use std::process;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread::{self, sleep};
use std::time::Duration;

use agentc_base::{Budget, Sources, Stop};
use agentc_report::Status;
use agentc_report::worker::Limits;
use signal_hook::consts::SIGABRT;

use super::{POLL, Watch};
use crate::{console, memory};

/// How long the command has to notice its budget and report what it found.
const TIME_GRACE: Duration = Duration::from_secs(1);
const MEMORY_GRACE: Duration = Duration::from_millis(200);

/// At a limit, raises the budget; if the command then runs on, ends the process with status 3.
pub fn guard(limits: Limits) -> Budget {
    let status = i32::from(Status::Unknown.exit_code());
    if memory::address_space().is_some() {
        // The runtime reports an allocation that `ulimit` refuses, and then aborts.
        let always = Arc::new(AtomicBool::new(true));
        let _ = signal_hook::flag::register_conditional_shutdown(SIGABRT, status, always);
    }
    let budget = Budget::default();
    let (watch, raised) = (Watch::new(limits, Budget::default()), budget.clone());
    console::diagnostics(watch.warning().as_slice(), &Sources::default());
    let watcher = thread::Builder::new().spawn(move || {
        let why = loop {
            sleep(POLL);
            match watch.check() {
                Err(why) => break why,
                Ok(()) if watch.is_too_large(process::id()) => break Stop::Memory,
                Ok(()) => {}
            }
        };
        raised.stop(why);
        sleep(if why == Stop::Memory { MEMORY_GRACE } else { TIME_GRACE });
        console::note(&format!("stopped: {why}\n"));
        process::exit(status)
    });
    if watcher.is_err() {
        budget.stop(Stop::Memory);
    }
    budget
}
