//! The results for a whole specification: its diagnostics, and the typed tree.

use std::sync::Arc;

use agentc_base::{Diagnostic, FileId, Source, Sources, Span};
use agentc_syntax::ast::{ItemKind, MemberKind};
use rustc_hash::FxHashSet;

use crate::database::{Db, File, Item, Specification, parse, parse_formula};
use crate::elaborate;
use crate::imports::layout;
use crate::mistakes::Unusable;
use crate::outline::members_of;
use crate::problem::Problem;
use crate::recursion::recursion;
use crate::scope::scope;
use crate::typed::Program;

/// A view of one loaded specification.
#[derive(Clone, Copy)]
pub struct Analysis<'db> {
    pub(crate) db: &'db dyn Db,
    pub(crate) specification: Specification,
}

/// An expression from outside the files.
#[derive(Clone, Copy)]
pub struct Extra<'a> {
    /// What diagnostics show in place of a file's path.
    pub path: &'a str,
    pub text: &'a str,
    /// Whether it must be true or false.
    pub is_condition: bool,
}

impl<'db> Analysis<'db> {
    pub fn root(self) -> FileId {
        self.specification.root(self.db).id(self.db)
    }

    /// Whether this is the root, or a file that it leads to.
    pub fn includes(self, file: FileId) -> bool {
        self.specification.files(self.db).contains_key(&file)
    }

    pub fn sources(self) -> Sources {
        let files = self.specification.files(self.db).iter();
        let source = |file, path: &String| source(self.db, file, path.clone()).clone();
        Sources(files.map(|(&id, loaded)| (id, source(loaded.file, &loaded.path))).collect())
    }

    /// Every mistake of syntax, names, types and access, in order of position.
    pub fn diagnostics(self) -> Vec<Diagnostic> {
        let Self { db, specification } = self;
        let layout = layout(db, specification);
        let mut diagnostics: Vec<Diagnostic> =
            self.files().flat_map(|file| &parse(db, file).diagnostics).cloned().collect();
        if diagnostics.is_empty() && layout.items.is_empty() {
            let start = Span { file: self.root(), ..Span::default() };
            return vec![Unusable::Empty { start }.diagnostic()];
        }
        let sources = self.sources();
        let unparsed = if diagnostics.is_empty() { None } else { Some(self.unparsed(&sources)) };
        let may_be_declared = |name: &String| {
            layout.incomplete || unparsed.as_ref().is_some_and(|words| words.contains(&**name))
        };
        let problems = (layout.problems.iter())
            .chain(&scope(db, specification).problems)
            .chain(recursion(db, specification))
            .chain(layout.items.iter().flat_map(|&item| problems(db, specification, item)))
            .filter(|problem| !problem.missing.as_ref().is_some_and(may_be_declared));
        diagnostics.extend(problems.filter_map(|problem| problem.diagnostic(db, &sources)));
        diagnostics.sort_by_key(|diagnostic| diagnostic.labels.first().map(|label| label.span));
        diagnostics.dedup();
        diagnostics
    }

    /// The typed tree, unless a diagnostic is an error. Each of `extras` becomes one of
    /// [`Program::extras`].
    pub fn program(self, extras: &[Extra]) -> (Sources, Option<Program>, Vec<Diagnostic>) {
        let Self { db, specification } = self;
        let mut diagnostics = self.diagnostics();
        let sound = !diagnostics.iter().any(Diagnostic::is_error);
        let mut sources = self.sources();
        let mut items = Vec::new();
        let free = sources.0.last_key_value().map_or(0, |(last, _)| last.0 + 1);
        for (&Extra { path, text, is_condition }, file) in extras.iter().zip((free..).map(FileId)) {
            let source = Source::new(path.to_owned(), text.into()).without_file();
            sources.0.insert(file, Arc::new(source));
            let parsed = parse_formula(db, file, text.into(), is_condition);
            diagnostics.extend(parsed.diagnostics.iter().cloned());
            for &item in parsed.items.iter().filter(|_| sound) {
                let problems = problems(db, specification, item).iter();
                diagnostics.extend(problems.filter_map(|problem| problem.diagnostic(db, &sources)));
                items.push(item);
            }
        }
        if diagnostics.iter().any(Diagnostic::is_error) {
            return (sources, None, diagnostics);
        }
        let declared = &layout(db, specification).items;
        match elaborate::program(self, declared, &items) {
            Ok(program) => (sources.clone(), Some(Program { sources, ..program }), diagnostics),
            Err(declaration) => {
                diagnostics.push(Unusable::Unclear { declaration }.diagnostic());
                (sources, None, diagnostics)
            }
        }
    }

    pub(crate) fn files(self) -> impl Iterator<Item = File> {
        self.specification.files(self.db).values().map(|loaded| loaded.file)
    }

    /// The words of the declarations and statements that did not parse.
    fn unparsed(self, sources: &Sources) -> FxHashSet<&str> {
        let Self { db, specification } = self;
        let mut words = FxHashSet::default();
        for &item in &layout(db, specification).items {
            let tree = item.tree(db);
            let members = members_of(tree).iter().filter(|it| matches!(it.kind, MemberKind::Error));
            let broken = (matches!(tree.kind, ItemKind::Error).then_some(tree.loc).into_iter())
                .chain(members.map(|member| member.loc))
                .chain(self.checked(item).unparsed.iter().copied());
            for loc in broken {
                let text = sources.text(item.span(db, loc));
                words.extend(text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
            }
        }
        words
    }
}

#[salsa::tracked]
fn source(db: &dyn Db, file: File, path: String) -> Arc<Source> {
    let source = Source::new(path, file.text(db).clone());
    Arc::new(if file.in_library(db) { source.without_file() } else { source })
}

#[salsa::tracked]
pub(crate) fn problems<'db>(
    db: &'db dyn Db,
    specification: Specification,
    item: Item<'db>,
) -> Vec<Problem<'db>> {
    let analysis = Analysis { db, specification };
    [analysis.checked(item).problems.clone(), analysis.misfits(item), analysis.trespasses(item)]
        .concat()
}
