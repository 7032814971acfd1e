//! Small pieces of HTML.

use maud::{Markup, html};
use unicode_width::UnicodeWidthStr;

use crate::style::{Phrase, Tone, counted};

/// Turns what stands between backquotes into code. One without a partner stays as it is.
pub fn prose(text: &str) -> Markup {
    let pieces: Vec<_> = text.split('`').collect();
    html! {
        @for (at, piece) in pieces.iter().enumerate() {
            @if at % 2 == 0 { (piece) }
            @else if at + 1 < pieces.len() { code { (piece) } }
            @else { "`" (piece) }
        }
    }
}

/// A paragraph keeps its line breaks only if some line is indented or starts an item of a list.
pub fn comment(text: &str) -> Markup {
    let is_laid_out = |text: &str| text.lines().any(|it| it.starts_with([' ', '-', '*']));
    html! {
        @for text in text.split("\n\n").map(|it| it.trim_matches('\n')).filter(|it| !it.is_empty()) {
            p.lines[is_laid_out(text)] { (prose(text)) }
        }
    }
}

/// How many letters wide a column must be for this text: its words stay whole, and up to `unbroken`
/// letters stay on one line.
pub fn least_width(text: &str, unbroken: usize) -> usize {
    text.split(' ').map(|word| word.width()).fold(text.width().min(unbroken), usize::max)
}

pub fn list(items: impl IntoIterator<Item = Markup>) -> Markup {
    let mut items = items.into_iter().peekable();
    html! { @if items.peek().is_some() { ul { @for item in items { "\n" li { (item) } } } } }
}

pub fn folded(title: &str, content: Markup) -> Markup {
    html! { details { summary { (prose(title)) } (content) } }
}

/// Exhibits after the first few are folded away, and those after many more are left out.
const OPEN_EXHIBITS: usize = 4;
pub const MOST_EXHIBITS: usize = 64;

/// Runs or charts, each under its title. `noun` is what one of them is.
pub fn exhibits<T>(
    mut items: impl Iterator<Item = (String, T)>,
    noun: &str,
    draw: impl Fn(T) -> Markup,
) -> Markup {
    html! {
        @for (number, (title, item)) in items.by_ref().take(MOST_EXHIBITS).enumerate() {
            @if number < OPEN_EXHIBITS { h4 { (prose(&title)) } (draw(item)) }
            @else { (folded(&title, draw(item))) }
        }
        @if let rest @ 1.. = items.count() {
            p.aside { "The JSON report has " (counted(rest, &format!("more {noun}"))) "." }
        }
    }
}

/// A verdict has a sign and a word as well as a colour.
pub fn badge((tone, text): &Phrase) -> Markup {
    let (class, sign) = match tone {
        Tone::Good => ("good", "✓"),
        Tone::Bad => ("bad", "✗"),
        Tone::Negative => ("negative", "○"),
        Tone::Doubtful => ("doubtful", "?"),
        Tone::Normal | Tone::Strong | Tone::Faint => return prose(text),
    };
    html! { span.verdict.(class) { span aria-hidden="true" { (sign) } "\u{a0}" (prose(text)) } }
}

/// Text with a path in it, whose line may end after any slash.
pub fn with_path(text: &str) -> Markup {
    html! { @for (at, part) in text.split_inclusive('/').enumerate() { @if at > 0 { wbr; } (part) } }
}
