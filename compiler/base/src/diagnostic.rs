//! One form of message for the terminal, JSON and the editor.

use serde::{Deserialize, Serialize};

use crate::{Code, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    pub code: Code,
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
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            labels: Vec::new(),
            outside: None,
            help: Vec::new(),
            fixes: Vec::new(),
            advisory: !code.is_error() && !code.is_basic(),
        }
    }

    /// For a basic warning in a situation that the first release passed in silence.
    pub fn advisory(self) -> Self {
        self.advisory_if(true)
    }

    pub fn advisory_if(self, advisory: bool) -> Self {
        Self { advisory, ..self }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn labels(self, all: impl IntoIterator<Item = (Span, impl Into<String>)>) -> Self {
        all.into_iter().fold(self, |it, (span, text)| it.label(span, text))
    }

    pub fn outside(mut self, path: impl Into<String>, line: usize, column: usize) -> Self {
        self.outside = Some(Box::new(Outside { path: path.into(), line, column }));
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help.push(text.into());
        self
    }

    /// As many as there are, which may be none.
    pub fn helps(mut self, texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.help.extend(texts.into_iter().map(Into::into));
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
        self.code.is_error()
    }
}
