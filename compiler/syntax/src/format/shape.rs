//! Tokens grouped by how they may be broken over lines.

use super::gap::Gaps;
use crate::lexer::Kind;

pub(super) struct Shape {
    /// The index of its first token.
    pub first: usize,
    /// Whether it spans lines whatever the width.
    pub broken: bool,
    pub form: Form,
}

pub(super) enum Form {
    Word,
    Row {
        head: Box<Shape>,
        links: Vec<Link>,
        ragged: bool,
    },
    /// The opener is the first token.
    Enclosed {
        items: Vec<Shape>,
        closer: usize,
        enclosure: Enclosure,
        spread: bool,
    },
}

pub(super) struct Link {
    pub joint: Joint,
    /// Whether a line breaks here whatever the width.
    pub breaks: bool,
    pub shape: Shape,
}

/// How a shape follows the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Joint {
    Tight,
    Space,
    /// Before an operator of a chain.
    Operator,
    /// After a comma.
    Item,
    /// After `=`, `:=` or the `:` of a question.
    Value,
    /// Before a word such as `when`.
    Clause,
    /// Before a block. It may start a line only after a heading of several lines.
    Body,
    /// Before `else`. It may start a line only after a block of one line.
    Alternative,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Enclosure {
    /// Brackets or a set. They stay on the lines of their contents, unless a break follows the opener.
    Brackets,
    /// The braces round an expression, or a log's codes.
    Braces,
    Statements,
    /// Members or fields, which never share a line.
    Members,
}

impl Shape {
    pub fn word(token: usize) -> Self {
        Self { first: token, broken: false, form: Form::Word }
    }

    pub fn row(gaps: Gaps, head: Shape, rest: Vec<(Joint, Shape)>) -> Self {
        if rest.is_empty() {
            return head;
        }
        let mut links: Vec<Link> = Vec::with_capacity(rest.len());
        for (joint, shape) in rest {
            let previous = links.last().map_or(&head, |link| &link.shape);
            let breaks = joint.breaks(gaps, previous, &shape);
            links.push(Link { joint, breaks, shape });
        }
        let broken = head.broken || links.iter().any(|link| link.breaks || link.shape.broken);
        let ragged = links.iter().fold(head.is_ragged(), |ragged, link| match link.joint {
            Joint::Body | Joint::Alternative => false,
            _ => ragged || link.breaks || link.shape.is_ragged(),
        });
        Self { first: head.first, broken, form: Form::Row { head: Box::new(head), links, ragged } }
    }

    pub fn enclosed(
        gaps: Gaps,
        (opener, closer): (usize, usize),
        items: Vec<Shape>,
        enclosure: Enclosure,
    ) -> Self {
        let holds_break = items.iter().any(|item| item.broken);
        let (start, end) = (gaps.before(opener + 1), gaps.before(closer));
        let spread = match enclosure {
            Enclosure::Brackets => start.has_break() && !items.is_empty() || end.has_pinned_break(),
            Enclosure::Members if items.len() > 1 => true,
            Enclosure::Braces | Enclosure::Statements | Enclosure::Members => {
                let apart = items.iter().any(|item| gaps.before(item.first).has_break());
                holds_break || apart || end.has_break()
            }
        };
        let form = Form::Enclosed { items, closer, enclosure, spread };
        Self { first: opener, broken: spread || holds_break, form }
    }

    /// Whether it ends on a continuation line. Something looser must not follow on that line, where
    /// it would seem to belong to the last operand.
    fn is_ragged(&self) -> bool {
        matches!(self.form, Form::Row { ragged: true, .. })
    }

    fn ends_with_spread_block(&self) -> bool {
        match &self.form {
            Form::Word => false,
            Form::Row { links, .. } => {
                links.last().is_some_and(|it| it.shape.ends_with_spread_block())
            }
            Form::Enclosed { spread, .. } => *spread,
        }
    }
}

impl Joint {
    fn breaks(self, gaps: Gaps, previous: &Shape, next: &Shape) -> bool {
        let gap = gaps.before(next.first);
        // A break on the wrong side of an operator or a comma moves across it.
        let moved = |token| {
            let gap = gaps.before(token);
            gap.has_break() && gap.comments.is_empty()
        };
        let written = gap.has_break();
        gap.has_pinned_break()
            || match self {
                Self::Tight | Self::Space => false,
                Self::Operator | Self::Clause => {
                    written || moved(next.first + 1) || previous.is_ragged()
                }
                Self::Item => {
                    let after_comma = gaps.kind(next.first - 1) == Kind::Comma;
                    written || after_comma && moved(next.first - 1) || previous.is_ragged()
                }
                Self::Value => written,
                Self::Body => written && previous.is_ragged(),
                Self::Alternative => written && !previous.ends_with_spread_block(),
            }
    }
}
