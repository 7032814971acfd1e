//! A coarse view of the tokens, for editors.

use agentc_base::TextRange;

use crate::lexer::{Kind, lex};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    Name,
    /// A reserved word, or a word that acts as a keyword where it stands.
    Keyword,
    Number,
    Text,
    Comment,
    DocComment,
    Operator,
    /// Brackets, `,`, `;`, `:` and `.`.
    Punctuation,
    Error,
}

/// Every token and comment, in order.
pub fn tokens(text: &str) -> Vec<(TokenKind, TextRange)> {
    let lexed = lex(text);
    let all = lexed.tokens.iter().chain(&lexed.comments);
    let mut all: Vec<_> = all.map(|it| (coarse(it.kind, it.text(text)), it.range)).collect();
    all.sort_by_key(|(_, range)| range.start);
    all
}

fn coarse(kind: Kind, text: &str) -> TokenKind {
    match kind {
        Kind::Name => TokenKind::Name,
        Kind::Integer | Kind::Decimal => TokenKind::Number,
        Kind::Text | Kind::UnclosedText => TokenKind::Text,
        Kind::Comment | Kind::HashComment | Kind::UnclosedComment => TokenKind::Comment,
        Kind::DocComment => TokenKind::DocComment,
        Kind::Unknown | Kind::BadNumber => TokenKind::Error,
        Kind::Comma | Kind::Semicolon | Kind::Colon | Kind::Dot => TokenKind::Punctuation,
        _ if kind.opens() || kind.closes() => TokenKind::Punctuation,
        _ if text.starts_with(char::is_alphabetic) => TokenKind::Keyword,
        _ => TokenKind::Operator,
    }
}
