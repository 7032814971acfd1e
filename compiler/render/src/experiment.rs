//! The report of an `experiment`.

use agentc_base::listed;
use agentc_report::experiment::{ExperimentReport, Finding, Pair, Step};
use serde_json::{Value, json};

use crate::report::value_json;
use crate::style::{Grid, indent};

/// The finding, in a few words for a table.
pub fn summary(report: &ExperimentReport) -> String {
    let count = |name| report.pairs.iter().filter(|pair| pair.finding.name() == name).count();
    match report.pairs.first().map(|pair| pair.finding.name()) {
        Some(name) if count(name) == report.pairs.len() => name.to_owned(),
        _ => format!("{} of {} pairs separable", count("separable"), report.pairs.len()),
    }
}

pub fn text(report: &ExperimentReport) -> String {
    let pair = |pair| {
        finding(report, pair)
            + "\n"
            + &timeline(report, pair)
                .map_or(String::new(), |grid| format!("\n{}", indent(&grid.text(), 2)))
    };
    Vec::from_iter(report.pairs.iter().map(pair).chain(note(report))).join("\n")
}

pub(crate) fn finding(
    report: &ExperimentReport,
    Pair { values: [a, b], finding }: &Pair,
) -> String {
    let both = format!("`{} = {a}` from `{b}`", report.between);
    match finding {
        Finding::Separable(steps) => format!(
            "This protocol tells {both} by tick {}, and no shorter one does:",
            steps.len() - 1
        ),
        Finding::Inseparable => format!("No protocol of any length tells {both} for certain."),
        Finding::Unknown(why) => format!("It is unknown whether a protocol tells {both}: {why}."),
    }
}

pub(crate) fn timeline(report: &ExperimentReport, pair: &Pair) -> Option<Grid> {
    let Finding::Separable(steps) = &pair.finding else { return None };
    let [a, b] = pair.values.each_ref().map(|value| format!("{} = {value}", report.between));
    let row = |(tick, Step { deeds, predictions }): (usize, &Step)| {
        let [deeds, a, b] = [deeds, &predictions[0], &predictions[1]]
            .map(|all| if all.is_empty() { "-".to_owned() } else { all.join(", ") });
        [tick.to_string(), deeds, a, b]
    };
    Some(Grid::plain(&["tick", "the experimenter", &a, &b], steps.iter().enumerate().map(row)))
}

pub(crate) fn note(report: &ExperimentReport) -> Option<String> {
    let names = Vec::from_iter(report.open_ended.iter().map(|name| format!("`{name}`")));
    let matters = !names.is_empty()
        && report.pairs.iter().any(|pair| matches!(pair.finding, Finding::Inseparable));
    matters.then(|| format!("An obligation without a deadline separates nothing in finite time: give {} a window, such as `after 2..4`.", listed(&names, "and", 6)))
}

pub(crate) fn json(report: &ExperimentReport) -> Value {
    let pair = |Pair { values, finding }: &Pair| {
        let mut pair =
            json!({"values": values.each_ref().map(value_json), "finding": finding.name()});
        match finding {
            Finding::Separable(steps) => {
                pair["tick"] = json!(steps.len() - 1);
                pair["protocol"] = steps
                    .iter()
                    .map(|step| json!({"does": step.deeds, "predictions": step.predictions}))
                    .collect();
            }
            Finding::Inseparable => {
                note(report).into_iter().for_each(|note| pair["reason"] = json!(note))
            }
            Finding::Unknown(why) => pair["reason"] = json!(why),
        }
        pair
    };
    report.pairs.iter().map(pair).collect()
}
