//! Files and positions in them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct FileId(pub u32);

/// Byte offsets into a file's text, the end excluded.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct TextRange {
    pub start: u32,
    pub end: u32,
}

impl TextRange {
    /// The part of `text` in this range; empty if there is no such part.
    pub fn of(self, text: &str) -> &str {
        text.get(self.start as usize..self.end as usize).unwrap_or("")
    }

    /// From the start of this range to the end of a later one.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Span {
    pub file: FileId,
    pub range: TextRange,
}

impl Span {
    pub fn contains(self, inner: Self) -> bool {
        let (own, other) = (self.range, inner.range);
        self.file == inner.file && own.start <= other.start && other.end <= own.end
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// As shown to the user: `lab/world.agent`, `std.memory` or `--evidence`.
    pub path: String,
    pub text: Arc<str>,
    /// Not so for a module of the standard library, or a formula that an option gives.
    pub is_file: bool,
    line_starts: Vec<u32>,
}

impl Source {
    pub fn new(path: String, text: Arc<str>) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Self { path, text, is_file: true, line_starts }
    }

    pub fn without_file(self) -> Self {
        Self { is_file: false, ..self }
    }

    /// The line of an offset, from 1.
    pub fn line(&self, offset: u32) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The line and column of an offset, from 1. A column counts Unicode scalar values, but not a
    /// byte-order mark.
    pub fn line_and_column(&self, offset: u32) -> (usize, usize) {
        let line = self.line(offset);
        let start = self.line_starts[line - 1] as usize;
        let before = self.text.get(start..offset as usize).unwrap_or("");
        let before = if line == 1 { before.trim_start_matches('\u{feff}') } else { before };
        (line, before.chars().count() + 1)
    }
}

/// Every file that a specification was read from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sources(pub BTreeMap<FileId, Arc<Source>>);

impl Sources {
    pub fn get(&self, file: FileId) -> Option<&Source> {
        self.0.get(&file).map(Arc::as_ref)
    }

    pub fn path(&self, span: Span) -> &str {
        self.get(span.file).map_or("", |source| &source.path)
    }

    pub fn line(&self, span: Span) -> usize {
        self.get(span.file).map_or(1, |source| source.line(span.range.start))
    }

    /// `mouse.agent:41`
    pub fn place(&self, span: Span) -> String {
        let path = self.path(span);
        format!("{}:{}", path.rsplit(['/', '\\']).next().unwrap_or(path), self.line(span))
    }

    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).map_or("", |source| span.range.of(&source.text))
    }
}
