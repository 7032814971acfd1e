//! Text to tokens.

use agentc_base::TextRange;
use logos::Logos;

/// The tokens of a text, with its comments apart.
pub(crate) struct Lexed {
    pub tokens: Vec<Token>,
    pub comments: Vec<Token>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub kind: Kind,
    pub range: TextRange,
    /// No other token, comments aside, comes before it on its line.
    pub starts_line: bool,
    /// Supplied by error recovery, so it has no text.
    pub invented: bool,
}

impl Token {
    pub fn invent(kind: Kind, range: TextRange) -> Self {
        Self { kind, range, starts_line: false, invented: true }
    }

    pub fn text(self, source: &str) -> &str {
        if self.invented { "" } else { self.range.of(source) }
    }
}

pub(crate) fn lex(text: &str) -> Lexed {
    let mut lexed = Lexed { tokens: Vec::new(), comments: Vec::new() };
    let mut last_end = None;
    for (kind, span) in Kind::lexer(text).spanned() {
        let kind = kind.unwrap_or(Kind::Unknown);
        let starts_line = last_end.is_none_or(|end| text[end..span.start].contains('\n'));
        let range = TextRange { start: span.start as u32, end: span.end as u32 };
        let is_comment = matches!(
            kind,
            Kind::Comment | Kind::DocComment | Kind::HashComment | Kind::UnclosedComment
        );
        let token = Token { kind, range, starts_line, invented: false };
        if is_comment {
            lexed.comments.push(token);
            let ends_line = starts_line || text[span.clone()].contains('\n');
            last_end = (!ends_line).then_some(span.end);
        } else {
            lexed.tokens.push(token);
            last_end = Some(span.end);
        }
    }
    crate::keywords::mark(&mut lexed.tokens, text);
    lexed
}

/// Whether the whole of `word` can be the name of something.
pub fn is_name(word: &str) -> bool {
    only_token(word) == Some(Kind::Name)
}

/// Whether `word` is one of the few keywords that cannot be names.
pub fn is_reserved(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && only_token(word).is_some_and(|kind| kind != Kind::Name)
}

/// The kind of a text that is one token, outside any context.
pub(crate) fn only_token(text: &str) -> Option<Kind> {
    let (kind, span) = Kind::lexer(text).spanned().next()?;
    kind.ok().filter(|_| span.len() == text.len())
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{feff}]+")]
pub(crate) enum Kind {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Name,
    #[regex("[0-9]+")]
    Integer,
    #[regex(r"[0-9]+\.[0-9]+")]
    Decimal,
    #[regex(r"[0-9]+(\.[0-9]+)?([a-zA-Z_][a-zA-Z0-9_]*|[eE][-+][0-9]+)")]
    #[regex(r"\.[0-9]+")]
    BadNumber,
    #[token("\"", text_literal)]
    Text,
    UnclosedText,
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    #[token("#", hash_comment)]
    Comment,
    DocComment,
    /// A comment as other languages write it.
    HashComment,
    UnclosedComment,
    /// Also the operators of other languages, so that each is one mistake.
    #[regex(r"&&|\|\||<=>|<==>|==>|-->|===|!==|=/=|<>|=<|[-+*/]=|\+\+|\.\.[.=]|::")]
    Unknown,

