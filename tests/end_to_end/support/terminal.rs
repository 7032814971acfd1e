//! A pseudo-terminal.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::ptr::null_mut;

/// A command in a process group of its own, whose standard error is a pseudo-terminal.
pub struct Session {
    pub child: Child,
    screen: File,
    shown: Vec<u8>,
}

impl Session {
    /// Without `stdout`, the terminal also takes the results and gives the input.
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
        match stdout {
            Some(stdout) => command.stdout(stdout),
            None => command.stdin(line.try_clone().unwrap()).stdout(line.try_clone().unwrap()),
        };
        command.stderr(line);
        let child = command.env("TERM", "xterm").process_group(0).spawn().unwrap();
        Session { child, screen, shown: Vec::new() }
    }

    /// Reads until the terminal has shown these words, or the command has ended. Gives all so far.
    pub fn until(&mut self, words: &str) -> String {
        self.until_after("", words)
    }

    /// The same, for words that come after the first ones.
    pub fn until_after(&mut self, first: &str, words: &str) -> String {
        let mut chunk = [0; 4096];
        loop {
            let shown = String::from_utf8_lossy(&self.shown).into_owned();
            if shown.split_once(first).is_some_and(|(_, rest)| rest.contains(words)) {
                return shown;
            }
            let Ok(length @ 1..) = self.screen.read(&mut chunk) else {
                panic!("`{words}` is not in:\n{shown}");
            };
            self.shown.extend(&chunk[..length]);
        }
    }

    /// Presses these keys, and gives what is shown from then until the words.
    pub fn press(&mut self, keys: &str, words: &str) -> String {
        self.shown.clear();
        self.screen.write_all(keys.as_bytes()).unwrap();
        self.until(words)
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
