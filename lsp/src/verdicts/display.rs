//! Verdicts as lenses, diagnostics and traces.

use std::path::Path;

use agentc_base::Code;
use agentc_render::report::{headline, kind_name};
use agentc_report::judgement::Exception;
use agentc_report::{Answer, Detail, FileReport, Status, Verdict};
use agentc_rules::QuestionKind;
use agentc_semantics::QuestionName;
use lsp_types::{
    CodeAction, CodeActionKind, CodeLens, Command, DiagnosticRelatedInformation,
    DiagnosticSeverity, Location, Range, Uri,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::trace_files::TraceFiles;
use super::version::is_open;
use super::{State, Version};
use crate::client::Client;
use crate::diagnostics::{Finding, MOST_DIAGNOSTICS, finding, plain, quick_fix};
use crate::features::Subject;
use crate::places::{Places, path_of};
use crate::project::Project;
use crate::settings::Settings;
use agentc_base::Fix;

pub(crate) const RUN: &str = "agentc.run";
pub(crate) const CANCEL: &str = "agentc.cancel";
pub(crate) const OPEN_TRACE: &str = "agentc.openTrace";
/// The editor's own command, if it has a panel.
const SHOW_TRACE: &str = "agentc.showTrace";

/// The argument of those commands. No name means every question, or the trace to a fault.
#[derive(Serialize, Deserialize)]
pub(crate) struct Target {
    pub uri: Uri,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

pub(crate) struct Display<'a> {
    pub project: &'a Project,
    pub client: &'a Client,
    pub settings: &'a Settings,
    pub trace_files: &'a TraceFiles,
    pub root: &'a Path,
    pub version: &'a Version,
}

impl<'a> Display<'a> {
    fn states(&self, question: &QuestionName) -> Vec<State<'a>> {
        let (version, is_automatic) =
            (self.version, self.settings.live_verdicts && !question.is_intention);
        version
            .instances(&question.name)
            .into_iter()
            .map(|name| version.state(name, is_automatic))
            .collect()
    }

    /// A question with indices is as far as its least settled instance, and then as bad as its worst.
    fn state(&self, question: &QuestionName) -> State<'a> {
        let rank = |state: &State| match state {
            State::Answered(_, answer) => {
                (0, Status::of_answer(answer) == Status::Failed, is_open(answer))
            }
            _ => (1, false, false),
        };
        self.states(question).into_iter().rev().max_by_key(rank).unwrap_or(State::OnRequest)
    }

    /// The question's state in a few words.
    pub fn title(&self, question: &QuestionName) -> String {
        match self.state(question) {
            State::Answered(report, answer) if answer.name != question.name => {
                let (shown, all) = (summary(report, answer), self.states(question));
                let is_alike = |it: &&State| matches!(it, State::Answered(report, other) if summary(report, other) == shown);
                match all.iter().filter(is_alike).count() {
                    alike if alike == all.len() => format!("all {alike}: {shown}"),
                    1 => format!("{}: {shown}", answer.name),
                    alike => format!("{} and {} more: {shown}", answer.name, alike - 1),
                }
            }
            State::Broken => "not checked: there are errors".to_owned(),
            State::Working | State::Requested => "checking…".to_owned(),
            State::Outdated(table) => {
                format!(
                    "out of date: {} has changed",
                    table.file_name().unwrap_or_default().display()
                )
            }
            State::OnRequest => "not checked yet".to_owned(),
            State::Stopped(reason) => format!("unknown: {reason}"),
            State::Answered(report, answer) => summary(report, answer),
        }
    }

    pub fn lenses(&self, subject: &Subject) -> Vec<CodeLens> {
        let Some(uri) = self.project.uri_of(self.root) else { return Vec::new() };
        let is_root = subject.file == subject.analysis.root();
        let root = subject.path.file_name().unwrap_or_default().display();
        let mut lenses = Vec::new();
        for question in self.version.questions.iter().filter(|it| it.span.file == subject.file) {
            let title = self.title(question);
            let title = if is_root { title } else { format!("{title} (in {root})") };
            let run = |title: &str| command(title, RUN, &uri, Some(&question.name));
            let commands = match self.state(question) {
                State::Broken | State::Working => vec![label(title)],
                State::Requested => {
                    vec![label(title), command("cancel", CANCEL, &uri, Some(&question.name))]
                }
                State::OnRequest | State::Outdated(_) => vec![label(title), run("run")],
                State::Stopped(_) => vec![label(title), run("run without a time limit")],
                State::Answered(_, answer) => {
                    let trace = details(answer).map(|it| self.show(answer, it, &uri));
                    let again = is_open(answer).then(|| run("run without a time limit"));
                    [label(title)].into_iter().chain(trace).chain(again).collect()
                }
            };
            let range = subject.lines.range(question.span.range);
            lenses.extend(commands.into_iter().map(|it| CodeLens {
                range,
                command: Some(it),
                data: None,
            }));
        }
        lenses
    }

    /// The command that shows an answer's [`details`].
    fn show(&self, answer: &Answer, details: &str, uri: &Uri) -> Command {
        let name = if self.client.has_trace_panel() { SHOW_TRACE } else { OPEN_TRACE };
        command(&format!("show {details}"), name, uri, answer.kind.map(|_| &answer.name))
    }

    /// What building the model and checking it have found.
    pub fn findings(&self, own: &Places) -> Vec<Finding> {
        let mut findings = Vec::new();
        for report in self.version.reports() {
            let places = Places::new(self.project, &report.sources);
            // That a limit stopped the run is told by the lenses.
            let wanted = report
                .diagnostics
                .iter()
                .filter(|it| it.code != Code::StoppedEarly)
                .take(MOST_DIAGNOSTICS);
            findings.extend(wanted.filter_map(|it| finding(it, self.root, self.project, &places)));
        }
        if let Some((report, faults)) = self.version.faults() {
            let places = Places::new(self.project, &report.sources);
            let place = places.location(faults.span).filter(|_| places.is_own(faults.span.file));
            let top = || Some(Location::new(self.project.uri_of(self.root)?, Range::default()));
            findings.extend(place.or_else(top).and_then(|it| self.failure(report, faults, it)));
        }
        for question in &self.version.questions {
            for state in self.states(question) {
                let State::Answered(report, answer) = state else { continue };
                let place = own.location(question.span);
                findings.extend(place.and_then(|it| self.failure(report, answer, it)));
                findings.extend(exception(answer, &Places::new(self.project, &report.sources)));
            }
        }
        findings
    }

    fn failure(&self, report: &FileReport, answer: &Answer, place: Location) -> Option<Finding> {
        if Status::of_answer(answer) != Status::Failed {
            return None;
        }
        let mut message = format!("{}: {}", heading(answer), summary(report, answer));
        let failing = answer.cases.iter().find(|it| Status::of_case(answer, it) == Status::Failed);
        failing.iter().flat_map(|it| &it.remarks).for_each(|it| message += &format!("\n{it}"));
        let code = if answer.kind.is_some() { "fails" } else { "fault" };
        let mut diagnostic = plain(place.range, DiagnosticSeverity::ERROR, code, message);
        let (details, root) = (details(answer), self.project.uri_of(self.root)?);
        let file = details.and_then(|_| self.trace_files.write(self, report, answer).ok());
        diagnostic.related_information = file.and_then(|it| self.project.uri_of(&it)).map(|uri| {
            let location = Location::new(uri, Range::default());
            vec![DiagnosticRelatedInformation {
                location,
                message: "the trace, as text".to_owned(),
            }]
        });
        let action = details.map(|details| CodeAction {
            title: format!("Show the {details}"),
            kind: Some(CodeActionKind::QUICKFIX),
            command: Some(self.show(answer, details, &root)),
            ..CodeAction::default()
        });
        Some(Finding { uri: place.uri, diagnostic, actions: action.into_iter().collect() })
    }

    pub fn answer(&self, name: Option<&str>) -> Option<(&'a FileReport, &'a Answer)> {
        match name.map(|name| self.version.state(name, false)) {
            Some(State::Answered(report, answer)) => Some((report, answer)),
            Some(_) => None,
            None => self.version.faults(),
        }
    }

    /// Its links into the library lead to files too.
    pub fn trace_html(&self, report: &FileReport, answer: &Answer) -> String {
        let mut frame = frame(report);
        for source in frame.sources.0.values_mut() {
            if let Some(path) = path_of(self.project, source) {
                std::sync::Arc::make_mut(source).path = path.display().to_string();
            }
        }
        agentc_render::html::answer(&frame, answer)
    }
}

