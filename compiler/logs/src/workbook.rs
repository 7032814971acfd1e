//! From an `.xlsx` workbook to the records of its best sheet. Unlike text, it is read whole.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Seek};

use agentc_base::Readable;
use calamine::{
    DataRef, Dimensions, ExcelDateTime, ExcelDateTimeType, Reader, SheetType, SheetVisible, Xlsx,
    XlsxError,
};

use super::mistakes::Mistake;
use super::sheet::{HEADER_RECORDS, Record, Score, find_header, tidy};

/// The format has no more columns than this.
const MOST_COLUMNS: usize = 1 << 14;
/// A few bytes can merge billions of cells. One with a long text counts as several.
const MOST_MERGED_CELLS: usize = 1 << 23;
const MILLISECONDS_PER_DAY: u64 = 86_400_000;

type Rows = BTreeMap<usize, Record>;

struct Worksheet {
    name: String,
    hidden: bool,
    /// By line. Only the first cell of a merged range has its value.
    rows: Rows,
    merges: Vec<Dimensions>,
}

/// The records of a sheet up to its header, and how many names the header has.
struct Top {
    records: Vec<Record>,
    known: usize,
}

/// The records up to the header, and the rest, of the first sheet with the best header.
pub(super) fn read(
    file: Box<dyn Readable>,
    score: Score<'_>,
    warn: &mut dyn FnMut(Mistake<'_>),
) -> Result<(Vec<Record>, Vec<Record>), Mistake<'static>> {
    let sheets = worksheets(file).map_err(|error| Mistake::UnsoundWorkbook { error })?;
    let mut sheets: Vec<_> =
        sheets.into_iter().filter_map(|it| Some((it.top(score)?, it))).collect();
    sheets.sort_by_key(|(top, sheet)| (Reverse(top.known), sheet.hidden));
    let mut sheets = sheets.into_iter();
    let Some((Top { records: mut top, .. }, chosen)) = sheets.next() else {
        return Ok(Default::default());
    };
    if chosen.hidden {
        warn(Mistake::HiddenSheet { name: &chosen.name });
    }
    for (top, sheet) in sheets {
        let last_line = sheet.rows.keys().next_back();
        let has_rows = last_line > top.records.last().map(|header| &header.line);
        if top.known > 1 || top.known == 1 && has_rows {
            let (name, is_hidden, known_titles) = (&sheet.name, sheet.hidden, top.known);
            warn(Mistake::UnreadSheet { name, is_hidden, chosen: &chosen.name, known_titles });
        }
    }
    let Some(header) = top.last_mut() else { return Ok(Default::default()) };
    let body = chosen.body(header).ok_or(Mistake::TooManyMerged { most: MOST_MERGED_CELLS })?;
    // Notes in the margin lie outside the table.
    header.widen(body.iter().map(|record| record.cells.len()).max().unwrap_or(0));
    Ok((top, body))
}

impl Worksheet {
    /// In a header of several rows, a name that is merged downwards belongs to the last of them.
    fn top(&self, score: Score<'_>) -> Option<Top> {
        let headed = |rows: Rows| {
            let mut records: Vec<Record> = rows.into_values().collect();
            let (at, (known, _)) = find_header(&records, score)?;
            records.truncate(at + 1);
            Some((score(&records[at].cells), Top { records, known }))
        };
        let first = self.rows.iter().take(HEADER_RECORDS);
        let plain: Rows = first.map(|(&line, record)| (line, record.clone())).collect();
        let mut lowered = plain.clone();
        for merge in &self.merges {
            let (lines, column) = (lines(merge), merge.start.1 as usize);
            if lowered.contains_key(lines.end())
                && let Some(cell) =
                    lowered.get_mut(lines.start()).and_then(|row| row.cells.get_mut(column))
            {
                let text = std::mem::take(cell);
                put(&mut lowered, *lines.end(), column, Some(text));
            }
        }
        let best = [lowered, plain].into_iter().filter_map(headed).max_by_key(|(names, _)| *names);
        best.map(|(_, top)| top)
    }

    /// The records below the header, in which each cell of a merged range has the range's value.
    /// `None` if those cells are too many.
    fn body(mut self, header: &mut Record) -> Option<Vec<Record>> {
        let mut rows = self.rows.split_off(&(header.line + 1));
        // The rows that the header itself fills are not blank ones.
        let own = self.merges.iter().map(lines).filter(|lines| lines.contains(&header.line));
        let ends = own.map(|lines| *lines.end()).filter(|end| rows.range(..=end).next().is_none());
        header.line = ends.max().unwrap_or(header.line);
        let mut room = MOST_MERGED_CELLS;
        for merge in &self.merges {
            let (first, last) = (merge.start.1 as usize, merge.end.1 as usize);
            let Some(source) = rows.get(lines(merge).start()) else { continue };
            let text = source.cells.get(first).cloned().unwrap_or_default();
            let value = Some(text).filter(|_| !source.uncomputed.contains(&first));
            let is_comment = first == 0 && last > 0 && source.is_like_a_comment();
            if is_comment || value.as_deref() == Some("") {
                continue;
            }
            let weight = 1 + value.as_ref().map_or(0, String::len) / 64;
            let columns = first..header.cells.len().min(last + 1);
            let cells = lines(merge).count().saturating_mul(columns.end);
            room = room.checked_sub(cells.saturating_mul(weight))?;
            for line in lines(merge) {
                for column in columns.clone().filter(|&at| !header.cells[at].is_empty()) {
                    let continued = Record { line, continues: true, ..Record::default() };
                    rows.entry(line).or_insert(continued);
                    put(&mut rows, line, column, value.clone());
                }
            }
        }
        Some(rows.into_values().collect())
    }
}

