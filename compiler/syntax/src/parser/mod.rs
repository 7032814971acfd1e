//! Tokens to trees, one declaration at a time.

mod builder;
mod outline;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::panic, clippy::unwrap_used)]
    grammar,
    "/parser/grammar.rs"
);

use crate::ast::{Declaration, File, ItemKind};
use crate::lexer::{Kind, Token, lex};
use crate::{Diagnostic, FileId, Span, TextRange};
use builder::Builder;

/// How deep brackets, and towers of operators such as `not not p`, may go.
pub const MAX_NESTING: usize = 256;
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// The best tree for `text`, and its mistakes in order of position.
pub fn parse(file: FileId, text: &str) -> (File, Vec<Diagnostic>) {
    let lexed = lex(text);
    let source = Input { file, text, comments: &lexed.comments };
    let mut diagnostics = Vec::new();
    let declarations = outline::declarations(&lexed.tokens, text)
        .into_iter()
        .map(|tokens| declaration(source, tokens, &mut diagnostics))
        .collect();
    let comments = lexed.comments.iter().map(|comment| comment.range).collect();
    (File { declarations, comments }, diagnostics)
}

/// A text that is one formula, as a `query` with an empty name.
pub fn parse_formula(file: FileId, text: &str) -> (Declaration, Vec<Diagnostic>) {
    let mut lexed = lex(text);
    let range = TextRange::default();
    lexed.tokens.insert(0, Token { kind: Kind::Formula, range, starts_line: true, invented: true });
    let mut diagnostics = Vec::new();
    let source = Input { file, text, comments: &lexed.comments };
    (declaration(source, &lexed.tokens, &mut diagnostics), diagnostics)
}

#[derive(Clone, Copy)]
struct Input<'a> {
    file: FileId,
    text: &'a str,
    comments: &'a [Token],
}

impl Input<'_> {
    fn span(&self, range: TextRange) -> Span {
        Span { file: self.file, range }
    }
}

fn declaration(source: Input, tokens: &[Token], diagnostics: &mut Vec<Diagnostic>) -> Declaration {
    let mut builder = Builder::new(source, tokens);
    let mut last = tokens[0];
    let stream = tokens.iter().map(|&token| {
        last = token;
        (token.range.start, token, token.range.end)
    });
    match grammar::DeclarationParser::new().parse(&mut builder, stream) {
        Ok((kind, loc)) => builder.finish(kind, loc, diagnostics),
        Err(_) => {
            let message = format!("unexpected `{}`", last.text(source.text));
            diagnostics.push(Diagnostic::error("E001", message).label(source.span(last.range), ""));
            let mut builder = Builder::new(source, tokens);
            let loc = builder.loc(tokens[0].range.start, tokens[tokens.len() - 1].range.end);
            builder.finish(ItemKind::Error, loc, diagnostics)
        }
    }
}

fn too_deep(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error("E010", format!("{what} are nested more than {MAX_NESTING} deep"))
        .label(span, "the limit on nesting is passed here")
        .help("simplify this, or write it as a flat chain such as `a and b and c`")
}
