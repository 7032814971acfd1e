//! Text to declarations and properties.

use agentc_base::{Code, Diagnostic, FileId, Sources, Span, TextRange};
use lalrpop_util::ParseError;
use logos::Logos;

use crate::ast::{Item, Property};
use crate::{Fallible, PROPERTIES, malformed, refuse};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::panic, clippy::unwrap_used)]
    grammar
);

const WORDS: &str = "true false const int double bool formula label global module endmodule init endinit rewards endrewards";
/// Only in a property.
const PATH_WORDS: &str = "filter F G U W X C";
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
    let placed = |(token, range): (Result<_, ()>, std::ops::Range<usize>)| match (
        token,
        range.start as u32,
        range.end as u32,
    ) {
        (Ok(Token::Name(word)), start, end)
            if is_among(WORDS, word) || file == PROPERTIES && is_among(PATH_WORDS, word) =>
        {
            Ok((start, Token::Fixed(word), end))
        }
        (Ok(token), start, end) => Ok((start, token, end)),
        (Err(()), start, end) => {
            malformed("this is not a word of the PRISM language", span(file, start, end))
        }
    };
    Token::lexer(sources.get(file).map_or("", |it| &it.text)).spanned().map(placed).collect()
}

fn worded(
    sources: &Sources,
    file: FileId,
    error: ParseError<u32, Token<'_>, Box<Diagnostic>>,
) -> Box<Diagnostic> {
    let (place, expected) = match error {
        ParseError::User { error } => return error,
        ParseError::UnrecognizedToken { token: (start, _, end), expected } => {
            (span(file, start, end), expected)
        }
        ParseError::ExtraToken { token: (start, _, end) } => (span(file, start, end), Vec::new()),
        ParseError::UnrecognizedEof { location, expected } => {
            (span(file, location, location), expected)
        }
        ParseError::InvalidToken { location } => (span(file, location, location), Vec::new()),
    };
    let found = Some(sources.text(place))
        .filter(|it| !it.is_empty())
        .map_or("the end".to_owned(), |it| format!("`{it}`"));
    let expected = Vec::from_iter(
        expected.iter().map(|it| it.replace('"', "`").replace("Identifier", "a name")),
    );
    let label = if (1..=4).contains(&expected.len()) {
        format!("expected {}", agentc_base::listed(&expected, "or", 4))
    } else {
        String::new()
    };
    Diagnostic::new(Code::MalformedPrism, format!("{found} cannot stand here"))
        .label(place, label)
        .into()
}

pub fn items(sources: &Sources, file: FileId) -> Fallible<Vec<Item>> {
    let tokens = tokens(sources, file)?;
    // Another type of model has constructs of its own, which are not the cause.
    let mut begins_item = true;
    for &(start, token, end) in &tokens {
        match token {
            Token::Name(word @ ("ctmc" | "stochastic" | "pta" | "pomdp" | "popta" | "smg" | "csg" | "ma" | "lts" | "ctmdp" | "idtmc" | "imdp")) if begins_item => {
                return refuse(format!("a model of the type `{word}`"), span(file, start, end));
            }
            Token::Name(word) if begins_item && is_among(OTHER_BLOCKS, word) && tokens.iter().any(|it| matches!(it.1, Token::Name(end) if end.strip_prefix("end") == Some(word))) => {
                return refuse(format!("`{word}`"), span(file, start, end));
            }
            _ => begins_item = matches!(token, Token::Fixed(";" | "endmodule" | "endrewards" | "endinit")),
        }
    }
    grammar::ItemsParser::new()
        .parse(file, tokens.into_iter().map(Ok))
        .map_err(|error| worded(sources, file, error))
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
            items.extend(
                grammar::ItemsParser::new()
                    .parse(PROPERTIES, sentence.iter().copied().map(Ok))
                    .map_err(|it| worded(sources, PROPERTIES, it))?,
            );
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
        let (name, whole) = (
            name.map_or(format!("property_{count}"), str::to_owned),
            span(PROPERTIES, sentence[0].0, sentence[sentence.len() - 1].2),
        );
        match grammar::PropertyParser::new()
            .parse(PROPERTIES, body.iter().copied().filter(|it| it.1 != Token::Fixed(";")).map(Ok))
        {
            Ok(property) => properties.push(Property { name, span: whole, ..property }),
            Err(ParseError::User { error }) => warnings.push(left_out(&name, &error)),
            Err(_) => warnings.extend(
                refuse::<()>("a property of this form", whole)
                    .err()
                    .map(|cause| left_out(&name, &cause)),
            ),
        }
    }
    Ok((items, properties))
}

pub fn left_out(name: &str, cause: &Diagnostic) -> Diagnostic {
    let warning =
        Diagnostic::new(Code::PropertyLeftOut, format!("the property `{name}` is left out"));
    cause
        .labels
        .iter()
        .fold(warning, |warning, label| warning.label(label.span, cause.message.clone()))
}
