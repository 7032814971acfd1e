//! The files in the database, and the loading of a specification with its imports.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use agentc_base::{Diagnostic, FileId};
use rustc_hash::FxHashMap;
use salsa::Setter;

use crate::Analysis;
use crate::database::{Database, File, Import, Loaded, Specification, contents};
use crate::mistakes::Unusable;

/// Supplies the text of files, so that this crate touches none.
pub trait Reader {
    /// One name for all the paths to a file.
    fn identity(&self, path: &Path) -> PathBuf;
    /// The text, or the reason that there is none.
    fn read(&self, path: &Path) -> Result<Arc<str>, String>;
}

/// Any number of specifications, which share the work done on their common files.
#[derive(Default)]
pub struct Workspace {
    db: Database,
    files: FxHashMap<Origin, File>,
    specifications: FxHashMap<File, Specification>,
}

/// A loaded specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root(Specification);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    Library(&'static str),
    Path(PathBuf),
}

impl Workspace {
    #[cfg(test)]
    pub(crate) fn observed(observer: impl Fn(salsa::Event) + Send + Sync + 'static) -> Self {
        let storage = salsa::Storage::new(Some(Box::new(observer)));
        Self { db: Database { storage }, ..Self::default() }
    }

    /// Reads a file and all that it imports. Loading it again takes in whatever has changed.
    pub fn load(&mut self, reader: &dyn Reader, path: &Path) -> Result<Root, Box<Diagnostic>> {
        let unreadable =
            |reason| Unusable::Unreadable { path: &path.to_string_lossy(), reason }.diagnostic();
        let text = reader.read(path).map_err(unreadable)?;
        let root = self.store(Origin::Path(reader.identity(path)), text);
        let mut files = BTreeMap::new();
        let mut waiting = vec![(root, path.to_owned())];
        while let Some((file, path)) = waiting.pop() {
            if files.contains_key(&file.id(&self.db)) {
                continue;
            }
            let wanted: Vec<Import> =
                contents(&self.db, file).iter().filter_map(|entry| entry.import.clone()).collect();
            let mut imports = BTreeMap::new();
            let mut found = Vec::new();
            for import in wanted {
                imports.entry(import).or_insert_with_key(|import| {
                    let (file, path) = self.import(reader, &path, import)?;
                    found.push((file, path));
                    Ok(file.id(&self.db))
                });
            }
            waiting.extend(found.into_iter().rev());
            let path = path.display().to_string();
            files.insert(file.id(&self.db), Loaded { file, path, imports });
        }
        Ok(Root(self.specify(root, files)))
    }

    pub fn analysis(&self, root: Root) -> Analysis<'_> {
        Analysis { db: &self.db, specification: root.0 }
    }

    fn import(
        &mut self,
        reader: &dyn Reader,
        importer: &Path,
        import: &Import,
    ) -> Result<(File, PathBuf), String> {
        match import {
            Import::Library(wanted) => {
                let module = agentc_stdlib::MODULES.iter().find(|(name, _)| name == wanted);
                let &(name, text) = module.ok_or("there is no such module")?;
                Ok((self.store(Origin::Library(name), text.into()), name.into()))
            }
            Import::File(relative) => {
                let parts = Path::new(relative).components();
                let mut path = importer.parent().unwrap_or(Path::new("")).to_owned();
                path.extend(parts.filter(|part| *part != Component::CurDir));
                let text = reader.read(&path)?;
                Ok((self.store(Origin::Path(reader.identity(&path)), text), path))
            }
        }
    }

    fn store(&mut self, origin: Origin, text: Arc<str>) -> File {
        if let Some(&file) = self.files.get(&origin) {
            if *file.text(&self.db) != text {
                file.set_text(&mut self.db).to(text);
            }
            return file;
        }
        let id = FileId(self.files.len() as u32);
        let file = File::new(&self.db, id, matches!(origin, Origin::Library(_)), text);
        self.files.insert(origin, file);
        file
    }

    fn specify(&mut self, root: File, files: BTreeMap<FileId, Loaded>) -> Specification {
        if let Some(&specification) = self.specifications.get(&root) {
            if *specification.files(&self.db) != files {
                specification.set_files(&mut self.db).to(files);
            }
            return specification;
        }
        let specification = Specification::new(&self.db, root, files);
        self.specifications.insert(root, specification);
        specification
    }
}
