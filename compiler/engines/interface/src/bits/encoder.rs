//! Encodes expressions, each once.

use std::sync::Arc;

use agentc_flat::Terms;
use agentc_kernel::reduce;
use agentc_rules::{Coding, Domain, Expr, ExprId, Exprs, Layer, Record, Sort, VarId};
use rustc_hash::FxHashMap;

use super::fields::{Field, Fields, Part};
use super::fraction::{Fraction, Fractions};
use super::word::{Word, Words};
use super::{Bit, Gates};
use crate::Result;

pub struct Encoder<'a, G: Gates> {
    pub terms: Terms,
    pub gates: G,
    pub codings: &'a [Coding],
    /// Only if some slot has them.
    fields: Option<Fields>,
    conditions: FxHashMap<ExprId, Arc<G::Bit>>,
    numbers: FxHashMap<ExprId, Arc<Fraction<G::Bit>>>,
}

impl<'a, G: Gates> Encoder<'a, G> {
    pub fn new(exprs: Exprs, codings: &'a [Coding], gates: G) -> Self {
        let fields = codings.iter().any(|it| it.is_by_field).then(Fields::default);
        let (conditions, numbers) = Default::default();
        Self { terms: Terms::new(exprs), gates, codings, fields, conditions, numbers }
    }

    /// The bits of a variable have changed.
    pub fn forget(&mut self) {
        (self.conditions, self.numbers) = Default::default();
    }

    /// Where the expression is not zero.
    pub fn condition(&mut self, id: ExprId) -> Result<Arc<G::Bit>> {
        let id = self.open(id);
        self.holds(id)
    }

    /// Each expression from outside passes through this first.
    fn open(&mut self, id: ExprId) -> ExprId {
        self.fields.as_mut().map_or(id, |it| it.open(&mut self.terms.exprs, self.codings, id))
    }

    fn holds(&mut self, id: ExprId) -> Result<Arc<G::Bit>> {
        if let Some(known) = self.conditions.get(&id) {
            return Ok(known.clone());
        }
        let bdd = Arc::new(self.encode_condition(id)?);
        self.gates.check()?;
        self.conditions.insert(id, bdd.clone());
        Ok(bdd)
    }

    /// Where each of these slots has a value of its domain.
    pub fn within_domains(&self, vars: impl IntoIterator<Item = VarId>) -> Result<G::Bit> {
        let all = self.gates.all(
            vars.into_iter().map(|var| self.in_domain(var, self.gates.variable(var))).collect(),
        );
        self.gates.check()?;
        Ok(all)
    }

    /// That the expression has the same value once each of its bits is changed so.
    pub fn unchanged(&mut self, id: ExprId, change: impl Fn(&G::Bit) -> G::Bit) -> Result<G::Bit> {
        let id = self.open(id);
        let now = self.number(id)?;
        let same = self.gates.same(&now, &now.map_bits(change));
        self.gates.check()?;
        Ok(same)
    }

    /// The bits with which the variable stores the value.
    pub fn code(&mut self, var: VarId, value: ExprId) -> Result<Vec<G::Bit>> {
        let (gates, coding, number) = (self.gates, &self.codings[var.index()], self.open(value));
        let Some(fields) = self.fields.as_mut().filter(|_| coding.is_by_field) else {
            return self.count(&coding.domain, number);
        };
        let whole =
            Part { condition: ExprId::TRUE, number, count: coding.domain.clone(), lowest: 0 };
        let (mut parts, mut code) =
            (Vec::new(), vec![gates.constant(false); coding.bits() as usize]);
        fields.parts(&mut self.terms.exprs, whole, &mut parts);
        for Part { condition, number, count, lowest } in parts {
            let condition = self.holds(condition)?;
            for (bit, own) in code[lowest as usize..].iter_mut().zip(self.count(&count, number)?) {
                *bit = gates.or(bit, &gates.and(&condition, &own));
            }
        }
        Ok(code)
    }

    /// The number's distance from the domain's least value.
    fn count(&mut self, domain: &Domain, number: ExprId) -> Result<Vec<G::Bit>> {
        let (number, (min, max)) = (self.number(number)?, domain.bounds());
        Ok(self.gates.bounded(&self.gates.truncate((*number).clone()), min.into(), max.into()).bits)
    }

