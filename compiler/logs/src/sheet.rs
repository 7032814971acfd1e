//! A text file or a workbook, as records of trimmed cells.
//!
//! The header is the record near the top in which most cells are known names. So a title above the
//! header needs no special treatment.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::Path;

use agentc_base::{Code, Diagnostic, Files};

use super::text::{self, Text};
use super::{Warnings, workbook};

/// The header must lie within this many records of the start.
pub(super) const HEADER_RECORDS: usize = 100;
/// How far a reader may look past a record of text to tell what it is.
const RECORDS_AHEAD: usize = 4096;

/// How many different headers some cells would be.
pub(super) type Score<'a> = &'a dyn Fn(&[String]) -> usize;

pub(super) struct Sheet {
    path: String,
    /// The records that come next: for a workbook, all that are left.
    ahead: VecDeque<Record>,
    /// Where the rest come from.
    text: Option<Box<Text>>,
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
        warnings: &mut Warnings,
    ) -> Result<(Self, Record), Diagnostic> {
        let name = path.display().to_string();
        let failed = |cause: String| unreadable(&name, &cause);
        let mut file = files.open(path).map_err(|error| failed(describe(&error)))?;
        let mut start = Vec::new();
        file.by_ref()
            .take(512)
            .read_to_end(&mut start)
            .map_err(|error| failed(describe(&error)))?;
        let (mut top, ahead, text) = if start.starts_with(b"PK\x03\x04") {
            let (top, body) = workbook::read(file, score, &name, warnings)?;
            (top, body.into(), None)
        } else if start.starts_with(b"\xd0\xcf\x11\xe0") {
            let cause = "it is an `.xls` workbook, or is protected by a password".to_owned();
            return Err(failed(cause).help("save it as `.xlsx` or CSV"));
        } else {
            let (top, text) =
                text::open(start, file, score).map_err(|error| failed(describe(&error)))?;
            (top, VecDeque::new(), Some(Box::new(text)))
        };
        let Some(header) = top.pop() else {
            return Err(
                Diagnostic::new(Code::NothingToJudge, "the file is empty").outside(name, 1, 1)
            );
        };
        if header.cells.iter().any(|cell| cell.contains('\0')) {
            return Err(failed("it is neither text nor an `.xlsx` workbook".to_owned()));
        }
        warn_of_preamble(&top, &header, &name, warnings);
        let mut sheet = Self { path: name, ahead, text };
        if score(&header.cells) == 0 {
            sheet.check_separator(top.iter().chain([&header]), score)?;
        }
        Ok((sheet, header))
    }

    /// Refuses a table whose header would be known if its only cell were split.
    fn check_separator<'r>(
        &mut self,
        top: impl Iterator<Item = &'r Record>,
        score: Score<'_>,
    ) -> Result<(), Diagnostic> {
        let mut records: Vec<Record> = top.cloned().collect();
        let below = self.ahead(&mut Warnings::default()).ok().into_iter().flatten();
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
                    let help = match self.text {
                        Some(_) => "separate them with commas, semicolons or tabs",
                        None => "give each its own column of the sheet, or save the text as CSV",
                    };
                    let error = Diagnostic::new(
                        Code::NothingToJudge,
                        format!("{name} separate the columns"),
                    );
                    return Err(self.at(error.help(help), record.line, 0));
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

    /// Places a diagnostic at a line and at the position, from 0, of a column.
    pub fn at(&self, diagnostic: Diagnostic, line: usize, column: usize) -> Diagnostic {
        diagnostic.outside(&self.path, line, column + 1)
    }

    /// False at the end.
    pub fn next(
        &mut self,
        record: &mut Record,
        warnings: &mut Warnings,
    ) -> Result<bool, Diagnostic> {
        match self.ahead.pop_front() {
            Some(next) => *record = next,
            None => return self.read(record, warnings),
        }
        Ok(true)
    }

    /// Some of the records that come next.
    pub fn ahead(&mut self, warnings: &mut Warnings) -> Result<&VecDeque<Record>, Diagnostic> {
        let mut record = Record::default();
        while self.ahead.len() < RECORDS_AHEAD && self.read(&mut record, warnings)? {
            self.ahead.push_back(std::mem::take(&mut record));
        }
        Ok(&self.ahead)
    }

    fn read(&mut self, record: &mut Record, warnings: &mut Warnings) -> Result<bool, Diagnostic> {
        let Some(text) = &mut self.text else { return Ok(false) };
        if !text.next(record).map_err(|error| unreadable(&self.path, &describe(&error)))? {
            return Ok(false);
        }
        let (separator, width) = (text.separator as char, record.cells.len());
        for (at, cell) in
            record.cells.iter().enumerate().filter(|(_, cell)| cell.contains(['\n', '\x04']))
        {
            if cell.ends_with('\x04') {
                let error = Diagnostic::new(
                    Code::RowsFormNoRuns,
                    "the quote that opens this cell is never closed",
                );
                return Err(self.at(error, record.line, at));
            }
            if width > 2
                && cell.lines().skip(1).any(|line| line.matches(separator).count() + 1 >= width)
            {
                let warning = Diagnostic::new(
                    Code::DoubtfulRow,
                    "this quoted cell runs over lines that look like rows",
                )
                .help("if they are rows, a quote is missing or astray");
                warnings.add(self.at(warning, record.line, at));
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

pub(super) fn unreadable(path: &str, cause: &str) -> Diagnostic {
    Diagnostic::new(Code::UnreadableLog, format!("cannot read `{path}`: {cause}"))
}

fn describe(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase()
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

/// A title has one cell, and anything more might be data.
fn warn_of_preamble(skipped: &[Record], header: &Record, path: &str, warnings: &mut Warnings) {
    let margin = header.cells.iter().take_while(|cell| cell.is_empty()).count();
    let has_data = |record: &&Record| {
        let mut texts = record.cells.iter().filter(|cell| !cell.is_empty());
        (record.filled() > margin + 1 || texts.nth(1).is_some())
            && !record.cells[0].starts_with('#')
    };
    for record in skipped.iter().filter(has_data) {
        let warning =
            Diagnostic::new(Code::DoubtfulRow, "this row stands above the header, and is not read")
                .help("if it holds data, move it below the header");
        warnings.add(warning.outside(path, record.line, 1));
    }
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
