//! Text to trees, and the formatter. Also the positions and diagnostics that every phase shares.

pub mod ast;
mod diagnostic;
mod format;
mod highlight;
mod keywords;
mod lexer;
mod parser;
mod source;
#[cfg(test)]
mod tests;
mod walk;

pub use diagnostic::{Diagnostic, Fix, Label, Outside, Severity, likely_spelling};
pub use format::format;
pub use highlight::{TokenKind, tokens};
pub use lexer::{is_name, is_reserved};
pub use parser::{MAX_NESTING, MAX_SOURCE_BYTES, parse, parse_formula};
pub use source::{FileId, Source, Sources, Span, TextRange};
