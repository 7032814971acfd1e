//! Inputs that fuzzing has found hard. Each gets a result or a diagnostic.

use super::files_below;
use crate::support::{repository, run};

#[test]
fn no_kept_input_crashes_a_command() {
    let inputs = files_below(&repository().join("tests/fuzz/inputs"));
    assert!(!inputs.is_empty());
    for path in inputs.iter().map(|path| path.to_str().unwrap()) {
        let commands = match path.ends_with(".agent") {
            true => vec![vec!["compile", path], vec!["fmt", "--check", path]],
            false => vec![vec!["monitor", "tests/fuzz/logged.agent", path]],
        };
        for command in commands {
            let outcome = run(&command);
            let is_refused = outcome.status == 2 && outcome.stderr.contains("error[E");
            let is_sound = matches!(outcome.status, 0 | 1) || is_refused;
            assert!(
                is_sound && !outcome.stderr.contains("panicked"),
                "{command:?}: {}",
                outcome.stderr
            );
        }
    }
}
