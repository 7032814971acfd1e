//! Reads a log as a stream of ticks in the terms of the model.
//!
//! `sheet` turns bytes into records, `header` gives the columns their meanings, `rows` picks the
//! records that hold data, `cells` reads the values, and `runs` puts them in their ticks. Whatever
//! could be read in two ways is an error.

mod cells;
mod declarations;
mod header;
mod rows;
mod runs;
mod sheet;
mod text;
mod times;
mod workbook;

use std::path::Path;

use agentc_base::{Code, Diagnostic, Files};
use agentc_rules::{AgentId, Model, Role, VarId};

use cells::Actions;
use header::{Header, Meaning, Vocabulary};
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
                _ => return None,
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
            has_dropped: false,
            labels: None,
            blank: None,
            marked: Marked::default(),
            warnings,
        })
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Has each row carry its cell of this column, whatever else that means.
    pub fn label_by(&mut self, title: &str) -> Result<(), Diagnostic> {
        let titles = &self.header.titles;
        self.labels = declarations::places_of(title, titles).first().copied();
        let guess = agentc_base::likely_spelling(title, titles.iter().map(String::as_str));
        let mut error = Diagnostic::new(
            Code::NothingToJudge,
            format!("the file has no column {}", quoted(title)),
        );
        error.help.extend(guess.map(|guess| format!("did you mean {}?", quoted(guess))));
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
                    let message = if self.has_dropped {
                        "`keep` leaves out every row of the file"
                    } else {
                        "the file has a header but no rows"
                    };
                    let error = Diagnostic::new(Code::NothingToJudge, message);
                    return Err(self.sheet.at(error, self.header.line, 0));
                }
                return Ok(self.runs.as_mut().and_then(Runs::next_left));
            }
            if !self.is_kept() {
                self.has_dropped = true;
                continue;
            }
            self.rows_read += 1;
            if let Some(row) = self.read_record()? {
                return Ok(Some(row));
            }
        }
    }

    /// A formula without a value keeps its row, so that it is reported.
    fn is_kept(&self) -> bool {
        self.header.fields.iter().all(|field| match field.meaning {
            Meaning::Keep { is_negated } if !self.record.uncomputed.contains(&field.at) => {
                cells::is_coded(field.codes, &self.record.cells[field.at]) != is_negated
            }
            _ => true,
        })
    }

    /// A formula without a value is an unknown cell. That cannot place a row, and in a table it
    /// would match anything.
    fn check_formulas(&mut self) -> Result<(), Diagnostic> {
        let Self { header, record, sheet, .. } = self;
        for field in header.fields.iter().filter(|field| record.uncomputed.contains(&field.at)) {
            let message = format!(
                "a formula in the column {} has no stored value",
                quoted(&header.titles[field.at])
            );
            let help = "open the workbook in a spreadsheet program, and save it from there";
            if self.runs.is_none() || field.meaning.places_rows() {
                let error = Diagnostic::new(Code::FormulaNeeded, message).help(help);
                return Err(sheet.at(error, record.line, field.at));
            }
            let cell = format!("{}{}", column_letters(field.at), record.line);
            let warning = Diagnostic::new(Code::FormulaWithoutValue, message)
                .help(format!("the cell {cell} is read as unknown"))
                .help(help);
            self.warnings.add(sheet.at(warning, record.line, field.at));
        }
        Ok(())
    }

    /// Reads the present record: into its run, or for a table into the row that is given back.
    fn read_record(&mut self) -> Result<Option<Row>, Diagnostic> {
        self.check_formulas()?;
        let Self { model, sheet, header, actions, record, warnings, .. } = self;
        let line = record.line;
        let bad_cell = |at: usize, cause: String| {
            let cause = cells::error_value(&record.cells[at]).unwrap_or(cause);
            let message = format!("row {line}, column `{}`: {cause}", header.titles[at]);
            sheet.at(Diagnostic::new(Code::UnreadableCell, message), line, at)
        };
        let mut row = Row { line: Some(line), tick: self.rows_read - 1, ..Row::default() };
        if let Some(runs) = &mut self.runs {
            (row.run, row.tick) = runs.place(header, record, sheet, warnings, &bad_cell)?;
        }
        row.label = self.labels.map(|at| record.cells[at].clone());
        row.extra.resize(header.extras, String::new());
        let mut moved = Vec::new();
        for field in header.fields.iter().filter(|field| !record.uncomputed.contains(&field.at)) {
            let (text, start) = (record.cells[field.at].as_str(), row.values.len());
            let read = match field.meaning {
                Meaning::Variable(var)
                    if let Some(runs) = &mut self.runs
                        && cells::is_time(&model[var].domain, field, text) =>
                {
                    times::moment(text, field.format).map(|now| {
                        let (seconds, has_gone_back) = runs.seconds(row.run, field.at, now);
                        row.values.push((var, seconds.to_bits().cast_signed()));
                        if has_gone_back {
                            let warning = Diagnostic::new(
                                Code::DoubtfulRow,
                                "this time is earlier than the one before it",
                            );
                            warnings.add(sheet.at(
                                warning.help("a run that passes midnight needs dates too"),
                                line,
                                field.at,
                            ));
                        }
                    })
                }
                Meaning::Variable(var) => cells::coded_value(&model[var].domain, field.codes, text)
                    .map(|value| row.values.extend(value.map(|value| (var, value)))),
                Meaning::Agent(agent) => actions.read(agent, field.codes, text, &mut row.values),
                Meaning::Extra(position) => {
                    text.clone_into(&mut row.extra[position]);
                    Ok(())
                }
                Meaning::Run
                | Meaning::Tick { .. }
                | Meaning::Keep { .. }
                | Meaning::Continuous(_) => Ok(()),
            };
            read.map_err(|cause| bad_cell(field.at, cause))?;
            if field.format.is_some() && row.values.len() == start {
                let warning = Diagnostic::new(
                    Code::DoubtfulRow,
                    "this row has no time, so its clock is unknown",
                );
                warnings.add(sheet.at(warning, line, field.at));
            }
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
                    let warning = Diagnostic::new(
                        Code::DoubtfulRow,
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
            Some((old, count)) => {
                old.advisory &= warning.advisory;
                *count += 1;
            }
            None => self.0.push((warning, 1)),
        }
    }
}

/// `A` for 0, and `AA` for 26.
fn column_letters(at: usize) -> String {
    let before = if at < 26 { String::new() } else { column_letters(at / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (at % 26) as u8))
}

/// A cell in backquotes, cut short if it is long.
fn quoted(text: &str) -> String {
    let line = text.lines().next().unwrap_or("");
    let start: String = line.chars().take(60).collect();
    format!("`{start}{}`", if start.len() < text.len() { "..." } else { "" })
}
