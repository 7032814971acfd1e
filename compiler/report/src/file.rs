//! What `check` found in a file, gathered from a worker's messages.

use std::collections::{BTreeMap, BTreeSet};

use agentc_base::{Diagnostic, Key, Sources};
use agentc_rules::QuestionKind;
use serde::{Deserialize, Serialize};

use crate::worker::{Input, Message, Reuse};
use crate::{Answer, CaseAnswer, Certificate, Outline, Param, Statistics, Unused, Update, Verdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileReport {
    pub path: String,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` until the file has compiled.
    pub outline: Option<Outline>,
    pub unused: Vec<Unused>,
    pub faults: Option<Answer>,
    /// By the position of the question in the outline.
    pub answers: BTreeMap<usize, Answer>,
    pub certificates: BTreeMap<usize, Certificate>,
    pub statistics: Option<Statistics>,
    /// The executable rules, if the job asked for them.
    pub rules: Option<String>,
    /// What is being worked on.
    pub progress: String,
    /// Why the work ended early, if it did.
    pub stopped: Option<String>,
    /// The positions of the answers that a worker gave.
    pub answered: BTreeSet<usize>,
    pub has_pooled_questions: bool,
    pub pieces: BTreeMap<Key, String>,
    pub inputs: Vec<Input>,
    pub reuse: Reuse,
}

/// What a result means for the run. The greatest decides the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success,
    Unknown,
    Failed,
    Invalid,
}

/// What became of a question over all its cases, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Failed,
    Unknown,
    Skipped,
    /// A `check` or a `reach` holds.
    Passed,
    Answered,
}

/// Which warnings fail the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Warnings {
    Allowed,
    BasicDenied,
    AllDenied,
}

impl Warnings {
    pub fn denies(self, diagnostic: &Diagnostic) -> bool {
        match self {
            Warnings::Allowed => false,
            Warnings::BasicDenied => !diagnostic.advisory,
            Warnings::AllDenied => true,
        }
    }
}

impl FileReport {
    pub fn new(path: String) -> Self {
        FileReport { path, ..FileReport::default() }
    }

    pub fn apply(&mut self, message: Message) {
        match message {
            Message::Compiled { sources, diagnostics, outline, unused } => {
                self.unused = unused;
                (self.sources, self.diagnostics, self.outline) = (sources, diagnostics, outline);
            }
            Message::Update(Update::Progress(text)) => self.progress = text,
            Message::Update(Update::Diagnostic(diagnostic)) => self.diagnostics.push(diagnostic),
            Message::Update(Update::Faults(answer)) => self.faults = Some(answer),
            Message::Update(Update::Answer(position, answer)) => {
                self.answers.insert(position, answer);
                self.answered.insert(position);
            }
            Message::Update(Update::Statistics(statistics)) => self.statistics = Some(statistics),
            Message::Update(Update::Certificate(at, it)) => _ = self.certificates.insert(at, it),
            Message::Rules(text) => self.rules = Some(text),
            Message::Update(Update::Pooled) => self.has_pooled_questions = true,
            Message::Kept { inputs, pieces, reuse } => {
                (self.inputs, self.pieces, self.reuse) = (inputs, pieces, reuse)
            }
            Message::Finished => {}
        }
    }

    /// Gives each open question a verdict, and puts the diagnostics in an order that does not depend
    /// on which thread found them.
    pub fn finish(&mut self, stopped: Option<String>) {
        let verdict = match &stopped {
            Some(reason) => Verdict::Unknown(reason.clone()),
            None if self.has_errors() => Verdict::Skipped("the input has an error".to_owned()),
            None => Verdict::Unknown("no answer was found".to_owned()),
        };
        let questions = self.outline.iter().flat_map(|outline| &outline.questions);
        for (position, heading) in questions.enumerate() {
            let answer = self.answers.entry(position).or_insert_with(|| Answer {
                name: heading.name.clone(),
                kind: Some(heading.kind),
                span: heading.span,
                cases: Vec::new(),
                unlisted: Vec::new(),
                engine: None,
            });
            if answer.cases.is_empty() {
                answer.cases.push(CaseAnswer::of(Vec::new(), verdict.clone()));
            }
        }
        self.stopped = stopped;
        self.diagnostics.sort_by_cached_key(|each| {
            let spans: Vec<_> = each.labels.iter().map(|label| label.span).collect();
            let outside = each.outside.as_ref().map(|at| (at.path.clone(), at.line, at.column));
            (spans, outside, each.code, each.message.clone(), each.help.clone())
        });
        self.diagnostics.dedup();
    }

    /// The faults, if there are any, then the questions as written.
    pub fn results(&self) -> impl Iterator<Item = &Answer> {
        self.faults.iter().chain(self.answers.values())
    }

    pub fn params(&self) -> &[Param] {
        self.outline.as_ref().map_or(&[], |outline| &outline.params)
    }

    pub fn has_reals(&self) -> bool {
        self.outline.as_ref().is_some_and(|outline| outline.has_reals)
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn status(&self) -> Status {
        if self.has_errors() {
            return Status::Invalid;
        }
        // A stop that cost only traces or warnings changes nothing. Without any answer, though, not
        // even the search for faults is known to have ended.
        let unsearched = self.stopped.is_some() && self.answers.is_empty();
        let least = if unsearched { Status::Unknown } else { Status::Success };
        self.results().map(Status::of_answer).fold(least, Status::max)
    }
}

impl Answer {
    pub fn fate(&self) -> Fate {
        let skipped = self.cases.iter().any(|case| matches!(case.verdict, Verdict::Skipped(_)));
        match Status::of_answer(self) {
            Status::Failed | Status::Invalid => Fate::Failed,
            Status::Unknown => Fate::Unknown,
            Status::Success if skipped => Fate::Skipped,
            Status::Success if self.asserts() => Fate::Passed,
            Status::Success => Fate::Answered,
        }
    }

    pub fn asserts(&self) -> bool {
        matches!(self.kind, Some(QuestionKind::Check | QuestionKind::Reach | QuestionKind::Refute))
    }
}

impl Status {
    pub fn of_answer(answer: &Answer) -> Self {
        answer
            .cases
            .iter()
            .map(|case| Status::of_case(answer, case))
            .fold(Status::Success, Ord::max)
    }

    pub fn of_case(answer: &Answer, case: &CaseAnswer) -> Self {
        match case.verdict {
            Verdict::Fails if answer.kind == Some(QuestionKind::Query) => Status::Success,
            Verdict::Fails | Verdict::Faulty(_) => Status::Failed,
            Verdict::Unknown(_) => Status::Unknown,
            Verdict::Holds | Verdict::Skipped(_) => Status::Success,
        }
    }

    pub fn exit_code(self) -> u8 {
        match self {
            Status::Success => 0,
            Status::Failed => 1,
            Status::Invalid => 2,
            Status::Unknown => 3,
        }
    }
}
