//! The text that a question depends on: its own, and all that is neither another question nor a line of comment.
//!
//! Where that text is the same, so is the answer, with each place moved to where its line now stands.

use agentc_base::{FileId, Key, Sources, Span, TextRange};
use agentc_rules::Question;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

pub struct Wording<'a> {
    sources: &'a Sources,
    /// In order of place.
    lines: Vec<Span>,
    /// By the place of each question's name.
    declarations: FxHashMap<Span, Span>,
    common: Key,
}

impl<'a> Wording<'a> {
    /// `settings` covers all else that can change an answer.
    pub fn new(sources: &'a Sources, declarations: FxHashMap<Span, Span>, settings: &Key) -> Self {
        let (mut lines, mut gaps) = (Vec::new(), Vec::from_iter(declarations.values().copied()));
        gaps.sort_unstable();
        for (&file, source) in &sources.0 {
            let (end, mut at) = (source.text.len() as u32, 0);
            for gap in gaps
                .iter()
                .filter(|it| it.file == file)
                .map(|it| it.range)
                .chain([TextRange { start: end, end }])
            {
                for line in
                    (TextRange { start: at, end: gap.start }).of(&source.text).split_inclusive('\n')
                {
                    let (words, start) =
                        (line.trim(), at + (line.len() - line.trim_start().len()) as u32);
                    if !words.is_empty() && (!words.starts_with("//") || words.contains("*/")) {
                        lines.push(Span {
                            file,
                            range: TextRange { start, end: start + words.len() as u32 },
                        });
                    }
                    at += line.len() as u32;
                }
                at = gap.end;
            }
        }
        let paths = Vec::from_iter(sources.0.iter().map(|(file, source)| (file, &source.path)));
        let common = Key::of((
            settings,
            paths,
            Vec::from_iter(lines.iter().map(|&line| (line.file, sources.text(line)))),
        ));
        Self { sources, lines, declarations, common }
    }

    pub fn key(&self, question: &Question) -> Option<Key> {
        let own = *self.declarations.get(&question.span)?;
        Some(Key::of((&self.common, own.file, self.sources.text(own), &question.name)))
    }

    /// Replaces each span by places in the question's text. It fails if one lies elsewhere.
    pub fn anchor(&self, question: &Question, value: &mut Value) -> Option<()> {
        let own = *self.declarations.get(&question.span)?;
        let place = |file: FileId, offset: u32| {
            let holds = |piece: &Span| {
                piece.file == file && (piece.range.start..=piece.range.end).contains(&offset)
            };
            let after =
                self.lines.partition_point(|line| (line.file, line.range.start) <= (file, offset));
            let line = if holds(&own) {
                None
            } else {
                Some(after.checked_sub(1).filter(|&at| holds(&self.lines[at]))?)
            };
            Some((line, offset - line.map_or(own, |at| self.lines[at]).range.start))
        };
        replace(value, "range", &|span| {
            let Span { file, range } = serde_json::from_value(span).ok()?;
            Some(json!({ "anchors": [place(file, range.start)?, place(file, range.end)?] }))
        })
    }

    /// The reverse.
    pub fn locate(&self, question: &Question, value: &mut Value) -> Option<()> {
        let own = self.declarations.get(&question.span)?;
        let place = |(line, offset): (Option<usize>, u32)| {
            let piece = line.map_or(Some(own), |at| self.lines.get(at))?;
            Some((piece.file, piece.range.start + offset))
        };
        replace(value, "anchors", &|mut anchored| {
            let [start, end] =
                serde_json::from_value::<[_; 2]>(anchored["anchors"].take()).ok()?.map(place);
            serde_json::to_value(Span {
                file: start?.0,
                range: TextRange { start: start?.1, end: end?.1 },
            })
            .ok()
        })
    }
}

/// Changes each object that has this field.
fn replace(value: &mut Value, field: &str, change: &dyn Fn(Value) -> Option<Value>) -> Option<()> {
    match value {
        Value::Object(fields) if fields.contains_key(field) => *value = change(value.take())?,
        Value::Object(fields) => {
            fields.values_mut().try_for_each(|it| replace(it, field, change))?
        }
        Value::Array(all) => all.iter_mut().try_for_each(|it| replace(it, field, change))?,
        _ => {}
    }
    Some(())
}
