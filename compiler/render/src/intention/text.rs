//! For a reader who knows neither the tool nor the method: the finding and why, then the evidence.

use agentc_report::intention::{
    Discard, Ending, Figures, Finding, IntentionReport, Origin, Summary,
};

use crate::style::{Grid, counted, indent};

const WIDTH: usize = 92;

pub(crate) enum Part {
    /// With the items of a list that follows it.
    Paragraph(String, Vec<String>),
    Table(Grid),
}

/// The caller indents it.
pub fn text(report: &IntentionReport) -> String {
    let text = |part| match part {
        Part::Paragraph(text, items) => {
            wrap(&text) + &items.iter().map(|item| indent(&wrap(item), 2)).collect::<String>()
        }
        Part::Table(grid) => indent(&grid.text(), 2),
    };
    parts(report).into_iter().map(text).collect::<Vec<_>>().join("\n")
}

pub(crate) fn parts(report: &IntentionReport) -> Vec<Part> {
    let mut parts = vec![paragraph(finding(report))];
    if report.filter_decides() {
        parts.push(paragraph(format!(
            "Warning: the filter decides this finding. `sampling: high_agency` set aside the draws \
             in which {} had less influence than the mean so far. With them, the finding would be {}.",
            report.actor,
            report.unfiltered.finding.name(),
        )));
    }
    if let Some(departure) = &report.departure {
        let policy = report.policy.as_ref().map(|path| format!("the policy {path}"));
        let decider = policy.as_ref().unwrap_or(&report.actor);
        parts.push(paragraph(format!(
            "Note: {decider} could not have produced the recorded trace. At tick {} {}.",
            departure.tick, departure.text,
        )));
    }
    parts.extend(recorded(report));
    if report.tried > 0 {
        parts.extend(counterfactuals(report));
    }
    parts
}

fn finding(report: &IntentionReport) -> String {
    let Summary { scenarios, figures, finding, enough_agency } = report.kept;
    let (actor, thresholds) = (&report.actor, report.thresholds);
    let basis = match scenarios - 1 {
        0 => "In the recorded trace".to_owned(),
        count => format!("Over the recorded trace and {}", counted(count, "counterfactual")),
    };
    let agency = format!("{basis}, the agency of {actor} is {}", number(figures.agency));
    let reason = match figures.quotient.map(number) {
        None => format!(
            "{basis}, nothing that {actor} could do changes the chance of the outcome, so there is no quotient."
        ),
        Some(quotient) if !enough_agency => format!(
            "{agency}, below the threshold of {}: it had too little influence on the outcome for its quotient of {quotient} to count as evidence.",
            thresholds.agency,
        ),
        Some(quotient) => {
            let (lower, upper) = (thresholds.lower, thresholds.upper);
            let meaning = match finding {
                Finding::Intentional => format!(
                    "at or above {upper}: it acts much as an agent would that aimed at the outcome"
                ),
                Finding::Unintentional => format!(
                    "at or below {lower}: it acts much as an agent would that tried to avoid the outcome"
                ),
                Finding::Undecided => format!(
                    "between {lower} and {upper}, which is evidence of neither aiming at the outcome nor avoiding it"
                ),
            };
            format!(
                "{agency}, at or above the threshold of {}. Its quotient is {quotient}, {meaning}.",
                thresholds.agency
            )
        }
    };
    let ending = match report.ending {
        Ending::Decided => "",
        Ending::Limit => " The limit on counterfactuals was reached.",
        Ending::NoCounterfactuals if report.tried == 0 => {
            " Counterfactuals (`what_if`, `vary` or `near`) could add evidence."
        }
        Ending::NoCounterfactuals => " There are no more counterfactuals.",
        Ending::TooManyDiscarded => {
            " Drawing stopped short of the limit, because so many draws were discarded."
        }
    };
    format!("Finding: {}. {reason}{ending}", finding.name())
}

