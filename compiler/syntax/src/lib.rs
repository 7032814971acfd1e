//! Text to trees, and the formatter. Also the positions and diagnostics that every phase shares.

pub mod ast;
mod diagnostic;
mod highlight;
mod keywords;
mod lexer;
mod parser;
mod source;
mod walk;

pub use diagnostic::{Diagnostic, Fix, Label, Outside, Severity, likely_spelling};
pub use highlight::{TokenKind, tokens};
pub use lexer::{is_name, is_reserved};
pub use parser::{MAX_NESTING, MAX_SOURCE_BYTES, parse, parse_formula};
pub use source::{FileId, Source, Sources, Span, TextRange};
