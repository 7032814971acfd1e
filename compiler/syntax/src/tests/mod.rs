//! From text to trees, messages and formatted text.

mod errors;
mod format;
mod generate;
mod grammar;
mod limits;
mod properties;

use std::path::Path;

use agentc_base::{Diagnostic, FileId};

use crate::ast::{File, Item};
use crate::parse;

fn errors(text: &str) -> Vec<Diagnostic> {
    parse(FileId(0), text).1
}

fn codes(text: &str) -> Vec<String> {
    errors(text).into_iter().map(|error| error.code.to_string()).collect()
}

/// The tree of a correct text.
#[track_caller]
fn tree(text: &str) -> File {
    let (file, errors) = parse(FileId(0), text);
    let first =
        errors.first().map(|it| (&it.message, &text[..it.labels[0].span.range.end as usize]));
    assert_eq!(first, None);
    file
}

/// The meaning of a correct text, without its positions.
#[track_caller]
fn items(text: &str) -> Vec<Item> {
    tree(text).declarations.iter().map(|declaration| (*declaration.item).clone()).collect()
}

fn example(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    std::fs::read_to_string(folder.join(name).with_extension("agent")).unwrap()
}

fn examples() -> [String; 6] {
    ["mouse", "patrol", "tileworld", "tmaze", "vase", "crosswalk"].map(example)
}
