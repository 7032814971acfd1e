//! A monitoring for build servers: a suite for each run. Only what fails the command is a failure.

use agentc_base::{Diagnostic, Sources};
use agentc_report::monitor::{Finding, Monitoring, Verdict};

use super::words::{fit_rows, grounds, outcomes, title, verdict};
use crate::diagnostics;
use crate::junit::{Outcome, Suite, Test, document, place};
use crate::style::Style;

pub fn junit(monitoring: &Monitoring) -> String {
    let sources = &monitoring.sources;
    let mut suites = Vec::from_iter(errors(&monitoring.path, &monitoring.diagnostics, sources));
    for log in &monitoring.logs {
        suites.extend(errors(&log.path, &log.diagnostics, sources));
        for run in &log.runs {
            let mut tests: Vec<Test> = run.findings.iter().map(|it| test(it, sources)).collect();
            let outcome = match run.is_complete() {
                true => Outcome::Passed,
                false => Outcome::Error("a limit stopped the work".to_owned()),
            };
            let details = Style::Plain.columns(&fit_rows(run)).join("\n");
            tests.push(Test { name: "cases that fit".to_owned(), place: None, outcome, details });
            suites.push(Suite::of_run(&log.path, &run.name, tests));
        }
    }
    document(&suites)
}

fn errors(path: &str, all: &[Diagnostic], sources: &Sources) -> Option<Suite> {
    let outcome =
        Outcome::Error(diagnostics::one_line(all.iter().find(|it| it.is_error())?, sources));
    let details = diagnostics::text(all, sources, Style::Plain);
    let test = Test { name: "input".to_owned(), place: None, outcome, details };
    Some(Suite::of_file(path, vec![test]))
}

fn test(finding: &Finding, sources: &Sources) -> Test {
    let lines = outcomes(finding).into_iter().map(|(cases, outcome)| {
        let words = [verdict(outcome.verdict).1, cases, grounds(outcome)];
        words.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ")
    });
    let lines: Vec<String> = lines.collect();
    let has = |wanted: Verdict| finding.cases.iter().any(|(_, it)| it.verdict == wanted);
    let message = lines.join("; ");
    let outcome = if finding.fails {
        Outcome::Failure(message)
    } else if has(Verdict::Unknown) {
        Outcome::Error(message)
    } else if has(Verdict::Pending) || has(Verdict::Undetermined) {
        Outcome::Skipped(message)
    } else {
        Outcome::Passed
    };
    let place = place(finding.subject.span, sources);
    Test { name: title(&finding.subject), place, outcome, details: lines.join("\n") }
}
