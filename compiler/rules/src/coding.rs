//! The bits with which the symbolic engines store a value.
//!
//! Mostly they count from the least value. But a field of a wide record would then take a long division
//! to read, so each gets bits of its own. From the top, those are: whether an optional has a value,
//! which message it is, and the fields in order. Unused bits are 0, so codes are ordered as values are.

use crate::{Domain, Record};

/// With more bits than this, a record is stored field by field.
const NARROW: u32 = 12;

#[derive(Clone, Debug)]
pub struct Coding {
    pub domain: Domain,
    pub is_by_field: bool,
    least: i64,
}

/// The outermost layer of a domain that is stored field by field.
#[derive(Clone, Copy)]
pub enum Layer<'d> {
    Count,
    Optional(&'d Domain),
    Records(&'d [Record]),
}

impl Coding {
    /// The first `params` always count, since sets of cases are read bit by bit.
    pub fn of_slots<'d>(domains: impl Iterator<Item = &'d Domain>, params: usize) -> Vec<Self> {
        let coding = |(at, domain): (usize, &Domain)| {
            let is_wide = domain.record().is_some() && domain.bits() > NARROW;
            let is_by_field = at >= params && is_wide && domain.field_bits() < u64::BITS;
            Self { domain: domain.clone(), is_by_field, least: domain.bounds().0 }
        };
        domains.enumerate().map(coding).collect()
    }

    pub fn bits(&self) -> u32 {
        if self.is_by_field { self.domain.field_bits() } else { self.domain.bits() }
    }

    #[inline]
    pub fn code(&self, value: i64) -> u64 {
        if self.is_by_field { code(&self.domain, value) } else { value.abs_diff(self.least) }
    }

    /// It means nothing for a code that no value has.
    #[inline]
    pub fn value(&self, code: u64) -> i64 {
        if self.is_by_field {
            value(&self.domain, code)
        } else {
            self.least.wrapping_add_unsigned(code)
        }
    }
}

impl Domain {
    pub fn layer(&self) -> Layer<'_> {
        match self {
            Domain::Records(all) if !all.is_empty() => Layer::Records(all),
            Domain::Optional(plain) if plain.record().is_some() => Layer::Optional(plain),
            _ => Layer::Count,
        }
    }

    /// How many it has if it is stored field by field.
    pub fn field_bits(&self) -> u32 {
        match self.layer() {
            Layer::Count => self.bits(),
            Layer::Optional(plain) => 1 + plain.field_bits(),
            Layer::Records(all) => {
                Record::payload_bits(all) + all.len().next_power_of_two().ilog2()
            }
        }
    }
}

impl Record {
    /// The bits below those that tell which of these a value is.
    pub fn payload_bits(all: &[Self]) -> u32 {
        let own = |record: &Self| record.fields.iter().map(|(_, it)| it.field_bits()).sum();
        all.iter().map(own).max().unwrap_or(0)
    }

    /// From the last field up: each one's domain, its lowest bit and its stride.
    pub fn placed_fields(&self) -> impl Iterator<Item = (&Domain, u32, i64)> {
        self.fields.iter().rev().scan((0, 1), |next, (_, domain)| {
            let (bit, stride) = *next;
            *next = (bit + domain.field_bits(), stride * domain.size() as i64);
            Some((domain, bit, stride))
        })
    }

    /// Each with the number of its first value.
    pub fn numbered(all: &[Self]) -> impl Iterator<Item = (&Self, i64)> {
        all.iter().scan(0, |next, it| Some((it, std::mem::replace(next, *next + it.size()))))
    }
}

fn code(domain: &Domain, value: i64) -> u64 {
    match domain.layer() {
        Layer::Count => value.abs_diff(domain.bounds().0),
        Layer::Optional(_) if value < 0 => 0,
        Layer::Optional(plain) => 1 << plain.field_bits() | code(plain, value),
        Layer::Records(all) => {
            let begun = (0..).zip(Record::numbered(all)).take_while(|(_, it)| it.1 <= value);
            begun.last().map_or(0, |(tag, (record, first)): (u64, _)| {
                let field = |(field, bit, stride): (&Domain, u32, i64)| {
                    code(field, field.bounds().0 + (value - first) / stride % field.size() as i64)
                        << bit
                };
                tag << Record::payload_bits(all) | record.placed_fields().map(field).sum::<u64>()
            })
        }
    }
}

/// Any bits above the domain's own are passed over.
fn value(domain: &Domain, code: u64) -> i64 {
    let code = code & !(u64::MAX << domain.field_bits());
    match domain.layer() {
        Layer::Count => domain.bounds().0 + code.min(domain.size() - 1) as i64,
        Layer::Optional(plain) if code >> plain.field_bits() == 0 => domain.bounds().0,
        Layer::Optional(plain) => value(plain, code),
        Layer::Records(all) => {
            let tag = (code >> Record::payload_bits(all)) as usize;
            Record::numbered(all).nth(tag).map_or(0, |(record, first)| {
                let digit = |(field, bit, stride): (&Domain, u32, i64)| {
                    (value(field, code >> bit) - field.bounds().0) * stride
                };
                first + record.placed_fields().map(digit).sum::<i64>()
            })
        }
    }
}
