//! Mistakes that show without the grammar: in a whole text, a comment or a single token.

use std::borrow::Cow;

use agentc_base::{Code, Diagnostic, FileId, Span, TextRange};

use super::{Errors, Input, MAX_NESTING, MAX_SOURCE_BYTES, too_deep};
use crate::lexer::{Kind, Token};

/// Why a text is not worth reading at all.
pub(super) fn refuse(file: FileId, text: &str) -> Option<Diagnostic> {
    let span = |start, end| Span { file, range: TextRange { start, end } };
    if text.len() > MAX_SOURCE_BYTES {
        let limit = MAX_SOURCE_BYTES >> 20;
        let message = format!("this file is over the limit of {limit} MiB for a source file");
        let error = Diagnostic::new(Code::NotASourceFile, message).label(span(0, 0), "");
        return Some(error.help("split it, and `import` the parts"));
    }
    let at = text.find('\0')? as u32;
    let error = Diagnostic::new(Code::NotASourceFile, "this is not a text file");
    Some(error.label(span(at, at + 1), "a zero byte").help("save the specification as UTF-8 text"))
}

pub(super) fn comments(input: Input, errors: &mut Errors) {
    for comment in input.comments {
        let start = comment.range.start;
        let opening = |length| input.span(TextRange { start, end: start + length });
        if comment.kind == Kind::UnclosedComment {
            let error = Diagnostic::new(Code::NeverClosed, "this comment is never closed");
            errors.add(error.label(opening(2), "it starts here").help("end it with `*/`"));
        } else if comment.kind == Kind::HashComment {
            errors.add(
                Diagnostic::new(Code::OtherSpelling, "a comment starts with `//`, not `#`")
                    .label(opening(1), "write `//` here")
                    .help("replace `#` with `//`")
                    .fix("Replace with `//`", opening(1), "//"),
            );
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
            let error = Diagnostic::new(Code::NeverClosed, "this string is never closed")
                .label(input.span(token.range), "no closing `\"` on this line");
            errors.add(error.help("end it with `\"`; a string cannot span lines"));
            tokens.to_mut()[at] = Token::invent(Kind::Text, token.range);
        } else if token.kind == Kind::BadNumber || point.is_some() {
            let range = token.range.to(point.unwrap_or(&token).range);
            errors.add(bad_number(input, range));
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

fn bad_number(input: Input, range: TextRange) -> Diagnostic {
    let (text, span) = (range.of(input.text), input.span(range));
    let error =
        Diagnostic::new(Code::MalformedNumber, format!("`{}` is not a number", shorten(text)));
    let (label, corrected) = if text.starts_with('.') {
        ("a decimal has digits on both sides of its point", format!("0{text}"))
    } else if text.ends_with('.') {
        ("a decimal has digits on both sides of its point", format!("{text}0"))
    } else if text.bytes().all(|byte| byte.is_ascii_digit() || b"._".contains(&byte)) {
        ("a number has no separators", text.replace('_', ""))
    } else {
        return error.label(span, "only digits and one point may stand here").help(
            "write a number in full, such as `1000` or `0.001`; a name starts with a letter",
        );
    };
    let error = error.label(span, label).help(format!("write `{}`", shorten(&corrected)));
    error.fix(format!("Replace with `{}`", shorten(&corrected)), span, corrected)
}

/// The start of a token's text, for a message.
pub(super) fn shorten(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(40) {
        Some((end, _)) => Cow::Owned(format!("{}...", &text[..end])),
        None => Cow::Borrowed(text),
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
    errors.add(too_deep(input.span(tokens[cut].range), "brackets and blocks"));
    let rest = Token::invent(Kind::Skipped, tokens[cut].range.to(tokens.last()?.range));
    Some(tokens[..cut].iter().copied().chain([rest]).collect())
}