    /// That these bits for the variable store the value.
    pub fn stores(&mut self, var: VarId, bits: Vec<G::Bit>, value: ExprId) -> Result<G::Bit> {
        let (gates, coding) = (self.gates, &self.codings[var.index()]);
        if coding.is_by_field {
            let pairs = bits.iter().zip(self.code(var, value)?);
            return Ok(gates.all(pairs.map(|(a, b)| gates.iff(a, &b)).collect()));
        }
        let value = self.open(value);
        let value = gates.truncate((*self.number(value)?).clone());
        Ok(gates.equal(&word(coding.domain.bounds(), bits), &value))
    }

    /// That these bits for the variable store a value of its domain.
    pub fn in_domain(&self, var: VarId, bits: Vec<G::Bit>) -> G::Bit {
        match &self.codings[var.index()] {
            Coding { domain, is_by_field: true, .. } => self.has_fields(domain, &bits),
            Coding { domain, .. } => self.is_below(domain.size(), &bits),
        }
    }

    fn is_below(&self, limit: u64, bits: &[G::Bit]) -> G::Bit {
        let max = (1u128 << bits.len()) - 1;
        let code = Word { bits: bits.to_vec(), min: 0.into(), max: max.into() };
        self.gates.less(&code, &Word::constant(limit))
    }

    fn has_fields(&self, domain: &Domain, bits: &[G::Bit]) -> G::Bit {
        let gates = self.gates;
        match domain.layer() {
            Layer::Count => self.is_below(domain.size(), bits),
            Layer::Optional(plain) => {
                let (value, tag) = bits.split_at(bits.len() - 1);
                gates.if_else(&tag[0], &self.has_fields(plain, value), &self.is_below(1, value))
            }
            Layer::Records(all) => {
                let (payload, tag) = bits.split_at(Record::payload_bits(all) as usize);
                let is_record = |(position, record): (u64, &Record)| {
                    let mut unused = payload;
                    let mut parts =
                        vec![gates.and_not(
                            &self.is_below(position + 1, tag),
                            &self.is_below(position, tag),
                        )];
                    for (field, ..) in record.placed_fields() {
                        let own =
                            unused.split_off(..field.field_bits() as usize).unwrap_or_default();
                        parts.push(self.has_fields(field, own));
                    }
                    parts.push(self.is_below(1, unused));
                    gates.all(parts)
                };
                gates.any((0..).zip(all).map(is_record).collect())
            }
        }
    }

    /// Of a slot that counts, or of a field.
    fn variable(&self, var: VarId, sort: Sort) -> Word<G::Bit> {
        let field = var.index().checked_sub(self.codings.len()).zip(self.fields.as_ref());
        let Some(Field { slot, lowest }) = field.map(|(at, fields)| fields.all[at]) else {
            return word(self.codings[var.index()].domain.bounds(), self.gates.variable(var));
        };
        let (min, max) = sort.bounds().unwrap_or_default();
        let bits = self.gates.variable(slot).into_iter().skip(lowest as usize);
        word((min, max), bits.take(Domain::Range { min, max }.bits() as usize).collect())
    }

    fn has_value(&self, var: VarId, value: i64) -> G::Bit {
        let coding = &self.codings[var.index()];
        if coding.domain.values().contains(&value) {
            self.gates.has_code(var, coding.code(value))
        } else {
            self.gates.constant(false)
        }
    }

    fn conditions_of(&mut self, all: &[ExprId]) -> Result<Vec<G::Bit>> {
        all.iter().map(|&part| Ok((*self.holds(part)?).clone())).collect()
    }

