//! Definitions and references.

use std::collections::BTreeMap;

use agentc_base::{Sources, Span};
use agentc_semantics::{Kind, Occurrence, Sort};
use lsp_types::{DocumentHighlight, Location};

use super::Subject;
use crate::places::Places;

/// A goal has a definition for each of its plans.
pub(crate) fn definitions(subject: &Subject, offset: u32) -> Vec<Location> {
    let analysis = subject.analysis;
    let imported = analysis.imported_at(subject.file, offset);
    let mut spans = Vec::from_iter(imported.map(|file| Span { file, ..Span::default() }));
    for (name, _) in analysis.names_at(subject.file, offset) {
        match name.definition {
            Some(first) if name.sort == Sort::Declared(Kind::Plan) => {
                let all = analysis.occurrences(first.file).into_iter();
                let plans = all.filter(|it| it.declares && it.definition == Some(first));
                spans.extend(plans.map(|plan| plan.span));
            }
            definition => spans.extend(definition),
        }
    }
    let places = subject.places();
    spans.into_iter().filter_map(|span| places.location(span)).collect()
}

pub(crate) fn references(subject: &Subject, offset: u32, with_declarations: bool) -> Vec<Location> {
    let (found, sources) = occurrences_of(subject, &definitions_at(subject, offset));
    let places = Places::new(subject.project, &sources);
    let wanted = found.iter().filter(|it| with_declarations || !it.declares);
    wanted.filter_map(|it| places.location(it.span)).collect()
}

pub(crate) fn highlights(subject: &Subject, offset: u32) -> Vec<DocumentHighlight> {
    let definitions = definitions_at(subject, offset);
    let mut found = subject.analysis.occurrences(subject.file);
    found.retain(|it| it.definition.is_some_and(|it| definitions.contains(&it)));
    found.dedup_by_key(|it| it.span);
    let highlight = |it: &Occurrence| DocumentHighlight {
        range: subject.lines.range(it.span.range),
        kind: None,
    };
    found.iter().map(highlight).collect()
}

fn definitions_at(subject: &Subject, offset: u32) -> Vec<Span> {
    let names = subject.analysis.names_at(subject.file, offset);
    names.iter().filter_map(|(name, _)| name.definition).collect()
}

/// The names that stand for any of these, in every known specification, and the files searched.
pub(super) fn occurrences_of(
    subject: &Subject,
    definitions: &[Span],
) -> (Vec<Occurrence>, Sources) {
    let (mut found, mut searched) = (BTreeMap::new(), Sources::default());
    for &definition in definitions {
        for view in subject.project.including(definition.file) {
            let sources = view.analysis.sources();
            let all = sources.0.keys().flat_map(|&file| view.analysis.occurrences(file));
            found
                .extend(all.filter(|it| it.definition == Some(definition)).map(|it| (it.span, it)));
            searched.0.extend(sources.0);
        }
    }
    (found.into_values().collect(), searched)
}