fn lines(merge: &Dimensions) -> std::ops::RangeInclusive<usize> {
    merge.start.0 as usize + 1..=merge.end.0 as usize + 1
}

/// `None` is a formula whose value is not stored.
fn put(rows: &mut Rows, line: usize, column: usize, value: Option<String>) {
    let column = column.min(MOST_COLUMNS);
    let record = rows.entry(line).or_insert(Record { line, ..Record::default() });
    record.widen(column + 1);
    record.uncomputed.extend(value.is_none().then_some(column));
    record.cells[column] = value.unwrap_or_default();
}

fn worksheets(mut file: Box<dyn Readable>) -> Result<Vec<Worksheet>, XlsxError> {
    let awaits_calculation = awaits_calculation(&mut file).unwrap_or(false);
    file.rewind()?;
    let mut book = Xlsx::new(file)?;
    let is_1904 = book.has_1904_epoch();
    let mut sheets = Vec::new();
    let listed = book.sheets_metadata().to_vec();
    for sheet in listed.into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        let merges = book.merge_cells_by_sheet_name(&sheet.name)?;
        let (mut rows, mut formulas, mut all_zero) = (Rows::new(), Vec::new(), true);
        let mut cells = book.worksheet_cells_reader(&sheet.name)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata()? {
            let (line, column) = (cell.pos.0 as usize + 1, cell.pos.1 as usize);
            let value = text(&cell.value, is_1904);
            if cell.formula.is_some() {
                formulas.push((line, column));
                all_zero &= value.as_deref() == Some("0");
            }
            if value.is_some() || cell.formula.is_some() {
                put(&mut rows, line, column, value);
            }
            if let Some(record) = rows.get_mut(&line).filter(|_| cell.formula.is_some()) {
                record.formulas.push(column);
            }
        }
        // Some libraries store 0 for each formula, and leave the work to whatever opens the file.
        if awaits_calculation && all_zero {
            formulas.into_iter().for_each(|(line, column)| put(&mut rows, line, column, None));
        }
        let hidden = sheet.visible != SheetVisible::Visible;
        sheets.push(Worksheet { name: sheet.name, hidden, rows, merges });
    }
    Ok(sheets)
}

/// Whether the workbook asks for its formulas to be computed when it is opened.
fn awaits_calculation(file: &mut Box<dyn Readable>) -> Option<bool> {
    let mut archive = zip::ZipArchive::new(file).ok()?;
    let settings = io::Read::take(archive.by_name("xl/workbook.xml").ok()?, 1 << 24);
    let settings = io::read_to_string(settings).ok()?;
    let settings = roxmltree::Document::parse(&settings).ok()?;
    let asked = settings.descendants().find_map(|node| node.attribute("fullCalcOnLoad"))?;
    Some(matches!(asked, "1" | "true"))
}

fn text(value: &DataRef<'_>, is_1904: bool) -> Option<String> {
    Some(match value {
        DataRef::Empty => return None,
        DataRef::SharedString(text) => tidy(text).to_owned(),
        DataRef::DateTime(moment) => date_or_time(moment, is_1904),
        DataRef::DateTimeIso(text) => text.trim_end_matches("T00:00:00").replacen('T', " ", 1),
        other => tidy(&calamine::Data::from(other.clone()).to_string()).to_owned(),
    })
}

/// `2026-03-02`, `2026-03-02 09:30:00`, `09:30:00.250`, or for a duration `36:00:00`. Each is stored
/// as a count of days, which must not pass for a number.
fn date_or_time(moment: &ExcelDateTime, is_1904: bool) -> String {
    let clock = |milliseconds: u64| {
        let (seconds, rest) = (milliseconds / 1000, milliseconds % 1000);
        let fraction = if rest == 0 { String::new() } else { format!(".{rest:03}") };
        format!("{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    };
    let days = moment.as_f64();
    let milliseconds = (days.abs() * MILLISECONDS_PER_DAY as f64).round() as u64;
    if moment.is_duration() || days < 1.0 {
        return format!("{}{}", if days < 0.0 { "-" } else { "" }, clock(milliseconds));
    }
    let whole_days = (milliseconds / MILLISECONDS_PER_DAY) as f64;
    let (year, month, day, ..) =
        ExcelDateTime::new(whole_days, ExcelDateTimeType::DateTime, is_1904).to_ymd_hms_milli();
    match milliseconds % MILLISECONDS_PER_DAY {
        0 => format!("{year:04}-{month:02}-{day:02}"),
        time => format!("{year:04}-{month:02}-{day:02} {}", clock(time)),
    }
}
