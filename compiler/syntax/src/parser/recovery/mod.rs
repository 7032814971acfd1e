//! Error recovery, by repairing the tokens of a declaration until the grammar accepts them.
//!
//! Dropping a broken statement would be simpler, but an editor needs the tree of exactly that
//! statement: in `if mouse. {` the user is asking what may follow the dot. So at each mistake a
//! few small edits are tried on the real parser, and the one that lets it read furthest wins
//! (the idea is Burke and Fisher's, "A practical method for LR and LL syntactic error diagnosis
//! and recovery", 1987). The winning edit also says what the mistake was. If none helps, text is
//! passed over up to a place where reading can go on, and becomes an error node.

mod candidates;
mod explain;
mod hints;
mod prefix;

use std::cell::Cell;

use agentc_base::TextRange;

use super::builder::Builder;
use super::{Errors, Input, Stuck, run};
use crate::keywords::contextual;
use crate::lexer::{Kind, Token, only_token};
use prefix::{Balance, Prefix};

/// An edit may reach back this many tokens from where the parser stopped.
const REACH: usize = 2;

/// `None` if the declaration is beyond repair. Its first mistake is reported even so.
pub(super) fn repair(
    input: Input,
    tokens: &[Token],
    fuel: &Cell<usize>,
    errors: &mut Errors,
) -> Option<Vec<Token>> {
    let mut prefix = Prefix::default();
    let mut balance = Balance::of(tokens);
    let mut rest = tokens;
    let mut last_repair = None;
    // Brackets that repairs have left unmatched, which the user is not to blame for.
    let mut owed = 0;
    while !errors.is_full() {
        let Err(stuck) = probe(input, fuel, prefix.outline(), rest) else {
            return Some([prefix.tokens(), rest].concat());
        };
        let settled = stuck.taken.saturating_sub(REACH);
        prefix.extend(&rest[..settled]);
        rest = &rest[settled..];
        let at = stuck.taken - settled;
        let expected = Expected::after(input, fuel, prefix.outline(), &rest[..at]);
        let site = Site { input, fuel, prefix: &prefix, rest, at, expected, balance };
        let edit = site.best_edit();
        let is_slip = edit.as_ref().is_some_and(|edit| edit.reason == Reason::Slip);
        let after =
            edit.as_ref().map_or(balance, |it| balance.after(&rest[it.start..it.end], &it.insert));
        let repays = owed > 0 && after.unmatched() < balance.unmatched();
        owed = (owed + after.unmatched()).saturating_sub(balance.unmatched());
        if is_slip || !repays && !site.is_knock_on(last_repair) {
            errors.add(site.explain(edit.as_ref()));
        }
        let edit = edit?;
        balance = after;
        prefix.extend(&rest[..edit.start]);
        prefix.extend(&edit.insert);
        rest = &rest[edit.end..];
        let finished = edit.insert.iter().any(|token| token.kind == Kind::Semicolon);
        last_repair = (!is_slip && !finished).then_some(rest.len());
    }
    None
}

/// Runs the grammar on `context` and then `tokens`, and counts only the latter as taken.
fn probe(
    input: Input,
    fuel: &Cell<usize>,
    context: &[Token],
    tokens: &[Token],
) -> Result<(), Stuck> {
    let mut builder = Builder::new(Input { comments: &[], ..input }, &[]);
    let outcome = run(&mut builder, context.iter().chain(tokens).copied());
    let read = outcome.as_ref().map_or_else(|stuck| stuck.taken, |_| context.len() + tokens.len());
    fuel.set(fuel.get().saturating_sub(read + 10));
    let stuck = |stuck: Stuck| Stuck { taken: stuck.taken.saturating_sub(context.len()), ..stuck };
    outcome.map(drop).map_err(stuck)
}

/// The place of a mistake.
struct Site<'a> {
    input: Input<'a>,
    fuel: &'a Cell<usize>,
    prefix: &'a Prefix,
    /// The tokens after the prefix.
    rest: &'a [Token],
    /// The index in `rest` of the token that the parser refused; its length, at the end.
    at: usize,
    expected: Expected,
    /// Of the whole declaration.
    balance: Balance,
}

