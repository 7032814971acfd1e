//! What the author wrote between two tokens.

use agentc_base::TextRange;

use crate::lexer::{Kind, Lexed};

#[derive(Clone, Copy)]
pub(super) struct Gaps<'a> {
    pub text: &'a str,
    pub lexed: &'a Lexed,
}

pub(super) struct Gap<'a> {
    /// Each with the white space before it.
    pub comments: Vec<(Space, &'a str)>,
    /// The white space before the next token.
    pub last: Space,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Space {
    Inline,
    Break,
    BlankLine,
}

impl<'a> Gaps<'a> {
    pub fn kind(self, token: usize) -> Kind {
        self.lexed.tokens.get(token).map_or(Kind::Unknown, |token| token.kind)
    }

    pub fn word(self, token: usize) -> &'a str {
        self.lexed.tokens.get(token).map_or("", |token| token.text(self.text))
    }

    /// The gap before a token, or, past the last one, before the end of the text.
    pub fn before(self, token: usize) -> Gap<'a> {
        let Lexed { tokens, comments } = self.lexed;
        let previous = token.checked_sub(1).and_then(|at| tokens.get(at));
        let mut start = previous.map_or(0, |previous| previous.range.end);
        let end = tokens.get(token).map_or(self.text.len() as u32, |next| next.range.start);
        let first = comments.partition_point(|comment| comment.range.start < start);
        let mut found = Vec::new();
        for comment in comments[first..].iter().take_while(|comment| comment.range.start < end) {
            found.push((self.space(start, comment.range.start), comment.text(self.text)));
            start = comment.range.end;
        }
        Gap { comments: found, last: self.space(start, end) }
    }

    fn space(self, start: u32, end: u32) -> Space {
        let space = TextRange { start, end }.of(self.text);
        match space.matches('\n').count() {
            0 if !space.contains('\r') => Space::Inline,
            0 | 1 => Space::Break,
            _ => Space::BlankLine,
        }
    }
}

impl Gap<'_> {
    pub fn has_break(&self) -> bool {
        self.last != Space::Inline || self.comments.iter().any(|it| it.0 != Space::Inline)
    }

    /// Whether it has a line break that must stay, to keep a comment in its place.
    pub fn has_pinned_break(&self) -> bool {
        !self.comments.is_empty() && self.has_break()
    }
}
