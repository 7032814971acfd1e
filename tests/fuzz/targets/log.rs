//! Any bytes become rows in order, with values in range, or get an error.
#![no_main]

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use agentc_driver::{MemoryLoader, Request, compile_text};
use agentc_logs::Log;
use agentc_rules::Model;

/// A gap in `tick` stands for any number of rows.
const MOST_ROWS: usize = 5_000;

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let compilation = compile_text(include_str!("../logged.agent"), &Request::default());
    compilation.model.unwrap_or_else(|| panic!("{:?}", compilation.diagnostics))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = Path::new(if bytes.starts_with(b"PK") { "run.xlsx" } else { "run.csv" });
    let files = MemoryLoader([(path.to_owned(), bytes.to_vec())].into());
    let Ok(mut log) = Log::open(&MODEL, &files, path, &["probability"]) else { return };
    let mut next_ticks = BTreeMap::new();
    for row in std::iter::from_fn(|| log.next_row().ok()?).take(MOST_ROWS) {
        let next = next_ticks.entry(row.run).or_insert(0);
        assert_eq!(row.tick, *next);
        *next += 1;
        for (variable, value) in row.values {
            assert!(
                MODEL[variable].domain.values().contains(&value),
                "{value} in {:?}",
                MODEL[variable]
            );
        }
    }
    assert!(next_ticks.keys().all(|&run| run < log.runs().len()));
    assert!(log.warnings().iter().all(|warning| !warning.is_error()));
});
