//! The grammar's actions: the arena and ranges of one declaration, and the mistakes that only show
//! in a finished node.

use std::sync::Arc;

use agentc_base::{TextRange, likely_spelling};

use super::{Errors, Input, MAX_NESTING, MOST_BINDERS};
use crate::ast::*;
use crate::lexer::{Kind, Token, unquote};
use crate::mistakes::Mistake;

pub(super) struct Builder<'a> {
    input: Input<'a>,
    tokens: &'a [Token],
    ranges: Vec<TextRange>,
    exprs: Vec<Expr>,
    gaps: Vec<Loc>,
    /// For each expression, the most operators stacked on any one of its leaves. Brackets are
    /// counted apart, on the tokens.
    towers: Vec<usize>,
    too_deep: bool,
    errors: Errors,
}

pub(super) fn push<T>(mut all: Vec<T>, last: T) -> Vec<T> {
    all.push(last);
    all
}

impl<'a> Builder<'a> {
    pub fn new(input: Input<'a>, tokens: &'a [Token]) -> Self {
        let (ranges, exprs, gaps, towers, errors) = Default::default();
        Self { input, tokens, ranges, exprs, gaps, towers, too_deep: false, errors }
    }

    pub fn finish(self, kind: ItemKind, loc: Loc, errors: &mut Errors) -> Declaration {
        let doc = self.doc(self.ranges[loc.0 as usize].start);
        self.errors.0.into_iter().for_each(|error| errors.add(error));
        let item = Item { doc, kind, loc, exprs: self.exprs, gaps: self.gaps };
        Declaration { item: Arc::new(item), ranges: self.ranges.into() }
    }

    pub fn loc(&mut self, start: u32, end: u32) -> Loc {
        self.ranges.push(TextRange { start, end: end.max(start) });
        Loc(self.ranges.len() as u32 - 1)
    }

