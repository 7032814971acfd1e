//! From a row of data to the values of its tick.

use agentc_base::Diagnostic;

use super::habits::Habit;
use super::header::{Field, Meaning};
use super::mistakes::{BadCell, Mistake};
use super::runs::Runs;
use super::{Log, Row, cells, times};

impl Log<'_> {
    /// A formula without a value is an unknown cell. That cannot place a row, and in a table it
    /// would match anything.
    fn check_formulas(&mut self) -> Result<(), Diagnostic> {
        let Self { header, record, sheet, .. } = self;
        for field in header.fields.iter().filter(|field| record.uncomputed.contains(&field.at)) {
            let (title, line, at) = (&header.titles[field.at], record.line, field.at);
            if self.runs.is_none() || field.meaning.places_rows() {
                return Err(sheet.at(Mistake::FormulaNeeded { title }, line, at));
            }
            sheet.warn(Mistake::UnknownFormula { title, line, at }, line, at);
        }
        Ok(())
    }

    /// Reads the present record: into its run, or for a table into the row that is given back.
    pub(super) fn read_record(&mut self) -> Result<Option<Row>, Diagnostic> {
        self.check_formulas()?;
        let Self { model, sheet, header, actions, record, habits, .. } = self;
        let line = record.line;

        let mut row = Row { line: Some(line), tick: self.rows_read - 1, ..Row::default() };
        if let Some(runs) = &mut self.runs {
            (row.run, row.tick) = runs.place(header, record, sheet)?;
        }
        row.label = self.labels.map(|at| record.cells[at].clone());
        row.extra.resize(header.extras, String::new());
        let mut moved = Vec::new();
        let fields = header.fields.iter().zip(habits);
        for (field, habit) in fields.filter(|(field, _)| !record.uncomputed.contains(&field.at)) {
            let (text, start) = (record.cells[field.at].as_str(), row.values.len());
            let read = match field.meaning {
                Meaning::Variable(var)
                    if let Some(runs) = &mut self.runs
                        && cells::is_time(&model[var].domain, field, text) =>
                {
                    seconds(runs, habit, field, text, (row.run, line)).map(|(seconds, warning)| {
                        row.values.push((var, seconds.to_bits().cast_signed()));
                        warning.into_iter().for_each(|it| sheet.warn(it, line, field.at));
                    })
                }
                Meaning::Variable(var) => {
                    let domain = &model[var].domain;
                    cells::coded_value(domain, field.codes, text).and_then(|value| {
                        row.values.extend(value.map(|value| (var, value)));
                        let is_measured = domain.is_real()
                            && value.is_some()
                            && value != domain.none()
                            && !cells::is_coded(field.codes, text);
                        if is_measured { habit.note_number(text, line) } else { Ok(()) }
                    })
                }
                Meaning::Continuous(at) => {
                    let warning = habit.note_param(&model.continuous[at], text);
                    warning.into_iter().for_each(|it| sheet.warn(it, line, field.at));
                    Ok(())
                }
                Meaning::Agent(agent) => actions.read(agent, field.codes, text, &mut row.values),
                Meaning::Extra(position) => {
                    text.clone_into(&mut row.extra[position]);
                    Ok(())
                }
                Meaning::Run | Meaning::Tick { .. } | Meaning::Keep { .. } => Ok(()),
            };
            read.map_err(|cause| header.bad_cell(record, sheet, field.at, cause))?;
            if field.format.is_some() && row.values.len() == start {
                sheet.warn(Mistake::NoTime, line, field.at);
            }
            let (Some(runs), Some(&(var, value))) = (&mut self.runs, row.values.get(start)) else {
                continue;
            };
            if model.is_param(var) {
                if let Some(earlier) = runs.contradicts(row.run, var, value, line) {
                    let cause = BadCell::ParamChanges { earlier }.into();
                    return Err(header.bad_cell(record, sheet, field.at, cause));
                }
            } else if field.shift != 0 {
                moved.push((field, row.values.split_off(start)));
            }
        }
        let Some(runs) = &mut self.runs else { return Ok(Some(row)) };
        for (field, values) in moved {
            match row.tick.checked_add_signed(field.shift) {
                Some(tick) => runs.add_shifted(row.run, tick, values, (field.at + 1, line)),
                None => sheet.warn(Mistake::BeforeTickZero, line, field.at),
            }
        }
        runs.add(row);
        Ok(None)
    }
}

/// The seconds since the run's first time in this column, with a warning if they are in doubt.
fn seconds(
    runs: &mut Runs,
    habit: &mut Habit,
    field: &Field<'_>,
    text: &str,
    (run, line): (usize, usize),
) -> Result<(f64, Option<Mistake<'static>>), String> {
    let now = times::moment(text, field.format)?;
    let mut warning = None;
    if field.format.is_none() {
        let is_first = habit.note_time(text, line)?;
        if !runs.has_clock(run, field.at) && times::may_be_duration(text, now, is_first)? {
            warning = Some(Mistake::ClockOrDuration);
        }
    }
    let (seconds, has_gone_back) = runs.seconds(run, field.at, now);
    Ok((seconds, if has_gone_back { Some(Mistake::ClockGoesBack) } else { warning }))
}
