//! The report for build servers: a suite for each file, and a test for each question.

use agentc_report::{Answer, Fate, FileReport, Warnings};

use super::text::details;
use super::words::{headline, title};
use crate::diagnostics;
use crate::junit::{Outcome, Suite, Test, document, place};
use crate::style::Style;

pub fn junit(reports: &[FileReport], warnings: Warnings) -> String {
    let suite = |report: &FileReport| {
        let questions = report.results().map(|answer| question(report, answer));
        let tests = compilation(report, warnings).into_iter().chain(questions).collect();
        Suite::of_file(&report.path, tests)
    };
    document(&reports.iter().map(suite).collect::<Vec<_>>())
}

/// Stands for the file itself, where it has diagnostics or nothing else to show.
fn compilation(report: &FileReport, warnings: Warnings) -> Option<Test> {
    if report.diagnostics.is_empty() && report.results().next().is_some() {
        return None;
    }
    let line = |diagnostic| diagnostics::one_line(diagnostic, &report.sources);
    let error = report.diagnostics.iter().find(|each| each.is_error());
    let denied = report.diagnostics.iter().find(|each| warnings.denies(each));
    let stopped = report.stopped.as_ref().filter(|_| report.answers.is_empty());
    let outcome = match (error, denied, stopped) {
        (Some(error), _, _) => Outcome::Error(line(error)),
        (_, Some(warning), _) => Outcome::Failure(line(warning)),
        (_, _, Some(reason)) => Outcome::Error(format!("unknown: {reason}")),
        (None, None, None) => Outcome::Passed,
    };
    Some(Test {
        name: "specification".to_owned(),
        place: Some((report.path.clone(), 1)),
        outcome,
        details: diagnostics::text(&report.diagnostics, &report.sources, Style::Plain),
    })
}

/// An unknown verdict is an error and not a skip, because servers count a skip as no problem.
fn question(report: &FileReport, answer: &Answer) -> Test {
    let (_, message) = headline(answer, report.params());
    let outcome = match answer.fate() {
        Fate::Failed => Outcome::Failure(message),
        Fate::Unknown => Outcome::Error(message),
        Fate::Skipped => Outcome::Skipped(message),
        Fate::Passed | Fate::Answered => Outcome::Passed,
    };
    let place = place(answer.span, &report.sources);
    Test { name: title(answer), place, outcome, details: details(report, answer) }
}
