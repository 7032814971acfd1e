//! The order of a specification's declarations, with each file where it is first imported.

use agentc_base::{Code, FileId};
use rustc_hash::FxHashSet;

use crate::database::{Db, Import, Item, Specification, contents};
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
                let cycle = cycle.map(path).collect::<Vec<_>>().join(" -> ");
                layout.problems.push(
                    Problem::new(
                        Code::ImportCycle,
                        format!("these files import each other: {cycle}"),
                    )
                    .label(place, "this import closes the cycle")
                    .help("remove it: the files of a specification share all their names"),
                );
            }
            Some(Err(reason)) => {
                layout.incomplete = true;
                layout.problems.push(unreadable(import, reason, place));
            }
            None => {}
        }
    }
    layout
}

fn unreadable<'db>(import: &Import, reason: &str, place: Place<'db>) -> Problem<'db> {
    match import {
        Import::File(path) => {
            Problem::new(Code::UnreadableSource, format!("cannot read `{path}`: {reason}"))
                .label(place, "imported here")
                .help("a path is relative to the file that imports it")
        }
        Import::Library(name) => {
            let modules: Vec<&str> = agentc_stdlib::MODULES.iter().map(|(name, _)| *name).collect();
            Problem::new(Code::Undeclared, format!("unknown module `{name}`"))
                .label(place, "not in the standard library")
                .spelling(place, name, modules.iter().copied())
                .help(format!("the modules are {}", modules.join(", ")))
                .help("to import a file, put its path in quotes")
        }
    }
}
