//! Outputs that cannot be written, and files that must survive it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{
    FAILING, PASSING, assert_contains, assert_refused, assert_status, files_below, folder_of, read,
    shell,
};
use crate::support::command;

const PRINTING: [&str; 13] = [
    "--help",
    "--version",
    "check -h",
    "help check",
    "check main.agent",
    "check main.agent --format json",
    "compile main.agent --emit rules",
    "simulate main.agent",
    "monitor main.agent run.csv",
    "explain E900",
    "completions bash",
    "man",
    "new project",
];

const WRITING: [&str; 4] = [
    "check main.agent --report",
    "compile main.agent --emit rules -o",
    "simulate main.agent --report",
    "monitor main.agent run.csv --report",
];

fn project() -> crate::support::Folder {
    let folder = folder_of(PASSING);
    folder.write("run.csv", "lit\ntrue\n");
    folder
}

fn status_into_a_closed_pipe(folder: &crate::support::Folder, line: &str) -> Option<i32> {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(folder.path()).args(line.split(' ')).stdout(writer).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{line}");
    output.status.code()
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_status() {
    let folder = project();
    for line in PRINTING {
        assert_eq!(status_into_a_closed_pipe(&folder, line), Some(0), "{line}");
    }
    assert_eq!(status_into_a_closed_pipe(&folder_of(FAILING), "check main.agent"), Some(1));
}

#[test]
fn a_full_disk_is_an_error() {
    let folder = project();
    let printing = PRINTING.map(|line| format!("{line} >"));
    for line in printing.iter().map(String::as_str).chain(WRITING) {
        assert_refused(&shell(&folder, &format!("agentc {line} /dev/full")), "no space left");
    }
    assert_status(&shell(&folder, "agentc check missing.agent 2> /dev/full"), 2);
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_litter() {
    for line in WRITING {
        let folder = project();
        folder.write("out", "precious");
        assert_refused(&shell(&folder, &format!("ulimit -f 0; agentc {line} out")), "`out`");
        assert_eq!(read(&folder, "out"), "precious");
        assert_eq!(files_below(folder.path()).len(), 3);
    }
}

#[test]
fn an_unwritable_path_is_refused_before_the_work() {
    let folder = project();
    fs::create_dir(folder.path().join("folder")).unwrap();
    let locked = folder.write("locked", "precious");
    fs::set_permissions(locked, fs::Permissions::from_mode(0o444)).unwrap();
    for line in WRITING {
        for path in ["missing/out", "folder", "main.agent/out", "locked"] {
            let outcome = shell(&folder, &format!("agentc {line} {path}"));
            assert_refused(&outcome, &format!("cannot write `{path}`"));
            assert_eq!(outcome.stdout, "", "{line} {path}");
        }
    }
    assert_refused(&folder.run(&["check", "main.agent", "--traces", "run.csv"]), "`run.csv`");
    assert_eq!(read(&folder, "locked"), "precious");
}

#[test]
fn an_output_never_replaces_an_input() {
    let folder = project();
    folder.write("main.agent", "import \"lamp.agent\";");
    folder.write("lamp.agent", PASSING);
    for line in WRITING {
        for path in ["./main.agent", "lamp.agent"] {
            assert_refused(&shell(&folder, &format!("agentc {line} {path}")), "cannot write");
        }
    }
    assert_refused(&shell(&folder, "agentc monitor main.agent run.csv --report run.csv"), "input");
    assert_eq!(read(&folder, "lamp.agent"), PASSING);
    assert_eq!(read(&folder, "run.csv"), "lit\ntrue\n");
}

#[test]
fn a_forgotten_name_for_the_report_costs_no_specification() {
    let folder = project();
    folder.write("other.agent", FAILING);
    assert_refused(&shell(&folder, "agentc check --report *.agent"), "cannot write `main.agent`");
    assert_eq!(read(&folder, "main.agent"), PASSING);
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_its_links() {
    let folder = project();
    let target = folder.write("kept/report.html", "old");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, folder.path().join("link.html")).unwrap();
    assert_status(&folder.run(&["check", "main.agent", "--report", "link.html"]), 0);
    assert_contains(&read(&folder, "kept/report.html"), "stays_lit");
    assert_eq!(fs::metadata(target).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_specification_with_errors_leaves_the_old_translation() {
    let folder = folder_of(super::BROKEN);
    folder.write("out", "precious");
    assert_status(&folder.run(&["compile", "main.agent", "--emit", "smv", "-o", "out"]), 2);
    assert_eq!(read(&folder, "out"), "precious");
}

#[test]
fn a_path_adds_no_line_to_an_export() {
    let source = "/// \" */ }\nworld { var lit: bool = true; }\nquery q: AG lit;\n";
    let name = "a\"\nINJECTED\rINJECTED.agent";
    let folder = crate::support::Folder::with(&[(name, source)]);
    for form in ["rules", "smv", "prism", "dot"] {
        let outcome = folder.run(&["compile", name, "--emit", form]);
        assert_status(&outcome, 0);
        let mut lines = outcome.stdout.split(['\n', '\r']);
        assert!(!lines.any(|line| line.starts_with("INJECTED")), "{}", outcome.stdout);
    }
}

#[test]
fn an_output_never_replaces_a_log_that_a_question_names_or_the_policy() {
    let source = "world { var lit: bool = true; }
        agent moth { action snuff { lit := false; } program { maybe { do snuff; } } }
        query dark: Pmax(eventually(not lit));
        judgement j { norm: lit; blame: true; ends: not lit; self: \"own.csv\"; }";
    let (log, policy) = ("lit\ntrue\n", "choice,option\n");
    let folder = crate::support::Folder::with(&[
        ("main.agent", source),
        ("own.csv", log),
        ("main.dark.csv", policy),
    ]);
    for line in [
        "check main.agent --report own.csv",
        "compile main.agent --emit rules -o own.csv",
        "simulate main.agent --policy main.dark.csv --report main.dark.csv",
        "check main.agent --only dark --policy main.dark.csv --policies .",
    ] {
        assert_refused(&shell(&folder, &format!("agentc {line}")), "it is one of the inputs");
    }
    assert_eq!([read(&folder, "own.csv"), read(&folder, "main.dark.csv")], [log, policy]);
}
