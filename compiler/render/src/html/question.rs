//! One question: what it asks, its verdicts over the cases, and the evidence for them.

use agentc_report::experiment::ExperimentReport;
use agentc_report::{Answer, Detail, FileReport, Policy, Status, for_case};
use agentc_rules::QuestionKind;
use maud::{Markup, html};

use super::intention::intention;
use super::judgement::judgement;
use super::markup::{badge, exhibits, list, prose};
use super::source::{link, quotation};
use super::table::table;
use super::timeline::timeline;
use crate::experiment;
use crate::report::words::{notes, trace_title};
use crate::report::{case_grid, headline};

pub fn question(report: &FileReport, answer: &Answer, id: &str) -> Markup {
    let sources = &report.sources;
    let mut cases = Vec::from_iter(&answer.cases);
    cases.sort_by_key(|case| Status::of_case(answer, case) != Status::Failed);
    let intentions = cases.iter().filter_map(|case| match &case.detail {
        Some(Detail::Intention(report)) => Some((for_case("The evidence", &case.params), report)),
        _ => None,
    });
    let policies = cases.iter().flat_map(|case| &case.policies).filter(|it| !it.rows.is_empty());
    let policies = policies.map(|policy| (for_case("The policy", &policy.case), policy));
    let runs = cases.iter();
    let runs = runs.filter_map(|case| Some((trace_title(answer, case), case.trace.as_ref()?)));
    html! {
        section #(id) {
            h3 { (answer.name) ": " (badge(&headline(answer, report.params()))) }
            p.aside { (purpose(answer.kind)) " " (link(answer.span, sources)) }
            @if let Some(heading) = report.outline.as_ref().and_then(|it| it.heading_of(answer)) {
                (quotation(&heading.declaration, sources))
            }
            @if let Some(grid) = case_grid(answer, report.params()) { (table(&grid)) }
            (list(notes(answer).iter().map(|note| prose(note))))
            @for case in &answer.cases {
                @if let Some(Detail::Judgement(report)) = &case.detail {
                    (judgement(report, sources))
                }
                @if let Some(Detail::Experiment(report)) = &case.detail { (protocols(report)) }
            }
            (exhibits(intentions, "case", |report| intention(report)))
            (exhibits(policies, "policy", policy))
            (exhibits(runs, "run", |trace| timeline(trace, sources)))
        }
    }
}

fn policy(policy: &Policy) -> Markup {
    let (grid, note) = crate::policy::table(policy);
    html! { (table(&grid)) p.aside { (prose(&note)) } }
}

fn protocols(report: &ExperimentReport) -> Markup {
    html! {
        @for pair in &report.pairs {
            p { (prose(&experiment::finding(report, pair))) }
            @if let Some(grid) = experiment::timeline(report, pair) { (table(&grid)) }
        }
        @if let Some(note) = experiment::note(report) { p.aside { (prose(&note)) } }
    }
}

fn purpose(kind: Option<QuestionKind>) -> &'static str {
    match kind {
        Some(QuestionKind::Check) => "A check: it must hold in every case.",
        Some(QuestionKind::Reach) => "A goal: in every case, some run must reach it.",
        Some(QuestionKind::Query) => {
            "A query: its answer is reported, and is not required to hold."
        }
        Some(QuestionKind::Refute) => "A refutation: its formula must fail in every case.",
        Some(QuestionKind::Intention) => "Did the agent act so as to bring the outcome about?",
        Some(QuestionKind::Experiment) => "Which protocol tells the theories apart?",
        Some(QuestionKind::Judgement) => "A norm was broken. Is the agent to blame?",
        None => {
            "A run leaves the model, as by a value out of range. Such a case has no other verdict."
        }
    }
}
