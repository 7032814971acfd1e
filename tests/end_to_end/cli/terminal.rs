//! What a terminal shows that a pipe does not: colour and progress.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::Read;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::ptr::null_mut;

use super::{WARNED, assert_contains, folder_of};
use crate::support::command;

/// A command in a process group of its own, whose standard error is a pseudo-terminal.
pub struct Session {
    pub child: Child,
    screen: File,
    shown: Vec<u8>,
}

impl Session {
    /// Without `stdout`, the results go to the terminal too.
    pub fn start(mut command: Command, stdout: Option<Stdio>) -> Self {
        let (mut screen, mut line) = (0, 0);
        // SAFETY: the pointers are valid or null, and each new descriptor gets one owner.
        let (screen, line) = unsafe {
            assert_eq!(
                libc::openpty(&mut screen, &mut line, null_mut(), null_mut(), null_mut()),
                0
            );
            libc::fcntl(screen, libc::F_SETFD, libc::FD_CLOEXEC);
            libc::fcntl(line, libc::F_SETFD, libc::FD_CLOEXEC);
            (File::from_raw_fd(screen), OwnedFd::from_raw_fd(line))
        };
        command.stdout(stdout.unwrap_or_else(|| line.try_clone().unwrap().into())).stderr(line);
        let child = command.env("TERM", "xterm").process_group(0).spawn().unwrap();
        Session { child, screen, shown: Vec::new() }
    }

    /// Reads until the terminal has shown these words, or the command has ended. Gives all so far.
    pub fn until(&mut self, words: &str) -> String {
        let mut chunk = [0; 4096];
        while !String::from_utf8_lossy(&self.shown).contains(words)
            && let Ok(length @ 1..) = self.screen.read(&mut chunk)
        {
            self.shown.extend(&chunk[..length]);
        }
        let shown = String::from_utf8_lossy(&self.shown).into_owned();
        assert_contains(&shown, words);
        shown
    }

    /// As a terminal does for Ctrl-C.
    pub fn signal_the_group(&self, signal: i32) {
        // SAFETY: the group is the one that `start` made, and its leader has not been reaped.
        assert_eq!(unsafe { libc::killpg(self.child.id() as i32, signal) }, 0);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn shown(no_color: &str) -> String {
    let folder = folder_of(WARNED);
    let mut command = command(folder.path());
    command.args(["check", "main.agent"]).env("NO_COLOR", no_color);
    Session::start(command, None).until("1 warning\r\n")
}

#[test]
fn a_terminal_gets_colour_unless_it_is_refused() {
    assert_contains(&shown(""), "\x1b[32mholds\x1b[0m");
    assert!(!shown("1").contains("\x1b[0m"));
}
