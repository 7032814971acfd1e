//! Reads a log as a stream of ticks in the terms of the model.
//!
//! `sheet` turns bytes into records, `header` gives the columns their meanings, `rows` picks the
//! records that hold data, `values` reads their `cells`, and `runs` puts them in their ticks. Whatever
//! could be read in two ways is an error.

mod cells;
mod declarations;
mod footer;
mod habits;
mod header;
mod mistakes;
mod rows;
mod runs;
mod sheet;
mod text;
mod times;
mod values;
mod workbook;

use std::path::Path;

use agentc_base::{Diagnostic, Files, likely_spelling};
use agentc_rules::{AgentId, Model, VarId};

use cells::Actions;
use footer::Footer;
use habits::Habit;
use header::{Header, Meaning, Vocabulary};
use mistakes::{Mistake, quoted};
use rows::Marked;
use runs::Runs;
use sheet::{Record, Sheet};

pub use cells::parse_value;

pub struct Log<'m> {
    model: &'m Model,
    sheet: Sheet,
    header: Header<'m>,
    columns: Vec<Column>,
    actions: Actions<'m>,
    /// `None` for a table, whose rows are independent.
    runs: Option<Runs>,
    record: Record,
    rows_read: u64,
    /// Whether `keep` has left out a row.
    has_dropped: bool,
    labels: Option<usize>,
    /// The first blank row since the last row of data that could itself be a tick.
    blank: Option<usize>,
    marked: Marked,
    /// One for each field of the header.
    habits: Vec<Habit>,
    footer: Footer,
}

/// One tick of one run.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Its position in [`Log::runs`].
    pub run: usize,
    pub tick: u64,
    /// From 1; `None` for a tick that has no row of its own.
    pub line: Option<usize>,
    /// The known cells. An agent's cell gives each of its `performs` variables a value.
    pub values: Vec<(VarId, i64)>,
    /// The cells under the caller's own headers, empty where the file lacks one.
    pub extra: Vec<String>,
    /// Its cell in the column that [`Log::label_by`] names.
    pub label: Option<String>,
    /// Whether it lies after the run's last row, and exists only because a column is shifted.
    pub overhang: bool,
    /// For each shifted column, by its number, the line from which its value came.
    pub shifted: Vec<(usize, usize)>,
}

/// A column that holds a variable or an agent's actions.
#[derive(Clone, Debug)]
pub struct Column {
    pub header: String,
    /// From 1.
    pub number: usize,
    pub variables: Vec<VarId>,
    pub agent: Option<AgentId>,
    /// How many ticks after its row a cell belongs.
    pub shift: i64,
}

impl<'m> Log<'m> {
    /// `extra` are headers that mean something to the caller.
    pub fn open(
        model: &'m Model,
        files: &dyn Files,
        path: &Path,
        extra: &[&str],
    ) -> Result<Self, Diagnostic> {
        let mut log = Self::open_table(model, files, path, extra)?;
        let earliest = log.header.fields.iter().map(|field| field.shift).min();
        log.runs = Some(Runs::new(earliest.unwrap_or(0)));
        Ok(log)
    }

