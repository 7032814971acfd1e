//! Rows at the foot of a sheet that sum it up or remark on it. They are read, but not in silence.

use super::header::{Header, Meaning};
use super::mistakes::Mistake;
use super::sheet::Record;

const SUMMARIES: [&str; 8] =
    ["total", "totals", "grand total", "sum", "mean", "average", "median", "count"];

/// More odd rows than this are data of another sort.
const LONGEST: usize = 4;

#[derive(Default)]
pub(super) struct Footer {
    /// The columns in which the last ordinary row had formulas. `None` until there is such a row.
    formulas: Option<Vec<usize>>,
    /// The first of the odd rows since then, and whether it looks like a note and not like totals.
    start: Option<(usize, bool)>,
    length: usize,
    /// The word for a summary that the last row had. One that repeats is a label.
    word: Option<&'static str>,
}

impl Footer {
    /// Takes each row of data in turn.
    pub fn note(&mut self, record: &Record, header: &Header<'_>) {
        let is_read = |at: usize| {
            let holds_values =
                |meaning| matches!(meaning, Meaning::Variable(_) | Meaning::Agent(_));
            header.fields.iter().any(|field| field.at == at && holds_values(field.meaning))
        };
        let mut filled = record.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
        let word = filled.clone().find_map(|(at, cell)| {
            let word = cell.trim_end_matches(':');
            SUMMARIES.into_iter().find(|it| it.eq_ignore_ascii_case(word) && !is_read(at))
        });
        let is_summary = std::mem::replace(&mut self.word, word) != word && word.is_some();
        let is_new = |at: &usize| self.formulas.as_ref().is_some_and(|it| !it.contains(at));
        let sums_up = |at: &usize| is_new(at) && is_read(*at) && !record.uncomputed.contains(at);
        let is_totals = is_summary || record.formulas.iter().any(sums_up);
        let is_remark = |(at, cell): (usize, &String)| {
            let is_prose = cell.contains(' ') && cell.starts_with(char::is_alphabetic);
            is_prose && header.fields.iter().all(|field| field.at != at)
        };
        let is_note = !is_totals && record.filled() > 0 && filled.all(is_remark);
        if !is_totals && !is_note {
            record.formulas.clone_into(self.formulas.get_or_insert_default());
            (self.start, self.length) = (None, 0);
        } else if self.formulas.is_some() {
            self.start.get_or_insert((record.line, is_note));
            self.length += 1;
        }
    }

    /// With its line, once the last row has been noted.
    pub fn warning(&self) -> Option<(usize, Mistake<'_>)> {
        let (line, is_note) = self.start.filter(|_| self.length <= LONGEST)?;
        Some((line, Mistake::Footer { is_note }))
    }
}
