//! The checker's last step: the typed tree of declarations that have no mistakes.
//!
//! What [`check`] finds holds no positions and no numbers that an edit elsewhere would change, so
//! that it is kept. Here it gets both. A function gives `None` only for what has a mistake.

mod agent;
mod expr;
mod fields;
mod statement;

use std::cell::RefCell;

use agentc_base::{Path, Span};
use agentc_syntax::ast::{self, ExprKind, Inquiry, ItemKind, Loc, MemberKind};
use rustc_hash::FxHashMap;

use crate::Analysis;
use crate::builtins::Builtin;
use crate::check::{Checked, Meaning};
use crate::database::{Db, Item};
use crate::outline::{Entity, Enum, Kind, entities, enums, is_interval, survey};
use crate::typed::{
    AliasId, Asked, Cells, Const, ConstId, Def, EnumId, Event, EventId, Guarded, Home, Input,
    Mention, MessageId, Name, Param, Parameter, Procedure, Program, Question, Record, Symbol, Type,
    TypeKind, Variable, WorldPart,
};

/// Fails with the span of a declaration that has a mistake.
pub(crate) fn program<'db>(
    analysis: Analysis<'db>,
    items: &[Item<'db>],
    extras: &[Item<'db>],
) -> Result<Program, Span> {
    let db = analysis.db;
    let (mut program, mut ids) = (Program::default(), Ids::default());
    let mut counts: FxHashMap<Option<Kind>, usize> = FxHashMap::default();
    for &item in items {
        for entity in entities(db, item) {
            let listed =
                [Kind::Const, Kind::Type, Kind::Def, Kind::Procedure, Kind::Event, Kind::Message];
            let count =
                counts.entry(Some(entity.kind(db)).filter(|it| listed.contains(it))).or_default();
            ids.entities.insert(entity, *count);
            *count += 1;
        }
        for of in enums(db, item) {
            ids.enums.insert(of, EnumId(ids.enums.len()));
            program.definitions.enums.push(of.values(db).names.as_slice().into());
        }
    }
    for (position, &item) in items.iter().chain(extras).enumerate() {
        let (tree, checked) = (item.tree(db), analysis.checked(item));
        let found = RefCell::default();
        let from = &CheckedItem { db, analysis, ids: &ids, item, tree, checked, found };
        let done = match tree.kind {
            ItemKind::Question { formula, .. } if position >= items.len() => {
                expr::expr(from, formula).map(|extra| program.extras.push(extra))
            }
            _ => declaration(from, &mut program),
        };
        done.ok_or(from.span(tree.loc))?;
        let Found { sendings, receptions, .. } = from.found.take();
        program.sendings.extend(sendings);
        program.receptions.extend(receptions);
        for (loc, meaning) in checked.meanings.iter() {
            if let Meaning::Bound(binder) = meaning {
                program.bound_uses.push((from.span(loc), from.span(binder)));
            }
        }
    }
    program.bound_uses.sort_unstable();
    program.bound_uses.dedup_by_key(|(used, _)| *used);
    Ok(program)
}

#[derive(Default)]
struct Ids<'db> {
    /// A definition's position among those of its kind, or else a symbol.
    entities: FxHashMap<Entity<'db>, usize>,
    enums: FxHashMap<Enum<'db>, EnumId>,
}

struct CheckedItem<'db, 'a> {
    db: &'db dyn Db,

    analysis: Analysis<'db>,
    ids: &'a Ids<'db>,
    item: Item<'db>,
    tree: &'db ast::Item,
    checked: &'db Checked<'db>,
    found: RefCell<Found>,
}

/// What the lowering must know of an item's bodies before it comes to them.
#[derive(Default)]
struct Found {
    sendings: Vec<(MessageId, Symbol, Span)>,
    receptions: Vec<(MessageId, Option<Symbol>)>,
    asked: Vec<Mention>,
}

