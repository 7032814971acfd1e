//! The formatter. It changes only the white space between tokens.
//!
//! Where a formula breaks is part of how its author explains it, so a line break at a sensible place
//! is kept, as gofmt keeps it. Spacing, indentation and every other break are the formatter's, and it
//! wraps lines that are too long.

mod expression;
mod gap;
mod layout;
mod phrase;
mod shape;

use agentc_base::{Diagnostic, FileId, Span};

use crate::lexer::lex;
use crate::mistakes::Mistake;
use crate::{MAX_SOURCE_BYTES, ast, parse};

const WIDTH: usize = 120;
const INDENT: isize = 2;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// `text` in the one style, or its syntax errors. Its line endings and byte-order mark are kept.
pub fn format(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    let (mut tree, errors) = parse(file, text);
    if !errors.is_empty() {
        return Err(errors);
    }
    let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    let crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let newline = if crlf { "\r\n" } else { "\n" };

    // A wrapped line counts as its author's in the next pass, which may arrange its neighbours to
    // suit. So a second run of the formatter would change something unless this one goes on.
    let mut current = text.to_owned();
    for _ in 0..crate::MAX_NESTING {
        let too_large = || vec![Mistake::TooLargeFormatted.at(Span { file, ..Span::default() })];
        let next = pass(&current, &tree, mark, newline).ok_or_else(too_large)?;
        if next == current {
            break;
        }
        let (next_tree, errors) = parse(file, &next);
        let keeps_meaning = errors.is_empty() && items(&tree).eq(items(&next_tree));
        debug_assert!(keeps_meaning, "formatting changed the tree:\n{next}");
        if !keeps_meaning {
            break;
        }
        (current, tree) = (next, next_tree);
    }
    Ok(current)
}

fn items(tree: &ast::File) -> impl Iterator<Item = &ast::Item> {
    tree.declarations.iter().map(|declaration| &*declaration.item)
}

/// `None` if the result would be too large to read back.
fn pass(text: &str, tree: &ast::File, mark: &str, newline: &str) -> Option<String> {
    let lexed = lex(text);
    let gaps = gap::Gaps { text, lexed: &lexed };
    let declarations = phrase::declarations(gaps, tree);
    let rendered = layout::render(gaps, &declarations)?;
    let mut result = mark.to_owned();
    for line in rendered.trim().lines() {
        result.extend([line.trim_end(), newline]);
    }
    (result.len() <= MAX_SOURCE_BYTES).then_some(result)
}
