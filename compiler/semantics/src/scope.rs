//! The names that a whole specification shares.
//!
//! There are two layers. The user's files see their own names and then the library's; the library
//! sees only its own, so shadowing one of its defs does not change what the others mean.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::LazyLock;

use agentc_base::FileId;
use rustc_hash::FxHashMap;

use crate::database::{Db, Specification};
use crate::imports::layout;
use crate::mistakes::Mistake;
use crate::outline::{Entity, Enum, Namespace, entities, enums, name_of};
use crate::problem::{Place, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    User,
    Library,
}

impl Layer {
    pub fn of<'db>(db: &'db dyn Db, item: crate::database::Item<'db>) -> Self {
        if item.in_library(db) { Self::Library } else { Self::User }
    }

    /// Itself and the layers that it shadows.
    fn visible(self) -> std::ops::RangeInclusive<usize> {
        self as usize..=Self::Library as usize
    }
}

#[derive(Debug, Default, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Scope<'db> {
    tables: [[FxHashMap<String, Entity<'db>>; Namespace::COUNT]; 2],
    /// In order of declaration.
    all: [Vec<Entity<'db>>; 2],
    pub problems: Vec<Problem<'db>>,
}

impl<'db> Scope<'db> {
    /// What the name means in each layer, the nearest first.
    pub fn find(
        &self,
        from: Layer,
        namespace: Namespace,
        name: &str,
    ) -> impl Iterator<Item = Entity<'db>> {
        let tables = self.tables[from.visible()].iter();
        tables.filter_map(move |tables| tables[namespace as usize].get(name).copied())
    }

    pub fn all(&self, from: Layer) -> impl Iterator<Item = Entity<'db>> {
        self.all[from.visible()].iter().flatten().copied()
    }
}

#[salsa::tracked]
pub(crate) fn scope<'db>(db: &'db dyn Db, specification: Specification) -> Scope<'db> {
    let mut scope = Scope::default();
    for &item in &layout(db, specification).items {
        let layer = Layer::of(db, item) as usize;
        for entity in entities(db, item).take_while(|entity| entity.owner(db).is_none()) {
            let declared = entity.declared(db);
            let table = &mut scope.tables[layer][declared.kind.namespace() as usize];
            match table.entry(declared.name.clone()) {
                Entry::Occupied(first) => {
                    let twice =
                        Mistake::Twice { name: &declared.name, first: Place::Name(*first.get()) };
                    scope.problems.push(twice.at(Place::Name(entity)));
                }
                Entry::Vacant(free) => scope.all[layer].push(*free.insert(entity)),
            }
        }
    }
    scope
}

/// The enums that have a value of each name. Only a value whose type is not evident from its
/// surroundings is looked up here.
#[derive(Debug, Default, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct EnumValues<'db>([BTreeMap<String, Vec<Enum<'db>>>; 2]);

impl<'db> EnumValues<'db> {
    pub fn find(&self, from: Layer, name: &str) -> &[Enum<'db>] {
        self.0[from.visible()].iter().find_map(|table| table.get(name)).map_or(&[], Vec::as_slice)
    }
}

#[salsa::tracked]
pub(crate) fn enum_values<'db>(db: &'db dyn Db, specification: Specification) -> EnumValues<'db> {
    let mut values = EnumValues::default();
    for &item in &layout(db, specification).items {
        for of in enums(db, item) {
            for name in of.values(db).positions.keys() {
                values.0[Layer::of(db, item) as usize].entry(name.clone()).or_default().push(of);
            }
        }
    }
    values
}

/// The module of the standard library that declares a name, whether or not it is imported.
pub(crate) fn module_declaring(name: &str) -> Option<&'static str> {
    static MODULES: LazyLock<FxHashMap<String, &str>> = LazyLock::new(|| {
        let mut modules = FxHashMap::default();
        for &(module, text) in agentc_stdlib::MODULES {
            let (file, _) = agentc_syntax::parse(FileId::default(), text);
            let names = file.declarations.iter().filter_map(|it| name_of(&it.item));
            modules.extend(names.map(|name| (name.text.clone(), module)));
        }
        modules
    });
    MODULES.get(name).copied()
}
