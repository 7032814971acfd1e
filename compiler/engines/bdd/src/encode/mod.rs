//! Expressions and programs as biodivine BDDs.
//!
//! A code outside its variable's domain gives meaningless results. No step from a state within the
//! domains leads to one, and every set is cut down to the domains before anyone sees it.

mod fraction;
mod gates;
mod relation;
mod word;

use std::sync::Arc;

use agentc_flat::{Slot, Terms};
use agentc_rules::{Expr, ExprId, Exprs, Sort, VarId};
use biodivine_lib_bdd::Bdd;
use rustc_hash::FxHashMap;

use crate::Result;
use agentc_kernel::{Level, swap_levels};
use fraction::Fraction;
pub(crate) use gates::{Gates, reduce};
use word::Word;

pub(crate) struct Encoder<'a> {
    pub terms: Terms,
    gates: Gates<'a>,
    slots: &'a [Slot],
    conditions: FxHashMap<ExprId, Arc<Bdd>>,
    numbers: FxHashMap<ExprId, Arc<Fraction>>,
}

impl<'a> Encoder<'a> {
    pub fn new(exprs: Exprs, slots: &'a [Slot], gates: Gates<'a>) -> Self {
        let (conditions, numbers) = Default::default();
        Self { terms: Terms::new(exprs), gates, slots, conditions, numbers }
    }

    /// Where the expression is not zero.
    pub fn condition(&mut self, id: ExprId) -> Result<Arc<Bdd>> {
        if let Some(known) = self.conditions.get(&id) {
            return Ok(known.clone());
        }
        let bdd = Arc::new(self.encode_condition(id)?);
        self.gates.budget.check()?;
        self.conditions.insert(id, bdd.clone());
        Ok(bdd)
    }

    /// Where each of these slots has a value of its domain.
    pub fn within_domains(&self, vars: impl IntoIterator<Item = VarId>) -> Result<Bdd> {
        let all = self.gates.all(vars.into_iter().map(|var| self.in_domain(var, 0)).collect());
        self.gates.budget.check()?;
        Ok(all)
    }

    /// Relates two states in which the expression has the same value. The second state differs from the
    /// first only in the `changing` bits, which are ascending and have their next levels for it.
    pub fn unchanged(&mut self, id: ExprId, changing: &[Level]) -> Result<Bdd> {
        let next = |bit: &Bdd| swap_levels(bit.clone(), |at| changing.binary_search(&at).is_ok());
        let now = self.number(id)?;
        let same = self.gates.same(&now, &now.map_bits(next));
        self.gates.budget.check()?;
        Ok(same)
    }

    /// `shift` is 0 for the present value and 1 for the next.
    fn stored(&self, var: VarId, shift: Level) -> Word {
        let layout = self.gates.layout;
        let (min, max) = self.slots[var.index()].domain.bounds();
        let bits = layout.bits(var).iter().map(|level| layout.cube(vec![(level + shift, true)]));
        Word { bits: bits.collect(), min: min.into(), max: max.into() }
    }

    fn in_domain(&self, var: VarId, shift: Level) -> Bdd {
        let size = self.slots[var.index()].domain.size();
        if size.is_power_of_two() {
            return self.gates.constant(true);
        }
        let mut code = self.stored(var, shift);
        let largest = Word::constant(code.max.clone());
        code.max = &code.min + ((1u128 << code.bits.len()) - 1);
        self.gates.less(&largest, &code).not()
    }

    fn has_value(&self, var: VarId, value: i64, shift: Level) -> Bdd {
        let layout = self.gates.layout;
        if !self.slots[var.index()].domain.values().contains(&value) {
            return layout.constant(false);
        }
        layout.cube(layout.literals(var, value).map(|(level, bit)| (level + shift, bit)).collect())
    }

    fn conditions_of(&mut self, all: &[ExprId]) -> Result<Vec<Bdd>> {
        all.iter().map(|&part| Ok((*self.condition(part)?).clone())).collect()
    }

    fn encode_condition(&mut self, id: ExprId) -> Result<Bdd> {
        let (gates, exprs) = (self.gates, &self.terms.exprs);
        let is_bool = |id| exprs.sort(id) == Sort::Bool;
        Ok(match exprs[id].clone() {
            Expr::Bool(value) => gates.constant(value),
            Expr::Var(var) if is_bool(id) => self.has_value(var, 1, 0),
            Expr::Not(a) => self.condition(a)?.not(),
            Expr::And(all) => gates.all(self.conditions_of(&all)?),
            Expr::Or(all) => gates.any(self.conditions_of(&all)?),
            Expr::Equal(a, b) if is_bool(a) && is_bool(b) => {
                gates.iff(&*self.condition(a)?, &*self.condition(b)?)
            }
            Expr::Equal(a, b) => match (&exprs[a], exprs.as_int(b)) {
                (Expr::Var(var), Some(value)) => self.has_value(*var, value, 0),
                _ => gates.same(&*self.number(a)?, &*self.number(b)?),
            },
            Expr::Less(a, b) => gates.below(&*self.number(a)?, &*self.number(b)?),
            Expr::If(condition, a, b) if is_bool(id) => {
                let condition = self.condition(condition)?;
                gates.if_else(&condition, &*self.condition(a)?, &*self.condition(b)?)
            }
            _ => gates.same(&*self.number(id)?, &Word::constant(0).into()).not(),
        })
    }

    fn number(&mut self, id: ExprId) -> Result<Arc<Fraction>> {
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
        self.gates.budget.check()?;
        let number = Arc::new(number);
        self.numbers.insert(id, number.clone());
        Ok(number)
    }

    fn encode_number(&mut self, id: ExprId) -> Result<Fraction> {
        let gates = self.gates;
        Ok(match self.terms.exprs[id].clone() {
            Expr::Int(value) => Word::constant(value).into(),
            Expr::Real(value) => Fraction::constant(&value),
            Expr::Var(var) | Expr::Before(var) => self.stored(var, 0).into(),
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
            Expr::Unary(operator, a) => gates.unary(operator, &*self.number(a)?),
        })
    }

    fn select(&mut self, position: ExprId, entries: &[ExprId]) -> Result<Fraction> {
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
