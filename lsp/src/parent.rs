//! The editor's process. One that crashes may leave the server's input open, if another of its
//! children has inherited the pipe.

use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, bounded};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

const POLL: Duration = Duration::from_millis(500);
/// How long the server has to clean up. It may be stuck writing to a pipe that nobody reads.
const GRACE: Duration = Duration::from_secs(3);

/// A channel that speaks when the process has ended. There is none if the process cannot be seen
/// even now, as when the editor is outside the server's container, or on another machine.
pub(crate) fn watch(process: u32) -> Option<Receiver<()>> {
    let (mut system, process) = (System::new().ok()?, Pid::from_u32(process));
    let mut look = move || {
        let wanted = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), true, wanted);
        system.process(process).map(|it| (it.start_time(), it.status()))
    };
    // A later process may get the same number, but not the same start.
    let (start, _) = look()?;
    let (tell, ended) = bounded(1);
    let wait = move || {
        while look().is_some_and(|now| now.0 == start && now.1 != ProcessStatus::Zombie) {
            thread::sleep(POLL);
        }
        let _ = tell.send(());
        thread::sleep(GRACE);
        std::process::exit(1)
    };
    thread::Builder::new().spawn(wait).ok().map(|_| ended)
}
