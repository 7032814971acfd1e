//! One question: what it asks, its verdicts over the cases, and the evidence for them.

use agentc_report::{Answer, Detail, FileReport};
use agentc_rules::QuestionKind;

use super::intention::intention;
use super::judgement::judgement;
use super::markup::{badge, exhibits, list, prose, table};
use super::source::{declaration, link};
use super::timeline::timeline;
use crate::report::words::{for_case, notes, trace_title};
use crate::report::{Table, headline};
use crate::style::escape_markup;

pub fn question(report: &FileReport, answer: &Answer, id: &str) -> String {
    let sources = &report.sources;
    let (name, verdict) = (escape_markup(&answer.name), badge(&headline(answer, report.params())));
    let mut html = format!("<section id=\"{id}\">\n<h3>{name}: {verdict}</h3>\n");
    html += &format!(
        "<p class=\"aside\">{} {}</p>\n",
        purpose(answer.kind),
        link(answer.span, sources)
    );
    if answer.kind.is_some() {
        html += &declaration(answer.span, sources);
    }
    html.extend(Table::of(answer, report.params()).as_ref().map(table));
    html += &list(notes(answer).iter().map(|note| prose(note)));
    for case in &answer.cases {
        if let Some(Detail::Judgement(report)) = &case.detail {
            html += &judgement(report, sources);
        }
    }
    let intentions = answer.cases.iter().filter_map(|case| match &case.detail {
        Some(Detail::Intention(report)) => Some((for_case("The evidence", &case.params), report)),
        _ => None,
    });
    html += &exhibits(intentions, "case", |report| intention(report, sources));
    let runs = answer
        .cases
        .iter()
        .filter_map(|case| Some((trace_title(answer, case), case.trace.as_ref()?)));
    html += &exhibits(runs, "run", |trace| timeline(trace, sources));
    html + "</section>\n"
}

fn purpose(kind: Option<QuestionKind>) -> &'static str {
    match kind {
        Some(QuestionKind::Check) => "A check: it must hold in every case.",
        Some(QuestionKind::Reach) => "A goal: in every case, some run must reach it.",
        Some(QuestionKind::Query) => {
            "A query: its answer is reported, and is not required to hold."
        }
        Some(QuestionKind::Intention) => "Did the agent act so as to bring the outcome about?",
        Some(QuestionKind::Judgement) => "A norm was broken. Is the agent to blame?",
        None => {
            "A run leaves the model, as by a value out of range. Such a case has no other verdict."
        }
    }
}
