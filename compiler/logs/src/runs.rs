//! Puts rows in their runs and ticks. A tick is held back only until no shifted column can add to it.

use std::collections::BTreeMap;

use agentc_base::Diagnostic;
use agentc_rules::VarId;
use chrono::NaiveDateTime;
use indexmap::IndexMap;

use super::header::{Header, Meaning};
use super::mistakes::{BadCell, Mistake};
use super::sheet::{Record, Sheet};
use super::{Row, cells};

/// A longer gap is far more likely a clock time in the wrong column than a pause.
const LONGEST_GAP: u64 = 1_000_000;

pub(super) struct Runs {
    runs: IndexMap<String, Run>,
    /// The most ticks by which a column is moved back.
    lag: u64,
    /// The run of the last row read, and after the last row, the run that is being emptied.
    current: usize,
    ended: bool,
}

#[derive(Default)]
struct Run {
    /// The tick and line of its last row.
    last: Option<(u64, usize)>,
    /// The tick to hand out next.
    next: u64,
    held: BTreeMap<u64, Row>,
    params: Vec<(VarId, i64, usize)>,
    /// The lengths of the cells that make its name.
    parts: Option<Vec<usize>>,
    /// For each column of times, its first and its latest.
    clocks: BTreeMap<usize, [NaiveDateTime; 2]>,
}

impl Runs {
    pub fn new(earliest_shift: i64) -> Self {
        let lag = earliest_shift.min(0).unsigned_abs();
        Self { runs: IndexMap::new(), lag, current: 0, ended: false }
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.runs.keys()
    }

    /// The run and the tick of a record.
    pub fn place(
        &mut self,
        header: &Header<'_>,
        record: &Record,
        sheet: &mut Sheet,
    ) -> Result<(usize, u64), Diagnostic> {
        let entered = self.enter(header, record, sheet);
        entered.map_err(|(at, cause)| header.bad_cell(record, sheet, at, cause))?;
        let last = self.runs[self.current].last;
        let following = last.map_or(0, |(tick, _)| tick + 1);
        let counted = header.fields.iter().find_map(|field| match field.meaning {
            Meaning::Tick { first } => Some((field.at, first)),
            _ => None,
        });
        let Some((at, first)) = counted else { return Ok((self.current, following)) };
        let text = record.cells[at].as_str();
        let tick = cells::whole_number(text, i64::MIN..=i64::MAX).and_then(|number| {
            let tick = number.checked_sub(first).and_then(|tick| u64::try_from(tick).ok());
            tick.ok_or_else(|| BadCell::BeforeFirstTick { text, first }.into())
        });
        let tick = tick.map_err(|cause| header.bad_cell(record, sheet, at, cause))?;
        if last.is_none() && tick > 0 {
            sheet.warn(Mistake::LateStart, record.line, at);
        }
        let error = match last {
            Some((_, earlier)) if tick < following => {
                Mistake::OutOfOrder { text, earlier, has_run: header.has_run() }
            }
            _ if tick - following > LONGEST_GAP => Mistake::LongGap { most: LONGEST_GAP },
            _ => return Ok((self.current, tick)),
        };
        Err(sheet.at(error, record.line, at))
    }

