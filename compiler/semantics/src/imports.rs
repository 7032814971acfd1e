//! The order of a specification's declarations, with each file where it is first imported.

use agentc_base::FileId;
use rustc_hash::FxHashSet;

use crate::database::{Db, Import, Item, Specification, contents};
use crate::mistakes::BadImport;
use crate::problem::{Place, Problem};

#[derive(Debug, Default, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Layout<'db> {
    pub items: Vec<Item<'db>>,
    pub problems: Vec<Problem<'db>>,
    /// Whether some import failed, in which case any name might have been declared.
    pub incomplete: bool,
}

#[salsa::tracked]
pub(crate) fn layout<'db>(db: &'db dyn Db, specification: Specification) -> Layout<'db> {
    let files = specification.files(db);
    let root = specification.root(db);
    let mut layout = Layout::default();
    let mut seen = FxHashSet::from_iter([root.id(db)]);
    let mut open = vec![(root.id(db), contents(db, root).iter())];
    while let Some((importer, entries)) = open.last_mut() {
        let Some(entry) = entries.next() else {
            open.pop();
            continue;
        };
        layout.items.push(entry.item);
        let Some(import) = &entry.import else { continue };
        let place = Place::Import(entry.item);
        match files.get(importer).and_then(|loaded| loaded.imports.get(import)) {
            Some(Ok(id)) if seen.insert(*id) => {
                open.extend(files.get(id).map(|loaded| (*id, contents(db, loaded.file).iter())));
            }
            Some(Ok(id)) => {
                let Some(start) = open.iter().position(|(file, _)| file == id) else { continue };
                let path = |id: &FileId| files.get(id).map_or("", |loaded| &loaded.path);
                let cycle = open[start..].iter().map(|(id, _)| id).chain([id]);
                layout
                    .problems
                    .push(BadImport::Cycle { paths: cycle.map(path).collect() }.at(place));
            }
            Some(Err(reason)) => {
                layout.incomplete = true;
                layout.problems.push(unreadable(import, reason).at(place));
            }
            None => {}
        }
    }
    layout
}

fn unreadable<'a>(import: &'a Import, reason: &'a str) -> BadImport<'a> {
    match import {
        Import::File(path) => BadImport::Unreadable { path, reason },
        Import::Library(name) => {
            let modules = agentc_stdlib::MODULES.iter().map(|(name, _)| *name).collect();
            BadImport::UnknownModule { name, modules }
        }
    }
}
