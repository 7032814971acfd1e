//! The inputs of the queries, and the declarations that a file's text is parsed into.

use std::collections::BTreeMap;
use std::sync::Arc;

use agentc_syntax::ast::{self, ItemKind, Loc};
use agentc_syntax::{Diagnostic, FileId, Span, TextRange};

use crate::outline;

pub(crate) use salsa::Database as Db;

#[salsa::db]
#[derive(Default)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::input(debug)]
pub(crate) struct File {
    #[returns(copy)]
    pub id: FileId,
    #[returns(copy)]
    pub in_library: bool,
    pub text: Arc<str>,
}

/// A root file, and what each import that it leads to stands for.
#[salsa::input(debug)]
pub(crate) struct Specification {
    #[returns(copy)]
    pub root: File,
    pub files: BTreeMap<FileId, Loaded>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Loaded {
    pub file: File,
    /// As shown to the user.
    pub path: String,
    /// The imported file, or why it cannot be read.
    pub imports: BTreeMap<Import, Result<FileId, String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Import {
    Library(String),
    File(String),
}

impl Import {
    pub fn of(tree: &ast::Item) -> Option<Self> {
        match &tree.kind {
            ItemKind::ImportLibrary(parts) => {
                let parts: Vec<&str> = parts.iter().map(|part| part.text.as_str()).collect();
                Some(Self::Library(parts.join(".")))
            }
            ItemKind::ImportFile(path) => Some(Self::File(path.text.clone())),
            _ => None,
        }
    }
}

/// A top-level declaration. It is identified by its name, so it survives edits around it.
#[salsa::tracked(debug)]
pub(crate) struct Item<'db> {
    #[returns(copy)]
    pub file: FileId,
    #[returns(copy)]
    pub in_library: bool,
    #[returns(deref)]
    pub title: String,
    #[tracked]
    pub tree: Arc<ast::Item>,
    #[tracked]
    pub ranges: Arc<[TextRange]>,
}

impl<'db> Item<'db> {
    fn declare(
        db: &'db dyn Db,
        file: FileId,
        in_library: bool,
        declaration: ast::Declaration,
    ) -> Self {
        let title = match Import::of(&declaration.item) {
            Some(Import::Library(name) | Import::File(name)) => name,
            None => outline::name_of(&declaration.item).map_or("", |name| &name.text).to_owned(),
        };
        Self::new(db, file, in_library, title, declaration.item, declaration.ranges)
    }

    pub fn span(self, db: &'db dyn Db, loc: Loc) -> Span {
        let range = self.ranges(db).get(loc.0 as usize).copied().unwrap_or_default();
        Span { file: self.file(db), range }
    }

    pub fn declaration(self, db: &'db dyn Db) -> ast::Declaration {
        ast::Declaration { item: self.tree(db).clone(), ranges: self.ranges(db).clone() }
    }
}

#[derive(Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Parsed<'db> {
    pub items: Vec<Item<'db>>,
    pub diagnostics: Vec<Diagnostic>,
}

#[salsa::tracked]
pub(crate) fn parse<'db>(db: &'db dyn Db, file: File) -> Parsed<'db> {
    let (tree, diagnostics) = agentc_syntax::parse(file.id(db), file.text(db));
    let declare = |declaration| Item::declare(db, file.id(db), file.in_library(db), declaration);
    Parsed { items: tree.declarations.into_iter().map(declare).collect(), diagnostics }
}

/// A formula from outside the files. Its text is an argument, since setting an input would cancel
/// other readers.
#[salsa::tracked]
pub(crate) fn parse_formula<'db>(db: &'db dyn Db, file: FileId, text: Arc<str>) -> Parsed<'db> {
    let (mut declaration, diagnostics) = agentc_syntax::parse_formula(file, &text);
    // As a `check` it must be true or false, where a `query` could also be a number.
    if let ItemKind::Question { kind, .. } = &mut Arc::make_mut(&mut declaration.item).kind {
        *kind = ast::QuestionKind::Check;
    }
    Parsed { items: vec![Item::declare(db, file, false, declaration)], diagnostics }
}

/// A file's items, each with what it imports. It is unchanged by edits inside declarations.
#[salsa::tracked]
pub(crate) fn contents<'db>(db: &'db dyn Db, file: File) -> Vec<Entry<'db>> {
    let entry = |&item: &Item<'db>| Entry { item, import: Import::of(item.tree(db)) };
    parse(db, file).items.iter().map(entry).collect()
}

#[derive(Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Entry<'db> {
    pub item: Item<'db>,
    pub import: Option<Import>,
}
