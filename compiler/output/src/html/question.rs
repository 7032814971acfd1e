//! One question: what it asks, its verdicts over the cases, and the evidence for them.

use agentc_analysis::report::{Answer, CaseAnswer, Detail};
use agentc_rules::QuestionKind;
use agentc_syntax::Sources;

use super::markup::{aside, badge, element, folded, list, prose, table};
use super::source::{declaration, link};
use super::timeline::timeline;
use crate::report::words::{for_case, notes, trace_title};
use crate::report::{FileReport, Table, headline};
use crate::style::{counted, escape_markup};

/// Runs after the first few are folded away, and those after many more are left out.
const OPEN_RUNS: usize = 4;
const MOST_RUNS: usize = 64;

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
    html.extend(answer.cases.iter().map(|case| detail(case, sources)));
    let mut runs = answer.cases.iter().filter_map(|case| Some((case, case.trace.as_ref()?)));
    for (number, (case, trace)) in runs.by_ref().take(MOST_RUNS).enumerate() {
        let (title, run) = (trace_title(answer, case), timeline(trace, sources));
        html +=
            &if number < OPEN_RUNS { element("h4", &title) + &run } else { folded(&title, &run) };
    }
    if let rest @ 1.. = runs.count() {
        html += &aside(&format!("The JSON report has {}.", counted(rest, "more run")));
    }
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

fn detail(case: &CaseAnswer, sources: &Sources) -> String {
    match &case.detail {
        Some(Detail::Intention(report)) => {
            element("h4", &for_case("The evidence", &case.params))
                + &element("pre", &crate::intention::text(report, sources))
        }
        Some(Detail::Judgement(report)) => element("pre", &crate::judgement::text(report, sources)),
        Some(Detail::Probability { .. }) | None => String::new(),
    }
}
