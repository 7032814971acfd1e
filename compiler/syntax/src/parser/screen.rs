//! Mistakes that show without the grammar: in a whole text, a comment or a single token.

use std::borrow::Cow;

use agentc_base::{Diagnostic, FileId, Span, TextRange};

use super::{Errors, Input, MAX_NESTING, MAX_SOURCE_BYTES};
use crate::lexer::{Kind, Token};
use crate::mistakes::Mistake;

/// Why a text is not worth reading at all.
pub(super) fn refuse(file: FileId, text: &str) -> Option<Diagnostic> {
    let span = |start, end| Span { file, range: TextRange { start, end } };
    if text.len() > MAX_SOURCE_BYTES {
        return Some(Mistake::TooLarge.at(span(0, 0)));
    }
    let at = text.find('\0')? as u32;
    Some(Mistake::ZeroByte.at(span(at, at + 1)))
}

pub(super) fn comments(input: Input, errors: &mut Errors) {
    for comment in input.comments {
        let start = comment.range.start;
        let opening = |length| input.span(TextRange { start, end: start + length });
        if comment.kind == Kind::UnclosedComment {
            errors.add(Mistake::OpenComment.at(opening(2)));
        } else if comment.kind == Kind::HashComment {
            errors.add(Mistake::HashComment.at(opening(1)));
        }
    }
}

/// The tokens of a declaration, with stand-ins for malformed literals and for brackets that are
/// too deep.
pub(super) fn tokens<'a>(
    input: Input,
    written: &'a [Token],
    errors: &mut Errors,
) -> Cow<'a, [Token]> {
    let mut tokens = Cow::Borrowed(written);
    let mut merged = Vec::new();
    for (at, &token) in written.iter().enumerate() {
        let point = written.get(at + 1).filter(|next| {
            token.kind == Kind::Integer
                && next.kind == Kind::Dot
                && next.range.start == token.range.end
        });
        if token.kind == Kind::UnclosedText {
            errors.add(Mistake::OpenText.at(input.span(token.range)));
            tokens.to_mut()[at] = Token::invent(Kind::Text, token.range);
        } else if token.kind == Kind::BadNumber || point.is_some() {
            let range = token.range.to(point.unwrap_or(&token).range);
            errors.add(bad_number(range.of(input.text)).at(input.span(range)));
            tokens.to_mut()[at] = Token::invent(Kind::Skipped, range);
            merged.extend(point.map(|point| point.range));
        }
    }
    if !merged.is_empty() {
        tokens.to_mut().retain(|token| merged.binary_search(&token.range).is_err());
    }
    if let Some(shallow) = cut_deep_brackets(input, &tokens, errors) {
        tokens = Cow::Owned(shallow);
    }
    tokens
}

fn bad_number(text: &str) -> Mistake<'_> {
    if text.starts_with('.') {
        Mistake::BarePoint { text, meant: format!("0{text}") }
    } else if text.ends_with('.') {
        Mistake::BarePoint { text, meant: format!("{text}0") }
    } else if text.bytes().all(|byte| byte.is_ascii_digit() || b"._".contains(&byte)) {
        Mistake::Separators { text, meant: text.replace('_', "") }
    } else {
        Mistake::NotANumber { text }
    }
}

/// Ends the declaration where it gets too deep. Recovery then closes it without further errors,
/// so that its name is still declared.
fn cut_deep_brackets(input: Input, tokens: &[Token], errors: &mut Errors) -> Option<Vec<Token>> {
    let mut depth = 0_usize;
    let cut = tokens.iter().position(|token| {
        depth =
            (depth + usize::from(token.kind.opens())).saturating_sub(token.kind.closes().into());
        depth > MAX_NESTING
    })?;
    errors.add(Mistake::DeepBrackets.at(input.span(tokens[cut].range)));
    let rest = Token::invent(Kind::Skipped, tokens[cut].range.to(tokens.last()?.range));
    Some(tokens[..cut].iter().copied().chain([rest]).collect())
}
