//! The inputs of the queries, and the declarations that a file's text is parsed into.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use agentc_base::{Diagnostic, FileId, Span, TextRange};
use agentc_syntax::MAX_SOURCE_BYTES;
use agentc_syntax::ast::{self, ItemKind, Loc};

use crate::outline;
use crate::pieces::pieces;

pub(crate) use salsa::Database as Db;

#[salsa::db]
#[derive(Default)]
pub(crate) struct Database {
    pub storage: salsa::Storage<Self>,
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
    /// From `offset`.
    #[tracked]
    ranges: Arc<[TextRange]>,
    #[tracked]
    #[returns(copy)]
    offset: u32,
}

impl<'db> Item<'db> {
    fn declare(
        db: &'db dyn Db,
        file: FileId,
        in_library: bool,
        ast::Declaration { item, ranges }: &ast::Declaration,
        offset: u32,
    ) -> Self {
        let title = match Import::of(item) {
            Some(Import::Library(name) | Import::File(name)) => name,
            None => outline::name_of(item).map_or("", |name| &name.text).to_owned(),
        };
        Self::new(db, file, in_library, title, item.clone(), ranges.clone(), offset)
    }

    pub fn span(self, db: &'db dyn Db, loc: Loc) -> Span {
        let range = self.ranges(db).get(loc.0 as usize).copied().unwrap_or_default();
        Span { file: self.file(db), range: shifted(range, self.offset(db)) }
    }
}

fn shifted(range: TextRange, offset: u32) -> TextRange {
    TextRange { start: range.start + offset, end: range.end + offset }
}

#[derive(Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Parsed<'db> {
    pub items: Vec<Item<'db>>,
    pub diagnostics: Vec<Diagnostic>,
}

#[salsa::tracked]
pub(crate) fn parse<'db>(db: &'db dyn Db, file: File) -> Parsed<'db> {
    /// With more mistakes than this the file is parsed whole, within the parser's limits for a file.
    const MOST_MISTAKES: usize = 20;
    let (id, in_library, text) = (file.id(db), file.in_library(db), file.text(db));
    let parse = |range: Range<usize>| {
        (range.start as u32, parse_piece(db, Piece::new(db, id, text[range].to_owned())))
    };
    let mut mistakes = 0;
    let parts = pieces(text).into_iter().map(parse).map(|part| {
        mistakes += part.1.1.len();
        (mistakes <= MOST_MISTAKES).then_some(part)
    });
    let is_text = text.len() <= MAX_SOURCE_BYTES && !text.contains('\0');
    let parts = if is_text { parts.collect() } else { None };
    let mut parsed = Parsed { items: Vec::new(), diagnostics: Vec::new() };
    for (offset, (declarations, diagnostics)) in parts.unwrap_or_else(|| vec![parse(0..text.len())])
    {
        let declare = |declaration| Item::declare(db, id, in_library, declaration, offset);
        parsed.items.extend(declarations.iter().map(declare));
        for mut diagnostic in diagnostics.iter().cloned() {
            let labels = diagnostic.labels.iter_mut().map(|label| &mut label.span);
            for span in labels.chain(diagnostic.fixes.iter_mut().map(|fix| &mut fix.span)) {
                span.range = shifted(span.range, offset);
            }
            parsed.diagnostics.push(diagnostic);
        }
    }
    parsed
}

/// Part of a file. It is identified by its text, so it survives edits around it.
#[salsa::tracked]
struct Piece<'db> {
    #[returns(copy)]
    file: FileId,
    #[returns(deref)]
    text: String,
}

#[salsa::tracked]
fn parse_piece<'db>(
    db: &'db dyn Db,
    piece: Piece<'db>,
) -> (Vec<ast::Declaration>, Vec<Diagnostic>) {
    let (tree, diagnostics) = agentc_syntax::parse(piece.file(db), piece.text(db));
    (tree.declarations, diagnostics)
}

/// A formula from outside the files. Its text is an argument, since setting an input would cancel
/// other readers.
#[salsa::tracked]
pub(crate) fn parse_formula<'db>(
    db: &'db dyn Db,
    file: FileId,
    text: Arc<str>,
    is_condition: bool,
) -> Parsed<'db> {
    let (mut declaration, diagnostics) = agentc_syntax::parse_formula(file, &text);
    // As a `check` it must be true or false, where a nameless `query` may be anything.
    if let ItemKind::Question { kind, .. } = &mut Arc::make_mut(&mut declaration.item).kind
        && is_condition
    {
        *kind = ast::QuestionKind::Check;
    }
    Parsed { items: vec![Item::declare(db, file, false, &declaration, 0)], diagnostics }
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
