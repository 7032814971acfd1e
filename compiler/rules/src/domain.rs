//! The values of a variable. Unless it is real, each is one of a run of consecutive integers.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::{Sort, show_double};

/// What an optional real holds for `none`: the least double.
const NO_REAL: i64 = f64::MIN.to_bits().cast_signed();

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    Bool,
    Range {
        min: i64,
        max: i64,
    },
    Enum(Arc<[String]>),
    /// Those of a record type, or of each of some messages in turn, numbered from 0.
    Records(Arc<[Record]>),
    /// `none` is one less than the least plain value, and the others keep their numbers.
    Optional(Arc<Domain>),
    /// A double, held as its bits. Its bounds are just its first value, since no engine lists it.
    Real,
}

/// Its values are ordered field by field, so each field is a digit of their number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    pub name: String,
    pub fields: Vec<(String, Domain)>,
    size: u64,
    /// Its fields, with those of the records inside it.
    parts: u64,
}

impl Record {
    pub const MOST_VALUES: u64 = 1 << 48;
    pub const MOST_PARTS: u64 = 256;

    /// `None` if it passes one of the limits.
    pub fn new(name: String, fields: Vec<(String, Domain)>) -> Option<Self> {
        let size =
            fields.iter().try_fold(1, |size: u64, (_, field)| size.checked_mul(field.size()))?;
        let inner = |(_, field): &(String, Domain)| field.record().map_or(0, |record| record.parts);
        let parts = fields.len() as u64 + fields.iter().map(inner).sum::<u64>();
        (size <= Self::MOST_VALUES && parts <= Self::MOST_PARTS).then_some(Self {
            name,
            fields,
            size,
            parts,
        })
    }

    pub fn size(&self) -> i64 {
        self.size as i64
    }

    /// What one step of a field adds to the number.
    pub fn stride(&self, field: usize) -> i64 {
        self.fields[field + 1..].iter().map(|(_, later)| later.size() as i64).product()
    }

    /// Each field's name, domain and value.
    pub fn split(&self, number: i64) -> impl Iterator<Item = (&str, &Domain, i64)> {
        self.fields.iter().enumerate().map(move |(at, (name, domain))| {
            let digit = number / self.stride(at) % domain.size() as i64;
            (name.as_str(), domain, domain.bounds().0 + digit)
        })
    }

    /// `Cell(x, y)`, with these words for the fields.
    fn spell(&self, fields: impl Iterator<Item = String>) -> String {
        match Vec::from_iter(fields).join(", ") {
            none if none.is_empty() => self.name.clone(),
            all => format!("{}({all})", self.name),
        }
    }

    fn pattern(&self) -> String {
        self.spell(self.fields.iter().map(|(name, _)| name.clone()))
    }
}

impl Domain {
    pub fn bounds(&self) -> (i64, i64) {
        match self {
            Domain::Bool => (0, 1),
            Domain::Range { min, max } => (*min, *max),
            Domain::Enum(values) => (0, values.len() as i64 - 1),
            Domain::Records(all) => (0, all.iter().map(Record::size).sum::<i64>() - 1),
            Domain::Real => (0, 0),
            Domain::Optional(_) if self.is_real() => (NO_REAL, NO_REAL),
            Domain::Optional(plain) => (plain.bounds().0 - 1, plain.bounds().1),
        }
    }

    pub fn values(&self) -> RangeInclusive<i64> {
        let (min, max) = self.bounds();
        min..=max
    }

    pub fn size(&self) -> u64 {
        let (min, max) = self.bounds();
        max.abs_diff(min) + 1
    }

    pub fn bits(&self) -> u32 {
        u64::BITS - (self.size() - 1).leading_zeros()
    }

    pub fn sort(&self) -> Sort {
        let (min, max) = self.bounds();
        match self {
            Domain::Bool => Sort::Bool,
            _ if self.is_real() => Sort::Real,
            _ => Sort::Int { min, max },
        }
    }

    /// Whether it is `real` or `real?`.
    #[inline]
    pub fn is_real(&self) -> bool {
        matches!(self.plain(), Domain::Real)
    }

    /// With `none`.
    pub fn optional(self) -> Self {
        if self.none().is_some() { self } else { Domain::Optional(self.into()) }
    }

