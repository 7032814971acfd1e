//! Renaming, which is refused unless every name keeps its meaning.
//!
//! A new name can hide another or be hidden by it, or act as a keyword where it stands. So the
//! renamed text is analysed apart, and each use must lead to the declaration that it did before.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agentc_base::{Sources, Span, TextRange};
use agentc_semantics::{Analysis, Occurrence, Reader, Workspace};
use agentc_syntax::is_name;
use lsp_types::{Location, Range, TextEdit, WorkspaceEdit};

use super::Subject;
use super::navigation::occurrences_of;
use crate::client::{Refusal, Reply};
use crate::places::Places;
use crate::project::{Project, View};

pub(crate) fn prepare(subject: &Subject, offset: u32) -> Reply<Range> {
    target(subject, offset).map(|(name, _)| subject.lines.range(name.span.range))
}

pub(crate) fn rename(subject: &Subject, offset: u32, name: &str) -> Reply<WorkspaceEdit> {
    let (_, definition) = target(subject, offset)?;
    if !is_name(name) {
        return Err(Refusal::because(format!("`{name}` cannot be a name")));
    }
    let (found, sources) = occurrences_of(subject, &[definition]);
    let places = Places::new(subject.project, &sources);
    let mut renaming = Renaming { project: subject.project, name, ranges: BTreeMap::new() };
    let mut edits = HashMap::<_, Vec<_>>::new();
    let mut files = BTreeSet::new();
    for Occurrence { span, .. } in found {
        files.insert(span.file);
        let location = places.location(span).filter(|_| places.is_own(span.file));
        let Location { uri, range } =
            location.ok_or_else(|| Refusal::because("the standard library uses this name"))?;
        edits.entry(uri).or_default().push(TextEdit::new(range, name.to_owned()));
        let file = renaming.identity(Path::new(sources.path(span)));
        renaming.ranges.entry(file).or_default().push(span.range);
    }
    // An edited file may also be part of a specification in which the name has another declaration.
    let views = files.into_iter().flat_map(|file| subject.project.including(file));
    let views = BTreeMap::from_iter(views.map(|view| (view.path, view)));
    views.into_values().try_for_each(|view| renaming.verify(view))?;
    Ok(WorkspaceEdit::new(edits))
}

fn target(subject: &Subject, offset: u32) -> Reply<(Occurrence, Span)> {
    let reason = match subject.analysis.names_at(subject.file, offset)[..] {
        [] => "there is no declared name here",
        [(name, _)] => match name.definition {
            Some(definition) if subject.places().is_own(definition.file) => {
                return Ok((name, definition));
            }
            Some(_) => "this name belongs to the standard library",
            None => "this name is built in",
        },
        _ => "this name stands for a member of several agents",
    };
    Err(Refusal::because(reason))
}

struct Renaming<'a> {
    project: &'a Project,
    name: &'a str,
    /// In order of position.
    ranges: BTreeMap<PathBuf, Vec<TextRange>>,
}

/// A file's path as it was loaded, and an offset.
type Point<'a> = (&'a str, u32);

impl Renaming<'_> {
    fn verify(&self, View { path, analysis: before, .. }: View) -> Reply<()> {
        let (old_sources, old_errors) = (before.sources(), before.diagnostics());
        let mut of_syntax = old_errors.iter().filter(|it| it.code.is_about_syntax());
        if let Some(label) = of_syntax.find_map(|it| it.labels.first()) {
            let place = old_sources.place(label.span);
            return Err(Refusal::because(format!("the syntax error at {place} may hide a use")));
        }
        let mut workspace = Workspace::default();
        let loaded = workspace.load(self, path).map_err(|error| Refusal::because(error.message))?;
        let after = workspace.analysis(loaded);
        let errors = after.diagnostics();
        if errors.len() > old_errors.len() {
            let is_new = |it: &&agentc_base::Diagnostic| {
                old_errors.iter().all(|old| old.message != it.message)
            };
            let message = &errors.iter().find(is_new).unwrap_or(&errors[0]).message;
            return Err(Refusal::because(format!("that would be an error: {message}")));
        }
        let new_sources = after.sources();
        let new = BTreeMap::from_iter(
            links(after, &new_sources, |span| span.range.start).map(|(span, it)| (it, span)),
        );
        let ranges: HashMap<_, _> = (old_sources.0.iter().filter(|(_, it)| it.is_file))
            .filter_map(|(&file, it)| {
                Some((file, self.ranges.get(&self.identity(Path::new(&it.path)))?))
            })
            .collect();
        let moved = |span: Span| {
            let ranges = ranges.get(&span.file).map_or(&[][..], |ranges| ranges);
            let earlier = ranges.partition_point(|it| it.start < span.range.start) as u32;
            let old_length = ranges.first().map_or(0, |it| it.end - it.start);
            span.range.start - earlier * old_length + earlier * self.name.len() as u32
        };
        let old = BTreeSet::from_iter(links(before, &old_sources, moved).map(|(_, link)| link));
        let lost = links(before, &old_sources, moved).find(|(_, link)| !new.contains_key(link));
        // Without a mistake to explain it, a new link is a word that has been captured.
        let captured = new.iter().find(|(link, _)| old_errors.is_empty() && !old.contains(link));
        let changed = lost
            .map(|(span, _)| (&old_sources, span))
            .or(captured.map(|(_, &span)| (&new_sources, span)));
        changed.map_or(Ok(()), |(sources, span)| {
            let (text, place) = (sources.text(span), sources.place(span));
            Err(Refusal::because(format!("that would change what `{text}` means at {place}")))
        })
    }
}

/// Each name, with its own place and that of its declaration.
fn links<'a>(
    analysis: Analysis<'a>,
    sources: &'a Sources,
    offset: impl Fn(Span) -> u32,
) -> impl Iterator<Item = (Span, (Point<'a>, Option<Point<'a>>))> {
    let point = move |span| (sources.path(span), offset(span));
    let all = sources.0.keys().flat_map(move |&file| analysis.occurrences(file));
    all.map(move |it| (it.span, (point(it.span), it.definition.map(&point))))
}

impl Reader for Renaming<'_> {
    fn identity(&self, path: &Path) -> PathBuf {
        self.project.documents.key(path)
    }

    fn read(&self, path: &Path) -> Result<Arc<str>, String> {
        let old = self.project.documents.read(path)?;
        let (mut new, mut start) = (String::new(), 0);
        for range in self.ranges.get(&self.identity(path)).into_iter().flatten() {
            new.extend([TextRange { start, end: range.start }.of(&old), self.name]);
            start = range.end;
        }
        Ok((new + TextRange { start, end: old.len() as u32 }.of(&old)).into())
    }
}
