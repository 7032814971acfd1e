//! Which records are rows of data. None that could be one is passed over in silence.

use agentc_base::Diagnostic;
use rustc_hash::FxHashSet;

use super::header::{Field, Meaning};
use super::mistakes::Mistake;
use super::sheet::Record;
use super::{Log, cells};

impl Log<'_> {
    /// Moves to the next record that holds data, and gives it a cell for each header.
    pub(super) fn next_record(&mut self) -> Result<bool, Diagnostic> {
        let width = self.header.titles.len();
        loop {
            let previous = self.record.line;
            if !self.sheet.next(&mut self.record)? {
                return Ok(false);
            }
            // An empty line of text lacks the separators that a wider row would have.
            if self.record.line > previous + 1 && (width == 1 || !self.sheet.is_text()) {
                self.blank.get_or_insert(previous + 1);
            }
            if self.is_blank() {
                if self.record.cells.len() >= width || !self.sheet.is_text() {
                    self.blank.get_or_insert(self.record.line);
                }
                continue;
            }
            if self.record.continues && self.header.has_tick() || self.is_comment()? {
                continue;
            }
            let record = &mut self.record;
            if record.cells.len() > width {
                record.rejoin_brackets();
            }
            if !self.header.titles.iter().zip(&record.cells).all(|(title, cell)| title == cell) {
                self.check_width()?;
                self.warn_of_blank();
                return Ok(true);
            }
            if self.runs.is_some() && !self.header.has_run() && !self.header.has_tick() {
                return Err(self.sheet.at(Mistake::HeaderAgain, record.line, 0));
            }
        }
    }

    fn is_blank(&self) -> bool {
        let (record, fields) = (&self.record, &self.header.fields);
        let has_text = |at: usize| record.cells.get(at).is_some_and(|cell| !cell.is_empty());
        if record.filled() > 0 {
            return record.continues && !fields.iter().any(|field| has_text(field.at));
        }
        // `""` is how a lone empty cell is written, to tell it from a blank row.
        if record.quoted_empty && record.cells.len() == 1 && self.header.titles.len() == 1 {
            return false;
        }
        // Formulas are often filled down beyond the last row that has a run or a tick.
        let is_formula = |at: usize| record.uncomputed.contains(&at);
        !fields.iter().any(|field| is_formula(field.at))
            || fields.iter().any(|field| field.meaning.places_rows() && !is_formula(field.at))
    }

    /// A lone first cell that starts with `#` is a comment, unless it is a value of its column.
    fn is_comment(&mut self) -> Result<bool, Diagnostic> {
        let Self { header, record, sheet, marked, .. } = self;
        if !record.is_like_a_comment() {
            marked.note(record);
            return Ok(false);
        }
        let text = record.cells[0].as_str();
        let mut fields = header.fields.iter().filter(|field| field.at == 0);
        if fields.clone().any(|field| cells::is_marked_value(field.codes, text)) {
            return Ok(false);
        }
        // Only a run's name or a column that is not read could hold it, and a row needs its tick.
        if header.has_tick() || fields.any(|field| field.meaning != Meaning::Run) {
            return Ok(true);
        }
        let ahead = sheet.ahead()?;
        let seen = ahead.partition_point(|record| record.line <= marked.until);
        ahead.range(seen..).for_each(|record| marked.note(record));
        let is_whole = record.cells.len() >= header.titles.len() || !sheet.is_text();
        let label = &text[1..];
        let is_numbered = label.starts_with(|it: char| it.is_ascii_digit()) && !label.contains(' ');
        if marked.names.contains(text) || is_whole && is_numbered {
            return Ok(false);
        }
        let is_like_a_name = label.starts_with(char::is_alphanumeric)
            && (!label.contains(' ') || !marked.names.is_empty());
        if is_whole && is_like_a_name {
            sheet.warn(Mistake::CommentOrName { text }, record.line, 0);
        }
        Ok(true)
    }

    fn check_width(&mut self) -> Result<(), Diagnostic> {
        let width = self.header.titles.len();
        if self.rows_read == 0 && self.record.cells.len() == width + 1 {
            self.check_row_names()?;
        }
        let record = &mut self.record;
        if record.filled() > width {
            let error = Mistake::LongRow { cells: record.filled(), width };
            return Err(self.sheet.at(error, record.line, width));
        }
        if self.sheet.is_text()
            && self.header.fields.iter().any(|field| field.at >= record.cells.len())
        {
            let warning = Mistake::ShortRow { may_be_comment: record.is_like_a_comment() };
            self.sheet.warn(warning, record.line, record.cells.len());
        }
        record.cells.resize(width, String::new());
        let is_nameless =
            |&at: &usize| self.header.titles[at].is_empty() && !record.cells[at].is_empty();
        if let Some(at) = (0..width).find(is_nameless) {
            self.sheet.warn(Mistake::Headless, record.line, at);
        }
        Ok(())
    }

    /// R's `write.table` starts each row with a name of its own, for which it writes no header.
    fn check_row_names(&mut self) -> Result<(), Diagnostic> {
        let (width, line) = (self.header.titles.len(), self.record.line);
        let ahead = self.sheet.ahead()?;
        let rows: Vec<_> = std::iter::once(&self.record).chain(ahead).collect();
        let mut names = FxHashSet::default();
        if !rows.iter().all(|row| row.cells.len() == width + 1 && names.insert(&row.cells[0])) {
            return Ok(());
        }

        if rows.iter().any(|row| row.filled() > width) {
            return Err(self.sheet.at(Mistake::RowNames, line, width));
        }
        // The last cells are all empty, so the rows may as well end with a separator.
        let counts = rows.iter().zip(1..).all(|(row, count)| row.cells[0].parse() == Ok(count));
        let holds_values =
            |it: &Field<'_>| it.at == 0 && !matches!(it.meaning, Meaning::Tick { .. });
        if counts && self.header.fields.iter().any(holds_values) {
            self.sheet.warn(Mistake::PerhapsRowNames, line, width);
        }
        Ok(())
    }

    fn warn_of_blank(&mut self) {
        let Some(line) = self.blank.take() else { return };
        let header = &self.header;
        // Above the first row, it can only be a tick at which the agents do nothing.
        let may_lead = || !header.has_run() && self.columns.iter().any(|it| it.agent.is_some());
        if self.runs.is_some() && !header.has_tick() && (self.rows_read > 0 || may_lead()) {
            let may_be_layout =
                self.rows_read == 0 || !self.sheet.is_text() && header.titles.len() > 1;
            self.sheet.warn(Mistake::BlankRow { may_be_layout }, line, 0);
        }
    }
}

/// The first cells that start with `#`, of the rows that are surely data.
#[derive(Default)]
pub(super) struct Marked {
    names: FxHashSet<String>,
    /// The last line that has been looked at.
    until: usize,
}

impl Marked {
    /// So that memory stays bounded where each row has a label of its own.
    const MOST: usize = 1 << 16;

    fn note(&mut self, record: &Record) {
        self.until = self.until.max(record.line);
        if let Some(first) = record.cells.first().filter(|cell| cell.starts_with('#'))
            && !record.is_like_a_comment()
            && self.names.len() < Self::MOST
        {
            self.names.insert(first.clone());
        }
    }
}
