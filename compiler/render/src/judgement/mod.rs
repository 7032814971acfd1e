//! The report of a question of judgement, as text and JSON.

use agentc_base::{Sources, listed};
use agentc_report::case_name;
use agentc_report::judgement::{
    Ask, Exception, Explanation, Finding, JudgementReport, Lesson, SelfModel, Standing,
};
use num_bigint::BigUint;
use serde_json::{Map, Value, json};

use crate::report::case_json;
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
    report.higher.iter().for_each(|higher| text += &format!("The higher norm: {higher}\n"));
    if !report.evidence.is_empty() {
        text += &format!("The evidence: {}\n", report.evidence.join("; "));
    }
    text += &format!("The finding: {}. {}\n", summary(report), grounds(report));
    for paragraph in
        [lessons(report), revision(report)].into_iter().filter(|lines| !lines.is_empty())
    {
        text += &format!("\n{}\n", paragraph.join("\n  "));
    }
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
        if report.higher.is_some() {
            object["justified"] = json!(each.is_justified);
        }
        if let Some(story) = &each.story {
            object["trace"] = trace::itf(story, sources);
        }
        object
    };
    let after =
        |left: &Standing| json!({"finding": left.finding.name(), "cases": left.cases.to_string()});
    let ask =
        |it: &Ask| json!({"text": it.text, "if_yes": after(&it.if_yes), "if_no": after(&it.if_no)});
    let lesson = |it: &Lesson| json!({"assumption": it.assumption, "rows": it.rows});
    let fields = [
        ("finding", Some(json!(summary(report)))),
        ("consistent_cases", Some(json!(report.standing.cases.to_string()))),
        ("explanations", Some(report.explanations.iter().map(explanation).collect())),
        ("more_explanations", Some(json!(report.has_more_explanations))),
        ("questions", Some(report.questions.iter().map(ask).collect())),
        ("explanation_count", report.explanation_count.as_ref().map(|it| json!(it.to_string()))),
        ("learnt", report.learnt.as_ref().map(|it| it.lessons.iter().map(lesson).collect())),
        ("exception", report.exception.as_ref().map(|it| json!(it.condition))),
        ("revised_norm", report.revised_norm().map(Value::from)),
        ("brought_about", report.exception.as_ref().map(|it| json!(it.is_self_made))),
    ];
    fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

/// A sentence and its list, or nothing without `self`.
pub(crate) fn lessons(report: &JudgementReport) -> Vec<String> {
    let Some(SelfModel { path, lessons }) = &report.learnt else { return Vec::new() };
    let line = |Lesson { assumption, rows }: &Lesson| {
        let noun = if rows.len() == 1 { "row" } else { "rows" };
        let rows = listed(rows.iter().map(usize::to_string), "and", 8);
        let source = if rows.is_empty() { "its column" } else { &format!("{noun} {rows}") };
        format!("`{assumption}`, from {source}")
    };
    let what = if lessons.is_empty() { "nothing about itself." } else { "to assume:" };
    let first = format!("From its own runs in {path}, the judge learnt {what}");
    [first].into_iter().chain(lessons.iter().map(line)).collect()
}

/// The same for the exception.
pub(crate) fn revision(report: &JudgementReport) -> Vec<String> {
    let Some(Exception { condition, is_self_made, .. }) = &report.exception else {
        return Vec::new();
    };
    let mut lines = match condition.as_ref().zip(report.revised_norm()) {
        Some((condition, norm)) => vec![format!("The proposed exception: `{condition}`"), format!("The revised norm: `{norm}`")],
        None => vec!["No short condition on the variables tells the dilemmas from the ticks at which both norms can be kept.".to_owned()],
    };
    let here = if *is_self_made {
        "It did: in some story none would have come had it done nothing from an earlier tick on"
    } else {
        "It did not"
    };
    lines.push(format!("An actor who brings a dilemma about is justified too. {here}."));
    lines
}

pub(crate) fn grounds(report: &JudgementReport) -> String {
    let JudgementReport { standing, all_cases, blamed_cases, blame, .. } = report;
    let (fitting, cases) = (&standing.cases, counted(all_cases.clone(), "case"));
    let is_one = *fitting == BigUint::from(1_u8);
    let share = match standing.finding {
        Finding::Unexplained => return "No case has a story that fits the report.".to_owned(),
        Finding::Justified => {
            return format!(
                "In the {fitting} of {cases} that fit the report, each story passes through a dilemma and keeps the higher norm."
            );
        }
        _ if report.higher.is_some() => {
            format!("holds without a justification in {blamed_cases} of them")
        }
        Finding::Excused if is_one => "does not hold in it".to_owned(),
        Finding::Culpable if is_one => "holds in it".to_owned(),
        Finding::Excused => "holds in none of them".to_owned(),
        Finding::Culpable => "holds in all of them".to_owned(),
        Finding::Open => format!("holds in {blamed_cases} of them"),
    };
    let fit = if is_one { "fits" } else { "fit" };
    format!("{fitting} of {cases} {fit} the report, and `{blame}` {share}.")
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
        let count = report.explanation_count.as_ref();
        let all = count.map_or(String::new(), |count| format!(", {count} cases in all"));
        text += &format!("and over {rest} more{all}; `--format json` has the first {kept}\n");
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
    Grid::plain([heading, "if yes", "if no"], report.questions.iter().map(row))
}

/// The assumptions that an explanation gives up.
pub(crate) fn given_up(explanation: &Explanation) -> String {
    let all: Vec<_> = explanation.overrides.iter().map(|text| format!("`{text}`")).collect();
    if all.is_empty() { "no assumption".to_owned() } else { listed(&all, "and", usize::MAX) }
}

pub(crate) fn blame(explanation: &Explanation) -> &'static str {
    match (explanation.is_justified, explanation.is_blamed) {
        (true, _) => "justified",
        (_, true) => "to blame",
        _ => "not to blame",
    }
}
