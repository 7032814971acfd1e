use agentc_report::intention::{
    Discard, Ending, Figures, IntentionReport, Origin, Scenario, Summary,
};
use serde_json::{Map, Value, json};

/// The fields that it adds to its case.
pub fn json(report: &IntentionReport) -> Map<String, Value> {
    let rows = report
        .rows
        .iter()
        .map(|row| json!({"tick": row.tick, "min": row.min, "max": row.max, "actor": row.actor}));
    let discarded = report.discarded.iter().map(|each| {
        json!({"reason": discard_name(each.reason), "count": each.count, "first": each.first})
    });
    let thresholds = report.thresholds;
    let departure = report.departure.as_ref().map(|at| json!({"tick": at.tick, "text": at.text}));
    let ending = match report.ending {
        Ending::Decided => "decided",
        Ending::Limit => "limit",
        Ending::NoCounterfactuals => "no_counterfactuals",
        Ending::TooManyDiscarded => "too_many_discarded",
    };
    let mut fields = summary(&report.kept);
    fields.extend(object(json!({
        "rows": rows.collect::<Value>(),
        "departure": departure,
        "thresholds": {"lower": thresholds.lower, "upper": thresholds.upper, "agency": thresholds.agency},
        "batches": report.batches.iter().map(summary).collect::<Value>(),
        "ending": ending,
        "seed": report.seed,
        "tried": report.tried,
        "discarded": discarded.collect::<Value>(),
        "unfiltered": summary(&report.unfiltered),
        "filter_decides": report.filter_decides(),
        "scores": report.scenarios.iter().map(scenario).collect::<Value>(),
    })));
    fields
}

fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(fields) = value { fields } else { Map::new() }
}

fn summary(summary: &Summary) -> Map<String, Value> {
    let mut fields = object(json!({"finding": summary.finding.name()}));
    fields.extend(figures(&summary.figures));
    fields.insert("scenarios".to_owned(), json!(summary.scenarios));
    fields
}

fn scenario(scenario: &Scenario) -> Map<String, Value> {
    let mut fields = object(match scenario.origin {
        Origin::Recorded => json!({"origin": "recorded"}),
        Origin::WhatIf => json!({"origin": "what_if"}),
        Origin::Draw(number) => json!({"origin": "draw", "draw": number}),
    });
    fields.extend(object(json!({"text": scenario.text, "kept": scenario.kept})));
    fields.extend(figures(&scenario.figures));
    fields
}

fn figures(figures: &Figures) -> Map<String, Value> {
    object(json!({
        "quotient": figures.quotient,
        "agency": figures.agency,
        "agency_all": figures.agency_all,
        "agency_positive": figures.agency_positive,
    }))
}

fn discard_name(reason: Discard) -> &'static str {
    match reason {
        Discard::LowAgency => "low_agency",
        Discard::Impossible => "impossible",
        Discard::NoOutcome => "no_outcome",
        Discard::NoScoredRow => "no_scored_row",
        Discard::NoNearTrace => "no_near_trace",
        Discard::Repeat => "repeat",
        Discard::Ambiguous => "ambiguous",
        Discard::Faulty => "faulty",
    }
}
