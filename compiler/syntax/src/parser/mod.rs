//! Tokens to trees, one declaration at a time.

mod builder;
mod outline;
mod recovery;
mod screen;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::panic, clippy::unwrap_used)]
    grammar,
    "/parser/grammar.rs"
);

use std::cell::Cell;

use agentc_base::{Diagnostic, FileId, Span, TextRange};
use lalrpop_util::ParseError;

use crate::ast::{Declaration, File, ItemKind, Loc};
use crate::lexer::{Kind, Lexed, Token, lex};
use builder::Builder;

/// How deep brackets, and towers of operators such as `not not p`, may go.
pub const MAX_NESTING: usize = 256;
pub const MAX_SOURCE_BYTES: usize = 16 << 20;
/// The most names that one quantifier, loop or choice binds.
pub(crate) const MOST_BINDERS: usize = 16;
const MAX_ERRORS: usize = 100;

/// The best tree for `text`, and its mistakes in order of position.
pub fn parse(file: FileId, text: &str) -> (File, Vec<Diagnostic>) {
    if let Some(refusal) = screen::refuse(file, text) {
        return (File::default(), vec![refusal]);
    }
    let lexed = lex(text);
    let mut parser = Parser::new(file, text, &lexed);
    let mut declarations = Vec::new();
    for tokens in outline::declarations(&lexed.tokens, text) {
        let full = parser.errors.is_full();
        let declaration = parser.declaration(tokens);
        if !full || declaration.item.kind != ItemKind::Error {
            declarations.push(declaration);
        }
    }
    let comments = lexed.comments.iter().map(|comment| comment.range).collect();
    (File { declarations, comments }, parser.errors.finish())
}

/// A text that is one formula, as a `query` with an empty name.
pub fn parse_formula(file: FileId, text: &str) -> (Declaration, Vec<Diagnostic>) {
    if let Some(refusal) = screen::refuse(file, text) {
        return (parse_formula(file, "").0, vec![refusal]);
    }
    let mut lexed = lex(text);
    lexed.tokens.insert(0, Token::invent(Kind::Formula, TextRange::default()));
    let mut parser = Parser::new(file, text, &lexed);
    (parser.declaration(&lexed.tokens), parser.errors.finish())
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

struct Parser<'a> {
    input: Input<'a>,
    errors: Errors,
    /// How many more tokens recovery may read in trying repairs, which keeps the whole linear.
    fuel: Cell<usize>,
}

impl<'a> Parser<'a> {
    fn new(file: FileId, text: &'a str, lexed: &'a Lexed) -> Self {
        let input = Input { file, text, comments: &lexed.comments };
        let mut errors = Errors::default();
        screen::comments(input, &mut errors);
        Self { input, errors, fuel: Cell::new(500_000 + 4 * lexed.tokens.len()) }
    }

    fn declaration(&mut self, written: &[Token]) -> Declaration {
        let tokens = screen::tokens(self.input, written, &mut self.errors);
        let built = self.build(&tokens).or_else(|| {
            let repaired = recovery::repair(self.input, &tokens, &self.fuel, &mut self.errors)?;
            self.build(&repaired)
        });
        built.unwrap_or_else(|| {
            let mut builder = Builder::new(self.input, written);
            let loc = builder.loc(written[0].range.start, written[written.len() - 1].range.end);
            builder.finish(ItemKind::Error, loc, &mut self.errors)
        })
    }

    fn build(&mut self, tokens: &[Token]) -> Option<Declaration> {
        let mut builder = Builder::new(self.input, tokens);
        let (kind, loc) = run(&mut builder, tokens.iter().copied()).ok()?;
        Some(builder.finish(kind, loc, &mut self.errors))
    }
}

/// Where the grammar could go no further.
struct Stuck {
    /// How many tokens it took.
    taken: usize,
    /// The terminals that could have come next, as the grammar spells them.
    expected: Vec<String>,
}

fn run(
    builder: &mut Builder,
    tokens: impl Iterator<Item = Token>,
) -> Result<(ItemKind, Loc), Stuck> {
    let mut read = 0_usize;
    let stream = tokens.inspect(|_| read += 1).map(|it| (it.range.start, it, it.range.end));
    let outcome = grammar::DeclarationParser::new().parse(builder, stream);
    let all_but_last = read.saturating_sub(1);
    outcome.map_err(|error| match error {
        ParseError::UnrecognizedEof { expected, .. } => Stuck { taken: read, expected },
        ParseError::UnrecognizedToken { expected, .. } => Stuck { taken: all_but_last, expected },
        ParseError::ExtraToken { .. } | ParseError::InvalidToken { .. } => {
            Stuck { taken: all_but_last, expected: Vec::new() }
        }
    })
}

#[derive(Default)]
struct Errors(Vec<Diagnostic>);

impl Errors {
    fn add(&mut self, error: Diagnostic) {
        if !self.is_full() {
            self.0.push(error);
        }
    }

    fn is_full(&self) -> bool {
        self.0.len() >= MAX_ERRORS
    }

    fn finish(mut self) -> Vec<Diagnostic> {
        self.0.sort_by_key(|error| error.labels.first().map(|label| label.span));
        if let Some(last) = self.0.get_mut(MAX_ERRORS - 1) {
            crate::mistakes::cut_short(last, MAX_ERRORS);
        }
        self.0
    }
}
