//! Records, `none`, and the lists of tables and arrays.

use agentc_syntax::ast::{ExprId, ExprKind, Name, Parameter};

use super::calls::Applied;
use super::declarations::Sizes;
use super::{Checker, Meaning};
use crate::builtins::Builtin;
use crate::mistakes::Mistake;
use crate::outline::{Entity, Kind};
use crate::problem::Place;
use crate::types::Type;

impl<'db> Checker<'db, '_> {
    /// The type of a const, or of a table's cells.
    pub(super) fn constant(&mut self, indices: &'db [Parameter], value: ExprId) -> Type<'db> {
        self.parameters(indices, self.tree.loc, Sizes::Finite);
        let cells = self.cells(value, indices.len());
        self.alike(&cells, Type::Open)
    }

    /// The expressions in a list that may nest so deep. Its lengths depend on the consts.
    pub(super) fn cells(&mut self, id: ExprId, depth: usize) -> Vec<ExprId> {
        let ExprKind::List(all) = &self.tree[id].kind else { return vec![id] };
        if depth == 0 {
            self.report(self.tree[id].loc, Mistake::ListTooDeep);
            return Vec::new();
        }
        all.iter().flat_map(|&cell| self.cells(cell, depth - 1)).collect()
    }

    /// Whether a name is that of `none`, where nothing of the user's has taken it.
    pub(super) fn none(&mut self, name: &Name) -> Option<Type<'db>> {
        (name.text == "none").then(|| {
            self.mean(name, Meaning::Builtin(Builtin::Nothing));
            Type::None
        })
    }

    /// `Cell(0, 1)`, if the name is that of a record type.
    pub(super) fn construction(&mut self, call: Applied) -> Option<Type<'db>> {
        let named = self.declared_type(self.layer, &call.name.text)?;
        let record = match self.type_of(named) {
            Type::Record(record) => record,
            Type::Error => return Some(Type::Error),
            _ => return None,
        };
        self.mean(call.name, Meaning::Declared(named));
        self.arguments(record, call.arguments, call.loc);
        Some(Type::Record(record))
    }

    /// Whether what stands before a dot is a value, and not an agent, `self` or an enum's name.
    pub(super) fn is_value(&self, owner: ExprId) -> bool {
        let name = match &self.tree[self.split_index(owner).0].kind {
            ExprKind::Name(name) => name.text.as_str(),
            kind => return *kind != ExprKind::Error,
        };
        let is_owner = |it: Entity<'db>| matches!(it.kind(self.db), Kind::Agent | Kind::Type);
        match self.binding(name) {
            Some(binding) if Some(binding.name.loc) == self.receiver => false,
            Some(binding) if matches!(binding.ty.plain(), Type::Record(_)) => true,
            _ if self.lookup(name).any(is_owner) => false,
            binding => binding.is_some() || self.value_named(name).is_some(),
        }
    }

    /// The type of a field of `owner`, whose own type is `ty`.
    pub(super) fn record_field(
        &mut self,
        owner: ExprId,
        ty: Type<'db>,
        name: &'db Name,
    ) -> Type<'db> {
        let (db, text) = (self.db, name.text.as_str());
        let record = match ty.plain() {
            Type::Record(record) => record,
            Type::Error => return Type::Error,
            Type::Open => {
                self.mean(name, Meaning::FieldOfSelf);
                return Type::Open;
            }
            _ => {
                let mistake = Mistake::NoFields { name: text, is: ty.show(db) };
                return self.report(self.tree[owner].loc, mistake);
            }
        };
        let fields = &record.declared(db).parameters;
        if let Some(position) = fields.iter().position(|(field, _)| field == text) {
            self.mean(name, Meaning::Field(record, position));
            return self.resolve(record.item, &fields[position].1);
        }
        let fields = fields.iter().map(|(field, _)| field.as_str()).collect();
        let (of, declared) = (record.name(db), Place::Name(record));
        self.report(name.loc, Mistake::NoSuchField { of, name: text, fields, declared })
    }
}