    /// The `///` lines between the token at `start` and the one before it.
    pub fn doc(&self, start: u32) -> Option<String> {
        let Input { text, comments, .. } = self.input;
        let mut end = start;
        let mut lines = Vec::new();
        for comment in
            comments[..comments.partition_point(|it| it.range.start < start)].iter().rev()
        {
            if !(TextRange { start: comment.range.end, end }).of(text).trim().is_empty() {
                break;
            }
            end = comment.range.start;
            if comment.kind == Kind::DocComment {
                let line = &comment.text(text)[3..];
                lines.push(line.strip_prefix(' ').unwrap_or(line).trim_end());
            }
        }
        lines.reverse();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    pub fn spelling(&self, token: Token) -> String {
        token.text(self.input.text).to_owned()
    }

    pub fn name(&mut self, token: Token) -> Name {
        let loc = self.loc(token.range.start, token.range.end);
        self.gaps.extend(token.invented.then_some(loc));
        Name { text: self.spelling(token), loc }
    }

    pub fn text(&mut self, token: Token) -> Text {
        let name = self.name(token);
        Text { text: unquote(&name.text), ..name }
    }

    pub fn variable(&mut self, name: Name) -> ExprId {
        let TextRange { start, end } = self.ranges[name.loc.0 as usize];
        let kind = if name.text.is_empty() { ExprKind::Error } else { ExprKind::Name(name) };
        self.expr(start, end, kind)
    }

    pub fn seen(
        &mut self,
        name: Name,
        arguments: Vec<SeenArgument>,
        closer: Option<Token>,
    ) -> Seen {
        let range = self.ranges[name.loc.0 as usize];
        let loc = self.loc(range.start, closer.map_or(range.end, |closer| closer.range.end));
        let called = closer.is_some_and(|closer| closer.kind == Kind::RightParen);
        Seen { name, arguments, called, loc }
    }

    /// A `def` whose first parameter has no type.
    pub fn method(
        &mut self,
        name: Name,
        first: Name,
        mut parameters: Vec<Parameter>,
        body: ExprId,
    ) -> Def {
        if first.text == "self" {
            return Def { name, receiver: Some(first), parameters, body };
        }
        let range = self.ranges[first.loc.0 as usize];
        let next = self.tokens.iter().find(|token| token.range.start >= range.end);
        if !first.text.is_empty() && next.is_some_and(|next| !next.invented) {
            self.report(range, Mistake::Untyped { name: &first.text });
        }
        let gap = Token::invent(Kind::Name, TextRange { start: range.end, ..range });
        let ty = Type::Named(self.name(gap));
        parameters.insert(0, Parameter { name: first, ty });
        Def { name, receiver: None, parameters, body }
    }

    pub fn binders(&mut self, mut each: Vec<(Name, Binder)>, filter: Option<ExprId>) -> Binders {
        if let Some((name, _)) = each.get(MOST_BINDERS) {
            self.report(self.ranges[name.loc.0 as usize], Mistake::TooManyBinders);
            each.truncate(MOST_BINDERS);
        }
        Binders { each, filter }
    }

    pub fn phase(&mut self, token: Token) -> Path {
        match token.text(self.input.text) {
            "obs" => Path::Obs,
            "inf" => Path::Inf,
            "act" => Path::Act,
            "" => Path::Any,
            word => {
                let mistake = match likely_spelling(word, ["act", "obs", "inf", "any"]) {
                    Some(meant) => Mistake::MisspeltPhase { word, meant },
                    None => Mistake::NotAPhase { word },
                };
                self.report(token.range, mistake);
                Path::Any
            }
        }
    }

    pub fn arithmetic(&mut self, first: ExprId, rest: Vec<(Operator, ExprId)>) -> ExprId {
        let last = rest.last().map_or(first, |&(_, last)| last);
        let TextRange { start, end } = self.range(first).to(self.range(last));
        if let ExprKind::At { time, .. } = self.exprs[first.0 as usize].kind
            && matches!(rest.first(), Some((Operator::Add | Operator::Subtract, _)))
        {
            return self.needs_brackets(first, last, self.range(time).to(self.range(last)));
        }
        self.expr(start, end, ExprKind::Arithmetic { first, rest })
    }

    pub fn comparison(&mut self, first: ExprId, rest: Vec<(Comparison, ExprId)>) -> ExprId {
        let last = rest.last().map_or(first, |&(_, last)| last);
        let whole = self.range(first).to(self.range(last));
        let [(comparison, _)] = rest[..] else {
            self.report_chain(whole, &rest);
            return self.expr(whole.start, whole.end, ExprKind::Error);
        };
        if let Some(number) = self.number_at_a_time(last) {
            return self.needs_brackets(first, last, whole.to(self.range(number)));
        }
        self.expr(whole.start, whole.end, ExprKind::Compare(first, comparison, last))
    }

    /// The `3` of `3 @ t`, `y + 3 @ t` or `-3 @ t`, or the `z` of `y + z @ t`.
    fn number_at_a_time(&self, whole: ExprId) -> Option<ExprId> {
        let mut id = whole;
        loop {
            match &self.exprs[id.0 as usize].kind {
                ExprKind::Arithmetic { rest, .. } => id = rest.last()?.1,
                ExprKind::Negate(operand) => id = *operand,
                ExprKind::At { formula, .. } => {
                    let operand = &self.exprs[formula.0 as usize].kind;
                    let literal = matches!(operand, ExprKind::Integer(_) | ExprKind::Decimal(_));
                    return (literal || id != whole).then_some(*formula);
                }
                _ => return None,
            }
        }
    }

    fn needs_brackets(&mut self, first: ExprId, last: ExprId, operand: TextRange) -> ExprId {
        let (text, whole) = (self.input.text, self.range(first).to(self.range(last)));
        let before = TextRange { start: whole.start, end: operand.start }.of(text);
        let after = TextRange { start: operand.end, end: whole.end }.of(text);
        self.report(operand, Mistake::AtNeedsBrackets { before, operand: operand.of(text), after });
        self.expr(whole.start, whole.end, ExprKind::Error)
    }

    fn report_chain(&mut self, whole: TextRange, rest: &[(Comparison, ExprId)]) {
        let text = self.input.text;
        let mut joined = String::new();
        let mut done = whole.start;
        for &(_, middle) in &rest[..rest.len() - 1] {
            let middle = self.range(middle);
            joined += TextRange { start: done, end: middle.end }.of(text);
            joined += " and ";
            done = middle.start;
        }
        joined += TextRange { start: done, end: whole.end }.of(text);
        self.report(whole, Mistake::ChainedComparisons { joined });
    }

    pub fn expr(&mut self, start: u32, end: u32, mut kind: ExprKind) -> ExprId {
        let mut tower = self.tower(&kind);
        if tower > MAX_NESTING {
            if !std::mem::replace(&mut self.too_deep, true) {
                let at = self.tokens.partition_point(|token| token.range.start < start);
                let range = self.tokens.get(at).map_or(TextRange { start, end }, |it| it.range);
                self.report(range, Mistake::DeepOperators);
            }
            (kind, tower) = (ExprKind::Error, 0);
        }
        let loc = self.loc(start, end);
        self.exprs.push(Expr { kind, loc });
        self.towers.push(tower);
        ExprId(self.exprs.len() as u32 - 1)
    }

    fn report(&mut self, range: TextRange, mistake: Mistake) {
        self.errors.add(mistake.at(self.input.span(range)));
    }

    fn range(&self, id: ExprId) -> TextRange {
        self.ranges[self.exprs[id.0 as usize].loc.0 as usize]
    }

    fn tower(&self, kind: &ExprKind) -> usize {
        let mut highest = 0;
        kind.for_each_child(|child| highest = highest.max(self.towers[child.0 as usize]));
        match kind {
            ExprKind::Not(_)
            | ExprKind::Negate(_)
            | ExprKind::Ctl(..)
            | ExprKind::Necessarily(..)
            | ExprKind::Possibly(..) => highest + 1,
            ExprKind::Member { owner: base, .. }
            | ExprKind::Index { array: base, .. }
            | ExprKind::Call { callee: base, .. }
            | ExprKind::At { formula: base, .. } => {
                let plain = matches!(self.exprs[base.0 as usize].kind, ExprKind::Name(_));
                highest.max(self.towers[base.0 as usize] + usize::from(!plain))
            }
            _ => highest,
        }
    }
}
