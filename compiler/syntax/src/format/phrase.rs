//! The shapes of declarations, members and statements.
//!
//! They all read alike: words and expressions, clauses such as `when ..`, then blocks or a `;`. So
//! one routine follows their tokens, and the tree is asked only where an expression starts.

use std::collections::HashMap;

use super::gap::Gaps;
use super::shape::{Enclosure, Joint, Shape};
use crate::ast::{Declaration, ExprId, File, ItemKind};
use crate::lexer::Kind;

/// `tree` is that of the text, which has no errors.
pub(super) fn declarations(gaps: Gaps, tree: &File) -> Vec<Shape> {
    let mut at = 0;
    let shape_of = |declaration: &Declaration| {
        // An expression comes after its operands, so the outermost is the one that stays.
        let all = declaration.item.exprs.iter().zip(0..);
        let starts =
            all.map(|(expr, id)| (declaration.range(expr.loc).start, ExprId(id))).collect();
        let mut reader = Reader { gaps, declaration, starts, at };
        let shape = reader.phrase(Level::Declaration);
        at = reader.at;
        shape
    };
    tree.declarations.iter().map(shape_of).collect()
}

pub(super) struct Reader<'a> {
    pub gaps: Gaps<'a>,
    pub declaration: &'a Declaration,
    /// The outermost expression that starts at each offset.
    starts: HashMap<u32, ExprId>,
    /// The index of the next token.
    pub at: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Declaration,
    Inner,
}

/// What a `:` introduces.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Colon {
    Type,
    Value,
}

impl Reader<'_> {
    fn phrase(&mut self, level: Level) -> Shape {
        let first = self.arm(level);
        let mut arms = Vec::new();
        while self.previous() == Kind::RightBrace
            && matches!(self.next(), Kind::Else | Kind::And)
            && self.gaps.kind(self.at + 1) != Kind::Arm
        {
            arms.push((Joint::Alternative, self.arm(level)));
        }
        let whole = self.row(first, arms);
        let ends = matches!(self.next(), Kind::Semicolon | Kind::Comma);
        let end = ends.then(|| (Joint::Tight, self.word()));
        self.row(whole, end.into_iter().collect())
    }

    /// A heading and its block, if it has one.
    fn arm(&mut self, level: Level) -> Shape {
        let colon =
            if matches!(self.next(), Kind::Var | Kind::Param) { Colon::Type } else { Colon::Value };
        let first = self.list(|reader| reader.run(colon));
        let mut clauses = Vec::new();
        while self.begins_clause() {
            clauses.push((Joint::Clause, self.list(|reader| reader.run(colon))));
        }
        let heading = self.row(first, clauses);
        if self.next() != Kind::LeftBrace {
            return heading;
        }
        let block = match (&self.declaration.item.kind, level) {
            (ItemKind::Log { .. }, Level::Inner) => self.bracketed(Enclosure::Braces),
            (ItemKind::Procedure(_), _) | (_, Level::Inner) => self.block(Enclosure::Statements),
            (_, Level::Declaration) => self.block(Enclosure::Members),
        };
        self.row(heading, vec![(Joint::Body, block)])
    }

    fn block(&mut self, enclosure: Enclosure) -> Shape {
        self.enclosed(enclosure, |reader| reader.phrase(Level::Inner))
    }

    /// Brackets round a list, which may be empty.
    pub fn bracketed(&mut self, enclosure: Enclosure) -> Shape {
        self.enclosed(enclosure, |reader| reader.list(|reader| reader.run(Colon::Type)))
    }

    pub fn enclosed(&mut self, enclosure: Enclosure, item: impl Fn(&mut Self) -> Shape) -> Shape {
        let opener = self.word().first;
        let mut items = Vec::new();
        while !self.next().closes() && self.next() != Kind::Unknown {
            items.push(item(self));
        }
        let closer = self.word().first;
        Shape::enclosed(self.gaps, (opener, closer), items, enclosure)
    }

    fn list(&mut self, item: impl Fn(&mut Self) -> Shape) -> Shape {
        let with_comma = |reader: &mut Self| {
            let shape = item(reader);
            let comma = (reader.next() == Kind::Comma).then(|| (Joint::Tight, reader.word()));
            reader.row(shape, comma.into_iter().collect())
        };
        let first = with_comma(self);
        let mut rest = Vec::new();
        while self.previous() == Kind::Comma && !self.ends_run() {
            rest.push((Joint::Item, with_comma(self)));
        }
        self.row(first, rest)
    }

    /// Words, expressions and brackets, up to a comma, a clause, a block or the end.
    fn run(&mut self, colon: Colon) -> Shape {
        let first = self.atom();
        let mut rest = Vec::new();
        while !self.ends_run() {
            let introduces = matches!(self.previous(), Kind::Define | Kind::Assign)
                || self.previous() == Kind::Colon && colon == Colon::Value;
            rest.push(if introduces && self.next() != Kind::LeftBrace {
                (Joint::Value, self.list(|reader| reader.run(colon)))
            } else {
                (self.spacing(), self.atom())
            });
        }
        self.row(first, rest)
    }

    fn ends_run(&self) -> bool {
        use Kind::*;
        match self.next() {
            LeftBrace => !matches!(self.previous(), Colon | Define | In | Record),
            next => {
                next.closes() || matches!(next, Comma | Semicolon | Unknown) || self.begins_clause()
            }
        }
    }

    fn begins_clause(&self) -> bool {
        matches!(
            self.next(),
            Kind::When | Kind::Where | Kind::Do | Kind::Until | Kind::Unless | Kind::By
        )
    }

    fn spacing(&self) -> Joint {
        use Kind::*;
        match (self.previous(), self.next()) {
            (Dot, _) | (_, Dot | Colon | Question) => Joint::Tight,
            (Colon, _) => Joint::Space,
            (_, LeftParen | LeftBracket) if self.expression_here().is_none() => Joint::Tight,
            _ => Joint::Space,
        }
    }

    /// An expression, a range, a bracketed list or a word.
    pub fn atom(&mut self) -> Shape {
        match self.expression_here() {
            Some(id) => self.expression_or_range(id),
            None if self.previous() == Kind::Record => self.bracketed(Enclosure::Braces),
            None if self.next().opens() => self.bracketed(Enclosure::Brackets),
            None => self.word(),
        }
    }

    pub fn expression_here(&self) -> Option<ExprId> {
        self.starts.get(&self.gaps.lexed.tokens.get(self.at)?.range.start).copied()
    }

    pub fn word(&mut self) -> Shape {
        self.at += 1;
        Shape::word(self.at - 1)
    }

    pub fn row(&self, head: Shape, rest: Vec<(Joint, Shape)>) -> Shape {
        Shape::row(self.gaps, head, rest)
    }

    pub fn next(&self) -> Kind {
        self.gaps.kind(self.at)
    }

    pub fn previous(&self) -> Kind {
        self.gaps.kind(self.at.wrapping_sub(1))
    }
}