    fn encode_condition(&mut self, id: ExprId) -> Result<G::Bit> {
        let (gates, exprs) = (self.gates, &self.terms.exprs);
        let is_bool = |id| exprs.sort(id) == Sort::Bool;
        Ok(match exprs[id].clone() {
            Expr::Bool(value) => gates.constant(value),
            Expr::Var(var) if is_bool(id) => self.has_value(var, 1),
            Expr::Not(a) => self.holds(a)?.negated(),
            Expr::And(all) => gates.all(self.conditions_of(&all)?),
            Expr::Or(all) => gates.any(self.conditions_of(&all)?),
            Expr::Equal(a, b) if is_bool(a) && is_bool(b) => {
                gates.iff(&*self.holds(a)?, &*self.holds(b)?)
            }
            Expr::Equal(a, b) => match (&exprs[a], exprs.as_int(b)) {
                (Expr::Var(var), Some(value)) if var.index() < self.codings.len() => {
                    self.has_value(*var, value)
                }
                _ => gates.same(&*self.number(a)?, &*self.number(b)?),
            },
            Expr::Less(a, b) => gates.below(&*self.number(a)?, &*self.number(b)?),
            Expr::If(condition, a, b) if is_bool(id) => {
                let condition = self.holds(condition)?;
                gates.if_else(&condition, &*self.holds(a)?, &*self.holds(b)?)
            }
            _ => gates.same(&*self.number(id)?, &Word::constant(0).into()).negated(),
        })
    }

    fn number(&mut self, id: ExprId) -> Result<Arc<Fraction<G::Bit>>> {
        if let Some(known) = self.numbers.get(&id) {
            return Ok(known.clone());
        }
        let mut number = self.encode_number(id)?.checked()?;
        if let Some((min, max)) = self.terms.exprs.sort(id).bounds() {
            let word = self.gates.truncate(number);
            let (min, max) = (word.min.clone().max(min.into()), word.max.clone().min(max.into()));
            let tighter = min <= max && (min != word.min || max != word.max);
            number = if tighter { self.gates.bounded(&word, min, max) } else { word }.into();
        }
        self.gates.check()?;
        let number = Arc::new(number);
        self.numbers.insert(id, number.clone());
        Ok(number)
    }

    fn encode_number(&mut self, id: ExprId) -> Result<Fraction<G::Bit>> {
        let gates = self.gates;
        Ok(match self.terms.exprs[id].clone() {
            Expr::Int(value) => Word::constant(value).into(),
            Expr::Real(value) => Fraction::constant(&value),
            Expr::Var(var) | Expr::Before(var) => {
                self.variable(var, self.terms.exprs.sort(id)).into()
            }
            // Flattening has replaced every local that has a value.
            Expr::Local(_) => Word::constant(0).into(),
            Expr::Bool(_)
            | Expr::Not(_)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::Equal(..)
            | Expr::Less(..) => Word::truth((*self.holds(id)?).clone()).into(),
            Expr::If(condition, a, b) => {
                gates.either(&*self.holds(condition)?, &*self.number(a)?, &*self.number(b)?)
            }
            Expr::Select(position, entries) => self.select(position, &entries)?,
            Expr::Sum(all) => {
                let terms = all.iter().map(|&term| self.number(term)).collect::<Result<_>>()?;
                let total = reduce(terms, |a, b| Arc::new(gates.sum(&a, &b)));
                total.map_or(Word::constant(0).into(), Arc::unwrap_or_clone)
            }
            node @ (Expr::Multiply(a, b)
            | Expr::Divide(a, b)
            | Expr::Div(a, b)
            | Expr::Mod(a, b)
            | Expr::Min(a, b)
            | Expr::Max(a, b)
            | Expr::Pow(a, b)) => gates.binary(&node, &*self.number(a)?, &*self.number(b)?)?,
            Expr::Unary(operator, a) => gates.unary(operator, &*self.number(a)?)?,
        })
    }

    fn select(&mut self, position: ExprId, entries: &[ExprId]) -> Result<Fraction<G::Bit>> {
        let gates = self.gates;
        let position = gates.truncate((*self.number(position)?).clone());
        let before = |end: usize| gates.less(&position, &Word::constant(end));
        let first = self.number(entries[0])?;
        let mut runs = Vec::new();
        for (at, &entry) in entries.iter().enumerate() {
            runs.push((at + 1, self.number(entry)?));
        }
        runs.push((usize::MAX, first.clone()));
        let merged = reduce(runs, |(middle, low), (end, high)| {
            (end, Arc::new(gates.either(&before(middle), &low, &high)))
        });
        Ok(Arc::unwrap_or_clone(merged.map_or(first, |(_, value)| value)))
    }
}

fn word<B>((min, max): (i64, i64), bits: Vec<B>) -> Word<B> {
    Word { bits, min: min.into(), max: max.into() }
}
