//! What only a whole column shows: that a cell which reads well alone cannot mean what it seems to.

use agentc_rules::Continuous;
use indexmap::IndexSet;

use super::header::Field;
use super::mistakes::{BadCell, Cell, Mistake};
use super::{cells, times};

/// So that memory stays bounded where each row has a label of its own.
const MOST_SPELLINGS: usize = 256;
const MARKS: [char; 2] = ['.', ','];

/// The first cell of each sort that a column has had.
#[derive(Default)]
pub(super) struct Habit {
    number: Option<Cell>,
    time: Option<Cell>,
    /// By mark: `2.5`, whose mark can only be a decimal one, and `2.500`, whose mark may group thousands.
    decimal: [Option<Cell>; 2],
    grouped: [Option<Cell>; 2],
    /// Of the column of a continuous param.
    param: Option<f64>,
    /// Of a column that `keep` reads.
    spellings: IndexSet<String>,
}

impl Habit {
    /// For a real variable's cell. The error is the cause, in words.
    pub fn note_number(&mut self, text: &str, line: usize) -> Result<(), String> {
        let first = |slot: &mut Option<Cell>| {
            _ = slot.get_or_insert_with(|| Cell { line, text: text.into() })
        };
        first(&mut self.number);
        if let Some(mark) = MARKS.iter().position(|&mark| times::decimal_mark(text) == Some(mark)) {
            let may_group = cells::grouped(text, &MARKS[mark..=mark]).is_some();
            first(if may_group { &mut self.grouped[mark] } else { &mut self.decimal[mark] });
        }
        for (mark, other) in [(0, 1), (1, 0)] {
            let other = self.decimal[other].as_ref().or(self.grouped[other].as_ref());
            if let Some((cell, other)) = self.grouped[mark].as_ref().zip(other) {
                return Err(BadCell::MixedMarks { cell, other }.into());
            }
        }
        self.has_one_sort()
    }

    /// For a time in a column with no stated format. Tells whether it is the first.
    pub fn note_time(&mut self, text: &str, line: usize) -> Result<bool, String> {
        let is_first =
            self.time.get_or_insert_with(|| Cell { line, text: text.into() }).line == line;
        self.has_one_sort().map(|()| is_first)
    }

    fn has_one_sort(&self) -> Result<(), String> {
        let both = self.number.as_ref().zip(self.time.as_ref());
        both.map_or(Ok(()), |(number, time)| Err(BadCell::NumberAndTime { number, time }.into()))
    }

    /// Where the mark that is unusual in such a file has been read as a decimal one, though no cell has
    /// shown that it is.
    pub fn doubtful_mark(&self, has_decimal_commas: bool) -> Option<(usize, Mistake<'_>)> {
        let mark = usize::from(!has_decimal_commas);
        let cell = self.grouped[mark].as_ref().filter(|_| self.decimal[mark].is_none())?;
        Some((cell.line, Mistake::DoubtfulMark { text: &cell.text, is_point: has_decimal_commas }))
    }

    /// For the cell of a continuous param, which nothing reads. A warning if that loses something.
    pub fn note_param<'p>(&mut self, param: &'p Continuous, text: &str) -> Option<Mistake<'p>> {
        let value = times::number(text).ok()?;
        let expected = param.open.err().unwrap_or(*self.param.get_or_insert(value));
        let differs = (value - expected).abs() > 1e-6 * expected.abs();
        differs.then_some(Mistake::UnreadParam { name: &param.name, is_set: param.open.is_err() })
    }

    pub fn note_spelling(&mut self, text: &str) {
        if self.spellings.len() < MOST_SPELLINGS && !self.spellings.contains(text) {
            self.spellings.insert(text.to_owned());
        }
    }

    /// A warning for each value of `keep` that no cell has, where some cell is spelt much like it.
    pub fn misspellings<'a>(&'a self, field: &Field<'a>) -> Vec<Mistake<'a>> {
        let spellings = || self.spellings.iter().map(String::as_str);
        let warning = |code: &[_], wanted: &'a str| {
            let is_absent = !spellings().any(|text| cells::is_coded(code, text));
            let mut unlisted = spellings().filter(|text| !cells::is_coded(field.codes, text));
            let found = unlisted.find(|text| is_absent && is_slip(wanted, text))?;
            Some(Mistake::NeverKept { wanted, found })
        };
        let codes = field.codes.chunks(1).filter(|_| self.spellings.len() < MOST_SPELLINGS);
        codes.filter_map(|code| warning(code, &code[0].0)).collect()
    }
}

/// Whether they differ by one slip of a key. `Day 1` beside `Day 2` is another day, and so with `Lever B`.
fn is_slip(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(str::to_lowercase);
    let words = |text: &str| {
        let all = text.split(|it: char| !it.is_alphabetic());
        String::from_iter(all.filter(|word| word.chars().count() > 1))
    };
    strsim::osa_distance(&a, &b) == 1 && words(&a) != words(&b)
}
