//! A text file or a workbook, as records of trimmed cells.
//!
//! The header is the record near the top in which most cells are known names. So a title above the
//! header needs no special treatment.

use std::collections::VecDeque;
use std::io::Read;
use std::path::Path;

use agentc_base::{Diagnostic, Files};

use super::mistakes::{Mistake, first_of};
use super::text::{self, Text};
use super::workbook;

/// The header must lie within this many records of the start.
pub(super) const HEADER_RECORDS: usize = 100;
/// How far a reader may look past a record of text to tell what it is.
const RECORDS_AHEAD: usize = 4096;

/// How many different headers some cells would be.
pub(super) type Score<'a> = &'a dyn Fn(&[String]) -> usize;

#[derive(Default)]
pub(super) struct Sheet {
    path: String,
    /// The records that come next: for a workbook, all that are left.
    ahead: VecDeque<Record>,
    /// Where the rest come from.
    text: Option<Box<Text>>,
    /// Each kind of warning at its first place, with the number of its places.
    warnings: Vec<(Diagnostic, usize)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    /// From 1.
    pub line: usize,
    pub cells: Vec<String>,
    /// Whether it was written as `""`.
    pub quoted_empty: bool,
    /// The positions of the formulas whose values are not stored. Their cells are empty.
    pub uncomputed: Vec<usize>,
    /// The positions of all its formulas.
    pub formulas: Vec<usize>,
    /// Whether all its values come from merged ranges that start above it.
    pub continues: bool,
}

impl Sheet {
    /// The sheet, at the record after the header, and the header.
    pub fn open(
        files: &dyn Files,
        path: &Path,
        score: Score<'_>,
    ) -> Result<(Self, Record), Diagnostic> {
        let name = path.display().to_string();
        let unreadable = |error| Mistake::Unreadable { error }.in_file(&name);
        let (mut file, mut start) = (files.open(path).map_err(unreadable)?, Vec::new());
        file.by_ref().take(512).read_to_end(&mut start).map_err(unreadable)?;
        let mut sheet = Self { path: name.clone(), ..Self::default() };
        let mut top = if start.starts_with(b"PK\x03\x04") {
            let warn = &mut |warning: Mistake<'_>| sheet.warn(warning, 1, 0);
            let (top, body) = workbook::read(file, score, warn).map_err(|it| it.in_file(&name))?;
            sheet.ahead = body.into();
            top
        } else if start.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(Mistake::OldWorkbook.in_file(&name));
        } else {
            let (top, text) = text::open(start, file, score).map_err(unreadable)?;
            sheet.text = Some(Box::new(text));
            top
        };
        let header = top.pop().ok_or_else(|| sheet.at(Mistake::Empty, 1, 0))?;
        if header.cells.iter().any(|cell| cell.contains('\0')) {
            return Err(Mistake::NotText.in_file(&name));
        }
        for record in top.iter().filter(|record| may_be_data(record, &header)) {
            sheet.warn(Mistake::AboveHeader, record.line, 0);
        }
        if score(&header.cells) == 0 {
            top.push(header.clone());
            sheet.check_separator(top, score)?;
        }
        Ok((sheet, header))
    }

    /// Refuses a table whose header would be known if its only cell were split.
    fn check_separator(
        &mut self,
        mut records: Vec<Record>,
        score: Score<'_>,
    ) -> Result<(), Diagnostic> {
        let below = self.ahead().ok().into_iter().flatten();
        records.extend(below.take(HEADER_RECORDS).cloned());
        let others = [(' ', "spaces"), (':', "colons"), (',', "commas"), (';', "semicolons")];
        for (at, record) in records.iter().enumerate().filter(|(_, it)| it.filled() == 1) {
            for (separator, name) in others {
                let split = |record: &Record| -> Vec<String> {
                    let parts = record.cells.iter().flat_map(|cell| cell.split(separator));
                    let parts = parts.map(|part| part.trim().trim_matches('"'));
                    parts.filter(|part| !part.is_empty()).map(str::to_owned).collect()
                };
                let titles = split(record);
                let heads_a_row =
                    records.get(at + 1).is_some_and(|next| split(next).len() == titles.len());
                if score(&titles) + usize::from(heads_a_row) > 1 {
                    let error = Mistake::OtherSeparator { name, is_text: self.is_text() };
                    return Err(self.at(error, record.line, 0));
                }
            }
        }
        Ok(())
    }

    /// Whether its separator is one of those that go with decimal commas.
    pub fn allows_decimal_commas(&self) -> bool {
        self.text.as_ref().is_some_and(|text| text.separator == b';')
    }

    pub fn is_text(&self) -> bool {
        self.text.is_some()
    }

    /// Places a mistake at a line and at the position, from 0, of a column.
    pub fn at(&self, mistake: Mistake<'_>, line: usize, column: usize) -> Diagnostic {
        mistake.in_file(&self.path).outside(&self.path, line, column + 1)
    }

    pub fn warn(&mut self, mistake: Mistake<'_>, line: usize, column: usize) {
        let warning = self.at(mistake, line, column);
        match self.warnings.iter_mut().find(|(old, _)| old.message == warning.message) {
            Some((old, count)) => {
                old.advisory &= warning.advisory;
                *count += 1;
            }
            None => self.warnings.push((warning, 1)),
        }
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.warnings.iter().map(|(it, count)| it.clone().helps(first_of(*count))).collect()
    }

    /// False at the end.
    pub fn next(&mut self, record: &mut Record) -> Result<bool, Diagnostic> {
        match self.ahead.pop_front() {
            Some(next) => *record = next,
            None => return self.read(record),
        }
        Ok(true)
    }

    /// Some of the records that come next.
    pub fn ahead(&mut self) -> Result<&VecDeque<Record>, Diagnostic> {
        let mut record = Record::default();
        while self.ahead.len() < RECORDS_AHEAD && self.read(&mut record)? {
            self.ahead.push_back(std::mem::take(&mut record));
        }
        Ok(&self.ahead)
    }

    fn read(&mut self, record: &mut Record) -> Result<bool, Diagnostic> {
        let Some(text) = &mut self.text else { return Ok(false) };
        if !text.next(record).map_err(|error| Mistake::Unreadable { error }.in_file(&self.path))? {
            return Ok(false);
        }
        let (separator, width) = (text.separator as char, record.cells.len());
        for (at, cell) in
            record.cells.iter().enumerate().filter(|(_, cell)| cell.contains(['\n', '\x04']))
        {
            if cell.ends_with('\x04') {
                return Err(self.at(Mistake::UnclosedQuote, record.line, at));
            }
            if width > 2
                && cell.lines().skip(1).any(|line| line.matches(separator).count() + 1 >= width)
            {
                self.warn(Mistake::QuoteOverRows, record.line, at);
            }
        }
        Ok(true)
    }
}

