//! Encodes expressions, each once.

use std::sync::Arc;

use agentc_flat::Terms;
use agentc_kernel::reduce;
use agentc_rules::{Domain, Expr, ExprId, Exprs, Sort, VarId};
use rustc_hash::FxHashMap;

use super::fraction::{Fraction, Fractions};
use super::word::{Word, Words};
use super::{Bit, Gates};
use crate::Result;

pub struct Encoder<'a, G: Gates> {
    pub terms: Terms,
    pub gates: G,
    pub domains: Vec<&'a Domain>,
    conditions: FxHashMap<ExprId, Arc<G::Bit>>,
    numbers: FxHashMap<ExprId, Arc<Fraction<G::Bit>>>,
}

impl<'a, G: Gates> Encoder<'a, G> {
    pub fn new(exprs: Exprs, domains: Vec<&'a Domain>, gates: G) -> Self {
        let (conditions, numbers) = Default::default();
        Self { terms: Terms::new(exprs), gates, domains, conditions, numbers }
    }

    /// The bits of a variable have changed.
    pub fn forget(&mut self) {
        (self.conditions, self.numbers) = Default::default();
    }

    /// Where the expression is not zero.
    pub fn condition(&mut self, id: ExprId) -> Result<Arc<G::Bit>> {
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
        let now = self.number(id)?;
        let same = self.gates.same(&now, &now.map_bits(change));
        self.gates.check()?;
        Ok(same)
    }

    /// The bits with which the variable stores the value.
    pub fn code(&mut self, var: VarId, value: ExprId) -> Result<Vec<G::Bit>> {
        let (value, (min, max)) = (self.number(value)?, self.domains[var.index()].bounds());
        Ok(self.gates.bounded(&self.gates.truncate((*value).clone()), min.into(), max.into()).bits)
    }

    /// That these bits for the variable store the value.
    pub fn stores(&mut self, var: VarId, bits: Vec<G::Bit>, value: ExprId) -> Result<G::Bit> {
        let value = self.gates.truncate((*self.number(value)?).clone());
        Ok(self.gates.equal(&self.word(var, bits), &value))
    }

    /// That these bits for the variable store a value of its domain.
    pub fn in_domain(&self, var: VarId, bits: Vec<G::Bit>) -> G::Bit {
        if self.domains[var.index()].size().is_power_of_two() {
            return self.gates.constant(true);
        }
        let mut code = self.word(var, bits);
        let largest = Word::constant(code.max.clone());
        code.max = &code.min + ((1u128 << code.bits.len()) - 1);
        self.gates.less(&largest, &code).negated()
    }

    fn word(&self, var: VarId, bits: Vec<G::Bit>) -> Word<G::Bit> {
        let (min, max) = self.domains[var.index()].bounds();
        Word { bits, min: min.into(), max: max.into() }
    }

    fn has_value(&self, var: VarId, value: i64) -> G::Bit {
        let values = self.domains[var.index()].values();
        if values.contains(&value) {
            self.gates.has_code(var, value.abs_diff(*values.start()))
        } else {
            self.gates.constant(false)
        }
    }

    fn conditions_of(&mut self, all: &[ExprId]) -> Result<Vec<G::Bit>> {
        all.iter().map(|&part| Ok((*self.condition(part)?).clone())).collect()
    }

    fn encode_condition(&mut self, id: ExprId) -> Result<G::Bit> {
        let (gates, exprs) = (self.gates, &self.terms.exprs);
        let is_bool = |id| exprs.sort(id) == Sort::Bool;
        Ok(match exprs[id].clone() {
            Expr::Bool(value) => gates.constant(value),
            Expr::Var(var) if is_bool(id) => self.has_value(var, 1),
            Expr::Not(a) => self.condition(a)?.negated(),
            Expr::And(all) => gates.all(self.conditions_of(&all)?),
            Expr::Or(all) => gates.any(self.conditions_of(&all)?),
            Expr::Equal(a, b) if is_bool(a) && is_bool(b) => {
                gates.iff(&*self.condition(a)?, &*self.condition(b)?)
            }
            Expr::Equal(a, b) => match (&exprs[a], exprs.as_int(b)) {
                (Expr::Var(var), Some(value)) => self.has_value(*var, value),
                _ => gates.same(&*self.number(a)?, &*self.number(b)?),
            },
            Expr::Less(a, b) => gates.below(&*self.number(a)?, &*self.number(b)?),
            Expr::If(condition, a, b) if is_bool(id) => {
                let condition = self.condition(condition)?;
                gates.if_else(&condition, &*self.condition(a)?, &*self.condition(b)?)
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
            Expr::Var(var) | Expr::Before(var) => self.word(var, gates.variable(var)).into(),
            // Flattening has replaced every local that has a value.
            Expr::Local(_) => Word::constant(0).into(),
            Expr::Bool(_)
            | Expr::Not(_)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::Equal(..)
            | Expr::Less(..) => Word::truth((*self.condition(id)?).clone()).into(),
            Expr::If(condition, a, b) => {
                gates.either(&*self.condition(condition)?, &*self.number(a)?, &*self.number(b)?)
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
