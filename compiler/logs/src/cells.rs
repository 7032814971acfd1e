//! The value of one cell, however a spreadsheet spelled it. An error is the cause, in words.

use std::ops::RangeInclusive;

use agentc_rules::{ActionId, AgentId, CellMeaning, Domain, Model, VarId};
use rustc_hash::FxHashMap;

use super::header::Field;
use super::mistakes::BadCell;
use super::times;

type Codes<'m> = &'m [(String, CellMeaning)];

const UNKNOWN: [&str; 5] = ["?", "NA", "N/A", "#N/A", "NaN"];
const ERROR_VALUES: [&str; 8] =
    ["#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"];
/// These mark thousands, and nothing else.
pub(super) const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '_'];
const TRUE: [&str; 5] = ["true", "1", "yes", "t", "y"];
const FALSE: [&str; 5] = ["false", "0", "no", "f", "n"];

/// A value of the domain, or `None` for an unknown one.
pub fn parse_value(domain: &Domain, text: &str) -> Result<Option<i64>, String> {
    let text = text.trim();
    let is_name =
        matches!(domain.plain(), Domain::Enum(names) if names.iter().any(|name| name == text));
    if !is_name && (text.is_empty() || is_among(text, &UNKNOWN)) {
        return Ok(None);
    }
    let value = domain.parse(text, &scalar);
    let in_record = |cause| match domain.record() {
        Some(_) => BadCell::InRecord { text, cause }.into(),
        None => cause,
    };
    value.map(Some).map_err(in_record)
}

fn scalar(domain: &Domain, text: &str) -> Result<i64, String> {
    match domain {
        Domain::Bool if is_among(text, &TRUE) => Ok(1),
        Domain::Bool if is_among(text, &FALSE) => Ok(0),
        Domain::Bool => {
            whole_number(text, 0..=1).map_err(|_| BadCell::NoTruthValue { text }.into())
        }
        Domain::Enum(names) => match names.iter().position(|name| name == text) {
            Some(at) => Ok(at as i64),
            None => {
                let names = || names.iter().map(String::as_str);
                let found = in_any_case(text, names().zip(0..))?;
                found.ok_or_else(|| BadCell::NoName { text, names: names().collect() }.into())
            }
        },
        Domain::Real => times::number(text).map(|number| (number + 0.0).to_bits().cast_signed()),
        _ => whole_number(text, domain.values()),
    }
}

pub(super) fn coded_value(
    domain: &Domain,
    codes: Codes<'_>,
    text: &str,
) -> Result<Option<i64>, String> {
    match code(codes, text)? {
        Some(CellMeaning::Value(value)) => Ok(Some(value)),
        Some(CellMeaning::Unknown | CellMeaning::Nothing | CellMeaning::Action(_)) => Ok(None),
        None => parse_value(domain, text).map_err(|cause| with_codes(cause, codes)),
    }
}

pub(super) fn is_coded(codes: Codes<'_>, text: &str) -> bool {
    code(codes, text) != Ok(None)
}

/// Whether a cell of a real variable is neither unknown nor a code, nor a number where that is wanted.
pub(super) fn is_time(domain: &Domain, field: &Field<'_>, text: &str) -> bool {
    domain.is_real()
        && !is_coded(field.codes, text)
        && match parse_value(domain, text) {
            Ok(value) => field.format.is_some() && value.is_some() && value != domain.none(),
            Err(_) => true,
        }
}

/// Whether a cell that starts with `#` stands for a value, and so is no comment.
pub(super) fn is_marked_value(codes: Codes<'_>, text: &str) -> bool {
    is_among(text, &UNKNOWN) || is_error_value(text) || is_coded(codes, text)
}

/// Whether a spreadsheet shows in this cell that a formula failed.
pub(super) fn is_error_value(text: &str) -> bool {
    ERROR_VALUES.contains(&text)
}

/// Reads `3`, `+3`, `3.0`, `3,00`, `3e2` and `3 000`. `3,000` is 3 or 3000, so it is read only if
/// just one of them is allowed.
pub(super) fn whole_number(text: &str, allowed: RangeInclusive<i64>) -> Result<i64, String> {
    let readings = match text.parse() {
        Ok(value) if allowed.contains(&value) => return Ok(value),
        Ok(value) => vec![value],
        Err(_) => readings(text),
    };
    let fitting: Vec<i64> =
        readings.iter().copied().filter(|value| allowed.contains(value)).collect();
    let cause = match fitting[..] {
        [value] => return Ok(value),
        [a, b, ..] => BadCell::TwoNumbers { text, a, b },
        [] if !readings.is_empty() => BadCell::Outside { text, allowed },
        [] if text.is_empty() => BadCell::Empty,
        [] => BadCell::NotWhole { text },
    };
    Err(cause.into())
}

/// The whole number, if these separators can be marking its thousands.
pub(super) fn grouped(text: &str, separators: &[char]) -> Option<i64> {
    let mut groups = text.split(separators);
    let first = groups.next()?.trim_start_matches(['+', '-']);
    let sound = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3);
    sound.then(|| text.replace(separators, "").parse().ok())?
}

