//! One form of message for the terminal, JSON and the editor.

use serde::{Deserialize, Serialize};

use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Stable, and explained by `agentc explain`.
    pub code: String,
    pub message: String,
    /// The first label is the place of the mistake. A mistake on the command line has none.
    pub labels: Vec<Label>,
    /// The place of a mistake in a file that is not a specification; it comes before the labels.
    pub outside: Option<Box<Outside>>,
    /// Next steps, and further facts.
    pub help: Vec<String>,
    pub fixes: Vec<Fix>,
    /// Only `--deny-warnings=all` lets this warning fail a command.
    pub advisory: bool,
}

/// The warnings that plain `--deny-warnings` denies. The list is closed, so that a pipeline which
/// passes goes on passing when agentc learns to warn of more.
const BASIC_WARNINGS: [&str; 13] = [
    "W001", "W002", "W003", "W004", "W005", "W400", "W401", "W500", "W501", "W502", "W700", "W900",
    "W901",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// A row and column, from 1, of a log, a policy table or a file that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Outside {
    pub path: String,
    pub line: usize,
    pub column: usize,
}

/// An edit that an editor can offer.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fix {
    pub title: String,
    pub span: Span,
    pub replacement: String,
}

impl Diagnostic {
    pub fn error(code: &str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code: code.to_owned(),
            message: message.into(),
            labels: Vec::new(),
            outside: None,
            help: Vec::new(),
            fixes: Vec::new(),
            advisory: false,
        }
    }

    pub fn warning(code: &str, message: impl Into<String>) -> Self {
        let advisory = !BASIC_WARNINGS.contains(&code);
        Self { severity: Severity::Warning, advisory, ..Self::error(code, message) }
    }

    /// For a basic warning in a situation that the first release passed in silence.
    pub fn advisory(self) -> Self {
        Self { advisory: true, ..self }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn outside(mut self, path: impl Into<String>, line: usize, column: usize) -> Self {
        self.outside = Some(Box::new(Outside { path: path.into(), line, column }));
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help.push(text.into());
        self
    }

    pub fn fix(
        mut self,
        title: impl Into<String>,
        span: Span,
        replacement: impl Into<String>,
    ) -> Self {
        self.fixes.push(Fix { title: title.into(), span, replacement: replacement.into() });
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The candidate that `word` is most likely a slip for; the first, among equals.
pub fn likely_spelling<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let length = word.chars().count();
    let allowed = ((length + 1) / 3).min(3);
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| length <= 200 && candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
