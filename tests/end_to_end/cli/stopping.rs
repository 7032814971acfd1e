//! Limits and signals stop a run that would never end, and lose nothing that it found.

use std::io::read_to_string;
use std::process::Stdio;
use std::time::Duration;

use super::{ENDLESS, FAILING, PASSING, assert_contains, assert_status, folder_of, shell};
use crate::support::terminal::Session;
use crate::support::{Folder, Outcome, check, children_of, command};

fn reason(outcome: &Outcome) -> serde_json::Value {
    assert_status(outcome, 3);
    assert_eq!(outcome.verdicts("hard"), ["unknown"]);
    outcome.result("hard")["cases"][0]["reason"].clone()
}

#[test]
fn the_time_limit_stops_either_engine() {
    for engine in ["auto", "plain"] {
        let outcome = check(ENDLESS, &["--timeout", "1.5", "--engine", engine]);
        assert_status(&outcome, 3);
        assert_eq!(outcome.file()["stopped"], "the time limit was reached");
    }
}

#[test]
fn the_memory_limit_keeps_the_verdicts_found() {
    let outcome = check(ENDLESS, &["--memory", "60", "--jobs", "1"]);
    assert_eq!(reason(&outcome), "the memory limit was reached");
    assert_eq!(outcome.verdicts("easy"), ["holds"]);
}

#[test]
fn by_default_the_limit_is_what_the_process_may_use() {
    let script = "ulimit -v 200000; agentc check main.agent --format json --jobs 1";
    assert_eq!(reason(&shell(&folder_of(ENDLESS), script)), "the memory limit was reached");
}

#[test]
fn a_file_that_takes_all_the_memory_does_not_stop_the_next() {
    let folder = Folder::with(&[("a.agent", ENDLESS), ("b.agent", PASSING), ("c.agent", FAILING)]);
    let outcome = folder.run(&["check", ".", "--memory", "60", "--jobs", "1"]);
    assert_status(&outcome, 1);
    assert_contains(&outcome.stdout, "a.agent is unfinished\nc.agent fails\n");
    assert_contains(&outcome.stdout, "1 failed, 1 unknown, 2 passed in 3 files");
}

#[test]
fn a_file_that_was_never_reached_is_not_a_pass() {
    let outcome = check(PASSING, &["--timeout", "0.000001"]);
    assert_status(&outcome, 3);
    assert_eq!(outcome.codes(), ["W900"]);
}

#[test]
fn the_limits_hold_for_the_other_commands() {
    let folder = folder_of(PASSING);
    let script = "agentc simulate main.agent --ticks 4000000000 --timeout 0.3 > /dev/null";
    let outcome = shell(&folder, script);
    assert_status(&outcome, 3);
    assert_contains(&outcome.stderr, "the time limit was reached");
}

/// A run that is at work on `hard`, and the process number of its worker.
fn at_work(folder: &Folder) -> (Session, String) {
    let mut command = command(folder.path());
    command.args(["check", "main.agent", "--format", "json", "--jobs", "1"]);
    let mut session = Session::start(command, Some(Stdio::piped()));
    session.until("main.agent: 1 of 2 answered");
    let worker = children_of(session.child.id()).remove(0);
    assert!(is_running(&worker));
    (session, worker)
}

pub fn is_running(process: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{process}/stat"))
        .is_ok_and(|stat| !stat.contains(") Z "))
}

fn outcome_of(mut session: Session) -> Outcome {
    let stdout = read_to_string(session.child.stdout.take().unwrap()).unwrap();
    let status = session.child.wait().unwrap().code().unwrap_or(-1);
    Outcome { status, stdout, stderr: String::new() }
}

#[test]
fn ctrl_c_and_a_request_to_end_keep_the_verdicts_found() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let folder = folder_of(ENDLESS);
        let (session, worker) = at_work(&folder);
        session.signal_the_group(signal);
        let outcome = outcome_of(session);
        assert_eq!(reason(&outcome), "interrupted");
        assert_eq!(outcome.verdicts("easy"), ["holds"]);
        assert!(!is_running(&worker));
    }
}

#[test]
fn the_worker_does_not_outlive_a_command_that_is_killed() {
    let folder = folder_of(ENDLESS);
    let (session, worker) = at_work(&folder);
    drop(session);
    let ended = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        !is_running(&worker)
    });
    assert!(ended);
}

#[test]
fn a_worker_that_dies_leaves_unknown_verdicts() {
    let folder = folder_of(ENDLESS);
    let (session, worker) = at_work(&folder);
    assert_status(&shell(&folder, &format!("kill -9 {worker}")), 0);
    let outcome = outcome_of(session);
    assert_eq!(reason(&outcome), "the verification ended unexpectedly");
    assert_eq!(outcome.verdicts("easy"), ["holds"]);
    assert_eq!(outcome.codes(), ["W901"]);
}
