//! Why a command could not do its job.

use std::io;
use std::path::Path;

use agentc_base::{Code, Diagnostic, Sources};
use agentc_report::Status;

use crate::console;

/// A failure ends the command with status 2.
pub type Outcome = Result<Status, Failure>;

#[derive(Debug)]
pub struct Failure(Box<Diagnostic>);

impl Failure {
    /// The arguments make no sense together.
    pub fn usage(message: impl Into<String>) -> Self {
        Diagnostic::new(Code::WrongCommand, message).into()
    }

    pub fn reading(path: &Path, error: &io::Error) -> Self {
        let message = format!("cannot read `{}`: {}", path.display(), describe(error));
        Diagnostic::new(Code::UnreadableFile, message).into()
    }

    pub fn writing(path: &Path, error: &io::Error) -> Self {
        Failure::writing_to(&format!("`{}`", path.display()), error)
    }

    pub fn writing_to(destination: &str, error: &io::Error) -> Self {
        Diagnostic::new(
            Code::UnwritableOutput,
            format!("cannot write {destination}: {}", describe(error)),
        )
        .into()
    }

    pub fn help(self, text: impl Into<String>) -> Self {
        self.0.help(text).into()
    }

    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0
    }

    pub fn report(&self) {
        console::diagnostics(std::slice::from_ref(&self.0), &Sources::default());
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Failure(Box::new(diagnostic))
    }
}

/// The system's words, without its error number or the name of a temporary file.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    let words = text.split(" (os error").next().unwrap_or(&text);
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
