//! Every name in a file, with its declaration.

use agentc_base::FileId;
use agentc_syntax::ast::Loc;

use super::{Description, Occurrence, Referent};
use crate::Analysis;
use crate::builtins::BUILTINS;
use crate::check::Meaning;
use crate::database::{Import, Item};
use crate::outline::{entities, enums, survey};

struct Mention<'db> {
    loc: Loc,
    referent: Referent<'db>,
    declares: bool,
}

impl<'db> Analysis<'db> {
    /// In order of position. A name after `self.` occurs once for each agent that its def is used on.
    pub fn occurrences(self, file: FileId) -> Vec<Occurrence> {
        let mut all = Vec::new();
        for &item in self.items(file) {
            all.extend(self.mentions(item).iter().map(|mention| self.occurrence(item, mention)));
        }
        all.sort_by_key(|occurrence| (occurrence.span, occurrence.definition));
        all.dedup();
        all
    }

    /// The name that touches an offset, once for each thing that it stands for.
    pub fn names_at(self, file: FileId, offset: u32) -> Vec<(Occurrence, Description)> {
        let Some(item) = self.item_at(file, offset) else { return Vec::new() };
        let mut found = Vec::new();
        for mention in self.mentions(item) {
            let range = item.span(self.db, mention.loc).range;
            if (range.start..=range.end).contains(&offset) {
                found.push((self.occurrence(item, &mention), self.describe(mention.referent)));
            }
        }
        found.sort_by_key(|(occurrence, _)| occurrence.definition);
        found.dedup();
        found
    }

    /// The file that the import around an offset leads to.
    pub fn imported_at(self, file: FileId, offset: u32) -> Option<FileId> {
        let item = self.item_at(file, offset).filter(|&item| offset <= self.extent(item).end)?;
        let import = Import::of(item.tree(self.db))?;
        self.specification.files(self.db).get(&file)?.imports.get(&import)?.clone().ok()
    }

    fn occurrence(self, item: Item<'db>, mention: &Mention<'db>) -> Occurrence {
        Occurrence {
            span: item.span(self.db, mention.loc),
            definition: self.definition(mention.referent),
            declares: mention.declares,
            sort: self.sort(mention.referent),
        }
    }

    fn mentions(self, item: Item<'db>) -> Vec<Mention<'db>> {
        let (db, checked) = (self.db, self.checked(item));
        let values = enums(db, item).flat_map(|of| {
            let values = survey(db, item).enums[of.index].iter().enumerate();
            values.map(move |(index, &loc)| (loc, Referent::Value(of, index)))
        });
        let fields = entities(db, item).flat_map(|of| {
            of.fields(db)
                .iter()
                .enumerate()
                .map(move |(at, it)| (it.name.loc, Referent::Field(of, at)))
        });
        let bound = checked.bindings.iter().map(|binding| binding.name.loc);
        let declarations = (entities(db, item).map(|it| (it.loc(db), Referent::Declared(it))))
            .chain(values)
            .chain(fields)
            .chain(bound.map(|loc| (loc, Referent::Bound(item, loc))))
            .map(|(loc, referent)| Mention { loc, referent, declares: true });
        let meanings = checked.meanings.iter().chain(self.meanings_of_self(item));
        let uses = meanings.filter_map(|(loc, meaning)| {
            let referent = match meaning {
                Meaning::Declared(entity) => Referent::Declared(entity),
                Meaning::Bound(loc) => Referent::Bound(item, loc),
                Meaning::Value(of, index) => Referent::Value(of, index),
                Meaning::Builtin(builtin) => {
                    Referent::Builtin(BUILTINS.iter().find(|it| it.builtin == builtin)?)
                }
                Meaning::Field(of, index) => Referent::Field(of, index),
                Meaning::OfSelf | Meaning::FieldOfSelf => return None,
            };
            Some(Mention { loc, referent, declares: false })
        });
        let is_written = |mention: &Mention| {
            let range = item.span(db, mention.loc).range;
            range.start < range.end
        };
        declarations.chain(uses).filter(is_written).collect()
    }
}
