//! Any text gets a tree or errors that point into it, and formatting changes only white space.
#![no_main]

use agentc_base::{FileId, TextRange};
use agentc_syntax::{format, parse, parse_formula, tokens};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let file = FileId::default();
    let is_inside = |range: TextRange| text.get(range.start as usize..range.end as usize).is_some();
    let (tree, errors) = parse(file, text);
    for error in errors.iter().chain(&parse_formula(file, text).1) {
        assert!(!error.labels.is_empty() && !error.help.is_empty(), "{error:?}");
        let labels = error.labels.iter().map(|label| label.span);
        let mut spans = labels.chain(error.fixes.iter().map(|fix| fix.span));
        assert!(spans.all(|span| is_inside(span.range)), "{error:?}");
    }
    assert!(tree.declarations.iter().all(|it| it.ranges.iter().copied().all(is_inside)));
    if errors.is_empty() {
        let formatted = format(file, text).expect("there are no errors");
        assert_eq!(words(&formatted), words(text));
        assert_eq!(format(file, &formatted).as_ref(), Ok(&formatted));
    }
});

fn words(text: &str) -> Vec<String> {
    let word = |(_, range): (_, TextRange)| range.of(text).lines().map(str::trim_end).collect();
    tokens(text).into_iter().map(word).collect()
}