fn readings(text: &str) -> Vec<i64> {
    let text = text.replace('\u{2212}', "-");
    let grouped = |separators: &[char]| grouped(&text, separators);
    // Up to here a double holds every whole number exactly.
    let exact = |value: &f64| value.fract() == 0.0 && value.abs() < 9e15;
    let decimal = text.replacen(',', ".", 1).parse::<f64>().ok();
    match (decimal, grouped(&[',']).or_else(|| grouped(&['.']))) {
        // `1,234` may well be a measurement with a fraction, so it is not taken for 1234.
        (Some(decimal), _) if !exact(&decimal) => Vec::new(),
        (Some(decimal), Some(whole)) if decimal as i64 != whole => vec![decimal as i64, whole],
        (Some(decimal), _) => vec![decimal as i64],
        (None, whole) => whole.or_else(|| grouped(&SPACERS)).into_iter().collect(),
    }
}

/// The names of each agent's actions.
pub(super) struct Actions<'m> {
    model: &'m Model,
    /// Without spaces.
    names: FxHashMap<AgentId, FxHashMap<String, ActionId>>,
}

impl<'m> Actions<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut names: FxHashMap<_, FxHashMap<_, _>> = FxHashMap::default();
        for (action, id) in model.actions.iter().zip(0..) {
            names
                .entry(action.agent)
                .or_default()
                .insert(without_spaces(&action.name), ActionId(id));
        }
        Self { model, names }
    }

    /// Adds a value for each of the agent's `performs` variables, unless the cell is unknown.
    pub fn read(
        &self,
        agent: AgentId,
        codes: Codes<'_>,
        text: &str,
        values: &mut Vec<(VarId, i64)>,
    ) -> Result<(), String> {
        let whole = code(codes, text)?;
        let mut meanings: Vec<CellMeaning> = whole.into_iter().collect();
        for word in words(text).filter(|_| whole.is_none()) {
            meanings
                .push(self.meaning(agent, codes, word).map_err(|cause| with_codes(cause, codes))?);
        }
        match meanings.iter().filter(|&&meaning| meaning == CellMeaning::Unknown).count() {
            0 => values.extend(self.model[agent].actions.iter().map(|&action| {
                let is_done = meanings.contains(&CellMeaning::Action(action));
                (self.model[action].performs, i64::from(is_done))
            })),
            unknown if unknown == meanings.len() => {}
            _ => return Err(BadCell::PartlyUnknown { text }.into()),
        }
        Ok(())
    }

    fn meaning(&self, agent: AgentId, codes: Codes<'_>, word: &str) -> Result<CellMeaning, String> {
        if let Some(code) = code(codes, word)? {
            return Ok(code);
        }
        let names = self.names.get(&agent);
        let exact = |name: &str| names.and_then(|names| names.get(name)).copied();
        if let Some(action) = exact(word) {
            return Ok(CellMeaning::Action(action));
        }
        if is_among(word, &UNKNOWN) {
            return Ok(CellMeaning::Unknown);
        }
        let bare = without_spaces(word);
        let bare = bare.strip_suffix("()").unwrap_or(&bare);
        let options = names.into_iter().flatten().map(|(name, &action)| (name.as_str(), action));
        let found = match exact(bare) {
            Some(action) => Some(action),
            None => in_any_case(bare, options)?,
        };
        found.map(CellMeaning::Action).ok_or_else(|| {
            let agent = &self.model[agent];
            let names = agent.actions.iter().map(|&id| self.model[id].name.as_str()).collect();
            BadCell::NoAction { text: word, agent: &agent.name, names }.into()
        })
    }
}

/// Splits at spaces, commas and semicolons outside brackets, but not just before a bracket.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let separates = |letter: char| letter.is_whitespace() || letter == ',' || letter == ';';
        rest = rest.trim_start_matches(separates);
        let mut depth = 0;
        let end = rest.char_indices().find(|&(at, letter)| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth <= 0 && separates(letter) && !rest[at..].trim_start().starts_with('(')
        });
        let word;
        (word, rest) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
        Some(word).filter(|word| !word.is_empty())
    })
}

/// What a `log` declaration makes of a cell: as written, in another letter case, or as the same number.
fn code(codes: Codes<'_>, text: &str) -> Result<Option<CellMeaning>, String> {
    if codes.is_empty() {
        return Ok(None);
    }
    if let Some((_, code)) = codes.iter().find(|(name, _)| name.trim() == text) {
        return Ok(Some(*code));
    }
    let number = |text: &str| text.replacen(',', ".", 1).parse::<f64>().ok();
    let same_number =
        || codes.iter().find(|(name, _)| number(name).is_some() && number(name) == number(text));
    let found = in_any_case(text, codes.iter().map(|(name, code)| (name.trim(), *code)))?;
    Ok(found.or_else(|| same_number().map(|(_, code)| *code)))
}

fn in_any_case<'n, T: PartialEq>(
    text: &str,
    options: impl Iterator<Item = (&'n str, T)>,
) -> Result<Option<T>, String> {
    let lower = |text: &'n str| text.chars().flat_map(char::to_lowercase);
    let wanted = || text.chars().flat_map(char::to_lowercase);
    let mut found: Vec<(&str, T)> = options.filter(|(name, _)| lower(name).eq(wanted())).collect();
    found.sort_by_key(|(name, _)| *name);
    match found.iter().find(|other| other.1 != found[0].1) {
        Some((other, _)) => Err(BadCell::TwoNames { text, a: found[0].0, b: other }.into()),
        None => Ok(found.pop().map(|(_, value)| value)),
    }
}

fn with_codes(cause: String, codes: Codes<'_>) -> String {
    if codes.is_empty() { cause } else { BadCell::NoCode { codes, cause }.into() }
}

fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

pub(super) fn without_spaces(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_whitespace()).collect()
}
