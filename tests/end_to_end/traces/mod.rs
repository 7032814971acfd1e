//! A trace shows the cause: what did not happen, what lay behind a `let`, and what was rare.

mod lets;
mod notes;
mod shortening;

use crate::support::Folder;

/// What a command says of a specification, on one line.
fn told(command: &str, source: &str, options: &[&str]) -> String {
    let folder = Folder::with(&[("main.agent", source)]);
    let outcome = folder.run(&[&[command, "main.agent"], options].concat());
    assert!(outcome.status <= 1, "{}", outcome.stderr);
    outcome.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The report of `check` as a web page.
fn page(source: &str) -> String {
    let folder = Folder::with(&[("main.agent", source)]);
    folder.run(&["check", "main.agent", "--report", "report.html"]);
    std::fs::read_to_string(folder.path().join("report.html")).unwrap()
}
