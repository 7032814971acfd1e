//! Answers as text files, for editors without a panel. A file follows its answer while it is there,
//! and otherwise says that it is out of date.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use agentc_render::style::Style;
use agentc_report::{Answer, FileReport};

use super::Revision;
use super::display::{Display, frame, heading};

const OUT_OF_DATE: &str = "Out of date: there is no verdict for the present files yet.\n\n";

/// Each file that has been written, with what it shows.
#[derive(Default)]
pub(crate) struct TraceFiles(RefCell<BTreeMap<PathBuf, Shown>>);

#[derive(Clone)]
struct Shown {
    root: PathBuf,
    /// The trace to a fault has none.
    question: Option<String>,
    revision: Revision,
    text: String,
}

impl TraceFiles {
    /// The answer as `agentc check` prints it.
    pub fn write(
        &self,
        display: &Display,
        report: &FileReport,
        answer: &Answer,
    ) -> io::Result<PathBuf> {
        let mut alone = frame(report);
        match answer.kind {
            Some(_) => alone.answers = [(0, answer.clone())].into(),
            None => alone.faults = Some(answer.clone()),
        }
        let text = agentc_render::report::text(&alone, Style::Plain);
        let name: String = heading(answer).replace(' ', "-").chars().take(50).collect();
        let owner = display.root.join(&answer.name);
        let path = display.project.scratch.write(&owner, &format!("{name}.txt"), &text)?;
        let question = answer.kind.map(|_| answer.name.clone());
        let (root, revision) = (display.root.to_owned(), display.version.revision);
        let shown = Shown { root, question, revision, text };
        self.0.borrow_mut().insert(path.clone(), shown);
        Ok(path)
    }

    pub fn update<'a>(&self, display: impl Fn(&Path) -> Option<Display<'a>>) {
        let all = self.0.borrow().clone();
        for (path, Shown { root, question, revision, text }) in all {
            let display = display(&root);
            if display.as_ref().is_some_and(|it| it.version.revision == revision) {
                continue;
            }
            let written = display.and_then(|display| {
                let (report, answer) = display.answer(question.as_deref())?;
                self.write(&display, report, answer).ok()
            });
            if written.as_ref() != Some(&path) {
                let _ = crate::scratch::overwrite(&path, &format!("{OUT_OF_DATE}{text}"));
            }
        }
    }
}
