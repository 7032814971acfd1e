//! The report for code scanning, in SARIF 2.1.0.
//!
//! GitHub does not read a result's `kind`, and would show a pass as an alert. So a `check` or `reach`
//! that passes is not a result, and appears only in the run's `questions` property. For the same
//! reason the answers to other questions can be left out too.

mod fingerprints;
mod flows;

use std::path::{Component, Path};

use agentc_base::{Code, Diagnostic, Sources};
use agentc_report::{Answer, FileReport, Status};
use agentc_rules::QuestionKind;
use serde_json::{Value, json};

use super::text::details;
use super::words::{headline, kind_name};
use crate::diagnostics::{self, Region};
use fingerprints::Fingerprints;
use flows::add_flows;

/// The title and the long text of a diagnostic code.
pub type Explain = fn(&str) -> Option<(&'static str, &'static str)>;

pub struct SarifOptions<'a> {
    /// Whether the answer to a query, or a finding that fails nothing, is a result.
    pub with_answers: bool,
    pub explain: Explain,
    /// One name for a file, however its path is spelt and wherever the project is.
    pub lasting_name: &'a dyn Fn(&Path) -> String,
}

/// What a result is an instance of.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Diagnostic(Code),
    Question(Option<QuestionKind>),
}

pub fn sarif(reports: &[FileReport], status: Status, options: &SarifOptions<'_>) -> String {
    let (mut results, mut rules, mut questions) = (Vec::new(), Vec::new(), Vec::new());
    let mut add = |rule: Rule, mut result: Value| {
        let index = rules.iter().position(|it| *it == rule).unwrap_or(rules.len());
        rules.extend((index == rules.len()).then_some(rule));
        result["ruleIndex"] = json!(index);
        results.push(result);
    };
    for report in reports {
        let mut fingerprints = Fingerprints::new(report, options.lasting_name);
        for each in &report.diagnostics {
            let mut result = diagnostic(report, each);
            result["partialFingerprints"] = fingerprints.of_diagnostic(each);
            add(Rule::Diagnostic(each.code), result);
        }
        for answer in report.results() {
            let Some(mut result) = question(report, answer, options) else { continue };
            result["partialFingerprints"] = fingerprints.of_answer(answer);
            add_flows(&mut result, report, answer);
            add(Rule::Question(answer.kind), result);
        }
        questions.extend(report.results().map(|answer| {
            let (kind, (_, result)) = (kind_name(answer.kind), headline(answer, report.params()));
            json!({"file": report.path, "kind": kind, "name": answer.name, "result": result})
        }));
    }
    let driver = json!({
        "name": "agentc",
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": rules.iter().map(|it| rule(*it, options.explain)).collect::<Value>(),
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

fn rule(rule: Rule, explain: Explain) -> Value {
    let (id, short) = match rule {
        Rule::Diagnostic(code) => (code.as_str(), code.as_str()),
        Rule::Question(kind) => (
            kind_name(kind),
            match kind {
                Some(QuestionKind::Check) => "A property must hold in every case",
                Some(QuestionKind::Reach) => "Some run must reach a condition in every case",
                Some(QuestionKind::Query) => "The answer to a query",
                Some(QuestionKind::Refute) => "A property must fail in every case",
                Some(QuestionKind::Intention) => "Evidence that an agent acted towards an outcome",
                Some(QuestionKind::Experiment) => {
                    "A search for a protocol that tells theories apart"
                }
                Some(QuestionKind::Judgement) => "A judgement of an agent that broke a norm",
                None => "No run may reach a fault",
            },
        ),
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
        let place = Region::of_span(label.span, sources).filter(|at| at.is_file)?;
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
fn diagnostic_place<'a>(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Option<Region<'a>> {
    let labels = diagnostic.labels.iter().filter_map(|label| Region::of_span(label.span, sources));
    Region::of(diagnostic, sources).into_iter().chain(labels).find(|place| place.is_file)
}

fn question(report: &FileReport, answer: &Answer, options: &SarifOptions<'_>) -> Option<Value> {
    let (kind, level) = match Status::of_answer(answer) {
        Status::Failed | Status::Invalid => ("fail", "error"),
        Status::Unknown => ("fail", "warning"),
        Status::Success if answer.asserts() || !options.with_answers => return None,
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
        "locations": [location(in_a_file(report, Region::of_span(answer.span, &report.sources)))],
    }))
}

fn in_a_file<'a>(report: &'a FileReport, place: Option<Region<'a>>) -> Region<'a> {
    place.filter(|place| place.is_file).unwrap_or(Region::point(&report.path, 1, 1))
}

fn location(place: Region<'_>) -> Value {
    let region = json!({
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    });
    json!({"physicalLocation": {"artifactLocation": {"uri": uri(place.path)}, "region": region}})
}

fn described(place: Region<'_>, text: &str) -> Value {
    let mut described = location(place);
    described["message"] = message(text);
    described
}

fn related(id: usize, place: Region<'_>, text: &str) -> Value {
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
