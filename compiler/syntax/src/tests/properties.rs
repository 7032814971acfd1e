//! Seeded properties of recovery and of the formatter.

use agentc_base::{FileId, TextRange};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{errors, examples, generate, items};
use crate::{TokenKind, format, tokens};

/// Tokens and comments, in order. The ends of a comment's lines may be trimmed.
fn words(text: &str) -> Vec<String> {
    let word = |(_, range): (_, TextRange)| range.of(text).lines().map(str::trim_end).collect();
    tokens(text).into_iter().map(word).collect()
}

#[test]
fn formatting_is_idempotent_and_keeps_the_tree_and_every_comment() {
    for seed in 0..300 {
        let (plain, scattered) = generate::texts(seed);
        for text in [plain, scattered] {
            let formatted =
                format(FileId(0), &text).unwrap_or_else(|errors| panic!("{text}\n{errors:?}"));
            assert_eq!(words(&formatted), words(&text), "seed {seed}");
            assert_eq!(items(&formatted), items(&text), "seed {seed}");
            assert_eq!(format(FileId(0), &formatted).unwrap(), formatted, "seed {seed}");
        }
    }
}

#[test]
fn indentation_and_spacing_do_not_affect_the_result() {
    for text in examples() {
        let mut loose = String::new();
        let mut done = 0;
        for (_, range) in tokens(&text) {
            loose += &TextRange { start: done, end: range.start }.of(&text).replace(' ', "");
            loose += " \t";
            loose += range.of(&text);
            done = range.end;
        }
        assert_eq!(format(FileId(0), &loose).unwrap(), text);
    }
}

#[test]
fn a_cut_off_file_has_one_mistake_at_most() {
    for text in examples() {
        for (_, range) in tokens(&text).into_iter().step_by(3) {
            let prefix = &text[..range.end as usize];
            let found = errors(prefix);
            assert!(found.len() <= 1, "{prefix}\n{found:?}");
        }
    }
}

#[test]
fn a_mistake_on_each_of_several_lines_gives_an_error_on_each() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for text in examples() {
        for _ in 0..20 {
            let (mut broken, mut expected) = (String::new(), Vec::new());
            for (number, line) in text.lines().enumerate() {
                let slips = [
                    (" and ", " && "),
                    (" := ", " = "),
                    (" == ", " = "),
                    ("not ", "!"),
                    (";\n", "\n"),
                    ("var ", "vra "),
                ];
                let (right, wrong) = slips.choose(&mut random).unwrap();
                let line = format!("{line}\n");
                if line.contains(right) && !line.contains("//") && random.gen_bool(0.7) {
                    broken += &line.replacen(right, wrong, 1);
                    expected.push(number);
                } else {
                    broken += &line;
                }
            }
            let line_of = |offset: u32| broken[..offset as usize].matches('\n').count();
            let found: Vec<_> =
                errors(&broken).iter().map(|it| line_of(it.labels[0].span.range.start)).collect();
            assert_eq!(found, expected, "{broken}");
        }
    }
}

#[test]
fn a_lost_token_seldom_gives_more_than_one_error() {
    let (mut mistakes, mut repeated) = (0, 0);
    for text in examples() {
        let code = tokens(&text)
            .into_iter()
            .filter(|it| !matches!(it.0, TokenKind::Comment | TokenKind::DocComment));
        for (_, range) in code.step_by(3) {
            let found = errors(&format!(
                "{} {}",
                &text[..range.start as usize],
                &text[range.end as usize..]
            ));
            mistakes += usize::from(!found.is_empty());
            repeated += usize::from(found.len() > 1);
        }
    }
    assert!(mistakes > 500 && repeated * 20 < mistakes, "{repeated} of {mistakes}");
}
