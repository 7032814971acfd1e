//! The mistakes that need no repair of the tokens, as facts, and the words for each.

use std::borrow::Cow;

use agentc_base::{Diagnostic, Span, diagnostics};

use crate::parser::{MAX_NESTING, MAX_SOURCE_BYTES, MOST_BINDERS};

diagnostics! {
    pub(crate) enum Mistake<'a>: fn at(span: Span) -> Diagnostic;
    TooLarge => NotASourceFile("this file is over the limit of {MOST_MIB} MiB for a source file")
        .label("").help("split it, and `import` the parts");
    TooLargeFormatted =>
        NotASourceFile("formatted, this file would be over the limit of {MOST_MIB} MiB")
        .label("").help("split it, and `import` the parts");
    ZeroByte => NotASourceFile("this is not a text file").label("a zero byte")
        .help("save the specification as UTF-8 text");
    OpenComment => NeverClosed("this comment is never closed").label("it starts here")
        .help("end it with `*/`");
    OpenText => NeverClosed("this string is never closed").label("no closing `\"` on this line")
        .help("end it with `\"`; a string cannot span lines");
    HashComment => OtherSpelling("a comment starts with `//`, not `#`").label("write `//` here")
        .help("replace `#` with `//`").fix("Replace with `//`", span, "//");
    BarePoint { text: &'a str, meant: String } =>
        MalformedNumber("`{}` is not a number", shorten(text))
        .label("a decimal has digits on both sides of its point").help("write `{}`", shorten(&meant))
        .fix(format!("Replace with `{}`", shorten(&meant)), span, meant);
    Separators { text: &'a str, meant: String } =>
        MalformedNumber("`{}` is not a number", shorten(text))
        .label("a number has no separators").help("write `{}`", shorten(&meant))
        .fix(format!("Replace with `{}`", shorten(&meant)), span, meant);
    NotANumber { text: &'a str } => MalformedNumber("`{}` is not a number", shorten(text))
        .label("only digits and one point may stand here")
        .help("write a number in full, such as `1000` or `0.001`; a name starts with a letter");
    DeepBrackets => NestedTooDeeply("brackets and blocks are nested more than {MAX_NESTING} deep")
        .label("the limit on nesting is passed here").help(FLATTEN);
    DeepOperators => NestedTooDeeply("operators are nested more than {MAX_NESTING} deep")
        .label("the limit on nesting is passed here").help(FLATTEN);
    TooManyBinders => NestedTooDeeply("more than {MOST_BINDERS} names are bound at once")
        .label("one too many").help("nest two quantifiers or loops");
    Untyped { name: &'a str } => MissingText("the parameter `{name}` has no type")
        .label("expected `:` and a type after this")
        .help("write `{name}: int`, for example; only `self` has no type");
    NotAPhase { word: &'a str } => NotAPhase("`{word}` is not a phase")
        .label("expected `act`, `obs`, `inf` or `any`")
        .help("a modality steps through phases, as in `[act; obs; inf] p`");
    MisspeltPhase { word: &'a str, meant: &'a str } => NotAPhase("`{word}` is not a phase")
        .label("expected `act`, `obs`, `inf` or `any`").help("did you mean `{meant}`?")
        .fix(format!("Replace with `{meant}`"), span, meant);
    AtNeedsBrackets { before: &'a str, operand: &'a str, after: &'a str } =>
        AtNeedsBrackets("`@` binds more tightly than arithmetic and comparisons")
        .label("this needs brackets").help("write `{before}({operand}){after}`")
        .fix("Add brackets", span, format!("({operand})"));
    ChainedComparisons { joined: String } => ChainedOperators("comparisons cannot be chained")
        .label("more than one comparison")
        .help("join them with `and`: `{}`",
              if joined.len() <= 80 { &joined } else { "a < b and b < c" })
        .fix("Join the comparisons with `and`", span, joined);
}

const MOST_MIB: usize = MAX_SOURCE_BYTES >> 20;
const FLATTEN: &str = "simplify this, or write it as a flat chain such as `a and b and c`";

/// Tells, on the last error of a file, that there may be more.
pub(crate) fn cut_short(last: &mut Diagnostic, most: usize) {
    last.help.push(format!("only {most} syntax errors are reported for one file"));
}

/// The start of a token's text, for a message.
pub(crate) fn shorten(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(40) {
        Some((end, _)) => Cow::Owned(format!("{}...", &text[..end])),
        None => Cow::Borrowed(text),
    }
}
