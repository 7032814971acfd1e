//! The part of a declaration that is known to be right.

use crate::lexer::{Kind, Token};

#[derive(Default)]
pub(super) struct Prefix {
    tokens: Vec<Token>,
    outline: Vec<Token>,
    /// Indices in `outline` of the brackets that are open.
    open: Vec<usize>,
}

impl Prefix {
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// The tokens without finished statements and members. They leave the parser in the same
    /// state, so trying a repair costs the same at the end of a long agent as at its start.
    pub fn outline(&self) -> &[Token] {
        &self.outline
    }

    pub fn extend(&mut self, tokens: &[Token]) {
        for &token in tokens {
            if let Some(&brace) = self.open.last()
                && self.outline[brace].kind == Kind::LeftBrace
                && self.begins_sibling(token.kind)
            {
                self.outline.truncate(brace + 1);
            }
            if token.kind.opens() {
                self.open.push(self.outline.len());
            } else if token.kind.closes() {
                self.open.pop();
            }
            self.outline.push(token);
            self.tokens.push(token);
        }
    }

    fn begins_sibling(&self, kind: Kind) -> bool {
        let begins = kind.begins_member() || kind.begins_statement();
        match self.tokens.last().map(|last| last.kind) {
            // A `;` also parts the phases of `<act; obs> p`.
            Some(Kind::Semicolon) => begins || !self.may_be_in_path(),
            Some(Kind::RightBrace) => begins || matches!(kind, Kind::Name | Kind::If),
            _ => false,
        }
    }

    fn may_be_in_path(&self) -> bool {
        use Kind::*;
        let in_path =
            |kind| matches!(kind, Name | Any | Star | Bar | Semicolon | LeftParen | RightParen);
        let mut before = self.outline.iter().rev().map(|token| token.kind).take(64);
        before.find(|&kind| !in_path(kind)).is_none_or(|kind| kind == Less)
    }
}

/// How many more openers than closers there are, for each kind of bracket.
#[derive(Clone, Copy, Default)]
pub(super) struct Balance([isize; 3]);

impl Balance {
    pub fn of(tokens: &[Token]) -> Self {
        Self::default().after(&[], tokens)
    }

    pub fn after(mut self, removed: &[Token], inserted: &[Token]) -> Self {
        for (tokens, sign) in [(removed, -1), (inserted, 1)] {
            for token in tokens {
                let which = match token.kind {
                    Kind::LeftParen | Kind::RightParen => 0,
                    Kind::LeftBracket | Kind::ListBracket | Kind::RightBracket => 1,
                    Kind::LeftBrace | Kind::RightBrace => 2,
                    _ => continue,
                };
                self.0[which] += if token.kind.opens() { sign } else { -sign };
            }
        }
        self
    }

    pub fn unmatched(self) -> usize {
        self.0.iter().map(|count| count.unsigned_abs()).sum()
    }
}
