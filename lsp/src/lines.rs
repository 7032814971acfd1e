//! Byte offsets to the protocol's positions, and back.

use std::sync::Arc;

use agentc_base::TextRange;
use lsp_types::{Position, Range};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

pub(crate) struct Lines {
    pub text: Arc<str>,
    starts: Vec<u32>,
    /// The end of each character that has more bytes than code units, in bytes and in units. With
    /// these no conversion walks along a line, which may be the whole file.
    wide: Vec<(u32, u32)>,
}

impl Lines {
    pub fn new(text: Arc<str>, encoding: Encoding) -> Self {
        let after = |(at, _): (usize, &str)| at as u32 + 1;
        let mut starts = vec![0];
        starts.extend(text.match_indices('\n').map(after));
        let returns = text.match_indices('\r').filter(|(at, _)| !text[at + 1..].starts_with('\n'));
        starts.extend(returns.map(after));
        starts.sort_unstable();
        let (mut wide, mut surplus) = (Vec::new(), 0);
        if encoding == Encoding::Utf16 && !text.is_ascii() {
            for (at, letter) in text.char_indices().filter(|(_, letter)| !letter.is_ascii()) {
                surplus += letter.len_utf8() - letter.len_utf16();
                let end = at + letter.len_utf8();
                wide.push((end as u32, (end - surplus) as u32));
            }
        }
        Self { text, starts, wide }
    }

    fn units(&self, offset: u32) -> u32 {
        let last = self.wide[..self.wide.partition_point(|&(end, _)| end <= offset)].last();
        last.map_or(offset, |(bytes, units)| offset - bytes + units)
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize) as u32;
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, self.units(offset) - self.units(self.starts[line]))
    }

    pub fn range(&self, range: TextRange) -> Range {
        Range::new(self.position(range.start), self.position(range.end))
    }

    /// A position past the end of its line or of the text means that end, and one inside a
    /// character means its start.
    pub fn offset(&self, position: Position) -> u32 {
        let line = self.line(position.line);
        let units = self.units(line.start).saturating_add(position.character);
        let last = self.wide[..self.wide.partition_point(|&(_, end)| end <= units)].last();
        let offset = last.map_or(units, |&(bytes, end)| (units - end).saturating_add(bytes));
        self.text.floor_char_boundary(offset.min(line.end) as usize) as u32
    }

    /// Without its line break.
    pub fn line(&self, number: u32) -> TextRange {
        let start_of =
            |line: usize| self.starts.get(line).copied().unwrap_or(self.text.len() as u32);
        let start = start_of(number as usize);
        let whole = TextRange { start, end: start_of(number as usize + 1) }.of(&self.text);
        TextRange { start, end: start + whole.trim_end_matches(['\r', '\n']).len() as u32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_agrees_with_counting() {
        let text = "a🐭é\r\n\n鼠x\ry🐭";
        for encoding in [Encoding::Utf8, Encoding::Utf16] {
            let lines = Lines::new(text.into(), encoding);
            let mut expected = Position::default();
            for (at, letter) in text.char_indices().chain([(text.len(), ' ')]) {
                if letter == '\n' && text[..at].ends_with('\r') {
                    continue;
                }
                assert_eq!(lines.position(at as u32), expected);
                assert_eq!(lines.offset(expected), at as u32);
                match (letter, encoding) {
                    ('\r' | '\n', _) => expected = Position::new(expected.line + 1, 0),
                    (_, Encoding::Utf8) => expected.character += letter.len_utf8() as u32,
                    (_, Encoding::Utf16) => expected.character += letter.len_utf16() as u32,
                }
            }
        }
    }

    #[test]
    fn stray_positions_are_brought_into_the_text() {
        let lines = Lines::new("a🐭\r\nb".into(), Encoding::Utf16);
        assert_eq!(lines.offset(Position::new(0, 2)), 1);
        assert_eq!(lines.offset(Position::new(0, u32::MAX)), 5);
        assert_eq!(lines.offset(Position::new(u32::MAX, 0)), 8);
    }
}