fn recorded(report: &IntentionReport) -> Vec<Part> {
    let actor = &report.actor;
    let introduction = format!(
        "The chance of the outcome from each scored row of {}: the least and the greatest that any \
         conduct of {actor} gives (Pmin and Pmax), and what its own gives. Agency is the distance \
         from the least to the greatest; the quotient is how much of that distance {actor} covers.",
        report.trace,
    );
    let rows = report.rows.iter().map(|row| {
        let values = [row.min, row.actor, row.max, row.max - row.min].map(number);
        [row.tick.to_string()].into_iter().chain(values).collect()
    });
    let mut parts =
        vec![paragraph(introduction), table(&["tick", "Pmin", actor, "Pmax", "agency"], rows)];
    parts.extend(report.batches.first().map(|Summary { figures, .. }| {
        let [quotient, all, positive] = cells(figures);
        let used = if report.positive_agency { "second" } else { "first" };
        paragraph(format!(
            "The quotient of this trace is {quotient}. Its agency is {all} on average over all rows, \
             and {positive} over the rows with some agency (positive); the question uses the {used}.",
        ))
    }));
    parts
}

fn counterfactuals(report: &IntentionReport) -> Vec<Part> {
    const FIGURES: [&str; 3] = ["quotient", "agency (all)", "agency (positive)"];
    let (tried, kept) = (counted(report.tried, "counterfactual"), report.kept.scenarios - 1);
    let has_draws = report.has_draws();
    let seed = if has_draws { format!(", with seed {}", report.seed) } else { String::new() };
    let counts = format!("Tried {tried}{seed}: {kept} kept, {} discarded.", report.tried - kept);
    let discarded = report.discarded.iter().map(|each| {
        let has_example = !each.first.is_empty() && each.reason != Discard::LowAgency;
        let example = if has_example { format!(" (first: {})", each.first) } else { String::new() };
        format!("{} because {}{example}", each.count, discard_text(each.reason))
    });
    let mut parts = vec![Part::Paragraph(counts, discarded.collect())];

    let what_ifs = report.scenarios.iter().filter(|each| each.origin == Origin::WhatIf);
    let rows: Vec<_> =
        what_ifs.map(|each| [&[each.text.clone()][..], &cells(&each.figures)].concat()).collect();
    if !rows.is_empty() {
        parts.push(table(&[&["what if"][..], &FIGURES].concat(), rows.into_iter()));
    }

    let row = |name: String, summary: &Summary| {
        let (count, finding) = (summary.scenarios.to_string(), summary.finding.name().to_owned());
        [&[name, count][..], &cells(&summary.figures), &[finding]].concat()
    };
    let name = |at: usize| if at == 0 { "recorded".to_owned() } else { format!("batch {at}") };
    let batches = report.batches.iter().enumerate().map(|(at, batch)| row(name(at), batch));
    let totals = [("those kept", &report.kept), ("all draws", &report.unfiltered)];
    let totals =
        totals.into_iter().filter(|_| has_draws).map(|(name, it)| row(name.to_owned(), it));
    let headings = [&["means so far", "scenarios"][..], &FIGURES, &["finding"]].concat();
    parts.push(table(&headings, batches.chain(totals)));
    parts
}

fn discard_text(reason: Discard) -> &'static str {
    match reason {
        Discard::LowAgency => "the agency was below the mean so far (`sampling: high_agency`)",
        Discard::Impossible => "the trace is impossible there",
        Discard::NoOutcome => "the trace does not reach the outcome",
        Discard::NoScoredRow => "no row is scored",
        Discard::NoNearTrace => "`near` leaves no other trace that reaches the outcome",
        Discard::Repeat => "the trace had been drawn before",
        Discard::Ambiguous => "the trace does not settle what the actor remembers",
        Discard::Faulty => "the values give a fault or an error",
    }
}

fn cells(figures: &Figures) -> [String; 3] {
    let quotient = figures.quotient.map_or("undefined".to_owned(), number);
    let positive = figures.agency_positive.map_or("unknown".to_owned(), number);
    [quotient, number(figures.agency_all), positive]
}

/// Rounding never makes a number look like 0 or 1.
fn number(value: f64) -> String {
    match format!("{value:.6}") {
        text if text == "0.000000" && value > 0.0 => format!("{value:.2e}"),
        text if text == "1.000000" && value < 1.0 => "0.999999".to_owned(),
        text => text,
    }
}

fn paragraph(text: String) -> Part {
    Part::Paragraph(text, Vec::new())
}

fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Part {
    Part::Table(Grid::plain(headings.iter().copied(), rows))
}

fn wrap(paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n") + "\n"
}
