//! Small pieces of HTML.

use maud::{Markup, html};

use crate::style::{Grid, Phrase, Tone, counted};

/// Turns what stands between backquotes into code.
pub fn prose(text: &str) -> Markup {
    html! {
        @for (at, piece) in text.split('`').enumerate() {
            @if at % 2 == 0 { (piece) } @else { code { (piece) } }
        }
    }
}

pub fn list(items: impl IntoIterator<Item = Markup>) -> Markup {
    let mut items = items.into_iter().peekable();
    html! { @if items.peek().is_some() { ul { @for item in items { "\n" li { (item) } } } } }
}

pub fn folded(title: &str, content: Markup) -> Markup {
    html! { details { summary { (title) } (content) } }
}

/// Exhibits after the first few are folded away, and those after many more are left out.
const OPEN_EXHIBITS: usize = 4;
const MOST_EXHIBITS: usize = 64;

/// Runs or charts, each under its title. `noun` is what one of them is.
pub fn exhibits<T>(
    mut items: impl Iterator<Item = (String, T)>,
    noun: &str,
    draw: impl Fn(T) -> Markup,
) -> Markup {
    html! {
        @for (number, (title, item)) in items.by_ref().take(MOST_EXHIBITS).enumerate() {
            @if number < OPEN_EXHIBITS { h4 { (title) } (draw(item)) }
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
        Tone::Doubtful => ("doubtful", "?"),
        Tone::Normal | Tone::Strong | Tone::Faint => return html! { (text) },
    };
    html! { span.verdict.(class) { span aria-hidden="true" { (sign) } " " (text) } }
}

const MOST_ROWS: usize = 1000;

pub fn table(grid: &Grid) -> Markup {
    let rows = html! {
        @for (number, row) in grid.rows.iter().take(MOST_ROWS + 1).enumerate() {
            tr {
                @for (column, cell) in row.iter().enumerate() {
                    @if cell.1.is_empty() { td {} }
                    @else if number == 0 { th scope="col" { (badge(cell)) } }
                    @else if column < grid.keys { th scope="row" { (badge(cell)) } }
                    @else { td { (badge(cell)) } }
                }
            }
        }
    };
    html! {
        (scrolling(html! { table.grid { (rows) } }))
        @if grid.rows.len() > MOST_ROWS + 1 {
            p.aside { "These are the first " (MOST_ROWS) " rows; the JSON report has all." }
        }
    }
}

/// Lets what is too wide scroll on its own, by keyboard too.
pub fn scrolling(content: Markup) -> Markup {
    html! { div.scroll tabindex="0" { (content) } }
}
