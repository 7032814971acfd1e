//! What `check` found in a file, in each of its forms.

mod json;
mod junit;
mod sarif;
mod stream;
mod summary;
mod table;
mod text;
pub(crate) mod words;

pub use json::{json, params as case_json, value as value_json};
pub use junit::junit;
pub use sarif::{SarifOptions, sarif};
pub use summary::summary;
pub(crate) use summary::{status_word, tally};
pub(crate) use table::case_grid;
pub use text::text;
pub(crate) use words::theory_name;
pub use words::{headline, kind_name, verdict_name};
