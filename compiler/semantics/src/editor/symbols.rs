//! Tables of contents.

use agentc_syntax::ast::{ItemKind, Loc};
use agentc_syntax::{FileId, TextRange};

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
            let entity = entities(db, item).next().filter(|it| it.kind(db) == Kind::Question)?;
            Some(QuestionName {
                name: Some(entity.name(db)).filter(|name| !name.is_empty())?.to_owned(),
                span: item.span(db, entity.loc(db)),
                is_intention: matches!(item.tree(db).kind, ItemKind::Intention { .. }),
            })
        };
        layout(db, self.specification).items.iter().filter_map(question).collect()
    }

    fn item_heading(self, item: Item<'db>) -> Option<Heading> {
        const WORLD: &str = "world";
        let db = self.db;
        let mut entities = entities(db, item);
        let mut heading = match item.tree(db).kind {
            ItemKind::World(_) => {
                let range = self.extent(item);
                let end = range.end.min(range.start + WORLD.len() as u32);
                let (name, name_range) = (WORLD.to_owned(), TextRange { end, ..range });
                Heading { name, sort: Sort::World, name_range, range, children: Vec::new() }
            }
            _ => self.entity_heading(entities.next()?)?,
        };
        heading.children.extend(entities.filter_map(|member| self.entity_heading(member)));
        if heading.sort == Sort::Declared(Kind::Type) {
            let values = survey(db, item).enums.iter().flat_map(|site| &site.values);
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
        let name = name_range.of(self.text(item.file(self.db))).to_owned();
        (!name.is_empty()).then_some(Heading {
            name,
            sort,
            name_range,
            range,
            children: Vec::new(),
        })
    }
}
