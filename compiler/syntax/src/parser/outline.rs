//! Cuts a file's tokens into declarations, so that a mistake in one cannot spread to the next.

use crate::lexer::{Kind, Token};

pub(super) fn declarations<'a>(mut tokens: &'a [Token], text: &str) -> Vec<&'a [Token]> {
    let mut found = Vec::new();
    while !tokens.is_empty() {
        let (declaration, rest) = tokens.split_at(first_length(tokens, text));
        found.push(declaration);
        tokens = rest;
    }
    found
}

/// `def` and `procedure` begin members too. Inside braces they do, unless the braces are never
/// closed; then indentation decides.
fn first_length(tokens: &[Token], text: &str) -> usize {
    let has_members =
        matches!(tokens[0].kind, Kind::World | Kind::Agent | Kind::Interleaved | Kind::Fair);
    let mut depth = 0_isize;
    let mut outdented = None;
    for (at, pair) in tokens.windows(2).enumerate() {
        let (previous, token, at) = (pair[0], pair[1], at + 1);
        depth += brace_change(previous);
        if matches!(previous.kind, Kind::Fair | Kind::Urgent | Kind::Interleaved) {
            continue;
        }
        let fair_event = || {
            tokens.get(at + 1).is_some_and(|next| matches!(next.kind, Kind::Event | Kind::Urgent))
        };
        let ends = match token.kind {
            Kind::Def | Kind::Procedure if has_members && depth > 0 => {
                if outdented.is_none() && begins_at_margin(token, text) {
                    outdented = Some(at);
                }
                false
            }
            Kind::Fair => !fair_event(),
            // A `;` also parts the phases of `[act; obs] p`.
            Kind::Name if matches!(token.text(text), "act" | "obs" | "inf") => false,
            // Perhaps a misspelt keyword.
            Kind::Name => {
                let named = || {
                    tokens.get(at + 1).is_some_and(|it| it.kind == Kind::Name && !it.starts_line)
                };
                let may_follow = matches!(previous.kind, Kind::Semicolon | Kind::RightBrace)
                    || previous.kind.ends_operand() && named();
                depth <= 0 && may_follow && begins_at_margin(token, text)
            }
            kind => kind.begins_declaration(),
        };
        if ends {
            return outdented.filter(|_| depth > 0).unwrap_or(at);
        }
    }
    depth += tokens.last().map_or(0, |&last| brace_change(last));
    outdented.filter(|_| depth > 0).unwrap_or(tokens.len())
}

fn brace_change(token: Token) -> isize {
    isize::from(token.kind == Kind::LeftBrace) - isize::from(token.kind == Kind::RightBrace)
}

fn begins_at_margin(token: Token, text: &str) -> bool {
    text[..token.range.start as usize].ends_with('\n')
}
