//! Text to trees, and the formatter.

pub mod ast;
mod format;
mod highlight;
mod keywords;
mod lexer;
mod mistakes;
mod parser;
#[cfg(test)]
mod tests;
mod walk;

pub use format::format;
pub use highlight::{TokenKind, tokens};
pub use lexer::{is_name, is_reserved};
pub use parser::{MAX_NESTING, MAX_SOURCE_BYTES, parse, parse_formula};