impl<'db> CheckedItem<'db, '_> {
    fn span(&self, loc: Loc) -> Span {
        self.item.span(self.db, loc)
    }

    fn name(&self, name: &ast::Name) -> Name {
        Name { text: name.text.clone(), span: self.span(name.loc) }
    }

    fn meaning(&self, name: &ast::Name) -> Option<Meaning<'db>> {
        self.checked.meanings.get(&name.loc).copied()
    }

    /// The kind and the number of what a name declares or uses.
    fn declared(&self, name: &ast::Name) -> Option<(Kind, usize)> {
        let entity = match self.meaning(name) {
            Some(Meaning::Declared(entity)) => entity,
            _ => Entity {
                item: self.item,
                index: *survey(self.db, self.item).indices.get(&name.loc)?,
            },
        };
        Some((entity.kind(self.db), *self.ids.entities.get(&entity)?))
    }

    fn symbol(&self, name: &ast::Name) -> Option<Symbol> {
        Some(Symbol(self.declared(name)?.1))
    }
}

fn each<T, U>(all: &[T], make: impl FnMut(&T) -> Option<U>) -> Option<Vec<U>> {
    all.iter().map(make).collect()
}

fn optional<T, U>(part: Option<T>, make: impl FnOnce(T) -> Option<U>) -> Option<Option<U>> {
    part.map_or(Some(None), |part| make(part).map(Some))
}

fn declaration(from: &CheckedItem, program: &mut Program) -> Option<()> {
    let path = |expr: &ast::Expr| match &expr.kind {
        ExprKind::Necessarily(path, _) | ExprKind::Possibly(path, _) => Some(path.clone()),
        _ => None,
    };
    let mut paths: Vec<Path> = from.tree.exprs.iter().filter_map(path).collect();
    let mut question = |name, indices, body| Question {
        name: from.name(name),
        indices,
        body,
        paths: std::mem::take(&mut paths),
    };
    let record =
        |name, fields| Some(Record { name: from.name(name), fields: parameters(from, fields)? });
    let home = if from.item.in_library(from.db) { Home::Library } else { Home::File };
    let definitions = &mut program.definitions;
    match &from.tree.kind {
        ItemKind::ImportLibrary(_) | ItemKind::ImportFile(_) => {}
        ItemKind::Const { name, indices, value } => {
            program.inputs.push(Input::Const(ConstId(definitions.consts.len())));
            let ty = expr::ty(from, from.analysis.type_of(Entity { item: from.item, index: 0 }))?;
            let (indices, value) = (parameters(from, indices)?, cells(from, *value)?);
            definitions.consts.push(Const { name: from.name(name), indices, value, ty });
        }
        ItemKind::Record { name, fields } => {
            let kind = TypeKind::Record(record(name, fields)?);
            definitions.aliases.push(Type { kind, span: from.span(name.loc) });
        }
        ItemKind::Message { name, parameters } => {
            definitions.messages.push(record(name, parameters)?)
        }
        ItemKind::Type { ty, .. } => definitions.aliases.push(written_type(from, ty)?),
        ItemKind::Param { name, ty } => {
            let (symbol, ty) = (from.symbol(name)?, written_type(from, ty)?);
            program.inputs.push(Input::Param(Param { symbol, name: from.name(name), ty }));
        }
        ItemKind::Def(it) => definitions.defs.push(def(from, it, home)?),
        ItemKind::Procedure(it) => definitions.procedures.push(procedure(from, it, home)?),
        ItemKind::World(members) => {
            for member in members {
                let part = world_part(from, member, &mut definitions.events)?;
                program.world.push(part);
            }
        }
        &ItemKind::Fairness { holds, when } => {
            let (holds, when) = (expr::expr(from, holds)?, expr::if_any(from, when)?);
            program.world.push(WorldPart::Fairness { holds, when, span: from.span(from.tree.loc) });
        }
        ItemKind::Agent(it) => program.families.push(agent::family(from, it, definitions)?),
        ItemKind::Question { kind, name, indices, formula } => {
            let body = Asked::Formula(*kind, expr::expr(from, *formula)?);
            program.questions.push(question(name, parameters(from, indices)?, body));
        }
        ItemKind::Inquiry { kind, name, fields } => {
            let body = match kind {
                Inquiry::Intention => fields::intention(from, fields),
                Inquiry::Judgement => fields::judgement(from, fields),
                Inquiry::Experiment => fields::experiment(from, fields),
            };
            program.questions.push(question(name, Vec::new(), body?));
        }
        ItemKind::Measure(it) => {
            program.questions.push(question(&it.name, Vec::new(), fields::measure(from, it)?))
        }
        ItemKind::Log { name, columns } => program.logs.push(fields::log(from, name, columns)?),
        ItemKind::Error => return None,
    }
    program.paths.append(&mut paths);
    Some(())
}

