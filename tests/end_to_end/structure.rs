//! The arrows between the crates, as `docs/architecture.md` draws them.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::repository;

const FRONT_END: [&str; 5] = ["salsa", "logos", "lalrpop", "lalrpop-util", "agentc-syntax"];
const ENGINES: [&str; 4] = ["agentc-bdd", "agentc-engine", "agentc-markov", "biodivine-lib-bdd"];

/// All that it takes to build a crate.
fn beneath(name: &str) -> BTreeSet<String> {
    let arguments = format!("tree --locked --edges no-dev --prefix none --package agentc-{name}");
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.current_dir(repository()).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    tree.lines().skip(1).filter_map(|line| Some(line.split_once(' ')?.0.to_owned())).collect()
}

#[track_caller]
fn assert_free_of(crates: &[&str], banned: &[&str]) {
    for name in crates {
        let all = beneath(name);
        let found: Vec<_> = banned.iter().filter(|it| all.contains(**it)).collect();
        assert!(found.is_empty(), "agentc-{name} depends on {found:?}");
    }
}

#[test]
fn the_driver_alone_joins_the_front_end_to_the_engines() {
    let all = beneath("driver");
    assert!(FRONT_END.iter().chain(&ENGINES).all(|it| all.contains(*it)), "{all:?}");
    assert_free_of(&["lower"], &ENGINES);
    assert_free_of(
        &[
            "rules", "flat", "bdd", "markov", "flat", "explicit", "sat", "verify", "monitor",
            "formats", "render",
        ],
        &FRONT_END,
    );
}

#[test]
fn no_engine_lies_under_the_renderers_or_the_exporters() {
    assert_free_of(&["render", "formats"], &ENGINES);
}
