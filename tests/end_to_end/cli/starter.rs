//! `new`, `completions` and `man`.

use super::{assert_contains, assert_refused, assert_status, files_below, read};
use crate::support::{Folder, repository, run};

#[test]
fn a_new_project_passes_without_a_warning_and_is_formatted() {
    let folder = Folder::with(&[]);
    let outcome = folder.run(&["new", "lab/plants"]);
    assert_status(&outcome, 0);
    assert_contains(&outcome.stdout, "agentc check lab/plants/main.agent");
    let checked = folder.run(&["check", "lab", "--deny-warnings=all"]);
    assert_status(&checked, 0);
    assert_contains(&checked.stdout, "Counterexample to always_watered, for sensor_works = false");
    assert_status(&folder.run(&["fmt", "--check", "lab"]), 0);
    let settings = read(&folder, "lab/plants/.vscode/settings.json");
    assert!(serde_json::from_str::<serde_json::Value>(&settings).unwrap().is_object());
    assert_contains(&read(&folder, "lab/plants/.github/workflows/agentc.yml"), "agentc check");
}

const WORKFLOW: &str = ".github/workflows/agentc.yml";

#[test]
fn the_workflow_installs_a_fixed_commit_from_an_address_that_a_fork_has_too() {
    let folder = Folder::with(&[]);
    let outcome =
        folder.run(&["new", ".", "--git", "https://example.org/a.git", "--rev", "0123abc"]);
    assert_contains(
        &outcome.stdout,
        "https://example.org/a.git, which must have the commit 0123abc",
    );
    let workflow = read(&folder, WORKFLOW);
    assert_contains(&workflow, "${{ vars.AGENTC_GIT || 'https://example.org/a.git' }}");
    assert_contains(&workflow, " --rev 0123abc agentc\n");
    for (option, value) in [("--rev", "main"), ("--git", "https://a/'}}"), ("--git", "host:a")] {
        assert_status(&folder.run(&["new", "other", option, value]), 2);
    }
    assert!(!folder.path().join("other").exists());
}

#[cfg(unix)]
#[test]
fn the_workflow_uploads_no_answer_as_an_alert() {
    let folder = Folder::with(&[]);
    folder.run(&["new", "."]);
    let workflow = read(&folder, WORKFLOW);
    let step = workflow.lines().find_map(|line| line.trim().strip_prefix("run: agentc")).unwrap();
    assert_status(&super::shell(&folder, &format!("agentc{step}")), 0);
    let log: serde_json::Value = serde_json::from_str(&read(&folder, "agentc.sarif")).unwrap();
    assert_contains(&log["runs"][0]["properties"]["questions"].to_string(), "query");
    assert_eq!(log["runs"][0]["results"], serde_json::json!([]));
}

#[test]
fn new_overwrites_nothing() {
    let folder = Folder::with(&[("a/.editorconfig", "mine"), ("b/main.agent", "mine")]);
    assert_contains(&folder.run(&["new", "a"]).stdout, "kept your a/.editorconfig");
    assert_eq!(read(&folder, "a/.editorconfig"), "mine");
    assert_eq!(files_below(&folder.path().join("a")).len(), 4);
    assert_refused(&folder.run(&["new", "b"]), "already exists");
    assert_refused(&folder.run(&["new", "b/main.agent"]), "cannot write");
    assert_eq!(read(&folder, "b/main.agent"), "mine");
    assert_eq!(files_below(&folder.path().join("b")).len(), 1);
}

#[test]
fn each_shell_completes_the_commands_and_their_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let outcome = run(&["completions", shell]);
        assert_status(&outcome, 0);
        for word in ["monitor", "deny-warnings"] {
            assert_contains(&outcome.stdout, word);
        }
        assert!(!outcome.stdout.contains("worker"), "{shell}");
    }
}

/// Each command, with the long options that its help lists.
fn commands() -> Vec<(String, Vec<String>)> {
    let section = |arguments: &[&str], heading: &str| -> Vec<String> {
        let help = run(arguments).stdout;
        let lines = help.lines().skip_while(|line| *line != heading).skip(1);
        let words = lines.take_while(|line| !line.is_empty()).filter_map(|line| {
            line.split_whitespace()
                .find(|word| !word.ends_with(','))?
                .split('[')
                .next()
                .map(str::to_owned)
        });
        words.filter(|word| !word.ends_with("help")).collect()
    };
    let names = section(&["-h"], "Commands:").into_iter();
    names.map(|name| (name.clone(), section(&[&name, "-h"], "Options:"))).collect()
}

#[test]
fn the_manual_page_and_the_manual_have_every_command_and_option() {
    let page = run(&["man"]).stdout.replace("\\-", "-");
    let manual = std::fs::read_to_string(repository().join("docs/cli.md")).unwrap();
    assert_contains(&page, ".TH agentc 1");
    assert_contains(&page, "EXIT STATUS");
    let commands = commands();
    assert!(commands.iter().any(|(name, options)| name == "check" && options.len() > 10));
    for (name, options) in commands {
        assert_contains(&page, &format!("AGENTC {}", name.to_uppercase()));
        assert_contains(&manual, &format!("`{name}"));
        for option in options {
            assert_contains(&page, &option);
            assert_contains(&manual, &option);
        }
    }
}
