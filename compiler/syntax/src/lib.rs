//! Text to trees, and the formatter. Also the positions and diagnostics that every phase shares.

pub mod ast;
mod diagnostic;
mod source;

pub use diagnostic::{Diagnostic, Fix, Label, Outside, Severity, likely_spelling};
pub use source::{FileId, Source, Sources, Span, TextRange};
