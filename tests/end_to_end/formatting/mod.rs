//! `agentc fmt`

use std::fs::{self, File};

use crate::support::{Folder, command, run};

const UNTIDY: &str = "// Size.\nconst N=4 ;";
const TIDY: &str = "// Size.\nconst N = 4;\n";
const BROKEN: &str = "const   N = 4";

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn the_examples_and_the_standard_library_are_formatted() {
    let outcome = run(&["fmt", "--check", "examples", "stdlib", "compiler/cli/starter"]);
    assert_eq!(
        (outcome.status, outcome.stdout.as_str()),
        (0, ""),
        "run `agentc fmt` on these\n{}",
        outcome.stderr
    );
}

#[test]
fn folders_are_formatted_in_place() {
    let folder =
        Folder::with(&[("a.agent", UNTIDY), ("lab/b.agent", UNTIDY), ("notes.txt", UNTIDY)]);
    let outcome = folder.run(&["fmt", "."]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (0, ""));
    assert_eq!(
        ["a.agent", "lab/b.agent", "notes.txt"].map(|name| read(&folder, name)),
        [TIDY, TIDY, UNTIDY]
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn check_lists_files_and_changes_none() {
    let folder = Folder::with(&[("a.agent", UNTIDY), ("b.agent", TIDY)]);
    let outcome = folder.run(&["fmt", "--check", "."]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, "a.agent:2: not formatted\n"));
    assert_eq!(read(&folder, "a.agent"), UNTIDY);
}

#[test]
fn a_file_with_mistakes_is_untouched_and_does_not_stop_the_others() {
    let folder = Folder::with(&[("a.agent", BROKEN), ("c.agent", UNTIDY)]);
    folder.write("b.agent", b"\xff\0");
    let outcome = folder.run(&["fmt", ".", "missing.agent"]);
    assert_eq!(outcome.status, 2);
    for expected in ["E002", "a.agent:1:13", "`b.agent`: it is a binary file", "`missing.agent`"] {
        assert!(outcome.stderr.contains(expected), "{}", outcome.stderr);
    }
    assert_eq!(["a.agent", "c.agent"].map(|name| read(&folder, name)), [BROKEN, TIDY]);
}

#[test]
fn standard_input_goes_to_standard_output() {
    let folder = Folder::with(&[]);
    let piped = |arguments: &[&str], text: &str| {
        let input = File::open(folder.write("input", text)).unwrap();
        let output = command(folder.path()).args(arguments).stdin(input).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(piped(&["fmt", "-"], UNTIDY), (0, TIDY.into()));
    assert_eq!(piped(&["fmt"], TIDY), (0, TIDY.into()));
    assert_eq!(piped(&["fmt", "-"], BROKEN), (2, String::new()));
    assert_eq!(piped(&["fmt", "--check", "-"], UNTIDY), (1, "<stdin>:2: not formatted\n".into()));
    assert_eq!(piped(&["fmt", "--check", "-"], TIDY), (0, String::new()));
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_whole_and_only_if_it_changes() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    let folder = Folder::with(&[]);
    let path = folder.write("real.agent", UNTIDY);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.agent", folder.path().join("link.agent")).unwrap();
    fs::hard_link(&path, folder.path().join("old")).unwrap();

    assert_eq!(folder.run(&["fmt", "link.agent"]).status, 0);
    assert_eq!(["real.agent", "old"].map(|name| read(&folder, name)), [TIDY, UNTIDY]);
    let written = fs::metadata(&path).unwrap();
    assert_eq!(written.mode() & 0o777, 0o640);

    assert_eq!(folder.run(&["fmt", "link.agent"]).status, 0);
    assert_eq!(fs::metadata(&path).unwrap().ino(), written.ino());
}

#[test]
fn the_deepest_nesting_can_be_formatted() {
    let nested = format!(
        "check c: {}p{};",
        "(a <-> b -> c or d and not e == f + g * ".repeat(255),
        ")".repeat(255)
    );
    let folder = Folder::with(&[("a.agent", &nested)]);
    assert_eq!(folder.run(&["fmt", "."]).status, 0);
    assert_eq!(folder.run(&["fmt", "--check", "."]).status, 0);
}