    /// Makes the record's run the present one. An error has the position of its cell.
    fn enter(
        &mut self,
        header: &Header<'_>,
        record: &Record,
        sheet: &mut Sheet,
    ) -> Result<(), (usize, String)> {
        let parts = Vec::from_iter(header.run.iter().map(|&at| record.cells[at].as_str()));
        let gap = parts.iter().position(|part| part.is_empty());
        if let Some(gap) = gap.filter(|_| parts.iter().any(|part| !part.is_empty())) {
            return Err((header.run[gap], BadCell::PartOfName.into()));
        }
        let name = if gap.is_some() { String::new() } else { parts.join(" ") };
        match header.run.first().map_or((0, "1"), |&at| (at, &name)) {
            (at, "") if self.runs.is_empty() => return Err((at, BadCell::NamelessRun.into())),
            (at, "") => sheet.warn(Mistake::NamelessRun, record.line, at),
            (_, name) if self.runs.get_index(self.current).is_some_and(|(old, _)| old == name) => {}
            (at, name) => {
                let entry = self.runs.entry(name.to_owned());
                self.current = entry.index();
                entry.or_default();
                if cells::is_error_value(name) {
                    sheet.warn(Mistake::RunOfAnError { name }, record.line, at);
                }
                let others = [name.to_lowercase(), name.to_uppercase()];
                if others.iter().any(|other| other != name && self.runs.contains_key(other)) {
                    sheet.warn(Mistake::RunInOtherCase, record.line, at);
                }
            }
        }
        if parts.len() > 1 && gap.is_none() {
            let lengths = || Vec::from_iter(parts.iter().map(|part| part.len()));
            if *self.runs[self.current].parts.get_or_insert_with(lengths) != lengths() {
                return Err((header.run[0], BadCell::SameName { name: &name }.into()));
            }
        }
        Ok(())
    }

    /// Notes a param's value. Gives the earlier line of the run that has another, if there is one.
    pub fn contradicts(
        &mut self,
        run: usize,
        param: VarId,
        value: i64,
        line: usize,
    ) -> Option<usize> {
        let params = &mut self.runs[run].params;
        let Some(&(_, known, earlier)) = params.iter().find(|(var, ..)| *var == param) else {
            params.push((param, value, line));
            return None;
        };
        (known != value).then_some(earlier)
    }

    pub fn has_clock(&self, run: usize, column: usize) -> bool {
        self.runs[run].clocks.contains_key(&column)
    }

    /// The seconds since the run's first time in this column, and whether the clock has gone back.
    pub fn seconds(&mut self, run: usize, column: usize, now: NaiveDateTime) -> (f64, bool) {
        let [first, latest] = self.runs[run].clocks.entry(column).or_insert([now; 2]);
        let (passed, has_gone_back) = (now - *first, now < std::mem::replace(latest, now));
        let exact = passed.num_microseconds().map(|whole| whole as f64 / 1e6);
        (exact.unwrap_or_else(|| passed.as_seconds_f64()), has_gone_back)
    }

    pub fn add(&mut self, mut row: Row) {
        let run = &mut self.runs[row.run];
        run.last = row.line.map(|line| (row.tick, line));
        if let Some(early) = run.held.remove(&row.tick) {
            row.values.extend(early.values);
            row.shifted = early.shifted;
        }
        run.held.insert(row.tick, row);
    }

    pub fn add_shifted(
        &mut self,
        run: usize,
        tick: u64,
        values: Vec<(VarId, i64)>,
        source: (usize, usize),
    ) {
        let row =
            self.runs[run].held.entry(tick).or_insert_with(|| Row { run, tick, ..Row::default() });
        row.values.extend(values);
        row.shifted.push(source);
    }

    /// The next tick of the present run, if later rows can add nothing to it.
    pub fn next_ready(&mut self) -> Option<Row> {
        let (_, run) = self.runs.get_index_mut(self.current)?;
        let complete = run.last?.0.checked_sub(self.lag)?;
        (run.next <= complete).then(|| run.take(self.current))
    }

    /// After the last row, the ticks that are still held.
    pub fn next_left(&mut self) -> Option<Row> {
        if !std::mem::replace(&mut self.ended, true) {
            self.current = 0;
        }
        while self.runs.get_index(self.current)?.1.held.is_empty() {
            self.current += 1;
        }
        Some(self.runs[self.current].take(self.current))
    }
}

impl Run {
    fn take(&mut self, run: usize) -> Row {
        let tick = self.next;
        self.next += 1;
        let row = self.held.remove(&tick).unwrap_or_else(|| Row { run, tick, ..Row::default() });
        Row { overhang: self.last.is_none_or(|(last, _)| tick > last), ..row }
    }
}
