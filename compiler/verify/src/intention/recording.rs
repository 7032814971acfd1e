//! A trace as it was written down.

use agentc_base::{Diagnostic, Files, Span};
use agentc_logs::{Column, Log, Row};
use agentc_rules::{FileName, Model, VarId};

use crate::words::{Tick, TraceMistake};

/// A gap in the ticks is filled with rows, so a short file can stand for many.
pub(crate) const MOST_ROWS: usize = 1_000_000;

#[derive(Clone)]
pub struct Recording {
    pub path: String,
    /// Where the specification names it.
    pub span: Span,
    columns: Vec<Column>,
    /// One for each tick.
    pub rows: Vec<Row>,
}

impl Recording {
    pub fn read(
        model: &Model,
        files: &dyn Files,
        name: &FileName,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Box<Diagnostic>> {
        let path = model.path_of(name);
        let named = |error: Diagnostic| Box::new(error.label(name.span, "the trace"));
        let mut log = Log::open(model, files, &path, &[]).map_err(named)?;
        let (path, mut rows) = (path.display().to_string(), Vec::new());
        // A warning about the header often explains a cell that is refused.
        while let Some(row) =
            log.next_row().inspect_err(|_| warnings.extend(log.warnings())).map_err(named)?
        {
            if row.run > 0 || rows.len() == MOST_ROWS {
                let mistake =
                    if row.run > 0 { TraceMistake::SecondRun } else { TraceMistake::TooLong };
                return Err(named(mistake.worded().outside(&path, row.line.unwrap_or(1), 1)));
            }
            rows.extend(Some(row).filter(|row| !row.overhang));
        }
        warnings.extend(log.warnings());
        Ok(Self { path, span: name.span, columns: log.columns().to_vec(), rows })
    }

    /// One that is in no file.
    pub fn drawn(span: Span, rows: impl Iterator<Item = Vec<(VarId, i64)>>) -> Self {
        let rows = (0..).zip(rows).map(|(tick, values)| Row { tick, values, ..Row::default() });
        Self { path: String::new(), span, columns: Vec::new(), rows: rows.collect() }
    }

    pub fn column(&self, var: VarId) -> Option<&Column> {
        self.columns.iter().find(|column| column.variables.contains(&var))
    }

    pub fn tick(&self, number: usize) -> Tick {
        Tick { number, line: self.rows[number].line }
    }

    /// Places a mistake at a variable's cell, or else at the row; for a gap, at the row after it.
    pub fn at(&self, mistake: TraceMistake<'_>, tick: usize, var: Option<VarId>) -> Diagnostic {
        let column = var.and_then(|var| self.column(var));
        let line_of = |row: &Row| column.map_or(row.line, |column| row.line_of(column));
        let diagnostic = mistake.worded().label(self.span, "the trace");
        match self.rows[tick..].iter().find_map(line_of) {
            Some(line) => diagnostic.outside(&self.path, line, column.map_or(1, |at| at.number)),
            None => diagnostic,
        }
    }
}