    /// Without `none`.
    pub fn plain(&self) -> &Self {
        if let Domain::Optional(plain) = self { plain } else { self }
    }

    /// The number of `none`, if that is among its values.
    pub fn none(&self) -> Option<i64> {
        matches!(self, Domain::Optional(_)).then(|| self.bounds().0)
    }

    /// Of a record type, or of an optional one.
    pub fn record(&self) -> Option<&Record> {
        if let Domain::Records(all) = self.plain() { all.first() } else { None }
    }

    /// The record or message that a value is, and its number among that one's values.
    pub fn record_of(&self, value: i64) -> Option<(&Record, i64)> {
        let Domain::Records(all) = self.plain() else { return None };
        let mut each = Record::numbered(all).map(|(record, first)| (record, value - first));
        each.find(|(record, number)| (0..record.size()).contains(number))
    }

    /// A value as the language writes it.
    pub fn show(&self, value: i64) -> String {
        let shown = match self {
            Domain::Bool => Some((value != 0).to_string()),
            Domain::Range { .. } => None,
            Domain::Real => Some(show_double(f64::from_bits(value.cast_unsigned()))),
            Domain::Enum(values) => values.get(value as usize).cloned(),
            Domain::Records(_) => self.record_of(value).map(|(record, number)| {
                record.spell(record.split(number).map(|(_, domain, value)| domain.show(value)))
            }),
            Domain::Optional(_) if self.none() == Some(value) => Some("none".to_owned()),
            Domain::Optional(plain) => Some(plain.show(value)),
        };
        shown.unwrap_or_else(|| value.to_string())
    }

    /// Reads what [`show`](Self::show) writes, in any letter case. `scalar` reads a truth value, a
    /// number or an enum's value. An error is the cause, in words.
    pub fn parse(
        &self,
        text: &str,
        scalar: &dyn Fn(&Self, &str) -> Result<i64, String>,
    ) -> Result<i64, String> {
        let text = text.trim();
        let all = match self {
            Domain::Optional(_) if text.eq_ignore_ascii_case("none") => return Ok(self.bounds().0),
            Domain::Optional(plain) => return plain.parse(text, scalar),
            Domain::Records(all) => all,
            Domain::Bool | Domain::Range { .. } | Domain::Enum(_) | Domain::Real => {
                return scalar(self, text);
            }
        };
        let (name, fields) =
            text.strip_suffix(')').and_then(|it| it.split_once('(')).unwrap_or((text, ""));
        let (name, mut depth) = (name.trim(), 0);
        let ends_field = |letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth == 0 && matches!(letter, ',' | ';')
        };
        let fields: Vec<&str> =
            fields.split(ends_field).filter(|_| !fields.trim().is_empty()).collect();
        let exact = all.iter().position(|record| record.name == name);
        let mut alike =
            (0..all.len()).filter(|&at| all[at].name.eq_ignore_ascii_case(name) || name.is_empty());
        let found = exact.or_else(|| alike.next().filter(|_| alike.next().is_none()));
        let Some(at) = found.filter(|&at| all[at].fields.len() == fields.len()) else {
            let patterns = agentc_base::named(all.iter().map(Record::pattern), "or", 8);
            return Err(format!("it is not of the form {patterns}"));
        };
        let mut number: i64 = all[..at].iter().map(Record::size).sum();
        for (field, ((_, domain), text)) in all[at].fields.iter().zip(fields).enumerate() {
            number += (domain.parse(text, scalar)? - domain.bounds().0) * all[at].stride(field);
        }
        Ok(number)
    }
}

/// As a type is written. A record shows the names of its fields.
impl std::fmt::Display for Domain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Domain::Bool => f.write_str("bool"),
            Domain::Real => f.write_str("real"),
            Domain::Range { min, max } => write!(f, "{min}..{max}"),
            Domain::Enum(values) => write!(f, "{{{}}}", values.join(", ")),
            Domain::Records(all) => {
                f.write_str(&Vec::from_iter(all.iter().map(Record::pattern)).join(" | "))
            }
            Domain::Optional(plain) => write!(f, "{plain}?"),
        }
    }
}
