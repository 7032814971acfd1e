//! The rules as operations that keep their weights, with a slot for each local and each value `before`.
//!
//! Code that runs gains by working a value out once, and an export by naming it. A variable's slot has
//! the variable's own number, and the others are numbered as they are first needed.

use agentc_rules::{Check, Expr, ExprId, Exprs, LocalId, Model, Phase, Sort, Stage, VarId};
use rustc_hash::FxHashMap;

use crate::translate::{Translate, needing_slots};
use crate::{Ending, Op, Requirement, Section, Takes, sections};

pub struct Slotted<'m> {
    model: &'m Model,
    /// The model's expressions, with the same ids, and more.
    pub exprs: Exprs,
    pub slots: Vec<(Holds, Sort)>,
    /// A local of any other sort is worked out where it is used, from copies of what it read.
    fits_a_slot: fn(Sort) -> bool,
    /// What stands for each such local since its latest `Let`.
    inlined: FxHashMap<LocalId, ExprId>,
    known: FxHashMap<Holds, VarId>,
    needs_slots: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holds {
    Variable(VarId),
    Before(VarId),
    Local(LocalId),
    /// What a slot held when this local read it.
    Copy(LocalId, VarId),
    /// It is the caller's.
    Other,
}

impl<'m> Slotted<'m> {
    pub fn new(model: &'m Model, fits_a_slot: fn(Sort) -> bool) -> Self {
        let slots = model.var_ids().map(|var| (Holds::Variable(var), model[var].domain.sort()));
        let (inlined, known) = Default::default();
        Self {
            model,
            exprs: model.exprs.clone(),
            slots: slots.collect(),
            fits_a_slot,
            inlined,
            known,
            needs_slots: needing_slots(&model.exprs),
        }
    }

    pub fn add(&mut self, holds: Holds, sort: Sort) -> VarId {
        self.slots.push((holds, sort));
        VarId(self.slots.len() as u32 - 1)
    }

    pub fn sort(&self, slot: VarId) -> Sort {
        self.slots[slot.index()].1
    }

    pub fn read(&mut self, slot: VarId) -> ExprId {
        self.exprs.var(slot, self.sort(slot))
    }

    /// What these phases run, in order.
    pub fn stages(&mut self, phases: &[Phase]) -> Vec<(Stage, Vec<Op>)> {
        let sections = sections(self.model, phases);
        let stage = |section: Section<'_>| match section.stage {
            Stage::Latches => (Stage::Latches, self.store_latches()),
            stage => (stage, self.block(&section.block)),
        };
        sections.into_iter().map(stage).collect()
    }

    pub fn phases(&mut self, phases: &[Phase]) -> Vec<Op> {
        self.stages(phases).into_iter().flat_map(|(_, ops)| ops).collect()
    }

    fn substitute(
        &mut self,
        root: ExprId,
        mut other: impl FnMut(&mut Self, ExprId) -> Option<ExprId>,
    ) -> ExprId {
        let parts = self.exprs.closure([root]).into_iter();
        let others = FxHashMap::from_iter(parts.filter_map(|id| Some((id, other(self, id)?))));
        if others.is_empty() {
            return root;
        }
        self.exprs.substitute(root, |_, leaf| others.get(&leaf).copied().unwrap_or(leaf))
    }

    /// A param never changes, and needs no copy.
    fn is_param(&self, slot: VarId) -> bool {
        matches!(self.slots[slot.index()].0, Holds::Variable(var) if self.model.is_param(var))
    }

    fn slot_for(&mut self, holds: Holds, sort: Sort) -> VarId {
        let slot = self.known.get(&holds).copied().unwrap_or_else(|| self.add(holds, sort));
        *self.known.entry(holds).or_insert(slot)
    }

    fn read_before(&mut self, var: VarId) -> ExprId {
        let slot = if self.is_param(var) {
            var
        } else {
            self.slot_for(Holds::Before(var), self.sort(var))
        };
        self.read(slot)
    }

    fn read_local(&mut self, local: LocalId) -> ExprId {
        self.inlined.get(&local).copied().unwrap_or_else(|| {
            let slot = self.slot_for(Holds::Local(local), self.model[local].sort);
            self.read(slot)
        })
    }

    fn store_latches(&mut self) -> Vec<Op> {
        let (model, mut ops) = (self.model, Vec::new());
        for var in model.var_ids().skip(model.params().count()) {
            let value = self.read(var);
            ops.push(Op::Assign(self.slot_for(Holds::Before(var), self.sort(var)), value));
        }
        for var in model.var_ids() {
            let Some(next) = model[var].next else { continue };
            let value = self.substitute(next, |this, leaf| match this.exprs[leaf] {
                Expr::Var(read) if model[read].next.is_some() => Some(this.read_before(read)),
                _ => None,
            });
            ops.push(Op::Assign(var, value));
        }
        ops
    }
}

impl Translate for Slotted<'_> {
    fn expr(&mut self, id: ExprId) -> ExprId {
        if !self.needs_slots[id.0 as usize] {
            return id;
        }
        self.substitute(id, |this, leaf| match this.exprs[leaf] {
            Expr::Before(var) => Some(this.read_before(var)),
            Expr::Local(local) => Some(this.read_local(local)),
            _ => None,
        })
    }

    fn requirement(&mut self, check: &Check) -> Requirement {
        let holds = self.expr(check.holds);
        let offender = check.fault.offender.as_ref().map(|offender| self.expr(offender.value));
        Requirement { holds, offender, ending: Ending::Fault(check.fault.clone()) }
    }

    fn draw(&mut self, _: &mut [ExprId]) -> Takes {
        Takes::Weighted
    }

    fn define(&mut self, local: LocalId, value: ExprId, ops: &mut Vec<Op>) {
        let (value, sort) = (self.expr(value), self.model[local].sort);
        if (self.fits_a_slot)(sort) {
            ops.push(Op::Assign(self.slot_for(Holds::Local(local), sort), value));
        } else {
            let mut read = self.exprs.variables([value]);
            read.retain(|&slot| !self.is_param(slot));
            let copies = FxHashMap::from_iter(read.into_iter().map(|slot| {
                let (value, copy) =
                    (self.read(slot), self.add(Holds::Copy(local, slot), self.sort(slot)));
                ops.push(Op::Assign(copy, value));
                (value, self.read(copy))
            }));
            let meaning = self.exprs.rewrite(value, |_, leaf| copies.get(&leaf).copied());
            self.inlined.insert(local, meaning);
        }
    }
}
