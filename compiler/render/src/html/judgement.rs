//! A judgement: the finding, its explanations with their stories, and what to ask next.

use agentc_base::{Sources, listed};
use agentc_report::judgement::{Explanation, Finding, JudgementReport, Standing};

use super::markup::{aside, element, exhibits, folded, plain_table, prose};
use super::timeline::timeline;
use crate::judgement::{cases, grounds};
use crate::report::case_name;

pub fn judgement(report: &JudgementReport, sources: &Sources) -> String {
    let meaning = match report.standing.finding {
        Finding::Unexplained => "Unexplained: no mind that the model allows would have acted so.",
        Finding::Excused => "Excused: no mind that fits the report is to blame.",
        Finding::Culpable => "Culpable: every mind that fits the report is to blame.",
        Finding::Open => "Open: some of the minds that fit the report are to blame, and some not.",
    };
    let mut html = format!("<p>{meaning} {}</p>\n", prose(&grounds(report)));
    if let Some(best) = report.questions.first() {
        let is_open = report.standing.finding == Finding::Open;
        let next = format!("Ask next: {}", best.text);
        html += &element("h4", if is_open { &next } else { "What could still be asked" });
        let after =
            |left: &Standing| format!("{}, {} left", left.finding.name(), cases(&left.cases));
        let rows = report.questions.iter();
        let rows = rows.map(|ask| [ask.text.clone(), after(&ask.if_yes), after(&ask.if_no)]);
        html += &plain_table(["question, best first", "if yes", "if no"], rows);
    }
    let explanations = (1..).zip(&report.explanations).map(|(number, each)| {
        let blame = if each.is_blamed { "to blame" } else { "not to blame" };
        (format!("Explanation {number}: {blame}"), each)
    });
    html += &exhibits(explanations, "explanation", |each| explanation(each, sources));
    if report.has_more_explanations {
        html += &aside("There are more explanations than these.");
    }
    html
}

fn explanation(explanation: &Explanation, sources: &Sources) -> String {
    let overrides: Vec<_> = explanation.overrides.iter().map(|text| format!("`{text}`")).collect();
    let given_up = match overrides.len() {
        0 => "no assumption".to_owned(),
        1 => format!("the assumption {}", overrides[0]),
        _ => format!("the assumptions {}", listed(&overrides, "and", usize::MAX)),
    };
    let case = case_name(&explanation.params);
    let case = if case.is_empty() { case } else { format!(" Its case is `{case}`.") };
    let story = explanation.story.as_ref().map(|run| folded("Its story", &timeline(run, sources)));
    format!(
        "<p>{}</p>\n{}",
        prose(&format!("It gives up {given_up}.{case}")),
        story.unwrap_or_default()
    )
}
