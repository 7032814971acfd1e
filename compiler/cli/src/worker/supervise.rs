//! The parent's side: starts a worker, gathers its messages, and stops it at a limit.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use agentc_base::Stop;
use agentc_report::FileReport;
use agentc_report::worker::{Job, Message};

use super::{POLL, Watch};
use crate::mistakes::{Crash, Mistake};

/// How long a worker that is told to stop may take to send its partial results.
const GRACE: Duration = Duration::from_millis(400);

enum Ending {
    Finished,
    Stopped(Stop),
    Crashed(Crash),
}

/// Verifies one file. `changed` sees the report after each message.
pub fn supervise(job: &Job, watch: &Watch, changed: &mut dyn FnMut(&FileReport)) -> FileReport {
    let mut report = FileReport::new(Path::new(&job.path).display().to_string());
    let mut receive = |message| {
        report.apply(message);
        changed(&report);
    };
    let ending = match watch.check() {
        Ok(()) => {
            run(job, watch, &mut receive).unwrap_or_else(|e| Ending::Crashed(Crash::System(e)))
        }
        Err(why) => Ending::Stopped(why),
    };
    let stopped = match ending {
        Ending::Finished => None,
        Ending::Stopped(why) => {
            if report.outline.is_none() && !report.has_errors() {
                report.diagnostics.push(Mistake::NotChecked { path: &report.path, why }.worded());
            }
            Some(why.to_string())
        }
        Ending::Crashed(crash) => {
            report.diagnostics.push(Mistake::WorkerDied { path: &report.path, crash }.worded());
            Some("the verification ended unexpectedly".to_owned())
        }
    };
    report.diagnostics.extend(watch.warning());
    report.finish(stopped);
    report
}

fn run(job: &Job, watch: &Watch, receive: &mut dyn FnMut(Message)) -> io::Result<Ending> {
    let mut worker = Worker::start(watch)?;
    let (Some(mut input), Some(output), Some(mut errors)) =
        (worker.child.stdin.take(), worker.child.stdout.take(), worker.child.stderr.take())
    else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let (sender, messages) = mpsc::channel();
    let reader = thread::Builder::new().spawn(move || read_messages(output, &sender))?;
    let complaints = thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        let _ = errors.read_to_end(&mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    })?;
    let mut job = job.clone();
    job.options.memory = watch.memory_limit();
    send(&mut input, &job);

    let mut stopped: Option<(Stop, Instant)> = None;
    let mut finished = false;
    let mut next_look = Instant::now() + POLL;
    while !finished {
        match messages.recv_timeout(next_look.saturating_duration_since(Instant::now())) {
            Ok(Message::Finished) => finished = true,
            Ok(message) => receive(message),
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {}
        }
        let now = Instant::now();
        if finished || now < next_look {
            continue;
        }
        next_look = now + POLL;
        if let (None, Err(why)) = (stopped, watch.check()) {
            stopped = Some((why, now));
            send(&mut input, &why);
        }
        // What a killed worker had sent is still in the pipe, so the loop goes on to its end.
        if watch.is_too_large(worker.child.id()) {
            stopped.get_or_insert((Stop::Memory, now));
            worker.child.kill()?;
        } else if stopped.is_some_and(|(_, since)| now > since + GRACE) {
            worker.child.kill()?;
        }
    }

    drop(input);
    let status = worker.child.wait()?;
    let complaints = complaints.join().unwrap_or_default();
    Ok(match (stopped, reader.join()) {
        (_, Ok(Err(error))) => Ending::Crashed(Crash::UnreadableResult(error)),
        (Some((why, _)), _) => Ending::Stopped(why),
        _ if finished => {
            crate::console::note(&complaints);
            Ending::Finished
        }
        _ => watch.check().map_or_else(Ending::Stopped, |()| cause_of_death(status, complaints)),
    })
}

/// A worker that has died cannot be written to, and the end of its output tells the rest.
fn send(input: &mut ChildStdin, message: &impl serde::Serialize) {
    if let Ok(line) = serde_json::to_string(message) {
        let _ = input.write_all((line + "\n").as_bytes());
    }
}

fn read_messages(output: impl Read, sender: &mpsc::Sender<Message>) -> io::Result<()> {
    let mut output = BufReader::with_capacity(1 << 16, output);
    let mut line = Vec::new();
    // A last line without its end was cut off by the worker's death.
    while output.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        if sender.send(serde_json::from_str(&String::from_utf8_lossy(&line))?).is_err() {
            break;
        }
        line.clear();
    }
    Ok(())
}

fn cause_of_death(status: ExitStatus, complaints: String) -> Ending {
    // This is what Rust's runtime says when the system refuses it memory, as under `ulimit -v`.
    // It then aborts, as it does for a stack overflow, so the status cannot tell the two apart.
    if complaints.contains("memory allocation of") {
        return Ending::Stopped(Stop::Memory);
    }
    Ending::Crashed(Crash::Exit(status, complaints))
}

/// However the supervisor returns, the process is ended and reaped.
struct Worker<'a> {
    child: Child,
    watch: &'a Watch,
}

impl<'a> Worker<'a> {
    fn start(watch: &'a Watch) -> io::Result<Self> {
        let mut command = Command::new(executable()?);
        command.arg(super::child::ARGUMENT);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(Worker { child: command.spawn()?, watch })
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        self.watch.forget(self.child.id());
    }
}

/// On Linux, a language server can still start workers after an upgrade has replaced its file.
fn executable() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    Ok(if path.exists() || !cfg!(target_os = "linux") { path } else { "/proc/self/exe".into() })
}
