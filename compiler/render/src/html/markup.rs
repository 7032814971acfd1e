//! Small pieces of HTML. A parameter named `text` is escaped here; any other string is markup already.

use crate::report::Table;
use crate::style::{Cell, Tone, counted, escape_markup};

pub fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", escape_markup(text))
}

pub fn paragraph(text: &str) -> String {
    element("p", text) + "\n"
}

pub fn aside(text: &str) -> String {
    format!("<p class=\"aside\">{}</p>\n", escape_markup(text))
}

/// Turns what stands between backquotes into code.
pub fn prose(text: &str) -> String {
    let piece = |(at, text): (usize, &str)| match at % 2 {
        0 => escape_markup(text),
        _ => element("code", text),
    };
    text.split('`').enumerate().map(piece).collect()
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let items: String = items.into_iter().map(|item| format!("<li>{item}</li>\n")).collect();
    if items.is_empty() { items } else { format!("<ul>\n{items}</ul>\n") }
}

pub fn folded(text: &str, content: &str) -> String {
    format!("<details>{}\n{content}</details>\n", element("summary", text))
}

/// Exhibits after the first few are folded away, and those after many more are left out.
const OPEN_EXHIBITS: usize = 4;
const MOST_EXHIBITS: usize = 64;

/// Runs or charts, each under its title. `noun` is what one of them is.
pub fn exhibits<T>(
    mut items: impl Iterator<Item = (String, T)>,
    noun: &str,
    draw: impl Fn(T) -> String,
) -> String {
    let mut html = String::new();
    for (number, (title, item)) in items.by_ref().take(MOST_EXHIBITS).enumerate() {
        html += &match number {
            ..OPEN_EXHIBITS => element("h4", &title) + &draw(item),
            _ => folded(&title, &draw(item)),
        };
    }
    if let rest @ 1.. = items.count() {
        html += &aside(&format!("The JSON report has {}.", counted(rest, &format!("more {noun}"))));
    }
    html
}

/// A verdict has a sign and a word as well as a colour.
pub fn badge((tone, text): &Cell) -> String {
    let (class, sign) = match tone {
        Tone::Good => ("good", "✓"),
        Tone::Bad => ("bad", "✗"),
        Tone::Doubtful => ("doubtful", "?"),
        Tone::Normal | Tone::Strong | Tone::Faint => return escape_markup(text),
    };
    let text = escape_markup(text);
    format!(
        "<span class=\"verdict {class}\"><span aria-hidden=\"true\">{sign}</span> {text}</span>"
    )
}

const MOST_ROWS: usize = 1000;

/// A table of plain words, whose first row and first column are headings.
pub fn plain_table<const N: usize>(
    top: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let rows = [top.map(str::to_owned)].into_iter().chain(rows);
    let rows = rows.map(|row| row.map(|text| (Tone::Normal, text)).into()).collect();
    table(&Table { keys: 1, rows })
}

pub fn table(table: &Table) -> String {
    let mut rows = String::new();
    for (number, row) in table.rows.iter().take(MOST_ROWS + 1).enumerate() {
        let cells = row.iter().enumerate().map(|(column, cell)| match (number, badge(cell)) {
            (_, content) if content.is_empty() => "<td></td>".to_owned(),
            (0, content) => format!("<th scope=\"col\">{content}</th>"),
            (_, content) if column < table.keys => format!("<th scope=\"row\">{content}</th>"),
            (_, content) => format!("<td>{content}</td>"),
        });
        rows += &format!("<tr>{}</tr>\n", cells.collect::<String>());
    }
    let mut html = scrolling(&format!("<table class=\"grid\">\n{rows}</table>"));
    if table.rows.len() > MOST_ROWS + 1 {
        html += &aside(&format!("These are the first {MOST_ROWS} rows; the JSON report has all."));
    }
    html
}

/// Lets what is too wide scroll on its own, by keyboard too.
pub fn scrolling(content: &str) -> String {
    format!("<div class=\"scroll\" tabindex=\"0\">{content}</div>\n")
}
