//! What a result is known by from one run to the next. No line number goes into it, and so no
//! message, which may hold one.

use std::collections::BTreeMap;
use std::path::Path;

use agentc_base::Diagnostic;
use agentc_report::{Answer, FileReport};
use serde_json::{Value, json};

use super::{diagnostic_place, in_a_file};
use crate::report::words::title;

/// The most characters of the marked text that tell one diagnostic from another.
const MOST_QUOTED: usize = 80;

pub(super) struct Fingerprints<'a> {
    report: &'a FileReport,
    lasting_name: &'a dyn Fn(&Path) -> String,
    /// That of the file which was checked.
    root: String,
    /// How many diagnostics so far have looked alike.
    alike: BTreeMap<String, usize>,
}

impl<'a> Fingerprints<'a> {
    pub fn new(report: &'a FileReport, lasting_name: &'a dyn Fn(&Path) -> String) -> Self {
        let root = lasting_name(Path::new(&report.path));
        Self { report, lasting_name, root, alike: BTreeMap::new() }
    }

    /// The first version has the path as it was given. Stored results are matched by it.
    pub fn of_answer(&self, answer: &Answer) -> Value {
        let within = |file: &str| format!("{file}: {}", title(answer));
        json!({"question/v1": within(&self.report.path), "question/v2": within(&self.root)})
    }

    pub fn of_diagnostic(&mut self, diagnostic: &Diagnostic) -> Value {
        let sources = &self.report.sources;
        let place = in_a_file(self.report, diagnostic_place(diagnostic, sources));
        let file = (self.lasting_name)(Path::new(place.path));
        let marked = diagnostic.labels.first().map_or("", |label| sources.text(label.span));
        let marked: String =
            marked.chars().filter(|it| !it.is_whitespace()).take(MOST_QUOTED).collect();
        let look = format!("{}: {} in {file} at `{marked}`", self.root, diagnostic.code);
        let count = self.alike.entry(look.clone()).or_default();
        *count += 1;
        json!({"diagnostic/v1": format!("{look} #{count}")})
    }
}