/// What an answer has to show besides its verdict, if anything.
fn details(answer: &Answer) -> Option<&'static str> {
    let traced = || answer.cases.iter().filter(|case| case.trace.is_some());
    match answer.kind {
        Some(QuestionKind::Intention | QuestionKind::Judgement | QuestionKind::Experiment) => {
            answer.cases.iter().any(|case| case.detail.is_some()).then_some("report")
        }
        Some(QuestionKind::Refute) if traced().any(|case| case.verdict == Verdict::Holds) => {
            Some("counterexample")
        }
        Some(QuestionKind::Refute) if traced().next().is_some() => Some("trace"),
        Some(_) if traced().any(|case| case.verdict == Verdict::Fails) => Some("counterexample"),
        _ if traced().next().is_some() => Some("trace"),
        _ if answer.cases.iter().flat_map(|case| &case.policies).any(|it| !it.rows.is_empty()) => {
            Some("policy")
        }
        _ => (answer.cases.len() > 1).then_some("cases"),
    }
}

/// A report without its results.
pub(super) fn frame(report: &FileReport) -> FileReport {
    let (sources, outline) = (report.sources.clone(), report.outline.clone());
    FileReport { sources, outline, ..FileReport::new(report.path.clone()) }
}

pub(crate) fn heading(answer: &Answer) -> String {
    let kind = kind_name(answer.kind);
    answer.kind.map_or(kind.to_owned(), |_| format!("{kind} {}", answer.name))
}

