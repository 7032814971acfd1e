//! The shapes of expressions.

use super::phrase::Reader;
use super::shape::{Enclosure, Joint, Shape};
use crate::ast::{ExprId, ExprKind};
use crate::lexer::Kind;

impl Reader<'_> {
    pub(super) fn expression_or_range(&mut self, id: ExprId) -> Shape {
        let end = self.declaration.range(self.declaration.item[id].loc).end;
        let after = self.gaps.lexed.tokens.partition_point(|token| token.range.start < end);
        if self.gaps.kind(after) != Kind::Range {
            return self.expression(id);
        }
        let low = self.bound(id);
        let mut rest = vec![(Joint::Tight, self.word())];
        rest.extend(self.expression_here().map(|high| (Joint::Tight, self.bound(high))));
        self.row(low, rest)
    }

    /// An end of a range has no spaces, since `0..N - 1` would read as a range minus one.
    fn bound(&mut self, id: ExprId) -> Shape {
        let ExprKind::Arithmetic { first, rest } = &self.declaration.item[id].kind else {
            return self.expression(id);
        };
        let first = self.bound(*first);
        let mut links = Vec::new();
        for &(_, operand) in rest {
            let joint = if matches!(self.next(), Kind::Div | Kind::Mod) {
                Joint::Space
            } else {
                Joint::Tight
            };
            links.extend([(joint, self.word()), (joint, self.bound(operand))]);
        }
        self.row(first, links)
    }

    fn expression(&mut self, id: ExprId) -> Shape {
        use ExprKind::*;
        let kind = &self.declaration.item[id].kind;
        let (head, rest) = match kind {
            Bool(_) | Integer(_) | Decimal(_) | Text(_) | Name(_) | Error => return self.word(),
            Brackets(_) | List(_) => return self.bracketed(Enclosure::Brackets),
            Member { owner, .. } => {
                let owner = self.expression(*owner);
                // `1.` would be a malformed number.
                let joint =
                    if self.previous() == Kind::Integer { Joint::Space } else { Joint::Tight };
                (owner, vec![(joint, self.word()), (Joint::Tight, self.word())])
            }
            Index { array: base, .. } | Call { callee: base, .. } => {
                (self.expression(*base), vec![(Joint::Tight, self.bracketed(Enclosure::Brackets))])
            }
            At { formula, time } => (
                self.expression(*formula),
                vec![(Joint::Space, self.word()), (Joint::Space, self.expression(*time))],
            ),
            Negate(operand) => (self.word(), vec![(Joint::Tight, self.expression(*operand))]),
            Not(operand) | Ctl(_, operand) => {
                (self.word(), vec![(Joint::Space, self.expression(*operand))])
            }
            Necessarily(_, operand) | Possibly(_, operand) => {
                (self.modality(), vec![(Joint::Space, self.expression(*operand))])
            }
            In(value, _) => (
                self.expression(*value),
                vec![(Joint::Space, self.word()), (Joint::Space, self.atom())],
            ),
            Compare(left, _, right) => return self.chain(*left, &[*right]),
            Arithmetic { .. } | Since(..) | Until(..) | And(_) | Or(_) | Implies(_) | Iff(_) => {
                let mut operands = Vec::new();
                kind.for_each_child(|operand| operands.push(operand));
                return self.chain(operands[0], &operands[1..]);
            }
            If { arms, .. } => (
                self.conditional_arm(),
                arms.iter().map(|_| (Joint::Alternative, self.conditional_arm())).collect(),
            ),
            Quantified { .. } => {
                (self.binders(), vec![(Joint::Body, self.bracketed(Enclosure::Braces))])
            }
        };
        self.row(head, rest)
    }

    /// A quantifier's keyword, its names with their values, and its filter.
    fn binders(&mut self) -> Shape {
        let (quantifier, mut rest) = (self.word(), Vec::new());
        loop {
            let joint = if rest.is_empty() { Joint::Space } else { Joint::Item };
            rest.extend([
                (joint, self.word()),
                (Joint::Space, self.word()),
                (Joint::Space, self.atom()),
            ]);
            if self.next() != Kind::Comma {
                break;
            }
            rest.push((Joint::Tight, self.word()));
        }
        if self.next() == Kind::Where {
            let (keyword, filter) = (self.word(), self.atom());
            rest.push((Joint::Clause, self.row(keyword, vec![(Joint::Space, filter)])));
        }
        self.row(quantifier, rest)
    }

    fn chain(&mut self, first: ExprId, rest: &[ExprId]) -> Shape {
        let first = self.expression(first);
        let link = |&operand: &ExprId| {
            let (operator, operand) = (self.word(), self.expression(operand));
            (Joint::Operator, self.row(operator, vec![(Joint::Space, operand)]))
        };
        let links = rest.iter().map(link).collect();
        self.row(first, links)
    }

    /// `if c { a }`, `else if c { a }` or `else { a }`.
    fn conditional_arm(&mut self) -> Shape {
        let keyword = self.word();
        let mut rest = Vec::new();
        if self.previous() == Kind::Else && self.next() == Kind::If {
            rest.push((Joint::Space, self.word()));
        }
        if self.previous() == Kind::If {
            rest.push((Joint::Space, self.atom()));
        }
        let (heading, body) = (self.row(keyword, rest), self.bracketed(Enclosure::Braces));
        self.row(heading, vec![(Joint::Body, body)])
    }

    fn modality(&mut self) -> Shape {
        use Kind::*;
        let opener = self.word();
        let mut rest = Vec::new();
        while !matches!(self.previous(), RightBracket | Greater | Unknown) {
            let apart = matches!(self.previous(), Semicolon | Bar) || self.next() == Bar;
            rest.push((if apart { Joint::Space } else { Joint::Tight }, self.word()));
        }
        self.row(opener, rest)
    }
}
