//! Diagnostics without positions, so that moving a declaration does not check it again.

use agentc_base::{Code, Diagnostic, Sources, Span, TextRange};
use agentc_syntax::ast::{ItemKind, Loc};

use crate::database::{Db, Item};
use crate::outline::Entity;

#[derive(Clone, Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Problem<'db> {
    code: Code,
    message: String,
    pub labels: Vec<(Place<'db>, String)>,
    pub help: Vec<String>,
    fixes: Vec<(String, Place<'db>, Edit)>,
    /// A name whose declaration was not found, and so may lie in text that did not parse.
    pub missing: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) enum Place<'db> {
    At(Item<'db>, Loc),
    /// From the start of one node to the end of another.
    Across(Item<'db>, Loc, Loc),
    Name(Entity<'db>),
    /// The path or the module that an import names.
    Import(Item<'db>),
    /// Just inside an agent's opening brace.
    FirstMember(Item<'db>),
    /// The start of the item's file.
    Top(Item<'db>),
}

#[derive(Clone, Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) enum Edit {
    Replace(String),
    /// Puts these before and after the text.
    Enclose(&'static str, &'static str),
}

impl<'db> Problem<'db> {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let (labels, help, fixes) = Default::default();
        Self { code, message: message.into(), labels, help, fixes, missing: None }
    }

    pub fn label(mut self, place: Place<'db>, text: impl Into<String>) -> Self {
        self.labels.push((place, text.into()));
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help.push(text.into());
        self
    }

    pub fn helps(self, texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        texts.into_iter().fold(self, Self::help)
    }

    pub fn fix(mut self, title: impl Into<String>, place: Place<'db>, edit: Edit) -> Self {
        self.fixes.push((title.into(), place, edit));
        self
    }

    pub fn missing(self, name: &str) -> Self {
        Self { missing: Some(name.to_owned()), ..self }
    }

    /// `None` if it concerns a name that has not been typed yet, which the parser has reported.
    pub fn diagnostic(&self, db: &'db dyn Db, sources: &Sources) -> Option<Diagnostic> {
        if self.labels.iter().any(|(place, _)| place.is_gap(db)) {
            return None;
        }
        let mut diagnostic = Diagnostic::new(self.code, &self.message);
        diagnostic.help.clone_from(&self.help);
        for (place, text) in &self.labels {
            diagnostic = diagnostic.label(place.span(db, sources), text);
        }
        for (title, place, edit) in &self.fixes {
            let span = place.span(db, sources);
            let replacement = match edit {
                Edit::Replace(text) => text.clone(),
                Edit::Enclose(start, end) => [start, sources.text(span), end].concat(),
            };
            diagnostic = diagnostic.fix(title, span, replacement);
        }
        Some(diagnostic)
    }
}

impl<'db> Place<'db> {
    fn is_gap(self, db: &'db dyn Db) -> bool {
        match self {
            Self::At(item, loc) => item.tree(db).gaps.binary_search(&loc).is_ok(),
            Self::Name(entity) => entity.name(db).is_empty(),
            Self::Import(item) => !item.tree(db).gaps.is_empty(),
            Self::Across(..) | Self::FirstMember(_) | Self::Top(_) => false,
        }
    }

    pub fn span(self, db: &'db dyn Db, sources: &Sources) -> Span {
        let point = |item: Item<'db>, at| Span {
            file: item.file(db),
            range: TextRange { start: at, end: at },
        };
        match self {
            Self::At(item, loc) => item.span(db, loc),
            Self::Across(item, first, last) => {
                let mut span = item.span(db, first);
                span.range.end = item.span(db, last).range.end;
                span
            }
            Self::Name(entity) => entity.item.span(db, entity.loc(db)),
            Self::Import(item) => match &item.tree(db).kind {
                ItemKind::ImportFile(path) => item.span(db, path.loc),
                ItemKind::ImportLibrary(parts) if !parts.is_empty() => {
                    Self::Across(item, parts[0].loc, parts[parts.len() - 1].loc).span(db, sources)
                }
                _ => item.span(db, item.tree(db).loc),
            },
            Self::FirstMember(item) => {
                let whole = item.span(db, item.tree(db).loc);
                let mut depth = 0;
                let brace = sources.text(whole).find(|letter| {
                    depth += i32::from(letter == '[') - i32::from(letter == ']');
                    letter == '{' && depth == 0
                });
                point(item, brace.map_or(whole.range.end, |at| whole.range.start + at as u32 + 1))
            }
            Self::Top(item) => {
                let marked = sources.get(item.file(db)).filter(|s| s.text.starts_with('\u{feff}'));
                point(item, marked.map_or(0, |_| '\u{feff}'.len_utf8() as u32))
            }
        }
    }
}
