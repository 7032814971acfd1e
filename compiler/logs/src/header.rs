//! What each column means.
//!
//! A `log` declaration's word beats the model's own name, which beats that name in another letter case.

use agentc_base::{Diagnostic, likely_spelling};
use agentc_rules::{AgentId, CellMeaning, ColumnTarget, MappedColumn, Model, Role, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{is_error_value, without_spaces};
use super::declarations::{Declarations, places};
use super::mistakes::{BadCell, Guess, Lack, Mistake};
use super::sheet::{Record, Sheet};

/// More unknown columns than this share one warning.
const MOST_STRANGERS_APART: usize = 3;

pub(super) struct Header<'m> {
    pub line: usize,
    pub titles: Vec<String>,
    /// In the order of the file. One column may have several.
    pub fields: Vec<Field<'m>>,
    /// The columns that name a run, in the order in which they are declared.
    pub run: Vec<usize>,
    pub mapping: Option<&'m str>,
    /// The columns whose titles mean nothing.
    pub strangers: Vec<usize>,
    /// How many headers the caller has of its own.
    pub extras: usize,
}

pub(super) struct Field<'m> {
    /// The position of its column.
    pub at: usize,
    pub meaning: Meaning,
    pub shift: i64,
    pub codes: &'m [(String, CellMeaning)],
    pub format: Option<&'m str>,
    claim: Claim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    Run,
    Tick {
        first: i64,
    },
    Variable(VarId),
    Agent(AgentId),
    Extra(usize),
    /// It decides whether a row is read at all.
    Keep {
        is_negated: bool,
    },
    /// The continuous param at this position, which a simulation writes and nothing reads.
    Continuous(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Declared,
    Exact,
    OtherCase,
}

/// The headers that mean something for a model.
pub(super) struct Vocabulary<'m> {
    model: &'m Model,
    names: Vec<(String, Meaning)>,
    /// Positions in `names`, by their keys.
    positions: FxHashMap<String, Vec<usize>>,
    declared: FxHashSet<String>,
    extras: usize,
}

impl Meaning {
    pub fn places_rows(self) -> bool {
        matches!(self, Self::Run | Self::Tick { .. } | Self::Keep { .. })
    }
}

impl Header<'_> {
    /// A spreadsheet's error in the cell explains any other cause.
    pub fn bad_cell(&self, record: &Record, sheet: &Sheet, at: usize, cause: String) -> Diagnostic {
        let (text, title, line) = (&record.cells[at], &self.titles[at], record.line);
        let cause = if is_error_value(text) { BadCell::ErrorValue { text }.into() } else { cause };
        sheet.at(Mistake::Cell { line, title, cause }, line, at)
    }

    pub fn has_run(&self) -> bool {
        !self.run.is_empty()
    }

    pub fn has_tick(&self) -> bool {
        self.fields.iter().any(|field| matches!(field.meaning, Meaning::Tick { .. }))
    }
}

pub(super) fn key(title: &str) -> String {
    without_spaces(title).to_lowercase()
}

impl<'m> Vocabulary<'m> {
    pub fn new(model: &'m Model, extra: &[&str]) -> Self {
        let variables = model.var_ids().filter(|&var| {
            model[var].is_declared()
                || matches!(model[var].role, Role::Percept | Role::Awake | Role::Received)
        });
        let mut names: Vec<(String, Meaning)> =
            variables.map(|var| (model[var].name.clone(), Meaning::Variable(var))).collect();
        for (agent, id) in model.agents.iter().zip(0..) {
            names.push((agent.name.clone(), Meaning::Agent(AgentId(id))));
        }
        for (at, param) in model.continuous.iter().enumerate() {
            names.push((param.name.clone(), Meaning::Continuous(at)));
        }
        for (counter, meaning) in [("run", Meaning::Run), ("tick", Meaning::Tick { first: 0 })] {
            let namesake =
                names.iter().find(|(name, _)| name == counter).map(|(_, meaning)| *meaning);
            names.extend(namesake.map(|meaning| (format!("model.{counter}"), meaning)));
            names.extend([(counter.to_owned(), meaning), (format!("log.{counter}"), meaning)]);
        }
        let taken: FxHashSet<String> = names.iter().map(|(name, _)| name.clone()).collect();
        let own = extra.iter().enumerate().filter(|(_, name)| !taken.contains(**name));
        names.extend(own.map(|(at, name)| ((*name).to_owned(), Meaning::Extra(at))));
        let mut positions: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (at, (name, _)) in names.iter().enumerate() {
            positions.entry(key(name)).or_default().push(at);
        }
        let declared = model.log_mappings.iter().flat_map(|mapping| &mapping.columns);
        let declared = declared.map(|column| key(&column.header)).collect();
        Self { model, names, positions, declared, extras: extra.len() }
    }