impl Site<'_> {
    fn found(&self) -> Option<Token> {
        self.rest.get(self.at).copied()
    }

    /// The token `distance` places before `rest[at]`.
    fn before(&self, at: usize, distance: usize) -> Option<Token> {
        self.rest[..at]
            .iter()
            .rev()
            .chain(self.prefix.tokens().iter().rev())
            .nth(distance - 1)
            .copied()
    }

    fn previous(&self) -> Option<Token> {
        self.before(self.at, 1)
    }

    /// Whether an earlier error accounts for this one: a repair in the same phrase, a malformed
    /// token, or a comment that swallowed the rest of the file. `last_repair` is how many tokens
    /// followed that repair.
    fn is_knock_on(&self, last_repair: Option<usize>) -> bool {
        let ends_phrase = |token: &Token| {
            matches!(token.kind, Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace)
        };
        let same_phrase = last_repair.is_some_and(|left| {
            let since = left - (self.rest.len() - self.at);
            let mut between = (1..=since + 1).filter_map(|distance| self.before(self.at, distance));
            let new_line = since > 0 && self.found().is_some_and(|found| found.starts_line);
            since < 12 && !new_line && !between.any(|token| ends_phrase(&token))
        });
        let malformed =
            |token: Token| token.invented && matches!(token.kind, Kind::Text | Kind::Skipped);
        let cut_short = self.found().is_none()
            && self.input.comments.last().is_some_and(|comment| {
                let end = self.previous().map_or(0, |last| last.range.end);
                comment.kind == Kind::UnclosedComment && self.next_start(end) >= comment.range.end
            });
        same_phrase
            || cut_short
            || self.previous().is_some_and(malformed)
            || self.found().is_some_and(malformed)
    }

    /// Where the first token after `offset` starts, even in the next declaration.
    fn next_start(&self, mut offset: u32) -> u32 {
        let Input { text, comments, .. } = self.input;
        loop {
            offset = (text.len() - text[offset as usize..].trim_start().len()) as u32;
            match comments.binary_search_by_key(&offset, |comment| comment.range.start) {
                Ok(comment) => offset = comments[comment].range.end,
                Err(_) => return offset,
            }
        }
    }
}

/// Replaces `rest[start..end]`.
struct Edit {
    start: usize,
    end: usize,
    insert: Vec<Token>,
    reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Reason {
    /// An operator of another language, or the wrong one of `=`, `==` and `:=`.
    Slip,
    Misspelt(String),
    ReservedName,
    Missing,
    Extra,
    Mistaken,
    PassedOver,
}

/// What the grammar would take next, and how each is spelt.
struct Expected(Vec<(Kind, String)>);

impl Expected {
    /// An LALR parser may reduce on a token before it refuses it, and so forget some of what it
    /// would have taken. A token that is not in the grammar is refused at once.
    fn after(input: Input, fuel: &Cell<usize>, context: &[Token], tokens: &[Token]) -> Self {
        let stop = Token::invent(Kind::Unknown, TextRange::default());
        let stuck = probe(input, fuel, context, &[tokens, &[stop]].concat()).err();
        let terminals = stuck.filter(|it| it.taken == tokens.len()).map(|it| it.expected);
        let terminal = |quoted: &String| {
            let spelling = quoted.trim_matches('"');
            let kind = match spelling {
                "name" => Kind::Name,
                "integer" => Kind::Integer,
                "decimal" => Kind::Decimal,
                "text" => Kind::Text,
                "skipped" => Kind::Skipped,
                "requests" => return Some((Kind::Requests, "request".to_owned())),
                "formula" | "list" | "?" => return None,
                _ => contextual(spelling).or_else(|| only_token(spelling))?,
            };
            Some((kind, spelling.to_owned()))
        };
        Self(terminals.iter().flatten().filter_map(terminal).collect())
    }

    fn has(&self, kind: Kind) -> bool {
        self.0.iter().any(|&(expected, _)| expected == kind)
    }

    fn first_of(&self, kinds: &[Kind]) -> Option<Kind> {
        kinds.iter().copied().find(|&kind| self.has(kind))
    }

    /// Of a keyword or a symbol.
    fn spelling(&self, kind: Kind) -> Option<&str> {
        self.spelt().find(|&(expected, _)| expected == kind).map(|(_, spelling)| spelling)
    }

    fn spelt(&self) -> impl Iterator<Item = (Kind, &str)> {
        use Kind::*;
        let all = self.0.iter().map(|(kind, spelling)| (*kind, spelling.as_str()));
        all.filter(|(kind, _)| !matches!(kind, Name | Integer | Decimal | Text | Skipped))
    }
}
