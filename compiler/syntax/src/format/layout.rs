//! Shapes to text, through Wadler's printer.
//!
//! `pretty` indents a new line for the document that follows the break, so each break is nested
//! together with what it leads to.

use std::fmt;

use pretty::{Arena, Doc, DocAllocator, DocBuilder};

use super::gap::{Gap, Gaps, Space};
use super::shape::{Enclosure, Form, Joint, Link, Shape};
use super::{INDENT, WIDTH};
use crate::MAX_SOURCE_BYTES;
use crate::lexer::Kind;

/// `None` if the text outgrows the limit on a source file.
pub(super) fn render(gaps: Gaps, declarations: &[Shape]) -> Option<String> {
    let arena = Arena::new();
    let printer = Printer { arena: &arena, gaps };
    let lines = declarations.iter().map(|declaration| {
        printer
            .gap(declaration.first, Break::Paragraph)
            .append(printer.shape(declaration, Start::MidLine))
    });
    let end = printer.gap(gaps.lexed.tokens.len(), Break::Paragraph);
    let mut output = Bounded(String::new());
    arena.concat(lines).append(end).render_fmt(WIDTH, &mut output).ok()?;
    Some(output.0)
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        // The indentation of blank lines is still to be trimmed.
        if self.0.len() > 2 * MAX_SOURCE_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

type Document<'a> = DocBuilder<'a, Arena<'a>>;

struct Printer<'a> {
    arena: &'a Arena<'a>,
    gaps: Gaps<'a>,
}

/// Where a shape stands if it is broken. A chain that has its lines to itself needs no further
/// indentation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    OwnLine,
    MidLine,
}

/// What a gap becomes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Break {
    Nothing,
    Space,
    /// A new line if the enclosing group does not fit.
    LineOrNothing,
    LineOrSpace,
    Line,
    /// A new line, and a blank one if the author left any.
    Paragraph,
}

impl<'a> Printer<'a> {
    fn shape(&self, shape: &Shape, start: Start) -> Document<'a> {
        match &shape.form {
            Form::Word => self.word(shape.first),
            Form::Row { head, links, .. } => self.row(head, links, start),
            Form::Enclosed { items, closer, enclosure, spread } => {
                let inside = match (spread, enclosure) {
                    (true, _) => self.inside(items, *closer, Break::Line, Break::Paragraph),
                    _ if items.is_empty() || shape.broken => self.hugged(items, *closer),
                    (_, Enclosure::Brackets) => {
                        self.inside(items, *closer, Break::LineOrNothing, Break::LineOrSpace)
                    }
                    _ => self.inside(items, *closer, Break::LineOrSpace, Break::LineOrSpace),
                };
                let whole = self.word(shape.first).append(inside).append(self.word(*closer));
                if shape.broken { whole } else { whole.group() }
            }
        }
    }

    fn row(&self, head: &Shape, links: &[Link], start: Start) -> Document<'a> {
        // Something that spans lines is indented as the line on which it starts.
        let mut line_indent = 0;
        let link = |Link { joint, breaks, shape }: &Link| {
            let indent = match joint {
                Joint::Operator | Joint::Item if start == Start::OwnLine => 0,
                Joint::Body | Joint::Alternative => 0,
                _ => INDENT,
            };
            let may_wrap =
                !matches!(joint, Joint::Tight | Joint::Space | Joint::Body) && !shape.broken;
            let own_line = *joint == Joint::Value && (*breaks || may_wrap);
            let rest = self.shape(shape, if own_line { Start::OwnLine } else { Start::MidLine });
            let after = |kind| self.gap(shape.first, kind).append(rest);
            if *breaks {
                line_indent = indent;
                after(Break::Line).nest(indent)
            } else if may_wrap {
                after(Break::LineOrSpace).nest(indent).group()
            } else {
                after(if *joint == Joint::Tight { Break::Nothing } else { Break::Space })
                    .nest(line_indent)
            }
        };
        self.shape(head, Start::MidLine).append(self.arena.concat(links.iter().map(link)))
    }

    fn inside(&self, items: &[Shape], closer: usize, edge: Break, between: Break) -> Document<'a> {
        let item = |(index, item): (usize, &Shape)| {
            let before = if index == 0 { edge } else { between };
            self.gap(item.first, before).append(self.shape(item, Start::OwnLine))
        };
        let items = self.arena.concat(items.iter().enumerate().map(item));
        let comments = self.comments(&self.gaps.before(closer), closer);
        items.append(comments).nest(INDENT).append(self.space(edge, Space::Inline))
    }

    /// Brackets that stay on the first and last lines of their contents.
    fn hugged(&self, items: &[Shape], closer: usize) -> Document<'a> {
        let item = |item: &Shape| {
            self.gap(item.first, Break::Nothing).append(self.shape(item, Start::MidLine))
        };
        self.arena
            .concat(items.iter().map(item))
            .append(self.comments(&self.gaps.before(closer), closer))
    }

    fn gap(&self, token: usize, kind: Break) -> Document<'a> {
        let gap = self.gaps.before(token);
        let kind = match kind {
            _ if gap.comments.is_empty() => kind,
            _ if gap.last != Space::Inline => Break::Paragraph,
            // The token shares a line with the comment before it.
            _ if gap.has_break() => Break::Space,
            Break::Nothing if matches!(self.gaps.kind(token), Kind::Comma | Kind::Semicolon) => {
                Break::Nothing
            }
            Break::Nothing => Break::Space,
            Break::LineOrNothing => Break::LineOrSpace,
            _ => kind,
        };
        self.comments(&gap, token).append(self.space(kind, gap.last))
    }

    fn comments(&self, gap: &Gap<'a>, token: usize) -> Document<'a> {
        let after_opener = self.gaps.kind(token.wrapping_sub(1)).opens();
        let comment = |(index, &(space, text)): (usize, &(Space, &'a str))| {
            let before = match space {
                Space::Inline => Break::Space,
                _ if index == 0 && after_opener => Break::Line,
                Space::Break | Space::BlankLine => Break::Paragraph,
            };
            self.space(before, space).append(self.comment(text))
        };
        self.arena.concat(gap.comments.iter().enumerate().map(comment))
    }

    /// One that ends its line takes no room, so that it does not make the code before it wrap.
    fn comment(&self, text: &'a str) -> Document<'a> {
        if text.starts_with("/*") && !text.contains('\n') {
            return self.arena.text(text);
        }
        let text = self.arena.alloc(Doc::BorrowedText(text));
        DocBuilder(self.arena, Doc::RenderLen(0, text).into())
    }

    fn space(&self, kind: Break, written: Space) -> Document<'a> {
        let arena = self.arena;
        match kind {
            Break::Nothing => arena.nil(),
            Break::Space => arena.space(),
            Break::LineOrNothing => arena.line_(),
            Break::LineOrSpace => arena.line(),
            Break::Paragraph if written == Space::BlankLine => {
                arena.hardline().append(arena.hardline())
            }
            Break::Line | Break::Paragraph => arena.hardline(),
        }
    }

    fn word(&self, token: usize) -> Document<'a> {
        self.arena.text(self.gaps.word(token))
    }
}
