//! Files as they really arrive: missing, damaged, or saved by another system.

use super::{PASSING, assert_contains, assert_refused, assert_status, folder_of};
use crate::support::{Folder, check, repository, run};

fn mouse() -> String {
    std::fs::read_to_string(repository().join("examples/mouse.agent")).unwrap()
}

#[test]
fn a_file_that_is_no_specification_is_refused_by_every_command() {
    let utf16: Vec<u8> = "\u{feff}world {}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&str, &[u8]); 8] = [
        ("empty", b""),
        ("blank", b" \n// nothing yet\n"),
        ("binary", b"\x7fELF\x02\x01\x01\0\0\0\xff\xfe"),
        ("latin1", b"// caf\xe9\nworld { var x: bool = true; }"),
        ("utf16", &utf16),
        ("cut", b"world { var lit: bool = tr"),
        ("comment", b"world { var lit: bool = true; }\n/* never closed\ncheck c: AG lit;"),
        ("table", b"tick,lit\n0,true\n"),
    ];
    let folder = Folder::with(&[]);
    for (name, bytes) in files {
        folder.write(&format!("{name}.agent"), bytes);
    }
    for name in files.map(|(name, _)| name).into_iter().chain(["missing"]) {
        let path = format!("{name}.agent");
        for command in ["check", "compile", "simulate"] {
            assert_refused(&folder.run(&[command, &path]), &path);
        }
        let outcome = folder.run(&["check", &path, "--format", "json"]);
        assert_eq!(outcome.file()["diagnostics"][0]["severity"], "error");
        assert_eq!(outcome.file()["diagnostics"][0]["path"], path);
    }
}

#[test]
fn a_file_cut_off_inside_a_declaration_is_refused() {
    let source = mouse();
    let agent = source.find("agent mouse").unwrap()..source.find("\n}\n\ndef").unwrap();
    let folder = Folder::with(&[]);
    for end in agent.step_by(41).skip(1) {
        folder.write("cut.agent", &source[..end]);
        assert_refused(&folder.run(&["compile", "cut.agent"]), "cut.agent:");
    }
}

#[test]
fn a_folder_is_not_a_file() {
    assert_refused(&run(&["compile", "examples"]), "folder");
}

#[test]
fn a_wrong_setting_is_refused_with_what_would_fit() {
    let mistakes = [
        (["--set", "swop=true"], "`swap`"),
        (["--set", "swap=maybe"], "`true` or `false`"),
        (["--set", "mind=lazy"], "motivated"),
        (["--set", "screen=true"], "screen"),
        (["--only", "wellbeing"], "`well_being`"),
    ];
    for (options, hint) in mistakes {
        assert_refused(&run(&[&["check", "examples/mouse.agent"], &options[..]].concat()), hint);
    }
}

#[test]
fn the_way_that_a_file_was_saved_changes_nothing() {
    let report = |source: &str| {
        let outcome = folder_of(source).run(&["check", "main.agent"]);
        assert_status(&outcome, 0);
        outcome.stdout + &outcome.stderr
    };
    let source = mouse();
    let expected = report(&source);
    assert_eq!(report(&format!("\u{feff}{source}")), expected);
    assert_eq!(report(&source.replace('\n', "\r\n")), expected);
    assert_eq!(report(&source.replace("  ", "\t")), expected);
    assert_eq!(report(source.trim_end()), expected);
    assert_eq!(report(&source.replace("mouse", "мышка")).replace("мышка", "mouse"), expected);
}

#[test]
fn a_column_counts_unicode_scalar_values() {
    let source = "\u{feff}/* 🐁é */\tcheck c: AG мышь;";
    let diagnostic = check(source, &[]).file()["diagnostics"][0].clone();
    let place = ["line", "column", "end_line", "end_column"].map(|key| diagnostic[key].clone());
    assert_eq!(place, [1, 22, 1, 26]);
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let folder = Folder::with(&[("a\x1b[2J.agent", "check c: AG lid; // \x1b[2J\x07\n")]);
    folder.write("b\x1b[2J.agent", PASSING);
    let outcome = folder.run(&["check", "."]);
    assert_refused(&outcome, "lid");
    assert!(!(outcome.stdout + &outcome.stderr).contains(['\x1b', '\x07']));
}

#[test]
fn a_very_long_line_is_quoted_only_near_the_mistake() {
    let source =
        format!("world {{ var x: bool = true; }} check c: AG ({}y);", "x and ".repeat(5000));
    let outcome = folder_of(&source).run(&["compile", "main.agent"]);
    assert_refused(&outcome, "x and y");
    assert_contains(&outcome.stderr, "main.agent:1:30044");
    assert!(outcome.stderr.len() < 1000);
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_need_not_be_unicode_nor_a_regular_file() {
    let folder = folder_of(PASSING);
    let script = r#"cp main.agent "$(printf 'caf\351.agent')"; agentc check caf* --format json"#;
    assert_eq!(super::shell(&folder, script).verdicts("stays_lit"), ["holds"]);
    assert_refused(&folder.run(&["check", "/dev/zero"]), "16 MiB");
    for name in ["-", "/dev/stdin"] {
        assert_status(&super::shell(&folder, &format!("cat main.agent | agentc check {name}")), 0);
    }
}
