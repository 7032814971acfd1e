//! What each column means.
//!
//! A `log` declaration's word beats the model's own name, which beats that name in another letter case.

use agentc_base::{Code, Diagnostic, likely_spelling, listed};
use agentc_rules::{AgentId, CellMeaning, ColumnTarget, Model, Role, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::without_spaces;
use super::declarations::{Declarations, places};
use super::sheet::{Record, Sheet};
use super::{Warnings, quoted};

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
        names.extend(
            model
                .agents
                .iter()
                .zip(0..)
                .map(|(agent, id)| (agent.name.clone(), Meaning::Agent(AgentId(id)))),
        );
        names.extend(
            model
                .continuous
                .iter()
                .enumerate()
                .map(|(at, it)| (it.name.clone(), Meaning::Continuous(at))),
        );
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

    pub fn read(
        &self,
        record: &Record,
        sheet: &Sheet,
        warnings: &mut Warnings,
    ) -> Result<Header<'m>, Diagnostic> {
        let titles = &record.cells;
        let ambiguous = |at: usize, message: String| {
            sheet.at(Diagnostic::new(Code::AmbiguousHeader, message), record.line, at)
        };
        let declarations = Declarations { all: &self.model.log_mappings, titles };
        let mapping = declarations.applying().map_err(|message| ambiguous(0, message))?;
        let mut fields = Vec::new();
        let mut claimed = vec![false; titles.len()];
        for column in mapping.iter().flat_map(|mapping| &mapping.columns) {
            for at in places(column, titles) {
                claimed[at] = true;
                let meaning = match column.target {
                    ColumnTarget::Run => Meaning::Run,
                    ColumnTarget::Tick { first } => Meaning::Tick { first },
                    ColumnTarget::Variable(var) => Meaning::Variable(var),
                    ColumnTarget::Agent(agent) => Meaning::Agent(agent),
                    ColumnTarget::Keep { is_negated } => Meaning::Keep { is_negated },
                    ColumnTarget::Ignored => continue,
                };
                fields.push(Field {
                    at,
                    meaning,
                    shift: column.shift,
                    codes: &column.codes,
                    format: column.format.as_deref(),
                    claim: Claim::Declared,
                });
            }
        }
        let mut strangers = Vec::new();
        for at in (0..titles.len()).filter(|&at| !claimed[at] && !titles[at].is_empty()) {
            match self.meaning(&titles[at]).map_err(|message| ambiguous(at, message))? {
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
            let meaning = if let Meaning::Tick { .. } = field.meaning {
                Meaning::Tick { first: 0 }
            } else {
                field.meaning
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
            let (a, b) = (quoted(&titles[first]), quoted(&titles[field.at]));
            if claim == field.claim {
                let message = format!(
                    "columns {} and {}, {a} and {b}, hold the same thing",
                    first + 1,
                    field.at + 1
                );
                return Err(ambiguous(field.at, message).help("remove or rename one of them"));
            }
            let warning = Diagnostic::new(
                Code::IgnoredColumn,
                format!("the column {b} is ignored, because {a} names the same thing"),
            );
            warnings.add(sheet.at(warning, record.line, field.at));
        }
        let run = kept
            .iter()
            .filter(|field| field.meaning == Meaning::Run)
            .map(|field| field.at)
            .collect();
        kept.sort_by_key(|field| field.at);
        let lacking = declarations.nearest().filter(|_| mapping.is_none());
        if kept.iter().all(|field| field.meaning.places_rows())
            && (kept.is_empty() || !strangers.is_empty())
        {
            let mut error = Diagnostic::new(
                Code::NothingToJudge,
                "no column is a variable, a param or an agent of the specification",
            );
            error
                .help
                .extend(strangers.iter().filter_map(|&at| self.spelling(&titles[at])).take(3));
            error.help.push(lacking.unwrap_or_else(|| self.examples()));
            return Err(sheet.at(error, record.line, 0));
        }
        let is_own = |title: &str| matches!(self.meaning(title), Ok(Some((_, Claim::Exact))));
        for warning in declarations.near_misses(mapping, &is_own) {
            warnings.add(sheet.at(warning, record.line, 0));
        }
        let unapplied =
            self.model.log_mappings.iter().filter(|_| mapping.is_none() && !strangers.is_empty());
        for column in
            unapplied.flat_map(|mapping| &mapping.columns).filter(|column| column.shift != 0)
        {
            for at in places(column, titles).into_iter().filter(|at| !strangers.contains(at)) {
                let message = format!(
                    "the column {} is read without its `after {}`",
                    quoted(&titles[at]),
                    column.shift
                );
                let mut warning = Diagnostic::new(Code::DoubtfulRow, message);
                warning.help.extend(lacking.clone());
                warnings.add(sheet.at(warning, record.line, at));
            }
        }
        for (at, warning) in self.stranger_warnings(&strangers, titles, lacking) {
            warnings.add(sheet.at(warning, record.line, at));
        }
        let mapping = mapping.map(|mapping| mapping.name.as_str());
        Ok(Header {
            line: record.line,
            titles: titles.clone(),
            fields: kept,
            run,
            mapping,
            strangers,
            extras: self.extras,
        })
    }

    /// Each with its column. A likely misspelling always has its own.
    fn stranger_warnings(
        &self,
        strangers: &[usize],
        titles: &[String],
        lacking: Option<String>,
    ) -> Vec<(usize, Diagnostic)> {
        let spelled = strangers.iter().map(|&at| (at, self.spelling(&titles[at])));
        let (mut apart, mut together): (Vec<_>, Vec<_>) =
            spelled.partition(|(_, spelling)| spelling.is_some());
        if together.len() <= MOST_STRANGERS_APART {
            apart.append(&mut together);
            apart.sort();
        }
        let warning = |at: usize, message: String, spelling: Option<String>| {
            let mut warning = Diagnostic::new(Code::IgnoredColumn, message);
            warning.help.extend(spelling.or_else(|| lacking.clone()));
            (at, warning)
        };
        let own = |(at, spelling): (usize, Option<String>)| {
            let title = quoted(&titles[at]);
            let message = format!("the column {title} is not in the specification, and is ignored");
            warning(at, message, spelling)
        };
        let shared = together.first().map(|&(first, _)| {
            let names: Vec<String> = together.iter().map(|(at, _)| quoted(&titles[*at])).collect();
            let (count, names) = (names.len(), listed(&names, "and", 5));
            let message =
                format!("{count} columns are not in the specification, and are ignored: {names}");
            warning(first, message, None)
        });
        apart.into_iter().map(own).chain(shared).collect()
    }

    fn meaning(&self, title: &str) -> Result<Option<(Meaning, Claim)>, String> {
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
                Err(format!(
                    "the header {} could mean two things: write `log.{a}` for the log's own column, or `model.{a}`",
                    quoted(title)
                ))
            }
            [(a, _), (b, _), ..] => {
                Err(format!("the header {} could mean `{a}` or `{b}`", quoted(title)))
            }
        }
    }

    fn spelling(&self, title: &str) -> Option<String> {
        let declared = self.model.log_mappings.iter().flat_map(|mapping| &mapping.columns);
        let names = || self.names.iter().map(|(name, _)| name.as_str());
        // `aim` for `robot.aim`, or `food` for `food[p1]`.
        let part =
            |name: &&str| name.split(['.', '[']).any(|part| part.eq_ignore_ascii_case(title));
        let guess =
            likely_spelling(title, names().chain(declared.map(|column| column.header.as_str())));
        let guess =
            guess.or_else(|| names().find(part)).filter(|guess| key(guess) != key(title))?;
        Some(format!("did you mean `{guess}` for {}?", quoted(title)))
    }

    fn examples(&self) -> String {
        let names: Vec<String> = self
            .names
            .iter()
            .filter(|(name, _)| !name.starts_with("log."))
            .map(|(name, _)| format!("`{name}`"))
            .collect();
        format!(
            "a header may be {}; a `log` declaration maps other headers to these",
            listed(&names, "or", 8)
        )
    }
}
