//! Text to declarations and properties.

use agentc_base::{Diagnostic, FileId, Sources, Span, TextRange};
use lalrpop_util::ParseError;
use logos::Logos;

use crate::PROPERTIES;
use crate::ast::{Item, Property};
use crate::mistakes::{Construct, Fallible, Mistake};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::panic, clippy::unwrap_used)]
    grammar
);

const WORDS: &str = "true false const int double bool formula label global module endmodule init endinit rewards endrewards";
/// Only in a property.
const PATH_WORDS: &str = "filter F G U W X C";
const OTHER_MODELS: &str = "ctmc stochastic pta pomdp popta smg csg ma lts ctmdp idtmc imdp";
const OTHER_BLOCKS: &str = "system invariant player observables observable";

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip(r"\s+|\u{feff}|//[^\n]*", allow_greedy = true))]
pub enum Token<'t> {
    #[regex("[A-Za-z_][A-Za-z_0-9]*")]
    Name(&'t str),
    #[regex(r"([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")]
    Number(&'t str),
    #[regex(r#""[^"\n]*""#, |it| it.slice().trim_matches('"'))]
    Text(&'t str),
    #[regex(r"[-()\[\]{};:,'+*/^=<>!&|?]|!=|<=|>=|=>|<=>|->|\.\.")]
    Fixed(&'t str),
}

type Placed<'t> = (u32, Token<'t>, u32);

fn span(file: FileId, start: u32, end: u32) -> Span {
    Span { file, range: TextRange { start, end } }
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

fn tokens(sources: &Sources, file: FileId) -> Fallible<Vec<Placed<'_>>> {
    let is_fixed = |word| is_among(WORDS, word) || file == PROPERTIES && is_among(PATH_WORDS, word);
    let placed = |(token, range): (Result<_, ()>, std::ops::Range<usize>)| {
        let (start, end) = (range.start as u32, range.end as u32);
        match token {
            Ok(Token::Name(word)) if is_fixed(word) => Ok((start, Token::Fixed(word), end)),
            Ok(token) => Ok((start, token, end)),
            Err(()) => Mistake::NoWord.fail(span(file, start, end)),
        }
    };
    Token::lexer(sources.get(file).map_or("", |it| &it.text)).spanned().map(placed).collect()
}

/// Reads declarations. The tokens are all of one file.
fn declarations(sources: &Sources, file: FileId, tokens: &[Placed<'_>]) -> Fallible<Vec<Item>> {
    let parsed = grammar::ItemsParser::new().parse(file, tokens.iter().copied().map(Ok));
    let (start, end, expected) = match parsed {
        Ok(items) => return Ok(items),
        Err(ParseError::User { error }) => return Err(error),
        Err(ParseError::UnrecognizedToken { token, expected }) => (token.0, token.2, expected),
        Err(ParseError::ExtraToken { token }) => (token.0, token.2, Vec::new()),
        Err(ParseError::UnrecognizedEof { location, expected }) => (location, location, expected),
        Err(ParseError::InvalidToken { location }) => (location, location, Vec::new()),
    };
    let place = span(file, start, end);
    Mistake::Unexpected { found: sources.text(place), expected }.fail(place)
}

pub fn items(sources: &Sources, file: FileId) -> Fallible<Vec<Item>> {
    let tokens = tokens(sources, file)?;
    // Another type of model has constructs of its own, which are not the cause.
    let mut begins_item = true;
    let ends =
        |word, token| matches!(token, Token::Name(it) if it.strip_prefix("end") == Some(word));
    for &(start, token, end) in &tokens {
        if begins_item && let Token::Name(word) = token {
            if is_among(OTHER_MODELS, word) {
                return Construct::ModelType(word).refuse(span(file, start, end));
            } else if is_among(OTHER_BLOCKS, word) && tokens.iter().any(|it| ends(word, it.1)) {
                return Construct::Block(word).refuse(span(file, start, end));
            }
        }
        begins_item = matches!(token, Token::Fixed(";" | "endmodule" | "endrewards" | "endinit"));
    }
    declarations(sources, file, &tokens)
}

/// The file's declarations, and its properties. One that cannot be read is left out with a warning.
pub fn properties(
    sources: &Sources,
    warnings: &mut Vec<Diagnostic>,
) -> Fallible<(Vec<Item>, Vec<Property>)> {
    let (tokens, text) =
        (tokens(sources, PROPERTIES)?, sources.get(PROPERTIES).map_or("", |it| &it.text));
    // A property needs no `;` before a new line.
    let mut depth = 0;
    let goes_on = |a: &Placed<'_>, b: &Placed<'_>| {
        depth += i32::from(matches!(a.1, Token::Fixed("(" | "[")))
            - i32::from(matches!(a.1, Token::Fixed(")" | "]")));
        let is_word_or =
            |token, fixed| !matches!(token, Token::Fixed(word) if !is_among(fixed, word));
        let is_complete = depth <= 0
            && is_word_or(a.1, ") ] true false")
            && text[a.2 as usize..b.0 as usize].contains('\n');
        !(a.1 == Token::Fixed(";")
            || is_complete && is_word_or(b.1, "filter const label formula ! ( true false"))
    };
    let (mut items, mut properties, mut count) = (Vec::new(), Vec::new(), 0);
    for sentence in tokens.chunk_by(goes_on) {
        if let Token::Fixed("const" | "formula" | "label") = sentence[0].1 {
            items.extend(declarations(sources, PROPERTIES, sentence)?);
            continue;
        }
        let (name, body) = match sentence {
            [(_, Token::Fixed(";"), _)] => continue,
            [(_, Token::Text(name), _), (_, Token::Fixed(":"), _), body @ ..] => {
                (Some(*name), body)
            }
            body => (None, body),
        };
        count += 1;
        let name = name.map_or(format!("property_{count}"), str::to_owned);
        let whole = span(PROPERTIES, sentence[0].0, sentence[sentence.len() - 1].2);
        let body = body.iter().copied().filter(|it| it.1 != Token::Fixed(";")).map(Ok);
        let parsed = match grammar::PropertyParser::new().parse(PROPERTIES, body) {
            Ok(property) => Ok(property),
            Err(ParseError::User { error }) => Err(error),
            Err(_) => Construct::Property.refuse(whole),
        };
        match parsed {
            Ok(property) => properties.push(Property { name, span: whole, ..property }),
            Err(cause) => warnings.push(Mistake::LeftOut { name: &name, cause: &cause }.at(whole)),
        }
    }
    Ok((items, properties))
}
