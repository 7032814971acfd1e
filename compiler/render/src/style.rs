//! Colour, columns and small words for text on a terminal.

use std::borrow::Cow;
use std::fmt::Display;

use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Coloured,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Normal,
    Strong,
    Faint,
    /// It fails the command.
    Bad,
    /// An answer of no, which fails nothing.
    Negative,
    Good,
    Doubtful,
}

impl Tone {
    /// Its ANSI graphic rendition.
    fn code(self) -> u8 {
        match self {
            Tone::Normal => 0,
            Tone::Strong => 1,
            Tone::Faint => 2,
            Tone::Bad | Tone::Negative => 31,
            Tone::Good => 32,
            Tone::Doubtful => 33,
        }
    }
}

/// A few words, such as a verdict, and how they should strike the reader.
pub type Phrase = (Tone, String);

/// The first row, and the first `keys` columns, are headings.
pub(crate) struct Grid {
    pub keys: usize,
    pub rows: Vec<Vec<Phrase>>,
}

impl Grid {
    /// With one column of headings.
    pub fn new<'t>(
        top: impl IntoIterator<Item = &'t str>,
        rows: impl IntoIterator<Item = Vec<Phrase>>,
    ) -> Self {
        let top = top.into_iter().map(|it| (Tone::Strong, it.to_owned())).collect();
        Grid { keys: 1, rows: [top].into_iter().chain(rows).collect() }
    }

    /// The same without tones.
    pub fn plain<'t, R: IntoIterator<Item = String>>(
        top: impl IntoIterator<Item = &'t str>,
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        let plain = |row: R| row.into_iter().map(|it| (Tone::Normal, it)).collect();
        Grid::new(top, rows.into_iter().map(plain))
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
            format!("\x1b[{}m{text}\x1b[0m", tone.code())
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

/// The first and the last `kept` lines, and between them how many are left out.
pub(crate) fn abridged(lines: &[&str], kept: usize, advice: &str) -> String {
    let gap = format!("-- {} lines are left out{advice} --", lines.len() - 2 * kept);
    [&lines[..kept], &[&gap], &lines[lines.len() - kept..]].concat().join("\n")
}

/// `1 file`, `2 files`.
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}
