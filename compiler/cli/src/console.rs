//! Standard output and standard error. Unlike `println!`, nothing here panics.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use agentc_base::{Code, Diagnostic, Sources};
use agentc_render::style::{Style, Tone, printable};
use agentc_report::Status;

use crate::mistakes::{Failure, Mistake};

static CLOSED: AtomicBool = AtomicBool::new(false);
static FIRST_CODE: OnceLock<Code> = OnceLock::new();
static PROGRESS_SHOWN: AtomicBool = AtomicBool::new(false);

/// Writes results. A reader that has gone away, as `head` does, is no failure and changes no status.
pub fn print(text: &str) -> Result<(), Failure> {
    print_with(|| io::stdout().write_all(text.as_bytes()))
}

/// The same for results that a library writes to standard output itself.
pub fn print_with(write: impl FnOnce() -> io::Result<()>) -> Result<(), Failure> {
    if is_closed() {
        return Ok(());
    }
    clear_progress();
    match write().and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
        result => result.map_err(|error| Mistake::NoOutput { error }.worded()),
    }
}

/// Writes results that are made piece by piece, without holding them all.
pub fn print_pieces(make: impl FnOnce(&mut dyn FnMut(&str))) -> Result<(), Failure> {
    let (mut pending, mut outcome) = (String::new(), Ok(()));
    make(&mut |piece| {
        if outcome.is_ok() {
            pending += piece;
        }
        if pending.len() >= 1 << 16 {
            outcome = print(&std::mem::take(&mut pending));
        }
    });
    outcome.and_then(|()| print(&pending))
}

/// Whether nobody reads the results any more, so that a command that streams them can stop.
pub fn is_closed() -> bool {
    CLOSED.load(Ordering::Relaxed)
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn note(text: &str) {
    clear_progress();
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn diagnostics(diagnostics: &[Diagnostic], sources: &Sources) {
    if let Some(first) = diagnostics.first() {
        FIRST_CODE.get_or_init(|| first.code);
    }
    note(&agentc_render::diagnostics::text(diagnostics, sources, style_of(&io::stderr())));
}

/// Shows it, and gives its status.
pub fn failure(failure: Failure) -> Status {
    diagnostics(&[failure], &Sources::default());
    Status::Invalid
}

/// Tells a person, but not a log, where to read more about the diagnostics that were shown.
pub fn offer_explanation() {
    if let Some(code) = FIRST_CODE.get().filter(|_| io::stderr().is_terminal()) {
        let offer = format!("To read more about a code: agentc explain {code}");
        note(&(style_of(&io::stderr()).paint(Tone::Faint, &offer) + "\n"));
    }
}

/// The style for results.
pub fn style() -> Style {
    style_of(&io::stdout())
}

fn style_of(stream: &impl IsTerminal) -> Style {
    let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    if is_capable(stream) && !refused { Style::Coloured } else { Style::Plain }
}

fn is_capable(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Shows a line on a terminal, until the next one or any other output replaces it.
pub fn progress(text: &str) {
    if is_capable(&io::stderr()) {
        // Wrapping is off meanwhile, because a line that wrapped could not be erased.
        let line = format!("\r\x1b[K\x1b[?7l{}\x1b[?7h", printable(text).replace('\n', " "));
        let _ = io::stderr().write_all(line.as_bytes());
        PROGRESS_SHOWN.store(true, Ordering::Relaxed);
    }
}

pub fn clear_progress() {
    if PROGRESS_SHOWN.swap(false, Ordering::Relaxed) {
        let _ = io::stderr().write_all(b"\r\x1b[K");
    }
}
