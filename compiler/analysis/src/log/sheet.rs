//! From the bytes of a CSV, TSV or `.xlsx` file to records of trimmed cells.
//!
//! The header is the record near the top in which most cells are known names, and the separator is
//! the one that gives such a record. So a title above the header needs no special treatment.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use agentc_syntax::Diagnostic;
use calamine::{DataRef, Reader, Xlsx, XlsxError};
use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::Warnings;
use crate::{Files, Readable};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The header must lie within this many records and bytes of the start.
const HEADER_RECORDS: usize = 100;
const HEADER_BYTES: u64 = 1 << 20;
/// Follows the text. A record that swallows it has a quote that is never closed.
const END: &[u8] = b"\n\x04\n";

type Score<'a> = &'a dyn Fn(&[String]) -> usize;

pub(super) struct Sheet {
    path: String,
    source: Source,
}

enum Source {
    Text(Box<Text>),
    Workbook(std::vec::IntoIter<Record>),
}

struct Text {
    reader: csv::Reader<Box<dyn Read + Send>>,
    separator: u8,
    bytes: csv::ByteRecord,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    /// From 1.
    pub line: usize,
    pub cells: Vec<String>,
    /// Whether it was written as `""`.
    pub quoted_empty: bool,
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
        let (source, mut top) = if start.starts_with(b"PK\x03\x04") {
            let sheets = workbook(file)
                .map_err(|error| failed(format!("it is not a sound `.xlsx` workbook ({error})")))?;
            best_sheet(sheets, score, &name, warnings)
        } else if start.starts_with(b"\xd0\xcf\x11\xe0") {
            let cause = "it is an `.xls` workbook, or is protected by a password".to_owned();
            return Err(failed(cause).help("save it as `.xlsx` or CSV"));
        } else {
            text(start, file, score).map_err(|error| failed(describe(&error)))?
        };
        let Some(header) = top.pop() else {
            return Err(Diagnostic::error("E401", "the file is empty").outside(name, 1, 1));
        };
        if header.cells.iter().any(|cell| cell.contains('\0')) {
            return Err(failed("it is neither text nor an `.xlsx` workbook".to_owned()));
        }
        warn_of_preamble(&top, &name, warnings);
        Ok((Self { path: name, source }, header))
    }

    pub fn is_text(&self) -> bool {
        matches!(self.source, Source::Text(_))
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
        let text = match &mut self.source {
            Source::Workbook(records) => {
                return Ok(records.next().map(|next| *record = next).is_some());
            }
            Source::Text(text) => text,
        };
        if !text.next(record).map_err(|error| unreadable(&self.path, &describe(&error)))? {
            return Ok(false);
        }
        let (separator, width) = (text.separator as char, record.cells.len());
        for (at, cell) in
            record.cells.iter().enumerate().filter(|(_, cell)| cell.contains(['\n', '\x04']))
        {
            if cell.ends_with('\x04') {
                let error =
                    Diagnostic::error("E404", "the quote that opens this cell is never closed");
                return Err(self.at(error, record.line, at));
            }
            if width > 2
                && cell.lines().skip(1).any(|line| line.matches(separator).count() + 1 >= width)
            {
                let warning = Diagnostic::warning(
                    "W401",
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

fn unreadable(path: &str, cause: &str) -> Diagnostic {
    Diagnostic::error("E400", format!("cannot read `{path}`: {cause}"))
}

fn describe(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase()
}

/// The position of the header among the first records, with a rank to compare it by. A table with a
/// poorer header may come before the best, and must not be taken for its title.
fn find_header(records: &[Record], score: Score<'_>) -> Option<(usize, (usize, usize))> {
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
fn warn_of_preamble(skipped: &[Record], path: &str, warnings: &mut Warnings) {
    for record in
        skipped.iter().filter(|record| record.filled() > 1 && !record.cells[0].starts_with('#'))
    {
        let warning =
            Diagnostic::warning("W401", "this row stands above the header, and is not read")
                .help("if it holds data, move it below the header");
        warnings.add(warning.outside(path, record.line, 1));
    }
}

/// The rest of the records, and those up to the header.
fn text(
    start: Vec<u8>,
    rest: Box<dyn Readable>,
    score: Score<'_>,
) -> io::Result<(Source, Vec<Record>)> {
    // Without a byte-order mark, UTF-16 shows in the zero half of each Latin letter.
    let zeros = |half: usize| start.iter().skip(half).step_by(2).filter(|&&byte| byte == 0).count();
    let encoding = [(1, UTF_16LE), (0, UTF_16BE)]
        .into_iter()
        .find(|(half, _)| 4 * zeros(*half) > start.len() && zeros(1 - half) == 0);
    let mut decoding = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoding
        .encoding(encoding.map(|(_, encoding)| encoding))
        .utf8_passthru(true)
        .strip_bom(true)
        .bom_override(true);
    let mut stream =
        LineFeeds { inner: decoding.build(Cursor::new(start).chain(rest)), after_return: false };
    let mut sample = Vec::new();
    stream.by_ref().take(HEADER_BYTES).read_to_end(&mut sample)?;
    let sample: std::sync::Arc<[u8]> = sample.into();
    let mut best: Option<(_, u8, Vec<Record>)> = None;
    for separator in SEPARATORS {
        let mut trial = Text::new(Box::new(Cursor::new(sample.clone())), separator);
        let (mut records, mut record) = (Vec::new(), Record::default());
        while records.len() < HEADER_RECORDS && trial.next(&mut record)? {
            if separator == b',' {
                record.rejoin_brackets();
            }
            records.push(record.clone());
        }
        let Some((at, rank)) = find_header(&records, score) else { continue };
        // With a single column, a comma can only be part of a cell.
        let rank = (rank, separator == b'\t' && records[at].cells.len() == 1);
        if best.as_ref().is_none_or(|(old, ..)| rank > *old) {
            records.truncate(at + 1);
            best = Some((rank, separator, records));
        }
    }
    let (separator, top) = best.map_or((b',', Vec::new()), |(_, separator, top)| (separator, top));
    let mut text = Text::new(Box::new(Cursor::new(sample).chain(stream)), separator);
    for _ in &top {
        text.next(&mut Record::default())?;
    }
    Ok((Source::Text(Box::new(text)), top))
}

impl Text {
    fn new(input: Box<dyn Read + Send>, separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .terminator(csv::Terminator::Any(b'\n'));
        Self {
            reader: builder.from_reader(Box::new(input.chain(END))),
            separator,
            bytes: csv::ByteRecord::new(),
        }
    }

    fn next(&mut self, record: &mut Record) -> io::Result<bool> {
        if !self.reader.read_byte_record(&mut self.bytes)? || self.bytes.as_slice() == b"\x04" {
            return Ok(false);
        }
        // The reader's own position for a record is that of the blank lines before it.
        let breaks = self.bytes.as_slice().iter().filter(|&&byte| byte == b'\n').count();
        let ended = usize::from(!self.bytes.as_slice().ends_with(END));
        record.line =
            (self.reader.position().line() as usize).saturating_sub(breaks + ended).max(1);
        record.quoted_empty = self.bytes.as_slice().is_empty();
        if self.bytes.as_slice().contains(&b'"') {
            self.rejoin_quotes();
        }
        record.cells.resize(self.bytes.len(), String::new());
        for (cell, bytes) in record.cells.iter_mut().zip(&self.bytes) {
            match std::str::from_utf8(bytes) {
                Ok(text) => tidy(text).clone_into(cell),
                Err(_) => tidy(&WINDOWS_1252.decode_without_bom_handling(bytes).0).clone_into(cell),
            }
        }
        Ok(true)
    }

    /// A space before its opening quote, as in `1, "a, b"`, lets the parser split a cell.
    fn rejoin_quotes(&mut self) {
        let (cells, mut joined): (Vec<&[u8]>, Vec<Vec<u8>>) =
            (self.bytes.iter().collect(), Vec::new());
        let mut rest = &cells[..];
        while let Some(first) = rest.first() {
            let closes = |cell: &&[u8]| cell.trim_ascii_end().ends_with(b"\"");
            let opens = first.starts_with(b" ") && first.trim_ascii().starts_with(b"\"");
            let last = if opens { rest.iter().position(closes).unwrap_or(0) } else { 0 };
            joined.push(rest[..=last].join(&self.separator));
            rest = &rest[last + 1..];
        }
        self.bytes = joined.into();
    }
}

/// Drops the space around a cell, and quotes that a space or Excel's `="007"` hid from the parser.
fn tidy(cell: &str) -> &str {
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

/// Turns each CRLF or lone CR into a line feed.
struct LineFeeds<R> {
    inner: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.inner.read(buffer)?;
            let mut kept = 0;
            for at in 0..count {
                let byte = buffer[at];
                let after_return = std::mem::replace(&mut self.after_return, byte == b'\r');
                if !(after_return && byte == b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}

/// Each sheet's name and records. Unlike text, a workbook is read whole.
fn workbook(mut file: Box<dyn Readable>) -> Result<Vec<(String, Vec<Record>)>, XlsxError> {
    file.seek(SeekFrom::Start(0))?;
    let mut book = Xlsx::new(file)?;
    let mut sheets = Vec::new();
    let is_table = |sheet: &&calamine::Sheet| sheet.typ == calamine::SheetType::WorkSheet;
    let names: Vec<String> =
        book.sheets_metadata().iter().filter(is_table).map(|sheet| sheet.name.clone()).collect();
    for name in names {
        let mut rows = std::collections::BTreeMap::<usize, Vec<String>>::new();
        let mut cells = book.worksheet_cells_reader(&name)?;
        while let Some(cell) = cells.next_cell()? {
            let (row, column) = cell.get_position();
            let text = match cell.get_value() {
                DataRef::Empty => continue,
                DataRef::SharedString(text) => tidy(text).to_owned(),
                DataRef::Bool(value) => value.to_string(),
                // A date is stored as a count of days, which must not pass for a number.
                DataRef::DateTime(date) => format!("date {date}"),
                other => tidy(&calamine::Data::from(other.clone()).to_string()).to_owned(),
            };
            // The format has no more columns than this.
            let column = (column as usize).min(1 << 14);
            let row = rows.entry(row as usize + 1).or_default();
            row.resize(row.len().max(column + 1), String::new());
            row[column] = text;
        }
        let records =
            rows.into_iter().map(|(line, cells)| Record { line, cells, quoted_empty: false });
        sheets.push((name, records.collect()));
    }
    Ok(sheets)
}

/// The first sheet with the best header, in the same two parts as a text.
fn best_sheet(
    sheets: Vec<(String, Vec<Record>)>,
    score: Score<'_>,
    path: &str,
    warnings: &mut Warnings,
) -> (Source, Vec<Record>) {
    let headed = |(name, records): (String, Vec<Record>)| {
        let (at, (known, _)) = find_header(&records, score)?;
        Some((known, name, at, records))
    };
    let mut sheets: Vec<_> = sheets.into_iter().filter_map(headed).collect();
    sheets.sort_by_key(|(known, ..)| std::cmp::Reverse(*known));
    let mut sheets = sheets.into_iter();
    let Some((_, chosen, at, records)) = sheets.next() else {
        return (Source::Workbook(Vec::new().into_iter()), Vec::new());
    };
    for (_, name, ..) in sheets.filter(|(known, ..)| *known > 1) {
        let warning = Diagnostic::warning(
            "W401",
            format!("the sheet `{name}` is not read; only `{chosen}` is"),
        )
        .help("save each sheet as a file of its own, and name them all");
        warnings.add(warning.outside(path, 1, 1));
    }
    let mut records = records.into_iter();
    let mut top: Vec<Record> = records.by_ref().take(at + 1).collect();
    // Notes in the margin lie outside the table.
    let width = records.as_slice().iter().map(|record| record.cells.len()).max().unwrap_or(0);
    top.iter_mut()
        .for_each(|record| record.cells.resize(record.cells.len().max(width), String::new()));
    (Source::Workbook(records), top)
}
