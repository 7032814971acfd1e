//! What an editor asks of a specification, in byte offsets and without protocol types.

mod completion;
mod cursor;
mod describe;
mod occurrences;
mod symbols;

use std::ops::Range;

use agentc_base::{FileId, Span, TextRange};
use agentc_syntax::ast::Loc;

use crate::Analysis;
use crate::builtins::{self, Usage};
use crate::database::{Item, parse};
use crate::outline::{Entity, Enum, Kind, Namespace, survey};

/// A name in the text, and what it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub span: Span,
    /// The name that declares it, which for a goal is its first plan. A built-in has none.
    pub definition: Option<Span>,
    pub declares: bool,
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// Also the built-in types, values and functions.
    Declared(Kind),
    Value,
    /// A parameter, an index, a `let` or a quantifier's name.
    Bound,
    Keyword,
    Module,
    Field,
    World,
}

/// A declaration as it is shown away from its place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Description {
    pub signature: String,
    /// Byte ranges of the signature.
    pub parameters: Vec<Range<usize>>,
    /// Whether the last of those stands for any number of arguments.
    pub last_repeats: bool,
    pub doc: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub sort: Sort,
    pub description: Option<Description>,
    /// Whether it is a value of the very enum that is expected.
    pub expected: bool,
}

/// An entry in a file's table of contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub name: String,
    pub sort: Sort,
    pub name_range: TextRange,
    pub range: TextRange,
    pub children: Vec<Heading>,
}

/// The name of a question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuestionName {
    pub name: String,
    pub span: Span,
    pub is_intention: bool,
    /// The logs and policy tables that answering it reads.
    pub tables: Vec<std::path::PathBuf>,
}

#[derive(Clone, Copy)]
enum Referent<'db> {
    Declared(Entity<'db>),
    Value(Enum<'db>, usize),
    Bound(Item<'db>, Loc),
    /// Of a record, by its position.
    Field(Entity<'db>, usize),
    Builtin(&'static builtins::Description),
}

impl<'db> Analysis<'db> {
    fn items(self, file: FileId) -> &'db [Item<'db>] {
        let loaded = self.specification.files(self.db).get(&file);
        loaded.map_or(&[], |loaded| &parse(self.db, loaded.file).items)
    }

    fn text(self, file: FileId) -> &'db str {
        let loaded = self.specification.files(self.db).get(&file);
        loaded.map_or("", |loaded| loaded.file.text(self.db))
    }

    fn extent(self, item: Item<'db>) -> TextRange {
        item.span(self.db, item.tree(self.db).loc).range
    }

    /// The last item that starts at or before an offset.
    fn item_at(self, file: FileId, offset: u32) -> Option<Item<'db>> {
        let items = self.items(file);
        items[..items.partition_point(|&item| self.extent(item).start <= offset)].last().copied()
    }

    fn definition(self, referent: Referent<'db>) -> Option<Span> {
        let db = self.db;
        match referent {
            Referent::Declared(mut entity) => {
                if entity.kind(db) == Kind::Plan {
                    entity = entity.member(db, Namespace::Plans, entity.name(db)).unwrap_or(entity);
                }
                Some(entity.item.span(db, entity.loc(db)))
            }
            Referent::Value(of, index) => {
                Some(of.item.span(db, *survey(db, of.item).enums[of.index].get(index)?))
            }
            Referent::Bound(item, loc) => Some(item.span(db, loc)),
            Referent::Field(of, index) => {
                Some(of.item.span(db, of.fields(db).get(index)?.name.loc))
            }
            Referent::Builtin(_) => None,
        }
    }

    fn sort(self, referent: Referent<'db>) -> Sort {
        match referent {
            Referent::Declared(entity) => Sort::Declared(entity.kind(self.db)),
            Referent::Value(..) => Sort::Value,
            Referent::Bound(..) => Sort::Bound,
            Referent::Field(..) => Sort::Field,
            Referent::Builtin(builtin) => Sort::Declared(match builtin.usage {
                Usage::Type => Kind::Type,
                Usage::Value => Kind::Const,
                Usage::Arithmetic
                | Usage::Past
                | Usage::World
                | Usage::Logic
                | Usage::Predicate => Kind::Def,
            }),
        }
    }
}