    /// How many different headers these cells would be.
    pub fn score(&self, cells: &[String]) -> usize {
        let keys = cells.iter().map(|cell| key(cell));
        let known =
            keys.filter(|key| self.positions.contains_key(key) || self.declared.contains(key));
        known.collect::<FxHashSet<_>>().len()
    }

    pub fn read(&self, record: &Record, sheet: &mut Sheet) -> Result<Header<'m>, Diagnostic> {
        let (titles, line) = (&record.cells, record.line);
        let declarations = Declarations { all: &self.model.log_mappings, titles };
        let mapping = declarations.applying().map_err(|it| sheet.at(it, line, 0))?;
        let mut fields = Vec::new();
        let mut claimed = vec![false; titles.len()];
        for column in mapping.iter().flat_map(|mapping| &mapping.columns) {
            for at in places(&column.header, titles) {
                claimed[at] = true;
                let meaning = match column.target {
                    ColumnTarget::Run => Meaning::Run,
                    ColumnTarget::Tick { first } => Meaning::Tick { first },
                    ColumnTarget::Variable(var) => Meaning::Variable(var),
                    ColumnTarget::Agent(agent) => Meaning::Agent(agent),
                    ColumnTarget::Keep { is_negated } => Meaning::Keep { is_negated },
                    ColumnTarget::Ignored => continue,
                };
                let (shift, codes, format) =
                    (column.shift, &column.codes, column.format.as_deref());
                fields.push(Field { at, meaning, shift, codes, format, claim: Claim::Declared });
            }
        }
        let mut strangers = Vec::new();
        for at in (0..titles.len()).filter(|&at| !claimed[at] && !titles[at].is_empty()) {
            match self.meaning(&titles[at]).map_err(|it| sheet.at(it, line, at))? {
                Some((meaning, claim)) => {
                    fields.push(Field { at, meaning, shift: 0, codes: &[], format: None, claim })
                }
                None => strangers.push(at),
            }
        }
        fields.sort_by_key(|field| field.claim);
        let mut winners: FxHashMap<Meaning, (usize, Claim)> = FxHashMap::default();
        let mut kept = Vec::new();
        for field in fields {
            let meaning = match field.meaning {
                Meaning::Tick { .. } => Meaning::Tick { first: 0 },
                other => other,
            };
            let may_repeat = field.claim == Claim::Declared
                && matches!(meaning, Meaning::Run | Meaning::Keep { .. });
            let earlier = winners.get(&meaning).filter(|(first, _)| {
                !may_repeat || *first != field.at && key(&titles[*first]) == key(&titles[field.at])
            });
            let Some(&(first, claim)) = earlier else {
                winners.insert(meaning, (field.at, field.claim));
                kept.push(field);
                continue;
            };
            let second = field.at;
            if claim == field.claim {
                return Err(sheet.at(Mistake::SameColumns { first, second, titles }, line, second));
            }
            let (title, by) = (&titles[second], &titles[first]);
            sheet.warn(Mistake::Outranked { title, by }, line, second);
        }
        let run = kept.iter().filter(|it| it.meaning == Meaning::Run).map(|it| it.at).collect();
        kept.sort_by_key(|field| field.at);
        let nearest = declarations.nearest();
        let lack = nearest.as_ref().filter(|_| mapping.is_none());
        if kept.iter().all(|field| field.meaning.places_rows())
            && (kept.is_empty() || !strangers.is_empty())
        {
            let guesses =
                strangers.iter().filter_map(|&at| self.spelling(&titles[at])).take(3).collect();
            let spellings = self.names.chunk_by(|(_, a), (_, b)| a == b && a.places_rows());
            let names = spellings.map(|all| all[0].0.as_str()).collect();
            return Err(sheet.at(Mistake::NoKnownColumn { guesses, lack, names }, line, 0));
        }
        let is_own = |title: &str| matches!(self.meaning(title), Ok(Some((_, Claim::Exact))));
        for warning in declarations.near_misses(mapping, &is_own) {
            sheet.warn(warning, line, 0);
        }
        if mapping.is_none() && !strangers.is_empty() {
            for column in self.declared_columns().filter(|column| column.shift != 0) {
                for at in
                    places(&column.header, titles).into_iter().filter(|at| !strangers.contains(at))
                {
                    let (title, shift) = (&titles[at], column.shift);
                    sheet.warn(Mistake::Unshifted { title, shift, lack }, line, at);
                }
            }
        }
        self.warn_of_strangers(&strangers, record, lack, sheet);
        let (titles, mapping) = (titles.clone(), mapping.map(|mapping| mapping.name.as_str()));
        Ok(Header { line, titles, fields: kept, run, mapping, strangers, extras: self.extras })
    }

    /// A likely misspelling always has a warning of its own.
    fn warn_of_strangers(
        &self,
        strangers: &[usize],
        Record { line, cells, .. }: &Record,
        lack: Option<&Lack<'_>>,
        sheet: &mut Sheet,
    ) {
        let spelled = strangers.iter().map(|&at| (at, self.spelling(&cells[at])));
        let (mut apart, mut together): (Vec<_>, Vec<_>) =
            spelled.partition(|(_, guess)| guess.is_some());
        if together.len() <= MOST_STRANGERS_APART {
            apart.append(&mut together);
            apart.sort();
        }
        for (at, guess) in apart {
            sheet.warn(Mistake::Stranger { title: &cells[at], guess, lack }, *line, at);
        }
        if let Some(&(first, _)) = together.first() {
            let titles = together.iter().map(|&(at, _)| cells[at].as_str()).collect();
            sheet.warn(Mistake::Strangers { titles, lack }, *line, first);
        }
    }

    fn meaning<'a>(&'a self, title: &'a str) -> Result<Option<(Meaning, Claim)>, Mistake<'a>> {
        let alike =
            || self.positions.get(&key(title)).into_iter().flatten().map(|&at| &self.names[at]);
        let exact: Vec<_> =
            alike().filter(|(name, _)| without_spaces(name) == without_spaces(title)).collect();
        let (found, claim) = if exact.is_empty() {
            (alike().collect(), Claim::OtherCase)
        } else {
            (exact, Claim::Exact)
        };
        match found.as_slice() {
            [] => Ok(None),
            [(_, meaning)] => Ok(Some((*meaning, claim))),
            [(a, _), (b, _), ..]
                if a == b && self.positions.contains_key(&format!("model.{a}")) =>
            {
                Err(Mistake::CounterOrName { title, name: a })
            }
            [(a, _), (b, _), ..] => Err(Mistake::TwoNames { title, a, b }),
        }
    }

    fn spelling<'a>(&'a self, title: &'a str) -> Option<Guess<'a>> {
        let declared = self.declared_columns().map(|column| column.header.as_str());
        // `aim` for `robot.aim`, or `food` for `food[p1]`.
        let part =
            |name: &&str| name.split(['.', '[']).any(|part| part.eq_ignore_ascii_case(title));
        let guess = likely_spelling(title, self.names().chain(declared));
        let guess = guess.or_else(|| self.names().find(part))?;
        (key(guess) != key(title)).then_some((title, guess))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(name, _)| name.as_str())
    }

    fn declared_columns(&self) -> impl Iterator<Item = &MappedColumn> {
        self.model.log_mappings.iter().flat_map(|mapping| &mapping.columns)
    }
}