/// The headline, with the first reason why some case has no plain verdict.
fn summary(report: &FileReport, answer: &Answer) -> String {
    let (_, headline) = headline(answer, report.params());
    let reason = answer.cases.iter().find_map(|case| match &case.verdict {
        Verdict::Faulty(why) | Verdict::Unknown(why) | Verdict::Skipped(why) => Some(why),
        Verdict::Holds | Verdict::Fails => None,
    });
    reason.into_iter().fold(headline, |headline, reason| format!("{headline}: {reason}"))
}

fn label(title: String) -> Command {
    Command::new(title, String::new(), None)
}

fn command(title: &str, command: &str, uri: &Uri, name: Option<&String>) -> Command {
    let target = Target { uri: uri.clone(), name: name.cloned() };
    Command::new(title.to_owned(), command.to_owned(), Some(vec![json!(target)]))
}

/// Offers the revised norm of a judgement whose finding is `justified`.
fn exception(answer: &Answer, places: &Places) -> Option<Finding> {
    let Some(Detail::Judgement(report)) = &answer.cases.first()?.detail else { return None };
    let (Exception { condition, span, .. }, replacement) =
        (report.exception.as_ref()?, report.revised_norm()?);
    let (place, condition) = (places.location(*span)?, condition.as_ref()?);
    let fix = Fix { title: format!("Add the exception `{condition}`"), span: *span, replacement };
    let message = format!("this norm gives way to the higher one where `{condition}`");
    let diagnostic = plain(place.range, DiagnosticSeverity::INFORMATION, "exception", message);
    Some(Finding {
        uri: place.uri,
        diagnostic,
        actions: quick_fix(&fix, places).into_iter().collect(),
    })
}