    /// For a file whose rows are independent: params may vary, and nothing is shifted or counted.
    pub fn open_table(
        model: &'m Model,
        files: &dyn Files,
        path: &Path,
        extra: &[&str],
    ) -> Result<Self, Diagnostic> {
        let vocabulary = Vocabulary::new(model, extra);
        let (mut sheet, record) = Sheet::open(files, path, &|cells| vocabulary.score(cells))?;
        let header = vocabulary.read(&record, &mut sheet)?;
        let performs = |agent: AgentId| model[agent].actions.iter().map(|&id| model[id].performs);
        let columns = header.fields.iter().filter_map(|field| {
            let (variables, agent) = match field.meaning {
                Meaning::Variable(var) => (vec![var], None),
                Meaning::Agent(agent) => (performs(agent).collect(), Some(agent)),
                _ => return None,
            };
            let header = header.titles[field.at].clone();
            Some(Column { header, number: field.at + 1, variables, agent, shift: field.shift })
        });
        let columns = columns.collect();

        Ok(Self {
            model,
            sheet,
            habits: header.fields.iter().map(|_| Habit::default()).collect(),
            footer: Footer::default(),
            header,
            columns,
            actions: Actions::new(model),
            runs: None,
            record,
            rows_read: 0,
            has_dropped: false,
            labels: None,
            blank: None,
            marked: Marked::default(),
        })
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The first title that means nothing, in quotes.
    pub fn stranger(&self) -> Option<String> {
        self.header.strangers.first().map(|&at| quoted(&self.header.titles[at]))
    }

    /// Has each row carry its cell of this column, whatever else that means.
    pub fn label_by(&mut self, title: &str) -> Result<(), Diagnostic> {
        let titles = &self.header.titles;
        self.labels = declarations::places(title, titles).first().copied();
        let guess = likely_spelling(title, titles.iter().map(String::as_str));
        let error = Mistake::NoSuchColumn { title, guess };
        self.labels.map(drop).ok_or_else(|| self.sheet.at(error, self.header.line, 0))
    }

    /// Whether a column names the runs.
    pub fn has_runs(&self) -> bool {
        self.header.has_run()
    }

    /// Whether the file has the caller's header at this position.
    pub fn has_extra(&self, position: usize) -> bool {
        self.header.fields.iter().any(|field| field.meaning == Meaning::Extra(position))
    }

    /// The name of the `log` declaration that applies to the file.
    pub fn mapping(&self) -> Option<&str> {
        self.header.mapping
    }

    /// The names of the runs so far. Without a `run` column there is one, named `1`.
    pub fn runs(&self) -> Vec<String> {
        self.runs.iter().flat_map(Runs::names).cloned().collect()
    }

    /// Complete once the last row has been read.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut all = self.sheet.warnings();
        for (field, habit) in self.header.fields.iter().zip(&self.habits) {
            let misspelt = habit.misspellings(field).into_iter().map(|it| (self.header.line, it));
            let mark = habit.doubtful_mark(self.sheet.allows_decimal_commas());
            all.extend(misspelt.chain(mark).map(|(line, it)| self.sheet.at(it, line, field.at)));
        }
        all.extend(self.footer.warning().map(|(line, it)| self.sheet.at(it, line, 0)));
        all
    }

    /// Each run's ticks come in order from 0, without a gap, though runs may alternate.
    pub fn next_row(&mut self) -> Result<Option<Row>, Diagnostic> {
        loop {
            if let Some(row) = self.runs.as_mut().and_then(Runs::next_ready) {
                return Ok(Some(row));
            }
            if !self.next_record()? {
                if self.rows_read == 0 {
                    let error = if self.has_dropped { Mistake::NoRowKept } else { Mistake::NoRows };
                    return Err(self.sheet.at(error, self.header.line, 0));
                }
                return Ok(self.runs.as_mut().and_then(Runs::next_left));
            }
            if !self.is_kept() {
                self.has_dropped = true;
                continue;
            }
            self.rows_read += 1;
            if self.runs.is_some() && !self.header.has_tick() {
                self.footer.note(&self.record, &self.header);
            }
            if let Some(row) = self.read_record()? {
                return Ok(Some(row));
            }
        }
    }

    /// A formula without a value keeps its row, so that it is reported.
    fn is_kept(&mut self) -> bool {
        let mut is_kept = true;
        for (field, habit) in self.header.fields.iter().zip(&mut self.habits) {
            if let Meaning::Keep { is_negated } = field.meaning
                && !self.record.uncomputed.contains(&field.at)
            {
                let text = &self.record.cells[field.at];
                habit.note_spelling(text);
                is_kept &= cells::is_coded(field.codes, text) != is_negated;
            }
        }
        is_kept
    }
}

impl Row {
    /// The line that holds this tick's cell of a column.
    pub fn line_of(&self, column: &Column) -> Option<usize> {
        let shifted = self.shifted.iter().find(|(number, _)| *number == column.number);
        shifted.map(|(_, line)| *line).or(self.line)
    }
}
