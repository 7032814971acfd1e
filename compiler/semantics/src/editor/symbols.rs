//! Tables of contents.

use std::path::{Path, PathBuf};

use agentc_base::{FileId, TextRange};
use agentc_syntax::ast::{ExprKind, Inquiry, ItemKind, Loc};

use super::{Heading, QuestionName, Sort};
use crate::Analysis;
use crate::database::Item;
use crate::imports::layout;
use crate::outline::{Entity, Kind, entities, survey};

impl<'db> Analysis<'db> {
    pub fn headings(self, file: FileId) -> Vec<Heading> {
        self.items(file).iter().filter_map(|&item| self.item_heading(item)).collect()
    }

    /// The questions of the whole specification, in order.
    pub fn questions(self) -> Vec<QuestionName> {
        let db = self.db;
        let question = |&item: &Item<'db>| {
            let entity = entities(db, item).next().filter(|it| {
                it.kind(db) == Kind::Question && !matches!(item.tree(db).kind, ItemKind::Measure(_))
            })?;
            let is_intention =
                matches!(item.tree(db).kind, ItemKind::Inquiry { kind: Inquiry::Intention, .. });
            Some(QuestionName {
                name: Some(entity.name(db)).filter(|name| !name.is_empty())?.to_owned(),
                span: item.span(db, entity.loc(db)),
                is_intention,
                tables: if is_intention { self.tables(item) } else { Vec::new() },
            })
        };
        layout(db, self.specification).items.iter().filter_map(question).collect()
    }

    /// The files that a question names, each beside the file that declares it.
    fn tables(self, item: Item<'db>) -> Vec<PathBuf> {
        let db = self.db;
        let Some(file) = self.specification.files(db).get(&item.file(db)) else {
            return Vec::new();
        };
        let names = item.tree(db).exprs.iter().filter_map(|expr| match &expr.kind {
            ExprKind::Text(name) => Some(name),
            _ => None,
        });
        names.map(|name| Path::new(&file.path).with_file_name("").join(name)).collect()
    }

    /// What still lacks its name is left out, but an agent stays for the sake of its members.
    fn item_heading(self, item: Item<'db>) -> Option<Heading> {
        let db = self.db;
        let mut entities = entities(db, item);
        let range = self.extent(item);
        let named_for = |keyword: &str, sort| {
            let name_range =
                TextRange { end: range.end.min(range.start + keyword.len() as u32), ..range };
            Heading { name: keyword.to_owned(), sort, name_range, range, children: Vec::new() }
        };
        let mut heading = match item.tree(db).kind {
            ItemKind::World(_) => named_for("world", Sort::World),
            ItemKind::Agent(_) => (entities.next().and_then(|it| self.entity_heading(it)))
                .unwrap_or_else(|| named_for("agent", Sort::Declared(Kind::Agent))),
            _ => self.entity_heading(entities.next()?)?,
        };
        heading.children.extend(entities.filter_map(|member| self.entity_heading(member)));
        if heading.sort == Sort::Declared(Kind::Type) {
            let values = survey(db, item).enums.iter().flatten();
            heading
                .children
                .extend(values.filter_map(|&it| self.heading(item, it, it, Sort::Value)));
        }
        Some(heading)
    }

    fn entity_heading(self, entity: Entity<'db>) -> Option<Heading> {
        let db = self.db;
        let whole = entity.as_member(db).map_or(entity.item.tree(db).loc, |member| member.loc);
        self.heading(entity.item, entity.loc(db), whole, Sort::Declared(entity.kind(db)))
    }

    fn heading(self, item: Item<'db>, name: Loc, whole: Loc, sort: Sort) -> Option<Heading> {
        let [name_range, range] = [name, whole].map(|loc| item.span(self.db, loc).range);
        let is_missing = item.tree(self.db).gaps.binary_search(&name).is_ok();
        let name = name_range.of(self.text(item.file(self.db))).to_owned();
        (!is_missing).then_some(Heading { name, sort, name_range, range, children: Vec::new() })
    }
}
