//! `simulate --interactive`, through a pseudo-terminal.

use crate::cli::assert_contains;
use crate::support::terminal::Session;
use crate::support::{Folder, command};

const WALK: &str = "
type Side = {left, right};
world {
  var side: Side = left;
  var steps: 0..9 = 0;
  every tick { choose s in Side { side := s; } steps := min(steps + 1, 9); }
}
check c: AG steps >= 0;
";

fn start(folder: &Folder) -> Session {
    let mut command = command(folder.path());
    command.args(["simulate", "main.agent", "--interactive"]);
    let mut session = Session::start(command, None);
    session.until("> ");
    session
}

/// Types a line, and waits for the answer and then for the next prompt.
fn enter(session: &mut Session, line: &str, answer: &str) -> String {
    session.press(&format!("{line}\r"), "\n");
    let shown = session.until_after("\n", "> ");
    assert_contains(shown.split_once('\n').unwrap().1, answer);
    shown
}

#[test]
fn a_person_picks_steps_back_evaluates_and_saves() {
    let folder = Folder::with(&[("main.agent", WALK)]);
    let session = &mut start(&folder);
    enter(session, "2", "side = right");
    enter(session, "2", "steps = 2");
    enter(session, "back", "start of tick 2");
    enter(session, "1", "side = left");
    enter(session, "print side", "left");
    enter(session, "print steps / 4", "0.5");
    enter(session, "print once(side == right)", "true");
    enter(session, "save run.csv", "saved 3 ticks");
    session.press("quit\r", "quit");
    assert_eq!(session.child.wait().unwrap().code(), Some(0));
    let saved = std::fs::read_to_string(folder.path().join("run.csv")).unwrap();
    assert_eq!(saved, "run,tick,side,steps\n1,0,left,0\n1,1,right,1\n1,2,left,2\n");
}

#[test]
fn a_bad_entry_gets_a_message_and_loses_nothing() {
    let folder = Folder::with(&[("main.agent", WALK)]);
    let session = &mut start(&folder);
    enter(session, "run 2", "steps = 2");
    let mistakes = [
        ("7", "not an option from 1 to 2"),
        ("frobnicate", "`help`"),
        ("back minus", "not a positive whole number"),
        ("print stpes", "did you mean `steps`?"),
        ("print 1 / (steps - 2)", "no value"),
        ("print (", "error"),
        ("save no/such/folder.csv", "cannot write"),
        ("save main.agent", "one of the inputs"),
    ];
    for (line, message) in mistakes {
        assert_contains(&enter(session, line, message), "tick 3> ");
    }
    enter(session, "state", "steps = 2");
}

#[test]
fn a_line_can_be_edited_and_recalled() {
    let folder = Folder::with(&[("main.agent", WALK)]);
    let session = &mut start(&folder);
    enter(session, "run 2", "steps = 2");
    enter(session, "print steps * 2x\x7f1", "42");
    enter(session, "\x1b[A0", "420");
}
