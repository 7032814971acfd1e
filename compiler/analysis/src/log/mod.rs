//! Reads a log as a stream of ticks in the terms of the model.
//!
//! `sheet` turns bytes into records, `header` gives the columns their meanings, `cells` reads the
//! values, and `runs` puts them in their ticks. Whatever could be read in two ways is an error.

mod cells;
mod header;
mod runs;
mod sheet;

use std::path::Path;

use agentc_rules::{AgentId, Model, Role, VarId};
use agentc_syntax::Diagnostic;

use crate::Files;
use cells::Actions;
use header::{Header, Meaning, Vocabulary};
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
    /// The first blank row since the last row of data that could itself be a tick.
    blank: Option<usize>,
    warnings: Warnings,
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

/// Each kind of warning is given once, at its first place.
#[derive(Default)]
struct Warnings(Vec<(Diagnostic, usize)>);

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
        let mut warnings = Warnings::default();
        let (sheet, record) =
            Sheet::open(files, path, &|cells| vocabulary.score(cells), &mut warnings)?;
        let header = vocabulary.read(&record, &sheet, &mut warnings)?;
        let columns = header.fields.iter().filter_map(|field| {
            let (variables, agent) = match field.meaning {
                Meaning::Variable(var) => (vec![var], None),
                Meaning::Agent(agent) => (
                    model[agent].actions.iter().map(|&id| model[id].performs).collect(),
                    Some(agent),
                ),
                Meaning::Run | Meaning::Tick { .. } | Meaning::Extra(_) => return None,
            };
            Some(Column {
                header: header.titles[field.at].clone(),
                number: field.at + 1,
                variables,
                agent,
                shift: field.shift,
            })
        });
        let columns = columns.collect();
        let actions = Actions::new(model);
        Ok(Self {
            model,
            sheet,
            header,
            columns,
            actions,
            runs: None,
            record,
            rows_read: 0,
            blank: None,
            warnings,
        })
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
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
        let counted = |(warning, count): &(Diagnostic, usize)| match count {
            1 => warning.clone(),
            _ => warning.clone().help(format!("this is the first of {count} such places")),
        };
        self.warnings.0.iter().map(counted).collect()
    }

    /// Each run's ticks come in order from 0, without a gap, though runs may alternate.
    pub fn next_row(&mut self) -> Result<Option<Row>, Diagnostic> {
        loop {
            if let Some(row) = self.runs.as_mut().and_then(Runs::next_ready) {
                return Ok(Some(row));
            }
            if !self.next_record()? {
                if self.rows_read == 0 {
                    let error = Diagnostic::error("E401", "the file has a header but no rows");
                    return Err(self.sheet.at(error, self.header.line, 0));
                }
                return Ok(self.runs.as_mut().and_then(Runs::next_left));
            }
            self.rows_read += 1;
            if let Some(row) = self.read_record()? {
                return Ok(Some(row));
            }
        }
    }

    /// Moves to the next record that holds data.
    fn next_record(&mut self) -> Result<bool, Diagnostic> {
        let width = self.header.titles.len();
        loop {
            let previous = self.record.line;
            if !self.sheet.next(&mut self.record, &mut self.warnings)? {
                return Ok(false);
            }
            let record = &mut self.record;
            let filled = record.filled();
            if width == 1 && record.line > previous + 1 {
                self.blank.get_or_insert(previous + 1);
            }
            // `""` is how a lone empty cell is written, to tell it from a blank row.
            if filled == 0 && !(width == 1 && record.cells.len() == 1 && record.quoted_empty) {
                self.blank =
                    self.blank.or(Some(record.line).filter(|_| record.cells.len() >= width));
                continue;
            }
            if filled == 1
                && width > 1
                && record.cells[0].starts_with('#')
                && record.cells[0] != "#N/A"
            {
                continue;
            }
            if record.cells.len() > width {
                record.rejoin_brackets();
            }
            if !self.header.titles.iter().zip(&record.cells).all(|(title, cell)| title == cell) {
                return self.check_shape().map(|()| true);
            }
            if self.runs.is_some() && !self.header.has_run() && !self.header.has_tick() {
                let error = Diagnostic::error("E404", "the header appears again")
                    .help("add a `run` column to tell the runs apart, or give each its own file");
                return Err(self.sheet.at(error, record.line, 0));
            }
        }
    }

    fn check_shape(&mut self) -> Result<(), Diagnostic> {
        let (record, width) = (&mut self.record, self.header.titles.len());
        if record.filled() > width {
            let message =
                format!("this row has {} cells, but the header has {width}", record.filled());
            let error = Diagnostic::error("E404", message)
                .help("a cell that contains the separator, such as a decimal comma, needs double quotes around it");
            return Err(self.sheet.at(error, record.line, width));
        }
        if self.sheet.is_text()
            && self.header.fields.iter().any(|field| field.at >= record.cells.len())
        {
            let warning = Diagnostic::warning(
                "W401",
                "this row is shorter than the header; the missing cells are read as empty",
            );
            self.warnings.add(self.sheet.at(warning, record.line, record.cells.len()));
        }
        record.cells.resize(width, String::new());
        let is_nameless =
            |&at: &usize| self.header.titles[at].is_empty() && !record.cells[at].is_empty();
        if let Some(at) = (0..width).find(is_nameless) {
            let warning =
                Diagnostic::warning("W400", "this cell's column has no header, and is ignored");
            self.warnings.add(self.sheet.at(warning, record.line, at));
        }
        if let Some(line) = self.blank.take()
            && self.rows_read > 0
            && self.runs.is_some()
            && !self.header.has_tick()
        {
            let warning = Diagnostic::warning("W401", "this blank row is not counted as a tick")
                .help("if it is one, write `?` in a cell or add a `tick` column");
            self.warnings.add(self.sheet.at(warning, line, 0));
        }
        Ok(())
    }

    /// Reads the present record: into its run, or for a table into the row that is given back.
    fn read_record(&mut self) -> Result<Option<Row>, Diagnostic> {
        let Self { model, sheet, header, actions, record, warnings, .. } = self;
        let line = record.line;
        let bad_cell = |at: usize, cause: String| {
            let message = format!("row {line}, column `{}`: {cause}", header.titles[at]);
            sheet.at(Diagnostic::error("E403", message), line, at)
        };
        let mut row = Row { line: Some(line), tick: self.rows_read - 1, ..Row::default() };
        if let Some(runs) = &mut self.runs {
            (row.run, row.tick) = runs.place(header, record, sheet, warnings, &bad_cell)?;
        }
        row.extra.resize(header.extras, String::new());
        let mut moved = Vec::new();
        for field in &header.fields {
            let (text, start) = (record.cells[field.at].as_str(), row.values.len());
            let read = match field.meaning {
                Meaning::Variable(var) => cells::coded_value(&model[var].domain, field.codes, text)
                    .map(|value| row.values.extend(value.map(|value| (var, value)))),
                Meaning::Agent(agent) => actions.read(agent, field.codes, text, &mut row.values),
                Meaning::Extra(position) => {
                    text.clone_into(&mut row.extra[position]);
                    Ok(())
                }
                Meaning::Run | Meaning::Tick { .. } => Ok(()),
            };
            read.map_err(|cause| bad_cell(field.at, cause))?;
            let (Some(runs), Some(&(var, value))) = (&mut self.runs, row.values.get(start)) else {
                continue;
            };
            if matches!(model[var].role, Role::Param { .. }) {
                if let Some(earlier) = runs.contradicts(row.run, var, value, line) {
                    let cause = format!(
                        "a param cannot change during a run, but it differs from row {earlier}"
                    );
                    return Err(bad_cell(field.at, cause));
                }
            } else if field.shift != 0 {
                moved.push((field, row.values.split_off(start)));
            }
        }
        let Some(runs) = &mut self.runs else { return Ok(Some(row)) };
        for (field, values) in moved {
            match row.tick.checked_add_signed(field.shift) {
                Some(tick) => runs.add_shifted(row.run, tick, values, (field.at + 1, line)),
                None => {
                    let warning = Diagnostic::warning(
                        "W401",
                        "this cell belongs before tick 0, and is not used",
                    );
                    warnings.add(sheet.at(warning, line, field.at));
                }
            }
        }
        runs.add(row);
        Ok(None)
    }
}

impl Row {
    /// The line that holds this tick's cell of a column.
    pub fn line_of(&self, column: &Column) -> Option<usize> {
        let shifted = self.shifted.iter().find(|(number, _)| *number == column.number);
        shifted.map(|(_, line)| *line).or(self.line)
    }
}

impl Warnings {
    fn add(&mut self, warning: Diagnostic) {
        match self.0.iter_mut().find(|(old, _)| old.message == warning.message) {
            Some((_, count)) => *count += 1,
            None => self.0.push((warning, 1)),
        }
    }
}

/// A cell in backquotes, cut short if it is long.
fn quoted(text: &str) -> String {
    let line = text.lines().next().unwrap_or("");
    let start: String = line.chars().take(60).collect();
    format!("`{start}{}`", if start.len() < text.len() { "..." } else { "" })
}