    #[token("AG")]
    Ag,
    #[token("AF")]
    Af,
    #[token("AX")]
    Ax,
    #[token("EG")]
    Eg,
    #[token("EF")]
    Ef,
    #[token("EX")]
    Ex,
    #[token("and")]
    And,
    #[token("or")]
    Or,
    #[token("not")]
    Not,
    #[token("div")]
    Div,
    #[token("mod")]
    Mod,
    #[token("in")]
    In,
    #[token("since")]
    Since,
    #[token("until")]
    Until,
    #[token("unless")]
    Unless,
    #[token("when")]
    When,
    #[token("where")]
    Where,
    #[token("do")]
    Do,
    #[token("if")]
    If,
    #[token("else")]
    Else,
    #[token("any")]
    Any,
    #[token("true")]
    True,
    #[token("false")]
    False,
    #[token("(")]
    LeftParen,
    #[token(")")]
    RightParen,
    #[token("[")]
    LeftBracket,
    #[token("]")]
    RightBracket,
    #[token("{")]
    LeftBrace,
    #[token("}")]
    RightBrace,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token(".")]
    Dot,
    #[token("..")]
    Range,
    #[token(":=")]
    Assign,
    #[token("=")]
    Define,
    #[token("=>")]
    Arm,
    #[token("->")]
    Implies,
    #[token("<->")]
    Iff,
    #[token("==")]
    Equal,
    #[token("!=")]
    NotEqual,
    #[token("<")]
    Less,
    #[token("<=")]
    LessOrEqual,
    #[token(">")]
    Greater,
    #[token(">=")]
    GreaterOrEqual,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("@")]
    At,
    #[token("|")]
    Bar,
    #[token("?")]
    Question,
    /// A `[` that begins the cells of a table or an array, and so no modality.
    ListBracket,

    // These are lexed as names, and marked where they act as keywords.
    Import,
    Const,
    Type,
    Param,
    Def,
    Procedure,
    World,
    Fairness,
    Agent,
    Interleaved,
    Fair,
    Urgent,
    Check,
    Reach,
    Query,
    Intention,
    Judgement,
    Log,
    Var,
    Init,
    Event,
    Every,
    Tick,
    Sees,
    Unreliably,
    Noisily,
    Action,
    Believes,
    Intends,
    Behaviour,
    After,
    From,
    Program,
    Request,
    Suspend,
    Cancel,
    Plan,
    Let,
    For,
    Maybe,
    Choose,
    Random,
    Achieve,
    Test,
    Await,
    Parallel,
    Forall,
    Exists,
    Count,
    Sum,
    Min,
    Max,
    Record,
    Message,
    Refute,
    Inbox,
    On,
    Schedule,
    Send,
    To,
    /// `request` as a statement.
    Requests,
    While,
    Atomic,
    Measure,
    By,
    Experiment,
    As,

    /// Stands for text that error recovery passed over.
    Skipped,
    /// Put before a text that is one formula.
    Formula,
}

impl Kind {
    pub fn closer(self) -> Option<Self> {
        match self {
            Self::LeftParen => Some(Self::RightParen),
            Self::LeftBracket | Self::ListBracket => Some(Self::RightBracket),
            Self::LeftBrace => Some(Self::RightBrace),
            _ => None,
        }
    }

    pub fn opens(self) -> bool {
        self.closer().is_some()
    }

    pub fn closes(self) -> bool {
        matches!(self, Self::RightParen | Self::RightBracket | Self::RightBrace)
    }

    pub fn compares(self) -> bool {
        use Kind::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }
}

fn rest_of_line<'a>(lexer: &logos::Lexer<'a, Kind>) -> &'a str {
    let rest = lexer.remainder();
    &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())]
}

fn line_comment(lexer: &mut logos::Lexer<Kind>) -> Kind {
    let rest = rest_of_line(lexer);
    lexer.bump(rest.len());
    if rest.starts_with('/') && !rest.starts_with("//") { Kind::DocComment } else { Kind::Comment }
}

fn hash_comment(lexer: &mut logos::Lexer<Kind>) -> Kind {
    lexer.bump(rest_of_line(lexer).len());
    Kind::HashComment
}

fn block_comment(lexer: &mut logos::Lexer<Kind>) -> Kind {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    if end.is_some() { Kind::Comment } else { Kind::UnclosedComment }
}

fn text_literal(lexer: &mut logos::Lexer<Kind>) -> Kind {
    let mut escaped = false;
    for (at, byte) in lexer.remainder().bytes().enumerate() {
        match byte {
            b'\n' | b'\r' => break,
            b'"' if !escaped => {
                lexer.bump(at + 1);
                return Kind::Text;
            }
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    lexer.bump(rest_of_line(lexer).len());
    Kind::UnclosedText
}

/// The value of a string literal. Only `\"` and `\\` are escapes, so a Windows path keeps its
/// backslashes.
pub(crate) fn unquote(literal: &str) -> String {
    let mut value = String::new();
    let mut rest = literal.chars().skip(1).peekable();
    while let Some(next) = rest.next() {
        match next {
            '"' => break,
            '\\' => value.push(rest.next_if(|c| matches!(c, '"' | '\\')).unwrap_or('\\')),
            _ => value.push(next),
        }
    }
    value
}
