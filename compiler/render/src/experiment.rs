//! The report of an `experiment`.

use std::mem::discriminant;

use agentc_base::listed;
use agentc_report::experiment::{ExperimentReport, Finding, Pair, Step};
use serde_json::{Value, json};

use crate::report::value_json;
use crate::style::{Grid, indent};

/// The finding, in a few words for a table.
pub fn summary(report: &ExperimentReport) -> String {
    let all = report.pairs.len();
    let findings = || report.pairs.iter().map(|pair| &pair.finding);
    let separable = findings().filter(|it| matches!(it, Finding::Separable(_))).count();
    match findings().next() {
        Some(first) if findings().all(|it| discriminant(it) == discriminant(first)) => {
            first.name().to_owned()
        }
        _ => format!("{separable} of {all} pairs separable"),
    }
}

pub fn text(report: &ExperimentReport) -> String {
    let pair = |pair| {
        let table = timeline(report, pair).map(|grid| format!("\n{}", indent(&grid.text(), 2)));
        format!("{}\n{}", finding(report, pair), table.unwrap_or_default())
    };
    Vec::from_iter(report.pairs.iter().map(pair).chain(note(report))).join("\n")
}

pub(crate) fn finding(report: &ExperimentReport, pair: &Pair) -> String {
    let Pair { values: [a, b], finding } = pair;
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
    let cell = |all: &[String]| if all.is_empty() { "-".to_owned() } else { all.join(", ") };
    let row = |(tick, Step { deeds, predictions: [a, b] }): (usize, &Step)| {
        [tick.to_string(), cell(deeds), cell(a), cell(b)]
    };
    Some(Grid::plain(["tick", "the experimenter", &a, &b], steps.iter().enumerate().map(row)))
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
                let step = |it: &Step| json!({"does": it.deeds, "predictions": it.predictions});
                pair["protocol"] = steps.iter().map(step).collect();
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