impl Record {
    /// The number of cells up to the last that is not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1)
    }

    pub fn is_like_a_comment(&self) -> bool {
        self.cells.first().is_some_and(|cell| cell.starts_with('#')) && self.filled() == 1
    }

    /// Adds empty cells until there are this many.
    pub fn widen(&mut self, width: usize) {
        self.cells.resize(self.cells.len().max(width), String::new());
    }

    /// Mends `x[1,2]` and `go(1,2)`, which people type without quotes.
    pub fn rejoin_brackets(&mut self) {
        let depth = |cell: &str| {
            cell.matches(['(', '[']).count() as isize - cell.matches([')', ']']).count() as isize
        };
        let mut at = 0;
        while at < self.cells.len() {
            let mut open = 0;
            let closes = |cell: &String| {
                open += depth(cell);
                open <= 0
            };
            if let Some(more @ 1..) = self.cells[at..].iter().take(16).position(closes) {
                let joined = self.cells.drain(at..=at + more).collect::<Vec<_>>().join(",");
                self.cells.insert(at, joined);
            }
            at += 1;
        }
    }
}

/// The position of the header among the first records, with a rank to compare it by. A table with a
/// poorer header may come before the best, and must not be taken for its title.
pub(super) fn find_header(records: &[Record], score: Score<'_>) -> Option<(usize, (usize, usize))> {
    let ranks = records.iter().take(HEADER_RECORDS).map(|record| match score(&record.cells) {
        0 => (0, record.filled().min(2)),
        score => (score, record.filled()),
    });
    let ranks: Vec<_> = ranks.enumerate().filter(|(_, (_, filled))| *filled > 0).collect();
    let (best, rank) =
        ranks.iter().copied().max_by_key(|&(at, rank)| (rank, std::cmp::Reverse(at)))?;
    let heads_a_table = |pair: &&[(usize, (usize, usize))]| {
        let [(at, (known, filled)), (next, _)] = [pair[0], pair[1]];
        let has_rows = next < best || filled == rank.1;
        at < best && has_rows && (known > 1 || known == 1 && [1, rank.1].contains(&filled))
    };
    Some((ranks.windows(2).find(heads_a_table).map_or(best, |pair| pair[0].0), rank))
}

/// Above the header, a title has one cell, and anything more might be data.
fn may_be_data(record: &Record, header: &Record) -> bool {
    let margin = header.cells.iter().take_while(|cell| cell.is_empty()).count();
    let mut texts = record.cells.iter().filter(|cell| !cell.is_empty());
    (record.filled() > margin + 1 || texts.nth(1).is_some()) && !record.cells[0].starts_with('#')
}

/// Drops the space around a cell, and quotes that a space or Excel's `="007"` hid from the parser.
pub(super) fn tidy(cell: &str) -> &str {
    let cell = cell.trim_matches(|letter: char| {
        letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}' | '\x1a')
    });
    let inner = cell
        .strip_prefix('=')
        .unwrap_or(cell)
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inner.map_or(cell, str::trim)
}
