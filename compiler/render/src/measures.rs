//! Measures as text, JSON and tidy CSV.

use agentc_report::measure::{Group, MeasureReport, Summary};
use serde_json::{Value, json};

use crate::report::value_json;
use crate::style::{Grid, Style, Tone, counted, indent};
use crate::tidy::{self, rounded};

/// A table for readers has no more rows than these. The CSV has them all.
const MOST_ROWS: usize = 60;

pub fn text(measures: &[MeasureReport], style: Style) -> String {
    let one = |measure: &MeasureReport| {
        let (table, note) = table(measure);
        let title = style.paint(Tone::Strong, &title(measure));
        format!("\n{title}\n{}", indent(&format!("{}\n{note}", table.text()), 2))
    };
    measures.iter().map(one).collect()
}

pub(crate) fn title(measure: &MeasureReport) -> String {
    format!("measure {}: {}({})", measure.name, measure.aggregate.name(), measure.value)
}

/// With a sentence if rows are left out. Those of single runs go first.
pub(crate) fn table(measure: &MeasureReport) -> (Grid, String) {
    let has_runs =
        measure.groups.iter().map(|group| group.runs.len() + 2).sum::<usize>() <= MOST_ROWS;
    let mut rows = Vec::new();
    for group in &measure.groups {
        let runs = group.runs.iter().filter(|_| has_runs && group.mean_of_runs.is_some());
        let runs = runs.map(|(name, summary)| (name.as_str(), summary));
        let mean = group.mean_of_runs.iter().map(|mean| ("mean of the runs", mean));
        for (run, summary) in runs.chain([("pooled", &group.pooled)]).chain(mean) {
            let value = summary.value.map_or("no value".to_owned(), rounded);
            let interval = summary.interval.map(|ends| ends.map(rounded).join(" to "));
            let cells =
                [run.to_owned(), value, summary.n.to_string(), interval.unwrap_or_default()];
            rows.push(group.by.iter().map(ToString::to_string).chain(cells));
        }
    }
    let note = match rows.len().saturating_sub(MOST_ROWS) {
        _ if rows.is_empty() => "No tick has a value for it.".to_owned(),
        0 if has_runs || measure.groups.iter().all(|it| it.mean_of_runs.is_none()) => String::new(),
        0 => "`--measures FILE.csv` has each run.".to_owned(),
        rest => format!("`--measures FILE.csv` has {}.", counted(rest, "more row")),
    };
    let top = measure.by.iter().map(String::as_str).chain(["run", "value", "n", "95% interval"]);
    let grid = Grid::plain(top, rows.into_iter().take(MOST_ROWS));
    (Grid { keys: measure.by.len() + 1, ..grid }, note)
}

/// `true false`
pub(crate) fn by(group: &Group) -> String {
    Vec::from_iter(group.by.iter().map(ToString::to_string)).join(" ")
}

/// A summary of a group: that of one run, or the pooled one.
type Row<'m> = (&'m MeasureReport, &'m Group, Option<&'m str>, &'m Summary);

fn rows(measures: &[MeasureReport]) -> impl Iterator<Item = Row<'_>> {
    let groups = measures.iter().flat_map(|it| it.groups.iter().map(move |group| (it, group)));
    groups.flat_map(|(measure, group)| {
        let runs = group.runs.iter().map(|(name, summary)| (Some(name.as_str()), summary));
        runs.chain([(None, &group.pooled)]).map(move |(run, it)| (measure, group, run, it))
    })
}

pub fn csv(measures: &[MeasureReport]) -> String {
    let rows = rows(measures).map(|(measure, group, run, summary)| {
        let [lower, upper] = [0, 1].map(|end| tidy::number(summary.interval.map(|it| it[end])));
        let [run, by] = [run.unwrap_or(""), &by(group)].map(tidy::text);
        let (value, n) = (tidy::number(summary.value), summary.n.to_string());
        [measure.name.clone(), run, by, value, n, lower, upper]
    });
    let top = ["measure", "run", "by", "value", "n", "lower", "upper"].map(str::to_owned);
    tidy::csv([top].into_iter().chain(rows))
}

pub(crate) fn json(measures: &[MeasureReport]) -> Value {
    let figures = |mut object: Value, summary: &Summary| {
        (object["value"], object["n"]) = (json!(summary.value), json!(summary.n));
        (object["lower"], object["upper"]) =
            (json!(summary.interval.map(|it| it[0])), json!(summary.interval.map(|it| it[1])));
        object
    };
    let row = |(measure, group, run, summary): Row<'_>| {
        let by = Value::from_iter(group.by.iter().map(value_json));
        let mut row = figures(json!({"measure": measure.name, "run": run, "by": by}), summary);
        if let (None, Some(mean)) = (run, &group.mean_of_runs) {
            row["mean_of_runs"] = figures(json!({}), mean);
        }
        row
    };
    rows(measures).map(row).collect()
}
