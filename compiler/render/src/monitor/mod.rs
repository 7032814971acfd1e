//! What `monitor` found, as text, JSON and JUnit.

mod json;
mod junit;
mod table;
mod text;
mod words;

pub use json::json;
pub use junit::junit;
pub(crate) use table::{comparison, has_star};
pub(crate) use text::notes;
pub use text::text;
pub(crate) use words::{finding_rows, fit_rows, mark, run_title, title};

/// Text shows no more groups of cases than this in one place. The JSON has them all.
const MOST_GROUPS: usize = 40;
