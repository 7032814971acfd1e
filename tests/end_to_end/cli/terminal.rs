//! What a terminal shows that a pipe does not: colour and progress.

use super::{WARNED, assert_contains, folder_of};
use crate::support::command;
use crate::support::terminal::Session;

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
