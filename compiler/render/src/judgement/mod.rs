//! The report of a question of judgement, as text and JSON.

use agentc_base::{Sources, listed};
use agentc_report::judgement::{Ask, Explanation, Finding, JudgementReport, Standing};
use num_bigint::BigUint;
use serde_json::{Map, Value, json};

use crate::report::{case_json, case_name};
use crate::style::{Grid, counted, indent};
use crate::trace;

/// The text has no more than these. JSON has all that the report does.
const MOST_EXPLANATIONS: usize = 12;
const MOST_STORIES: usize = 4;

/// The finding, in a few words for a table.
pub fn summary(report: &JudgementReport) -> String {
    report.standing.finding.name().to_owned()
}

/// The caller indents it.
pub fn text(report: &JudgementReport, sources: &Sources) -> String {
    let mut text = format!("The norm: {}\n", report.norm);
    if !report.evidence.is_empty() {
        text += &format!("The evidence: {}\n", report.evidence.join("; "));
    }
    text += &format!("The finding: {}. {}\n", summary(report), grounds(report));
    if !report.explanations.is_empty() {
        text += "\nThe explanations that give up the least:\n";
        text += &indent(&explanations(report), 2);
    }
    if !report.questions.is_empty() {
        text += "\nWhat to ask, best first:\n";
        text += &indent(&questions(report, "question", "").text(), 2);
    }
    for (number, explanation) in (1..).zip(&report.explanations).take(MOST_STORIES) {
        if let Some(story) = &explanation.story {
            text += &format!("\nThe story of explanation {number}:\n");
            text += &indent(&trace::text(story, sources), 2);
        }
    }
    if report.explanations.get(MOST_STORIES).is_some_and(|next| next.story.is_some()) {
        text += "\n`--format json` has the other stories.\n";
    }
    text
}

/// The fields that it adds to its case.
pub fn json(report: &JudgementReport, sources: &Sources) -> Map<String, Value> {
    let explanation = |each: &Explanation| {
        let mut object = json!({"params": case_json(&each.params), "overrides": each.overrides, "blamed": each.is_blamed});
        if let Some(story) = &each.story {
            object["trace"] = trace::itf(story, sources);
        }
        object
    };
    let after =
        |left: &Standing| json!({"finding": left.finding.name(), "cases": left.cases.to_string()});
    let questions = report.questions.iter();
    let questions = questions.map(
        |ask| json!({"text": ask.text, "if_yes": after(&ask.if_yes), "if_no": after(&ask.if_no)}),
    );
    let fields = [
        ("finding", json!(summary(report))),
        ("consistent_cases", json!(report.standing.cases.to_string())),
        ("explanations", report.explanations.iter().map(explanation).collect()),
        ("more_explanations", json!(report.has_more_explanations)),
        ("questions", questions.collect()),
    ];
    fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

pub(crate) fn grounds(report: &JudgementReport) -> String {
    let JudgementReport { standing, all_cases, blamed_cases, blame, .. } = report;
    let is_one = standing.cases == BigUint::from(1_u8);
    let share = match standing.finding {
        Finding::Unexplained => return "No case has a story that fits the report.".to_owned(),
        Finding::Excused if is_one => "does not hold in it".to_owned(),
        Finding::Culpable if is_one => "holds in it".to_owned(),
        Finding::Excused => "holds in none of them".to_owned(),
        Finding::Culpable => "holds in all of them".to_owned(),
        Finding::Open => format!("holds in {blamed_cases} of them"),
    };
    let fit = if is_one { "fits" } else { "fit" };
    format!(
        "{} of {} {fit} the report, and `{blame}` {share}.",
        standing.cases,
        counted(all_cases.clone(), "case")
    )
}

fn explanations(report: &JudgementReport) -> String {
    let mut text = String::new();
    for (number, each) in (1..).zip(&report.explanations).take(MOST_EXPLANATIONS) {
        text += &format!("{number}. gives up {}: {}\n", given_up(each), blame(each));
        text += &indent(&case_name(&each.params), format!("{number}. ").len());
    }
    let rest = report.explanations.len().saturating_sub(MOST_EXPLANATIONS);
    if report.has_more_explanations {
        let kept = report.explanations.len();
        text += &format!("and over {rest} more; `--format json` has the first {kept}\n");
    } else if rest > 0 {
        text += &format!("and {rest} more; `--format json` has all\n");
    }
    text
}

/// `heading` stands above the questions.
pub(crate) fn questions(report: &JudgementReport, heading: &str, suffix: &str) -> Grid {
    let after = |it: &Standing| {
        format!("{}, {}{suffix}", it.finding.name(), counted(it.cases.clone(), "case"))
    };
    let row = |ask: &Ask| [ask.text.clone(), after(&ask.if_yes), after(&ask.if_no)];
    Grid::plain(&[heading, "if yes", "if no"], report.questions.iter().map(row))
}

/// The assumptions that an explanation gives up.
pub(crate) fn given_up(explanation: &Explanation) -> String {
    let all: Vec<_> = explanation.overrides.iter().map(|text| format!("`{text}`")).collect();
    if all.is_empty() { "no assumption".to_owned() } else { listed(&all, "and", usize::MAX) }
}

pub(crate) fn blame(explanation: &Explanation) -> &'static str {
    if explanation.is_blamed { "to blame" } else { "not to blame" }
}
