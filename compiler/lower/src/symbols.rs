//! Finds the declaration that a resolved name stands for.

use std::sync::Arc;

use agentc_semantics::{Program, Symbol};
use agentc_syntax::ast::{self, ItemKind, MemberKind};
use rustc_hash::FxHashMap;

use super::scope::Scope;

#[derive(Clone, Copy)]
pub(super) enum Declared<'p> {
    Const(ast::ExprId),
    Type(&'p ast::Type),
    Param(&'p ast::Name, &'p ast::Type),
    WorldVar,
    AgentVar,
    Def(&'p ast::Def, Home),
    Procedure(&'p ast::Procedure, Home),
    Agent,
    Event(&'p ast::Guarded),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    File,
    Agent,
}

#[derive(Default)]
pub(super) struct Symbols<'p> {
    declared: FxHashMap<Symbol, Declared<'p>>,
    /// Named enums are here from the start, and the others once their declaration is lowered.
    pub enums: FxHashMap<Symbol, Arc<[String]>>,
}

impl<'p> Symbols<'p> {
    pub fn of(program: &'p Program) -> Self {
        let mut symbols = Self::default();
        for scope in Scope::of_each(program) {
            let mut add = |name, declared| symbols.declared.insert(scope.symbol(name), declared);
            let (members, home): (&[ast::Member], _) = match &scope.tree().kind {
                ItemKind::World(members) => (members, Home::File),
                ItemKind::Agent(agent) => (&agent.members, Home::Agent),
                _ => (&[], Home::File),
            };
            for member in members {
                match &member.kind {
                    MemberKind::Var(var) if home == Home::Agent => {
                        add(&var.name, Declared::AgentVar)
                    }
                    MemberKind::Var(var) => add(&var.name, Declared::WorldVar),
                    MemberKind::Event { rule, .. } => add(&rule.name, Declared::Event(rule)),
                    MemberKind::Def(def) => add(&def.name, Declared::Def(def, home)),
                    MemberKind::Procedure(procedure) => {
                        add(&procedure.name, Declared::Procedure(procedure, home))
                    }
                    _ => None,
                };
            }
            match &scope.tree().kind {
                ItemKind::Const { name, value } => add(name, Declared::Const(*value)),
                ItemKind::Type { name, ty } => add(name, Declared::Type(ty)),
                ItemKind::Param { name, ty } => add(name, Declared::Param(name, ty)),
                ItemKind::Def(def) => add(&def.name, Declared::Def(def, Home::File)),
                ItemKind::Procedure(procedure) => {
                    add(&procedure.name, Declared::Procedure(procedure, Home::File))
                }
                ItemKind::Agent(agent) => add(&agent.name, Declared::Agent),
                _ => None,
            };
            if let ItemKind::Type { ty: ast::Type::Enum { values, loc }, .. }
            | ItemKind::Param { ty: ast::Type::Enum { values, loc }, .. } = &scope.tree().kind
            {
                symbols.enumeration(Symbol { item: scope.id, loc: *loc }, values);
            }
        }
        symbols
    }

    pub fn get(&self, symbol: Symbol) -> Option<Declared<'p>> {
        self.declared.get(&symbol).copied()
    }

    pub fn enumeration(&mut self, symbol: Symbol, values: &[ast::Name]) -> Arc<[String]> {
        self.enums
            .entry(symbol)
            .or_insert_with(|| values.iter().map(|value| value.text.clone()).collect())
            .clone()
    }
}
