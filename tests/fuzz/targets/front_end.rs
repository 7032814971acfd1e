//! Any text becomes executable rules or gets an error, never both and never neither.
#![no_main]

use agentc_base::Diagnostic;
use agentc_driver::{Request, compile_text};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let compilation = compile_text(text, &Request::default());
    let diagnostics = &compilation.diagnostics;
    assert_eq!(
        compilation.model.is_none(),
        diagnostics.iter().any(Diagnostic::is_error),
        "{diagnostics:?}"
    );
    for label in diagnostics.iter().flat_map(|diagnostic| &diagnostic.labels) {
        let range = label.span.range.start as usize..label.span.range.end as usize;
        let source = compilation.sources.get(label.span.file);
        assert!(source.is_some_and(|source| source.text.get(range).is_some()), "{label:?}");
    }
});
