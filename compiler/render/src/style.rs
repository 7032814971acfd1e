//! Colour, columns and small words for text on a terminal.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Coloured,
}

/// The values are ANSI graphic renditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Normal = 0,
    Strong = 1,
    Faint = 2,
    Bad = 31,
    Good = 32,
    Doubtful = 33,
}

pub type Cell = (Tone, String);

impl Style {
    pub fn paint(self, tone: Tone, text: &str) -> String {
        let text = printable(text);
        if self == Style::Plain || tone == Tone::Normal || text.is_empty() {
            text.into_owned()
        } else {
            format!("\x1b[{}m{text}\x1b[0m", tone as u8)
        }
    }

    /// One line for each row, with the columns aligned.
    pub fn columns(self, rows: &[Vec<Cell>]) -> Vec<String> {
        let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for (column, (_, text)) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            widths[column] = widths[column].max(text.width());
        }
        let line = |row: &Vec<Cell>| {
            let padded = row.iter().zip(&widths).map(|((tone, text), width)| {
                self.paint(*tone, text) + &" ".repeat(width - text.width() + 2)
            });
            padded.collect::<String>().trim_end().to_owned()
        };
        rows.iter().map(line).collect()
    }
}

/// Replaces control characters, which a terminal would obey and XML forbids.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unfit =
        |c: char| (c.is_control() && c != '\n' && c != '\t') || c == '\u{fffe}' || c == '\u{ffff}';
    if text.contains(unfit) { text.replace(unfit, "\u{fffd}").into() } else { text.into() }
}

/// Indents each line that is not empty, and ends it.
pub fn indent(text: &str, spaces: usize) -> String {
    let margin = " ".repeat(spaces);
    let line = |line: &str| if line.is_empty() { "\n".into() } else { format!("{margin}{line}\n") };
    text.lines().map(line).collect()
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// For the content of an XML or HTML element, or the value of a quoted attribute.
pub fn escape_markup(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace('\'', "&#39;")
}
