//! A repair, in words.

use agentc_base::{Code, Diagnostic, TextRange, listed};

use super::{Edit, Expected, Reason, Site};
use crate::lexer::{Kind, Token};
use crate::mistakes::shorten;

impl Site<'_> {
    pub(super) fn explain(&self, edit: Option<&Edit>) -> Diagnostic {
        let Some(edit) = edit else { return self.unexpected() };
        let Some(&token) = self.rest.get(edit.start).filter(|_| edit.reason != Reason::Missing)
        else {
            return self.missing(edit);
        };
        let (written, span) = (shorten(token.text(self.input.text)), self.input.span(token.range));
        let replace =
            |error: Diagnostic, with: &str| error.fix(format!("Replace with `{with}`"), span, with);
        let inserted = edit.insert.first().and_then(|first| self.expected.spelling(first.kind));
        match &edit.reason {
            Reason::Slip => self.slip_error(token, inserted.unwrap_or("=>")),
            Reason::Misspelt(keyword) => {
                let error =
                    Diagnostic::new(Code::UnexpectedText, format!("`{written}` is not a keyword"));
                let error = error.label(span, format!("expected `{keyword}`"));
                replace(error.help(format!("did you mean `{keyword}`?")), keyword)
            }
            Reason::ReservedName if self.hint().is_none() => {
                Diagnostic::new(Code::ReservedWord, format!("`{written}` is a reserved word"))
                    .label(span, "this cannot be a name")
                    .help(format!("choose another name, such as `{written}_`"))
            }
            Reason::Extra if token.kind.closes() => {
                Diagnostic::new(Code::UnmatchedBracket, format!("this `{written}` closes nothing"))
                    .label(span, "no opening bracket is left for it")
                    .help("remove it, or add the opening bracket")
                    .fix(format!("Remove `{written}`"), span, "")
            }
            Reason::Extra if self.hint().is_none() => {
                let found = self.describe(token);
                Diagnostic::new(Code::UnexpectedText, format!("unexpected {found}"))
                    .label(span, "this does not belong here")
                    .help("remove it")
                    .fix(format!("Remove {found}"), span, "")
            }
            Reason::Mistaken if self.hint().is_none() => {
                let meant = inserted.unwrap_or_default();
                let message = format!("expected `{meant}`, found {}", self.describe(token));
                let error = Diagnostic::new(Code::UnexpectedText, message)
                    .label(span, format!("expected `{meant}`"));
                replace(error.help(format!("write `{meant}` here")), meant)
            }
            Reason::ReservedName
            | Reason::Extra
            | Reason::Mistaken
            | Reason::Missing
            | Reason::PassedOver => self.unexpected(),
        }
    }

    fn slip_error(&self, token: Token, meant: &str) -> Diagnostic {
        let (text, span) = (self.input.text, self.input.span(token.range));
        let written = token.text(text);
        let message = match (written, meant) {
            ("=" | ":=", "==") => format!("a comparison is written `==`, not `{written}`"),
            (_, ":=") => format!("an assignment is written `:=`, not `{written}`"),
            (_, "=") => format!("a definition is written `=`, not `{written}`"),
            (_, "when" | "where") => {
                format!("this condition starts with `{meant}`, not `{written}`")
            }
            (_, "=>") => format!("an arm is written with `=>`, not `{written}`"),
            _ => format!("this operator is written `{meant}`, not `{written}`"),
        };
        let error = Diagnostic::new(Code::OtherSpelling, message)
            .label(span, format!("write `{meant}` here"));
        if let ("+=" | "-=" | "*=" | "/=", ":=") = (written, meant) {
            return error.help(format!("write it in full, as in `x := x {} 1;`", &written[..1]));
        }
        // A word must not run into its neighbours, as it would in `a&&b`.
        let space = |neighbour: Option<char>, touching: &str| {
            let apart = neighbour.is_none_or(|it| it.is_whitespace() || touching.contains(it));
            if apart || !meant.starts_with(char::is_alphabetic) { "" } else { " " }
        };
        let before = space(text[..token.range.start as usize].chars().next_back(), "([{");
        let after = space(text[token.range.end as usize..].chars().next(), "");
        error.help(format!("replace `{written}` with `{meant}`")).fix(
            format!("Replace with `{meant}`"),
            span,
            format!("{before}{meant}{after}"),
        )
    }

    fn missing(&self, edit: &Edit) -> Diagnostic {
        let (Some(first), Some(previous)) = (edit.insert.first(), self.before(edit.start, 1))
        else {
            return self.unexpected();
        };
        if previous.kind == Kind::Formula {
            return self.unexpected();
        }
        let span = self.input.span(previous.range);
        let end = self.input.span(TextRange { start: previous.range.end, ..previous.range });
        let after = self.describe(previous);
        if first.kind.closes()
            && let Some(opener) = self.unclosed(edit.start)
        {
            let opening = opener.text(self.input.text);
            let closing = self.expected.spelling(first.kind).unwrap_or(")");
            let error = Diagnostic::new(
                Code::UnmatchedBracket,
                format!("this `{opening}` is never closed"),
            )
            .label(self.input.span(opener.range), "opened here");
            if first.kind == Kind::RightBrace {
                return error.help("add the `}` where the block ends");
            }
            let error = error.label(span, format!("expected `{closing}` after this"));
            return error.help(format!("add the `{closing}`")).fix(
                format!("Insert `{closing}`"),
                end,
                closing,
            );
        }
        let symbol = match first.kind {
            Kind::Semicolon => Some(";"),
            kind => self.expected.spelling(kind).filter(|_| edit.start == self.at),
        };
        let wanted = match symbol {
            Some(symbol) => format!("`{symbol}`"),
            None => self.wanted(&self.expected_after(&self.rest[..edit.start])),
        };
        let error = Diagnostic::new(Code::MissingText, format!("expected {wanted} after {after}"))
            .label(span, format!("{wanted} is missing after this"));
        match (self.hint(), symbol) {
            (Some(hint), _) => error.help(hint),
            (None, Some(symbol)) if edit.insert.iter().filter(|it| it.invented).count() == 1 => {
                let spaced = if matches!(symbol, ";" | "," | ":") {
                    symbol.to_owned()
                } else {
                    format!(" {symbol} ")
                };
                error.help(format!("add {wanted}")).fix(
                    format!("Insert {wanted}"),
                    end,
                    spaced.trim_end(),
                )
            }
            (None, _) => error.help("finish what is begun here, or remove it"),
        }
    }

    /// The innermost open bracket before `rest[at]`. But where a `}` is less indented than the
    /// line of its `{`, it was meant for an outer block, and that `{` is the one left open.
    fn unclosed(&self, at: usize) -> Option<Token> {
        let mut open: Vec<(Token, u32)> = Vec::new();
        let mut suspect: Option<Token> = None;
        let mut indent = 0;
        for &token in self.prefix.tokens().iter().chain(&self.rest[..at]) {
            if token.starts_line {
                let before = &self.input.text[..token.range.start as usize];
                indent = (before.len() - before.trim_end_matches([' ', '\t']).len()) as u32;
            }
            if token.kind.opens() {
                open.push((token, indent));
            } else if token.kind.closes()
                && let Some((opener, opened_at)) = open.pop()
            {
                let outdented =
                    token.starts_line && token.kind == Kind::RightBrace && indent + 1 < opened_at;
                if token.invented {
                    suspect = None;
                } else if outdented && suspect.is_none() {
                    suspect = Some(opener);
                }
            }
        }
        let (innermost, _) = open.pop()?;
        let inside =
            |suspect: &Token| suspect.range > innermost.range && innermost.kind == Kind::LeftBrace;
        Some(suspect.filter(inside).unwrap_or(innermost)).filter(|opener| !opener.invented)
    }

    fn unexpected(&self) -> Diagnostic {
        let wanted = self.wanted(&self.expected);
        let (found, range) = match (self.found(), self.previous()) {
            (Some(found), _) => (self.describe(found), found.range),
            (None, last) => {
                ("nothing more".to_owned(), last.map(|it| it.range).unwrap_or_default())
            }
        };
        if self.chains_temporal_operators() {
            return Diagnostic::new(
                Code::ChainedOperators,
                "`since` and `until` cannot be chained",
            )
            .label(self.input.span(range), "the second one")
            .help("add brackets: `(a until b) until c` or `a until (b until c)`");
        }
        let help = self.hint().unwrap_or("correct or remove this");
        if let Some(word) = self.previous().filter(|_| self.follows_lone_name())
            && self.found().is_some_and(|it| it.kind.ends_operand() && !it.kind.closes())
        {
            return Diagnostic::new(
                Code::UnexpectedText,
                format!("{} is not a keyword", self.describe(word)),
            )
            .label(self.input.span(word.range), "expected a statement")
            .help(help);
        }
        Diagnostic::new(Code::UnexpectedText, format!("expected {wanted}, found {found}"))
            .label(self.input.span(range), format!("expected {wanted}"))
            .help(help)
    }

    fn chains_temporal_operators(&self) -> bool {
        let temporal = self.found().is_some_and(|it| matches!(it.kind, Kind::Since | Kind::Until));
        temporal && self.expected.has(Kind::And) && self.expected.has(Kind::Or)
    }

    fn describe(&self, token: Token) -> String {
        let text = token.text(self.input.text);
        match text.chars().next() {
            None => "this".to_owned(),
            Some(first) if token.kind == Kind::Unknown && first.escape_debug().len() > 2 => {
                format!("character U+{:04X}", u32::from(first))
            }
            Some(_) => format!("`{}`", shorten(text)),
        }
    }

    /// What could have come next, in the user's terms.
    fn wanted(&self, expected: &Expected) -> String {
        use Kind::*;
        let has = |kind| expected.has(kind);
        let phrase = match () {
            () if has(Const) => "a declaration",
            () if expected.0.is_empty() => "a declaration",
            () if has(Var) => "a member of a world or an agent",
            () if has(Let) => "a statement",
            () if has(Integer)
                && has(LeftBrace)
                && self.previous().is_some_and(|it| it.kind == In) =>
            {
                "a type, a range or a set"
            }
            () if has(Integer) && has(LeftBrace) => "a type",
            () if has(Integer) => "an expression",
            () if has(Any) => "a phase",
            () if has(Name) && has(Text) => "a library or a file name in quotes",
            () if has(Name) => "a name",
            () if has(Text) => "a string in double quotes",
            () => "",
        };
        if !phrase.is_empty() {
            return phrase.to_owned();
        }
        let continues = |kind: Kind| {
            kind.compares()
                || matches!(kind, And | Or | Implies | Iff | Since | Until | In | At | Dot)
                || matches!(kind, Plus | Minus | Star | Slash | Div | Mod | LeftParen | LeftBracket)
        };
        let after_operand = has(At);
        let symbols = expected.spelt().filter(|&(kind, _)| !(after_operand && continues(kind)));
        let mut options: Vec<_> = symbols.map(|(_, spelling)| format!("`{spelling}`")).collect();
        options.extend(after_operand.then(|| "an operator".to_owned()));
        listed(&options, "or", usize::MAX)
    }
}
