//! A judgement: the finding, its explanations with their stories, and what to ask next.

use agentc_base::Sources;
use agentc_report::case_name;
use agentc_report::judgement::{Explanation, Finding, JudgementReport};
use maud::{Markup, html};

use super::markup::{exhibits, folded, list, prose};
use super::table::table;
use super::timeline::timeline;
use crate::judgement::{blame, given_up, grounds, lessons, questions, revision};

pub fn judgement(report: &JudgementReport, sources: &Sources) -> Markup {
    let meaning = match report.standing.finding {
        Finding::Unexplained => "Unexplained: no mind that the model allows would have acted so.",
        Finding::Excused => "Excused: no mind that fits the report is to blame.",
        Finding::Culpable => "Culpable: every mind that fits the report is to blame.",
        Finding::Justified => "Justified: the norm gave way to a higher one.",
        Finding::Open => "Open: some of the minds that fit the report are to blame, and some not.",
    };
    let explanations = (1..).zip(&report.explanations);
    let explanations =
        explanations.map(|(number, each)| (format!("Explanation {number}: {}", blame(each)), each));
    html! {
        p { "The norm: " code { (report.norm) } }
        @if let Some(higher) = &report.higher { p { "The higher norm: " code { (higher) } } }
        @if !report.evidence.is_empty() {
            p { "The evidence: " code { (report.evidence.join("; ")) } }
        }
        p { (meaning) " " (prose(&grounds(report))) }
        @for lines in [lessons(report), revision(report)] {
            @if let Some((first, others)) = lines.split_first() { p { (prose(first)) } (list(others.iter().map(|it| prose(it)))) }
        }
        @if let Some(best) = report.questions.first() {
            @if report.standing.finding == Finding::Open { h4 { "Ask next: " code { (best.text) } } }
            @else { h4 { "What could still be asked" } }
            (table(&questions(report, "question, best first", " left")))
        }
        (exhibits(explanations, "explanation", |each| explanation(each, sources)))
        @if report.has_more_explanations { p.aside {
                "There are more explanations than these"
                @if let Some(count) = &report.explanation_count { ", " (count) " cases in all" } "."
            } }
    }
}

fn explanation(explanation: &Explanation, sources: &Sources) -> Markup {
    let noun = match explanation.overrides.len() {
        0 => "",
        1 => "the assumption ",
        _ => "the assumptions ",
    };
    html! {
        p {
            "It gives up " (noun) (prose(&given_up(explanation))) "."
            @if !explanation.params.is_empty() {
                " Its case is " code { (case_name(&explanation.params)) } "."
            }
        }
        @if let Some(run) = &explanation.story { (folded("Its story", timeline(run, sources))) }
    }
}