fn world_part(
    from: &CheckedItem,
    member: &ast::Member,
    events: &mut Vec<Event>,
) -> Option<WorldPart> {
    Some(match &member.kind {
        MemberKind::Var(var) => WorldPart::Variable(variable(from, var)?),
        MemberKind::Init(holds) => {
            WorldPart::Init(expr::expr(from, *holds)?, from.span(member.loc))
        }
        MemberKind::EveryTick(body) => WorldPart::EveryTick(statement::block(from, body)?),
        &MemberKind::Event { fair, urgent, ref rule } => {
            let body = statement::block(from, &rule.body)?;
            events.push(Event { fair, urgent, rule: guarded(from, rule, body, member.loc)? });
            WorldPart::Event(EventId(events.len() - 1))
        }
        _ => return None,
    })
}

fn variable(from: &CheckedItem, var: &ast::Var) -> Option<Variable> {
    Some(Variable {
        symbol: from.symbol(&var.name)?,
        name: from.name(&var.name),
        indices: parameters(from, &var.indices)?,
        ty: written_type(from, &var.ty)?,
        initial: optional(var.initial, |it| cells(from, it))?,
    })
}

fn cells(from: &CheckedItem, id: ast::ExprId) -> Option<Cells> {
    Some(match &from.tree[id].kind {
        ExprKind::List(all) => {
            Cells::List(each(all, |&it| cells(from, it))?, from.span(from.tree[id].loc))
        }
        _ => Cells::Each(expr::expr(from, id)?),
    })
}

fn guarded<T>(
    from: &CheckedItem,
    rule: &ast::Guarded,
    body: crate::typed::Block<T>,
    whole: Loc,
) -> Option<Guarded<T>> {
    let (parameters, when) = (parameters(from, &rule.parameters)?, expr::if_any(from, rule.when)?);
    Some(Guarded { name: from.name(&rule.name), parameters, when, body, span: from.span(whole) })
}

fn def(from: &CheckedItem, def: &ast::Def, home: Home) -> Option<Def> {
    let (parameters, body) = (parameters(from, &def.parameters)?, expr::expr(from, def.body)?);
    let receiver = def.receiver.as_ref().map(|it| from.name(it));
    Some(Def { name: from.name(&def.name), receiver, parameters, body, home })
}

fn procedure(from: &CheckedItem, procedure: &ast::Procedure, home: Home) -> Option<Procedure> {
    let body = statement::block(from, &procedure.body)?;
    Some(Procedure { parameters: parameters(from, &procedure.parameters)?, body, home })
}

fn parameters(from: &CheckedItem, all: &[ast::Parameter]) -> Option<Vec<Parameter>> {
    each(all, |it| Some(Parameter { name: from.name(&it.name), ty: written_type(from, &it.ty)? }))
}

fn written_type(from: &CheckedItem, ty: &ast::Type) -> Option<Type> {
    Some(match *ty {
        ast::Type::Named(ref name) => named_type(from, name)?,
        ast::Type::Optional(ref plain) => {
            let plain = Box::new(written_type(from, plain)?);
            Type { span: plain.span, kind: TypeKind::Optional(plain) }
        }
        ast::Type::Range(low, high) => {
            let ends = expr::pair(from, low, high)?;
            let span = Span { range: ends[0].span.range.to(ends[1].span.range), ..ends[0].span };
            let kind = if is_interval(from.tree, [low, high]) {
                TypeKind::Interval
            } else {
                TypeKind::Range
            };
            Type { kind: kind(ends), span }
        }
        ast::Type::Enum { loc, .. } => {
            let index = *survey(from.db, from.item).indices.get(&loc)?;
            let id = *from.ids.enums.get(&Enum { item: from.item, index })?;
            Type { kind: TypeKind::Enum(id), span: from.span(loc) }
        }
    })
}

fn named_type(from: &CheckedItem, name: &ast::Name) -> Option<Type> {
    let kind = match from.meaning(name)? {
        Meaning::Builtin(Builtin::Bool) => TypeKind::Bool,
        Meaning::Builtin(Builtin::Int) => TypeKind::Int,
        Meaning::Builtin(Builtin::Real) => TypeKind::Real,
        Meaning::Builtin(Builtin::Time) => TypeKind::Time,
        _ => TypeKind::Alias(AliasId(from.declared(name)?.1)),
    };
    Some(Type { kind, span: from.span(name.loc) })
}
