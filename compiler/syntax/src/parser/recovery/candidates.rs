//! The edits that might repair a mistake, and the choice among them.

use std::cmp::Reverse;

use agentc_base::{TextRange, likely_spelling};

use super::{Edit, Expected, Reason, Site, hints, probe};
use crate::MAX_NESTING;
use crate::keywords::contextual;
use crate::lexer::{Kind, Token, is_reserved};

/// How many tokens an edit is tried on.
const WINDOW: usize = 24;
/// How many of them must then be read for it to be believed.
const ENOUGH: usize = 3;

impl Site<'_> {
    pub(super) fn best_edit(&self) -> Option<Edit> {
        if self.fuel.get() == 0 {
            return None;
        }
        self.slip()
            .or_else(|| self.small_edit())
            .or_else(|| self.end_line())
            .or_else(|| self.pass_over())
    }

    /// A line that lacks its `;`, before one that has a mistake of its own. Two names side by side
    /// begin a phrase, even if the first is a misspelt keyword.
    fn end_line(&self) -> Option<Edit> {
        let (found, next) = (self.found()?, self.rest.get(self.at + 1)?);
        let begins_phrase = found.kind.begins_member()
            || found.kind.begins_statement()
            || matches!(found.kind, Kind::Name | Kind::Do)
                && matches!(next.kind, Kind::Name | Kind::Assign | Kind::Define)
                && !next.starts_line;
        let insert = vec![self.invent(Kind::Semicolon, self.at)];
        let edit = Edit { start: self.at, end: self.at, insert, reason: Reason::Missing };
        (found.starts_line && begins_phrase && self.expected.has(Kind::Semicolon)).then_some(edit)
    }

    fn slip(&self) -> Option<Edit> {
        let found = self.found()?;
        let meant = self.expected.first_of(hints::meant_by(found.text(self.input.text)))?;
        // This is an assignment after an unfinished line.
        if found.kind == Kind::Assign && self.previous().is_some_and(|target| target.starts_line) {
            return None;
        }
        if meant == Kind::When && found.starts_line {
            return None;
        }
        Some(self.replace(self.at, meant, Reason::Slip))
    }

    fn small_edit(&self) -> Option<Edit> {
        let scored = self.small_edits().into_iter().filter_map(|edit| {
            let (progress, unmatched) = (self.progress(&edit)?, self.unmatched(&edit));
            let believed = progress >= if self.is_plausible(&edit) { 2 } else { ENOUGH };
            let harmless = unmatched <= self.balance.unmatched();
            (believed && harmless).then_some(((Reverse(progress), unmatched), edit))
        });
        scored.min_by_key(|(score, _)| *score).map(|(_, edit)| edit)
    }

    /// Whether an edit mends one of the commonest mistakes, and so needs less evidence.
    fn is_plausible(&self, edit: &Edit) -> bool {
        let ends_line = edit.insert.iter().any(|token| token.kind == Kind::Semicolon)
            && self.rest.get(edit.start).is_some_and(|next| next.starts_line);
        let only_a_name =
            matches!(edit.insert[..], [Token { kind: Kind::Name, invented: true, .. }]);
        ends_line || only_a_name || matches!(edit.reason, Reason::Misspelt(_))
    }

    /// The likeliest first, since that settles a tie.
    fn small_edits(&self) -> Vec<Edit> {
        use Kind::*;
        let at = self.at;
        let remove =
            |at| Edit { start: at, end: at + 1, insert: Vec::new(), reason: Reason::Extra };
        let insert = |insert| Edit { start: at, end: at, insert, reason: Reason::Missing };
        let completion = self.complete(at, Vec::new(), at, None).map(insert);
        let Some(found) = self.found() else {
            return completion.into_iter().collect();
        };
        let previous = self.rest[..at].last();
        let mut edits = Vec::new();
        edits.extend(self.respell(at, &self.expected));
        if previous.is_some() && !(self.follows_lone_name() && self.hint().is_some()) {
            let expected = self.expected_after(&self.rest[..at - 1]);
            edits.extend(self.respell(at - 1, &expected));
            if self.rest[at - 1].kind == Implies && expected.has(Arm) {
                edits.push(self.replace(at - 1, Arm, Reason::Slip));
            }
        }
        let doubled = previous.is_some_and(|previous| {
            previous.kind == found.kind && found.kind != Name
                || previous.kind == RightBrace && found.kind == Semicolon
        });
        if doubled || matches!(found.kind, Unknown | Question) {
            edits.push(remove(at));
        }
        // `return x;` is not two calls.
        if found.starts_line || found.kind.closes() || !self.follows_lone_name() {
            edits.extend(completion);
        }
        edits.extend(self.end_previous_line());
        if self.expected.has(Name) && is_reserved(found.text(self.input.text)) {
            edits.push(self.replace(at, Name, Reason::ReservedName));
        }
        for kind in [Comma, Colon, Define, LeftBrace, Arm, In, When, After, Do, To] {
            if self.expected.has(kind) && (kind != In || !self.expected.has(Plus)) {
                edits.push(insert(vec![self.invent(kind, at)]));
            }
        }
        if !found.kind.ends_operand() || found.kind.closes() {
            edits.push(remove(at));
            for kind in
                [Semicolon, Comma, Colon, Define, RightParen, RightBracket, RightBrace, In, Arm]
            {
                if self.expected.has(kind) && (kind != In || !self.expected.has(Plus)) {
                    edits.push(self.replace(at, kind, Reason::Mistaken));
                }
            }
        }
        if previous.is_some_and(|previous| previous.kind.closes() || previous.kind == Semicolon) {
            edits.push(remove(at - 1));
        }
        edits
    }

    fn replace(&self, at: usize, kind: Kind, reason: Reason) -> Edit {
        Edit { start: at, end: at + 1, insert: vec![Token { kind, ..self.rest[at] }], reason }
    }

    fn respell(&self, at: usize, expected: &Expected) -> Option<Edit> {
        let word =
            Some(self.rest[at]).filter(|token| token.kind == Kind::Name)?.text(self.input.text);
        let keywords = || expected.spelt().filter(|(_, it)| it.starts_with(char::is_alphabetic));
        let meant = hints::keyword_for(word)
            .or_else(|| likely_spelling(word, keywords().map(|it| it.1)))?;
        let (kind, _) = keywords().find(|&(_, spelling)| spelling == meant && spelling != word)?;
        Some(self.replace(at, kind, Reason::Misspelt(meant.to_owned())))
    }

    /// Whether the token before the mistake is a name that begins a statement.
    pub(super) fn follows_lone_name(&self) -> bool {
        self.at > 0 && self.rest[self.at - 1].kind == Kind::Name && self.expected.has(Kind::Assign)
    }

    /// In `x :=`, a new line and `y := 1;`, the parser takes the `y` before it sees anything wrong.
    fn end_previous_line(&self) -> Option<Edit> {
        let start = self.at.checked_sub(1)?;
        let first = self.rest[start];
        if !first.starts_line || first.kind != Kind::Name {
            return None;
        }
        let mut insert = self.complete(start, Vec::new(), start, Some(Kind::Semicolon))?;
        let keyword = contextual(first.text(self.input.text));
        let keyword = keyword.filter(|_| self.rest[self.at].kind == Kind::LeftBrace);
        insert.push(self.invent(Kind::Semicolon, start));
        insert.push(Token { kind: keyword.unwrap_or(first.kind), ..first });
        Some(Edit { start, end: self.at, insert, reason: Reason::Missing })
    }

    /// Drops tokens up to the first place from which reading goes on well, or else the first from
    /// which it goes on at all.
    fn pass_over(&self) -> Option<Edit> {
        let start = self.at - usize::from(self.follows_lone_name());
        let takes_error = self.expected_after(&self.rest[..start]).has(Kind::Skipped);
        let mut fallback = None;
        for end in self.resumptions().take(12).chain([self.rest.len()]).filter(|&end| end > start) {
            let mut insert = Vec::new();
            if takes_error {
                let range = self.rest[start].range.to(self.rest[end - 1].range);
                insert.push(Token::invent(Kind::Skipped, range));
            }
            let Some(insert) = self.complete(start, insert, end, None) else { continue };
            let edit = Edit { start, end, insert, reason: Reason::PassedOver };
            let Some(progress) = self.progress(&edit).filter(|&progress| progress > 0) else {
                continue;
            };
            let drops_the_rest = end == self.rest.len() && fallback.is_some();
            let at_boundary =
                self.rest[end - 1..].iter().take(2).any(|it| it.kind == Kind::Semicolon)
                    || self.rest[end - 1].kind == Kind::RightBrace;
            let believed = progress >= ENOUGH || at_boundary;
            if believed && self.unmatched(&edit) <= self.balance.unmatched() && !drops_the_rest {
                return Some(edit);
            }
            fallback = fallback.or(Some(edit));
        }
        fallback
    }

    /// The places after the mistake where a phrase begins or ends, outside any bracket opened since.
    fn resumptions(&self) -> impl Iterator<Item = usize> {
        use Kind::*;
        let (mut braces, mut others) = (0_usize, 0_usize);
        let mut after_phrase = false;
        (self.at..self.rest.len()).filter(move |&at| {
            let kind = self.rest[at].kind;
            if matches!(kind, Semicolon | LeftBrace | RightBrace) {
                others = 0;
            }
            if kind.begins_member() {
                (braces, others) = (0, 0);
            }
            let boundary = matches!(kind, Semicolon | Comma | LeftBrace | When | Do | Arm | Define)
                || kind.closes()
                || kind.begins_member()
                || kind.begins_statement();
            let resumes = braces + others == 0 && (boundary || after_phrase) && at > self.at;
            match kind {
                LeftBrace => braces += 1,
                RightBrace => braces = braces.saturating_sub(1),
                LeftParen | LeftBracket | ListBracket => others += 1,
                RightParen | RightBracket => others = others.saturating_sub(1),
                _ => {}
            }
            after_phrase = matches!(kind, Semicolon | RightBrace);
            resumes
        })
    }

    /// Adds to `insert`, which follows `rest[..start]`, the tokens that finish open phrases until
    /// `goal` can come next. By default that is `rest[end]`, or the end of the declaration.
    fn complete(
        &self,
        start: usize,
        mut insert: Vec<Token>,
        end: usize,
        goal: Option<Kind>,
    ) -> Option<Vec<Token>> {
        use Kind::*;
        let goal = goal.or(self.rest.get(end).map(|token| token.kind));
        while insert.len() < 8 * MAX_NESTING && self.fuel.get() > 0 {
            let tokens = [&self.rest[..start], &insert].concat();
            if goal.is_none()
                && probe(self.input, self.fuel, self.prefix.outline(), &tokens).is_ok()
            {
                return Some(insert);
            }
            let expected = self.expected_after(&tokens);
            if goal.is_some_and(|goal| expected.has(goal)) {
                return Some(insert);
            }
            let next = if expected.has(Bar) {
                expected.first_of(&[RightParen, RightBracket, Greater])
            } else {
                expected
                    .first_of(&[RightParen, RightBracket, RightBrace, Semicolon, Name, Text])
                    .or_else(|| {
                        expected.first_of(&[
                            LeftBrace, Colon, Define, Assign, Arm, Range, Else, Do, After, When,
                            In, Tick, Agent, Event, To, Plan,
                        ])
                    })
            };
            insert.push(self.invent(next?, end));
        }
        None
    }

    /// A token to stand before `rest[at]`. A missing name fills the gap, where an editor's cursor
    /// is, so whatever follows it stands at the far side.
    fn invent(&self, kind: Kind, at: usize) -> Token {
        let start = self.before(at, 1).map_or(0, |previous| previous.range.end);
        let end = self.rest.get(at).map_or_else(|| self.next_start(start), |next| next.range.start);
        let start = if matches!(kind, Kind::Name | Kind::Text) { start } else { end };
        Token::invent(kind, TextRange { start, end })
    }

    pub(super) fn expected_after(&self, tokens: &[Token]) -> Expected {
        Expected::after(self.input, self.fuel, self.prefix.outline(), tokens)
    }

    /// How many tokens from the mistake on are read after an edit; more than the window if that
    /// finishes the declaration. `None` if the edit itself is refused.
    fn progress(&self, edit: &Edit) -> Option<usize> {
        let from = edit.end.max(self.at);
        let until = self.rest.len().min(from + WINDOW);
        let tokens = [&self.rest[..edit.start], &edit.insert, &self.rest[edit.end..until]].concat();
        match probe(self.input, self.fuel, self.prefix.outline(), &tokens) {
            Ok(()) if until == self.rest.len() => Some(WINDOW + 1),
            Ok(()) => Some(until - from),
            Err(stuck) => {
                let read = stuck.taken.checked_sub(tokens.len() - (until - from))?;
                // Half-typed text often stops short as well.
                Some(if from + read == self.rest.len() && read > 0 {
                    read.max(ENOUGH)
                } else {
                    read
                })
            }
        }
    }

    fn unmatched(&self, edit: &Edit) -> usize {
        self.balance.after(&self.rest[edit.start..edit.end], &edit.insert).unmatched()
    }
}
