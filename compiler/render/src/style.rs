//! Colour, columns and small words for text on a terminal.

use std::borrow::Cow;
use std::fmt::Display;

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

/// A few words, such as a verdict, and how they should strike the reader.
pub type Phrase = (Tone, String);

/// The first row, and the first `keys` columns, are headings.
pub(crate) struct Grid {
    pub keys: usize,
    pub rows: Vec<Vec<Phrase>>,
}

impl Grid {
    /// With one column of headings, and no tones.
    pub fn plain<R: Into<Vec<String>>>(top: &[&str], rows: impl IntoIterator<Item = R>) -> Self {
        let top = top.iter().map(|&it| it.to_owned()).collect();
        let plain = |row: Vec<String>| row.into_iter().map(|it| (Tone::Normal, it)).collect();
        Grid {
            keys: 1,
            rows: [top].into_iter().chain(rows.into_iter().map(R::into)).map(plain).collect(),
        }
    }

    pub fn text(&self) -> String {
        Style::Plain.columns(&self.rows).join("\n")
    }
}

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
    pub fn columns(self, rows: &[Vec<Phrase>]) -> Vec<String> {
        let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for (column, (_, text)) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            widths[column] = widths[column].max(text.width());
        }
        let line = |row: &Vec<Phrase>| {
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
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}
