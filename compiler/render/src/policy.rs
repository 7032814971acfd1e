//! Policies as tables.

use agentc_report::Policy;

use crate::style::Grid;
use crate::tidy;

/// A table for readers has no more rows than these.
const MOST_ROWS: usize = 200;

pub fn csv(policy: &Policy) -> String {
    let rows = [&policy.header].into_iter().chain(&policy.rows);
    tidy::csv(rows.map(|row| row.iter().map(|cell| tidy::text(cell))))
}

/// With a sentence on how to read it.
pub(crate) fn table(policy: &Policy) -> (Grid, String) {
    let note = match policy.rows.len() {
        0 => "No choice matters.".to_owned(),
        1..=MOST_ROWS => "The first row that fits applies, and `?` fits any value.".to_owned(),
        all => format!(
            "These are the first {MOST_ROWS} of {all} rows. `--policies DIR` writes them all."
        ),
    };
    let rows = policy.rows.iter().take(MOST_ROWS).cloned();
    (Grid::plain(policy.header.iter().map(String::as_str), rows), note)
}
