//! The report for code scanning, in SARIF 2.1.0.
//!
//! GitHub does not read a result's `kind`, and would show a pass as an alert. So a `check` or `reach`
//! that passes is not a result, and appears only in the run's `questions` property. For the same
//! reason the answers to other questions can be left out too.

mod fingerprints;
mod flows;

use std::path::{Component, Path};

use agentc_base::{Diagnostic, Sources};
use agentc_report::{Answer, FileReport, Status};
use agentc_rules::QuestionKind;
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::text::details;
use super::words::{headline, kind_name};
use crate::diagnostics::{self, Place};
use fingerprints::Fingerprints;
use flows::Flows;

/// The title and the long text of a diagnostic code.
pub type Explain = fn(&str) -> Option<(&'static str, &'static str)>;

pub struct SarifOptions<'a> {
    /// Whether the answer to a query, or a finding that fails nothing, is a result.
    pub with_answers: bool,
    pub explain: Explain,
    /// One name for a file, however its path is spelt and wherever the project is.
    pub lasting_name: &'a dyn Fn(&Path) -> String,
}

pub fn sarif(reports: &[FileReport], status: Status, options: &SarifOptions<'_>) -> String {
    let mut results = Vec::new();
    let mut questions = Vec::new();
    for report in reports {
        let (mut fingerprints, flows) =
            (Fingerprints::new(report, options.lasting_name), Flows::new(report));
        for each in &report.diagnostics {
            let mut result = diagnostic(report, each);
            result["partialFingerprints"] = fingerprints.of_diagnostic(each);
            results.push(result);
        }
        for answer in report.results() {
            let Some(mut result) = question(report, answer, options) else { continue };
            result["partialFingerprints"] = fingerprints.of_answer(answer);
            flows.add_to(&mut result, answer);
            results.push(result);
        }
        questions.extend(report.results().map(|answer| {
            let (kind, (_, result)) = (kind_name(answer.kind), headline(answer, report.params()));
            json!({"file": report.path, "kind": kind, "name": answer.name, "result": result})
        }));
    }
    let mut rules = IndexSet::new();
    for result in &mut results {
        let id = result["ruleId"].as_str().unwrap_or_default().to_owned();
        result["ruleIndex"] = json!(rules.insert_full(id).0);
    }
    let driver = json!({
        "name": "agentc",
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": rules.iter().map(|id| rule(id, options.explain)).collect::<Value>(),
    });
    let completed = reports.iter().all(|report| !report.has_errors() && report.stopped.is_none());
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "invocations": [{"executionSuccessful": completed, "exitCode": status.exit_code()}],
            "columnKind": "unicodeCodePoints",
            "results": results,
            "properties": {"questions": questions},
        }],
    });
    format!("{log:#}\n")
}

fn rule(id: &str, explain: Explain) -> Value {
    let short = match id {
        "check" => "A property must hold in every case",
        "reach" => "Some run must reach a condition in every case",
        "query" => "The answer to a query",
        "intention" => "Evidence that an agent acted towards an outcome",
        "judgement" => "A judgement of an agent that broke a norm",
        "fault" => "No run may reach a fault",
        _ => id,
    };
    let (short, long) = explain(id).unwrap_or((short, short));
    json!({
        "id": id,
        "shortDescription": message(short),
        "fullDescription": message(short),
        "help": {"text": escape(long), "markdown": escape(long)},
    })
}

fn diagnostic(report: &FileReport, diagnostic: &Diagnostic) -> Value {
    let sources = &report.sources;
    let label = diagnostic.labels.first().map(|label| &label.text).filter(|text| !text.is_empty());
    let lines = [&diagnostic.message].into_iter().chain(label).chain(&diagnostic.help);
    let related = diagnostic.labels.iter().enumerate().skip(1).filter_map(|(id, label)| {
        let place = Place::of_span(label.span, sources).filter(|at| is_file(at.path))?;
        Some(related(id, place, &label.text))
    });
    json!({
        "ruleId": diagnostic.code.as_str(),
        "level": diagnostics::severity(diagnostic),
        "message": message(&lines.map(String::as_str).collect::<Vec<_>>().join("\n")),
        "analysisTarget": {"uri": uri(&report.path)},
        "locations": [location(in_a_file(report, diagnostic_place(diagnostic, sources)))],
        "relatedLocations": related.collect::<Value>(),
    })
}

/// A mistake inside the standard library is shown where the user's file leads to it.
fn diagnostic_place<'a>(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Option<Place<'a>> {
    let labels = diagnostic.labels.iter().filter_map(|label| Place::of_span(label.span, sources));
    Place::of(diagnostic, sources).into_iter().chain(labels).find(|place| is_file(place.path))
}

fn question(report: &FileReport, answer: &Answer, options: &SarifOptions<'_>) -> Option<Value> {
    let asserts = matches!(answer.kind, Some(QuestionKind::Check | QuestionKind::Reach));
    let (kind, level) = match Status::of_answer(answer) {
        Status::Failed | Status::Invalid => ("fail", "error"),
        Status::Unknown => ("fail", "warning"),
        Status::Success if asserts || !options.with_answers => return None,
        Status::Success => ("informational", "none"),
    };
    let mut text = details(report, answer);
    if report.sources.path(answer.span) != report.path {
        text = format!("In {}, {text}", report.path);
    }
    Some(json!({
        "ruleId": kind_name(answer.kind),
        "kind": kind,
        "level": level,
        "message": message(text.trim_end()),
        "analysisTarget": {"uri": uri(&report.path)},
        "locations": [location(in_a_file(report, Place::of_span(answer.span, &report.sources)))],
    }))
}

fn in_a_file<'a>(report: &'a FileReport, place: Option<Place<'a>>) -> Place<'a> {
    place.filter(|place| is_file(place.path)).unwrap_or(Place::point(&report.path, 1, 1))
}

/// Whether a source is a file, and not an option or a module of the standard library.
pub(crate) fn is_file(path: &str) -> bool {
    let is_library = path.starts_with("std.") && !path.ends_with(".agent") && !path.contains('/');
    !path.starts_with("--") && !is_library
}

fn location(place: Place<'_>) -> Value {
    let region = json!({
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    });
    json!({"physicalLocation": {"artifactLocation": {"uri": uri(place.path)}, "region": region}})
}

fn described(place: Place<'_>, text: &str) -> Value {
    let mut described = location(place);
    described["message"] = message(text);
    described
}

fn related(id: usize, place: Place<'_>, text: &str) -> Value {
    let mut related = described(place, text);
    related["id"] = json!(id);
    related
}

/// A relative path stays relative, without `.` or inner `..`, so that it matches the repository's.
fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let mut segments: Vec<String> = Vec::new();
    for component in Path::new(path).components() {
        match component {
            Component::RootDir | Component::CurDir => {}
            Component::ParentDir if segments.last().is_some_and(|last| last != "..") => {
                segments.pop();
            }
            Component::ParentDir | Component::Prefix(_) | Component::Normal(_) => {
                segments
                    .push(component.as_os_str().to_string_lossy().bytes().map(encode).collect());
            }
        }
    }
    let scheme = if Path::new(path).is_absolute() { "file:///" } else { "" };
    format!("{scheme}{}", segments.join("/"))
}

fn message(text: &str) -> Value {
    json!({"text": escape(text)})
}

/// Single braces would be read as placeholders.
fn escape(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
